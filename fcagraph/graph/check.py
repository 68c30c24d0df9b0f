"""Verifying a stored graph: its own table is mined afresh, and every stored row is compared with the result."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fcagraph.core.arrow import texts
from fcagraph.core.errors import FcaError, LimitError
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import progress
from fcagraph.graph import schema
from fcagraph.graph.arrow import schema_of
from fcagraph.graph.mined import Graph
from fcagraph.graph.restored import columns_of, given_options, table_of, with_ignored
from fcagraph.graph.schema import Source, Table, Type
from fcagraph.model.labelling import closures
from fcagraph.model.options import Method

_EXAMPLES = 3
_COUNTS = ("objects", "attributes", "crosses", "concepts", "covers", "layers", "edges", "reducts", "implications")


def faults(stored: Source) -> list[str]:
    """A sentence for each fault, with a few examples of each sort."""
    require_memory(200 * sum(json.loads(stored.head["sizes"]).values()), "Checking this graph", "Free some memory.")
    try:
        options = given_options(stored)
        fresh = Graph.mine(with_ignored(table_of(stored), options), **asdict(options) | {"method": Method.AUTO})
    except LimitError:
        raise
    except (FcaError, ValueError, TypeError, IndexError) as error:
        return [f"The table itself is damaged, so nothing else can be judged. {str(error).partition('. Load')[0]}."]
    found = [
        f"The :Context node gives {key} as {stored.head[key]}; the table gives {fresh.head[key]}."
        for key in _COUNTS
        if stored.head[key] != fresh.head[key]
    ]
    for table in schema.TABLES:
        progress(f"Checking :{table.label}")
        found += _differences(stored, fresh, table)
    return found


def _differences(stored: Source, fresh: Graph, table: Table) -> Iterator[str]:
    has, wants = (pa.Table.from_batches(source.batches(table), schema_of(table)) for source in (stored, fresh))
    if len(has) != len(wants):
        yield f"There are {len(has):,} of :{table.label}; the table gives {len(wants):,}."
    keys: list[str] = [name for name in ("id", "source", "target", "negated") if name in table.columns]
    for rows, verdict in (
        (_unmatched(wants, has, keys), "is missing"),
        (_unmatched(has, wants, keys), "should not be there"),
    ):
        yield from _some(table, (f"{_name(table, row)} {verdict}." for row in _first(rows)), len(rows))
    # A concept's or an implication's caption is a matter of taste, and is not judged.
    for column in table.properties.keys() - {
        "id",
        *(["name"] if table in (schema.CONCEPT, schema.IMPLICATION) else []),
    }:
        ours, theirs = (
            pa.table(
                [
                    *rows.select(keys).columns,
                    _comparable(rows[column], table.properties[column]),
                    pa.array(range(len(rows)), pa.int64()),
                ],
                [*keys, f"{side}_value", side],
            )
            for side, rows in (("has", has), ("wants", wants))
        )
        both = ours.join(theirs, keys, join_type="inner")
        wrong = both.filter(pc.not_equal(both["has_value"], both["wants_value"]))
        sentences = (
            _wrong(fresh, table, column, has[row["has"] : row["has"] + 1], wants[column][row["wants"]].as_py())
            for row in _first(wrong)
        )
        yield from _some(table, sentences, len(wrong))


def _unmatched(rows: Any, others: Any, keys: list[str]) -> Any:
    return rows.select(keys).join(others.select(keys), keys, join_type="left anti")


def _comparable(column: Any, type: Type) -> Any:
    if type == Type.INTEGER:
        return column.fill_null(-1)
    return (pc.binary_join(column, "\x1f") if type == Type.TEXTS else column.cast(pa.string())).fill_null("\x00")


def _first(rows: Any) -> list[dict[str, Any]]:
    return rows.sort_by(rows.column_names[0])[:_EXAMPLES].to_pylist()


def _some(table: Table, sentences: Iterator[str], count: int) -> Iterator[str]:
    yield from islice(sentences, _EXAMPLES)
    if count > _EXAMPLES:
        yield f"The same goes for {count - _EXAMPLES:,} more of :{table.label}."


def _name(table: Table, row: dict[str, Any]) -> str:
    if not table.ends:
        return f"{table.label} {row['id']}"
    what = "The cover" if table == schema.SUBCONCEPT_OF else f":{table.label}"
    return f"{what} from {table.ends[0]} {row['source']} to {table.ends[1]} {row['target']}"


def _wrong(fresh: Graph, table: Table, column: str, stored: Any, right: Any) -> str:
    (row,) = stored.to_pylist()
    sentence = f"{_name(table, row)} has {column} {row[column]}; the table gives {right}."
    if table.properties[column] == Type.TEXTS:
        intent = columns_of(stored.to_batches()[0], texts(fresh.problem.context.attributes))
        if closures(fresh.problem.rows, intent) != intent:
            return f"{sentence} The stored intent is not closed."
    return sentence

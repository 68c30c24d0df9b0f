"""Verifying a stored graph: its own table is mined afresh, and every stored row is compared with the result."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from fcagraph.core.arrow import numbers
from fcagraph.core.errors import DamagedError, FcaError, LimitError
from fcagraph.core.keywords import worded
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import progress, warn
from fcagraph.graph import schema, versions
from fcagraph.graph.arrow import whole
from fcagraph.graph.difference import difference
from fcagraph.graph.migration import upgraded
from fcagraph.graph.previous import Previous
from fcagraph.graph.restored import intents_of, mined_quickly
from fcagraph.graph.revision import Revision
from fcagraph.graph.schema import Source, Table, Type, sizes_of
from fcagraph.model.labelling import closures
from fcagraph.model.problem import Problem

_EXAMPLES = 3
_COUNTS = (
    "objects",
    "attributes",
    "crosses",
    "concepts",
    "covers",
    "layers",
    "edges",
    "reducts",
    "implications",
    "factors",
)


def faults(source: Source) -> list[str]:
    """A sentence for each fault, with a few examples of each sort."""
    require_memory(200 * sum(sizes_of(source.head).values()), "Checking this graph", "Free some memory.")
    if versions.has_other_reducts(source.head):
        refresh = worded(shell="`fcagraph refresh`", python="refresh()")
        warn(f"The stored reducts follow a wrong definition. Answers are right; {refresh} stores the right ones.")
    try:
        previous = Previous(source)
        graph = mined_quickly(previous.context, previous.head)
    except LimitError:
        raise
    except (FcaError, ValueError, TypeError, IndexError) as error:
        return [f"The table itself is damaged, so nothing else can be judged. {error}"]
    stored, fresh = upgraded(source), Revision(graph, previous)
    found = [
        f"The :Context node gives {key} as {stored.head[key]}; the table gives {fresh.head[key]}."
        for key in _COUNTS
        if stored.head[key] != fresh.head[key]
    ]
    for table in schema.TABLES:
        progress(f"Checking :{table.label}")
        try:
            found += _faults_in(table, whole(stored, table), whole(fresh, table), graph.problem)
        except DamagedError as damage:
            found.append(str(damage))
    return found


def _faults_in(table: Table, has: Any, wants: Any, problem: Problem) -> Iterator[str]:
    if len(has) != len(wants):
        yield f"There are {len(has):,} of :{table.label}; the table gives {len(wants):,}."
    differing = difference(table, has, wants)
    for rows, verdict in ((differing.added, "is missing"), (differing.removed, "should not be there")):
        yield from _some(table, (f"{_name(table, row)} {verdict}." for row in rows[:_EXAMPLES].to_pylist()), len(rows))
    for column, marks in differing.changed.items():
        if (table, column) != (schema.IMPLICATION, "name"):  # A caption is a matter of taste.
            before, after = (rows.take(numbers(marks.nonzero()[0])) for rows in (differing.before, differing.after))
            wrong = (
                _wrong(table, column, before[i : i + 1], after[column][i].as_py(), problem) for i in range(len(before))
            )
            yield from _some(table, wrong, len(before))


def _some(table: Table, sentences: Iterator[str], count: int) -> Iterator[str]:
    yield from islice(sentences, _EXAMPLES)
    if count > _EXAMPLES:
        yield f"The same goes for {count - _EXAMPLES:,} more of :{table.label}."


def _name(table: Table, row: dict[str, Any]) -> str:
    if not table.ends:
        return f"{table.label} {row['id']}"
    what = "The cover" if table == schema.SUBCONCEPT_OF else f":{table.label}"
    return f"{what} from {table.ends[0]} {row['source']} to {table.ends[1]} {row['target']}"


def _wrong(table: Table, column: str, stored: Any, right: Any, problem: Problem) -> str:
    (row,) = stored.to_pylist()
    sentence = f"{_name(table, row)} has {column} {row[column]}; the table gives {right}."
    if table == schema.CONCEPT and table.properties[column] == Type.TEXTS:
        intent = intents_of(stored.to_batches()[0], problem.context.attributes)
        if closures(problem.rows, intent) != intent:
            return f"{sentence} The stored intent is not closed."
    return sentence

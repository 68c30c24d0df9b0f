"""The way back: from a stored graph's tables to a `Context` and a `Graph`."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fcagraph.core.arrow import texts
from fcagraph.core.bits import Array
from fcagraph.core.errors import StoreError
from fcagraph.core.memory import require_memory
from fcagraph.core.sets import Sets, from_arrow, offsets_of
from fcagraph.graph import schema
from fcagraph.graph.arrow import schema_of
from fcagraph.graph.mined import Graph
from fcagraph.graph.schema import Source, Table
from fcagraph.model.context import Context
from fcagraph.model.formula import parse
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Options
from fcagraph.model.problem import Problem


def given_options(source: Source) -> Options:
    return Options(**json.loads(source.head["options"]))


def table_of(source: Source) -> Context:
    """The table that was mined."""
    objects, attributes = (
        tuple(_whole(source, table)["name"].to_pylist()) for table in (schema.OBJECT, schema.ATTRIBUTE)
    )
    has = _whole(source, schema.HAS)
    rows = Sets(
        offsets_of(np.bincount(_values(has["source"]), minlength=len(objects))), _values(has["target"]).astype(np.int32)
    )
    return Context(objects, attributes, rows, _values(has["degree"]), tuple(json.loads(source.head["scales"])))


def with_ignored(table: Context, options: Options) -> Context:
    """The table with an empty column for each that `--ignore` removed, so that the same options apply to it again."""
    ignored = {name for term in parse(options.ignore) for name in term} if options.ignore else set()
    return replace(table, attributes=table.attributes + tuple(sorted(ignored - set(table.attributes))))


def graph_of(source: Source, *, with_lattice: bool = True) -> Graph:
    """The graph, with the lattice as it is stored."""
    given = given_options(source)
    problem = Problem.of(with_ignored(table_of(source), given), given)
    return Graph(problem, _lattice_of(source, problem) if given.lattice and with_lattice else None, given)


def _lattice_of(source: Source, problem: Problem) -> Lattice:
    head, attributes = source.head, texts(problem.context.attributes)
    require_memory(
        300 * head["concepts"] + 48 * head["covers"], "Reading this lattice whole", "Use the stored queries."
    )
    measures, intents = [], []
    for concepts in source.batches(schema.CONCEPT):
        measures.append(np.column_stack([_values(concepts[name]) for name in ("id", "support", "layer", "depth")]))
        intents.append(columns_of(concepts, attributes))
    rows = np.concatenate([np.empty((0, 4), np.int64), *measures]).astype(np.int32)
    order = np.argsort(rows[:, 0])
    covers = _whole(source, schema.SUBCONCEPT_OF, in_order=False)
    _require_size(source, schema.CONCEPT, len(rows))
    children = Sets.from_pairs(_values(covers["target"]), _values(covers["source"]), len(rows))
    supports, layers, depths = (rows[order, column] for column in (1, 2, 3))
    return Lattice(problem, Sets.joined(intents).take(order), supports, layers, depths, children)


def columns_of(concepts: Any, attributes: Any) -> Sets:
    """The intents of a batch of concepts as sets of columns. A name that is no attribute's is left out."""
    owners, columns = [], []
    for side, name in enumerate(("intent", "negative_intent")):
        numbers = pc.index_in(concepts[name].flatten(), value_set=attributes)
        owners.append(_values(pc.list_parent_indices(concepts[name]).filter(numbers.is_valid())))
        columns.append(_values(numbers.drop_null()) + side * len(attributes))
    return Sets.from_pairs(np.concatenate(owners), np.concatenate(columns), len(concepts))


def _whole(source: Source, table: Table, *, in_order: bool = True) -> Any:
    rows = pa.Table.from_batches(source.batches(table), schema_of(table))
    _require_size(source, table, len(rows))
    keys = ["source", "target"] if table.ends else ["id"]
    return rows.take(pc.sort_indices(rows, [(key, "ascending") for key in keys])) if in_order else rows


def _require_size(source: Source, table: Table, size: int) -> None:
    if "sizes" in source.head and size != (written := json.loads(source.head["sizes"])[table.name]):
        raise StoreError(
            f'"{source.head["name"]}" was stored with {written:,} of :{table.label}, and now has {size:,}. '
            "Load it again with --replace."
        )


def _values(column: Any) -> Array:
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    return np.concatenate([np.empty(0, np.int64), *(from_arrow(chunk) for chunk in chunks if len(chunk))])

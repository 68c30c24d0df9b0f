"""A lattice as a table of concepts in CSV or Parquet, or as a graph in GraphML."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fcagraph.core import csv_rows
from fcagraph.core.arrow import named, numbers, texts
from fcagraph.core.sets import Sets
from fcagraph.graph.tables import concept_batches
from fcagraph.model.extents import Extents
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind

_ROWS_AT_ONCE = 1 << 14


def write_csv(lattice: Lattice, path: Path) -> None:
    rows = (row for batch in _batches(lattice) for row in batch.to_pylist())
    with path.open("w", encoding="utf-8", newline="") as file:
        csv_rows.write_csv(rows, [*_columns(lattice), "parents"], file)


def write_graphml(lattice: Lattice, path: Path) -> None:
    from fcagraph.export import graphml  # xml.sax imports all of urllib, which slows every start.

    columns = _columns(lattice)
    keys = {key: "string" if key == "name" or key.endswith("intent") else "long" for key in columns[1:]}
    nodes = (
        row for batch in _batches(lattice) for row in zip(*batch.select(columns).to_pydict().values(), strict=True)
    )
    edges = (edge for covers in lattice.cover_batches() for edge in zip(*covers.T.tolist(), strict=True))
    graphml.write(path, keys, nodes, {}, edges)


def write_parquet(lattice: Lattice, path: Path) -> None:
    """The columns of the CSV, and the extents."""
    from pyarrow import parquet

    objects, coming = texts(lattice.context.objects), _batches(lattice)
    waiting = pa.Table.from_batches([], _schema(lattice))
    schema = _with_extents(waiting, _no_extents(lattice.kind), objects).schema
    with parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        for extents in lattice.extent_batches():
            count = extents.stop - extents.start
            while len(waiting) < count:
                waiting = pa.Table.from_batches([*waiting.to_batches(), next(coming)])
            writer.write_table(_with_extents(waiting[:count], extents, objects))
            waiting = waiting[count:]


def _columns(lattice: Lattice) -> list[str]:
    negative = ["negative_intent"] if lattice.kind == Kind.OBJECT_THREE_WAY else []
    return ["id", "name", "layer", "depth", "support", "delta", "intent", *negative]


def _schema(lattice: Lattice) -> Any:
    types = {"name": pa.string(), "parents": pa.list_(pa.int64())}
    types |= dict.fromkeys(["intent", "negative_intent"], pa.list_(pa.string()))
    return pa.schema([(key, types.get(key, pa.int64())) for key in [*_columns(lattice), "parents"]])


def _batches(lattice: Lattice) -> Iterator[Any]:
    start = 0
    for whole in concept_batches(lattice):
        for first in range(0, len(whole), _ROWS_AT_ONCE):
            batch = whole.select(_columns(lattice))[first : first + _ROWS_AT_ONCE]
            parents = lattice.parents.span(start, start + len(batch))
            yield batch.append_column("parents", _lists(parents, numbers(lattice.ids[parents.members])))
            start += len(batch)


def _no_extents(kind: Kind) -> Extents:
    degrees = np.zeros(0) if kind == Kind.FUZZY else None
    return Extents(0, 0, Sets.of([]), degrees, Sets.of([]) if kind == Kind.ATTRIBUTE_THREE_WAY else None)


def _with_extents(concepts: Any, extents: Extents, objects: Any) -> Any:
    concepts = concepts.append_column("extent", [named(extents.objects, objects)])
    if extents.degrees is not None:
        concepts = concepts.append_column("degrees", [_lists(extents.objects, numbers(extents.degrees, pa.float64()))])
    if extents.negative is not None:
        concepts = concepts.append_column("negative_extent", [named(extents.negative, objects)])
    return concepts


def _lists(sets: Sets, values: Any) -> Any:
    return pa.ListArray.from_arrays(numbers(sets.offsets, pa.int32()), values)

"""A lattice as a table of concepts in CSV or Parquet, or as a graph in GraphML."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fcagraph.core import csv_rows
from fcagraph.core.arrow import named, numbers, texts
from fcagraph.core.sets import Sets
from fcagraph.graph.tables import concept_batches
from fcagraph.model.extents import Extents
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind

_ROWS_AT_ONCE = 1 << 14


def write_csv(lattice: Lattice, path: Path) -> None:
    columns = [*_columns(lattice), "parents"]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv_rows.write_rows(chain([columns], _rows(lattice, columns, csv_rows.guarded, str)), file)


def write_graphml(lattice: Lattice, path: Path) -> None:
    from fcagraph.export import graphml  # xml.sax imports all of urllib, which slows every start.

    columns = _columns(lattice)
    keys = {key: "string" if key == "name" or key.endswith("intent") else "long" for key in columns[1:]}
    edges = (edge for covers in lattice.cover_batches() for edge in zip(*covers.T.tolist(), strict=True))
    graphml.write(path, keys, _rows(lattice, columns, graphml.escaped, graphml.escaped), {}, edges)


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


def _rows(
    lattice: Lattice, columns: list[str], caption: Callable[[str], str], member: Callable[[str], str]
) -> Iterator[tuple[Any, ...]]:
    """With each list as JSON. The functions escape a concept's name, and a list's member, once for each attribute."""
    names = lattice.context.attributes
    plain, escaped = texts(names), texts(member(csv_rows.as_json(name)) for name in names)
    opening, comma, closing, nothing = texts(["[", ", ", "]", ""])

    def cells(key: str, column: Any) -> Iterable[Any]:
        if not pa.types.is_list(column.type):
            return map(caption, column.to_pylist()) if key == "name" else column.to_pylist()
        members = column.flatten()
        members = members.cast("string") if key == "parents" else escaped.take(pc.index_in(members, value_set=plain))
        lists = pa.ListArray.from_arrays(pc.subtract(column.offsets, column.offsets[0]), members)
        return pc.binary_join_element_wise(opening, pc.binary_join(lists, comma), closing, nothing).to_pylist()

    for batch in _batches(lattice):
        yield from zip(*(cells(key, batch[key]) for key in columns), strict=True)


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

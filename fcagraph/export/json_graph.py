"""A mined graph as JSON, in the shape of `examples/*.expected.json`, written a batch of lines at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from fcagraph.analysis.topology import EDGE_KINDS, Topology
from fcagraph.core.arrow import numbers, texts
from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.csv_rows import as_json
from fcagraph.core.intersections import intersections
from fcagraph.core.sets import Sets
from fcagraph.formats.cells import number_text
from fcagraph.model.extents import BATCH_NAMES, Extents, extent_batches
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind

if TYPE_CHECKING:
    from fcagraph.graph.mined import Graph

Fields = dict[str, Sequence[Any]]
"""For each key, every record's value as JSON in bytes, or as an int."""

_COVERS_AT_ONCE = 1 << 18
_COPY_BYTES = 1 << 22


def write(graph: "Graph", path: Path) -> None:
    table, lattice, topology = graph.table, graph.lattice, graph.topology
    head = {key: value for key, value in graph.summary.items() if key not in ("concepts", "covers", "implications")}
    head |= {"objects": table.objects, "attributes": table.attributes, "scales": table.scales}
    head |= {"reducts": graph.reducts.names, "roles": dict(zip(table.attributes, graph.reducts.roles, strict=True))}
    with path.open("w+b") as file:
        file.write(("{\n" + "".join(f'"{key}": {as_json(value)},\n' for key, value in head.items())).encode())
        if lattice is not None:
            start = file.tell()
            _write_list(file, b'"concepts": ', _concepts(lattice))
            _write_list(file, b',\n"covers": ', _covers(lattice))
            stop = file.tell()
            file.write(f',\n"{lattice.kind}": {{\n'.encode())
            _repeat(file, start, stop)
            file.write(b"\n},\n")
        file.write(f'"topology": {{\n"top_attributes": {as_json(topology.top_attributes)},\n'.encode())
        _write_list(file, b'"edges": ', _edges(topology))
        file.write(b"\n}\n}\n")


def _write_list(file: IO[bytes], key: bytes, batches: Iterable[bytes]) -> None:
    file.write(key + b"[")
    for number, batch in enumerate(filter(None, batches)):
        file.writelines([b",\n" if number else b"\n", batch])
    file.write(b"\n]")


def _repeat(file: IO[bytes], start: int, stop: int) -> None:
    """Add a copy of an earlier part of the file."""
    for at in range(start, stop, _COPY_BYTES):
        file.seek(at)
        part = file.read(min(_COPY_BYTES, stop - at))
        file.seek(0, 2)
        file.write(part)


def _concepts(lattice: Lattice) -> Iterator[bytes]:
    context = lattice.context
    objects, attributes = _items(context.objects), _items(context.attributes * 2)
    for extents in extent_batches(lattice):
        part, intents = slice(extents.start, extents.stop), lattice.intents.span(extents.start, extents.stop)
        negated = intents.members >= len(context.attributes)
        fields: Fields = {
            "id": range(extents.start, extents.stop),
            "intent": _lists(intents.where(~negated), attributes),
        }
        if lattice.kind == Kind.OBJECT_THREE_WAY:
            fields["negative_intent"] = _lists(intents.where(negated), attributes)
        fields["extent"] = (
            _lists(extents.objects, objects) if extents.degrees is None else _maps(extents, context.objects)
        )
        if extents.negative is not None:
            fields["negative_extent"] = _lists(extents.negative, objects)
        measures = {"layer": lattice.layers, "depth": lattice.depths, "support": lattice.supports}
        yield _records(fields | {key: values[part].tolist() for key, values in measures.items()})


def _covers(lattice: Lattice) -> Iterator[bytes]:
    for start, stop in batches(lattice.parents.sizes, _COVERS_AT_ONCE):
        parents = lattice.parents.span(start, stop)
        pairs = np.column_stack([parents.owners + start, parents.members])
        yield b", ".join([b"[%d, %d]"] * len(pairs)) % tuple(pairs.ravel().tolist())


def _edges(topology: Topology) -> Iterator[bytes]:
    context = topology.context
    objects = _items(context.objects)
    names, kinds = (np.array([as_json(n).encode() for n in some], object) for some in (context.attributes, EDGE_KINDS))
    for start, stop in batches(topology.weights + 8, BATCH_NAMES):
        sources, targets = topology.sources[start:stop], topology.targets[start:stop]
        ends = Sets(
            2 * np.arange(stop - start + 1), np.sort(np.column_stack([sources, targets])).astype(np.int32).ravel()
        )
        yield _records(
            {
                "from": names[sources].tolist(),
                "to": names[targets].tolist(),
                "kind": kinds[topology.kinds[start:stop]].tolist(),
                "weight": topology.weights[start:stop].tolist(),
                "objects": _lists(intersections(context.columns, len(context.objects), ends), objects),
            }
        )


def _records(fields: Fields) -> bytes:
    places = (f'"{key}": {"%d" if isinstance(values[0], int) else "%b"}' for key, values in fields.items())
    return b",\n".join(map(("{" + ", ".join(places) + "}").encode().__mod__, zip(*fields.values(), strict=True)))


def _items(names: Iterable[str], ending: str = ", ") -> Any:
    """An Arrow array with each name as it stands in a JSON list."""
    return texts(as_json(name) + ending for name in names).cast("large_string")


def _lists(sets: Sets, items: Any) -> list[bytes]:
    return _joined(items, sets.offsets, sets.members, b"[%b]")


def _maps(extents: Extents, objects: Sequence[str]) -> list[bytes]:
    import pyarrow as pa

    assert extents.degrees is not None
    degrees, codes = np.unique(extents.degrees, return_inverse=True)
    values = texts(f"{number_text(degree)}, " for degree in degrees.tolist()).cast("large_string")
    members = np.column_stack([extents.objects.members, codes + len(objects)]).ravel()
    return _joined(pa.concat_arrays([_items(objects, ": "), values]), 2 * extents.objects.offsets, members, b"{%b}")


def _joined(items: Any, offsets: Array, members: Array, brackets: bytes) -> list[bytes]:
    """Each run of items as one text, less its last comma. Arrow lays the taken items end to end."""
    _, ends, content = items.take(numbers(members)).buffers()
    bounds, text = np.frombuffer(ends, np.int64)[offsets].tolist(), content.to_pybytes()
    return [brackets % text[start : max(start, stop - 2)] for start, stop in pairwise(bounds)]

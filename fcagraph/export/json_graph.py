"""A graph, or one of its parts, as JSON that is written a batch of lines at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fcagraph.analysis.topology import Topology
from fcagraph.core.arrow import numbers, texts
from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.csv_rows import as_json
from fcagraph.core.intersections import intersections
from fcagraph.core.sets import Sets
from fcagraph.graph.mined import Graph
from fcagraph.model import negations
from fcagraph.model.context import Context
from fcagraph.model.edge_kinds import EDGE_KINDS
from fcagraph.model.extents import BATCH_NAMES
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind
from fcagraph.model.scales import number_text

Fields = dict[str, Sequence[Any]]
"""For each key, every record's value as JSON in bytes, or as an int."""
Streamed = dict[str, Iterable[bytes]]
"""For each key, its value as JSON in pieces."""


def write(graph: Graph, path: Path) -> None:
    table, reducts = graph.table, graph.reducts
    head = {key: value for key, value in graph.summary.items() if key not in ("concepts", "covers", "implications")}
    head |= _names(table) | {"reducts": reducts.names, "roles": dict(zip(table.attributes, reducts.roles, strict=True))}
    lattice = {} if graph.lattice is None else _of_lattice(graph.lattice)
    _write(path, head, lattice | (_of_topology(graph.topology) if graph.options.topology else {}))


def write_lattice(lattice: Lattice, path: Path) -> None:
    _write(path, {"kind": lattice.kind} | _names(lattice.context), _of_lattice(lattice))


def write_topology(topology: Topology, path: Path) -> None:
    _write(path, _names(topology.context), _of_topology(topology))


def write_context(context: Context, path: Path) -> None:
    _write(path, _names(context), {"rows": _list(_rows(context))})


def _write(path: Path, head: Mapping[str, Any], streamed: Streamed) -> None:
    with path.open("wb") as file:
        file.writelines(_map({key: [as_json(value).encode()] for key, value in head.items()} | streamed))
        file.write(b"\n")


def _names(context: Context) -> dict[str, Any]:
    return {"objects": context.objects, "attributes": context.attributes, "scales": context.scales}


def _of_lattice(lattice: Lattice) -> Streamed:
    return {"concepts": _list(_concepts(lattice)), "covers": _list(_covers(lattice))}


def _of_topology(topology: Topology) -> Streamed:
    top = [as_json(topology.top_attributes).encode()]
    return {"topology": _map({"top_attributes": top, "edges": _list(_edges(topology))})}


def _map(values: Mapping[str, Iterable[bytes]]) -> Iterator[bytes]:
    for number, (key, value) in enumerate(values.items()):
        yield f'{"," if number else "{"}\n"{key}": '.encode()
        yield from value
    yield b"\n}"


def _list(batches: Iterable[bytes]) -> Iterator[bytes]:
    yield b"["
    for number, batch in enumerate(filter(None, batches)):
        yield b",\n" if number else b"\n"
        yield batch
    yield b"\n]"


def _rows(context: Context) -> Iterator[bytes]:
    """Each object's attributes, with their degrees if the context has any."""
    attributes, offsets = _items(context.attributes), context.rows.offsets
    for start, stop in batches(context.rows.sizes + 1, BATCH_NAMES):
        rows = context.rows.span(start, stop)
        if context.degrees is None:
            yield b",\n".join(_lists(rows, attributes))
        else:
            yield b",\n".join(_maps(rows, context.degrees[offsets[start] : offsets[stop]], context.attributes))


def _concepts(lattice: Lattice) -> Iterator[bytes]:
    context = lattice.context
    objects, attributes = _items(context.objects), _items(context.attributes)
    for extents in lattice.extent_batches():
        part, intents = slice(extents.start, extents.stop), lattice.intents.span(extents.start, extents.stop)
        had, lacked = negations.split(intents, context.attributes)
        fields: Fields = {"id": lattice.ids[part].tolist(), "intent": _lists(had, attributes)}
        if lattice.kind == Kind.OBJECT_THREE_WAY:
            fields["negative_intent"] = _lists(lacked, attributes)
        if extents.degrees is None:
            fields["extent"] = _lists(extents.objects, objects)
        else:
            fields["extent"] = _maps(extents.objects, extents.degrees, context.objects)
        if extents.negative is not None:
            fields["negative_extent"] = _lists(extents.negative, objects)
        measures = {"layer": lattice.layers, "depth": lattice.depths, "support": lattice.supports}
        yield _records(fields | {key: values[part].tolist() for key, values in measures.items()})


def _covers(lattice: Lattice) -> Iterator[bytes]:
    for pairs in lattice.cover_batches():
        yield b", ".join([b"[%d, %d]"] * len(pairs)) % tuple(pairs.ravel().tolist())


def _edges(topology: Topology) -> Iterator[bytes]:
    context = topology.context
    objects = _items(context.objects)
    names, kinds = (np.array([as_json(n).encode() for n in some], object) for some in (context.attributes, EDGE_KINDS))
    for start, stop in batches(topology.weights + 8, BATCH_NAMES):
        sources, targets = topology.sources[start:stop], topology.targets[start:stop]
        ends = Sets.from_pairs(np.tile(np.arange(stop - start), 2), np.concatenate([sources, targets]), stop - start)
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
    slots = (f'"{key}": {"%d" if isinstance(values[0], int) else "%b"}' for key, values in fields.items())
    template = ("{" + ", ".join(slots) + "}").encode()
    return b",\n".join([template % record for record in zip(*fields.values(), strict=True)])


def _items(names: Iterable[str], ending: str = ", ") -> Any:
    """An Arrow array with each name as it stands in a JSON list."""
    return texts(as_json(name) + ending for name in names).cast("large_string")


def _lists(sets: Sets, items: Any) -> list[bytes]:
    return _joined(items, sets.offsets, sets.members, b"[%b]")


def _maps(sets: Sets, degrees: Array, names: Sequence[str]) -> list[bytes]:
    degrees, codes = np.unique(degrees, return_inverse=True)
    values = texts(f"{number_text(degree)}, " for degree in degrees.tolist()).cast("large_string")
    members = np.column_stack([sets.members, codes + len(names)]).ravel()
    return _joined(pa.concat_arrays([_items(names, ": "), values]), 2 * sets.offsets, members, b"{%b}")


def _joined(items: Any, offsets: Array, members: Array, brackets: bytes) -> list[bytes]:
    """Each run of items as one text, less its last comma. Arrow lays the taken items end to end."""
    _, ends, content = items.take(numbers(members)).buffers()
    bounds, text = np.frombuffer(ends, np.int64)[offsets].tolist(), content.to_pybytes()
    return [brackets % text[start : max(start, stop - 2)] for start, stop in pairwise(bounds)]

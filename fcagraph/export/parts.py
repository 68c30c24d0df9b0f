"""What a file can hold, and the writer for each extension."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from fcagraph.analysis.implications import Implications
from fcagraph.analysis.inference.implication_set import ImplicationSet
from fcagraph.analysis.topology import Topology
from fcagraph.core.files import StrPath, written_whole
from fcagraph.export import concepts, edges, json_graph, rows
from fcagraph.export.rows import Rows
from fcagraph.formats import latex, write_context, written_suffixes
from fcagraph.graph.folder import Folder
from fcagraph.graph.mined import Graph
from fcagraph.graph.opened import OpenGraph
from fcagraph.graph.restored import graph_of
from fcagraph.model.arrows import Arrows
from fcagraph.model.context import Context
from fcagraph.model.lattice import Lattice

Writable = Context | Lattice | Topology | Graph | OpenGraph | Folder | Rows
Value = TypeVar("Value")
Writer = Callable[[Value, StrPath, Sequence[StrPath]], None]
"""Writes a value to a file, and over none of some inputs."""


@dataclass(frozen=True)
class Part(Generic[Value]):
    """Something that a file can hold, with its writer for each extension."""

    name: str
    taken_from: Callable[[Writable], Value | None]
    writers: Mapping[str, Writer[Value]]

    def write(self, result: Writable, path: StrPath, inputs: Sequence[StrPath]) -> bool:
        """False if the result has no such part."""
        if (value := self.taken_from(result)) is not None:
            self.writers[suffix_of(path)](value, path, inputs)
        return value is not None


def _whole(write: Callable[[Value, Path], None]) -> Writer[Value]:
    def write_whole(value: Value, path: StrPath, inputs: Sequence[StrPath]) -> None:
        with written_whole(path, inputs) as temporary:
            write(value, temporary)

    return write_whole


def whole_graph(result: Writable, with_lattice: bool = True) -> Graph | None:
    if isinstance(result, OpenGraph):
        return result.graph(with_lattice=with_lattice)
    if isinstance(result, Folder):
        return graph_of(result, with_lattice=with_lattice)
    if isinstance(result, Lattice):
        return Graph(result.problem, result, result.options)
    return result if isinstance(result, Graph) else None


def _lattice(result: Writable) -> Lattice | None:
    return graph.lattice if (graph := whole_graph(result)) else None


def _context(result: Writable) -> Context | None:
    if isinstance(result, Context | Topology):
        return result if isinstance(result, Context) else result.context
    return graph.table if (graph := whole_graph(result, with_lattice=False)) else None


def _topology(result: Writable) -> Topology | None:
    if isinstance(result, Topology):
        return result
    return graph.topology if (graph := whole_graph(result, with_lattice=False)) else None


def _rows(result: Writable) -> Rows | None:
    return None if isinstance(result, Graph | OpenGraph | Folder | Context | Topology) else result


GRAPH = Part("graph", whole_graph, {".json": _whole(json_graph.write)})
LATTICE = Part(
    "lattice",
    _lattice,
    {
        ".json": _whole(json_graph.write_lattice),
        ".csv": _whole(concepts.write_csv),
        ".parquet": _whole(concepts.write_parquet),
        ".graphml": _whole(concepts.write_graphml),
    },
)
CONTEXT: Part[Context] = Part(
    "context",
    _context,
    {".json": _whole(json_graph.write_context), ".parquet": _whole(rows.write_parquet)}
    | dict.fromkeys(written_suffixes(), write_context),
)
TOPOLOGY = Part(
    "topology",
    _topology,
    {
        ".json": _whole(json_graph.write_topology),
        ".csv": _whole(edges.write_csv),
        ".parquet": _whole(edges.write_parquet),
        ".graphml": _whole(edges.write_graphml),
    },
)
ROWS = Part(
    "rows",
    _rows,
    {".json": _whole(rows.write_json), ".csv": _whole(rows.write_csv), ".parquet": _whole(rows.write_parquet)},
)
ARROWS = Part[Arrows](
    "arrows",
    lambda result: result if isinstance(result, Arrows) else None,
    {".tex": _whole(lambda arrows, path: latex.write(arrows.context, path, arrows)), **ROWS.writers},
)
IMPLICATIONS = Part[ImplicationSet | Implications](
    "implications",
    lambda result: result if isinstance(result, ImplicationSet | Implications) else None,
    {".txt": lambda found, path, inputs: ImplicationSet(found).write(path, inputs), **ROWS.writers},
)

OF_A_GRAPH: tuple[Part[Any], ...] = (GRAPH, LATTICE, CONTEXT, TOPOLOGY)
"""A file gets the first of these that it can hold and that the graph has."""
CHOICES = {part.name: part for part in OF_A_GRAPH[1:]}


def parts_of(result: Writable) -> Sequence[Part[Any]]:
    """What is written of a result when `what` is not given."""
    match result:
        case Context():
            return [CONTEXT]
        case Lattice():
            return [LATTICE, CONTEXT]
        case Topology():
            return [TOPOLOGY]
        case Arrows():
            return [ARROWS]
        case ImplicationSet() | Implications():
            return [IMPLICATIONS]
    return [ROWS] if _rows(result) is not None else OF_A_GRAPH


def suffix_of(path: StrPath) -> str:
    return os.path.splitext(path)[1].lower()

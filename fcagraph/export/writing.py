"""Writing a result to a file, in the format that its extension names, or to a folder."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from fcagraph.analysis.topology import Topology
from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.files import StrPath, is_folder, written_whole
from fcagraph.core.keywords import option, worded
from fcagraph.export import concepts, edges, json_graph, rows
from fcagraph.export.folders import write_for_importer, write_tables
from fcagraph.export.rows import Rows
from fcagraph.formats import write_context, written_suffixes
from fcagraph.graph.folder import Folder
from fcagraph.graph.mined import Graph
from fcagraph.graph.opened import OpenGraph
from fcagraph.graph.schema import valid_name
from fcagraph.model.context import Context
from fcagraph.model.lattice import Lattice

IMPORTER = "neo4j-admin"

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
            self.writers[_suffix(path)](value, path, inputs)
        return value is not None


def _whole(write: Callable[[Value, Path], None]) -> Writer[Value]:
    def write_whole(value: Value, path: StrPath, inputs: Sequence[StrPath]) -> None:
        with written_whole(path, inputs) as temporary:
            write(value, temporary)

    return write_whole


def _graph(result: Writable, with_lattice: bool = True) -> Graph | None:
    if isinstance(result, OpenGraph):
        return result.graph(with_lattice=with_lattice)
    if isinstance(result, Folder):
        from fcagraph.graph.restored import graph_of

        return graph_of(result, with_lattice=with_lattice)
    if isinstance(result, Lattice):
        return Graph(result.problem, result, result.options)
    return result if isinstance(result, Graph) else None


def _lattice(result: Writable) -> Lattice | None:
    return graph.lattice if (graph := _graph(result)) else None


def _context(result: Writable) -> Context | None:
    if isinstance(result, Context | Topology):
        return result if isinstance(result, Context) else result.context
    return graph.table if (graph := _graph(result, with_lattice=False)) else None


def _topology(result: Writable) -> Topology | None:
    if isinstance(result, Topology):
        return result
    return graph.topology if (graph := _graph(result, with_lattice=False)) else None


def _rows(result: Writable) -> Rows | None:
    return None if isinstance(result, Graph | OpenGraph | Folder | Context | Topology) else result


GRAPH = Part("graph", _graph, {".json": _whole(json_graph.write)})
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
    {".json": _whole(json_graph.write_context)} | dict.fromkeys(written_suffixes(), write_context),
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

_OF_A_GRAPH: tuple[Part[Any], ...] = (GRAPH, LATTICE, CONTEXT, TOPOLOGY)
"""A file gets the first of these that it can hold and that the graph has."""
_CHOICES = {part.name: part for part in _OF_A_GRAPH[1:]}


def write(
    result: Writable,
    path: StrPath,
    *,
    what: str | None = None,
    replace: bool = False,
    name: str | None = None,
    inputs: Iterable[StrPath] = (),
) -> None:
    """Write a context, a lattice, a topology, a graph or the rows of an answer, in the format that `path` names.

    `what` picks a graph's "context", "lattice" or "topology". A path without an extension is a folder, which gets the
    whole graph as Parquet tables or, with `what="neo4j-admin"`, as the files that import it under `name`. `replace`
    allows writing over an earlier result in that folder. No file of `inputs` is overwritten.
    """
    inputs = [*inputs, *([result.path] if isinstance(result, OpenGraph) and result.path else [])]
    if is_folder_output(path, what):
        _write_folder(result, Folder(path), what, replace, name)
        return
    check_output(path, what=what, inputs=inputs)
    parts = _fitting(path, [_CHOICES[what]] if what else _parts_of(result))
    if not any(part.write(result, path, inputs) for part in parts):
        raise _lacking(parts[0].name, result, path)


def check_output(
    path: StrPath | None, *, what: str | None = None, replace: bool = False, inputs: Iterable[StrPath] = ()
) -> None:
    """Raise the error that `write` would raise for this name and place, before there is anything to write."""
    if path is None:
        if what is not None:
            raise OptionError(f"{option('what')} says what to write. Add {worded(shell='-o OUT', python='a path')}.")
    elif is_folder_output(path, what):
        Folder(path).require_free(replace=replace)
    else:
        if what is not None:
            _fitting(path, [_CHOICES[what]])
        elif _suffix(path) not in (suffixes := _suffixes(_OF_A_GRAPH)):
            raise OptionError(f"The extension of {path} names no format. End it in one of {', '.join(suffixes)}.")
        _try_writing(path, inputs)


def is_folder_output(path: StrPath | None, what: str | None = None) -> bool:
    """Whether `write` would fill a folder: the path has no extension, or is a folder, or the importer is to read it."""
    if what not in (None, IMPORTER, *_CHOICES):
        raise OptionError(f"{option('what', what)} names no part. Choose from {', '.join([*_CHOICES, IMPORTER])}.")
    folder = path is not None and (what == IMPORTER or is_folder(path) or not _suffix(path))
    if folder and what in _CHOICES:
        raise OptionError(f"A folder takes the whole graph. For the {what} alone, give a file with an extension.")
    return folder


def _write_folder(result: Writable, folder: Folder, what: str | None, replace: bool, name: str | None) -> None:
    if name is None and isinstance(result, OpenGraph):
        name = result.name
    if what == IMPORTER and name is None:
        raise OptionError(f"The importer stores the graph under a name. Give one with {option('name')}.")
    name = valid_name(name or "") if what == IMPORTER else ""
    # What a cluster has mined becomes the importer's files in place.
    replace |= what == IMPORTER and isinstance(result, Folder) and result.location == folder.location
    folder.require_free(replace=replace)
    # A stored graph is streamed from its store, and may be far larger than the memory.
    stored = isinstance(result, Folder) or (isinstance(result, OpenGraph) and result.path is None)
    graph = result if isinstance(result, Folder | OpenGraph) and stored else _graph(result)
    if graph is None:
        raise OptionError(f"{folder.address} names a folder, which takes a whole graph. Give it an extension.")
    if what == IMPORTER:
        write_for_importer(graph, folder, name, replace=replace)
    else:
        write_tables(graph, folder, replace=replace)


def _parts_of(result: Writable) -> Sequence[Part[Any]]:
    """What is written of a result when `what` is not given."""
    match result:
        case Context():
            return [CONTEXT]
        case Lattice():
            return [LATTICE, CONTEXT]
        case Topology():
            return [TOPOLOGY]
    return [ROWS] if _rows(result) is not None else _OF_A_GRAPH


def _fitting(path: StrPath, parts: Sequence[Part[Any]]) -> list[Part[Any]]:
    if fitting := [part for part in parts if _suffix(path) in part.writers]:
        return fitting
    raise OptionError(
        f"A {_suffix(path)} file cannot hold the {parts[0].name}. End its name in {', '.join(_suffixes(parts[:1]))}."
    )


def _lacking(part: str, result: Writable, path: StrPath) -> OptionError:
    mined = isinstance(result, Graph | OpenGraph | Folder)
    cure = f"Mine the table without {option('lattice', False)}." if mined else "Give a graph that has one."
    return OptionError(f"There is no {part} to write to {path}. {cure}")


def _try_writing(path: StrPath, inputs: Iterable[StrPath]) -> None:
    if not (folder := Path(os.path.realpath(path)).parent).is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {folder}. Create it, or choose another.")
    try:
        with written_whole(path, inputs):
            raise _Trial
    except _Trial:
        pass


class _Trial(Exception):
    """Ends a write before anything is published."""


def _suffix(path: StrPath) -> str:
    return os.path.splitext(path)[1].lower()


def _suffixes(parts: Iterable[Part[Any]]) -> list[str]:
    return list(dict.fromkeys(suffix for part in parts for suffix in part.writers))

"""Writing a result to a file, in the format that its extension names, or to a folder."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.files import StrPath, is_folder, written_whole
from fcagraph.core.keywords import option, worded
from fcagraph.export.folders import write_for_importer, write_tables
from fcagraph.export.parts import CHOICES, OF_A_GRAPH, Part, Writable, parts_of, suffix_of, whole_graph
from fcagraph.graph.folder import Folder
from fcagraph.graph.mined import Graph
from fcagraph.graph.opened import OpenGraph
from fcagraph.graph.schema import valid_name

IMPORTER = "neo4j-admin"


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
    parts = check_file(path, [CHOICES[what]] if what else parts_of(result), inputs)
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
        check_file(path, [CHOICES[what]] if what else OF_A_GRAPH, inputs)


def check_file(path: StrPath, parts: Sequence[Part[Any]], inputs: Iterable[StrPath] = ()) -> list[Part[Any]]:
    """Those of the parts that this file can hold. Raises if there are none, or if the file cannot be written."""
    if not (fitting := [part for part in parts if suffix_of(path) in part.writers]):
        if len(parts) > 1:
            raise OptionError(f"The extension of {path} names no format. End it in one of {_suffixes(parts)}.")
        raise OptionError(f"{path} cannot hold the {parts[0].name}. End its name in one of {_suffixes(parts)}.")
    _try_writing(path, inputs)
    return fitting


def is_folder_output(path: StrPath | None, what: str | None = None) -> bool:
    """Whether `write` would fill a folder: the path has no extension, or is a folder, or the importer is to read it."""
    if what not in (None, IMPORTER, *CHOICES):
        raise OptionError(f"{option('what', what)} names no part. Choose from {', '.join([*CHOICES, IMPORTER])}.")
    folder = path is not None and (what == IMPORTER or is_folder(path) or not suffix_of(path))
    if folder and what in CHOICES:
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
    graph = result if isinstance(result, Folder | OpenGraph) and stored else whole_graph(result)
    if graph is None:
        raise OptionError(f"{folder.address} names a folder, which takes a whole graph. Give it an extension.")
    if what == IMPORTER:
        write_for_importer(graph, folder, name, replace=replace)
    else:
        write_tables(graph, folder, replace=replace)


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


def _suffixes(parts: Iterable[Part[Any]]) -> str:
    return ", ".join(dict.fromkeys(suffix for part in parts for suffix in part.writers))

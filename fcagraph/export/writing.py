"""Writing a context, lattice or topology in the format that a file's extension names."""

import os
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.files import StrPath, written_whole
from fcagraph.formats.writing import write_context

if TYPE_CHECKING:
    from fcagraph.graph.mined import Graph

WRITERS = {
    ".json": {"graph": "json_graph.write"},
    ".csv": {"lattice": "concepts.write_csv", "context": "delimited.write", "topology": "edges.write_csv"},
    ".parquet": {"lattice": "concepts.write_parquet"},
    ".graphml": {"lattice": "concepts.write_graphml", "topology": "edges.write_graphml"},
    **{suffix: {"context": ""} for suffix in (".cxt", ".ctx", ".cex", ".dat", ".fimi")},
}
"""For each extension, what it can hold, the default first, and the function that writes it."""

_PARTS = ("context", "lattice", "topology")


def write(graph: "Graph", path: StrPath, *, what: str | None = None, inputs: Iterable[StrPath] = ()) -> None:
    """Write a graph's "context", "lattice" or "topology"; by default, the first that the extension can hold."""
    inputs = list(inputs)
    check_output(path, what, inputs)
    choices = _choices(path, what)
    part = next((part for part in choices if part != "lattice" or graph.lattice is not None), None)
    if part is None or (what == "lattice" and graph.lattice is None):
        raise OptionError(f"There is no lattice to write to {path}. Mine the table without --no-lattice.")
    if part == "context":
        write_context(graph.table, path, inputs)
    else:
        _write(graph if part == "graph" else getattr(graph, part), choices[part], path, inputs)


def check_output(path: StrPath, what: str | None = None, inputs: Iterable[StrPath] = ()) -> None:
    """Raise the error that `write` would raise for this file's name and place, and write nothing."""
    _choices(path, what)
    if not (folder := Path(os.path.realpath(path)).parent).is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {folder}. Create it, or choose another.")
    try:
        with written_whole(path, inputs):
            raise _Trial
    except _Trial:
        pass


def holds_lattice(path: StrPath, what: str | None = None) -> bool:
    """Whether `write` would use the graph's lattice."""
    return next(iter(_choices(path, what))) in ("graph", "lattice")


class _Trial(Exception):
    """Ends a write before anything is published."""


def _suffix(path: StrPath) -> str:
    return Path(path).suffix.lower()


def _choices(path: StrPath, what: str | None) -> dict[str, str]:
    if what is not None and what not in _PARTS:
        raise OptionError(f'--what cannot be "{what}". Choose from {", ".join(_PARTS)}.')
    if (writers := WRITERS.get(_suffix(path))) is None:
        raise OptionError(f"The extension of {path} names no format. End it in one of {', '.join(WRITERS)}.")
    if what is None or ("graph" in writers and what != "context"):
        return writers
    if what not in writers:
        fitting = [suffix for suffix, parts in WRITERS.items() if what in parts]
        raise OptionError(f"A {_suffix(path)} file cannot hold the {what}. End its name in {', '.join(fitting)}.")
    return {str(what): writers[what]}


def _write(subject: object, writer: str, path: StrPath, inputs: Iterable[StrPath]) -> None:
    module, function = writer.split(".")
    with written_whole(path, inputs) as temporary:
        getattr(import_module(f"{__package__}.{module}"), function)(subject, temporary)

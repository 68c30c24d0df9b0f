"""The one route of every write: make the new table, mine it, and store what differs from the graph that is there."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fcagraph.core.errors import DamagedError, LossError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import option
from fcagraph.core.notes import note, warn
from fcagraph.graph import schema, versions
from fcagraph.graph.arrow import whole
from fcagraph.graph.difference import difference
from fcagraph.graph.folder import Folder, Part
from fcagraph.graph.lookups import name_places
from fcagraph.graph.migration import upgraded
from fcagraph.graph.previous import Previous
from fcagraph.graph.restored import given_options, require_size, under
from fcagraph.graph.revision import Revision
from fcagraph.graph.schema import Head, Source
from fcagraph.model.context import Context
from fcagraph.model.formula import parse
from fcagraph.model.options import Options
from fcagraph.model.reading import NO_NAMES
from fcagraph.model.scales import without_objects
from fcagraph.store import origins
from fcagraph.store.origins import Fetched, Origin
from fcagraph.store.protocol import Writer
from fcagraph.store.stored import StoredGraph


def save(
    stored: StoredGraph, writer: Writer, graph: Source, fetched: Fetched | None, force: bool, exists: bool
) -> None:
    """Store a whole graph over any that is there, whatever state that is in."""
    previous = stored.read(Previous) if exists else None
    origin, nodes = (fetched.origin.properties, fetched.nodes) if fetched else (None, None)
    _write(stored, writer, Revision(graph, previous, origin, nodes, verify=True), force)


def edit(stored: StoredGraph, editing: Callable[[Context], Context], force: bool, threads: int | None) -> StoredGraph:
    """Change some of the stored table's objects."""

    def fetch(previous: Previous) -> Fetched:
        table = _less_unused(editing(previous.context), previous.context, given_options(previous.head))
        return Fetched(table, Origin.of_graph(previous.head))

    return _revise(stored, fetch, force, threads)


def refresh(
    stored: StoredGraph,
    table: Context | StrPath | None,
    server: str | None,
    reading: Mapping[str, Any],
    force: bool,
    threads: int | None,
) -> StoredGraph:
    """Take the whole table afresh."""

    def fetch(previous: Previous) -> Fetched:
        if isinstance(table, Context):
            return Fetched(table)
        if table is None and server is None and not reading and versions.is_outdated(previous.head):
            note(f'"{stored.name}" remembers no source, so it is only upgraded. To read a file, give it.')
            return Fetched(previous.context)
        return origins.again(previous, stored.store, table, server, reading)

    return _revise(stored, fetch, force, threads)


def _revise(stored: StoredGraph, fetch: Callable[[Previous], Fetched], force: bool, threads: int | None) -> StoredGraph:
    stored.require_present()
    with stored.store.writing(stored.name, force=force) as writer:
        previous = stored.read(Previous)
        context, origin, nodes = fetch(previous)
        graph = under(context, replace(given_options(previous.head), threads=threads)).with_lattice()
        _write(stored, writer, Revision(graph, previous, origin.properties, nodes), force)
    return stored


def _write(stored: StoredGraph, writer: Writer, revision: Revision, force: bool) -> None:
    """Publish a revision, unless it is what is stored already."""
    if (previous := revision.previous) is not None:
        if previous.head["objects"] and not revision.head["objects"] and not force:
            raise LossError(
                f'The new table has no objects, and "{stored.name}" has {previous.head["objects"]:,}. '
                f"Check its source or, to empty the graph, add {option('force', True)}."
            )
        if revision.new.context.reading.objects == NO_NAMES and revision.matchings[schema.OBJECT.label].changed.any():
            warn("The objects have only row numbers, which may now mean other rows. A column of names avoids that.")
    is_idle = revision.is_alike and revision.nodes is None
    if not is_idle or (revision.verify and stored.read(lambda snapshot: _differs(snapshot, revision))):
        writer.publish(revision)
    stored.changes = revision.changes


def set_down(snapshot: Source, folder: Folder) -> tuple[Head, dict[str, list[Part]]]:
    """Write a stored graph's tables for a copy, in today's format. A damaged one is refused."""
    parts = folder.write_tables(graph := upgraded(snapshot))
    for table in schema.TABLES:
        require_size(graph.head, table, sum(rows for _, rows in parts[table.name]))
    return graph.head, parts


def without_rows(table: Context, objects: list[str]) -> Context:
    return replace(table.without(objects=objects), scales=tuple(without_objects(table.scales, objects)))


def _less_unused(table: Context, before: Context, options: Options) -> Context:
    """The table less the items and values that have lost their last object, as reading it afresh would leave them out.

    A column of a cross table stays, and so does whatever the options name.
    """
    had = np.append(before.columns.sizes, 0)[name_places(table.attributes, before.attributes)]
    emptied = {table.attributes[m] for m in np.flatnonzero((had > 0) & (table.columns.sizes == 0))}
    if table.reading.layout not in ("pairs", "transactions"):
        emptied &= {name for scale in table.scales if "values" in scale for name in scale["attributes"]}
    formulas = [formula for formula in (options.require, options.ignore) if formula]
    emptied -= {*options.decisions, *(name for formula in formulas for term in parse(formula) for name in term)}
    return replace(table.without(emptied), scales=tuple(_less_values(scale, emptied) for scale in table.scales))


def _less_values(scale: Mapping[str, Any], gone: set[str]) -> Mapping[str, Any]:
    if "values" not in scale:
        return scale
    kept = {name: value for name, value in zip(scale["attributes"], scale["values"], strict=True) if name not in gone}
    return {**scale, "values": list(kept.values()), "attributes": list(kept)}


def _differs(stored: Source, revision: Revision) -> bool:
    try:
        return any(len(difference(table, whole(stored, table), whole(revision, table))) for table in schema.TABLES)
    except DamagedError:
        return True

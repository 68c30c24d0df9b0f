"""The one route of every write: make the new table, mine it, and store what differs from the graph that is there."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from fcagraph.core.errors import DamagedError, LossError
from fcagraph.core.keywords import option
from fcagraph.graph import schema
from fcagraph.graph.arrow import whole
from fcagraph.graph.changes import name_places
from fcagraph.graph.difference import difference
from fcagraph.graph.mined import Graph
from fcagraph.graph.restored import given_options, with_ignored
from fcagraph.graph.revision import Previous, Revision
from fcagraph.graph.schema import Head, Source
from fcagraph.model.context import Context
from fcagraph.model.formula import parse
from fcagraph.model.options import Options
from fcagraph.model.scales import without_objects
from fcagraph.store.protocol import Writer
from fcagraph.store.stored import StoredGraph


def write(writer: Writer, stored: StoredGraph, revision: Revision, force: bool) -> StoredGraph:
    """Publish a revision, unless it is what is stored already."""
    previous = revision.previous
    if previous is not None and previous.head["objects"] and not revision.head["objects"] and not force:
        raise LossError(
            f'The new table has no objects, and "{stored.name}" has {previous.head["objects"]:,}. '
            f"Check its source or, to empty the graph, add {option('force', True)}."
        )
    is_idle = revision.is_alike and revision.nodes is None
    if not is_idle or (revision.verify and stored.read(lambda snapshot: _differs(snapshot, revision))):
        writer.publish(revision)
    stored.changes = revision.changes
    return stored


def readable_previous(stored: StoredGraph) -> Previous | None:
    """None if the graph is too damaged to tell what survives, which replacing it must mend."""
    with suppress(DamagedError):
        return stored.read(Previous)
    return None


def mined_again(table: Context, head: Head, threads: int | None) -> Graph:
    """A changed table, under a stored graph's options."""
    given = replace(given_options(head), threads=threads)
    return Graph.of(with_ignored(table, given), given).with_lattice()


def without_rows(table: Context, objects: list[str]) -> Context:
    return replace(table.without(objects=objects), scales=tuple(without_objects(table.scales, objects)))


def less_unused(table: Context, before: Context, options: Options) -> Context:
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

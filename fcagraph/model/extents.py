"""The extents of a lattice's concepts, which it does not keep, worked out a batch at a time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.intersections import intersections
from fcagraph.core.notes import progress
from fcagraph.core.sets import Sets
from fcagraph.model.context import Context
from fcagraph.model.options import Kind

if TYPE_CHECKING:
    from fcagraph.model.lattice import Lattice

BATCH_NAMES = 1 << 21


class Extents(NamedTuple):
    """Those of the concepts from `start` up to `stop`."""

    start: int
    stop: int
    objects: Sets
    degrees: Array | None
    """On a fuzzy lattice, the degree of each entry of `objects.members`."""
    negative: Sets | None
    """On an attribute three-way lattice, the objects that have none of the intent."""


def row_keys(kind: str) -> list[str]:
    """The keys of `concept_rows`."""
    intents = ["intent", "negative_intent"] if kind == Kind.OBJECT_THREE_WAY else ["intent"]
    extents = ["extent", "negative_extent"] if kind == Kind.ATTRIBUTE_THREE_WAY else ["extent"]
    return ["id", "layer", "depth", "support", *intents, *extents]


def concept_rows(lattice: "Lattice") -> Iterator[dict[str, Any]]:
    """Each concept with its extent. A fuzzy one maps each object to its degree."""
    names = np.array(lattice.context.objects, object)
    for start, _, objects, degrees, negative in _extent_batches(lattice):
        for at, (first, last) in enumerate(pairwise(objects.offsets.tolist())):
            extent = names[objects.members[first:last]].tolist()
            row = lattice.at(start + at).to_dict()
            row["extent"] = extent if degrees is None else dict(zip(extent, degrees[first:last].tolist(), strict=True))
            yield row if negative is None else row | {"negative_extent": names[negative[at]].tolist()}


def extent_batches(lattice: "Lattice") -> Iterator[Extents]:
    """The batches in the order of the places, with a report of progress."""
    for extents in _extent_batches(lattice):
        progress(f"Listing extents: {extents.start:,} of {len(lattice):,}")
        yield extents


def _extent_batches(lattice: "Lattice") -> Iterator[Extents]:
    context, rows, count = lattice.context, lattice.problem.rows, len(lattice.context.objects)
    fuzzy, two_sided = lattice.kind == Kind.FUZZY, lattice.kind == Kind.ATTRIBUTE_THREE_WAY
    columns = context.columns if fuzzy else rows.sets.transposed(rows.width)
    names = (np.full(len(lattice), count) if two_sided else lattice.supports) + lattice.intents.sizes + 16
    for start, stop in batches(names, BATCH_NAMES):
        intents = lattice.intents.span(start, stop)
        found = intersections(columns, 2 * count if two_sided else count, intents)
        if two_sided:
            lacking = found.where(found.members >= count)
            negative = Sets(lacking.offsets, lacking.members - count)
            yield Extents(start, stop, found.where(found.members < count), None, negative)
        else:
            yield Extents(start, stop, found, _least_degrees(context, intents, found) if fuzzy else None, None)


def _least_degrees(context: Context, intents: Sets, extents: Sets) -> Array:
    """For each object of each extent, the least degree to which it has the intent."""
    least = np.ones(len(extents.members))
    if context.degrees is None:
        return least
    holders, degrees = intents.transposed(len(context.attributes)), np.zeros(len(context.objects))
    entries = Sets(extents.offsets, np.arange(len(least), dtype=np.int32))
    for attribute in np.flatnonzero(holders.sizes).tolist():
        start, stop = context.columns.offsets[attribute : attribute + 2]
        degrees[context.columns[attribute]] = context.column_degrees[start:stop]
        # Every object of these extents has the attribute, so no degree left from another column is read.
        at = entries.take(holders[attribute]).members
        least[at] = np.minimum(least[at], degrees[extents.members[at]])
    return least

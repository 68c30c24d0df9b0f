"""The extents of a lattice's concepts, which it does not keep, worked out a batch at a time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.intersections import intersections
from fcagraph.core.sets import Sets
from fcagraph.model import negations
from fcagraph.model.context import Context
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem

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

    def named(self, names: Array) -> Iterator[dict[str, Any]]:
        """Each extent under its `row_keys`. A fuzzy one maps each object to its degree."""
        for at, (first, last) in enumerate(pairwise(self.objects.offsets.tolist())):
            extent = names[self.objects.members[first:last]].tolist()
            if self.degrees is not None:
                extent = dict(zip(extent, self.degrees[first:last].tolist(), strict=True))
            negative = {} if self.negative is None else {"negative_extent": names[self.negative[at]].tolist()}
            yield {"extent": extent} | negative


def row_keys(kind: str) -> list[str]:
    """The keys of `Lattice.to_rows`."""
    intents = ["intent", "negative_intent"] if kind == Kind.OBJECT_THREE_WAY else ["intent"]
    extents = ["extent", "negative_extent"] if kind == Kind.ATTRIBUTE_THREE_WAY else ["extent"]
    return ["id", "layer", "depth", "support", *intents, *extents]


def extents_in_batches(problem: Problem, intents: Sets, supports: Array) -> Iterator[Extents]:
    """The extents of these intents, in their order."""
    context, rows, count = problem.context, problem.rows, len(problem.context.objects)
    fuzzy, two_sided = problem.kind == Kind.FUZZY, problem.kind == Kind.ATTRIBUTE_THREE_WAY
    columns = context.columns if fuzzy else rows.sets.transposed(rows.width)
    names = (count if two_sided else supports) + intents.sizes + 16
    for start, stop in batches(names, BATCH_NAMES):
        some = intents.span(start, stop)
        found = intersections(columns, 2 * count if two_sided else count, some)
        if two_sided:
            had, lacking = negations.split(found, context.objects)
            yield Extents(start, stop, had, None, lacking)
        else:
            yield Extents(start, stop, found, _least_degrees(context, some, found) if fuzzy else None, None)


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

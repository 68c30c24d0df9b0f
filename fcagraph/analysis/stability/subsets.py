"""Counting the subsets of each extent that generate its own concept (Roth, Obiedkov, Kourie, 2008).

A subset that is not empty generates the concept or one below it, and the empty one generates the bottom. The subsets
that are lost in these ways are summed in units of all the subsets of the best child. That is a sum of positive terms
and at least 1, so nothing overflows or cancels, at any support.
"""

from typing import NamedTuple

import numpy as np

from fcagraph.core.batches import BATCH_STEPS
from fcagraph.core.bits import Array
from fcagraph.core.kernel import kernel
from fcagraph.core.notes import progress
from fcagraph.core.sets import Sets
from fcagraph.model.lattice import Lattice

_NEGLIGIBLE_DROP = 80
"""Concepts this many objects smaller than the best child are together below the rounding error."""


class _BySupport(NamedTuple):
    """The concepts by rising support, which puts each after all that are below it."""

    offsets: Array
    children: Array
    supports: Array
    best: Array
    """The support of the best child."""
    floors: Array
    """The first concept that is large enough to count."""


def count_subsets(lattice: Lattice, deltas: Array) -> tuple[Array, Array]:
    """For each concept, the share of subsets that it keeps, and the share that it loses times 2^delta."""
    order = np.argsort(lattice.supports, kind="stable")
    places = np.argsort(order).astype(np.int32)
    children, supports = lattice.children.take(order), lattice.supports[order]
    below = Sets.from_pairs(children.owners, places[children.members], len(order))
    best = supports - deltas[order]
    concepts = _BySupport(
        below.offsets, below.members, supports, best, np.searchsorted(supports, best - _NEGLIGIBLE_DROP)
    )
    halves = np.ldexp(1.0, -np.arange(int(supports.max(initial=0)) + 1))
    kept, lost = np.zeros((2, len(order)))
    seen, queue = np.full((2, len(order) + 1), -1, np.int32)
    done = 0
    while done < len(order):
        done = _sum_below.sized(len(order) * len(below.members) / 16)(concepts, halves, kept, lost, seen, queue, done)
        progress(f"Stability of {done:,} of {len(order):,} concepts")
    return kept[places], lost[places]


@kernel
def _sum_below(
    order: _BySupport, halves: Array, kept: Array, lost: Array, seen: Array, queue: Array, concept: int
) -> int:
    """Do a batch from `concept` on, and return the next one to do."""
    steps = 0
    while concept < len(kept) and steps < BATCH_STEPS:
        best, floor = order.best[concept], order.floors[concept]
        total, read, written = halves[best], 0, 1
        queue[0] = concept
        while read < written:
            children = order.children[order.offsets[queue[read]] : order.offsets[queue[read] + 1]]
            for child in children:
                queue[written] = child
                written += (child >= floor) & (seen[child] != concept)
                seen[child] = concept
            read += 1
            steps += len(children) + 1
        for lower in queue[1:written]:
            total += kept[lower] * halves[best - order.supports[lower]]
        lost[concept] = total
        kept[concept] = 1 - total * halves[order.supports[concept] - best]
        concept += 1
    return concept

"""Stability: how little a concept depends on any few of its objects.

The stability of a concept is the share of the subsets of its extent that generate its intent (Kuznetsov, On stability
of a formal concept, 2007). Its delta is the least drop in support to a child, which bounds stability from both sides
(Buzmakov, Kuznetsov, Napoli: Scalable estimates of concept stability, 2014).
"""

import numpy as np

from fcagraph.analysis.best_child import best_child_supports as counted_in_table
from fcagraph.bits import Array
from fcagraph.lattice import Lattice
from fcagraph.mining.problem import Problem
from fcagraph.sets import Sets


def deltas(lattice: Lattice) -> Array:
    """For each concept, the least drop in support to a child, whether or not the constraints keep that child (int32).

    The bottom has no child, and can only drop to nothing: its delta is its support.
    """
    children = lattice.children
    counts = children.sizes
    best = np.zeros(len(lattice), np.int32)
    best[counts > 0] = np.maximum.reduceat(lattice.supports[children.members], children.offsets[:-1][counts > 0])
    return from_covers(lattice.problem, lattice.intents, lattice.supports, lattice.layers, counts, best)


def from_covers(
    problem: Problem, intents: Sets, supports: Array, layers: Array, child_counts: Array, best_child_supports: Array
) -> Array:
    """The deltas of any batch of kept concepts, given how many kept children each has and their largest support.

    The table is read only where the best child may be hidden. `--require` hides no child of a kept concept, and
    `--ignore` only those of support 0. `--min-support` hides the best child only with all the others. That leaves the
    last layer under `--max-layer`.
    """
    found = (supports - np.where(child_counts > 0, best_child_supports, 0)).astype(np.int32)
    hidden = (child_counts == 0) & (problem.min_support > 1)
    if problem.options.max_layer is not None:
        hidden |= layers >= problem.options.max_layer
    if (unknown := np.flatnonzero(hidden & (supports > 0))).size:
        found[unknown] = direct_deltas(problem, intents.take(unknown), supports[unknown])
    return found


def direct_deltas(problem: Problem, intents: Sets, supports: Array) -> Array:
    """The deltas of any concepts, from the table alone."""
    return (supports - counted_in_table(problem, intents, supports)).astype(np.int32)

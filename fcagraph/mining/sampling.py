"""The size of a lattice, from a sample of its Close-by-One search tree.

Knuth's estimate (Estimating the efficiency of backtrack programs, 1975) follows one random path. This one keeps a few
nodes of each level, and draws those with larger subtrees more often. A node stands for as many as the inverse of its
chance, so however poor the draw, the estimate's mean is the true count.
"""

from functools import cached_property
from itertools import accumulate
from math import log
from random import Random
from typing import NamedTuple

import numpy as np

from fcagraph.core.bitsets import bitset, common, from_marks, from_words, full
from fcagraph.model.problem import Problem, Terms

_MOST_NODES = 32
_LEVEL_WORDS = 1 << 19  # A table with more words than this for its nodes gets fewer nodes.
_MOST_WORDS = 1 << 21  # A table with more is not sampled.
_QUICK_WORDS = 1 << 19
_CUT_WORDS = 16  # Python's own work on a column takes as long as this many of its words.
_CERTAINTY = 1e12
_MOST_ESTIMATES = 24


class Estimate(NamedTuple):
    concepts: float
    cuts: float
    """How many times a concept's extent is cut by a column, if each tries the columns that are live at its parent."""


class _Node(NamedTuple):
    """A column of the parent's table, which leads to a new concept unless an earlier one holds it."""

    weight: float
    """How many nodes of the whole tree this one stands for."""
    columns: list[int]
    """The parent's live columns, as bit sets of rows. This node's extent is the one at `step`."""
    step: int
    added: int
    """The size of the parent's intent, beyond that of the top."""
    promise: float = 1
    """Grows with the subtree."""


class Sampler:
    """Estimates of a problem's concepts. Under `--require` and `--max-layer` they count only a part that is sure."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @cached_property
    def words(self) -> int:
        """What it takes to cut every column once."""
        return self.problem.rows.width * (len(self.problem.rows.sets) // 64 + _CUT_WORDS)

    @property
    def is_quick(self) -> bool:
        """Whether a sample is worth drawing just to choose between Python and compiling."""
        return self.words <= _QUICK_WORDS

    @cached_property
    def _counted(self) -> int:
        return from_marks(self.problem.rows.weights)

    @cached_property
    def _columns(self) -> list[int]:
        return from_words(self.problem.rows.sets.to_column_words(self.problem.rows.width))

    def _extents(self, terms: Terms) -> list[int]:
        return [common(self._columns, bitset(term), full(len(self.problem.rows.sets))) for term in terms]

    @cached_property
    def _top(self) -> list[int]:
        """The largest extent that `--require` allows, and then the distinct columns by rank."""
        by_rank = (self._columns[column] for column in np.argsort(self.problem.ranks).tolist())
        return [max(self._extents(self.problem.required), key=int.bit_count), *dict.fromkeys(by_rank)]

    @cached_property
    def _forbidden(self) -> list[int]:
        """`--ignore` drops the concepts whose extent lies within one of these."""
        return self._extents(self.problem.forbidden)

    def is_likely_over(self, limit: int, min_support: int, max_layer: int | None) -> bool:
        """Whether one estimate is over a limit."""
        return self.words <= _MOST_WORDS and self.estimate(Random(0), min_support, max_layer, limit).concepts > limit

    def is_surely_over(self, limit: int, min_support: int, max_layer: int | None) -> bool:
        """Whether there are more concepts than a limit. If there are not, the chance of a yes is below 1 in 10¹².

        For then each estimate over the limit has a mean of at most 1, and by Ville's inequality the product of such
        ratios reaches `_CERTAINTY` with a chance of at most its inverse.
        """
        evidence, chance = 1.0, Random(0)
        for _ in range(_MOST_ESTIMATES if self.words <= _MOST_WORDS else 0):
            enough = limit * _CERTAINTY / evidence
            evidence *= self.estimate(chance, min_support, max_layer, 2 * enough).concepts / limit
            if not 1 < evidence < _CERTAINTY:
                break
        return evidence >= _CERTAINTY

    def estimate(self, chance: Random, min_support: int, max_layer: int | None, enough: float) -> Estimate:
        """One estimate, which is cut short once it has counted `enough` concepts."""
        concepts = cuts = 0.0
        level = [_Node(1, self._top, 0, 0)] if (self._top[0] & self._counted).bit_count() >= min_support else []
        while level and concepts <= enough:
            below: list[_Node] = []
            for node in level:
                if (children := self._children(node, min_support, max_layer)) is not None:
                    concepts += node.weight
                    cuts += node.weight * len(node.columns)
                    below += children
            level = _drawn(below, min(_MOST_NODES, max(2, _LEVEL_WORDS // (self.words + 1))), chance)
        return Estimate(concepts, cuts * self.problem.rows.width / max(len(self._top) - 1, 1))  # Equal columns too.

    def _children(self, node: _Node, min_support: int, max_layer: int | None) -> list[_Node] | None:
        """None if the node is no new concept, is ignored, or may lie past the last layer: a cover adds a column."""
        extent, is_top = node.columns[node.step], node.columns is self._top
        if any(extent & forbidden == extent for forbidden in self._forbidden):
            return None
        cuts = [column & extent for column in node.columns]
        added = 0 if is_top else node.added + cuts.count(extent)
        if cuts.index(extent) < node.step or (max_layer is not None and added > max_layer):
            return None
        least, counted = max(min_support, 1), self._counted
        sizes = [(cut & counted if min_support else cut).bit_count() * (cut != extent) for cut in cuts]
        live = [cut for cut, size in zip(cuts, sizes, strict=True) if size >= least]
        later = [size for size in sizes[node.step :] if size >= least]
        return [
            _Node(node.weight, live, step, added, (len(live) - step) * (1 + log(size / least)))
            for step, size in enumerate(later, len(live) - len(later))
        ]


def _drawn(nodes: list[_Node], count: int, chance: Random) -> list[_Node]:
    """A systematic sample, in proportion to weight and promise, with weights that keep each node's mean."""
    if len(nodes) <= count:
        return nodes
    ends = list(accumulate(node.weight * node.promise for node in nodes))
    gap = ends[-1] / count
    places, times = np.unique(np.searchsorted(ends, (chance.random() + np.arange(count)) * gap), return_counts=True)
    return [
        nodes[place]._replace(weight=time * gap / nodes[place].promise)
        for place, time in zip(places.tolist(), times.tolist(), strict=True)
    ]

"""Equal columns, or *twins*. The search sees only the first of each group, and its rules then stand for many.

No productive rule holds two twins, except `a → b` itself. All the rules that one stands for have the same measures, and
it comes first among them. So the best few rules of the table come from the best few of the search.
"""

from collections.abc import Callable, Iterator, Sequence
from math import isqrt
from typing import NamedTuple

import numpy as np

from fcagraph.analysis.rules.options import Thresholds
from fcagraph.analysis.rules.order import RuleOrder
from fcagraph.analysis.rules.pivots import transposed
from fcagraph.analysis.rules.search import FoundRules, RuleColumns
from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets

FEWEST_SHARE = 0.02
"""Merging is not worth a new start unless it spares this share of the frequent columns."""


class Twins(NamedTuple):
    merged: RuleColumns
    """The table in which all but the first of each group are empty."""
    groups: Sets
    """What each column stands for. One more set at the end holds -1, the filling of a short premise."""
    paired: Array
    """The first columns of the groups whose members may conclude each other."""

    def count(self, found: FoundRules) -> int:
        """How many rules these stand for."""
        sizes = self.groups.sizes[np.column_stack([found.premises, found.conclusions])]
        fits = sizes.prod(axis=1, dtype=float).sum() < 2.0**62
        return int(sizes.astype(np.int64 if fits else object).prod(axis=1).sum())

    def expanded(self, found: FoundRules, order: RuleOrder, arranged: Callable[[FoundRules], FoundRules]) -> FoundRules:
        """The rules that these stand for, or at least the best. `arranged` puts rules in the order that breaks ties."""
        for place in range(found.premises.shape[1] + 1):
            if order.limit is None:
                found = self._varied(found, place)
                continue
            every = found = order.best(found)
            for start, stop in batches(64 * self.groups.sizes[_member(every, place)]):
                varied = self._varied(every.take(np.arange(start, stop)), place)
                found = order.best(arranged(FoundRules.joined([found, varied]) if start else varied))
        return found

    def _varied(self, found: FoundRules, place: int) -> FoundRules:
        choices = self.groups.take(_member(found, place) % len(self.groups))
        varied = found.take(choices.owners)
        _member(varied, place)[:] = choices.members
        return varied

    def mutual(self, least: Thresholds) -> list[Array]:
        """The groups in which `a → b` meets the thresholds."""
        counts, objects = self.merged.counts[self.paired], len(self.merged.rows)
        kept = (counts >= least.support) & (objects / counts >= least.lift)
        return [self.groups[m] for m in self.paired[kept & ((objects - counts) / objects >= least.improvement)]]

    def pairs(self, least: Thresholds, limit: int | None, width: int) -> Iterator[FoundRules]:
        """The rules `a → b` within each group or, under a limit, enough of its first ones."""
        for group in self.mutual(least):
            members = group if limit is None else group[: isqrt(limit) + 2]
            firsts, seconds = np.nonzero(~np.eye(len(members), dtype=bool))
            premises = np.full((len(firsts), width), -1, np.int32)
            premises[:, 0] = members[firsts]
            supports = np.full(len(firsts), self.merged.counts[group[0]], np.int32)
            yield FoundRules(premises, members[seconds], supports, supports)


def twins_of(columns: RuleColumns, min_support: int, named: Sequence[int]) -> Twins | None:
    """None if they are too few. A `named` column has no twin, and one that shares its origin has them only there."""
    rows, counts, origins = columns
    frequent = (counts >= min_support) & (counts < len(rows))
    shared = np.bincount(origins[frequent], minlength=len(origins))[origins] > 1
    frequent[list(named)] = False
    free, width = np.flatnonzero(frequent), len(counts)
    if not len(free):
        return None
    keys = transposed(rows, free, counts).distinct()[1] * np.int64(width + 1) + np.where(shared, origins + 1, 0)[free]
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    if len(firsts) >= (1 - FEWEST_SHARE) * len(free):
        return None
    leaders = np.arange(width)
    leaders[free] = free[firsts][numbers]
    leads, groups = leaders == np.arange(width), Sets.from_pairs(leaders, np.arange(width), width)
    merged = RuleColumns(rows.where(leads[rows.members]), counts * leads, origins)
    filling = Sets(np.arange(2), np.full(1, -1, np.int32))
    return Twins(merged, Sets.joined([groups, filling]), np.flatnonzero((groups.sizes > 1) & ~shared))


def _member(found: FoundRules, place: int) -> Array:
    """A view of one column of each rule. The conclusion comes after the premise."""
    return found.premises[:, place] if place < found.premises.shape[1] else found.conclusions

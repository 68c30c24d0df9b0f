"""Equal columns, or *twins*. The search sees only the first of each group, and its rules then stand for many.

No productive rule holds two twins, except `a → b` itself, for which a group's `a → a` stands. All the rules that one
stands for have the same measures, so the best few rules of the table come from the best few of the search.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fcagraph.analysis.rules.found import FoundRules, RuleColumns
from fcagraph.analysis.rules.options import Thresholds
from fcagraph.analysis.rules.pivots import transposed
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

    def mutual(self, least: Thresholds, width: int) -> FoundRules:
        """`a → a` for each group in which `a → b` meets the thresholds, with so many places in a premise."""
        counts, objects = self.merged.counts[self.paired].astype(np.int32), len(self.merged.rows)
        kept = (counts >= least.support) & (objects / counts >= least.lift)
        kept &= (objects - counts) / objects >= least.improvement
        premises = np.full((len(counts), width), -1, np.int32)
        premises[:, 0] = self.paired
        return FoundRules(premises, premises[:, 0], counts, counts).take(np.flatnonzero(kept))

    def count(self, found: FoundRules) -> int:
        """How many rules these stand for."""
        choices = self._choices(found)
        fits = choices.prod(axis=1, dtype=float).sum() < 2.0**62
        return int(choices.astype(np.int64 if fits else object).prod(axis=1).sum())

    def expanded(self, found: FoundRules, limit: int | None) -> FoundRules:
        """The rules that each of these stands for in turn, or the first `limit`."""
        choices = self._choices(found)
        ends = np.append(0, choices.prod(axis=1, dtype=float).cumsum()).clip(0, limit)
        owners = np.repeat(np.arange(len(choices)), np.diff(ends).astype(np.int64))
        turns = np.arange(len(owners)) - ends[owners].astype(np.int64)
        rules = found.take(owners)
        for place, members in enumerate([*rules.premises.T, rules.conclusions]):
            turns, choice = np.divmod(turns, choices[owners, place])
            members[:] = self.groups.members[self.groups.offsets[members % len(self.groups)] + choice]
        # For `a → a` the conclusion was chosen among all but the group's last, which now stands in for the premise.
        same = np.flatnonzero(rules.premises[:, 0] == rules.conclusions)
        rules.conclusions[same] = self.groups.members[self.groups.offsets[found.conclusions[owners[same]] + 1] - 1]
        return rules

    def _choices(self, found: FoundRules) -> Array:
        """For each place of each premise, and then for the conclusion, how many columns may stand there."""
        choices = self.groups.sizes[np.column_stack([found.premises, found.conclusions])]
        choices[:, -1] -= found.premises[:, 0] == found.conclusions
        return choices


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

"""Which columns of a crisp decision table are in some reduct, where the reducts are too many to list.

A column is in a reduct exactly when it is in a *least* difference: one that contains no other. Such a difference is
usually found at once. To show that a column has none, every clash on it must be seen to contain a known least
difference. The pairs that do not contain one agree on a column of it, so the blocks are split by each of its columns
in turn. Pairs are compared only where that no longer thins them out.
"""

from typing import NamedTuple

import numpy as np

from fcagraph.analysis.discernibility import Blocks, ConditionRows, DecisionTable
from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.bitsets import full, members, to_sets
from fcagraph.core.kernel import inline_kernel, kernel
from fcagraph.core.sets import Sets

ROLE_STEPS = 1 << 33
"""A step is a look at one cell."""

_PAIRS_PER_OBJECT = 16  # Comparing this many costs less than splitting.
_GROWTH = 1.5  # Splitting may leave a few more pairs than there were: equal columns each leave half.
_BATCH_PAIRS = 1 << 20


class _Partners(NamedTuple):
    """Object i is paired with those from `starts[i]` up to `stops[i]` whose class is another."""

    objects: Array
    classes: Array
    starts: Array
    stops: Array


class OptionalColumns:
    """Finds the columns beyond the core that are in a reduct. `found` holds some to start with."""

    def __init__(self, table: DecisionTable, found: int) -> None:
        self.table, self.last_step = table, table.steps + ROLE_STEPS
        self.open = full(table.width) & ~table.core & ~found
        """The columns that are in no least difference so far."""
        self.least: list[int] = []
        self.least_sets = Sets.of([])

    def settle(self) -> bool:
        """Narrow `open` to the columns that are in no reduct, and say whether the steps were enough."""
        waiting = [(self.table.beyond_core, 0)]
        while waiting and self.open and self.table.steps < self.last_step:
            blocks, agreed = waiting.pop()
            groups = self.table.split(blocks, self.open)
            if blocks := blocks.where(blocks.mixed(groups.firsts)):
                if (parts := self._parts(blocks, agreed)) is not None:
                    waiting += parts
                elif rest := self._compare(blocks):
                    waiting.append((rest, agreed))
        return not (waiting and self.open)

    def _parts(self, blocks: Blocks, agreed: int) -> list[tuple[Blocks, int]] | None:
        """Blocks that hold every pair still of interest, unless they are no less work than these."""
        if (pairs := self._count(blocks)) <= _PAIRS_PER_OBJECT * len(blocks.objects):
            return None
        known = min((least for least in self.least if not least & agreed), key=int.bit_count, default=0)
        known = known or self._learn(self.table.differences(blocks)[0])
        parts, left = [], pairs * _GROWTH
        for column in members(known):
            part = self.table.clashing(blocks, 1 << column)
            if (left := left - self._count(part)) < 0:
                return None
            parts.append((part, agreed | 1 << column))
        return parts

    def _count(self, blocks: Blocks) -> int:
        """The pairs that clash."""
        sizes = np.bincount(blocks.firsts)
        keys = blocks.firsts.astype(np.int64) << 32 | self.table.classes[blocks.objects] + 1
        alike = np.unique(keys, return_counts=True)[1]
        self.table.steps += 16 * len(blocks.objects)
        return int(sizes @ sizes - alike @ alike) // 2

    def _compare(self, blocks: Blocks) -> Blocks | None:
        """Look at the pairs that differ in an open column. If it stops early, it gives the objects that are left."""
        table, was_open = self.table, self.open
        groups = table.split(blocks, self.open).firsts
        order = np.lexsort((groups, blocks.firsts))
        objects, firsts = blocks.objects[order], blocks.firsts[order]
        pairs = _Partners(objects, table.classes[objects], _run_ends(groups[order]), _run_ends(firsts))
        stamps = np.full(table.width + 1, -1, np.int64)
        for one, stop in batches(pairs.stops - pairs.starts, _BATCH_PAIRS):
            expected = int((pairs.stops - pairs.starts)[one:stop].sum()) * table.row_steps
            while one < stop and self.open and table.steps < self.last_step:
                known, compare = self.least_sets, _first_unknown.sized(table.steps + expected)
                one, other, steps = compare(
                    table.rows, table.marks(self.open), pairs, one, stop, known.offsets, known.members, stamps
                )
                table.steps += steps
                if one < stop:
                    self._learn(table.differences_of(objects[[one]], objects[[other]])[0])
                    pairs.starts[one] = other + 1
            if one < len(objects) and (one < stop or self.open != was_open):
                rest = np.sort(order[one:])
                _, places, numbers = np.unique(blocks.firsts[rest], return_index=True, return_inverse=True)
                return table.clashing(Blocks(blocks.objects[rest], places[numbers].astype(np.int32)), 0)
        return None

    def _learn(self, difference: int) -> int:
        least = self.table.least_difference(difference, self.open)
        self.least.append(least)
        self.least_sets = Sets.joined([self.least_sets, to_sets([least], self.table.width)])
        self.open &= ~least
        self.table.steps += len(self.least_sets.members)
        return least


def _run_ends(values: Array) -> Array:
    """For each place, where the run of equal values that it is in ends."""
    ends = np.append(np.flatnonzero(np.diff(values)) + 1, len(values))
    return np.repeat(ends, np.diff(ends, prepend=0))


@kernel
def _first_unknown(
    rows: ConditionRows,
    open: Array,
    pairs: _Partners,
    start: int,
    stop: int,
    offsets: Array,
    known: Array,
    stamps: Array,
) -> tuple[int, int, int]:
    """The first pair whose difference has an open column and contains no known set, or `stop`; and the steps taken."""
    steps = 0
    for one in range(start, stop):
        for other in range(pairs.starts[one], pairs.stops[one]):
            steps += 1
            if pairs.classes[one] != pairs.classes[other]:
                stamp, row = one * len(pairs.objects) + other, pairs.objects[one]
                steps += 2 * (rows.offsets[row + 1] - rows.offsets[row])
                if _stamp_difference(rows, open, row, pairs.objects[other], stamps, stamp):
                    place = _first_stamped(offsets, known, stamps, stamp)
                    steps += 2 * place
                    if place == len(offsets) - 1:
                        return one, other, steps
    return stop, 0, steps


@inline_kernel
def _stamp_difference(rows: ConditionRows, open: Array, one: int, other: int, stamps: Array, stamp: int) -> bool:
    """Stamp the columns on which two objects do not agree, and say whether one of those is open."""
    i, j, any_open = rows.offsets[one], rows.offsets[other], False
    while i < rows.offsets[one + 1] or j < rows.offsets[other + 1]:
        mine = rows.attributes[i] if i < rows.offsets[one + 1] else len(rows.columns)
        theirs = rows.attributes[j] if j < rows.offsets[other + 1] else len(rows.columns)
        if mine != theirs:
            column = rows.columns[min(mine, theirs)]
            stamps[column] = stamp
            any_open |= open[column]
        i += mine <= theirs
        j += theirs <= mine
    return any_open


@inline_kernel
def _first_stamped(offsets: Array, known: Array, stamps: Array, stamp: int) -> int:
    """The place of the first known set whose columns are all stamped, or the number of sets."""
    for place in range(len(offsets) - 1):
        at = offsets[place]
        while at < offsets[place + 1] and stamps[known[at]] == stamp:
            at += 1
        if at == offsets[place + 1]:
            return place
    return len(offsets) - 1

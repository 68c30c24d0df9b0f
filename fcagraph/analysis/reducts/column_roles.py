"""Which columns of a crisp decision table are in some reduct, where the reducts are too many to list.

A column is in a reduct exactly when it is in a *least* difference: one that contains no other. Such a difference is
usually found at once. To show that a column has none, every clash on it must be seen to contain a known least
difference. The pairs that do not contain one agree on a column of it, so the blocks are split by each of its columns
in turn. Pairs are compared only where that no longer thins them out.
"""

from typing import NamedTuple

import numpy as np

from fcagraph.analysis.reducts.discernibility import DecisionTable
from fcagraph.analysis.reducts.packed_rows import Blocks, PackedRows, Splitting, split_blocks, write_difference
from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.bitsets import from_words, full, members
from fcagraph.core.kernel import inline_kernel, kernel

ROLE_STEPS = 1 << 33
"""A step is about one look at a word."""

_PAIRS_PER_OBJECT = 16  # Comparing this many costs less than splitting.
_GROWTH = 1.5  # Splitting may leave a few more pairs than there were: equal columns each leave half.
_BATCH_PAIRS = 1 << 18
_NEAREST = 512
_WORTH_KNOWING = 64  # Where this many least differences leave pairs over, each further one rules out few.


class _Partners(NamedTuple):
    """Objects block by block. The block of the one at place i runs from `starts[i]` up to `stops[i]`."""

    objects: Array
    classes: Array
    starts: Array
    stops: Array
    variants: Array
    """See `_variants`."""


class _Clashes(NamedTuple):
    """All that the core leaves, with room to split it."""

    blocks: Blocks
    classes: Array
    room: Splitting
    spare: Array
    steps: int
    """What one split takes."""


class OptionalColumns:
    """Finds the columns beyond the core that are in a reduct. `found` holds some to start with."""

    def __init__(self, table: DecisionTable, found: int) -> None:
        self.table, self.last_step = table, table.steps + ROLE_STEPS
        self.open = full(table.width) & ~table.core & ~found
        """The columns that are in no least difference so far."""
        self.least: list[int] = []
        self.least_words = np.empty((64, table.width // 64 + 1), np.int64)
        """The same as rows of words, with room for more."""
        blocks = table.beyond_core
        room, steps = Splitting.of(table.rows, blocks), len(blocks.objects) * table.row_steps + len(table.rows.columns)
        self.clashes = _Clashes(blocks, table.classes[blocks.objects], room, table.words(0), steps)

    @property
    def _goes_on(self) -> bool:
        return bool(self.open) and self.table.steps < self.last_step

    def settle(self) -> bool:
        """Narrow `open` to the columns that are in no reduct, and say whether the steps were enough."""
        waiting = [(self.table.beyond_core, 0)]
        while waiting and self._goes_on:
            blocks, agreed = waiting.pop()
            if blocks := blocks.where(blocks.mixed(self.table.split(blocks, self.open).firsts)):
                if (parts := self._parts(blocks, agreed)) is None:
                    self._compare(blocks)
                else:
                    waiting += parts
        return self._goes_on or not self.open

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

    def _compare(self, blocks: Blocks) -> None:
        """Look at the pairs that differ in an open column."""
        order = np.argsort(blocks.firsts, kind="stable")
        objects, firsts = blocks.objects[order], blocks.firsts[order]
        starts, stops = firsts.searchsorted(firsts), firsts.searchsorted(firsts, "right")
        partners = _Partners(objects, self.table.classes[objects], starts, stops, np.empty(len(objects), np.int64))
        done = np.zeros(len(objects), bool)
        while self._goes_on:
            was_open, groups = self.open, self.table.split(blocks, self.open).firsts
            ones = np.flatnonzero(_uncommon(blocks, groups)[order] & ~done)
            partners.variants[:] = self._variants(blocks, groups)[order]
            for start, stop in batches((partners.stops - partners.starts)[ones], _BATCH_PAIRS):
                self._compare_some(partners, ones[start:stop])
                done[ones[start:stop]] = True
                if self.open != was_open or not self._goes_on:
                    break
            else:
                return

    def _variants(self, blocks: Blocks, groups: Array) -> Array:
        """For each object, a word of the groups that hold a twin: one of its class that differs in open columns only.

        If two objects have twins in one group, the twins' difference is theirs less every open column.
        """
        twins = self.table.split(blocks, full(self.table.width) & ~self.open).firsts
        keys = twins.astype(np.int64) << 32 | self.table.classes[blocks.objects] + 1
        twins = np.unique(keys, return_inverse=True)[1]
        # Bits go to the first 64 groups of each block.
        pairs, numbers = np.unique(blocks.firsts.astype(np.int64) << 32 | groups, return_inverse=True)
        ranks = numbers - pairs.searchsorted(blocks.firsts.astype(np.int64) << 32)
        variants = np.zeros(len(twins), np.int64)
        np.bitwise_or.at(variants, twins, (ranks < 64) * (np.int64(1) << (ranks & 63)))
        self.table.steps += 64 * len(twins)
        return variants[twins]

    def _compare_some(self, partners: _Partners, ones: Array) -> None:
        table, nearest = self.table, np.empty((_NEAREST + 1, self.least_words.shape[1]), np.int64)
        compare = _unknown_differences.sized(table.steps + int((partners.stops - partners.starts)[ones].sum()) * 64)
        while len(ones) and self._goes_on:
            known = self.least_words[: len(self.least)]
            finished, count, steps = compare(
                table.rows, self.clashes, partners, ones, self.table.words(self.open), known, nearest
            )
            ones, table.steps = ones[finished:], table.steps + steps
            for difference in sorted(from_words(nearest[:count]), key=int.bit_count):
                if difference & self.open and all(least & ~difference for least in self.least[len(known) :]):
                    self._learn(difference)

    def _learn(self, difference: int) -> int:
        least = self.table.least_difference(difference, self.open)
        if len(self.least) == len(self.least_words):
            self.least_words = np.vstack([self.least_words, self.least_words])
        self.least_words[len(self.least)] = self.table.words(least)
        self.least.append(least)
        self.open &= ~least
        return least


def _uncommon(blocks: Blocks, groups: Array) -> Array:
    """Marks one of every pair of interest: each block, less its largest group that agrees on the open columns."""
    ranks, largest = np.bincount(groups)[groups] << 32 | groups, np.zeros(len(groups), np.int64)
    np.maximum.at(largest, blocks.firsts, ranks)
    return ranks != largest[blocks.firsts]


@kernel
def _unknown_differences(
    rows: PackedRows, clashes: _Clashes, partners: _Partners, ones: Array, open: Array, known: Array, nearest: Array
) -> tuple[int, int, int]:
    """Compare objects with their blocks, until one has differences that may be new, least and in an open column.

    Gives how many of the objects are finished, how many such differences `nearest` holds, and the steps taken. An
    object's own differences rule out most of each other. Its start moves on, so that a later call takes up from there.
    """
    steps = 0
    for finished, one in enumerate(ones):
        row = partners.objects[one]
        while partners.starts[one] < partners.stops[one]:
            count = 0
            while partners.starts[one] < partners.stops[one] and count < len(nearest) - 1:
                other = partners.starts[one]
                partners.starts[one] += 1
                if (
                    partners.classes[one] != partners.classes[other]
                    and not partners.variants[one] & partners.variants[other]
                ):
                    write_difference(rows, row, partners.objects[other], nearest[count])
                    count, tried = _keep_least(nearest, count)
                    steps += 16 * (rows.offsets[row + 1] - rows.offsets[row]) + len(open) + tried
                steps += 1
            unknown = 0
            for difference in nearest[:count]:
                if _meets(difference, open):
                    place = _first_within(known, len(known), difference)
                    steps += place
                    if place == len(known):
                        steps += clashes.steps
                        if len(known) < _WORTH_KNOWING or not _has_smaller(rows, clashes, difference):
                            _copy(difference, nearest[unknown])
                            unknown += 1
            if unknown:
                return finished, unknown, steps
    return len(ones), 0, steps


@kernel
def _has_smaller(rows: PackedRows, clashes: _Clashes, difference: Array) -> bool:
    """A quick look, which may miss one, for a smaller difference anywhere in the table."""
    objects, classes, other = clashes.blocks.objects, clashes.classes, clashes.spare
    for i, word in enumerate(difference):
        other[i] = ~word
    split_blocks(rows, other, clashes.blocks, clashes.room)
    for place, first in enumerate(clashes.room.firsts):
        if classes[place] != classes[first]:
            write_difference(rows, objects[place], objects[first], other)
            if not _within(difference, other):
                return True
    return False


@inline_kernel
def _keep_least(sets: Array, count: int) -> tuple[int, int]:
    """Of `count` sets, none contains another. Keep that true with one more. Gives their number, and the steps."""
    smaller = _first_within(sets, count, sets[count])
    if smaller < count:
        return count, smaller
    kept = 0
    for place in range(count + 1):
        if place == count or not _within(sets[count], sets[place]):
            _copy(sets[place], sets[kept])
            kept += 1
    return kept, 2 * count


@inline_kernel
def _first_within(sets: Array, count: int, outer: Array) -> int:
    place = 0
    while place < count and not _within(sets[place], outer):
        place += 1
    return place


@inline_kernel
def _within(inner: Array, outer: Array) -> bool:
    i = 0
    while i < len(inner) and not inner[i] & ~outer[i]:
        i += 1
    return i == len(inner)


@inline_kernel
def _meets(one: Array, other: Array) -> bool:
    i = 0
    while i < len(one) and not one[i] & other[i]:
        i += 1
    return i < len(one)


@inline_kernel
def _copy(source: Array, target: Array) -> None:
    for i, word in enumerate(source):
        target[i] = word

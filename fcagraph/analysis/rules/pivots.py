"""The bit sets under a pivot: for each column that is frequent with it, which of the pivot's objects have that too.

They are as short as the pivot is rare, however long the table is. Each such column has a *slot*, from 1 and in rising
order. Slot 0 takes the bits of all the others, and is never read.
"""

from typing import NamedTuple

import numpy as np

from fcagraph.analysis.rules.supports import LONG, Supports
from fcagraph.core.bits import Array, bit, extract, lowest, popcount, shift_down, span
from fcagraph.core.kernel import inline_kernel, kernel, view_kernel
from fcagraph.core.sets import Sets, offsets_of


class Pivots(NamedTuple):
    """A table whose columns fall in support, by row and by column; and the slots of the current pivot."""

    row_offsets: Array
    row_members: Array
    offsets: Array
    members: Array
    columns: Array
    """The column in each slot."""
    words: Array
    """The bit set of each slot, one after another."""
    tally: Array
    marks: Array


def pivots_of(extents: Sets, objects: int) -> Pivots:
    rows = transposed(extents, np.arange(objects), np.bincount(extents.members, minlength=objects))
    width = len(extents) + 1
    # The columns before a pivot are no rarer, so their number times its support is within the table's crosses.
    words, marks = np.zeros(len(rows.members) // 64 + width, np.int64), np.zeros(width // 64 + 1, np.int64)
    columns, tally = np.zeros((2, width), np.int32)
    return Pivots(rows.offsets, rows.members, extents.offsets, extents.members, columns, words, tally, marks)


def transposed(sets: Sets, kept: Array, counts: Array) -> Sets:
    """For each member of `kept`, in that order, the sets that hold it. `counts` says how many hold each member.

    Unlike `Sets.transposed` it needs no sort, which would take longer than the whole search at a high support.
    """
    offsets, ends = offsets_of(counts[kept]), np.full(len(counts), -1, np.int64)
    ends[kept] = offsets[:-1]
    holders = np.empty(offsets[-1], np.int32)
    _deal.sized(2 * len(sets.members))(sets.offsets, sets.members, ends, holders)
    return Sets(offsets, holders)


@kernel
def _deal(offsets: Array, members: Array, ends: Array, holders: Array) -> None:
    for holder in range(len(offsets) - 1):
        for member in span(members, offsets[holder], offsets[holder + 1] - offsets[holder]):
            if ends[member] >= 0:
                holders[ends[member]] = holder
                ends[member] += 1


@inline_kernel
def word_count(pivots: Pivots, pivot: int) -> int:
    """The length of each bit set under a pivot."""
    return (pivots.offsets[pivot + 1] - pivots.offsets[pivot] + 63) >> 6


@kernel
def project(pivots: Pivots, supports: Supports, pivot: int, min_support: int, counts: Array) -> int:
    """Give slots to the columns before a pivot, and put their supports in `counts`. Returns how many they are."""
    objects = span(pivots.members, pivots.offsets[pivot], pivots.offsets[pivot + 1] - pivots.offsets[pivot])
    in_words, in_rows = pivot * supports.words.shape[1], pivots.offsets[pivot] * len(objects) // supports.objects
    is_whole = len(pivots.row_offsets) - 1 == supports.objects
    if is_whole and len(objects) * LONG >= supports.objects and in_words < 2 * in_rows:
        supports.steps[0] += 4 * in_words + len(objects)
        return _project_words(pivots, supports, pivot, objects, min_support, counts)
    supports.steps[0] += _tally(pivots, pivot, objects, min_support)
    slots = _give_slots(pivots, pivot, counts)
    _set_bits(pivots, pivot, objects, slots)
    return slots


@kernel
def _project_words(
    pivots: Pivots, supports: Supports, pivot: int, objects: Array, min_support: int, counts: Array
) -> int:
    """Squeeze the other objects out of the whole table's bit sets, which every column up to a long pivot has."""
    mask, length, slots = supports.words[len(supports.words) - 1], word_count(pivots, pivot), 0
    mask[:] = 0
    for g in objects:
        mask[g >> 6] |= bit(g)
    for column in range(pivot):
        whole, count = supports.words[supports.word_rows[column]], 0
        for i in range(len(mask)):
            count += popcount(whole[i] & mask[i])
        if count >= min_support:
            counts[slots] = count
            slots += 1
            pivots.columns[slots] = column
            _squeeze(whole, mask, span(pivots.words, slots * length, length))
    return slots


@inline_kernel
def _squeeze(whole: Array, mask: Array, out: Array) -> None:
    word, filled, written = np.int64(0), 0, 0
    for i in range(len(mask)):
        bits, count = extract(whole[i], mask[i]), popcount(mask[i])
        word |= bits << filled
        if filled + count >= 64:
            out[written] = word
            word, written = shift_down(shift_down(bits, 1), 63 - filled), written + 1
        filled = (filled + count) & 63
    if filled:
        out[written] = word


@view_kernel
def _row(pivots: Pivots, g: int) -> Array:
    return span(pivots.row_members, pivots.row_offsets[g], pivots.row_offsets[g + 1] - pivots.row_offsets[g])


@kernel
def _tally(pivots: Pivots, pivot: int, objects: Array, min_support: int) -> int:
    """Count the columns in the pivot's rows. The frequent ones are marked, and keep their tally. Returns the steps."""
    tally, seen, steps = pivots.tally, 0, pivot // 64
    for g in objects:
        for column in _row(pivots, g):
            steps += 8
            if column == pivot:
                break
            pivots.columns[seen] = column
            seen += tally[column] == 0
            tally[column] += 1
    for column in span(pivots.columns, 0, seen):
        if tally[column] >= min_support:
            pivots.marks[column >> 6] |= bit(column)
        else:
            tally[column] = 0
    return steps


@kernel
def _give_slots(pivots: Pivots, pivot: int, counts: Array) -> int:
    """Clear each mark, and turn that column's tally into its slot."""
    slots = 0
    for i in range(pivot // 64 + 1):
        while pivots.marks[i]:
            column = 64 * i + lowest(pivots.marks[i])
            pivots.marks[i] &= pivots.marks[i] - 1
            counts[slots] = pivots.tally[column]
            slots += 1
            pivots.columns[slots], pivots.tally[column] = column, slots
    return slots


@kernel
def _set_bits(pivots: Pivots, pivot: int, objects: Array, slots: int) -> None:
    """Read the rows again, and then clear the tallies."""
    length = word_count(pivots, pivot)
    span(pivots.words, 0, (slots + 1) * length)[:] = 0
    for place in range(len(objects)):
        for column in _row(pivots, objects[place]):
            if column == pivot:
                break
            pivots.words[pivots.tally[column] * length + (place >> 6)] |= bit(place)
    for column in span(pivots.columns, 1, slots):
        pivots.tally[column] = 0

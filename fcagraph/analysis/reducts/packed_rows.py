"""Rows of condition attributes as words of 64, and the two things that rough sets ask of them.

They are grouped by what they have in some columns, and two are compared for the columns in which they differ. A row
holds only its words that are not empty, so a narrow table takes a word or two an object, and a sparse one no more than
its crosses.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fcagraph.analysis.source_columns import SourceColumn
from fcagraph.core.bits import Array, Word, bit, lowest
from fcagraph.core.kernel import inline_kernel, kernel
from fcagraph.core.sets import offsets_of
from fcagraph.model.context import Context

_MIXER = -0x61C8864680B583EB


class PackedRows(NamedTuple):
    offsets: Array
    """Where each object's words start."""
    places: Array
    """For each word, which 64 attributes it is of."""
    words: Array
    columns: Array
    """For each attribute, the number of its column; 0 for those that are no conditions, which no row has."""

    @classmethod
    def of(cls, context: Context, columns: Sequence[SourceColumn]) -> "PackedRows":
        numbers = np.full(len(context.attributes), -1, np.int32)
        for number, column in enumerate(columns):
            numbers[list(column.attributes)] = number
        rows = context.rows.where(numbers[context.rows.members] >= 0)
        places = rows.members >> 6
        opens = np.diff(places, prepend=-1) != 0
        opens[rows.offsets[:-1][rows.sizes > 0]] = True
        words = np.bitwise_or.reduceat(np.int64(1) << (rows.members & 63), np.flatnonzero(opens))
        return cls(offsets_of(opens)[rows.offsets], places[opens], words, numbers.clip(0))


class Blocks(NamedTuple):
    """Some objects in rising order and, for each, the place among them of the first of its block."""

    objects: Array
    firsts: Array

    @classmethod
    def one(cls, objects: Array) -> "Blocks":
        return cls(objects, np.zeros(len(objects), np.int32))

    def __bool__(self) -> bool:
        return bool(len(self.objects))

    def mixed(self, values: Array) -> Array:
        """Given a value for each object here, marks the objects in whose block there are several."""
        marks = np.zeros(len(values), bool)
        marks[self.firsts[values != values[self.firsts]]] = True
        return marks[self.firsts]

    def where(self, keep: Array) -> "Blocks":
        """Only the blocks whose objects are marked."""
        return Blocks(self.objects[keep], (np.cumsum(keep, dtype=np.int32) - 1)[self.firsts[keep]])


class Splitting(NamedTuple):
    """The room that `split_blocks` works in."""

    wanted: Array
    """The attributes of the columns to split by, as words."""
    slots: Array
    """A hash table of places."""
    firsts: Array
    """The result: `Blocks.firsts` of the smaller blocks."""

    @classmethod
    def of(cls, rows: PackedRows, blocks: Blocks) -> "Splitting":
        count = len(blocks.objects)
        slots = np.empty(2 << count.bit_length(), np.int32)
        return cls(np.empty(len(rows.columns) // 64 + 1, np.int64), slots, np.empty(count, np.int32))


@kernel
def split_blocks(rows: PackedRows, columns: Array, blocks: Blocks, room: Splitting) -> None:
    """Part the blocks so that each agrees on these columns, which are a bit set in words."""
    wanted, slots, firsts = room
    wanted[:] = 0
    for attribute, column in enumerate(rows.columns):
        wanted[attribute >> 6] |= (columns[column >> 6] >> (column & 63) & 1) * bit(attribute)
    slots[:] = -1
    for place, row in enumerate(blocks.objects):
        key = np.int64(blocks.firsts[place]) * _MIXER
        for at in range(rows.offsets[row], rows.offsets[row + 1]):
            word = rows.words[at] & wanted[rows.places[at]]
            word = (word ^ word >> 31) * _MIXER * (2 * rows.places[at] + 1)
            key += (word ^ word >> 29) * _MIXER
        slot = ((key ^ key >> 31) * _MIXER >> 32) & (len(slots) - 1)
        while slots[slot] >= 0:
            first = slots[slot]
            if blocks.firsts[first] == blocks.firsts[place] and _agree(rows, wanted, row, blocks.objects[first]):
                break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot] = place
        firsts[place] = slots[slot]


@kernel
def write_differences(rows: PackedRows, ones: Array, others: Array, differences: Array) -> None:
    for pair in range(len(ones)):
        write_difference(rows, ones[pair], others[pair], differences[pair])


@inline_kernel
def write_difference(rows: PackedRows, one: int, other: int, difference: Array) -> None:
    """Write the columns on which two objects do not agree, as a bit set in words."""
    difference[:] = 0
    i, j = rows.offsets[one], rows.offsets[other]
    while i < rows.offsets[one + 1] or j < rows.offsets[other + 1]:
        place, unequal, i, j = _next_words(rows, i, rows.offsets[one + 1], j, rows.offsets[other + 1])
        while unequal:
            column = rows.columns[64 * place + lowest(unequal)]
            difference[column >> 6] |= bit(column)
            unequal &= unequal - 1


@inline_kernel
def _agree(rows: PackedRows, wanted: Array, one: int, other: int) -> bool:
    i, j = rows.offsets[one], rows.offsets[other]
    while i < rows.offsets[one + 1] or j < rows.offsets[other + 1]:
        place, unequal, i, j = _next_words(rows, i, rows.offsets[one + 1], j, rows.offsets[other + 1])
        if unequal & wanted[place]:
            return False
    return True


@inline_kernel
def _next_words(rows: PackedRows, i: int, i_stop: int, j: int, j_stop: int) -> tuple[int, Word, int, int]:
    """A step in merging two rows: the next place that either has, the attributes there that just one has, and on."""
    if j == j_stop or (i < i_stop and rows.places[i] < rows.places[j]):
        return rows.places[i], rows.words[i], i + 1, j
    if i == i_stop or rows.places[j] < rows.places[i]:
        return rows.places[j], rows.words[j], i, j + 1
    return rows.places[i], rows.words[i] ^ rows.words[j], i + 1, j + 1

"""The support of any few columns, from a cache of bounded size or else counted in the table.

A set is given as some `chosen` places, the bits of a word, of an array of falling column numbers.
"""

from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import Array, Word, bit, lowest, popcount, span
from fcagraph.core.intersections import holds
from fcagraph.core.kernel import inline_kernel, kernel
from fcagraph.core.sets import Sets

FIRST_CACHE_BITS, MAX_CACHE_BITS = 14, 20
LONG = 256
"""A column is long if at least one object in so many has it."""
_SCATTER = -7046029254386353131  # 2^64 over the golden ratio.


class Supports(NamedTuple):
    objects: int
    offsets: Array
    members: Array
    """With `offsets`, each column's objects."""
    words: Array
    """The long columns as bit sets too, followed by a row to work in."""
    word_rows: Array
    """Each column's row of `words`, or -1."""
    cache: Array
    """A key and its support in each row. A key spells out its set, and a new one takes the place of an old one."""
    cache_shift: int
    key_bits: int
    """What each column takes of a key. A set that does not fit is never cached."""
    steps: Array
    """One number: the work done so far."""


def supports_of(columns: Sets, objects: int) -> Supports:
    long = np.flatnonzero(columns.sizes * LONG >= objects)
    word_rows = np.full(len(columns), -1, np.int64)
    word_rows[long] = np.arange(len(long))
    words = np.zeros((len(long) + 1, (objects + 63) // 64), np.int64)
    _set_bits.sized(2 * len(columns.members))(columns.offsets, columns.members, long, words)
    cache, key_bits = np.zeros((1 << FIRST_CACHE_BITS, 2), np.int64), max(len(columns).bit_length(), 1)
    lists, steps = (columns.offsets, columns.members), np.zeros(1, np.int64)
    return Supports(objects, *lists, words, word_rows, cache, 64 - FIRST_CACHE_BITS, key_bits, steps)


def with_room(supports: Supports) -> Supports:
    """The same with a larger cache, if a sixteenth of it is taken and it may still grow."""
    bits = min(64 - supports.cache_shift + 2, MAX_CACHE_BITS)
    if len(supports.cache) >= 1 << bits or 16 * np.count_nonzero(keys := supports.cache[:, 0]) < len(keys):
        return supports
    cache = np.zeros((1 << bits, 2), np.int64)
    cache[(keys * _SCATTER).view(np.uint64) >> np.uint64(64 - bits)] = supports.cache
    return supports._replace(cache=cache, cache_shift=64 - bits)


@kernel
def _set_bits(offsets: Array, members: Array, columns: Array, words: Array) -> None:
    for row, column in enumerate(columns):
        for g in span(members, offsets[column], offsets[column + 1] - offsets[column]):
            words[row, g >> 6] |= bit(g)


@inline_kernel
def support(supports: Supports, columns: Array, chosen: Word) -> int:
    if chosen == 0:
        return supports.objects
    if chosen & (chosen - 1) == 0:
        return column_size(supports, columns[lowest(chosen)])
    key = _key(supports, columns, chosen)
    place = _place(supports, key)
    if key == 0 or supports.cache[place, 0] != key:
        supports.cache[place, 0], supports.cache[place, 1] = key, _counted(supports, columns, chosen)
    return supports.cache[place, 1]


@inline_kernel
def remember(supports: Supports, columns: Array, chosen: Word, count: int) -> None:
    key = _key(supports, columns, chosen)
    place = _place(supports, key)
    supports.cache[place, 0], supports.cache[place, 1] = key, count


@inline_kernel
def _place(supports: Supports, key: Word) -> int:
    return key * _SCATTER >> supports.cache_shift & (len(supports.cache) - 1)


@inline_kernel
def _key(supports: Supports, columns: Array, chosen: Word) -> Word:
    key = 0
    if popcount(chosen) * supports.key_bits < 64:
        while chosen:
            key = key << supports.key_bits | (int(columns[lowest(chosen)]) + 1)
            chosen &= chosen - 1
    return key


@inline_kernel
def column_size(supports: Supports, column: int) -> int:
    return supports.offsets[column + 1] - supports.offsets[column]


@kernel
def _counted(supports: Supports, columns: Array, chosen: Word) -> int:
    rarest, rest = lowest(chosen), chosen
    while rest:
        if column_size(supports, columns[lowest(rest)]) < column_size(supports, columns[rarest]):
            rarest = lowest(rest)
        rest &= rest - 1
    first, others = columns[rarest], chosen ^ bit(rarest)
    if supports.word_rows[first] >= 0:
        return _counted_in_words(supports, columns, first, others)
    count = 0
    for g in span(supports.members, supports.offsets[first], column_size(supports, first)):
        rest = others
        while rest and _has(supports, columns[lowest(rest)], g):
            rest &= rest - 1
        count += rest == 0
    supports.steps[0] += 16 * column_size(supports, first)
    return count


@inline_kernel
def _counted_in_words(supports: Supports, columns: Array, first: int, others: Word) -> int:
    common, scratch, count = supports.words[supports.word_rows[first]], supports.words[len(supports.words) - 1], 0
    supports.steps[0] += len(common) * popcount(others)
    while others & (others - 1):
        other = supports.words[supports.word_rows[columns[lowest(others)]]]
        for i in range(len(scratch)):
            scratch[i] = common[i] & other[i]
        common, others = scratch, others & (others - 1)
    other = supports.words[supports.word_rows[columns[lowest(others)]]]
    for i in range(len(common)):
        count += popcount(common[i] & other[i])
    return count


@inline_kernel
def _has(supports: Supports, column: int, g: int) -> bool:
    if supports.word_rows[column] >= 0:
        return supports.words[supports.word_rows[column], g >> 6] >> (g & 63) & 1 != 0
    return holds(supports.offsets, supports.members, column, g)

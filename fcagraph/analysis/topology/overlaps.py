"""How many objects each two attributes share, by bit sets on a dense table and by rows on a sparse one."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from fcagraph.core.batches import batches
from fcagraph.core.bits import Array, bit, lowest, popcount
from fcagraph.core.kernel import kernel
from fcagraph.model.context import Context

_BATCH_PAIRS = 1 << 21
_WORDS_PER_STEP = 4  # Vector instructions count this many words while one row entry is tallied.


class AttributePairs(NamedTuple):
    """Pairs of attributes, in rising order, and how many objects each pair shares."""

    smaller: Array
    larger: Array
    weights: Array


class Overlaps:
    """The pairs that share at least `least` objects, a batch at a time."""

    def __init__(self, context: Context, least: int) -> None:
        frequent = context.columns.sizes >= least
        self.least, self.numbers = least, np.flatnonzero(frequent).astype(np.int32)
        self.table = context.without(compress(context.attributes, ~frequent))
        width, lengths = len(self.numbers), self.table.rows.sizes
        by_words = width * width // 2 * (len(lengths) // 64 + _WORDS_PER_STEP) // _WORDS_PER_STEP
        by_rows = int(lengths @ lengths) // 2 + width * width // 128
        self.dense, self.steps = by_words < by_rows, min(by_words, by_rows)

    def __iter__(self) -> Iterator[AttributePairs]:
        rows, columns, width = self.table.rows, self.table.columns, len(self.numbers)
        later = np.arange(width - 1, -1, -1)
        if self.dense:
            words = columns.to_words(len(rows))
            partners, costs = later, later * (words.shape[1] // _WORDS_PER_STEP + 1)
        else:
            costs = np.bincount(rows.members, np.repeat(rows.sizes, rows.sizes), width).astype(np.int64)
            partners = np.minimum(later, costs)
            table = _Incidence(columns.offsets, columns.members, rows.offsets, rows.members, rows.offsets[:-1].copy())
            tallies, touched = np.zeros(width, np.int32), np.zeros(width // 64 + 1, np.int64)
        for start, stop in batches(partners + (costs + width // 64) // 64, _BATCH_PAIRS):
            out = AttributePairs(*np.empty((3, partners[start:stop].sum() + 1), np.int32))
            if self.dense:
                count = _by_words.sized(self.steps * _WORDS_PER_STEP)(words, start, stop, self.least, out)
            else:
                count = _by_rows.sized(self.steps * 2)(table, start, stop, self.least, tallies, touched, out)
            yield AttributePairs(
                self.numbers[out.smaller[:count]], self.numbers[out.larger[:count]], out.weights[:count].copy()
            )


class _Incidence(NamedTuple):
    column_offsets: Array
    objects: Array
    row_offsets: Array
    attributes: Array
    cursors: Array
    """For each row, the place of its first attribute whose turn has not come."""


@kernel
def _by_words(words: Array, start: int, stop: int, least: int, out: AttributePairs) -> int:
    count = 0
    for smaller in range(start, stop):
        for larger in range(smaller + 1, len(words)):
            shared = 0
            for i in range(words.shape[1]):
                shared += popcount(words[smaller, i] & words[larger, i])
            out.smaller[count], out.larger[count], out.weights[count] = smaller, larger, shared
            count += shared >= least
    return count


@kernel
def _by_rows(
    table: _Incidence, start: int, stop: int, least: int, tallies: Array, touched: Array, out: AttributePairs
) -> int:
    """`tallies` and the bit set `touched` are all zero before and after each attribute's turn."""
    count = 0
    for smaller in range(start, stop):
        for row in table.objects[table.column_offsets[smaller] : table.column_offsets[smaller + 1]]:
            table.cursors[row] += 1
            for larger in table.attributes[table.cursors[row] : table.row_offsets[row + 1]]:
                tallies[larger] += 1
                touched[larger >> 6] |= bit(larger)
        for i in range(smaller >> 6, len(touched)):
            while touched[i]:
                larger = 64 * i + lowest(touched[i])
                out.smaller[count], out.larger[count], out.weights[count] = smaller, larger, tallies[larger]
                count += tallies[larger] >= least
                tallies[larger] = 0
                touched[i] &= touched[i] - 1
    return count

"""`Sets`: a list of sets of small integers in two arrays. Rows, columns, intents and covers are all held this way."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np

from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.kernel import kernel

BATCH_MEMBERS = 1 << 18  # NumPy's temporary arrays for so many members stay in the processor's cache.
_NUMPY_MEMBERS = 1 << 19  # NumPy sets this many bits in a few milliseconds, with nothing to load or compile.


def offsets_of(sizes: Array) -> Array:
    """Where each of some consecutive runs starts, and where the last ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def inverse(order: Array) -> Array:
    """Each number's place in an ordering of 0, 1, 2…"""
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return places


def from_arrow(numbers: Any) -> Array:
    """An Arrow array without nulls, uncopied. Its own `to_numpy` would import pandas."""
    return np.from_dlpack(numbers) if len(numbers) else np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Sets:
    """Set i is `members[offsets[i]:offsets[i + 1]]`, in rising order. Offsets are int64 from 0; members are int32."""

    offsets: Array
    members: Array

    @classmethod
    def of(cls, sets: Iterable[Iterable[int]]) -> "Sets":
        lists = [sorted(members) for members in sets]
        sizes = np.fromiter(map(len, lists), np.int64, len(lists))
        return cls(offsets_of(sizes), np.fromiter(chain.from_iterable(lists), np.int32))

    @classmethod
    def from_pairs(cls, owners: Array, members: Array, count: int) -> "Sets":
        """`count` sets from distinct (owner, member) pairs in any order."""
        pairs = owners.astype(np.int64) << 32 | members
        pairs.sort()
        return cls(offsets_of(np.bincount(owners, minlength=count)), pairs.astype(np.int32))

    @classmethod
    def from_matrix(cls, matrix: Array) -> "Sets":
        """A set for each row of a Boolean matrix: its true columns."""
        columns = np.broadcast_to(np.arange(matrix.shape[1], dtype=np.int32), matrix.shape)
        return cls(offsets_of(np.count_nonzero(matrix, axis=1)), columns[matrix])

    @classmethod
    def joined(cls, parts: Sequence["Sets"]) -> "Sets":
        """The sets of all the parts, one after another."""
        parts = [cls.of([]), *parts]
        return cls(offsets_of(np.concatenate([p.sizes for p in parts])), np.concatenate([p.members for p in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> Array:
        return self.members[self.offsets[index] : self.offsets[index + 1]]

    def __iter__(self) -> Iterator[list[int]]:
        members = self.members.tolist()
        return (members[start:stop] for start, stop in pairwise(self.offsets.tolist()))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Sets)
            and np.array_equal(self.offsets, other.offsets)
            and np.array_equal(self.members, other.members)
        )

    @property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    @property
    def owners(self) -> Array:
        """For each entry of `members`, the number of its set."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    def span(self, start: int, stop: int) -> "Sets":
        """The sets from `start` up to `stop`, without copying their members."""
        offsets = self.offsets[start : stop + 1]
        return Sets(offsets - offsets[0], self.members[offsets[0] : offsets[-1]])

    def take(self, indexes: Array) -> "Sets":
        """The sets with these numbers."""
        starts = self.offsets[indexes]
        sizes = self.offsets[indexes + 1] - starts
        offsets = offsets_of(sizes)
        members = np.empty(offsets[-1], self.members.dtype)
        for start, stop in batches(sizes, BATCH_MEMBERS):
            places = np.repeat(starts[start:stop] - offsets[start:stop], sizes[start:stop])
            places += np.arange(offsets[start], offsets[stop])
            members[offsets[start] : offsets[stop]] = self.members.take(places)
        return Sets(offsets, members)

    def where(self, keep: Array) -> "Sets":
        """The same sets with only the entries of `members` that `keep` marks."""
        return Sets(offsets_of(keep)[self.offsets], self.members[keep])

    def renumbered(self, numbers: Array) -> "Sets":
        """The same sets with each member m replaced by `numbers[m]`. No two of a set may get the same number."""
        members = np.empty(len(self.members), np.int32)
        for start, stop in batches(self.sizes, BATCH_MEMBERS):
            some = self.span(start, stop)
            pairs = some.owners.astype(np.int64) << 32 | numbers.take(some.members)
            pairs.sort()
            members[self.offsets[start] : self.offsets[stop]] = pairs
        return Sets(self.offsets, members)

    def holding(self, members: Iterable[int]) -> Array:
        """Marks the sets that hold all of these members."""
        wanted = np.unique(np.fromiter(members, np.int32))
        return self.where(np.isin(self.members, wanted)).sizes == len(wanted)

    def maxima(self, values: Array) -> Array:
        """For each set, the largest of the values that stand for its entries of `members`; 0 if it is empty."""
        filled, largest = self.sizes > 0, np.zeros(len(self), values.dtype)
        largest[filled] = np.maximum.reduceat(values, self.offsets[:-1][filled])
        return largest

    def transposed(self, width: int) -> "Sets":
        """For each of `width` members, the sets that hold it."""
        return Sets.from_pairs(self.members, self.owners, width)

    def to_matrix(self, width: int) -> Array:
        matrix = np.zeros((len(self), width), bool)
        matrix[self.owners, self.members] = True
        return matrix

    def to_words(self, width: int) -> Array:
        """A bit set for each set: an int64 matrix with member m at bit m % 64 of word m // 64."""
        return self._words(np.zeros((len(self), (width + 63) // 64), np.int64), transposed=False)

    def to_column_words(self, width: int) -> Array:
        """What `transposed(width).to_words(len(self))` gives, without the sorting."""
        return self._words(np.zeros((width, (len(self) + 63) // 64), np.int64), transposed=True)

    def _words(self, words: Array, transposed: bool) -> Array:
        if len(self.members) > _NUMPY_MEMBERS:
            _set_bits.sized(len(self.members))(self.offsets, self.members, words, transposed)
        else:
            rows, bits = (self.members, self.owners) if transposed else (self.owners, self.members)
            np.add.at(words.reshape(-1), rows * np.int64(words.shape[1]) + (bits >> 6), np.int64(1) << (bits & 63))
        return words

    def to_bytes(self) -> Any:
        """An Arrow array with each set as a byte string, to sort, count and look up whole sets exactly."""
        import pyarrow as pa

        buffers = [None, pa.py_buffer(self.offsets * self.members.itemsize), pa.py_buffer(self.members)]
        return pa.Array.from_buffers(pa.large_binary(), len(self), buffers)

    def distinct(self) -> tuple[Array, Array]:
        """The number of one set out of each group of equal ones, and for every set the number of its group."""
        encoded = self.to_bytes().dictionary_encode()
        groups, one_of_each = from_arrow(encoded.indices), np.empty(len(encoded.dictionary), np.int64)
        one_of_each[groups] = np.arange(len(self))
        return one_of_each, groups

    def find(self, wanted: "Sets") -> Array:
        """For each wanted set, the number of an equal set here, or -1."""
        import pyarrow.compute as pc

        distinct = wanted.to_bytes().dictionary_encode()
        matches = pc.index_in(self.to_bytes(), value_set=distinct.dictionary)
        places = np.full(len(distinct.dictionary), -1, np.int64)
        places[from_arrow(matches.drop_null())] = from_arrow(pc.indices_nonzero(matches.is_valid()))
        return places[from_arrow(distinct.indices)]


@kernel
def _set_bits(offsets: Array, members: Array, words: Array, transposed: bool) -> None:
    for owner in range(len(offsets) - 1):
        for at in range(offsets[owner], offsets[owner + 1]):
            row, bit = (np.int64(members[at]), owner) if transposed else (owner, np.int64(members[at]))
            words[row, bit >> 6] |= np.int64(1) << (bit & 63)

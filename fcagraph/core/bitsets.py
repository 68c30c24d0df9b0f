"""Sets of small numbers as Python ints: member m is bit m. `&` intersects, and `a & b == a` says that a ⊆ b."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fcagraph.core.batches import even_batches
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets

_BATCH_BYTES = 1 << 21
_FEW = 32  # Taking off one member copies the whole set, so a set with more is spelt out once instead.


def full(count: int) -> int:
    """The set of the numbers below `count`."""
    return (1 << count) - 1


def bitset(numbers: Iterable[int]) -> int:
    """The set of some distinct numbers."""
    return sum(1 << number for number in numbers)


def members(bits: int) -> Iterator[int]:
    """The members of a set, in rising order."""
    if bits.bit_count() < _FEW:
        while bits:
            lowest = bits & -bits
            yield lowest.bit_length() - 1
            bits ^= lowest
        return
    digits = f"{bits:b}"
    at = last = len(digits) - 1
    while (at := digits.rfind("1", 0, at + 1)) >= 0:
        yield last - at
        at -= 1


def common(family: Sequence[int], chosen: int, everything: int) -> int:
    """What the chosen sets of a family have in common: the derivation operator."""
    for index in members(chosen):
        everything &= family[index]
    return everything


def from_marks(marks: Array) -> int:
    """The set of the true places of a Boolean array."""
    return int.from_bytes(np.packbits(marks, bitorder="little").tobytes(), "little")


def from_sets(sets: Sets, width: int) -> list[int]:
    return from_words(sets.to_words(width))


def from_words(words: Array) -> list[int]:
    """The sets of a matrix from `Sets.to_words`."""
    return [int.from_bytes(row.tobytes(), "little") for row in words.astype("<i8", copy=False)]


def to_sets(family: Sequence[int], width: int) -> Sets:
    size, parts = width // 8 + 1, []
    for start, stop in even_batches(len(family), size, _BATCH_BYTES):
        packed = np.frombuffer(b"".join([bits.to_bytes(size, "little") for bits in family[start:stop]]), np.uint8)
        filled = np.flatnonzero(packed != 0)
        marks = np.flatnonzero(np.unpackbits(packed[filled], bitorder="little").view(bool))
        numbers = (filled % size * 8).astype(np.int32)[marks >> 3] | (marks & 7).astype(np.int32)
        parts.append(Sets(marks.searchsorted(8 * filled.searchsorted(np.arange(stop - start + 1) * size)), numbers))
    return Sets.joined(parts)


def holders(family: Sequence[int], width: int) -> list[int]:
    """For each member, the places of the sets that hold it."""
    return from_sets(to_sets(family, width).transposed(width), len(family))


def minimal_sets(family: Iterable[int]) -> list[int]:
    """The distinct sets that contain no other: the smallest first, and those of one size in rising order.

    >>> minimal_sets([0b111, 0b110, 0b001, 0b011, 0b001])
    [1, 6]
    """
    ordered = sorted(set(family), key=lambda bits: (bits.bit_count(), bits))
    if len(ordered) < 2:
        return ordered
    holding, left, kept = holders(ordered, max(ordered).bit_length()), full(len(ordered)), []
    while left:
        kept.append(ordered[(left & -left).bit_length() - 1])
        left &= ~common(holding, kept[-1], left)
    return kept

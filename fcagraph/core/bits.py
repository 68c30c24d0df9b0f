"""Operations on 64-bit words, for kernels. Each body is the definition; `instructions.py` has the fast form."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fcagraph.core.kernel import Instruction, inline_kernel

Array = NDArray[Any]
Word = Any  # An int64 that holds a set of up to 64 members.
Integer = Any  # A Python or NumPy integer: kernels choose widths and signs to suit the compiler.
Lanes = Any  # `LANES` words side by side in a vector register. They take `&`, `|`, `^`, `+` and `<<` with their like.
Fields = TypeVar("Fields", bound=tuple[Any, ...])

LANES = 8
ALL_LANES = (1 << LANES) - 1
_LANE_BITS = 1 << np.arange(LANES, dtype=np.int64)


@inline_kernel
def bit(position: int) -> Word:
    """The word that holds one member, counted modulo 64."""
    return np.int64(1) << (position & 63)


@inline_kernel
def below(count: int) -> Word:
    """The word that holds 0 to `count - 1`, as far as it can."""
    return np.int64(-1) if count >= 64 else bit(max(count, 0)) - 1


@Instruction
def span(array: Array, start: Integer, size: Integer) -> Array:
    """A slice that lies within a flat array. Compiled, it checks nothing, and so costs nothing."""
    assert 0 <= start <= start + size <= len(array)
    return array[start : start + size]


@Instruction
def by_reference(fields: Fields) -> Fields:
    """A named tuple to hand down to inline kernels. Passing each of its arrays would take far longer to compile."""
    return fields


@Instruction
def popcount(word: Word) -> int:
    """The number of members."""
    return (int(word) % 2**64).bit_count()


@Instruction
def lowest(word: Word) -> int:
    """The lowest member of a word that is not empty."""
    return (int(word) & -int(word)).bit_length() - 1


@Instruction
def highest(word: Word) -> int:
    """The highest member of a word that is not empty."""
    return (int(word) % 2**64).bit_length() - 1


@Instruction
def shift_down(word: Word, count: int) -> Word:
    """A right shift by 0 to 63 that fills with zeros."""
    return (np.int64(word).view(np.uint64) >> np.uint64(count)).view(np.int64)


@Instruction
def extract(word: Word, mask: Word) -> Word:
    """The bits of `word` under `mask`, moved together at the low end."""
    packed, position = np.int64(0), 0
    while mask:
        packed |= ((word >> lowest(mask)) & 1) << position
        position += 1
        mask &= mask - 1
    return packed


@Instruction
def load(array: Array, start: Integer) -> Lanes:
    """`LANES` neighbours in an array of integers. They must all lie within it, so arrays are padded."""
    return span(array, start, LANES).astype(np.int64)


@Instruction
def store(array: Array, start: Integer, lanes: Lanes) -> None:
    """The inverse of `load`."""
    span(array, start, LANES)[:] = lanes


@Instruction
def load_some(array: Array, start: Integer, count: Integer) -> Lanes:
    """`load`, but it reads at most `count` places, and gives zeros for the rest."""
    lanes = np.zeros(LANES, np.int64)
    lanes[:count] = span(array, start, min(count, LANES))
    return lanes


@Instruction
def store_some(array: Array, start: Integer, count: Integer, lanes: Lanes) -> None:
    """`store`, but it writes at most `count` places."""
    span(array, start, min(count, LANES))[:] = lanes[:count]


@Instruction
def repeated(word: Word) -> Lanes:
    """One word in every lane."""
    return np.full(LANES, word, np.int64)


@Instruction
def counting(first: Integer) -> Lanes:
    """The numbers from `first` on."""
    return np.arange(first, first + LANES, dtype=np.int64)


@Instruction
def popcounts(lanes: Lanes) -> Lanes:
    """The number of members in each lane."""
    return np.bitwise_count(lanes.view(np.uint64)).astype(np.int64)


@Instruction
def total(lanes: Lanes) -> Word:
    """The sum of the lanes."""
    return lanes.sum()


@Instruction
def union(lanes: Lanes) -> Word:
    """All the lanes ORed."""
    return np.bitwise_or.reduce(lanes)


@Instruction
def equal(lanes: Lanes, others: Lanes) -> Word:
    """Bit i says whether lane i is the same in both."""
    return (lanes == others) @ _LANE_BITS


@Instruction
def above(lanes: Lanes, others: Lanes) -> Word:
    """Bit i says whether lane i is greater than that of the others."""
    return (lanes > others) @ _LANE_BITS


@Instruction
def store_chosen(array: Array, start: Integer, lanes: Lanes, which: Word) -> None:
    """Write the lanes whose bits are set, one after another. It may spoil the rest of the `LANES` places."""
    span(array, start, LANES)[:] = lanes[np.argsort(which & _LANE_BITS == 0, kind="stable")]


@Instruction
def masked(lanes: Lanes, which: Word) -> Lanes:
    """The lanes whose bits are set, and zeros in place of the others."""
    return lanes * (which & _LANE_BITS != 0)


@Instruction
def gather(array: Array, places: Lanes, which: Word) -> Lanes:
    """An array's entries at the places whose bits are set, and zeros for the others."""
    return masked(array[masked(places, which)].astype(np.int64), which)


@Instruction
def prefetch(array: Array, index: int) -> None:
    """Ask for `array[index]` ahead of its use."""

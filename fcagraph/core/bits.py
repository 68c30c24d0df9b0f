"""Operations on 64-bit words, for kernels. Each body is the definition; `instructions.py` has the fast form."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fcagraph.core.kernel import Instruction, inline_kernel

Array = NDArray[Any]
Word = Any  # An int64 that holds a set of up to 64 members.
Integer = Any  # A Python or NumPy integer: kernels choose widths and signs to suit the compiler.

LANES = 8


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
def lanes_holding(words: Array, start: int, word: Word) -> Word:
    """Bit i says whether `words[start + i]` holds all of `word`, for `LANES` places."""
    return sum(bit(lane) for lane in range(LANES) if not word & ~words[start + lane])


@Instruction
def lanes_inside(words: Array, start: int, word: Word) -> Word:
    """Bit i says whether `word` holds all of `words[start + i]`, for `LANES` places."""
    return sum(bit(lane) for lane in range(LANES) if not words[start + lane] & ~word)


@Instruction
def lanes_fuller(words: Array, start: int, count: int) -> Word:
    """Bit i says whether `words[start + i]` has more than `count` members, for `LANES` places."""
    return sum(bit(lane) for lane in range(LANES) if popcount(words[start + lane]) > count)


@Instruction
def lanes_above(values: Array, start: int, value: int) -> Word:
    """Bit i says whether `values[start + i] > value`, for `LANES` places of an int64 array."""
    return sum(bit(lane) for lane in range(LANES) if values[start + lane] > value)


@Instruction
def lanes_within(words: Array, start: int, other: int) -> Word:
    """Bit i says whether `words[other + i]` holds all of `words[start + i]`, for `LANES` places."""
    return sum(bit(lane) for lane in range(LANES) if not words[start + lane] & ~words[other + lane])


@Instruction
def prefetch(array: Array, index: int) -> None:
    """Ask for `array[index]` ahead of its use."""

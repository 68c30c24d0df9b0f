"""From keys to concepts, exactly.

A cover's key is always some concept's key. So if no two concepts share a place in the table, every look-up is right,
and nothing needs comparing. If two do, `Collision` is raised, and the search is run again with other random words.
"""

from collections.abc import Iterable
from hashlib import shake_128

import numpy as np

from fcagraph.core.bits import LANES, Array, Word, equal, load, lowest, prefetch, repeated, shift_down
from fcagraph.core.kernel import inline_kernel, kernel

_AHEAD = 24
_LOW = 0xFFFFFFFF
_ODD = 0x5851F42D4C957F2D


class Collision(Exception):
    """Two intents have keys that cannot be told apart."""


def random_keys(width: int, attempt: int) -> Array:
    return np.frombuffer(shake_128(b"%d" % attempt).digest(8 * width), "<i8").astype(np.int64)


class KeyTable:
    """Numbers keys from 0 in the order in which they first come."""

    def __init__(self, capacity: int) -> None:
        self.homes = capacity * 2 + 2
        self.slots = np.zeros(self.homes + capacity + LANES, np.int64)
        """A key goes in at its home or soon after. Those after the last home are seldom touched, and cost no memory."""
        self.count = 0

    @classmethod
    def of_concepts(cls, keys: Iterable[Array], spare: int = 0) -> "KeyTable":
        parts = list(keys)
        table = cls((concepts := sum(map(len, parts))) + spare)
        for part in parts:
            table.add(part.copy())
        if table.count < concepts:
            raise Collision
        return table

    def add(self, keys: Array) -> None:
        """Replace each key by its number, which is new if the key is."""
        self.count = _number.sized(self.homes * 8)(self.slots, self.homes, keys, self.count)

    def look_up(self, keys: Array) -> None:
        """Replace each key by its number, or by -1."""
        _number.sized((self.homes + len(keys)) * 8)(self.slots, self.homes, keys, -1)


@inline_kernel
def mixed(key: Word) -> Word:
    """Keys are sums, so they come in patterns. This breaks them up, and maps no two keys to one."""
    return (key ^ shift_down(key, 32)) * _ODD


@inline_kernel
def _home(homes: int, key: Word) -> int:
    return shift_down(shift_down(mixed(key), 32) * homes, 32)


@kernel
def _number(slots: Array, homes: int, keys: Array, count: int) -> int:
    """Linear probing. A slot holds the low half of a key and 1 + its number. New keys go in unless `count` is -1.

    A look-up passes only slots that the key passed when it went in, so half a key is enough.
    """
    for i in range(len(keys)):
        ahead = _home(homes, keys[np.uint64(min(i + _AHEAD, len(keys) - 1))])
        prefetch(slots, ahead)
        prefetch(slots, ahead + LANES - 1)
        at, tag, ends = _home(homes, keys[i]) - LANES, keys[i] << 32, np.int64(0)
        while not ends:
            at += LANES
            seen = load(slots, at)
            ends = equal(seen & repeated(~_LOW), repeated(tag)) | equal(seen, repeated(0))
        at += lowest(ends)
        slot = slots[np.uint64(at)]
        if count >= 0 and not slot:
            count += 1
            slots[at] = slot = tag | count
        keys[i] = (slot & _LOW) - 1
    return count

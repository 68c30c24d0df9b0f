"""From keys to concepts, exactly.

A cover's key is always some concept's key. So if no two concepts share a place in the table, every look-up is right,
and nothing needs comparing. If two do, `Collision` is raised, and the search is run again with other random words.
"""

from collections.abc import Iterable
from hashlib import shake_128

import numpy as np

from fcagraph.core.bits import Array, Word, prefetch, shift_down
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
        self.slots = np.zeros(capacity * 5 // 2 + 2, np.int64)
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
        self.count = _number.sized(len(self.slots))(self.slots, keys, self.count)

    def look_up(self, keys: Array) -> None:
        """Replace each key by its number, or by -1."""
        _number.sized(len(self.slots) + len(keys))(self.slots, keys, -1)


@inline_kernel
def mixed(key: Word) -> Word:
    """Keys are sums, so they come in patterns. This breaks them up, and maps no two keys to one."""
    return (key ^ shift_down(key, 32)) * _ODD


@inline_kernel
def _home(slots: Array, key: Word) -> int:
    return shift_down(shift_down(mixed(key), 32) * len(slots), 32)


@kernel
def _number(slots: Array, keys: Array, count: int) -> int:
    """Linear probing. A slot holds the low half of a key and 1 + its number. New keys go in unless `count` is -1.

    A look-up passes only slots that the key passed when it went in, so half a key is enough.
    """
    for i in range(len(keys)):
        prefetch(slots, _home(slots, keys[min(i + _AHEAD, len(keys) - 1)]))
        at, tag = _home(slots, keys[i]), keys[i] << 32
        slot = slots[np.uint64(at)]
        while (slot & ~_LOW) != tag and slot:
            at = at + 1 if at + 1 < len(slots) else 0
            slot = slots[np.uint64(at)]
        if count >= 0 and not slot:
            count += 1
            slots[at] = slot = tag | count
        keys[i] = (slot & _LOW) - 1
    return count

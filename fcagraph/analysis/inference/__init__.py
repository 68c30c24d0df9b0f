"""What follows from some implications (Wild: Computations with finite closure systems and implications, 1995).

Sets are `core.bitsets`. Each attribute knows the implications that need it and those that give it, so one round fires
all implications at once, in a few operations for each attribute.
"""

from collections.abc import Iterable
from functools import reduce
from itertools import compress
from operator import or_

from fcagraph.core.bitsets import full, members

_FROM_DIGITS = bytes.maketrans(b"01", b"\0\1")


def selector(bits: int) -> bytes:
    """A set for `itertools.compress`, which then picks its members' items with no loop in Python."""
    return bin(bits)[:1:-1].encode().translate(_FROM_DIGITS)


class Inference:
    """A growing list of implications over `width` attributes."""

    def __init__(self, width: int, implications: Iterable[tuple[int, int]] = ()) -> None:
        self.implications: list[tuple[int, int]] = []
        self.in_use = 0
        """The numbers of the implications that may fire."""
        self._attributes, self._everything = range(width), full(width)
        self._needing, self._giving = [0] * width, [0] * width
        self._giving_everything = 0  # Most of a basis says that its premise is impossible.
        for premise, conclusion in implications:
            self.add(premise, conclusion)

    def add(self, premise: int, conclusion: int) -> None:
        number = 1 << len(self.implications)
        self.implications.append((premise, conclusion))
        self.in_use |= number
        for attribute in compress(self._attributes, selector(premise)):
            self._needing[attribute] |= number
        if premise | conclusion == self._everything:
            self._giving_everything |= number
            return
        for attribute in compress(self._attributes, selector(conclusion & ~premise)):
            self._giving[attribute] |= number

    def closure(self, held: int, bound: int = -1, stop_at: int = 0) -> int:
        """All that follows from `held`, which is known to lie within `bound`. It ends early on meeting `stop_at`."""
        giving = self._giving
        while not held & stop_at and (wanted := bound & self._everything & ~held) and (firing := self._firing(held)):
            if firing & self._giving_everything:
                return self._everything
            before = held
            for attribute in compress(self._attributes, selector(wanted)):
                if giving[attribute] & firing:
                    held |= 1 << attribute
            if held == before:
                break
        return held

    def broken_by(self, held: int) -> int | None:
        """The number of the first implication whose premise is in `held` and whose conclusion is not."""
        return next((n for n in members(self._firing(held)) if self.implications[n][1] & ~held), None)

    def _firing(self, held: int) -> int:
        blocked = reduce(or_, compress(self._needing, selector(self._everything & ~held)), 0)
        return self.in_use & ~blocked

"""Minimal hitting sets of a family of bit sets, within a bound of work.

The search is MMCS, from Murakami and Uno: Efficient algorithms for dualizing large-scale hypergraphs. Discrete Applied
Mathematics 170, 2014. The family may grow on the way, as in Birnick, Bläsius, Friedrich, Naumann, Papenbrock and
Schirneck: Hitting set enumeration with partial information for unique column combination discovery. PVLDB 13, 2020.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from fcagraph.core.bitsets import bitset, from_sets, full, holders, members, to_sets

SEARCH_STEPS = 4_000_000
"""What one search may take. A step is an operation on a bit set, and counts for more on a long one."""
STEPS_PER_FIND = 40_000
"""What it may take on top for each hitting set that it finds."""

_LOOKAHEAD = 1000
_SHALLOW_LOOKAHEAD = 24
_BITS_PER_STEP = 4096
_NODE_STEPS = 12

_Node = tuple[tuple[int, ...], int]
"""The chosen members, and those that may still be chosen."""


class HittingSets:
    """Searches for the minimal sets that meet every set of a family.

    A family that is too large to write out is given in part, with a function `missed`. That takes a set which meets all
    that is known, and gives some of the family that it does not meet, if there are any. It costs `missed_steps`.
    """

    def __init__(
        self,
        family: Sequence[int],
        width: int,
        missed: Callable[[int], Sequence[int]] = lambda _: (),
        missed_steps: int = 0,
    ) -> None:
        self.family, self.width, self.holding = list(family), width, holders(family, width)
        self._missed, self._missed_steps, self._confirmed = missed, missed_steps, set[int]()
        self._steps_left = 0
        self.finished = False
        """Whether the last search has given every minimal hitting set."""

    def in_any_order(self) -> Iterator[int]:
        """Each minimal hitting set once, until the steps run out."""
        self._steps_left = SEARCH_STEPS
        return self._search(self.width, _LOOKAHEAD)

    def shortest_first(self) -> Iterator[int]:
        """The same by size: the search is repeated with room for one more member each time."""
        self._steps_left, self.finished, size = SEARCH_STEPS, False, 0
        while self._steps_left > 0 and not self.finished:
            yield from (found for found in self._search(size, _SHALLOW_LOOKAHEAD) if found.bit_count() == size)
            size += 1

    def greedy(self) -> int:
        """One minimal hitting set, without a search: add members until all is met, and drop those that are idle."""
        chosen: list[int] = []
        while (unhit := self._hits(chosen)[0]) or self._learn(bitset(chosen)):
            while unhit:
                chosen.append(self._by_use(self.family[_lowest(unhit)], unhit)[0])
                unhit &= ~self.holding[chosen[-1]]
        once = self._hits(chosen)[1]
        for member in chosen[::-1]:
            if not self.holding[member] & once:
                if not self._learn(bitset(chosen) ^ 1 << member):
                    chosen.remove(member)
                once = self._hits(chosen)[1]
        return bitset(chosen)

    def _search(self, size: int, lookahead: int) -> Iterator[int]:
        """Those of up to `size` members.

        Every chosen member keeps some sets that it alone hits, and a branch ends when one has lost its last. A subset
        is reached before its supersets, so what is learnt on the way comes in time for the branches that need it.
        """
        self.finished, too_deep = False, False
        stack: list[Iterator[_Node]] = [iter([((), full(self.width))])]
        while stack and self._steps_left > 0:
            if (node := next(stack[-1], None)) is None:
                stack.pop()
                continue
            chosen, allowed = node
            unhit, once = self._hits(chosen)
            if not all(self.holding[member] & once for member in chosen):
                continue
            if not (unhit := unhit or self._learn(bitset(chosen))):
                yield bitset(chosen)
                continue
            if size < self.width and self._needs_more(size - len(chosen), unhit, allowed):
                too_deep = True
                continue
            choices = self._fewest_choices(unhit, allowed, lookahead)
            useful = self._by_use(choices, unhit)
            if len(chosen) + 1 == size:
                last = [member for member in useful if self.holding[member] & unhit == unhit]
                too_deep, useful = too_deep or last != useful, last
            stack.append(_children(chosen, useful, allowed & ~choices))
        self.finished = not stack and not too_deep

    def _hits(self, chosen: Sequence[int]) -> tuple[int, int]:
        """The places of the sets that no chosen member hits, and of those that just one does."""
        some = several = 0
        for member in chosen:
            several |= some & self.holding[member]
            some |= self.holding[member]
        self._spend(_NODE_STEPS + len(chosen))
        return full(len(self.family)) & ~some, some & ~several

    def _needs_more(self, room: int, unhit: int, allowed: int) -> bool:
        """Whether more than `room` of the sets can be seen to share no member."""
        if room == 1:
            return False
        while unhit and room > 0:
            choices = self.family[_lowest(unhit)] & allowed
            self._spend(choices.bit_count() + 1)
            unhit, room = unhit & unhit - 1, room - 1
            for member in members(choices):
                unhit &= ~self.holding[member]
        return bool(unhit)

    def _fewest_choices(self, unhit: int, allowed: int, lookahead: int) -> int:
        """Branching on a small set keeps the search out of long dead ends."""
        self._spend(min(lookahead, unhit.bit_count()))
        return min((self.family[i] & allowed for i in islice(members(unhit), lookahead)), key=int.bit_count)

    def _by_use(self, choices: int, unhit: int) -> list[int]:
        self._spend(2 * choices.bit_count())
        return sorted(members(choices), key=lambda member: -(self.holding[member] & unhit).bit_count())

    def _learn(self, chosen: int) -> int:
        """Add sets that `chosen` misses to the family, and give their places."""
        if chosen in self._confirmed:
            return 0
        known = len(self.family)
        if not (missed := self._missed(chosen)):
            self._confirmed.add(chosen)
            self._steps_left += STEPS_PER_FIND
            return 0
        self.family += missed
        holding = to_sets(missed, self.width).transposed(self.width)
        used = np.flatnonzero(holding.sizes)
        for member, places in zip(used.tolist(), from_sets(holding.take(used), len(missed)), strict=True):
            self.holding[member] |= places << known
        self._steps_left -= self._missed_steps + 4 * len(used)
        return full(len(missed)) << known

    def _spend(self, operations: int) -> None:
        self._steps_left -= operations * (1 + (len(self.family) + self.width) // _BITS_PER_STEP)


def _children(chosen: tuple[int, ...], choices: Sequence[int], allowed: int) -> Iterator[_Node]:
    """A set that holds several of the choices is found under the last of them."""
    for member in choices:
        yield (*chosen, member), allowed
        allowed |= 1 << member


def _lowest(bits: int) -> int:
    return (bits & -bits).bit_length() - 1

"""One shortest generator of a concept, from its parents alone. It imports nothing heavy, so `concept` stays quick.

A part of the intent generates the concept when no parent's intent holds all of it (Pfaltz and Taylor, 2002). The work
follows the sizes of the parents' intents, which for the bottom of a basket table are far smaller than its own.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

Member = TypeVar("Member", bound=Hashable)

MAX_STEPS = 2_000_000
"""How many members of parents are read to shorten the first generator that is found."""

_Node = tuple[list[int], set[int], list[frozenset[int]]]
"""The chosen members, those that may still be chosen, and the parents that hold all the chosen, largest first."""


def shortest_generator(intent: Sequence[Member], parents: Iterable[Iterable[Member]]) -> list[Member]:
    """A minimal generator, given the intents of all the parents. It is a shortest one unless the steps run out.

    >>> shortest_generator("abcd", ["ab", "ac", "bcd"])
    ['a', 'd']
    """
    places = {member: place for place, member in enumerate(intent)}
    ordered = sorted((sorted(map(places.__getitem__, parent)) for parent in parents), key=lambda p: (-len(p), p))
    above = list(map(frozenset, ordered))
    best = _search(len(intent), above) if above else []
    for member in best[::-1]:
        rest = set(best) - {member}
        if not any(rest <= parent for parent in above):
            best.remove(member)
    return [intent[place] for place in sorted(best)]


def _search(width: int, parents: list[frozenset[int]]) -> list[int]:
    """Branch and bound. The first descent is greedy."""
    best: list[int] = []
    root: _Node = [], set(range(width)), parents
    steps, stack = 0, [iter([root])]
    while stack and not (best and steps > MAX_STEPS):
        if (best and len(stack) >= len(best)) or (node := next(stack[-1], None)) is None:
            stack.pop()
            continue
        chosen, allowed, holding = node
        counts = Counter(chain.from_iterable(holding))
        if best:
            steps += counts.total() + 4 * width
        if last := allowed - counts.keys():
            best = [*chosen, min(last)]
        else:
            stack.append(_children(node, sorted(allowed - holding[0], key=lambda member: (counts[member], member))))
    return best


def _children(node: _Node, choices: list[int]) -> Iterator[_Node]:
    """A set that holds several of the choices is found under the first of them."""
    chosen, allowed, holding = node
    for member in choices:
        allowed = allowed - {member}
        yield [*chosen, member], allowed, [parent for parent in holding if member in parent]

"""Minimal hitting sets of a family of bit sets.

The search is MMCS, from Murakami and Uno: Efficient algorithms for dualizing large-scale hypergraphs. Discrete Applied
Mathematics 170, 2014.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from fcagraph.core.bitsets import common, from_sets, full, members, to_sets

_LOOKAHEAD = 1000

_State = tuple[int, list[int], int, int]
"""The chosen members, the sets that each alone hits, the sets not yet hit, and the members that may still be chosen."""


def holders(family: Sequence[int], width: int) -> list[int]:
    """For each member, the places of the sets that hold it."""
    return from_sets(to_sets(family, width).transposed(width), len(family))


def minimal_sets(family: Iterable[int], width: int) -> list[int]:
    """The sets that contain no other, smallest first.

    They have the same hitting sets as the whole family, and each of their members is in some minimal hitting set.
    """
    ordered = sorted(set(family), key=lambda bits: (bits.bit_count(), bits))
    holding, left, kept = holders(ordered, width), full(len(ordered)), []
    while left:
        kept.append(ordered[(left & -left).bit_length() - 1])
        left &= ~common(holding, kept[-1], left)
    return kept


def hitting_sets(family: Sequence[int], width: int) -> Iterator[int]:
    """Each minimal set that meets every set of the family, once.

    Every chosen member keeps some sets that it alone hits. A branch ends when one would lose its last. Branching
    on the set with the fewest choices, most useful member first, keeps the search out of long dead ends.
    """
    holding = holders(family, width)

    def branches(chosen: int, hit_alone: list[int], unhit: int, allowed: int) -> Iterator[_State]:
        choices = min((family[i] & allowed for i in islice(members(unhit), _LOOKAHEAD)), key=int.bit_count)
        allowed &= ~choices
        for member in sorted(members(choices), key=lambda member: -(holding[member] & unhit).bit_count()):
            missed = ~holding[member]
            if all(still := [sets & missed for sets in hit_alone]):
                yield chosen | 1 << member, [*still, unhit & holding[member]], unhit & missed, allowed
            allowed |= 1 << member

    stack: list[Iterator[_State]] = [iter([(0, [], full(len(family)), full(width))])]
    while stack:
        if (state := next(stack[-1], None)) is None:
            stack.pop()
        elif state[2]:
            stack.append(branches(*state))
        else:
            yield state[0]

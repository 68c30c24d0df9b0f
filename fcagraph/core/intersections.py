"""Intersecting chosen members of a family of sets: the derivation operators, for many arguments at once."""

from collections.abc import Iterator

import numpy as np

from fcagraph.core.batches import BATCH_STEPS, batches
from fcagraph.core.bits import Array, Integer, below, lowest, popcount
from fcagraph.core.kernel import inline_kernel, kernel
from fcagraph.core.sets import Sets

_KEPT_WORD = 256  # What a word costs while it waits to be listed, so that a batch's words stay in the cache.


def intersections(family: Sets, width: int, picks: Sets) -> Sets:
    """For each pick, the members common to the sets that it names; all `width` members if it names none."""
    intersect = _by_bits if len(family) * width <= 256 * len(family.members) else _by_members
    parts = list(intersect(family, width, picks))
    return parts[0] if len(parts) == 1 else Sets.joined(parts)


def _by_bits(family: Sets, width: int, picks: Sets) -> Iterator[Sets]:
    words = family.to_words(width)
    steps = (len(picks.members) + 8 * len(picks)) * (words.shape[1] + 1) // 3
    for start, stop in batches((picks.sizes + _KEPT_WORD) * (words.shape[1] + 1), BATCH_STEPS):
        some, offsets = picks.span(start, stop), np.zeros(stop - start + 1, np.int64)
        common = np.empty((stop - start, words.shape[1]), np.int64)
        _intersect_words.sized(steps)(words, width, some.offsets, some.members, common, offsets)
        members = np.empty(offsets[-1], np.int32)
        _list_bits.sized(max(common.size // 4 + len(members), steps // 4))(common, members)
        yield Sets(offsets, members)


def _by_members(family: Sets, width: int, picks: Sets) -> Iterator[Sets]:
    """Each member of a pick's smallest set is looked for in the others."""
    smallest = width - picks.maxima(width - family.sizes[picks.members])
    costs = (smallest + 1) * (picks.sizes + 8)
    intersect = _intersect_members.sized(int((smallest + 1) @ (picks.sizes + 1)))
    for start, stop in batches(costs):
        some, offsets = picks.span(start, stop), np.zeros(stop - start + 1, np.int64)
        members = np.empty(smallest[start:stop].sum(), np.int32)
        intersect(family.offsets, family.members, width, some.offsets, some.members, offsets, members)
        yield Sets(offsets, members[: offsets[-1]].copy())


@kernel
def _intersect_words(words: Array, width: int, pick_offsets: Array, picked: Array, out: Array, offsets: Array) -> None:
    """Give each pick its bit set in `out`, and its end in `offsets`."""
    for pick in range(len(out)):
        common, end = out[pick], offsets[pick]
        for i in range(len(common)):
            common[i] = below(width - 64 * i)
        for at in range(pick_offsets[pick], pick_offsets[pick + 1]):
            other = words[picked[at]]
            for i in range(len(common)):
                common[i] &= other[i]
        for i in range(len(common)):
            end += popcount(common[i])
        offsets[pick + 1] = end


@kernel
def _list_bits(words: Array, members: Array) -> None:
    at = 0
    for row in range(len(words)):
        for i in range(words.shape[1]):
            word = words[row, i]
            while word:
                members[at] = 64 * i + lowest(word)
                at += 1
                word &= word - 1


@kernel
def _intersect_members(
    starts: Array, family: Array, width: int, pick_offsets: Array, picked: Array, offsets: Array, members: Array
) -> None:
    for pick in range(len(pick_offsets) - 1):
        chosen, first, size, at = picked[pick_offsets[pick] : pick_offsets[pick + 1]], -1, width, offsets[pick]
        for index in chosen:
            if starts[index + 1] - starts[index] < size:
                first, size = starts[index], starts[index + 1] - starts[index]
        for i in range(size):
            members[at] = member = family[first + i] if first >= 0 else i
            at += _in_all(starts, family, chosen, member)
        offsets[pick + 1] = at


@kernel
def _in_all(starts: Array, family: Array, chosen: Array, member: Integer) -> bool:
    for index in chosen:  # noqa: SIM110  Numba has no generator expressions.
        if not holds(starts, family, index, member):
            return False
    return True


@inline_kernel
def holds(offsets: Array, members: Array, index: Integer, member: Integer) -> bool:
    """Whether one of some `Sets`, given as their two arrays, has a member."""
    low, size = offsets[index], offsets[index + 1] - offsets[index]
    while size > 1:
        half = size >> 1
        low += half if members[low + half] <= member else 0
        size -= half
    return size > 0 and members[low] == member

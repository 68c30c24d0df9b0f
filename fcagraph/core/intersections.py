"""Intersecting chosen members of a family of sets: the derivation operators, for many arguments at once."""

import numpy as np

from fcagraph.core.batches import batches
from fcagraph.core.bits import Array, Integer, lowest, popcount
from fcagraph.core.kernel import allocating_kernel, inline_kernel, kernel
from fcagraph.core.sets import Sets


def intersections(family: Sets, width: int, picks: Sets) -> Sets:
    """For each pick, the members common to the sets that it names; all `width` members if it names none."""
    words = family.to_words(width) if len(family) * width <= 256 * len(family.members) else None
    cost = width // 64 + 1 if words is not None else len(family.members) // max(len(family), 1) + 1
    steps = (len(picks.members) + len(picks)) * cost + len(family.members)
    parts = []
    for start, stop in batches((picks.sizes + 1) * cost):
        some = picks.span(start, stop)
        if words is not None:
            parts.append(Sets(*_common_bits.sized(steps)(words, width, some.offsets, some.members)))
        else:
            parts.append(
                Sets(*_common_members.sized(steps)(family.offsets, family.members, width, some.offsets, some.members))
            )
    return parts[0] if len(parts) == 1 else Sets.joined(parts)


@allocating_kernel
def _with_room(members: Array, size: int) -> Array:
    if size <= len(members):
        return members
    grown = np.empty(2 * size, np.int32)
    for i in range(len(members)):
        grown[i] = members[i]
    return grown


@allocating_kernel
def _common_bits(words: Array, width: int, pick_offsets: Array, picked: Array) -> tuple[Array, Array]:
    offsets, members = np.zeros(len(pick_offsets), np.int64), np.empty(0, np.int32)
    common = np.empty(words.shape[1], np.int64)
    for pick in range(len(pick_offsets) - 1):
        at = offsets[pick]
        members = _with_room(
            members, at + _intersect_words(words, picked[pick_offsets[pick] : pick_offsets[pick + 1]], common)
        )
        for i, word in enumerate(common):
            while word and 64 * i + lowest(word) < width:
                members[at] = 64 * i + lowest(word)
                at += 1
                word &= word - 1
        offsets[pick + 1] = at
    return offsets, members[: offsets[-1]]


@kernel
def _intersect_words(words: Array, picked: Array, common: Array) -> int:
    common[:] = -1
    for index in picked:
        other = words[index]
        for i in range(len(common)):
            common[i] &= other[i]
    size = 0
    for word in common:
        size += popcount(word)
    return size


@allocating_kernel
def _common_members(
    starts: Array, family: Array, width: int, pick_offsets: Array, picked: Array
) -> tuple[Array, Array]:
    offsets, members = np.zeros(len(pick_offsets), np.int64), np.empty(0, np.int32)
    everything = np.arange(width, dtype=np.int32)
    for pick in range(len(pick_offsets) - 1):
        chosen, smallest = picked[pick_offsets[pick] : pick_offsets[pick + 1]], everything
        for index in chosen:
            if starts[index + 1] - starts[index] < len(smallest):
                smallest = family[starts[index] : starts[index + 1]]
        at = offsets[pick]
        members = _with_room(members, at + len(smallest))
        for member in smallest:
            members[at] = member
            at += _in_all(starts, family, chosen, member)
        offsets[pick + 1] = at
    return offsets, members[: offsets[-1]]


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

"""The sets of a family that no other strictly contains."""

import numpy as np

from fcagraph.core.bits import Array, Integer
from fcagraph.core.intersections import holds
from fcagraph.core.kernel import inline_kernel, kernel
from fcagraph.core.sets import Sets


def maximal_leaders(sets: Sets, holders: Sets, rivals: Array) -> Array:
    """For each of the sets that `rivals` marks, the first rival that equals it, or -1 if one strictly contains it.

    The other sets get -1. For each member, `holders` has at least the rivals that hold it, and no other rival.

    >>> sets = Sets.of([{0}, {0, 1}, {2}, {0, 1}])
    >>> maximal_leaders(sets, sets.transposed(3), np.ones(4, bool)).tolist()
    [-1, 1, 2, 1]
    """
    sizes, leaders = np.where(rivals, sets.sizes, -1), np.full(len(sets), -1, np.int64)
    if sizes.max(initial=0) <= 0:
        return np.where(rivals, rivals.argmax() if len(sets) else -1, -1)
    signatures = np.zeros(len(sets), np.int64)
    _lead.sized(8 * len(sets.members))(
        sets.offsets, sets.members, holders.offsets, holders.members, sizes, signatures, leaders
    )
    return leaders


@kernel
def _lead(
    offsets: Array, members: Array, starts: Array, holders: Array, sizes: Array, signatures: Array, leaders: Array
) -> None:
    """Whatever contains a set holds its rarest member, so only the holders of that one are tried.

    A signature has bit m % 64 for each member m, and rules out most of them at one stroke.
    """
    for own in range(len(sizes)):
        for at in range(offsets[own], offsets[own] + min(sizes[own], 256)):
            signatures[own] |= np.int64(1) << np.int64(members[at] & 63)
        if sizes[own] > 256:
            signatures[own] = -1
    for own in range(len(sizes)):
        if sizes[own] <= 0:
            continue
        rarest = _rarest(members[offsets[own] : offsets[own + 1]], starts)
        leaders[own] = own
        for other in holders[starts[rarest] : starts[rarest + 1]]:
            could = sizes[other] > sizes[own] or (sizes[other] == sizes[own] and other < own)
            if could and signatures[own] & ~signatures[other] == 0 and _is_inside(offsets, members, own, other):
                leaders[own] = -1 if sizes[other] > sizes[own] else leaders[other]
                break


@inline_kernel
def _rarest(members: Array, starts: Array) -> Integer:
    rarest = members[0]
    for member in members:
        if starts[member + 1] - starts[member] < starts[rarest + 1] - starts[rarest]:
            rarest = member
    return rarest


@inline_kernel
def _is_inside(offsets: Array, members: Array, own: Integer, other: Integer) -> bool:
    for at in range(offsets[own], offsets[own + 1]):  # noqa: SIM110  Numba has no generator expressions.
        if not holds(offsets, members, other, members[at]):
            return False
    return True

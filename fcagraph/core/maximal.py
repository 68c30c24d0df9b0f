"""The sets of a family that no other strictly contains."""

import numpy as np

from fcagraph.core.bits import Array, Integer
from fcagraph.core.intersections import holds
from fcagraph.core.kernel import inline_kernel, kernel
from fcagraph.core.sets import Sets

USUAL_STEPS = 1 << 24
"""Some hundredths of a second."""
MOST_STEPS = 1 << 29

_SIGNED = 256  # A larger set would fill its signature anyway.
_LOOK_UP_STEPS = 16


def maximal_sets(sets: Sets, holders: Sets, rivals: Array, wanted: int) -> tuple[Array, bool]:
    """Those of some distinct sets that no other of them contains, in their order; and whether all were tried.

    `rivals` has their numbers, and `holders` the numbers of the sets that hold each member. The work can grow with the
    square of their number, so it ends after `USUAL_STEPS` if `wanted` are found by then, and else after `MOST_STEPS`.

    >>> sets = Sets.of([{0}, {0, 1}, {2}])
    >>> maximal_sets(sets, sets.transposed(3), np.array([2, 1, 0]), 1)
    (array([2, 1]), True)
    """
    if len(rivals) < 2:
        return rivals, True
    sizes, signatures = np.full(len(sets), -1, np.int64), np.zeros(len(sets), np.int64)
    sizes[rivals], marks = sets.sizes[rivals], np.zeros(len(rivals), bool)
    family, held = (sets.offsets, sets.members), (holders.offsets, holders.members)
    tried = _mark_maximal.sized(8 * len(sets.members))(
        *family, *held, rivals, sizes, signatures, marks, wanted, USUAL_STEPS, MOST_STEPS
    )
    return rivals[marks], tried == len(rivals)


@kernel
def _mark_maximal(
    offsets: Array,
    members: Array,
    starts: Array,
    holders: Array,
    rivals: Array,
    sizes: Array,
    signatures: Array,
    marks: Array,
    wanted: int,
    usual_steps: int,
    most_steps: int,
) -> int:
    """Whatever contains a set holds its rarest member, so only the holders of that one are tried.

    A signature has bit m % 64 for each member m, and rules out most of them at one stroke. Returns how many it tried.
    """
    for own in rivals:
        signatures[own] = _signature(members[offsets[own] : offsets[own + 1]])
    found = steps = 0
    for turn, own in enumerate(rivals):
        if steps > (most_steps if found < wanted else usual_steps):
            return turn
        if sizes[own] == 0:
            continue
        rarest, is_maximal = _rarest(members[offsets[own] : offsets[own + 1]], starts), True
        for other in holders[starts[rarest] : starts[rarest + 1]]:
            steps += 1
            if sizes[other] > sizes[own] and signatures[own] & ~signatures[other] == 0:
                steps += _LOOK_UP_STEPS
                if _is_inside(offsets, members, own, other):
                    is_maximal = False
                    break
        marks[turn] = is_maximal
        found += is_maximal
    return len(rivals)


@inline_kernel
def _signature(members: Array) -> Integer:
    if len(members) > _SIGNED:
        return np.int64(-1)
    signature = np.int64(0)
    for member in members:
        signature |= np.int64(1) << np.int64(member & 63)
    return signature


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

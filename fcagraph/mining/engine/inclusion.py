"""Which live columns of a dense table hold which: the covers, and the canonicity test. 64 columns are tried at once."""

import numpy as np

from fcagraph.core.bits import (
    LANES,
    Array,
    Word,
    below,
    bit,
    highest,
    lanes_above,
    lanes_holding,
    lanes_inside,
    lanes_within,
    lowest,
    span,
)
from fcagraph.core.kernel import inline_kernel
from fcagraph.mining.engine.stack import Node, Settings, Stack

_ALL_LANES = (1 << LANES) - 1


@inline_kernel
def classify_dense(settings: Settings, stack: Stack, node: Node) -> None:
    """Each column that still stands strikes out those inside it. What stands at the end is one column for each cover.

    The last columns are the commonest, so starting there leaves few to take a turn.
    """
    width, live = node["width"], node["live"]
    standing = span(stack.touched, 0, (width + 63) >> 6)
    for group in range(len(standing)):
        standing[group] = below(width - 64 * group)
    for group in range(len(standing) - 1, -1, -1):
        waiting = standing[group]
        while waiting:
            _strike_inside(settings, stack, node, 64 * group + highest(waiting), standing)
            waiting = standing[group] & below(highest(waiting))
    covers = 0
    for group in range(len(standing)):
        word, standing[group] = standing[group], 0
        while word:
            stack.covers[np.uint64(live + covers)] = 64 * group + lowest(word)
            covers += 1
            word &= word - 1
    node["covers"] = covers
    for column in range(node["first"], width):
        stack.canonical[np.uint64(live + column)] = not _held_by_earlier(stack, node, column)


@inline_kernel
def _strike_inside(settings: Settings, stack: Stack, node: Node, column: int, standing: Array) -> None:
    """Those that equal the column are its class. None of them is struck yet, or the column would be too."""
    width, live = node["width"], node["live"]
    at = np.uint64(live + column)
    size, mark = stack.sizes[at], stack.marks[at]
    key, members = settings.keys[np.uint32(stack.columns[at])], 1
    for group in range(len(standing)):
        start, inside, as_large = 64 * group, np.int64(0), np.int64(0)
        for lane in range(0, min(64, width - start), LANES):
            inside |= lanes_inside(stack.marks, live + start + lane, mark) << lane
            as_large |= lanes_above(stack.sizes, live + start + lane, size - 1) << lane
        inside &= standing[group] & ~(bit(column) if column >> 6 == group else 0)
        if node["stride"] > 1:
            inside = _truly_inside(stack, node, column, start, inside & ~_larger(stack, node, start, size))
        standing[group] &= ~inside
        equal = inside & as_large
        while equal:
            key += settings.keys[stack.columns[live + start + lowest(equal)]]
            members += 1
            equal &= equal - 1
    stack.class_keys[at], stack.class_sizes[at] = key, members


@inline_kernel
def _larger(stack: Stack, node: Node, start: int, size: int) -> Word:
    larger = np.int64(0)
    for lane in range(0, min(64, node["width"] - start), LANES):
        larger |= lanes_above(stack.sizes, node["live"] + start + lane, size) << lane
    return larger


@inline_kernel
def _truly_inside(stack: Stack, node: Node, column: int, start: int, candidates: Word) -> Word:
    inside = np.int64(0)
    while candidates:
        other = lowest(candidates)
        candidates &= candidates - 1
        if _within(stack, node, start + other, column):
            inside |= bit(other)
    return inside


@inline_kernel
def _held_by_earlier(stack: Stack, node: Node, column: int) -> bool:
    live = node["live"]
    size, mark = stack.sizes[np.uint64(live + column)], stack.marks[np.uint64(live + column)]
    for start in range(0, column, 64):
        holders = np.int64(0)
        for lane in range(0, min(64, column - start), LANES):
            at = live + start + lane
            holders |= (lanes_holding(stack.marks, at, mark) & lanes_above(stack.sizes, at, size - 1)) << lane
        holders &= below(column - start)
        while holders:
            if node["stride"] == 1 or _within(stack, node, column, start + lowest(holders)):
                return True
            holders &= holders - 1
    return False


@inline_kernel
def _within(stack: Stack, node: Node, column: int, other: int) -> bool:
    stride, at = node["stride"], 0
    smaller, larger = node["table"] + column * stride, node["table"] + other * stride
    while at + LANES < stride:
        if lanes_within(stack.words, smaller + at, larger + at) != _ALL_LANES:
            return False
        at += LANES
    return not ~lanes_within(stack.words, smaller + at, larger + at) & below(stride - at)

"""The covers and the canonicity test for a node with few rows and many columns, as the words of a few texts are.

Most such columns repeat, or lie inside, a few others. Whatever holds a column, some canonical one does,
so only those are tried as holders.
"""

import numpy as np

from fcagraph.core.bits import (
    LANES,
    below,
    equal,
    gather,
    load,
    lowest,
    masked,
    popcount,
    repeated,
    store,
    total,
)
from fcagraph.core.kernel import inline_kernel
from fcagraph.mining.engine.stack import Node, Settings, Stack

WIDE = 16
"""A node of one word is classified here if it has more live columns."""


@inline_kernel
def classify_wide(settings: Settings, stack: Stack, node: Node) -> None:
    """As `classify_dense`. Meanwhile `holders` has the canonical columns' rows, and `starts` every column's key."""
    width, live, found = node["width"], node["live"], 0
    count = _list_canonical(settings, stack, node)
    for turn in range(count):
        rows, held = repeated(stack.holders[np.uint64(live + turn)]), 0
        for at in range(turn + 1, count, LANES):
            held |= equal(load(stack.holders, live + at) & rows, rows) & below(count - at)
        if not held:
            step, keys, size = stack.covers[np.uint64(live + turn)], repeated(0), 0
            for at in range(step & -LANES, width, LANES):
                same = equal(load(stack.marks, live + at), rows) & below(width - at)
                keys, size = keys + masked(load(stack.starts, live + at), same), size + popcount(same)
            to = np.uint64(live + found)
            stack.covers[to], stack.class_keys[to], stack.class_sizes[to] = step, total(keys), size
            found += 1
    node["covers"] = found


@inline_kernel
def _list_canonical(settings: Settings, stack: Stack, node: Node) -> int:
    """List in `covers` the columns that no earlier one holds. Returns their number."""
    width, live, count = node["width"], node["live"], 0
    for at in range(0, width, LANES):
        rows, free = load(stack.marks, live + at), below(min(width - at, LANES))
        store(stack.starts, live + at, gather(settings.keys, load(stack.columns, live + at), free))
        store(stack.canonical, live + at, repeated(0))
        held = repeated(0)
        for earlier in range(live, live + count):
            held = held | masked(repeated(-1), equal(rows & repeated(stack.holders[np.uint64(earlier)]), rows))
        free &= equal(held, repeated(0))
        while free:
            place, to = np.uint64(live + at + lowest(free)), np.uint64(live + count)
            stack.holders[to], stack.covers[to], stack.canonical[place] = stack.marks[place], at + lowest(free), 1
            free &= ~equal(rows & repeated(stack.marks[place]), rows)
            count += 1
    return count

"""Which live columns of a dense table hold which: the covers, and the canonicity test."""

import numpy as np

from fcagraph.core.bits import (
    ALL_LANES,
    LANES,
    Lanes,
    Word,
    above,
    below,
    counting,
    equal,
    gather,
    load,
    lowest,
    masked,
    popcount,
    repeated,
    store,
    store_chosen,
)
from fcagraph.core.kernel import inline_kernel
from fcagraph.mining.engine.stack import Node, Settings, Stack


@inline_kernel
def classify_dense(settings: Settings, stack: Stack, node: Node, with_steps: bool) -> None:
    """Find the covers and, if asked, the steps that are canonical.

    A column is canonical if no earlier one holds it, and stands for a cover if besides no larger one does. Those that
    then hold it are its class. A vector of columns is tried against a *block* of 64 at a time, its own block first,
    until all that is settled. Each lane holds a bit set of the block's columns.
    """
    width, live, found, none = node["width"], node["live"], 0, repeated(0)
    for at in range(0, width, LANES):
        canonical = covering = below(min(width - at, LANES))
        steps = ~above(repeated(node["first"]), counting(at)) if with_steps else 0
        keys, members = gather(settings.keys, load(stack.columns, live + at), covering), repeated(1)
        block, selves = at & -64, repeated(1) << counting(at & 63)
        while True:
            holders, larger = _likely_holders(stack, node, at, block)
            earlier = repeated(-1 if block < at else 0)
            if block == at & -64:
                holders, earlier = holders ^ (holders & selves), selves + repeated(-1)
            if node["stride"] > 1:
                holders = _confirmed(stack, node, at, block, holders, earlier, larger, covering, canonical & steps)
            canonical &= equal(holders & earlier, none)
            covering &= canonical & equal(holders & larger, none)
            with_class = covering & ~equal(holders, none)
            if with_class:
                keys, members = _with_classes(settings, stack, live + block, holders, with_class, keys, members)
            block = block + 64 if block + 64 < width else 0
            if block == at & -64 or not covering | canonical & steps:
                break
        store(stack.canonical, live + at, masked(repeated(1), canonical))
        store_chosen(stack.covers, live + found, counting(at), covering)
        store_chosen(stack.class_keys, live + found, keys, covering)
        store_chosen(stack.class_sizes, live + found, members, covering)
        found += popcount(covering)
    node["covers"] = found


@inline_kernel
def _likely_holders(stack: Stack, node: Node, at: int, block: int) -> tuple[Lanes, Lanes]:
    """For each of some columns, those of a block that hold it as far as marks and sizes tell, and the larger ones."""
    live = node["live"]
    marks, sizes = load(stack.marks, live + at), load(stack.sizes, live + at)
    holders, larger, place = repeated(0), repeated(0), repeated(1)
    for other in range(live + block, live + min(block + 64, node["width"])):
        mark, size = repeated(stack.marks[np.uint64(other)]), repeated(stack.sizes[np.uint64(other)])
        holders = holders | masked(masked(place, equal(marks & mark, marks)), ~above(sizes, size))
        larger = larger | masked(place, above(size, sizes))
        place = place + place
    return holders, larger


@inline_kernel
def _confirmed(
    stack: Stack,
    node: Node,
    at: int,
    block: int,
    likely: Lanes,
    earlier: Lanes,
    larger: Lanes,
    covering: Word,
    steps: Word,
) -> Lanes:
    """Enough true holders to settle the columns that may still be covers, or canonical steps.

    What holds a column holds it in every child too, so a node of one block starts from what its parent knew.
    """
    live, none, scratch = node["live"], repeated(0), stack.lanes
    known = load(stack.holders, live + at) & likely if node["width"] <= 64 else none
    unsettled = equal(known & earlier, none)
    covering &= unsettled & equal(known & larger, none)
    doubtful = (likely ^ (likely & known)) & (masked(repeated(-1), covering) | masked(earlier, steps & unsettled))
    waiting = ~equal(doubtful, none) & ALL_LANES
    if waiting:
        store(scratch, 0, doubtful)
        store(scratch, LANES, earlier | larger)
        while waiting:
            lane = np.uint64(lowest(waiting))
            true = _true_holders(
                stack, node, at + lowest(waiting), block, scratch[lane], scratch[lane + np.uint64(LANES)]
            )
            known = known | masked(repeated(true), waiting & -waiting)
            waiting &= waiting - 1
        store(stack.holders, live + at, known)
    return known


@inline_kernel
def _true_holders(stack: Stack, node: Node, column: int, block: int, others: Word, decisive: Word) -> Word:
    """Those of some columns that hold a column, up to the first that is decisive. Earlier ones are thus all tried."""
    if node["folded"]:
        fold, likely = load(stack.folds, column * LANES), np.int64(0)
        for other in range(node["width"] - 1, -1, -1):
            likely += likely + (equal(fold & load(stack.folds, other * LANES), fold) == ALL_LANES)
        others &= likely
    true = np.int64(0)
    while others != 0 and true & decisive == 0:
        if _within(stack, node, column, block + lowest(others)):
            true |= others & -others
        others &= others - 1
    return true


@inline_kernel
def _with_classes(
    settings: Settings, stack: Stack, block: int, holders: Lanes, lanes: Word, keys: Lanes, members: Lanes
) -> tuple[Lanes, Lanes]:
    """Add to some lanes the keys, and the number, of the columns that equal theirs."""
    store(stack.lanes, 0, holders)
    while lanes:
        others, key = stack.lanes[np.uint64(lowest(lanes))], np.int64(0)
        members = members + masked(repeated(popcount(others)), lanes & -lanes)
        while others:
            key += settings.keys[np.uint32(stack.columns[np.uint64(block + lowest(others))])]
            others &= others - 1
        keys = keys + masked(repeated(key), lanes & -lanes)
        lanes &= lanes - 1
    return keys, members


@inline_kernel
def _within(stack: Stack, node: Node, column: int, other: int) -> bool:
    stride = node["stride"]
    smaller, larger = node["table"] + column * stride, node["table"] + other * stride
    for at in range(0, stride, LANES):
        words = load(stack.words, smaller + at)
        if ~equal(words & load(stack.words, larger + at), words) & (ALL_LANES >> max(LANES - stride, 0)):
            return False
    return True

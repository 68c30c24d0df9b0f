"""The dense form: a bit set of rows for each live column. The rows are packed again whenever half have gone."""

import numpy as np

from fcagraph.bits import (
    LANES,
    Array,
    Word,
    below,
    bit,
    extract,
    lanes_above,
    lanes_holding,
    lanes_within,
    lowest,
    popcount,
    shift_down,
    span,
)
from fcagraph.kernel import inline_kernel, view_kernel
from fcagraph.mining.engine.stack import Node, Rules, Stack, extend_intent, has_room

_ALL_LANES = (1 << LANES) - 1


@inline_kernel
def project_dense(rules: Rules, stack: Stack, parent: Node, child: Node, step: int) -> bool:
    """Make the child that a live column generates. False if the stack lacks room."""
    width, stride, planes = parent["width"], parent["stride"], parent["planes"]
    rows = stack.sizes[parent["live"] + step]
    packed = (rows + 63) >> 6
    new_stride = packed if 2 * packed <= stride else stride
    child["width"], child["stride"], child["table"] = width, new_stride, parent["words_end"]
    child["words_end"] = child["table"] + (width + 2 * planes + 1) * new_stride + stride
    child["lists_end"] = child["intent"] + parent["intent_size"] + width
    if not has_room(stack, child):
        return False

    # Columns and planes are cut down to the extent in place. Those that are not live are then written over.
    source = span(stack.words, parent["table"], (width + planes) * stride)
    target = span(stack.words, child["table"], (width + 2 * planes + 1) * new_stride)
    extent = span(source, step * stride, stride)
    filled = _filled_words(extent, span(stack.words, child["words_end"] - stride, stride), new_stride < stride)
    weights = span(target, (width + planes) * new_stride, planes * new_stride)
    child["support"], child["planes"] = rows if planes == 0 else 0, 0
    for plane in range(planes):
        size, _ = _cut(
            span(source, (width + plane) * stride, stride),
            extent,
            filled,
            span(weights, plane * new_stride, new_stride),
        )
        child["support"] += size << plane
        if size or plane == 0:
            child["planes"] = plane + 1
    weights = span(weights, 0, child["planes"] * new_stride)

    if stride == 1:
        added = _keep_live(rules, stack, parent, child, step, source, target, filled, weights, 1, 1)
    else:
        added = _keep_live(rules, stack, parent, child, step, source, target, filled, weights, stride, new_stride)
    for i in range(len(weights)):
        target[child["width"] * new_stride + i] = weights[i]
    child["words_end"] = child["table"] + child["width"] * new_stride + len(weights)
    extend_intent(rules, stack, parent, child, added)
    return True


@inline_kernel
def _keep_live(
    rules: Rules,
    stack: Stack,
    parent: Node,
    child: Node,
    step: int,
    source: Array,
    target: Array,
    filled: Array,
    weights: Array,
    stride: int,
    new_stride: int,
) -> int:
    """Sort the parent's columns into live, added to the intent, and rare. Returns how many are added.

    The strides are arguments so that the compiler makes a loop without inner loops for tables of one word.
    """
    width = parent["width"]
    old_columns, columns = span(stack.columns, parent["live"], width), span(stack.columns, child["live"], width)
    sizes, marks = span(stack.sizes, child["live"], width), span(stack.marks, child["live"], width)
    extent, rows = span(source, step * stride, stride), stack.sizes[parent["live"] + step]
    least = max(rules.min_support, 1)
    weigh = len(weights) > 0 and rules.min_support > 0
    kept = added = first = np.uint64(0)
    for old in range(width):
        words = span(target, np.int64(kept) * new_stride, new_stride)
        size, mark = _cut(span(source, old * stride, stride), extent, filled, words)
        support = _weight(words, weights) if weigh and size * rules.least_weight < least else size
        live = np.uint64((support >= least) & (size != rows))
        columns[kept] = stack.added[added] = old_columns[old]
        sizes[kept], marks[kept] = size, mark
        kept += live
        first += live & np.uint64(old < step)
        added += np.uint64(size == rows)
    child["width"], child["first"] = kept, first
    return np.int64(added)  # type: ignore[return-value]


@view_kernel
def _filled_words(extent: Array, places: Array, needed: bool) -> Array:
    """The places of the words that are not empty."""
    count = 0
    for i in range(len(extent) if needed else 0):
        places[count] = i
        count += extent[i] != 0
    return span(places, 0, count)


@inline_kernel
def _cut(column: Array, extent: Array, filled: Array, out: Array) -> tuple[int, Word]:
    """Write a column's rows within an extent, packed if `out` is shorter. Returns their number, and the words ORed."""
    size, mark = 0, np.int64(0)
    if len(out) == len(column):
        for i in range(len(out)):
            out[i] = word = column[i] & extent[i]
            size += popcount(word)
            mark |= word
        return size, mark
    if len(out) == 1:
        used = 0
        for i in filled:
            mark |= extract(column[np.uint64(i)], extent[np.uint64(i)]) << used
            used += popcount(extent[np.uint64(i)])
        out[0] = mark
        return popcount(mark), mark
    _pack(column, extent, filled, out)
    for word in out:
        size += popcount(word)
        mark |= word
    return size, mark


@inline_kernel
def _pack(column: Array, extent: Array, filled: Array, out: Array) -> None:
    word, used = np.int64(0), 0
    for i in filled:
        mask = extent[np.uint64(i)]
        bits, shift = extract(column[np.uint64(i)], mask), used & 63
        out[np.uint64(used >> 6)] = word = word | bits << shift
        used += popcount(mask)
        if shift + popcount(mask) >= 64:
            word = shift_down(shift_down(bits, 1), 63 - shift)
    if used & 63:
        out[used >> 6] = word


@inline_kernel
def _weight(words: Array, weights: Array) -> int:
    total = at = plane = 0
    while at < len(weights):
        bits, count = span(weights, at, len(words)), 0
        for i in range(len(words)):
            count += popcount(words[i] & bits[i])
        total += count << plane
        at += len(words)
        plane += 1
    return total


@inline_kernel
def classify_dense(rules: Rules, stack: Stack, node: Node) -> None:
    """Find the columns that hold each live column, 64 at a time, until its class and canonicity are known."""
    width, live = node["width"], node["live"]
    columns = span(stack.columns, live, width)
    class_keys, class_sizes = span(stack.class_keys, live, width), span(stack.class_sizes, live, width)
    sizes, marks = span(stack.sizes, live, width + LANES), span(stack.marks, live, width + LANES)
    canonical, first = span(stack.canonical, live, width), node["first"]
    for column in range(width):
        key, members, has_larger, has_earlier = rules.keys[np.uint64(columns[column])], 1, False, False
        for start in range((width - 1) & -64, -1, -64):
            holders = larger = as_large = np.int64(0)
            for lane in range(0, min(64, width - start), LANES):
                holders |= lanes_holding(marks, start + lane, marks[column]) << lane
                larger |= lanes_above(sizes, start + lane, sizes[column]) << lane
                as_large |= lanes_above(sizes, start + lane, sizes[column] - 1) << lane
            earlier = below(column - start)
            holders &= as_large & below(width - start) & ~(below(column + 1 - start) ^ earlier)
            if node["stride"] > 1:
                still_open = earlier if column >= first else np.int64(0)
                holders = _confirmed(
                    stack, node, column, start, holders & (still_open if has_larger else -1), larger, still_open
                )
            has_larger |= (holders & larger) != 0
            has_earlier |= (holders & earlier) != 0
            holders &= np.int64(has_larger | has_earlier) - 1
            while holders:
                key += rules.keys[columns[start + lowest(holders)]]
                members += 1
                holders &= holders - 1
            if start and has_larger and (has_earlier or column < first):
                break
        class_keys[column], class_sizes[column] = key, 0 if has_larger | has_earlier else members
        canonical[column] = not has_earlier


@inline_kernel
def _confirmed(
    stack: Stack, node: Node, column: int, start: int, candidates: Word, larger: Word, earlier: Word
) -> Word:
    """The candidates that do hold the column. Once a larger one does, only one `earlier` one is still of interest."""
    stride, holders = node["stride"], np.int64(0)
    while candidates:
        other = lowest(candidates)
        candidates &= candidates - 1
        if _within(stack.words, node["table"] + column * stride, node["table"] + (start + other) * stride, stride):
            holders |= bit(other)
            if holders & larger:
                candidates &= 0 if holders & earlier else earlier
    return holders


@inline_kernel
def _within(words: Array, start: int, other: int, stride: int) -> bool:
    at = 0
    while at + LANES < stride:
        if lanes_within(words, start + at, other + at) != _ALL_LANES:
            return False
        at += LANES
    return not ~lanes_within(words, start + at, other + at) & below(stride - at)

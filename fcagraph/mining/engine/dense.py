"""The dense form: a bit set of rows for each live column. The rows are packed again whenever half have gone."""

import numpy as np

from fcagraph.core.bits import (
    Array,
    Integer,
    Word,
    extract,
    popcount,
    shift_down,
    span,
)
from fcagraph.core.kernel import inline_kernel, view_kernel
from fcagraph.mining.engine.stack import Node, Settings, Stack, extend_intent, has_room


@inline_kernel
def project_dense(settings: Settings, stack: Stack, parent: Node, child: Node, step: int) -> bool:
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
        added = _keep_live(settings, stack, parent, child, step, source, target, filled, weights, 1, 1)
    else:
        added = _keep_live(settings, stack, parent, child, step, source, target, filled, weights, stride, new_stride)
    for i in range(len(weights)):
        target[child["width"] * new_stride + i] = weights[i]
    child["words_end"] = child["table"] + child["width"] * new_stride + len(weights)
    extend_intent(settings, stack, parent, child, added)
    return True


@inline_kernel
def _keep_live(
    settings: Settings,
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
) -> Integer:
    """Sort the parent's columns into live, added to the intent, and rare. Returns how many are added.

    The strides are arguments so that the compiler makes a loop without inner loops for tables of one word.
    """
    width = parent["width"]
    old_columns, columns = span(stack.columns, parent["live"], width), span(stack.columns, child["live"], width)
    sizes, marks = span(stack.sizes, child["live"], width), span(stack.marks, child["live"], width)
    extent, rows = span(source, step * stride, stride), stack.sizes[parent["live"] + step]
    least = max(settings.min_support, 1)
    weigh = len(weights) > 0 and settings.min_support > 0
    kept = added = first = np.uint64(0)
    for old in range(width):
        words = span(target, np.int64(kept) * new_stride, new_stride)
        size, mark = _cut(span(source, old * stride, stride), extent, filled, words)
        support = weight_of(words, weights) if weigh and size * settings.least_weight < least else size
        live = np.uint64((support >= least) & (size != rows))
        columns[kept] = stack.added[added] = old_columns[old]
        sizes[kept], marks[kept] = size, mark
        kept += live
        first += live & np.uint64(old < step)
        added += np.uint64(size == rows)
    child["width"], child["first"] = kept, first
    return np.int64(added)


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
def weight_of(words: Array, weights: Array) -> int:
    total = at = plane = 0
    while at < len(weights):
        bits, count = span(weights, at, len(words)), 0
        for i in range(len(words)):
            count += popcount(words[i] & bits[i])
        total += count << plane
        at += len(words)
        plane += 1
    return total

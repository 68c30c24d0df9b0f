"""The dense form: a bit set of rows for each live column. The rows are packed again whenever half have gone."""

import numpy as np

from fcagraph.core.bits import (
    LANES,
    Array,
    Word,
    above,
    below,
    chosen,
    counting,
    equal,
    extract,
    load,
    load_some,
    popcount,
    popcounts,
    repeated,
    shift_down,
    span,
    store,
    total,
    union,
)
from fcagraph.core.kernel import inline_kernel
from fcagraph.mining.engine.stack import FOLDS, Node, Settings, Stack, extend_intent, has_room, stride_for, whole_lanes

_STEPS_TO_HIDE = 3  # A node with fewer steps to take has too few concepts under it to repay the packing.


@inline_kernel
def project_dense(settings: Settings, stack: Stack, parent: Node, child: Node, step: int) -> bool:
    """Make the child that a live column generates. False if the stack lacks room.

    The parent's columns are first only counted within the new extent, so that just the live ones need be written.
    """
    width, stride, planes = parent["width"], parent["stride"], parent["planes"]
    rows, padded = stack.sizes[np.uint64(parent["live"] + step)], whole_lanes(stride)
    # The extent comes first, with zeros after it, so that a vector may run on into a column's neighbour.
    extent = whole_lanes(parent["words_end"])
    child["width"], child["stride"], child["table"] = width, stride, extent + padded
    child["words_end"] = child["table"] + (width + planes) * stride
    child["lists_end"] = child["intent"] + parent["intent_size"] + width
    if not has_room(stack, child):
        return False
    for at in range(0, stride, LANES):
        store(stack.words, extent + at, load_some(stack.words, parent["table"] + step * stride + at, stride - at))

    child["support"], child["planes"], child["hidden"] = (
        rows + parent["hidden"] if planes == 0 else 0,
        0,
        parent["hidden"],
    )
    for plane in range(planes):
        size = _count(stack.words, parent["table"] + (width + plane) * stride, extent, stride)
        child["support"] += size << plane
        if size or plane == 0:
            child["planes"] = plane + 1
    if stride > 1:
        _count_columns(settings, stack, parent, child, extent, rows)
    added = _keep_live(settings, stack, parent, child, step, rows)
    is_full = 2 * settings.min_support > child["support"]
    if is_full and stride > 1 and planes == 0 and child["width"] - child["first"] >= _STEPS_TO_HIDE:
        rows -= _hide_full_rows(stack, parent, child, extent)
    if 2 * stride_for(rows) <= stride:
        child["stride"] = stride_for(rows)
    _write_columns(stack, parent, child, extent, is_full)
    child["words_end"] = child["table"] + (child["width"] + child["planes"]) * child["stride"]
    extend_intent(settings, stack, parent, child, added)
    return True


@inline_kernel
def _count(words: Array, column: int, extent: int, stride: int) -> int:
    """How many rows the bit sets at two places share."""
    sizes = popcounts(load(words, column) & load(words, extent))
    for at in range(LANES, stride, LANES):
        sizes += popcounts(load(words, column + at) & load(words, extent + at))
    return total(sizes)


@inline_kernel
def _count_columns(settings: Settings, stack: Stack, parent: Node, child: Node, extent: int, rows: int) -> None:
    """Give each of the parent's columns its rows within the extent in the child's `sizes`, or 0 if it is rare there."""
    words, width, stride = stack.words, parent["width"], parent["stride"]
    sizes = span(stack.sizes, child["live"], width)
    for old in range(width):
        sizes[old] = _count(words, parent["table"] + old * stride, extent, stride)
    for old in range(width if child["planes"] else 0):
        if sizes[old] < rows and sizes[old] * settings.least_weight < settings.min_support:
            column, supports = parent["table"] + old * stride, repeated(0)
            for at in range(0, stride, LANES):
                cut = load(words, column + at) & load(words, extent + at)
                for plane in range(child["planes"]):
                    digits = load(words, parent["table"] + (width + plane) * stride + at)
                    supports += popcounts(cut & digits) << repeated(plane)
            sizes[old] *= total(supports) >= settings.min_support


@inline_kernel
def _keep_live(settings: Settings, stack: Stack, parent: Node, child: Node, step: int, rows: int) -> int:
    """Sort the parent's columns into live, added to the intent, and rare. Returns how many are added.

    Columns of one word are cut and counted here, a vector of them at a time, and are then complete in `marks`. For
    longer ones, `marks` gives each live column's place in the parent.
    """
    width, live, words = parent["width"], child["live"], stack.words
    extent = repeated(words[np.uint64(parent["table"] + step)])
    too_few = repeated(0 if child["planes"] else max(settings.min_support, 1) - 1 - child["hidden"])
    kept = added = first = 0
    places = np.int64(0)
    for old in range(0, width, LANES):
        present = below(min(width - old, LANES))
        frequent = present
        if parent["stride"] == 1:
            marks = load(words, parent["table"] + old) & extent
            sizes = popcounts(marks)
            if child["planes"]:
                supports = repeated(0)
                for plane in range(child["planes"]):
                    digits = repeated(words[np.uint64(parent["table"] + width + plane)])
                    supports += popcounts(marks & digits) << repeated(plane)
                frequent &= above(supports, repeated(settings.min_support - 1))
        else:
            marks, sizes = counting(old), load(stack.sizes, live + old)
        everywhere = equal(sizes, repeated(rows)) & present
        staying, columns = above(sizes, too_few) & frequent & ~everywhere, load(stack.columns, parent["live"] + old)
        store(stack.added, added, chosen(columns, everywhere))
        store(stack.columns, live + kept, chosen(columns, staying))
        store(stack.sizes, live + kept, chosen(sizes, staying))
        store(stack.marks, live + kept, chosen(marks, staying))
        places |= staying << (old & 63)
        kept += popcount(staying)
        added += popcount(everywhere)
        first += popcount(staying & above(repeated(step), counting(old)))
    child["width"], child["first"], child["kept"] = kept, first, places if width <= 64 else 0
    return added


@inline_kernel
def _hide_full_rows(stack: Stack, parent: Node, child: Node, extent: int) -> int:
    """Take the rows that have every live column out of the extent. Returns their number.

    They are in every concept further down, and tell no columns apart. Under a high least support, they are most rows.
    """
    words, stride, counts = stack.words, parent["stride"], repeated(0)
    for at in range(0, stride, LANES):
        full = rows = load(words, extent + at)
        for old in span(stack.marks, child["live"], child["width"]):
            full &= load(words, parent["table"] + old * stride + at)
        store(words, extent + at, rows ^ full)
        counts += popcounts(full)
    hidden = total(counts)
    child["hidden"] += hidden
    for at in range(child["live"], child["live"] + child["width"], LANES):
        store(stack.sizes, at, load(stack.sizes, at) + repeated(-hidden))
    return hidden


@inline_kernel
def _write_columns(stack: Stack, parent: Node, child: Node, extent: int, is_full: bool) -> None:
    """Write the live columns and then the planes, cut down to the extent, and give each column its mark.

    The mark of a column inside another must be inside the other's. It is the words ORed; but if the table `is_full`, so
    that every live column has most of the rows, that would be all ones, and they are ANDed.
    """
    words, width, stride, new_stride = stack.words, child["width"], parent["stride"], child["stride"]
    marks, planes = (
        span(stack.marks, child["live"], width + child["planes"]),
        parent["table"] + parent["width"] * stride,
    )
    if stride == 1:
        for new in range(0, width, LANES):
            store(words, child["table"] + new, load(stack.marks, child["live"] + new))
        for plane in range(child["planes"]):
            words[np.uint64(child["table"] + width + plane)] = (
                words[np.uint64(planes + plane)] & words[np.uint64(extent)]
            )
        return
    for plane in range(child["planes"]):
        marks[width + plane] = parent["width"] + plane
    for new in range(width if new_stride > 1 else 0):
        known = stack.holders[np.uint64(parent["live"] + marks[new])]
        stack.holders[np.uint64(child["live"] + new)] = extract(known, child["kept"])
    if new_stride < stride:
        filled = _filled_words(span(words, extent, stride), stack.filled)
        for new in range(len(marks)):
            column = span(words, parent["table"] + marks[new] * stride, stride)
            out = span(words, child["table"] + new * new_stride, new_stride)
            marks[new] = _pack(column, span(words, extent, stride), span(stack.filled, 0, filled), out)
            if is_full and new_stride > 1:
                marks[new] = out[0] & out[1]
        return
    flip = -np.int64(is_full)
    for new in range(len(marks)):
        column, out, mark = parent["table"] + marks[new] * stride, child["table"] + new * stride, repeated(0)
        for at in range(0, stride, LANES):
            held, rows = load(words, column + at), load(words, extent + at)
            store(words, out + at, held & rows)
            mark |= (held ^ repeated(flip)) & rows
        marks[new] = union(mark) ^ flip
        store(stack.folds, min(new, FOLDS) * LANES, mark ^ repeated(flip))
    child["folded"] = stride > LANES and width <= FOLDS


@inline_kernel
def _filled_words(extent: Array, places: Array) -> int:
    """List the places of the words that are not empty. Returns their number."""
    count = 0
    for at in range(0, len(extent), LANES):
        filled = above(popcounts(load_some(extent, at, len(extent) - at)), repeated(0))
        store(places, count, chosen(counting(at), filled))
        count += popcount(filled)
    return count


@inline_kernel
def _pack(column: Array, extent: Array, filled: Array, out: Array) -> Word:
    """Write a column's bits for the rows of an extent, with no gaps. Returns the words ORed."""
    word, mark, used = np.int64(0), np.int64(0), 0
    if len(out) == 1:
        for i in filled:
            word |= extract(column[np.uint64(i)], extent[np.uint64(i)]) << used
            used += popcount(extent[np.uint64(i)])
        out[0] = word
        return word
    for i in filled:
        mask = extent[np.uint64(i)]
        bits, shift = extract(column[np.uint64(i)], mask), used & 63
        out[np.uint64(used >> 6)] = word = word | bits << shift
        mark |= word
        used += popcount(mask)
        if shift + popcount(mask) >= 64:
            word = shift_down(shift_down(bits, 1), 63 - shift)
    mark |= word
    for at in range(used >> 6, len(out)):
        out[np.uint64(at)], word = word, np.int64(0)
    return mark

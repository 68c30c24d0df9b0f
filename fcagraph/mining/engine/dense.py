"""The dense form: a bit set of rows for each live column. The rows are packed again when half have gone."""

import numpy as np

from fcagraph.core.bits import (
    ALL_LANES,
    LANES,
    Array,
    above,
    below,
    counting,
    equal,
    extract,
    load,
    load_some,
    lowest,
    popcount,
    popcounts,
    repeated,
    shift_down,
    span,
    store,
    store_chosen,
    store_some,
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
    rows, extent_words = stack.sizes[np.uint64(parent["live"] + step)], whole_lanes(stride)
    # The extent comes first, with zeros after it, so that a vector may run on into a column's neighbour.
    extent = whole_lanes(parent["words_end"])
    child["width"], child["stride"], child["table"] = width, stride, extent + extent_words
    child["words_end"] = child["table"] + (width + planes) * stride
    child["lists_end"] = child["intent"] + parent["intent_size"] + width
    if not has_room(stack, child):
        return False
    for at in range(0, stride, LANES):
        store(stack.words, extent + at, load_some(stack.words, parent["table"] + step * stride + at, stride - at))

    child["support"] = rows + parent["hidden"] if planes == 0 else 0
    child["planes"], child["hidden"] = 0, parent["hidden"]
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
    if rows <= 64 or (stride > LANES and 2 * stride_for(rows) <= stride):
        child["stride"] = stride_for(rows)
    _write_columns(stack, parent, child, extent, rows, is_full)
    child["words_end"] = child["table"] + (child["width"] + child["planes"]) * child["stride"]
    extend_intent(settings, stack, parent, child, added)
    return True


@inline_kernel
def _count(words: Array, column: int, extent: int, stride: int) -> int:
    """How many rows the bit sets at two places share."""
    sizes = popcounts(load(words, column) & load(words, extent))
    for at in range(LANES, stride, LANES):
        sizes = sizes + popcounts(load(words, column + at) & load(words, extent + at))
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
                    supports = supports + (popcounts(cut & digits) << repeated(plane))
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
                    supports = supports + (popcounts(marks & digits) << repeated(plane))
                frequent &= above(supports, repeated(settings.min_support - 1))
        else:
            marks, sizes = counting(old), load(stack.sizes, live + old)
        everywhere = equal(sizes, repeated(rows)) & present
        staying, columns = above(sizes, too_few) & frequent & ~everywhere, load(stack.columns, parent["live"] + old)
        store_chosen(stack.added, added, columns, everywhere)
        store_chosen(stack.columns, live + kept, columns, staying)
        store_chosen(stack.sizes, live + kept, sizes, staying)
        store_chosen(stack.marks, live + kept, marks, staying)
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
            full = full & load(words, parent["table"] + old * stride + at)
        store(words, extent + at, rows ^ full)
        counts = counts + popcounts(full)
    hidden = total(counts)
    child["hidden"] += hidden
    for at in range(child["live"], child["live"] + child["width"], LANES):
        store(stack.sizes, at, load(stack.sizes, at) + repeated(-hidden))
    return hidden


@inline_kernel
def _write_columns(stack: Stack, parent: Node, child: Node, extent: int, rows: int, is_full: bool) -> None:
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
    packed, source = new_stride < stride, parent["table"]
    if packed:
        _pack(stack, parent, child, extent, marks)
        for at in range(new_stride):
            words[np.uint64(extent + at)] = below(rows - 64 * at)
        store_some(words, extent + new_stride, whole_lanes(new_stride) - new_stride, repeated(0))
    if new_stride == 1:
        for new in range(0, width, LANES):
            store(stack.marks, child["live"] + new, load(words, child["table"] + new))
        return
    flip = -np.int64(is_full)
    for new in range(len(marks)):
        out, mark = child["table"] + new * new_stride, repeated(0)
        column = out if packed else source + marks[new] * stride
        for at in range(0, new_stride, LANES):
            held, within = load(words, column + at), load(words, extent + at)
            if not packed:
                store(words, out + at, held & within)
            mark = mark | ((held ^ repeated(flip)) & within)
        marks[new] = union(mark) ^ flip
        store(stack.folds, min(new, FOLDS) * LANES, mark ^ repeated(flip))
    child["folded"] = new_stride > LANES and width <= FOLDS


@inline_kernel
def _pack(stack: Stack, parent: Node, child: Node, extent: int, olds: Array) -> None:
    """Write these columns' bits for the rows of an extent, with no gaps.

    It goes word by word through the extent, since where a word's bits go is the same for every column.
    """
    words, stride, new_stride, used = stack.words, parent["stride"], child["stride"], 0
    for at in range(0, len(olds) * new_stride, LANES):
        store(words, child["table"] + at, repeated(0))
    for new in range(len(olds)):
        olds[new] = parent["table"] + olds[new] * stride
    for start in range(0, stride, LANES):
        filled = ~equal(load(words, extent + start), repeated(0)) & ALL_LANES
        while filled:
            at = start + lowest(filled)
            filled &= filled - 1
            mask, shift, out = words[np.uint64(extent + at)], used & 63, child["table"] + (used >> 6)
            used += popcount(mask)
            if shift + popcount(mask) <= 64:
                for new in range(len(olds)):
                    words[np.uint64(out + new * new_stride)] |= extract(words[np.uint64(olds[new] + at)], mask) << shift
            else:
                for new in range(len(olds)):
                    bits = extract(words[np.uint64(olds[new] + at)], mask)
                    words[np.uint64(out + new * new_stride)] |= bits << shift
                    words[np.uint64(out + new * new_stride + 1)] = shift_down(bits, 64 - shift)

"""The sparse form, as in LCM: a list of live columns for each row, and of rows for each live column.

Uno, Kiyomi, Arimura: LCM ver. 2: Efficient mining algorithms for frequent/closed/maximal itemsets. FIMI 2004.
"""

from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import (
    ALL_LANES,
    LANES,
    Array,
    Integer,
    Word,
    above,
    bit,
    by_reference,
    gather,
    load,
    lowest,
    popcount,
    popcounts,
    prefetch,
    repeated,
    span,
    store,
    store_chosen,
)
from fcagraph.core.kernel import inline_kernel, kernel, view_kernel
from fcagraph.mining.engine.stack import (
    NO_STEP,
    SLACK,
    TOP_LEVEL,
    Node,
    Settings,
    Stack,
    extend_intent,
    has_room,
    stride_for,
    whole_lanes,
)

DENSE_FROM = 24  # A table with a cross in one cell of this many is quicker as bit sets.
_AHEAD = 12


class SparseTable(NamedTuple):
    """Row r has the live columns `cells[offsets[r]:offsets[r + 1]]`. Live column c is `columns[c]` of the context."""

    offsets: Array
    cells: Array
    weights: Array
    columns: Array


@view_kernel
def _lists(stack: Stack, node: Node) -> Array:
    return stack.shared if node["step"] == NO_STEP else stack.lists


@inline_kernel
def table_of(stack: Stack, node: Node) -> SparseTable:
    lists, at, rows = _lists(stack, node), node["table"], node["rows"]
    offsets, weights = span(lists, at, rows + 1), span(lists, at + rows + 1, rows)
    cells = span(lists, at + 2 * rows + 1, node["crosses"] + SLACK)
    return SparseTable(offsets, cells, weights, span(stack.columns, node["live"], node["width"]))


@view_kernel
def occurrences(stack: Stack, node: Node, column: int) -> Array:
    return span(_lists(stack, node), stack.starts[node["live"] + column], stack.sizes[node["live"] + column])


@view_kernel
def _row(table: SparseTable, row: int) -> Array:
    start = table.offsets[np.uint64(row)]
    return span(table.cells, start, table.offsets[np.uint64(row + 1)] - start)


@kernel
def project_top(settings: Settings, stack: Stack, table: SparseTable, every_row: Array) -> bool:
    """Make the top, as the child of the stand-in that has the whole table."""
    above_top, top = stack.nodes[TOP_LEVEL - 1], stack.nodes[TOP_LEVEL]
    return project_sparse(
        by_reference(settings), by_reference(stack), above_top, top, np.int64(NO_STEP), table, every_row
    )


@inline_kernel
def project_sparse(
    settings: Settings, stack: Stack, parent: Node, child: Node, step: Integer, table: SparseTable, extent: Array
) -> bool:
    """Make the child with these rows of a table, in whichever form suits it. False if the stack lacks room.

    The rows' crosses are first copied into one run. Each pass over them is then one long loop, and not a short one for
    each row, whose end the processor could not foresee.
    """
    child["width"], child["words_end"], child["lists_end"] = len(table.columns), 0, 0
    if not has_room(stack, child):
        return False
    in_one_word = len(extent) <= 64 and not settings.weighted
    crosses = _gather(stack, table, extent)
    heaviest = _tally(settings, stack, child, table, extent, crosses, in_one_word)
    added = _keep_live(settings, stack, child, step, table, len(extent), in_one_word)
    child["rows"], child["words_end"] = len(extent), parent["words_end"]
    child["lists_end"] = child["intent"] + parent["intent_size"] + added
    if len(extent) <= 64 or child["crosses"] * DENSE_FROM >= child["width"] * len(extent):
        child["stride"], child["planes"], child["hidden"] = stride_for(len(extent)), 0, 0
        while settings.weighted and (heaviest | 1) >> child["planes"]:
            child["planes"] += 1
        child["table"] = whole_lanes(child["words_end"])
        child["words_end"] = child["table"] + (child["width"] + child["planes"]) * child["stride"]
    else:
        child["stride"], child["table"] = 0, child["lists_end"]
        child["lists_end"] += 2 * (len(extent) + child["crosses"] + 1)
    if not has_room(stack, child):
        return False
    if in_one_word:
        for column in range(0, child["width"], LANES):
            store(stack.words, child["table"] + column, load(stack.marks, child["live"] + column))
    else:
        _rename(stack, child, crosses)
        if child["stride"]:
            _write_bits(stack, child, table, extent)
        else:
            _write_lists(stack, child, table, extent)
    extend_intent(settings, stack, parent, child, added)
    return True


@inline_kernel
def _gather(stack: Stack, table: SparseTable, extent: Array) -> int:
    """Copy the crosses of some rows to `cells` and `owners`. Returns their number."""
    count, last = 0, len(extent) - 1
    for new in range(len(extent)):
        prefetch(table.offsets, extent[np.uint64(min(new + 2 * _AHEAD, last))])
        ahead = table.offsets[np.uint32(extent[np.uint64(min(new + _AHEAD, last))])]
        prefetch(table.cells, ahead)
        prefetch(table.cells, ahead + 2 * LANES)
        row = np.uint32(extent[new])
        start = table.offsets[row]
        size, at = table.offsets[row + np.uint32(1)] - start, 0
        while True:
            for lane in range(0, SLACK, LANES):
                store(stack.cells, count + at + lane, load(table.cells, start + at + lane))
                store(stack.owners, count + at + lane, repeated(new))
            at += SLACK
            if at >= size:
                break
        count += size
    return count


@inline_kernel
def _tally(
    settings: Settings, stack: Stack, child: Node, table: SparseTable, extent: Array, crosses: int, in_one_word: bool
) -> Integer:
    """Give each column the bit set of its rows; or else their number (low half) and weight. Returns the top weight."""
    cells, owners, tallies = span(stack.cells, 0, crosses), span(stack.owners, 0, crosses), stack.tallies
    groups = (len(table.columns) + 63) >> 6
    if crosses < 4 * groups:
        for column in cells:
            stack.touched[np.uint32(column >> 6)] = 1
    else:
        for group in range(0, groups, LANES):
            store(stack.touched, group, repeated(1))
        store(stack.touched, groups, repeated(0))
    support, heaviest = np.int64(len(extent)), np.int64(1)
    if in_one_word:
        for i in range(crosses):
            tallies[np.uint32(cells[i])] |= bit(owners[i])
    elif not settings.weighted:
        for column in cells:
            tallies[np.uint32(column)] += 1 << 32 | 1
    else:
        support = np.int64(0)
        for new, row in enumerate(extent):
            weight = np.int64(table.weights[np.uint32(row)])
            support, heaviest, stack.row_words[new] = support + weight, max(heaviest, weight), weight << 32 | 1
        for i in range(crosses):
            tallies[np.uint32(cells[i])] += stack.row_words[np.uint32(owners[i])]
    child["support"] = support
    return heaviest


@inline_kernel
def _keep_live(
    settings: Settings, stack: Stack, child: Node, step: int, table: SparseTable, rows: int, in_one_word: bool
) -> int:
    """Sort the frequent columns into live and added to the intent. Returns how many are added.

    `spare` then gives each live column's old place.
    """
    width, live = len(table.columns), child["live"]
    kept = added = first = crosses = 0
    for start in range(0, (width + 63) >> 6, LANES):
        groups = above(load(stack.touched, start), repeated(0))
        while groups:
            group = start + lowest(groups)
            groups &= groups - 1
            tallies = span(stack.tallies, 64 * group, 64)
            frequent = _frequent(tallies, settings.min_support, in_one_word)
            while frequent:
                old, tally = 64 * group + lowest(frequent), tallies[lowest(frequent)]
                frequent &= frequent - 1
                size, at = popcount(tally) if in_one_word else tally & 0xFFFFFFFF, np.uint64(live + kept)
                stack.columns[at] = stack.added[np.uint64(added)] = table.columns[np.uint64(old)]
                stack.sizes[at], stack.marks[at], stack.spare[np.uint64(kept)] = size, tally, old
                kept += size != rows
                first += (size != rows) & (old < step)
                crosses += size * (size != rows)
                added += size == rows
            for lane in range(0, 64, LANES):
                store(tallies, lane, repeated(0))
            stack.touched[np.uint64(group)] = 0
    child["width"], child["first"], child["crosses"] = kept, first, crosses
    return added


@inline_kernel
def _frequent(tallies: Array, min_support: int, in_one_word: bool) -> Word:
    frequent = np.int64(0)
    for lane in range(0, 64, LANES):
        if in_one_word:
            frequent |= above(popcounts(load(tallies, lane)), repeated(max(min_support - 1, 0))) << lane
        else:
            frequent |= above(load(tallies, lane), repeated(min_support << 32)) << lane
    return frequent


@inline_kernel
def _rename(stack: Stack, child: Node, crosses: int) -> None:
    """Keep only the gathered crosses of live columns, and give them their new places.

    Meanwhile `renamed` has 1 + each live column's new place, and 0 for the others.
    """
    olds, kept = span(stack.spare, 0, child["width"]), 0
    store(stack.cells, crosses, repeated(0))
    for new, old in enumerate(olds):
        stack.renamed[np.uint32(old)] = new + 1
    for i in range(0, crosses, LANES):
        places = gather(stack.renamed, load(stack.cells, i), ALL_LANES)
        live = above(places, repeated(0))
        store_chosen(stack.cells, kept, places + repeated(-1), live)
        store_chosen(stack.owners, kept, load(stack.owners, i), live)
        kept += popcount(live)
    for old in olds:
        stack.renamed[np.uint32(old)] = 0


@inline_kernel
def _write_bits(stack: Stack, child: Node, table: SparseTable, extent: Array) -> None:
    width, stride, marks = child["width"], child["stride"], span(stack.marks, child["live"], child["width"])
    words = span(stack.words, child["table"], (width + child["planes"]) * stride)
    words[:] = 0
    for column in range(width):
        marks[column] = stack.holders[np.uint64(child["live"] + column)] = 0
    for i in range(child["crosses"]):
        column, row = stack.cells[i], stack.owners[i]
        words[np.uint64(column * stride + (row >> 6))] |= bit(row)
        marks[np.uint32(column)] |= bit(row)
    for new in range(len(extent) if child["planes"] else 0):
        weight = table.weights[np.uint32(extent[new])]
        while weight:
            words[np.uint64((width + lowest(weight)) * stride + (new >> 6))] |= bit(new)
            weight &= weight - 1


@inline_kernel
def _write_lists(stack: Stack, child: Node, table: SparseTable, extent: Array) -> None:
    """Write the rows and the occurrences. Each row's last 64 columns, as a word, show which of those hold a column."""
    new_table, live, width, crosses = table_of(stack, child), child["live"], child["width"], child["crosses"]
    starts, marks, end = span(stack.starts, live, width), span(stack.marks, live, width), child["lists_end"] - crosses
    holders = span(stack.holders, live, width)
    for column in range(width):
        end += stack.sizes[np.uint64(live + column)]
        starts[column], marks[column], holders[column] = end, 0, -1
    word, last, common = np.int64(0), -1, max(width - 64, 0)
    for i in range(crosses):
        column, row = stack.cells[i], stack.owners[i]
        word = (word if row == last else 0) | np.int64(column >= common) << (column - common & 63)
        stack.row_words[np.uint32(row)], last = word, row
    new_table.offsets[:] = crosses
    for back in range(crosses):
        at = np.uint64(crosses - 1 - back)
        place, row = np.uint32(stack.cells[at]), stack.owners[at]
        new_table.cells[at], new_table.offsets[np.uint32(row)] = place, at
        starts[place] = start = starts[place] - 1
        stack.lists[np.uint64(start)] = row
        marks[place] |= bit(row)
        holders[place] &= stack.row_words[np.uint32(row)]
    start = crosses
    for back in range(len(extent)):
        row = np.uint64(len(extent) - 1 - back)
        new_table.offsets[row] = start = min(start, new_table.offsets[row])  # A row with no cross has none yet.
        new_table.weights[row] = table.weights[np.uint32(extent[row])]


@inline_kernel
def classify_sparse(settings: Settings, stack: Stack, node: Node) -> None:
    """Find the covers, and the steps that are canonical, as `classify_dense` does.

    The last 64 columns are the commonest, and so the likeliest holders. Which of them hold a column is known already.
    Any other holder is in the column's first row, and its mark holds the column's.
    """
    table, live, width = table_of(stack, node), node["live"], node["width"]
    sizes, marks, common = span(stack.sizes, live, width), span(stack.marks, live, width), max(width - 64, 0)
    covers = 0
    for column in range(width):
        rows, count, shared = occurrences(stack, node, column), 0, stack.holders[np.uint64(live + column)]
        for other in _row(table, rows[0]):
            stack.added[np.uint64(count)] = other
            at = np.uint32(other)
            count += (other < common) & (marks[column] & ~marks[at] == 0) & (sizes[at] >= sizes[column])
        if count > (column < common):
            count = _in_all_rows(stack, table, rows, count, column < common)
        while shared:
            stack.added[np.uint64(count)] = common + lowest(shared)
            count += 1
            shared &= shared - 1
        key: Word = np.int64(0)
        is_cover = is_first = True
        for holder in span(stack.added, 0, count):
            key += settings.keys[np.uint32(table.columns[np.uint32(holder)])]
            is_first &= holder >= column
            is_cover &= sizes[np.uint32(holder)] == sizes[column]
        to = np.uint64(live + covers)
        stack.covers[to], stack.class_keys[to], stack.class_sizes[to] = column, key, count
        stack.canonical[np.uint64(live + column)] = is_first
        covers += is_cover & is_first
    node["covers"] = covers


@inline_kernel
def _in_all_rows(stack: Stack, table: SparseTable, rows: Array, count: int, sure: int) -> int:
    """Of the first `count` columns of `added`, keep those that all these rows have, as `sure` of them are known to."""
    holders, last_seen = stack.added, stack.spare
    for other in span(holders, 0, count):
        last_seen[np.uint32(other)] = 0
    for turn in range(1, len(rows)):
        if count == sure:
            break
        for other in _row(table, rows[turn]):
            last_seen[np.uint32(other)] = turn
        candidates, count = span(holders, 0, count), 0
        for other in candidates:
            holders[np.uint64(count)] = other
            count += last_seen[np.uint32(other)] == turn
    return count

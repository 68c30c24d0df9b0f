"""The sparse form, as in LCM: a list of live columns for each row, and of rows for each live column.

Uno, Kiyomi, Arimura: LCM ver. 2: Efficient mining algorithms for frequent/closed/maximal itemsets. FIMI 2004.
"""

from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import (
    LANES,
    Array,
    Integer,
    Word,
    bit,
    lanes_above,
    lanes_fuller,
    lowest,
    popcount,
    prefetch,
    span,
)
from fcagraph.core.kernel import inline_kernel, kernel, view_kernel
from fcagraph.mining.engine.stack import NO_STEP, Node, Settings, Stack, extend_intent, has_room

DENSE_FROM = 24  # A table with a cross in one cell of this many is quicker as bit sets.
_AHEAD = 6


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
    cells = span(lists, at + 2 * rows + 1, node["crosses"] + 1)
    return SparseTable(offsets, cells, weights, span(stack.columns, node["live"], node["width"]))


@view_kernel
def occurrences(stack: Stack, node: Node, column: int) -> Array:
    return span(_lists(stack, node), stack.marks[node["live"] + column], stack.sizes[node["live"] + column])


@view_kernel
def _row(table: SparseTable, row: int) -> Array:
    start = table.offsets[np.uint64(row)]
    return span(table.cells, start, table.offsets[np.uint64(row + 1)] - start)


@kernel
def project_sparse(
    settings: Settings, stack: Stack, parent: Node, child: Node, step: Integer, table: SparseTable, extent: Array
) -> bool:
    """Make the child with these rows of a table, in whichever form suits it. False if the stack lacks room."""
    child["width"], child["words_end"], child["lists_end"] = len(table.columns), 0, 0
    if not has_room(stack, child):
        return False
    in_one_word = len(extent) <= 64 and not settings.weighted
    heaviest = _tally(stack, child, table, extent, in_one_word)
    added = _keep_live(settings, stack, child, step, table, len(extent), in_one_word)
    child["rows"], child["words_end"] = len(extent), parent["words_end"]
    child["lists_end"] = child["intent"] + parent["intent_size"] + added
    dense = len(extent) <= 64 or child["crosses"] * DENSE_FROM >= child["width"] * len(extent)
    if dense:
        child["stride"], child["planes"], child["table"] = (len(extent) + 63) >> 6, 0, child["words_end"]
        while settings.weighted and (heaviest | 1) >> child["planes"]:
            child["planes"] += 1
        child["words_end"] += (child["width"] + child["planes"] + 1) * child["stride"]
    else:
        child["stride"], child["table"] = 0, child["lists_end"]
        child["lists_end"] += 2 * (len(extent) + child["crosses"] + 1)
    if not has_room(stack, child):
        return False
    if in_one_word:
        for column in range(child["width"]):
            stack.words[np.uint64(child["table"] + column)] = stack.marks[np.uint64(child["live"] + column)]
    else:
        _write(stack, child, table, extent)
    extend_intent(settings, stack, parent, child, added)
    return True


@inline_kernel
def _tally(stack: Stack, child: Node, table: SparseTable, extent: Array, in_one_word: bool) -> Integer:
    """Give each column the bit set of its rows; or else their number (low half) and weight. Returns the top weight."""
    if in_one_word:
        for new, row in enumerate(extent):
            for column in _row(table, row):
                stack.tallies[np.uint32(column)] |= bit(new)
                stack.touched[np.uint32(column >> 6)] = 1
        child["support"] = len(extent)
        return 1
    support = heaviest = np.int64(0)
    for new, row in enumerate(extent):
        prefetch(table.cells, table.offsets[np.uint32(extent[min(new + _AHEAD, len(extent) - 1)])])
        weight = np.int64(table.weights[np.uint32(row)])
        support, heaviest = support + weight, max(heaviest, weight)
        for column in _row(table, row):
            stack.tallies[np.uint32(column)] += weight << 32 | 1
            stack.touched[np.uint32(column >> 6)] = 1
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
        groups = lanes_above(stack.touched, start, 0)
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
            tallies[:], stack.touched[group] = 0, 0
    child["width"], child["first"], child["crosses"] = kept, first, crosses
    return added


@inline_kernel
def _frequent(tallies: Array, min_support: int, in_one_word: bool) -> Word:
    frequent = np.int64(0)
    for lane in range(0, 64, LANES):
        if in_one_word:
            frequent |= lanes_fuller(tallies, lane, max(min_support - 1, 0)) << lane
        else:
            frequent |= lanes_above(tallies, lane, min_support << 32) << lane
    return frequent


@inline_kernel
def _write(stack: Stack, child: Node, table: SparseTable, extent: Array) -> None:
    """Meanwhile `renamed` gives 1 + each live column's new place, and 0 for the others."""
    olds = span(stack.spare, 0, child["width"])
    for new, old in enumerate(olds):
        stack.renamed[np.uint32(old)] = new + 1
    if child["stride"]:
        _write_bits(stack, child, table, extent)
    else:
        _write_lists(stack, child, table, extent)
    for old in olds:
        stack.renamed[np.uint32(old)] = 0


@inline_kernel
def _write_bits(stack: Stack, child: Node, table: SparseTable, extent: Array) -> None:
    """The bits of columns that are not live go to a spare bit set before the table, which saves a test for each."""
    width, stride = child["width"], child["stride"]
    words = span(stack.words, child["table"], (width + child["planes"] + 1) * stride)
    words[:] = 0
    for new, row in enumerate(extent):
        for column in _row(table, row):
            words[np.uint64(stack.renamed[np.uint32(column)] * stride + (new >> 6))] |= bit(new)
        weight = table.weights[row] if child["planes"] else 0
        while weight:
            words[(1 + width + lowest(weight)) * stride + (new >> 6)] |= bit(new)
            weight &= weight - 1
    child["table"] += stride
    for column in range(width):
        mark = np.int64(0)
        for word in span(words, (1 + column) * stride, stride):
            mark |= word
        stack.marks[child["live"] + column] = mark


@inline_kernel
def _write_lists(stack: Stack, child: Node, table: SparseTable, extent: Array) -> None:
    new_table, filled = table_of(stack, child), 0
    for new, row in enumerate(extent):
        new_table.offsets[new], new_table.weights[new] = filled, table.weights[row]
        for column in _row(table, row):
            new_table.cells[np.uint64(filled)] = place = stack.renamed[np.uint32(column)] - 1
            filled += place >= 0
    new_table.offsets[len(extent)] = filled

    starts, end = span(stack.marks, child["live"], child["width"]), child["lists_end"] - child["crosses"]
    for column in range(len(starts)):
        starts[column] = end = end + stack.sizes[child["live"] + column]
    for new in range(len(extent) - 1, -1, -1):
        for column in _row(new_table, new):
            starts[np.uint32(column)] = start = starts[np.uint32(column)] - 1
            stack.lists[np.uint64(start)] = new


@kernel
def classify_sparse(settings: Settings, stack: Stack, node: Node) -> None:
    """The columns that hold a column are those common to its rows. Few rows usually show that there is none."""
    table, live = table_of(stack, node), node["live"]
    sizes = span(stack.sizes, live, node["width"])
    node["covers"] = 0
    for column in range(node["width"]):
        key: Word = np.int64(0)
        members, is_cover, canonical = 0, True, True
        for holder in _holders(stack, table, sizes, column, occurrences(stack, node, column)):
            key += settings.keys[table.columns[holder]]
            members += 1
            canonical &= holder >= column
            is_cover &= sizes[holder] == sizes[column]
        stack.class_keys[live + column], stack.canonical[live + column] = key, canonical
        stack.class_sizes[live + column], stack.covers[live + node["covers"]] = members, column
        node["covers"] += is_cover & canonical


@view_kernel
def _holders(stack: Stack, table: SparseTable, sizes: Array, column: int, rows: Array) -> Array:
    """The columns that all these rows have, `column` among them."""
    holders, last_seen, count = stack.added, stack.spare, 0
    for other in _row(table, rows[0]):
        holders[count], last_seen[np.uint32(other)] = other, 0
        count += sizes[np.uint32(other)] >= sizes[column]
    for turn in range(1, len(rows)):
        if count == 1:
            break
        for other in _row(table, rows[turn]):
            last_seen[np.uint32(other)] = turn
        candidates, count = span(holders, 0, count), 0
        for other in candidates:
            holders[count] = other
            count += last_seen[np.uint32(other)] == turn
    return span(holders, 0, count)

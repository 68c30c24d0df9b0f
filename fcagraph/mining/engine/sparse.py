"""The sparse form, as in LCM: a list of live columns for each row, and of rows for each live column.

Uno, Kiyomi, Arimura: LCM ver. 2: Efficient mining algorithms for frequent/closed/maximal itemsets. FIMI 2004.
"""

from typing import NamedTuple

import numpy as np

from fcagraph.bits import Array, bit, lowest, span
from fcagraph.kernel import inline_kernel, kernel, view_kernel
from fcagraph.mining.engine.stack import Node, Rules, Stack, drain, extend_intent, has_room

DENSE_FROM = 24  # A table with a cross in one cell of this many is quicker as bit sets.


class Table(NamedTuple):
    """Row r has the live columns `cells[offsets[r]:offsets[r + 1]]`. Live column c is `columns[c]` of the context."""

    offsets: Array
    cells: Array
    weights: Array
    columns: Array


@inline_kernel
def table_of(stack: Stack, node: Node) -> Table:
    at, rows = node["table"], node["rows"]
    offsets, weights = span(stack.lists, at, rows + 1), span(stack.lists, at + rows + 1, rows)
    cells = span(stack.lists, at + 2 * rows + 1, node["crosses"] + 1)
    return Table(offsets, cells, weights, span(stack.columns, node["live"], node["width"]))


@view_kernel
def occurrences(stack: Stack, node: Node, column: int) -> Array:
    return span(stack.lists, stack.marks[node["live"] + column], stack.sizes[node["live"] + column])


@view_kernel
def _row(table: Table, row: int) -> Array:
    start = table.offsets[np.uint64(row)]
    return span(table.cells, start, table.offsets[np.uint64(row + 1)] - start)


@kernel
def project_sparse(
    rules: Rules, stack: Stack, parent: Node, child: Node, step: int, table: Table, extent: Array
) -> bool:
    """Make the child with these rows of a table, in whichever form suits it. False if the stack lacks room."""
    child["width"], child["words_end"], child["lists_end"] = len(table.columns), 0, 0
    if not has_room(stack, child):
        return False
    heaviest = _tally(stack, child, table, extent)
    added = _keep_live(rules, stack, child, step, table, len(extent))
    child["rows"], child["words_end"] = len(extent), parent["words_end"]
    child["lists_end"] = child["intent"] + parent["intent_size"] + added
    dense = len(extent) <= 64 or child["crosses"] * DENSE_FROM >= child["width"] * len(extent)
    if dense:
        child["stride"], child["planes"], child["table"] = (len(extent) + 63) >> 6, 0, child["words_end"]
        while rules.weighted and (heaviest | 1) >> child["planes"]:
            child["planes"] += 1
        child["words_end"] += (child["width"] + child["planes"] + 1) * child["stride"]
    else:
        child["stride"], child["table"] = 0, child["lists_end"]
        child["lists_end"] += 2 * (len(extent) + child["crosses"] + 1)
    if not has_room(stack, child):
        return False
    if dense:
        _write_bits(stack, child, table, extent)
    else:
        _write_lists(stack, child, table, extent)
    extend_intent(rules, stack, parent, child, added)
    return True


@inline_kernel
def _tally(stack: Stack, child: Node, table: Table, extent: Array) -> int:
    """Sum each column's rows (low half of its tally) and their weights (high half). Returns the largest weight."""
    support = heaviest = 0
    for row in extent:
        weight = np.int64(table.weights[row])
        support, heaviest = support + weight, max(heaviest, weight)  # type: ignore[assignment, call-overload]
        for column in _row(table, row):
            stack.tallies[np.uint32(column)] += weight << 32 | 1
    if len(table.columns) < 8 * len(extent):
        for column in range(len(table.columns)):
            stack.touched[column >> 6] |= bit(column) if stack.tallies[column] else 0
    else:
        for row in extent:
            for column in _row(table, row):
                stack.touched[np.uint32(column >> 6)] |= bit(column)
    child["support"] = support
    return heaviest


@inline_kernel
def _keep_live(rules: Rules, stack: Stack, child: Node, step: int, table: Table, rows: int) -> int:
    """Sort the tallied columns into live, added to the intent, and rare. Returns how many are added.

    `renamed` then gives 1 + each live column's new place, and 0 for the others.
    """
    width = len(table.columns)
    columns, sizes = span(stack.columns, child["live"], width), span(stack.sizes, child["live"], width)
    kept = added = first = crosses = 0
    for old in span(columns, 0, drain(span(stack.touched, 0, (width + 63) >> 6), columns)):
        size, support = stack.tallies[old] & 0xFFFFFFFF, stack.tallies[old] >> 32
        live = np.int64((support >= rules.min_support) & (size != rows))
        columns[kept] = stack.added[added] = table.columns[old]
        sizes[kept] = size
        kept += live  # type: ignore[assignment]
        stack.tallies[old], stack.renamed[old] = 0, kept * live
        first += live & (old < step)
        crosses += live * size
        added += size == rows
    child["width"], child["first"], child["crosses"] = kept, first, crosses
    return added


@inline_kernel
def _write_bits(stack: Stack, child: Node, table: Table, extent: Array) -> None:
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
def _write_lists(stack: Stack, child: Node, table: Table, extent: Array) -> None:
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
def classify_sparse(rules: Rules, stack: Stack, node: Node) -> None:
    """The columns that hold a column are those common to its rows. Few rows usually show that there is none."""
    table, live = table_of(stack, node), node["live"]
    sizes = span(stack.sizes, live, node["width"])
    for column in range(node["width"]):
        key, members, is_cover, canonical = np.int64(0), 0, True, True
        for holder in _holders(stack, table, sizes, column, occurrences(stack, node, column)):
            key += rules.keys[table.columns[holder]]
            members += 1
            canonical &= holder >= column
            is_cover &= sizes[holder] == sizes[column]
        stack.class_keys[live + column], stack.canonical[live + column] = key, canonical
        stack.class_sizes[live + column] = members if is_cover and canonical else 0


@view_kernel
def _holders(stack: Stack, table: Table, sizes: Array, column: int, rows: Array) -> Array:
    """The columns that all these rows have, `column` among them."""
    holders, last_seen, count = stack.added, stack.renamed, 0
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

"""Close-by-One, finding each concept's covers on the way.

Kuznetsov: A fast algorithm for computing all intersections of objects in a finite semilattice, 1993.

Within a concept's extent, a live column that no other strictly holds leads to a cover, and the cover's intent is the
concept's own plus the columns equal to that one. So the cover's *key*, a sum of one random word for each column of its
intent, is known without visiting it. `keys.py` turns keys into concepts.

A concept is named by a *path*: the live column taken at each node from the top down.
"""

from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import LANES, Array, by_reference, load, repeated, span, store
from fcagraph.core.kernel import inline_kernel, kernel
from fcagraph.mining.engine.dense import project_dense
from fcagraph.mining.engine.inclusion import classify_dense
from fcagraph.mining.engine.sparse import classify_sparse, occurrences, project_sparse, table_of
from fcagraph.mining.engine.stack import NO_STEP, TOP_LEVEL, Node, Settings, Stack, has_room
from fcagraph.mining.engine.wide import WIDE, classify_wide

BOTTOM = -2  # The step to the concept that has every column and no row.

DONE, PAUSED, OUTPUT_FULL, STACK_FULL = range(4)

# The places in a `cursor` array.
LEVEL = 0  # The deepest node of the stack that is valid.
BASE = 1  # The level of the node whose subtree is being searched.
CONCEPTS, MEMBERS, CHILDREN = 2, 3, 4  # How much of the output is filled.
WORK = 5  # Steps taken so far.
VISITED = 6  # Paths done so far.
CURSOR_SIZE = 7


class FoundConcepts(NamedTuple):
    """Concepts in the order found, each with its intent and the keys of its children."""

    keys: Array
    supports: Array
    intent_sizes: Array
    child_counts: Array
    intents: Array
    children: Array
    leads: Array
    """If not empty, for each cover: the step to the child, that step's column, and how many columns the child adds."""


@kernel
def advance_dense(settings: Settings, stack: Stack, cursor: Array, paths: Array, out: FoundConcepts, quota: int) -> int:
    """`_advance` under a dense top. No table there is sparse, so there is half as much to compile."""
    return _advance(by_reference(settings), by_reference(stack), cursor, paths, by_reference(out), quota, None)


@kernel
def advance_sparse(
    settings: Settings, stack: Stack, cursor: Array, paths: Array, out: FoundConcepts, quota: int
) -> int:
    """`_advance` with tables of both forms."""
    return _advance(by_reference(settings), by_reference(stack), cursor, paths, by_reference(out), quota, True)


@inline_kernel
def _advance(
    settings: Settings, stack: Stack, cursor: Array, paths: Array, out: FoundConcepts, quota: int, sparse: bool | None
) -> int:
    """Go on with a task for about `quota` steps. Whatever stops it, calling again carries on from there.

    The task is to record the concept at the end of each path, or, if `cursor[BASE]` is set, the concepts under the
    one at the end of the only path. Both are in one loop so that the work on a node is compiled once, and inline.
    Where `sparse` is None, Numba leaves out the branches for sparse tables.
    """
    quota += cursor[WORK]
    while cursor[WORK] < quota:
        on_path = cursor[VISITED] < len(paths)
        if on_path:
            level, step = _next_on_path(stack, cursor, paths[cursor[VISITED]])
        else:
            level, step = _next_in_tree(stack, cursor)
            if level < cursor[BASE] or cursor[BASE] == 0:
                return DONE
        if step != NO_STEP:
            cursor[LEVEL] = level
            if level + 2 >= len(stack.nodes) or not _descend(
                settings, stack, stack.nodes[level], stack.nodes[level + 1], step, sparse
            ):
                return STACK_FULL
            cursor[WORK] += _cost(stack, stack.nodes[level], step)
            level += 1
            if on_path:
                cursor[LEVEL] = level
                continue
        node = stack.nodes[level]
        if node["covers"] < 0:
            if sparse is not None and not node["stride"]:
                classify_sparse(settings, stack, node)
            elif node["stride"] == 1 and node["width"] > WIDE:
                classify_wide(settings, stack, node)
            else:
                classify_dense(settings, stack, node, cursor[BASE] > 0)
        cursor[WORK] += 32 + node["width"] * (8 + node["width"] // LANES)
        if not (on_path and cursor[BASE]) and not _record(settings, stack, node, cursor, out):
            return OUTPUT_FULL
        cursor[LEVEL] = level
        if on_path:
            cursor[VISITED] += 1
            if cursor[BASE]:
                return PAUSED  # The caller now sets which of the node's children are its task.
            node["covers"] = -1  # Another task may want more.
        else:
            stack.nodes[level - 1]["next"] = step
            node["next"], node["stop"] = node["width"], node["first"]
    return PAUSED


@inline_kernel
def _next_on_path(stack: Stack, cursor: Array, path: Array) -> tuple[int, int]:
    """The level at which the stack leaves a path, and the step to take there; `NO_STEP` at the path's end."""
    level = TOP_LEVEL
    for step in path:
        if step != NO_STEP:
            if level == cursor[LEVEL] or stack.nodes[level + 1]["step"] != step:
                return level, step
            level += 1
    return level, NO_STEP


@inline_kernel
def _next_in_tree(stack: Stack, cursor: Array) -> tuple[int, int]:
    """The deepest level with a canonical column still to take, and that column."""
    level = cursor[LEVEL]
    while level >= cursor[BASE] > 0:
        node = stack.nodes[level]
        canonical = span(stack.canonical, node["live"], node["width"])
        for step in range(node["next"] - 1, node["stop"] - 1, -1):
            if canonical[np.uint64(step)]:
                return level, step
        level -= 1
    return level, NO_STEP


@inline_kernel
def _descend(settings: Settings, stack: Stack, parent: Node, child: Node, step: int, sparse: bool | None) -> bool:
    child["step"], child["covers"], child["folded"], parent["folded"] = step, -1, 0, 0
    child["live"], child["intent"] = parent["live"] + parent["width"], parent["lists_end"]
    if step == BOTTOM:
        return _open_bottom(settings, stack, parent, child)
    if sparse is not None and not parent["stride"]:
        rows = occurrences(stack, parent, step)
        return project_sparse(settings, stack, parent, child, step, table_of(stack, parent), rows)
    return project_dense(settings, stack, parent, child, step)


@inline_kernel
def _cost(stack: Stack, parent: Node, step: int) -> int:
    """About how many steps it took to descend."""
    return parent["width"] * parent["stride"] if parent["stride"] else 32 * stack.sizes[parent["live"] + max(step, 0)]


@inline_kernel
def _open_bottom(settings: Settings, stack: Stack, parent: Node, child: Node) -> bool:
    child["key"], child["intent_size"] = settings.whole_key, len(settings.keys)
    child["support"] = child["width"] = child["first"] = 0
    child["stride"], child["words_end"], child["lists_end"] = (
        1,
        parent["words_end"],
        child["intent"] + len(settings.keys),
    )
    if not has_room(stack, child):
        return False
    for column in range(len(settings.keys)):
        stack.lists[child["intent"] + column] = column
    return True


@inline_kernel
def _record(settings: Settings, stack: Stack, node: Node, cursor: Array, out: FoundConcepts) -> bool:
    concept, size, width = cursor[CONCEPTS], node["intent_size"], node["width"]
    if (
        concept == len(out.keys)
        or cursor[MEMBERS] + size + LANES > len(out.intents)
        or cursor[CHILDREN] + width + LANES > len(out.children)
    ):
        return False
    count, key, members, covers = node["covers"], node["key"], cursor[MEMBERS], cursor[CHILDREN]
    for i in range(0, size, LANES):
        store(out.intents, members + i, load(stack.lists, node["intent"] + i))
    for i in range(0, count, LANES):
        store(out.children, covers + i, load(stack.class_keys, node["live"] + i) + repeated(key))
    # With no live column and no least support, the one child is the bottom.
    if width == 0 and settings.min_support == 0 and size < len(settings.keys):
        out.children[covers], count = settings.whole_key, 1
    if len(out.leads) and count:
        _record_leads(settings, stack, node, out.leads, cursor[CHILDREN])
    out.keys[concept], out.supports[concept] = key, node["support"]
    out.intent_sizes[concept], out.child_counts[concept] = size, count
    cursor[CONCEPTS] += 1
    cursor[MEMBERS] += size
    cursor[CHILDREN] += count
    return True


@inline_kernel
def _record_leads(settings: Settings, stack: Stack, node: Node, leads: Array, at: int) -> None:
    leads[at, 0], leads[at, 1], leads[at, 2] = BOTTOM, 0, len(settings.keys) - node["intent_size"]
    for i, step in enumerate(span(stack.covers, node["live"], node["covers"])):
        leads[at + i, 0], leads[at + i, 1], leads[at + i, 2] = (
            step,
            stack.columns[node["live"] + step],
            stack.class_sizes[node["live"] + i],
        )

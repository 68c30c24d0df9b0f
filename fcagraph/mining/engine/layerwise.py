"""`--max-layer`: the search goes breadth-first, since a concept's layer says nothing about its place in the tree.

Here a cover's key need not belong to a concept that is found, so a match in the key table proves nothing. Each cover
that is kept is therefore checked against the intents.
"""

import numpy as np

from fcagraph.core.bits import Array, span
from fcagraph.core.kernel import kernel
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.mining.engine.budget import Budget
from fcagraph.mining.engine.keys import Collision, KeyTable
from fcagraph.mining.engine.search import BOTTOM, FoundConcepts
from fcagraph.mining.engine.searcher import Searcher
from fcagraph.mining.engine.threads import Threads
from fcagraph.model.problem import Terms

_BATCH = 1 << 12


def top_layers(
    first: Searcher, threads: Threads, required: Terms, max_layer: int, budget: Budget
) -> tuple[Sets, Array, Sets]:
    """The intents, supports and children of layers 0 to `max_layer`."""
    searchers = [Searcher(first.plan, with_leads=True) for _ in range(threads.size)]
    budget.copies = 4
    paths = first.highest(required)
    keys = [part.keys for part in first.visit(paths) if part]
    parts: list[FoundConcepts] = []
    for layer in range(max_layer + 1):
        found = _visit(searchers, threads, paths, budget, KeyTable.of_concepts(keys) if layer == max_layer else None)
        parts += found
        if layer == max_layer or not found:
            break
        table = KeyTable.of_concepts(keys, spare=sum(len(part.children) for part in found))
        paths, new_keys = _next_layer(table, paths, joined(found))
        keys.append(new_keys)
        for part in found:
            table.look_up(part.children)
    whole = joined(parts)
    intents = Sets(offsets_of(whole.intent_sizes), whole.intents)
    parents = np.repeat(np.arange(len(intents)), whole.child_counts)
    check_covers(intents, parents, intents, whole.children, whole.leads)
    return intents, whole.supports, Sets(offsets_of(whole.child_counts), whole.children)


def joined(parts: list[FoundConcepts]) -> FoundConcepts:
    keys, numbers = np.empty(0, np.int64), np.empty(0, np.int32)
    empty = FoundConcepts(keys, numbers, numbers, numbers, numbers, keys, numbers.reshape(0, 3))
    return FoundConcepts(*map(np.concatenate, zip(empty, *parts, strict=True)))


def _visit(
    searchers: list[Searcher], threads: Threads, paths: Array, budget: Budget, last: KeyTable | None
) -> list[FoundConcepts]:
    """The concepts at the ends of the paths. In the last layer, only the covers to concepts in `last` are kept."""
    size = min(_BATCH, 16 + len(paths) // (4 * threads.size))  # Some batches for each thread, and none tiny.

    def visit(start: int) -> list[FoundConcepts]:
        searcher, parts = searchers.pop(), []
        for part in searcher.visit(paths[start : start + size]):
            if threads.stopped:
                break
            if part:
                parts.append(_known_children(part, last) if last else part)
            budget.charge(parts[-1] if part else None)
        searchers.append(searcher)
        return parts

    return [part for parts in threads.map(visit, range(0, len(paths), size)) for part in parts]


def _known_children(part: FoundConcepts, table: KeyTable) -> FoundConcepts:
    table.look_up(part.children)
    known = np.flatnonzero(part.children >= 0)
    counts = np.diff(np.searchsorted(known, offsets_of(part.child_counts))).astype(np.int32)
    return part._replace(child_counts=counts, children=part.children[known], leads=part.leads.take(known, axis=0))


def _next_layer(table: KeyTable, paths: Array, layer: FoundConcepts) -> tuple[Array, Array]:
    """Paths and keys of the children that are new to the table, which takes them in."""
    known, numbers = table.count, layer.children.copy()
    table.add(numbers)
    firsts = np.flatnonzero(numbers > np.maximum.accumulate(np.concatenate([[known - 1], numbers[:-1]])))
    parents = np.searchsorted(offsets_of(layer.child_counts), firsts, "right") - 1
    return np.hstack([paths.take(parents, axis=0), layer.leads.take(firsts, axis=0)[:, :1]]), layer.children[firsts]


def check_covers(uppers: Sets, parents: Array, lowers: Sets, children: Array, leads: Array) -> None:
    """Raise `Collision` unless each child is the one that its lead describes."""
    steps = len(children) * (1 + len(lowers.members) // max(len(lowers), 1))
    if not _all_match.sized(steps)(
        uppers.offsets, uppers.members, parents, lowers.offsets, lowers.members, children, leads
    ):
        raise Collision


@kernel
def _all_match(
    upper_offsets: Array,
    uppers: Array,
    parents: Array,
    lower_offsets: Array,
    lowers: Array,
    children: Array,
    leads: Array,
) -> bool:
    """An intent that holds the parent's and the lead's column holds the child's. If it is no larger, it is that."""
    for cover in range(len(children)):
        parent, child = parents[cover], children[cover]
        upper = span(uppers, upper_offsets[parent], upper_offsets[parent + 1] - upper_offsets[parent])
        lower = span(lowers, lower_offsets[child], lower_offsets[child + 1] - lower_offsets[child])
        matched, has_column = 0, leads[cover, 0] == BOTTOM
        for column in lower:
            has_column |= column == leads[cover, 1]
            if matched < len(upper):
                matched += upper[matched] == column
        if matched < len(upper) or not has_column or len(lower) != len(upper) + leads[cover, 2]:
            return False
    return True

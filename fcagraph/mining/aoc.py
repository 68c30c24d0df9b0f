"""The AOC-poset: the object and attribute concepts alone, with the covers of their own order.

Its intents are known from the start, so the work is to find which contain which. The intents that contain one are found
by narrowing a list, column by column and rarest first. Neighbours in lectic order start with the same columns, and so
share those lists, as in Jampani and Pudi's PRETTI join (Using prefix-trees for efficiently computing set joins, 2005).
"""

from typing import NamedTuple

import numpy as np

from fcagraph.core.batches import BATCH_STEPS
from fcagraph.core.bits import Array, Integer, span
from fcagraph.core.intersections import holds
from fcagraph.core.kernel import kernel, view_kernel
from fcagraph.core.keywords import option
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import progress
from fcagraph.core.sets import Sets
from fcagraph.mining.numbering import Run, assemble, lectic_order, levels_of, number
from fcagraph.model.labelling import Labels
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem, satisfying

_MARKED_COLUMNS = 256  # The commonest columns are looked up in a bit set, and the others by bisection.


class _Candidates(NamedTuple):
    """Distinct sets of columns in lectic order, each column given by its rank. A set comes after its subsets."""

    offsets: Array
    columns: Array
    holder_offsets: Array
    holders: Array
    """For each column, the sets that hold it."""
    marks: Array
    """For each set, a bit set of its columns from `first_marked` on."""
    first_marked: int
    closures: Array
    """For each column, the place of its attribute concept's intent, or -1."""
    weights: Array
    """How many objects have exactly this row."""
    kept: Array
    """Marks the concepts. The other sets only add to supports."""


class _Lists(NamedTuple):
    """List k has the sets that hold `taken[1:k + 1]`, in `places[ends[k]:ends[k + 1]]`. List 0 has every set."""

    places: Array
    ends: Array
    taken: Array
    implied: Array
    """For each column, the last set in which a column that was taken had it in its closure."""
    passed: Array
    """For each set, the last one that it was seen to lie below by way of a third."""


class _Covers(NamedTuple):
    """The children of concept c are `children[ends[c + 1]:ends[c]]`, since the last concept comes first."""

    supports: Array
    ends: Array
    children: Array


def build(problem: Problem) -> Lattice:
    """The AOC-poset, less what `--ignore`, `--min-support` and `--max-layer` leave out."""
    progress("Ordering the object and attribute concepts")
    intents, candidates = _candidates(problem)
    covers = _covers(candidates, problem.min_support)
    kept = np.flatnonzero(candidates.kept)
    if len(kept) < len(intents):
        intents = intents.take(kept)
    children = (np.cumsum(candidates.kept) - 1)[covers.children[: covers.ends[0]][::-1]]
    counts = (covers.ends[:-1] - covers.ends[1:])[kept].astype(np.int32)
    run = Run(covers.supports[kept], intents.sizes.astype(np.int32), intents.members, counts, children)
    poset = number(problem, [run], levels_of([run]))
    if problem.options.max_layer is None:
        return poset
    count, pairs = int(np.count_nonzero(poset.layers <= problem.options.max_layer)), poset.covers
    return assemble(problem, poset.intents.span(0, count), poset.supports[:count], pairs[(pairs < count).all(axis=1)])


def _candidates(problem: Problem) -> tuple[Sets, _Candidates]:
    """The intents of the objects and the columns, and the rows that supports count, as they are and by rank."""
    labels, rows, ranks = Labels(problem), problem.rows, problem.ranks
    columns, numbers, closures = labels.of_columns
    used, numbers = np.unique(numbers, return_inverse=True)
    objects = len(problem.context.objects)
    # An object's row is its intent, except on a table with degrees.
    apart = [rows.sets.span(0, objects)] if problem.kind == Kind.FUZZY else []
    given = Sets.joined([closures.take(used), labels.of_objects, *apart])
    require_memory(48 * len(given.members), "The AOC-poset", "Use fewer objects.")
    firsts, copies = given.distinct()
    order = lectic_order(given.take(firsts), ranks)
    intents, places = given.take(firsts[order]), np.argsort(order)[copies]

    ranked = intents.renumbered(ranks)
    holders, first_marked = ranked.transposed(rows.width), max(0, rows.width - _MARKED_COLUMNS)
    marked = ranked.where(ranked.members >= first_marked) if first_marked else ranked
    marks = Sets(marked.offsets, marked.members - np.int32(first_marked)).to_words(rows.width - first_marked)
    column_places = np.full(rows.width, -1, np.int64)
    column_places[ranks[columns]] = places[numbers]
    kept = np.zeros(len(intents), bool)
    kept[places[: len(used) + objects]] = True
    kept &= ~satisfying(intents, problem.forbidden)
    weights = np.bincount(places[len(places) - objects :], minlength=len(intents))
    return intents, _Candidates(
        ranked.offsets,
        ranked.members,
        holders.offsets,
        holders.members,
        marks,
        first_marked,
        column_places,
        weights,
        kept,
    )


def _covers(candidates: _Candidates, min_support: int) -> _Covers:
    count, width, crosses = len(candidates.kept), len(candidates.closures), len(candidates.columns)
    lists = _Lists(
        places=np.empty(count + crosses + 1, np.int32),
        ends=np.zeros(width + 3, np.int64),
        taken=np.full(width + 2, -1, np.int32),
        implied=np.full(width, -1, np.int32),
        passed=np.full(count, -1, np.int32),
    )
    lists.places[:count], lists.ends[1] = np.arange(count), count
    covers = _Covers(np.zeros(count, np.int32), np.zeros(count + 1, np.int64), np.empty(count + crosses, np.int32))
    left, link = count, _link.sized(crosses * 4 + count * count // 64)
    while left:
        if (filled := covers.ends[left]) + count > len(covers.children):
            require_memory(64 * int(filled), "Linking the AOC-poset", f"Raise {option('min_support')}.")
            covers = covers._replace(children=np.resize(covers.children, 2 * len(covers.children)))
        left = link(candidates, lists, covers, left, min_support, BATCH_STEPS)
    return covers


@kernel
def _link(candidates: _Candidates, lists: _Lists, covers: _Covers, left: int, min_support: int, quota: int) -> int:
    """Find supports and children, backwards from the set before `left`, for about `quota` steps. Returns what is left.

    The sets below a concept come in an order that puts each after its parents, and their children are known already.
    So one that no earlier concept among them has for a child is a child of this concept.
    """
    while left and quota > 0 and covers.ends[left] + len(candidates.kept) <= len(covers.children):
        left -= 1
        filled = covers.ends[left] = covers.ends[left + 1]
        if not candidates.kept[left]:
            continue
        level, steps = _narrow(candidates, lists, left)
        support: Integer = 0
        for below in span(lists.places, lists.ends[level], lists.ends[level + 1] - lists.ends[level]):
            support += candidates.weights[below]
            if below != left and candidates.kept[below]:
                covers.children[filled] = below
                filled += lists.passed[below] != left
                start = covers.ends[below + 1]
                for child in span(covers.children, start, covers.ends[below] - start):
                    lists.passed[child] = left
                steps += 1 + covers.ends[below] - start
        covers.supports[left], covers.ends[left], candidates.kept[left] = support, filled, support >= min_support
        quota -= steps
    return left


@kernel
def _narrow(candidates: _Candidates, lists: _Lists, place: int) -> tuple[int, int]:
    """Make the list of the sets that contain the one at a place. Returns its level, and the steps taken.

    A column in the closure of an earlier one narrows nothing, and nor does any once the set stands alone in its list.
    """
    level = steps = 0
    for column in _columns(candidates, place):
        if lists.ends[level + 1] - lists.ends[level] == 1:
            break
        if lists.implied[column] == place:
            continue
        if candidates.closures[column] >= 0:
            for implied in _columns(candidates, candidates.closures[column]):
                lists.implied[implied] = place
        level += 1
        if lists.taken[level] != column:
            lists.taken[level], lists.taken[level + 1] = column, -1
            steps += _keep_holders(candidates, lists, level, column)
    return level, steps


@kernel
def _keep_holders(candidates: _Candidates, lists: _Lists, level: int, column: Integer) -> int:
    """Make a level's list of those in the list before it that hold a column. Returns the steps taken."""
    end, start = lists.ends[level], candidates.holder_offsets[column]
    earlier = span(lists.places, lists.ends[level - 1], end - lists.ends[level - 1])
    if level == 1:
        earlier = span(candidates.holders, start, candidates.holder_offsets[column + 1] - start)
    mark = column - candidates.first_marked
    for place in earlier:
        lists.places[end] = place
        if level == 1:
            end += 1
        elif mark >= 0:
            end += candidates.marks[place, mark >> 6] >> (mark & 63) & 1
        else:
            end += holds(candidates.offsets, candidates.columns, place, column)
    lists.ends[level + 1] = end
    return len(earlier)


@view_kernel
def _columns(candidates: _Candidates, place: Integer) -> Array:
    start = candidates.offsets[place]
    return span(candidates.columns, start, candidates.offsets[place + 1] - start)

"""From concepts and covers to a `Lattice`: layers, depths and ids.

Ids run by layer, and within a layer in lectic order over `Problem.ranks`. That order depends on the intents alone, so
every method and every thread count gives the same ids. It also puts each concept after all its parents, so one pass
gives layers and depths.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from threading import get_ident
from typing import Any, NamedTuple

import numpy as np

from fcagraph.core.bits import LANES, Array, below, gather, load, span, store
from fcagraph.core.kernel import kernel
from fcagraph.core.sets import Sets, from_arrow, inverse, offsets_of
from fcagraph.model.lattice import Lattice
from fcagraph.model.problem import Problem, satisfying

UNREACHED = np.iinfo(np.int32).max

Spread = Callable[..., Iterable[Any]]
"""`map`, or the like of it over threads."""


class Run(NamedTuple):
    """Concepts that are neighbours in lectic order. Children are given by their place in the whole order."""

    supports: Array
    intent_sizes: Array
    intents: Array
    child_counts: Array
    children: Array


def assemble(problem: Problem, intents: Sets, supports: Array, covers: Array) -> Lattice:
    """Number some concepts, given in any order with a (child, parent) row for each cover between them.

    They must already keep to `--min-support`, `--require` and `--max-layer`. Those whose intent `--ignore` forbids are
    dropped here.
    """
    pairs = np.asarray(covers, np.int32).reshape(-1, 2)
    return assemble_children(problem, intents, supports, Sets.from_pairs(pairs[:, 1], pairs[:, 0], len(intents)))


def assemble_children(problem: Problem, intents: Sets, supports: Array, children: Sets) -> Lattice:
    """`assemble`, given each concept's children."""
    order = lectic_order(intents, problem.ranks)
    place = inverse(order).astype(np.int64)
    children, intents = children.take(order), intents.take(order)
    sizes, counts = intents.sizes.astype(np.int32), children.sizes.astype(np.int32)
    run = Run(np.asarray(supports, np.int32)[order], sizes, intents.members, counts, place.take(children.members))
    return number(problem, [run], levels_of([run]))


def lectic_keys(intents: Sets, ranks: Array) -> Any:
    """Byte strings that sort intents: of two, the one with the first-ranked column that the other lacks is later."""
    ranked = intents.renumbered(ranks)
    np.subtract(len(ranks), ranked.members, out=ranked.members)
    if np.little_endian:
        ranked.members.byteswap(inplace=True)
    return ranked.to_bytes()


def lectic_order(intents: Sets, ranks: Array) -> Array:
    import pyarrow.compute as pc

    return from_arrow(pc.sort_indices(lectic_keys(intents, ranks))).astype(np.int64)


def levels_of(runs: Sequence[Run], spread: Spread = map, link: Callable[[Array], None] | None = None) -> Array:
    """A (layer, depth) row for each concept. `link`, if given, first turns each run's children into places.

    Linking goes on in any order, while the calling thread passes the levels down through the runs that are ready.
    """
    starts, steps = _measured(runs)
    levels = unreached(starts[-1])
    ready, waiting, caller = set[int](), deque(range(len(runs))), get_ident()

    def catch_up() -> None:
        while get_ident() == caller and waiting and (i := waiting[0]) in ready:
            descend.sized(steps)(levels[starts[i] :], runs[i].child_counts, runs[i].children, levels, 0)
            waiting.popleft()

    def prepare(i: int) -> None:
        if link:
            link(runs[i].children)
        ready.add(i)
        catch_up()

    list(spread(prepare, range(len(runs))))
    catch_up()
    return levels


def number(problem: Problem, runs: Sequence[Run], levels: Array, spread: Spread = map) -> Lattice:
    """Number concepts that come in lectic order."""
    starts, steps = _measured(runs)
    own = [levels[start:stop] for start, stop in pairwise(starts)]

    def each(job: Callable[[int], object]) -> None:
        list(spread(job, range(len(runs))))

    if problem.forbidden:
        each(lambda i: leave_out(problem, Sets(offsets_of(runs[i].intent_sizes), runs[i].intents), own[i]))

    # Each run writes its part of each layer to a place of its own, so the runs can be spread over threads.
    tallies = np.zeros((len(runs), int(levels[:, 0].max(initial=-1)) + 1, 3), np.int64)
    each(lambda i: _tally.sized(steps)(runs[i], own[i], tallies[i]))
    cursors, ids = in_layer_order(tallies), np.empty(len(levels), np.int32)
    each(lambda i: give_ids.sized(steps)(own[i], cursors[i, :, 0].copy(), ids[starts[i] :]))
    count, members, covers = tallies.sum(axis=(0, 1)).tolist()
    out = _Numbered(
        supports=np.empty(count, np.int32),
        layers=np.empty(count, np.int32),
        depths=np.empty(count, np.int32),
        intent_offsets=np.zeros(count + 1, np.int64),
        intents=np.empty(members, np.int32),
        child_offsets=np.zeros(count + 1, np.int64),
        children=np.empty(covers, np.int32),
    )
    each(lambda i: _place.sized(steps)(runs[i], own[i], ids, cursors[i].copy(), cursors[i] + tallies[i], out))
    children = Sets(out.child_offsets, out.children)
    if count < len(levels):
        children = children.where(children.members >= 0)
    return Lattice(problem, Sets(out.intent_offsets, out.intents), out.supports, out.layers, out.depths, children)


def _measured(runs: Sequence[Run]) -> tuple[list[int], int]:
    """Where each run starts, and the steps in one pass over them all."""
    starts = offsets_of(np.array([len(run.supports) for run in runs], np.int64)).tolist()
    return starts, sum(3 * len(run.supports) + len(run.intents) // 8 + len(run.children) // 3 for run in runs)


def in_layer_order(tallies: Array) -> Array:
    """Given how much each run (first axis) has in each layer (second axis), where that starts in the whole."""
    in_layers = tallies.sum(axis=0)
    return np.cumsum(in_layers, axis=0) - in_layers + np.cumsum(tallies, axis=0) - tallies


def unreached(count: int) -> Array:
    """A (layer, depth) row for each of some concepts, before any parent is known."""
    levels = np.zeros((count, 2), np.int32)
    levels[:, 0] = UNREACHED
    return levels


def leave_out(problem: Problem, intents: Sets, levels: Array) -> None:
    """Set the layer to -1 where `--ignore` rules a concept out. All below it go too, so no other level changes."""
    levels[satisfying(intents, problem.forbidden), 0] = -1


@kernel
def descend(parents: Array, child_counts: Array, children: Array, levels: Array, first: int) -> None:
    """Pass layers and depths from a run of parents to those of their children that `levels` holds, from `first` on.

    A concept that nothing has reached by its turn has no parent, and is in layer 0.
    """
    at = 0
    for parent in range(len(child_counts)):
        if parents[parent, 0] == UNREACHED:
            parents[parent, 0] = 0
        layer, depth = parents[parent, 0] + 1, parents[parent, 1] + 1
        for child in span(children, at, child_counts[parent]):
            if 0 <= child - first < len(levels):
                row = np.uint64(child - first)
                levels[row, 0], levels[row, 1] = min(levels[row, 0], layer), max(levels[row, 1], depth)
        at += child_counts[parent]


@kernel
def give_ids(levels: Array, next_ids: Array, ids: Array) -> None:
    """Give each concept the next id of its layer, or -1 if it is left out."""
    for concept in range(len(levels)):
        layer, ids[concept] = levels[concept, 0], -1
        if layer >= 0:
            ids[concept] = next_ids[layer]
            next_ids[layer] += 1


class _Numbered(NamedTuple):
    supports: Array
    layers: Array
    depths: Array
    intent_offsets: Array
    intents: Array
    child_offsets: Array
    children: Array


@kernel
def _tally(run: Run, levels: Array, tallies: Array) -> None:
    """Count the run's concepts, intent members and covers in each layer."""
    for concept in range(len(run.supports)):
        layer = levels[concept, 0]
        if layer >= 0:
            tallies[layer, 0] += 1
            tallies[layer, 1] += run.intent_sizes[concept]
            tallies[layer, 2] += run.child_counts[concept]


@kernel
def _place(run: Run, levels: Array, ids: Array, cursors: Array, ends: Array, out: _Numbered) -> None:
    """Copy a run's concepts to their ids. For each layer, `cursors` has where the next goes, and `ends` where to stop.

    A whole vector may spill into the next concept's place, though not into another run's.
    """
    intent_at = child_at = 0
    for concept in range(len(run.supports)):
        layer, size, count = levels[concept, 0], run.intent_sizes[concept], run.child_counts[concept]
        if layer >= 0:
            id, intent_to, child_to = cursors[layer, 0], cursors[layer, 1], cursors[layer, 2]
            out.supports[id], out.layers[id], out.depths[id] = run.supports[concept], layer, levels[concept, 1]
            room = min(ends[layer, 1] - intent_to, len(run.intents) - intent_at) - size
            if min(room, min(ends[layer, 2] - child_to, len(run.children) - child_at) - count) >= LANES:
                for i in range(0, size, LANES):
                    store(out.intents, intent_to + i, load(run.intents, intent_at + i))
                for i in range(0, count, LANES):
                    store(out.children, child_to + i, gather(ids, load(run.children, child_at + i), below(count - i)))
            else:
                for i in range(size):
                    out.intents[intent_to + i] = run.intents[intent_at + i]
                for i in range(count):
                    out.children[child_to + i] = ids[run.children[child_at + i]]
            cursors[layer, 0] = id + 1
            cursors[layer, 1] = out.intent_offsets[id + 1] = intent_to + size
            cursors[layer, 2] = out.child_offsets[id + 1] = child_to + count
        intent_at += size
        child_at += count

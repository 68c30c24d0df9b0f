"""From concepts and covers to a `Lattice`: layers, depths and ids.

Ids run by layer, and within a layer in lectic order over `Problem.ranks`. That order depends on the intents alone, so
every method and every thread count gives the same ids. It also puts each concept after all its parents, so one pass
gives layers and depths.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fcagraph.bits import Array
from fcagraph.kernel import kernel
from fcagraph.lattice import Lattice
from fcagraph.mining.problem import Problem, satisfying
from fcagraph.sets import Sets, offsets_of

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
    order = lectic_order(intents, problem.ranks)
    place = np.empty(len(order), np.int64)
    place[order] = np.arange(len(order))
    pairs = place[np.asarray(covers, np.int64).reshape(-1, 2)]
    children, intents = Sets.from_pairs(pairs[:, 1], pairs[:, 0], len(order)), intents.take(order)
    sizes, counts = intents.sizes.astype(np.int32), children.sizes.astype(np.int32)
    run = Run(np.asarray(supports, np.int32)[order], sizes, intents.members, counts, children.members.astype(np.int64))
    return number(problem, [run])


def lectic_keys(intents: Sets, ranks: Array) -> Any:
    """Byte strings that sort so that, of two intents, the one with the first-ranked column that the other lacks is later."""
    ranked = Sets.from_pairs(intents.owners, ranks[intents.members], len(intents))
    return Sets(ranked.offsets, (len(ranks) - ranked.members).astype(">u4")).to_bytes()


def lectic_order(intents: Sets, ranks: Array) -> Array:
    import pyarrow.compute as pc

    return np.from_dlpack(pc.sort_indices(lectic_keys(intents, ranks))).astype(np.int64)


def number(problem: Problem, runs: Sequence[Run], spread: Spread = map) -> Lattice:
    """Number concepts that come in lectic order."""
    starts = offsets_of(np.array([len(run.supports) for run in runs], np.int64)).tolist()
    steps = sum(len(run.intents) + len(run.children) for run in runs)
    levels = unreached(starts[-1])
    for start, run in zip(starts, runs, strict=False):
        descend.sized(steps)(levels[start:], run.child_counts, run.children, levels, 0)
    for start, run in zip(starts, runs, strict=False):
        leave_out(problem, run, levels[start : start + len(run.supports)])

    # Each run writes its part of each layer to a place of its own, so the runs can be spread over threads.
    layers = int(levels[:, 0].max(initial=-1)) + 1
    tallies = np.zeros((len(runs), layers, 3), np.int64)
    list(spread(lambda i: _tally.sized(steps)(runs[i], levels[starts[i] :], tallies[i]), range(len(runs))))
    ends = np.cumsum(tallies.transpose(1, 0, 2).reshape(-1, 3), axis=0).reshape(layers, len(runs), 3).transpose(1, 0, 2)
    cursors = np.ascontiguousarray(ends - tallies)
    count, members, covers = tallies.sum(axis=(0, 1)).tolist()
    ids = np.empty(len(levels), np.int32)
    list(
        spread(
            lambda i: give_ids.sized(steps)(
                levels[starts[i] : starts[i + 1], 0].copy(), cursors[i, :, 0].copy(), ids[starts[i] :]
            ),
            range(len(runs)),
        )
    )
    out = _Numbered(
        *(np.empty(count, np.int32) for _ in range(3)),
        *(np.zeros(count + 1, np.int64), np.empty(members, np.int32)),
        *(np.zeros(count + 1, np.int64), np.empty(covers, np.int32)),
    )
    list(spread(lambda i: _place.sized(steps)(runs[i], levels[starts[i] :], ids, cursors[i], out), range(len(runs))))
    children = Sets(out.child_offsets, out.children)
    if count < len(levels):
        children = children.where(children.members >= 0)
    return Lattice(problem, Sets(out.intent_offsets, out.intents), out.supports, out.layers, out.depths, children)


def unreached(count: int) -> Array:
    """A (layer, depth) row for each of some concepts, before any parent is known."""
    levels = np.zeros((count, 2), np.int32)
    levels[:, 0] = UNREACHED
    return levels


def leave_out(problem: Problem, run: Run, levels: Array) -> None:
    """Set the layer to -1 where `--ignore` rules a concept out. All below it go too, so no other level changes."""
    if problem.forbidden:
        levels[satisfying(Sets(offsets_of(run.intent_sizes), run.intents), problem.forbidden), 0] = -1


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
        for child in children[at : at + child_counts[parent]]:
            if 0 <= child - first < len(levels):
                levels[child - first, 0] = min(levels[child - first, 0], layer)
                levels[child - first, 1] = max(levels[child - first, 1], depth)
        at += child_counts[parent]


@kernel
def give_ids(layers: Array, next_ids: Array, ids: Array) -> None:
    """Give each concept the next id of its layer, or -1 if it is left out."""
    for concept, layer in enumerate(layers):
        ids[concept] = -1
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
def _place(run: Run, levels: Array, ids: Array, cursors: Array, out: _Numbered) -> None:
    """Copy a run's concepts to their ids. `cursors` has, for each layer, where the next one goes."""
    intent_at = child_at = 0
    for concept in range(len(run.supports)):
        layer, size, count = levels[concept, 0], run.intent_sizes[concept], run.child_counts[concept]
        if layer >= 0:
            id, intent_to, child_to = cursors[layer, 0], cursors[layer, 1], cursors[layer, 2]
            out.supports[id], out.layers[id], out.depths[id] = run.supports[concept], layer, levels[concept, 1]
            for i in range(size):
                out.intents[intent_to + i] = run.intents[intent_at + i]
            for i in range(count):
                out.children[child_to + i] = ids[run.children[child_at + i]]
            cursors[layer, 0] = id + 1
            cursors[layer, 1] = out.intent_offsets[id + 1] = intent_to + size
            cursors[layer, 2] = out.child_offsets[id + 1] = child_to + count
        intent_at += size
        child_at += count

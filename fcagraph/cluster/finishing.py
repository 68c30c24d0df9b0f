"""From linked shards to the Parquet tables: layers, depths and ids, with only a bounded part in any one process."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from fcagraph.analysis.stability import from_covers
from fcagraph.cluster.scratch import ArrayFile
from fcagraph.cluster.shards import PAGE, Shard, first_places, from_buckets
from fcagraph.cluster.tasks import Job, Workers
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.graph import schema
from fcagraph.graph.folder import Part
from fcagraph.graph.mined import Outline
from fcagraph.graph.tables import Concepts, concept_rows, in_batches
from fcagraph.mining.numbering import descend, give_ids, in_layer_order, leave_out, unreached


class _Linked(NamedTuple):
    """A shard with its children's places and, once they are known, its (layer, depth) rows."""

    shard: Shard
    first: int
    children: ArrayFile
    levels: ArrayFile | None = None


class _Written(NamedTuple):
    concepts: list[Part]
    covers: list[Part]
    objects: Array
    columns: Array
    """(object or column, concept id) rows."""


def finish(
    workers: Workers, shards: Sequence[Shard], joins: Sequence[ArrayFile], objects: int, width: int, block: int
) -> tuple[Outline, dict[str, list[Part]]]:
    """Write the concepts and the covers. `block` bounds the concepts whose levels are in memory at once."""
    firsts = first_places(shards)
    pieces = ((shard, [join.piece(i) for join in joins]) for i, shard in enumerate(shards))
    children = workers.each("Gathering the covers", _gather, pieces)
    linked: list[_Linked] = []
    tallies: list[Array] = []
    for _, group in groupby(map(_Linked, shards, firsts.tolist(), children), lambda some: some.first // block):
        (levelled,) = workers.each(
            f"Finding layers and depths, from concept {firsts[len(linked)]:,}", _level, [(linked.copy(), list(group))]
        )
        linked += [some for some, _ in levelled]
        tallies += [tally for _, tally in levelled]

    counts = np.zeros((len(shards), max(map(len, tallies), default=0)), np.int64)
    for row, tally in zip(counts, tallies, strict=True):
        row[: len(tally)] = tally
    next_ids = in_layer_order(counts)
    ids = workers.each("Numbering the concepts", _number, zip(linked, next_ids, strict=True))
    written = workers.each("Writing", _write, ((part, some, ids, firsts, block) for part, some in enumerate(linked)))

    object_concepts, columns = (
        np.full(objects, -1),
        np.concatenate([np.empty((0, 2), np.int64), *(w.columns for w in written)]),
    )
    for some in written:
        object_concepts[some.objects[:, 0]] = some.objects[:, 1]
    covers = [part for some in written for part in some.covers]
    outline = Outline(
        counts.sum(axis=0).tolist(),
        sum(rows for _, rows in covers),
        object_concepts,
        Sets.from_pairs(columns[:, 0], columns[:, 1], width),
    )
    return outline, {
        schema.CONCEPT.name: [part for some in written for part in some.concepts],
        schema.SUBCONCEPT_OF.name: covers,
    }


def _gather(job: Job, shard: Shard, joins: Sequence[ArrayFile]) -> ArrayFile:
    grouped = np.concatenate([job.scratch.get(join) for join in joins])
    return job.scratch.put([from_buckets(grouped, job.scratch.get(shard.buckets))], np.int32)


def _level(job: Job, earlier: Sequence[_Linked], block: Sequence[_Linked]) -> list[tuple[_Linked, Array]]:
    """A block's levels, and its shards' counts by layer. Every parent is in an earlier shard, or earlier in its own."""
    scratch, first, results = job.scratch, block[0].first, []
    levels = unreached(block[-1].first + block[-1].shard.size - first)
    for some in (*earlier, *block):
        own = (
            scratch.get(some.levels).reshape(-1, 2) if some.levels else levels[some.first - first :][: some.shard.size]
        )
        children = scratch.get(some.children)
        descend.sized(len(children))(own, some.shard.child_counts(scratch), children, levels, first)
        if not some.levels:
            if job.problem.forbidden:
                leave_out(job.problem, some.shard.intents(scratch), own)
            results.append((some._replace(levels=scratch.put([own], np.int32)), np.bincount(own[:, 0] + 1)[1:]))
    return results


def _number(job: Job, linked: _Linked, next_ids: Array) -> ArrayFile:
    """An (id, support) row for each concept."""
    assert linked.levels
    levels, ids = job.scratch.get(linked.levels).reshape(-1, 2), np.empty(linked.shard.size, np.int32)
    give_ids.sized(len(ids))(levels, next_ids.copy(), ids)
    return job.scratch.put([np.column_stack([ids, linked.shard.supports(job.scratch)])], np.int32)


def _write(job: Job, part: int, linked: _Linked, numbered: Sequence[ArrayFile], firsts: Array, block: int) -> _Written:
    assert linked.levels
    scratch, problem = job.scratch, job.problem
    ids, supports = scratch.get(numbered[part]).reshape(-1, 2).T
    layers, depths = scratch.get(linked.levels).reshape(-1, 2).T
    children = _rows_at(job, scratch.get(linked.children), numbered, firsts, block)
    covers = Sets(offsets_of(linked.shard.child_counts(scratch)), children[:, 0])
    child_supports, intents = children[:, 1], linked.shard.intents(scratch)
    if not (kept := covers.members >= 0).all():
        covers, child_supports = covers.where(kept), child_supports[kept]
    counts = covers.sizes
    cover_parts = scratch.folder.write(
        schema.SUBCONCEPT_OF, part, in_batches(schema.SUBCONCEPT_OF, covers.members, np.repeat(ids, counts))
    )

    best = covers.maxima(child_supports)
    order = np.flatnonzero(ids >= 0)
    ids, layers, depths, supports, counts, best = (
        column[order] for column in (ids, layers, depths, supports, counts, best)
    )
    intents = intents if len(order) == len(intents) else intents.take(order)
    objects, columns = job.labels.object_concepts(intents), job.labels.column_concepts(intents)
    deltas = from_covers(problem, intents, supports, layers, counts, best)
    concepts = Concepts(ids, layers, depths, supports, deltas, intents, columns.transposed(len(ids)))
    introduced = np.flatnonzero(objects >= 0)
    return _Written(
        scratch.folder.write(schema.CONCEPT, part, concept_rows(problem, concepts)),
        cover_parts,
        np.column_stack([introduced, ids[objects[introduced]]]),
        np.column_stack([columns.owners, ids[columns.members]]),
    )


def _rows_at(job: Job, places: Array, numbered: Sequence[ArrayFile], firsts: Array, block: int) -> Array:
    """The (id, support) rows at some places, or -1s at the place -1. Only the pages that hold them are read."""
    pages, rows = places // PAGE + 1, np.full(len(places), -1, np.int64)
    wanted = np.flatnonzero(np.bincount(pages)[1:])
    for start in range(0, len(wanted), most := max(1, block // PAGE)):
        some = wanted[start : start + most]
        held = np.empty((len(some), PAGE), np.int64)  # A row is read as one number.
        shards = np.searchsorted(firsts, some * PAGE, "right") - 1
        for shard in np.unique(shards):
            slots = np.flatnonzero(shards == shard)
            spans = ((2 * at, 2 * (at + PAGE)) for at in some[slots] * PAGE - firsts[shard])
            for slot, page in zip(slots, job.scratch.read(numbered[shard], spans), strict=True):
                held[slot, : len(page) // 2] = page.view(np.int64)
        slot_of = np.full(wanted[-1] + 2, -1, np.int32)
        slot_of[some + 1] = np.arange(len(some))
        slots = slot_of.take(pages)
        np.copyto(rows, held.take(slots * PAGE + places % PAGE, mode="clip"), where=slots >= 0)
    return rows.view(np.int32).reshape(-1, 2)

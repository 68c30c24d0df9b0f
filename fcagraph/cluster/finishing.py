"""From linked shards to the Parquet tables: layers, depths and ids, with only a bounded part in any one process."""

from collections.abc import Iterable, Sequence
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
from fcagraph.graph.folder import Part, Parts
from fcagraph.graph.mined import Outline
from fcagraph.graph.tables import Concepts, concept_rows, in_batches
from fcagraph.mining.numbering import descend, give_ids, in_layer_order, leave_out, unreached
from fcagraph.model.problem import Problem


class _Linked(NamedTuple):
    """A shard with its children's places and, once they are known, its *levels*: (layer, depth) rows."""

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
    workers: Workers, problem: Problem, shards: Sequence[Shard], joins: Sequence[ArrayFile], block_size: int
) -> tuple[Outline, Parts]:
    """Write the concepts and the covers. `block_size` bounds the concepts whose levels are in memory at once."""
    firsts = first_places(shards)
    pieces = ((shard, [join.piece(i) for join in joins]) for i, shard in enumerate(shards))
    children = workers.each("Gathering the covers", _gather, pieces)
    linked, counts = _with_levels(workers, map(_Linked, shards, firsts.tolist(), children), block_size)
    numbered = workers.each("Numbering the concepts", _number, zip(linked, in_layer_order(counts), strict=True))
    writes = ((part, some, numbered, firsts, block_size) for part, some in enumerate(linked))
    written = workers.each("Writing", _write, writes)

    object_concepts = np.full(len(problem.context.objects), -1)
    for some in written:
        object_concepts[some.objects[:, 0]] = some.objects[:, 1]
    columns = np.concatenate([np.empty((0, 2), np.int64), *(some.columns for some in written)])
    column_concepts = Sets.from_pairs(columns[:, 0], columns[:, 1], problem.rows.width)
    concepts = [part for some in written for part in some.concepts]
    covers = [part for some in written for part in some.covers]
    outline = Outline(counts.sum(axis=0).tolist(), sum(rows for _, rows in covers), object_concepts, column_concepts)
    return outline, {schema.CONCEPT.name: concepts, schema.SUBCONCEPT_OF.name: covers}


def _with_levels(workers: Workers, shards: Iterable[_Linked], block_size: int) -> tuple[list[_Linked], Array]:
    """The shards with their levels, a block after another, and how many concepts each shard has in each layer."""
    done: list[_Linked] = []
    tallies: list[Array] = []
    for _, (*block,) in groupby(shards, lambda some: some.first // block_size):
        doing = f"Finding layers and depths, from concept {block[0].first:,}"
        (levelled,) = workers.each(doing, _level, [(done.copy(), block)])
        done += [some for some, _ in levelled]
        tallies += [tally for _, tally in levelled]
    counts = np.zeros((len(done), max(map(len, tallies), default=0)), np.int64)
    for row, tally in zip(counts, tallies, strict=True):
        row[: len(tally)] = tally
    return done, counts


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


def _write(
    job: Job, part: int, linked: _Linked, numbered: Sequence[ArrayFile], firsts: Array, block_size: int
) -> _Written:
    """Write a shard's concepts and covers. Those that the constraints leave out have the id -1."""
    assert linked.levels
    scratch, problem = job.scratch, job.problem
    ids, supports = scratch.get(numbered[part]).reshape(-1, 2).T
    layers, depths = scratch.get(linked.levels).reshape(-1, 2).T
    children = _rows_at(job, scratch.get(linked.children), numbered, firsts, block_size)
    covers = Sets(offsets_of(linked.shard.child_counts(scratch)), children[:, 0])
    child_supports, intents = children[:, 1], linked.shard.intents(scratch)
    if not (kept := covers.members >= 0).all():
        covers, child_supports = covers.where(kept), child_supports[kept]
    counts = covers.sizes
    cover_parts = scratch.folder.write(
        schema.SUBCONCEPT_OF, part, in_batches(schema.SUBCONCEPT_OF, covers.members, np.repeat(ids, counts))
    )

    best = covers.maxima(child_supports)
    staying = np.flatnonzero(ids >= 0)
    ids, layers, depths, supports, counts, best = (
        column[staying] for column in (ids, layers, depths, supports, counts, best)
    )
    intents = intents if len(staying) == len(intents) else intents.take(staying)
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


def _rows_at(job: Job, places: Array, numbered: Sequence[ArrayFile], firsts: Array, block_size: int) -> Array:
    """The (id, support) rows at some places, or -1s at the place -1. Only the pages that hold them are read."""
    pages, rows = places // PAGE + 1, np.full(len(places), -1, np.int64)
    wanted = np.flatnonzero(np.bincount(pages)[1:])
    for start in range(0, len(wanted), most := max(1, block_size // PAGE)):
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

"""The engine's subtree tasks on a cluster, and a hash join that links their covers."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fcagraph.cluster.scratch import ArrayFile, Scratch
from fcagraph.cluster.shards import Shard, first_places, saved_shard, to_buckets
from fcagraph.cluster.tasks import Job, Workers
from fcagraph.core.bits import Array
from fcagraph.mining.engine.keys import KeyTable
from fcagraph.mining.engine.layerwise import joined
from fcagraph.mining.engine.search import FoundConcepts
from fcagraph.mining.engine.searcher import Searcher, Task

_BUCKETS = 256
_JOIN_CONCEPTS = 1 << 20
_SPLITS = 2  # So many of the tasks that a full shard leaves get a worker each. The others stay together.


def search(workers: Workers) -> tuple[list[Shard], list[ArrayFile]]:
    """The shards in lectic order, and for each group of buckets the places of each shard's children."""
    from distributed import as_completed

    placed, concepts = [], 0
    running = as_completed([workers.submit(_search, None)], with_results=True, loop=workers.client.loop)
    for future, (place, shard, rest) in running:
        future.release()
        running.update([workers.submit(_search, tasks) for tasks in rest])
        if shard:
            placed.append((place, shard))
            workers.report(concepts := concepts + shard.size)
    shards = [shard for _, shard in sorted(placed, key=lambda pair: pair[0])]
    groups = min(_BUCKETS, max(2 * workers.size, concepts // _JOIN_CONCEPTS))
    bounds = [_BUCKETS * group // groups for group in range(groups + 1)]
    firsts = first_places(shards)
    joins = (
        ([(shard.keys.piece(start, stop), shard.children.piece(start, stop)) for shard in shards], firsts)
        for start, stop in pairwise(bounds)
    )
    return shards, workers.each("Linking the covers", _join, joins)


def _search(job: Job, tasks: list[Task] | None) -> tuple[tuple[int, ...], Shard | None, list[list[Task]]]:
    """Work through consecutive tasks until a shard is full, and split what is then left into further runs of tasks."""
    searcher, parts, size = Searcher(job.plan, part_size=job.shard_size // 64 + 1), [], 0
    waiting = (searcher.tasks(job.problem.required) if tasks is None else tasks)[::-1]
    place = waiting[-1].place if waiting else ()
    while waiting and size < job.shard_size:
        for part in searcher.run(waiting.pop()):
            if part:
                parts.append(part)
                size += 4 * len(part.keys) + len(part.intents) + len(part.children)
            while size >= job.shard_size and (spare := searcher.give_away()):
                waiting.append(spare)
    rest = [[task] for task in waiting[:_SPLITS]] + ([waiting[_SPLITS:][::-1]] if waiting[_SPLITS:] else [])
    if not parts:
        return place, None, rest
    found = joined(parts)
    del parts, searcher
    return place, _saved(job.scratch, found), rest


def _saved(scratch: Scratch, found: FoundConcepts) -> Shard:
    """The keys are saved as (key, position in the shard) rows."""
    of_concepts, of_children = _bucket(found.keys), _bucket(found.children)
    columns = (to_buckets(values, of_concepts, _BUCKETS) for values in (found.keys, np.arange(len(found.keys))))
    keys = scratch.put(map(np.column_stack, zip(*columns, strict=True)), np.int64)
    children = scratch.put(to_buckets(found.children, of_children, _BUCKETS), np.int64)
    return saved_shard(scratch, found, of_children, keys, children)


def _bucket(keys: Array) -> Array:
    return (keys >> 56).astype(np.uint8)


def _join(job: Job, shards: Sequence[tuple[ArrayFile, ArrayFile]], firsts: Array) -> ArrayFile:
    """Every concept with a key in these buckets meets here, so a collision cannot pass unseen."""
    concepts = [job.scratch.get(keys).reshape(-1, 2) for keys, _ in shards]
    table = KeyTable.of_concepts(rows[:, 0] for rows in concepts)
    parts = ((rows[:, 1] + first).astype(np.int32) for rows, first in zip(concepts, firsts, strict=False))
    places = np.concatenate([np.empty(0, np.int32), *parts])

    def linked(children: ArrayFile) -> Array:
        table.look_up(keys := job.scratch.get(children))
        return places.take(keys)

    return job.scratch.put((linked(children) for _, children in shards), np.int32)

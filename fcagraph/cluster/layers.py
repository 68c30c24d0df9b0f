"""`--max-layer` on a cluster: breadth-first, with the concepts found so far sorted into ranges of the lectic order.

A child may lie past the last layer, so a key would prove nothing. Concepts are matched by their whole intents.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fcagraph.cluster.scratch import ArrayFile
from fcagraph.cluster.shards import Shard, first_places, saved_shard, to_buckets
from fcagraph.cluster.tasks import Job, Workers
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.mining.engine.layerwise import joined
from fcagraph.mining.engine.search import FoundConcepts
from fcagraph.mining.engine.searcher import Searcher
from fcagraph.mining.engine.stack import NO_STEP
from fcagraph.mining.numbering import lectic_keys

_SAMPLES = 16  # The sampled keys that lie in each range.


class _Listed(NamedTuple):
    """Tables of concepts: `key` (the intent), `path`, and whether it is `new` in the last layer."""

    tables: ArrayFile
    size: int
    sample: list[bytes]


def search(workers: Workers, max_layer: int) -> tuple[list[Shard], list[ArrayFile]]:
    """The shards in lectic order, and for each of them as a bucket, the places of each shard's children."""
    listed, known = workers.each("Finding the top", _highest, [()]), -1
    for layer in range(max_layer + 1):
        bounds = sorted(key for part in listed for key in part.sample)[_SAMPLES::_SAMPLES]
        split = workers.each(f"Sorting layer {layer}", _split, ((part.tables, bounds) for part in listed))
        pieces = ([file.piece(i) for file in split] for i in range(len(bounds) + 1))
        ranges = workers.each(f"Merging layer {layer}", _merge, ((some,) for some in pieces))
        before, known = known, sum(part.size for part in ranges)
        workers.report(known)
        if layer == max_layer or known == before:
            break
        listed = workers.each(f"Mining layer {layer + 1}", _expand, ((part.tables,) for part in ranges))
    shards = workers.each("Finding the covers", _shard, ((part.tables, bounds) for part in ranges))
    joins = (
        (shard.keys, first, [other.children.piece(i) for other in shards])
        for i, (shard, first) in enumerate(zip(shards, first_places(shards), strict=False))
    )
    return shards, workers.each("Linking the covers", _join, joins)


def _highest(job: Job) -> _Listed:
    paths = Searcher(job.plan).highest(job.problem.required)
    return _listed(job, _table(_keys(job, paths), paths, new=True))


def _expand(job: Job, tables: ArrayFile) -> _Listed:
    """A range's concepts, and the children of those that are new."""
    known = job.scratch.get_table(tables)
    paths = _paths(known)
    old = _table(known["key"], np.column_stack([paths, np.full(len(paths), NO_STEP, np.int32)]), new=False)
    children = _child_paths(job, paths[known["new"].to_numpy()])[1]
    return _listed(job, _distinct(pa.concat_tables([old, _table(_keys(job, children), children, new=True)])))


def _split(job: Job, tables: ArrayFile, bounds: list[bytes]) -> ArrayFile:
    table = job.scratch.get_table(tables)
    return job.scratch.put_tables(_in_ranges(table, _range_of(table["key"], bounds), len(bounds) + 1))


def _merge(job: Job, pieces: Sequence[ArrayFile]) -> _Listed:
    return _listed(job, _distinct(pa.concat_tables(map(job.scratch.get_table, pieces))))


def _shard(job: Job, tables: ArrayFile, bounds: list[bytes]) -> Shard:
    found, children = _child_paths(job, _paths(job.scratch.get_table(tables)))
    keys = _keys(job, children)
    buckets = _range_of(keys, bounds)
    pieces = job.scratch.put_tables(_in_ranges(pa.table({"key": keys}), buckets, len(bounds) + 1))
    return saved_shard(job.scratch, found, buckets, tables, pieces)


def _join(job: Job, concepts: ArrayFile, first: int, children: Sequence[ArrayFile]) -> ArrayFile:
    """A child that is not kept gets the place -1."""
    keys, wanted = job.scratch.get_table(concepts)["key"], [job.scratch.get_table(piece) for piece in children]
    places = pc.add(pc.index_in(pa.concat_tables(wanted)["key"], value_set=keys), int(first)).fill_null(-1)
    return job.scratch.put(np.split(places.to_numpy(), np.cumsum([len(table) for table in wanted])[:-1]), np.int32)


def _child_paths(job: Job, paths: Array) -> tuple[FoundConcepts, Array]:
    found = joined(list(filter(None, Searcher(job.plan, with_leads=True).visit(paths))))
    return found, np.column_stack([np.repeat(paths, found.child_counts, axis=0), found.leads[:, 0]])


def _keys(job: Job, paths: Array) -> Any:
    parts = filter(None, Searcher(job.plan).visit(paths))
    keys = [lectic_keys(Sets(offsets_of(part.intent_sizes), part.intents), job.problem.ranks) for part in parts]
    return pa.chunked_array(keys, pa.large_binary())


def _table(keys: Any, paths: Array, *, new: bool) -> Any:
    steps = {f"step {i}": paths[:, i] for i in range(paths.shape[1])}
    return pa.table({"key": keys, "new": np.full(len(paths), new), **steps})


def _paths(table: Any) -> Array:
    return np.column_stack([np.empty((len(table), 0), np.int32), *(steps.to_numpy() for steps in table.columns[2:])])


def _distinct(table: Any) -> Any:
    """One row for each key, in order; an old one if there is any."""
    table = table.sort_by([("key", "ascending"), ("new", "ascending")])
    changes = pc.not_equal(table["key"][1:], table["key"][:-1]).to_numpy()
    return table.filter(np.concatenate([[True], changes])) if len(table) else table


def _listed(job: Job, table: Any) -> _Listed:
    # A range is later visited with all its children, so it is a small part of a shard.
    every = max(1, job.shard_size // 256 // _SAMPLES)
    sample = table["key"].take(np.arange(0, len(table), every)).to_pylist()
    return _Listed(job.scratch.put_tables([table]), len(table), sample)


def _range_of(keys: Any, bounds: list[bytes]) -> Array:
    return np.array(bounds, object).searchsorted(keys.to_numpy(), "right").astype(np.int32)


def _in_ranges(table: Any, ranges: Array, count: int) -> Iterator[Any]:
    return map(table.take, to_buckets(np.arange(len(table)), ranges, count))

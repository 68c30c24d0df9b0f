"""`--max-layer` on a cluster: breadth-first, with the concepts found so far sorted into ranges of the lectic order.

A child may lie past the last layer, so a key would prove nothing. Concepts are matched by their whole intents.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fcagraph.cluster.shards import Crew, Shard, Work, first_places, shelved, to_buckets
from fcagraph.cluster.shelf import Kept
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.mining.engine.layerwise import joined
from fcagraph.mining.engine.search import Found
from fcagraph.mining.engine.searcher import Searcher
from fcagraph.mining.engine.stack import NO_STEP
from fcagraph.mining.numbering import lectic_keys

_SAMPLES = 16  # From as many rows as a range should get.


class _Listed(NamedTuple):
    """Tables of concepts: `key` (the intent), `path`, and whether it is `new` in the last layer."""

    tables: Kept
    size: int
    sample: list[bytes]


def search(crew: Crew, max_layer: int) -> tuple[list[Shard], list[Kept]]:
    """The shards in lectic order, and for each of them as a bucket, the places of each shard's children."""
    listed, known = crew.each("Finding the top", _highest, [()]), -1
    for layer in range(max_layer + 1):
        bounds = sorted(key for part in listed for key in part.sample)[_SAMPLES::_SAMPLES]
        split = crew.each(f"Sorting layer {layer}", _split, ((part.tables, bounds) for part in listed))
        pieces = ([kept.piece(i) for kept in split] for i in range(len(bounds) + 1))
        ranges = crew.each(f"Merging layer {layer}", _merge, ((some,) for some in pieces))
        grown, known = known < (count := sum(part.size for part in ranges)), count
        crew.count(known)
        if layer == max_layer or not grown:
            break
        listed = crew.each(f"Mining layer {layer + 1}", _expand, ((part.tables,) for part in ranges))
    shards = crew.each("Finding the covers", _shard, ((part.tables, bounds) for part in ranges))
    joins = (
        (shard.keys, first, [other.children.piece(i) for other in shards])
        for i, (shard, first) in enumerate(zip(shards, first_places(shards), strict=False))
    )
    return shards, crew.each("Linking the covers", _join, joins)


def _highest(work: Work) -> _Listed:
    paths = Searcher(work.plan).highest(work.problem.required)
    return _listed(work, _table(_keys(work, paths), paths, new=True))


def _expand(work: Work, tables: Kept) -> _Listed:
    """A range's concepts, and the children of those that are new."""
    known = work.shelf.get_table(tables)
    paths = _paths(known)
    old = _table(known["key"], np.column_stack([paths, np.full(len(paths), NO_STEP, np.int32)]), new=False)
    children = _child_paths(work, paths[known["new"].to_numpy()])[1]
    return _listed(work, _distinct(pa.concat_tables([old, _table(_keys(work, children), children, new=True)])))


def _split(work: Work, tables: Kept, bounds: list[bytes]) -> Kept:
    table = work.shelf.get_table(tables)
    return work.shelf.put_tables(_in_ranges(table, _range_of(table["key"], bounds), len(bounds) + 1))


def _merge(work: Work, pieces: Sequence[Kept]) -> _Listed:
    return _listed(work, _distinct(pa.concat_tables(map(work.shelf.get_table, pieces))))


def _shard(work: Work, tables: Kept, bounds: list[bytes]) -> Shard:
    found, children = _child_paths(work, _paths(work.shelf.get_table(tables)))
    keys = _keys(work, children)
    buckets = _range_of(keys, bounds)
    return shelved(
        work.shelf,
        found,
        buckets,
        tables,
        work.shelf.put_tables(_in_ranges(pa.table({"key": keys}), buckets, len(bounds) + 1)),
    )


def _join(work: Work, concepts: Kept, first: int, children: Sequence[Kept]) -> Kept:
    """A child that is not kept gets the place -1."""
    keys, wanted = work.shelf.get_table(concepts)["key"], [work.shelf.get_table(piece) for piece in children]
    places = pc.add(pc.index_in(pa.concat_tables(wanted)["key"], value_set=keys), int(first)).fill_null(-1)
    return work.shelf.put(np.split(places.to_numpy(), np.cumsum([len(table) for table in wanted])[:-1]), np.int32)


def _child_paths(work: Work, paths: Array) -> tuple[Found, Array]:
    found = joined(list(filter(None, Searcher(work.plan, with_leads=True).visit(paths))))
    return found, np.column_stack([np.repeat(paths, found.child_counts, axis=0), found.leads[:, 0]])


def _keys(work: Work, paths: Array) -> Any:
    parts = filter(None, Searcher(work.plan).visit(paths))
    keys = [lectic_keys(Sets(offsets_of(part.intent_sizes), part.intents), work.problem.ranks) for part in parts]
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


def _listed(work: Work, table: Any) -> _Listed:
    # A range is later visited with all its children, so it is a small part of a shard.
    every = max(1, work.shard_size // 256 // _SAMPLES)
    return _Listed(
        work.shelf.put_tables([table]), len(table), table["key"].take(np.arange(0, len(table), every)).to_pylist()
    )


def _range_of(keys: Any, bounds: list[bytes]) -> Array:
    return np.array(bounds, object).searchsorted(keys.to_numpy(), "right").astype(np.int32)


def _in_ranges(table: Any, ranges: Array, count: int) -> Iterator[Any]:
    return map(table.take, to_buckets(np.arange(len(table)), ranges, count))

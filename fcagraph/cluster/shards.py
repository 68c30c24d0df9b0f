"""The shards that the search yields, and the buckets by which their covers are linked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fcagraph.cluster.scratch import ArrayFile, Scratch
from fcagraph.core.bits import Array
from fcagraph.core.kernel import kernel
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.mining.engine.search import FoundConcepts

PAGE = 1 << 14


class Shard(NamedTuple):
    """Concepts that are neighbours in lectic order. Their covers are sorted into buckets, to be linked."""

    size: int
    concepts: ArrayFile
    """Supports, intent sizes, intents and child counts."""
    buckets: ArrayFile
    """The bucket of each cover."""
    keys: ArrayFile
    children: ArrayFile
    """The keys of the concepts, and those of the covers' children; a piece for each bucket."""

    def supports(self, scratch: Scratch) -> Array:
        return scratch.get(self.concepts.piece(0))

    def intents(self, scratch: Scratch) -> Sets:
        return Sets(offsets_of(scratch.get(self.concepts.piece(1))), scratch.get(self.concepts.piece(2)))

    def child_counts(self, scratch: Scratch) -> Array:
        return scratch.get(self.concepts.piece(3))


def saved_shard(scratch: Scratch, found: FoundConcepts, buckets: Array, keys: ArrayFile, children: ArrayFile) -> Shard:
    concepts = scratch.put([found.supports, found.intent_sizes, found.intents, found.child_counts], np.int32)
    return Shard(len(found.supports), concepts, scratch.put([buckets], buckets.dtype), keys, children)


def first_places(shards: Sequence[Shard]) -> Array:
    """A concept's *place* is its position in lectic order, with each shard starting on a new page."""
    return offsets_of(np.array([-(-shard.size // PAGE) * PAGE for shard in shards], np.int64))


def to_buckets(values: Array, buckets: Array, count: int) -> list[Array]:
    """The values of each bucket, in their order."""
    offsets, grouped = offsets_of(np.bincount(buckets, minlength=count)), np.empty_like(values)
    _move.sized(len(values))(values, buckets, offsets[:-1].copy(), grouped, True)
    return np.split(grouped, offsets[1:-1])


def from_buckets(grouped: Array, buckets: Array) -> Array:
    """The inverse of `to_buckets`, joined."""
    values = np.empty_like(grouped)
    _move.sized(len(values))(values, buckets, offsets_of(np.bincount(buckets)), grouped, False)
    return values


@kernel
def _move(values: Array, buckets: Array, cursors: Array, grouped: Array, forth: bool) -> None:
    for i, bucket in enumerate(buckets):
        if forth:
            grouped[cursors[bucket]] = values[i]
        else:
            values[i] = grouped[cursors[bucket]]
        cursors[bucket] += 1

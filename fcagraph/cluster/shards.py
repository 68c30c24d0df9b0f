"""What the stages of a cluster run share: the work to do, the shards that it yields, and the way tasks are run."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fcagraph.cluster.shelf import Kept, Shelf
from fcagraph.core.bits import Array
from fcagraph.core.kernel import kernel
from fcagraph.core.notes import progress
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.mining.engine import plan_of
from fcagraph.mining.engine.search import Found
from fcagraph.mining.engine.searcher import Plan
from fcagraph.mining.limits import TooLarge
from fcagraph.model.labelling import Labels
from fcagraph.model.problem import Problem

Result = TypeVar("Result")

PAGE = 1 << 14


class Work(NamedTuple):
    """Made by one task, and sent once to each worker."""

    problem: Problem
    plan: Plan
    labels: Labels
    shelf: Shelf
    shard_size: int
    """About how many numbers (four for a concept, one for each column and each cover) a task holds at once."""


def prepare(problem: Problem, attempt: int, address: str, shard_size: int) -> Work:
    labels = Labels(problem)
    labels.of_objects, labels.of_columns  # noqa: B018  Found here, and not again by each worker.
    return Work(problem, plan_of(problem, attempt), labels, Shelf(address), shard_size)


class Shard(NamedTuple):
    """Concepts that are neighbours in lectic order. Their covers are sorted into buckets, to be linked."""

    size: int
    concepts: Kept
    """Supports, intent sizes, intents and child counts."""
    buckets: Kept
    """The bucket of each cover."""
    keys: Kept
    children: Kept
    """The keys of the concepts, and those of the covers' children; a piece for each bucket."""

    def supports(self, shelf: Shelf) -> Array:
        return shelf.get(self.concepts.piece(0))

    def intents(self, shelf: Shelf) -> Sets:
        return Sets(offsets_of(shelf.get(self.concepts.piece(1))), shelf.get(self.concepts.piece(2)))

    def child_counts(self, shelf: Shelf) -> Array:
        return shelf.get(self.concepts.piece(3))


def shelved(shelf: Shelf, found: Found, buckets: Array, keys: Kept, children: Kept) -> Shard:
    concepts = shelf.put([found.supports, found.intent_sizes, found.intents, found.child_counts], np.int32)
    return Shard(len(found.supports), concepts, shelf.put([buckets], buckets.dtype), keys, children)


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


class Crew:
    """Runs functions of the `Work` on a `distributed.Client`, which also reruns those of a lost worker."""

    def __init__(self, client: Any, work: Any, max_concepts: int) -> None:
        self.client, self.work, self.max_concepts = client, work, max_concepts
        self.size = max(1, sum(client.nthreads().values()))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self.client.submit(Call(function, *arguments), self.work, pure=False)

    def each(self, doing: str, function: Callable[..., Result], arguments: Iterable[tuple[Any, ...]]) -> list[Result]:
        from distributed import as_completed

        places = {self.submit(function, *some): place for place, some in enumerate(arguments)}
        results: list[Any] = [None] * len(places)
        for future, result in as_completed(places, with_results=True, loop=self.client.loop):
            results[places.pop(future)] = result
            future.release()
            progress(f"{doing}: {len(results) - len(places):,} of {len(results):,} tasks")
        return results

    def count(self, concepts: int) -> None:
        progress(f"Mining: {concepts:,} concepts")
        if concepts > self.max_concepts:
            raise TooLarge(f"more than {self.max_concepts:,} concepts (--max-concepts)", self.max_concepts)


class Call:
    """Hides the arguments from Dask, which would search every list and tuple in them for tasks."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.function, self.arguments, self.__name__ = function, arguments, function.__name__

    def __call__(self, *first: Any) -> Any:
        return self.function(*first, *self.arguments)

"""The job of a cluster run, and the way that its tasks are run."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from fcagraph.cluster.scratch import Scratch
from fcagraph.core.notes import progress
from fcagraph.mining.engine import plan_of
from fcagraph.mining.engine.budget import TooLarge
from fcagraph.mining.engine.plan import Plan
from fcagraph.model.labelling import Labels
from fcagraph.model.problem import Problem

Returned = TypeVar("Returned")


class Job(NamedTuple):
    """Made by one task, and sent once to each worker."""

    problem: Problem
    plan: Plan
    labels: Labels
    scratch: Scratch
    shard_size: int
    """About how many numbers (four for a concept, one for each column and each cover) a task holds at once."""


def prepare(problem: Problem, attempt: int, address: str, shard_size: int) -> Job:
    labels = Labels(problem)
    labels.of_objects, labels.of_columns  # noqa: B018  Found here, and not again by each worker.
    return Job(problem, plan_of(problem, attempt), labels, Scratch(address), shard_size)


class Workers:
    """Runs functions of the `Job` on a `distributed.Client`, which also reruns those of a lost worker."""

    def __init__(self, client: Any, job: Any, max_concepts: int) -> None:
        self.client, self.job, self.max_concepts = client, job, max_concepts
        self.size = max(1, sum(client.nthreads().values()))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self.client.submit(OpaqueCall(function, *arguments), self.job, pure=False)

    def each(
        self, doing: str, function: Callable[..., Returned], arguments: Iterable[tuple[Any, ...]]
    ) -> list[Returned]:
        from distributed import as_completed

        places = {self.submit(function, *some): place for place, some in enumerate(arguments)}
        results: list[Any] = [None] * len(places)
        for future, result in as_completed(places, with_results=True, loop=self.client.loop):
            results[places.pop(future)] = result
            future.release()
            progress(f"{doing}: {len(results) - len(places):,} of {len(results):,} tasks")
        return results

    def report(self, concepts: int) -> None:
        """Tell how many concepts are known, and stop if they are too many."""
        progress(f"Mining: {concepts:,} concepts")
        if concepts > self.max_concepts:
            raise TooLarge.past(self.max_concepts)


class OpaqueCall:
    """Hides the arguments from Dask, which would search every list and tuple in them for tasks."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.function, self.arguments, self.__name__ = function, arguments, function.__name__

    def __call__(self, *first: Any) -> Any:
        return self.function(*first, *self.arguments)

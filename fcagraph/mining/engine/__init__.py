"""The engine: concepts and covers of any kind in one pass, with no pairwise comparison of concepts."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from fcagraph.core.intersections import intersections
from fcagraph.core.notes import progress
from fcagraph.core.sets import Sets, inverse, offsets_of
from fcagraph.mining import aoc
from fcagraph.mining.engine.budget import Budget, TooLarge
from fcagraph.mining.engine.keys import Collision, KeyTable
from fcagraph.mining.engine.layerwise import joined, top_layers
from fcagraph.mining.engine.plan import Plan, is_dense, search_kernel
from fcagraph.mining.engine.search import FoundConcepts
from fcagraph.mining.engine.searcher import Path, Searcher
from fcagraph.mining.engine.small import SmallLattice
from fcagraph.mining.engine.threads import Threads, useful_threads
from fcagraph.mining.numbering import Run, assemble, assemble_children, levels_of, number
from fcagraph.mining.sampling import Sampler
from fcagraph.model.kinds import Rows
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem, Terms, satisfying

Result = TypeVar("Result")

_ATTEMPTS = 32  # Chance alone never fails so often.
_SLOW_TOP_STEPS = 1 << 34  # The width times the crosses, which is about what classifying the top's columns takes.


def build(problem: Problem) -> Lattice:
    """The lattice. Raises `TooLarge` as soon as it is known to pass `max_concepts` or the free memory."""
    census = Census(problem)
    if (lattice := census.whole) is None:
        return retried(lambda attempt: _build(census, attempt))
    if len(lattice) > problem.options.max_concepts:
        raise TooLarge.past(problem.options.max_concepts)
    return lattice


class Census:
    """Counts a problem's concepts without keeping them, under its own constraints or tighter ones."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.sampler = problem, Sampler(problem)

    @cached_property
    def rows(self) -> Rows:
        return _merged(self.problem.rows)

    @cached_property
    def small(self) -> SmallLattice:
        rows = self.problem.rows
        return SmallLattice(self.sampler, search_kernel(is_dense(rows.sets, rows.width)))

    @cached_property
    def whole(self) -> Lattice | None:
        """The AOC-poset or the small lattice that needs no search."""
        return aoc.build(self.problem) if self.problem.options.aoc else self.small.build()

    def plan(self, min_support: int, attempt: int) -> Plan:
        return Plan.of(self.rows, self.problem.ranks, min_support, attempt, self.small.search_steps)

    def count(self, room: int, min_support: int, max_layer: int | None, seconds: float = math.inf) -> int | None:
        """How many concepts these constraints leave, or None if that is more than `room` or than memory holds.

        Given `seconds`, it is also None if counting would take longer, or if one estimate is well over `room`.
        """
        if (whole := self.whole) is not None:
            kept = whole.supports >= min_support
            count = int(np.count_nonzero(kept if max_layer is None else kept & (whole.layers <= max_layer)))
            return count if count <= room else None
        if seconds < math.inf and self.sampler.is_likely_over(2 * room, min_support, max_layer):
            return None
        budget = Budget(max(room, 1))
        budget.seconds = seconds
        try:
            self.charge(budget, min_support, max_layer)
        except TooLarge:
            return None
        return budget.concepts

    def charge(self, budget: Budget, min_support: int, max_layer: int | None) -> None:
        """Charge to a budget the concepts that these constraints leave."""
        problem = self.problem

        def search(attempt: int) -> None:
            budget.reset()
            searcher = Searcher(self.plan(min_support, attempt))
            with _threads(problem) as threads:
                if max_layer is None:
                    threads.search(searcher, searcher.tasks(problem.required), lambda _, part: budget.charge(part))
                else:
                    top_layers(searcher, threads, problem.required, max_layer, budget)

        self.prepare(budget, min_support, max_layer)
        retried(search)

    def prepare(self, budget: Budget, min_support: int, max_layer: int | None) -> None:
        """Tell a budget which concepts count, and let it sample the search: at once, if even the top is slow."""
        if self.problem.forbidden:
            budget.count_kept = partial(_count_allowed, self.problem.forbidden)
        budget.is_surely_over = partial(self.sampler.is_surely_over, min_support=min_support, max_layer=max_layer)
        if self.problem.rows.width * len(self.problem.rows.sets.members) > _SLOW_TOP_STEPS:
            budget.look_ahead()


def retried(search: Callable[[int], Result]) -> Result:
    """Search with one set of random keys after another, until no two concepts' keys collide."""
    for attempt in range(_ATTEMPTS):
        with suppress(Collision):
            return search(attempt)
    raise AssertionError("The search finds some concept twice.")


def plan_of(problem: Problem, attempt: int) -> Plan:
    """The plan for a caller that drives the search itself, as a cluster does."""
    return Plan.of(_merged(problem.rows), problem.ranks, problem.min_support, attempt)


def _count_allowed(forbidden: Terms, part: FoundConcepts) -> int:
    """The concepts that `--ignore` leaves. No object has a forbidden term, so only those of support 0 can go."""
    if part.supports.all():
        return len(part.keys)
    return int(np.count_nonzero(~satisfying(Sets(offsets_of(part.intent_sizes), part.intents), forbidden)))


def _threads(problem: Problem) -> Threads:
    small = len(problem.rows.sets.members) < 128  # Such a table has a few thousand concepts at most.
    return Threads(1 if small and not problem.options.threads else useful_threads(problem.options.threads))


def _build(census: Census, attempt: int) -> Lattice:
    problem, budget = census.problem, Budget(census.problem.options.max_concepts)
    census.prepare(budget, problem.min_support, problem.options.max_layer)
    with _threads(problem) as threads:
        if problem.options.max_layer is not None:
            searcher = Searcher(census.plan(problem.min_support, attempt))
            return assemble_children(
                problem, *top_layers(searcher, threads, problem.required, problem.options.max_layer, budget)
            )
        if _suits_transpose(problem):
            return _by_transpose(problem, threads, budget, attempt, census.small.search_steps)
        parts = _searched(census.plan(problem.min_support, attempt), problem.required, threads, budget)
        runs = [Run(p.supports, p.intent_sizes, p.intents, p.child_counts, p.children) for p in parts]
        levels = levels_of(runs, threads.map, KeyTable.of_concepts(part.keys for part in parts).look_up)
        del parts
        return number(problem, runs, levels, threads.map)


def _searched(plan: Plan, required: Terms, threads: Threads, budget: Budget) -> list[FoundConcepts]:
    """The concepts in lectic order."""
    placed: list[tuple[Path, FoundConcepts]] = []

    def take(place: Path, part: FoundConcepts | None) -> None:
        if part:
            placed.append((place, part))
        budget.charge(part)

    searcher = Searcher(plan)
    threads.search(searcher, searcher.tasks(required), take)
    parts = [part for _, part in sorted(placed, key=lambda pair: pair[0])]
    progress("Linking the covers")
    return parts


def _suits_transpose(problem: Problem) -> bool:
    """Whether the table is wide, and its constraints drop the bottom at most, since they cannot prune that search."""
    if problem.rows.width <= max(64, 2 * len(problem.rows.sets)) or problem.min_support > 1 or any(problem.required):
        return False
    # On this kind alone, other concepts than the bottom have support 0.
    return problem.kind != Kind.ATTRIBUTE_THREE_WAY or not (problem.min_support or problem.forbidden)


def _by_transpose(problem: Problem, threads: Threads, budget: Budget, attempt: int, steps: float) -> Lattice:
    """The work on a concept grows with its live columns, so a wide table is searched for its extents instead."""
    rows = problem.rows
    columns = Rows(rows.sets.transposed(rows.width), np.ones(rows.width, np.int32), len(rows.sets))
    ranks = inverse(np.argsort(rows.sets.sizes, kind="stable"))
    budget.transposed = True
    if problem.min_support or problem.forbidden:
        budget.count_kept = lambda part: int(np.count_nonzero(part.intent_sizes))  # All but the one with no row.
    parts = _searched(Plan.of(_merged(columns), ranks, 0, attempt, steps), ((),), threads, budget)
    threads.map(KeyTable.of_concepts(part.keys for part in parts).look_up, [part.children for part in parts])
    dual = joined(parts)
    extents = Sets(offsets_of(dual.intent_sizes), dual.intents)
    supports = np.diff(offsets_of(rows.weights[extents.members])[extents.offsets])
    covers = np.column_stack([np.repeat(np.arange(len(extents)), dual.child_counts), dual.children])
    kept = supports >= problem.min_support
    if not kept.all():
        covers = (np.cumsum(kept) - 1)[covers[kept[covers[:, 0]]]]
        extents, supports = extents.take(np.flatnonzero(kept)), supports[kept]
    return assemble(problem, intersections(rows.sets, rows.width, extents), supports, covers)


def _merged(rows: Rows) -> Rows:
    """Equal rows as one with their weights summed, if that leaves few enough to pay for weighing them."""
    count = len(rows.sets)
    if count <= 64:
        return rows
    if count > 20_000:
        # With few distinct rows, even a small sample has repeats.
        sample = rows.sets.take(np.arange(0, count, int(count**0.5) // 8))
        if len(sample.distinct()[0]) > len(sample) - 64:
            return rows
    one_of_each, numbers = rows.sets.distinct()
    if len(one_of_each) * 3 > count and (rows.weights == 1).all():
        return rows
    return Rows(rows.sets.take(one_of_each), np.bincount(numbers, rows.weights).astype(np.int32), rows.width)

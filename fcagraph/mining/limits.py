"""Refusing a lattice that is too large, before memory runs out, with an option that would make it fit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING

from fcagraph.core.errors import LimitError
from fcagraph.core.memory import free_memory
from fcagraph.core.notes import progress
from fcagraph.model.problem import Problem

if TYPE_CHECKING:
    from fcagraph.mining.engine.search import Found

_TRIAL_CONCEPTS = 250_000  # A suggestion is tried out, so it is kept small enough to try in a moment.
_ALWAYS_FREE = 1 << 25


class TooLarge(Exception):
    """Says why the search stopped, and how many concepts had been found."""


class Budget:
    """Counts concepts as they are found, with the memory that building them will take at its peak."""

    def __init__(self, problem: Problem, bytes_per_concept: int = 0) -> None:
        self.max_concepts, self.extra = problem.options.max_concepts, bytes_per_concept
        self.count_supports_as_members = False
        # Concepts that do not come in lectic order are sorted, which takes several copies.
        self.copies = 1 if problem.options.max_layer is None else 4
        self.lock = Lock()
        self.reset()

    def reset(self) -> None:
        self.concepts = self.size = 0

    @cached_property
    def free(self) -> int:
        return free_memory() * 4 // 5

    def charge(self, part: "Found") -> None:
        size = (100 + self.extra) * len(part.keys) + (8 * len(part.intents) + 12 * len(part.children)) * self.copies
        if self.count_supports_as_members:
            size = 4 * (size + 8 * int(part.supports.sum()))
        with self.lock:
            self.concepts += len(part.keys)
            self.size += size
        progress(f"Mining: {self.concepts:,} concepts")
        if self.concepts > self.max_concepts:
            raise TooLarge(f"more than {self.max_concepts:,} concepts (--max-concepts)", self.max_concepts)
        if self.size > _ALWAYS_FREE and self.size > self.free:
            raise TooLarge(f"too many concepts for the {self.free / 0.8e9:.1f} GB of free memory", self.concepts // 4)


@contextmanager
def advising(problem: Problem) -> Iterator[None]:
    """Turn `TooLarge` into an error that names a constraint under which the lattice fits."""
    try:
        yield
    except TooLarge as stop:
        reason, room = stop.args
        _release(stop)
    else:
        return
    raise LimitError(f"The lattice has {reason}. {_advice(problem, min(room, _TRIAL_CONCEPTS))}")


def refuse_if_too_large(problem: Problem, bytes_per_concept: int) -> None:
    """Count the concepts with the engine, for a method that would take far longer to find that they are too many."""
    from fcagraph.mining.engine import measure

    with advising(problem):
        measure(problem, Budget(problem, bytes_per_concept))


def _release(stop: BaseException) -> None:
    """Free what the search had found, which the traceback would keep alive."""
    import gc
    import traceback

    traceback.clear_frames(stop.__traceback__)
    stop.__traceback__ = None
    gc.collect()


def _advice(problem: Problem, room: int) -> str:
    progress("Looking for a constraint that fits")
    cures = []
    # Halve the distance between a support that is too low and one that fits, down to a few percent.
    low, high, fitting = problem.min_support, len(problem.context.objects) + 1, 0
    while high - low > max(1, high // 16):
        middle = (low + high) // 2 if high < 4 * (low + 1) else int(((low + 1) * high) ** 0.5)
        if (concepts := _count(problem, room, middle, problem.options.max_layer)) is None:
            low = middle
        else:
            high, fitting = middle, concepts
    if fitting:
        cures.append(f"--min-support {high} ({_concepts(fitting)})")
    layers: list[int] = []
    while len(layers) < 8 and (concepts := _count(problem, room // 4, problem.min_support, len(layers))) is not None:
        layers.append(concepts)
        if len(layers) > 1 and layers[-1] ** 2 > layers[-2] * room:
            break
    if layers:
        cures.append(f"--max-layer {len(layers) - 1} ({_concepts(layers[-1])})")
    return f"It fits with {' or '.join(cures)}." if cures else "Narrow it with --require or --ignore."


def _concepts(count: int) -> str:
    return f"{count:,} concept{'s' * (count != 1)}"


def _count(problem: Problem, room: int, min_support: int, max_layer: int | None) -> int | None:
    from fcagraph.mining.engine import measure

    trial = replace(
        problem,
        min_support=min_support,
        options=replace(problem.options, max_layer=max_layer, max_concepts=max(room, 1)),
    )
    vars(trial).update(rows=problem.rows, ranks=problem.ranks)
    budget = Budget(trial)
    try:
        measure(trial, budget)
    except TooLarge:
        return None
    return budget.concepts

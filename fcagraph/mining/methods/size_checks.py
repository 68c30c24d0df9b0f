"""Checks on the size of a method's lattice as it grows, so that one past the limits is refused early."""

import time
from collections.abc import Collection

from fcagraph.core.errors import LimitError
from fcagraph.core.keywords import option
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import progress
from fcagraph.mining.engine import Census
from fcagraph.mining.engine.budget import Budget
from fcagraph.mining.limits import advising
from fcagraph.model.problem import Problem

_PATIENCE = 1.0  # Seconds before the engine counts ahead. A small lattice is done by then, and never waits for it.
_SMALL_BYTES = 1 << 26


def bytes_per_concept(problem: Problem) -> int:
    """What a method holds for a concept at its peak: the two bit sets, the covers, and the arrays that number it."""
    sets, _, width = problem.rows
    return 1500 + len(sets) // 6 + width // 3 + 20 * len(sets.members) // max(len(sets), 1)


class SizeLimit:
    """A `SizeCheck` for work whose end the caller chooses. It stops at `--max-concepts`, or when memory gets short."""

    def __init__(self, problem: Problem, cure: str) -> None:
        self.limit, self.size, self.cure = problem.options.max_concepts, bytes_per_concept(problem), cure
        self.checked = 0

    def __call__(self, count: int) -> None:
        if count > self.limit:
            raise LimitError(
                f"The lattice has more than {self.limit:,} concepts ({option('max_concepts')}). {self.cure}"
            )
        if count > self.checked * 1.1:
            require_memory(count * self.size, f"Going on from {count:,} concepts", self.cure)
            self.checked = count


class CountAhead:
    """A `SizeCheck` for a whole lattice. Once the work proves large, the far quicker engine counts its concepts."""

    def __init__(self, problem: Problem, unfit: Collection[str]) -> None:
        self.unfit = unfit
        self.problem, self.size, self.counted = problem, bytes_per_concept(problem), False
        self.small = min(problem.options.max_concepts, _SMALL_BYTES // self.size)
        self.due = time.monotonic() + _PATIENCE

    def __call__(self, count: int) -> None:
        late = time.monotonic() > self.due
        if not self.counted and (late or count > self.small):
            problem, options = self.problem, self.problem.options
            with advising(problem, self.unfit):
                Census(problem).charge(Budget(options.max_concepts, self.size), problem.min_support, options.max_layer)
            self.counted = True
        if late:
            progress(f"Mining by {self.problem.options.method}: {count:,} concepts")
            self.due = time.monotonic() + _PATIENCE / 4

"""The limit on a method's lattice as it grows: `--max-concepts`, and the free memory."""

from fcagraph.core.errors import LimitError
from fcagraph.core.keywords import option
from fcagraph.core.memory import require_memory
from fcagraph.model.problem import Problem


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

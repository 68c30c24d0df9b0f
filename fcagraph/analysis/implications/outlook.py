"""What a sample of the lattice says of a search for pseudo-intents, which visits every intent."""

from functools import cached_property
from random import Random

from fcagraph.mining.sampling import Sampler
from fcagraph.model.problem import Problem

_SURELY_COMPILED = 200_000  # So many intents need not be estimated any further.


class Outlook:
    """Each sample is drawn when it is first asked for."""

    def __init__(self, problem: Problem, min_support: int, max_concepts: int) -> None:
        self.sampler, self.min_support, self.max_concepts = Sampler(problem), min_support, max_concepts

    @cached_property
    def intents(self) -> float:
        """A guess that tells whether the search is worth compiling."""
        if not self.sampler.is_quick:
            return _SURELY_COMPILED
        return self.sampler.estimate(Random(0), self.min_support, None, _SURELY_COMPILED).concepts

    @cached_property
    def is_hopeless(self) -> bool:
        """Whether the search would pass `max_concepts`. It does not count the top."""
        return self.sampler.is_surely_over(self.max_concepts + 1, self.min_support, None)

"""A small lattice is done by the method `kl`, on Python's integers, before the engine could be loaded or compiled."""

from contextlib import suppress
from random import Random

from fcagraph.core.kernel import Kernel
from fcagraph.mining.methods import kl
from fcagraph.mining.methods.table import BitTable
from fcagraph.mining.sampling import Estimate, Sampler
from fcagraph.model.lattice import Lattice

_MOST_CROSSES = 1 << 19  # A table with more goes to the kernel without a sample.
_SAMPLES = 3
_FAR_TOO_MANY = 150_000  # Concepts. An estimate that counts so many is cut short, and is the last.
_SEARCH_STEPS = 200  # What the engine takes for a concept when Python runs it.


class _TooLong(Exception):
    """`kl` gives up: the search kernel would be quicker, or has a refusal to make."""


class SmallLattice:
    """Chooses between `kl` and a search kernel, by a sample. There is nothing to choose once the kernel is loaded."""

    def __init__(self, sampler: Sampler, kernel: Kernel[..., int]) -> None:
        self.problem, self.kernel = sampler.problem, kernel
        self.concepts = self.steps_for_each = 0.0
        if len(self.problem.rows.sets.members) > _MOST_CROSSES or kernel.is_worth_compiling(0):
            return
        if sampler.is_quick:
            self.concepts, cuts = _sampled(sampler)
            rows = self.problem.rows.sets
            # Only the columns of its rows cut an extent, and most extents are little above the least support.
            length = int(rows.sizes @ rows.sizes) / (len(rows.members) + 1)
            cuts_for_each = min(cuts / self.concepts, 3 * length * max(self.problem.min_support, 1))
            # What `kl` takes for a concept, in a kernel's steps: a fixed part, and cuts that grow with the rows.
            self.steps_for_each = 11 + cuts_for_each * (0.15 + len(rows) / 6000)

    @property
    def search_steps(self) -> float:
        """What the kernel is expected to take, if it comes to that; 0 if there is no sample."""
        return self.concepts * _SEARCH_STEPS

    def build(self) -> Lattice | None:
        """The lattice, unless it is past `max_concepts` or the kernel would be quicker."""
        if not self.concepts or self.kernel.is_worth_compiling(self.concepts * self.steps_for_each):
            return None
        with suppress(_TooLong), self.kernel.interpreting():
            table = BitTable.of(self.problem, self._check_size)
            return table.lattice(kl.diagram(table))
        return None

    def _check_size(self, count: int) -> None:
        """A sample may be too hopeful, and under `--require` and `--max-layer` it sees only a part."""
        if count > self.concepts * 1.5:
            self.concepts = count
            if self.kernel.is_worth_compiling(count * self.steps_for_each):
                raise _TooLong
        if count > self.problem.options.max_concepts:
            raise _TooLong


def _sampled(sampler: Sampler) -> Estimate:
    """The mean of a few estimates, above 0."""
    problem, chance, estimates = sampler.problem, Random(0), list[Estimate]()
    while len(estimates) < _SAMPLES and all(estimate.concepts <= _FAR_TOO_MANY for estimate in estimates):
        estimates.append(sampler.estimate(chance, problem.min_support, problem.options.max_layer, _FAR_TOO_MANY))
    return Estimate(*(1 + sum(values) / len(estimates) for values in zip(*estimates, strict=True)))

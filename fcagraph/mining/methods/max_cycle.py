"""Concepts as the maximum cycles of a weakened attribute topology.

Mao and Liu: An algorithm for concept lattice construction based on maximum cycles of weight values. CAAI Transactions
on Intelligent Systems 11(4), 2016, section 2.
"""

import numpy as np

from fcagraph.analysis.topology import topology
from fcagraph.core.bitsets import bitset, members
from fcagraph.core.memory import require_memory
from fcagraph.mining.methods.table import Table, Watch, closed_under_intersection, covers_among, lattice_of, unwatched
from fcagraph.model.lattice import Lattice
from fcagraph.model.problem import Problem


class WeakenedTopology:
    """The topology without directions, and with a loop on each top attribute. Weights are bit sets of objects."""

    def __init__(self, problem: Problem) -> None:
        self.table = table = Table.of(problem)
        directed = topology(problem.context, problem.min_support)
        size = len(directed) * (len(table.rows) // 7 + 300)
        require_memory(size, "The weakened topology", "Raise --min-support, or use --method auto.")
        loops = [(m, m) for m in np.flatnonzero(directed.top & (directed.supports >= problem.min_support)).tolist()]
        edges = np.sort(np.column_stack([directed.sources, directed.targets])).tolist()
        self.weights = {(a, b): table.columns[a] & table.columns[b] for a, b in [*loops, *edges]}
        """The weight of each loop (m, m), and of each edge (smaller, larger)."""

    def maximum_cycle(self, weight: int) -> int:
        """The ends of all the edges and loops whose weight contains this one, which is not empty.

        Any two of those ends are joined by such an edge, so the edges at one end reach all the others.
        """
        nearby = members(self.table.rows[weight.bit_length() - 1])
        start = next(m for m in nearby if self.table.columns[m] & weight == weight)
        return bitset([start, *(m for m in nearby if self.weights.get((start, m), 0) & weight == weight)])

    def is_doubled(self, a: int, b: int) -> bool:
        """The paper doubles an edge whose weight lies in that of no other, so that its two ends make a cycle."""
        return a != b and self.maximum_cycle(self.weights[a, b]).bit_count() == 2

    def cycles(self, watch: Watch = unwatched) -> dict[int, int]:
        """Close the weights under intersection, and give the maximum cycle of each, largest weight first."""
        closed = closed_under_intersection(set(self.weights.values()), self.table.is_frequent, watch) - {0}
        watch(len(closed))
        return {weight: self.maximum_cycle(weight) for weight in sorted(closed, key=int.bit_count, reverse=True)}


def build(problem: Problem, watch: Watch) -> Lattice:
    """Each weight and its maximum cycle are a concept. The top and the bottom are added."""
    graph = WeakenedTopology(problem)
    table, concepts = graph.table, graph.cycles(watch)
    concepts |= table.tops()
    if table.is_frequent(bottom := table.extent(table.all_columns)):
        concepts[bottom] = table.all_columns
    return lattice_of(problem, table, concepts, covers_among(table, concepts, watch))

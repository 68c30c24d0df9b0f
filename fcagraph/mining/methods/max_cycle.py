"""Concepts as the maximum cycles of a weakened attribute topology.

Mao and Liu: An algorithm for concept lattice construction based on maximum cycles of weight values. CAAI Transactions
on Intelligent Systems 11(4), 2016, section 2.
"""

from fcagraph.core.bitsets import bitset, members
from fcagraph.mining.methods.table import BitTable, Diagram


class WeakenedTopology:
    """The topology without directions, and with a loop on each top attribute. Weights are bit sets of objects."""

    def __init__(self, table: BitTable) -> None:
        self.table, columns = table, table.columns
        frequent = bitset(m for m, column in enumerate(columns) if column and table.is_frequent(column))
        self.weights = {(m, m): columns[m] for m in members(frequent) if self.is_top(m)}
        """The weight of each loop (m, m), and of each edge (smaller, larger)."""
        for a in members(frequent):
            neighbours = 0
            for g in members(columns[a]):
                neighbours |= table.rows[g]
            for b in members(neighbours & frequent & -(2 << a)):
                if table.is_frequent(weight := columns[a] & columns[b]):
                    self.weights[a, b] = weight
            table.require_memory(len(self.weights) * (len(table.rows) // 7 + 300), "The weakened topology")

    def is_top(self, attribute: int) -> bool:
        """Whether no other attribute strictly contains this one."""
        column = self.table.columns[attribute]
        return all(self.table.columns[m] == column for m in members(self.table.intent(column)))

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

    def cycles(self) -> dict[int, int]:
        """Close the weights under intersection, and give the maximum cycle of each, largest weight first."""
        closed = self.table.closed_under_intersection(set(self.weights.values()), self.table.is_frequent) - {0}
        self.table.check_size(len(closed))
        return {weight: self.maximum_cycle(weight) for weight in sorted(closed, key=int.bit_count, reverse=True)}


def diagram(table: BitTable) -> Diagram:
    """Each weight and its maximum cycle are a concept. The top and the bottom are added."""
    concepts = WeakenedTopology(table).cycles() | table.tops()
    if table.is_frequent(bottom := table.extent(table.all_columns)):
        concepts[bottom] = table.all_columns
    return Diagram(concepts, table.covers_among(concepts))

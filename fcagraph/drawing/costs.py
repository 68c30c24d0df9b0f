"""What it costs to put a node of a ranked straight-line drawing at each place in its row, the others staying still.

Seen from a neighbour of the node, every other edge casts a shadow on the node's row, and the line to that neighbour
crosses the edge just when the node is in the shadow. So each fault is an interval of the row, and its ends are linear
in the x of three other nodes. One cumulative sum then prices every place at once, for many nodes and trial drawings.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fcagraph.core.bits import Array

PARALLEL = -0.3
"""The reward, in crossings, for closing a parallelogram. Parallel lines show where a lattice is a product."""
_NEAR = 1e-3  # A point in the neighbour's own row casts its shadow at infinity, so it is moved this far.
_MOST_CORNERS = 12


class Intervals(NamedTuple):
    """Faults. Node `owners[i]` pays `costs[i]` between two ends, each `pads[i]` further out.

    One end is `factors[0, :, i] @ x[nodes[:, i]]`, and the other the same with `factors[1]`.
    """

    owners: Array
    nodes: Array
    factors: Array
    pads: Array
    costs: Array

    @classmethod
    def of(cls, owners: Array, nodes: list[Array], factors: list[list[Any]], pad: Any, cost: float) -> "Intervals":
        """From parts that are arrays of one length, or numbers."""
        parts = np.empty((8, len(owners)), np.float32)
        for row, part in zip(parts, (*factors[0], *factors[1], pad, cost), strict=True):
            row[:] = part
        return cls(owners, np.array(nodes), parts[:6].reshape(2, 3, -1), parts[6], parts[7])

    @classmethod
    def joined(cls, *parts: "Intervals") -> "Intervals":
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))

    def parted(self, groups: Sequence[Array], count: int) -> list["Intervals"]:
        """Those of each group of the `count` nodes. Their owners are places in the group."""
        numbers, places = np.full(count, len(groups), np.int16), np.zeros(count, np.intp)
        for number, group in enumerate(groups):
            numbers[group], places[group] = number, np.arange(len(group))
        order = np.argsort(numbers[self.owners], kind="stable")
        stops = np.bincount(numbers[self.owners], minlength=len(groups))[: len(groups)].cumsum()
        whole = self._replace(owners=places[self.owners])
        return list(map(whole.take, np.split(order, stops)[:-1]))

    def take(self, places: Array) -> "Intervals":
        return Intervals(*(part.take(places, axis=-1) for part in self))

    def paid(self, xs: Array) -> Array:
        """For each trial drawing, the cost of the faults that it has."""
        xs = np.ascontiguousarray(xs.T)
        ends = np.einsum("ekp,kpt->ept", self.factors, xs[self.nodes]) - xs[self.owners]
        return self.costs @ ((np.minimum(*ends) < self.pads[:, None]) & (np.maximum(*ends) >= -self.pads[:, None]))

    def prices(self, xs: Array, owners: int, cell: float, cells: int) -> Array:
        """For each trial drawing and owner, the cost at x = 0, cell, 2 cell, … `xs` has a row of x for each trial."""
        ends = np.einsum("ekp,tkp->etp", self.factors, (xs / np.float32(cell)).take(self.nodes, axis=1))
        pads, size = self.pads / np.float32(cell), len(xs) * owners * (cells + 1)
        firsts = (np.arange(len(xs))[:, None] * owners + self.owners) * (cells + 1)
        costs = np.empty(firsts.shape)
        costs[:] = self.costs

        def tally(bounds: Array) -> Array:
            places = np.minimum(np.maximum(bounds, 0, out=bounds), cells, out=bounds).astype(np.intp)
            places += firsts
            return np.bincount(places.ravel(), costs.ravel(), size)

        steps = tally(np.minimum(*ends) + (1 - pads)) - tally(np.maximum(*ends) + (1 + pads))
        return steps.reshape(len(xs), owners, -1).cumsum(axis=2, dtype=np.float32)[..., :-1]


class Ranked:
    """A graph whose nodes have their y, and the faults of some of its nodes. Each edge is an (upper, lower) pair."""

    def __init__(self, ys: Array, edges: Array, movers: Array | None = None) -> None:
        self.ys, self.edges = ys.astype(np.float32), edges
        self.tops, self.bottoms = self.ys[edges].T
        self.adjacent = np.zeros((len(ys), len(ys)), bool)
        self.adjacent[edges[:, 0], edges[:, 1]] = self.adjacent[edges[:, 1], edges[:, 0]] = True
        self.movers = np.arange(len(ys)) if movers is None else movers
        # A sight line runs from a node to one of its neighbours, the eye.
        places, self.eyes = np.nonzero(self.adjacent[self.movers])
        self.seen = self.movers[places]

    def _share(self, edges: Array, y: Array) -> Array:
        """How far down each edge the height y is."""
        return ((y - self.tops[edges]) / (self.bottoms - self.tops)[edges]).clip(0, 1)

    def _zoom(self, lines: Array, y: Array) -> Array:
        """How much larger a length at height y is in its shadow."""
        eyes = self.ys[self.eyes]
        return 1 / ((y - eyes[lines]) / (self.ys[self.seen] - eyes)[lines]).clip(_NEAR, 1)

    def crossing(self) -> Intervals:
        """Where an edge of a node crosses another edge."""
        ends, (uppers, lowers) = np.array([self.seen, self.eyes])[..., None], self.edges.T
        highs, lows = self.ys[ends].min(axis=0), self.ys[ends].max(axis=0)
        apart = ((ends != uppers) & (ends != lowers)).all(axis=0)
        lines, edges = np.nonzero((highs < self.bottoms) & (self.tops < lows) & apart)
        factors = []
        for y in (np.maximum(highs[lines, 0], self.tops[edges]), np.minimum(lows[lines, 0], self.bottoms[edges])):
            zoom, share = self._zoom(lines, y), self._share(edges, y)
            factors.append([1 - zoom, zoom * (1 - share), zoom * share])
        return Intervals.of(self.seen[lines], [self.eyes[lines], uppers[edges], lowers[edges]], factors, 0, 1)

    def grazing(self, distance: float, cost: float, beside: bool = True) -> Intervals:
        """Where a node comes within `distance` of another edge, or an edge of the node as near to another node.

        Without `beside`, only the rows that an edge passes count, and not those of its ends.
        """
        ys, movers, (uppers, lowers) = self.ys, self.movers[:, None], self.edges.T
        slack = 0.5 if beside else -0.5
        passing = (self.tops - slack < ys[movers]) & (ys[movers] < self.bottoms + slack)
        places, edges = np.nonzero(passing & (uppers != movers) & (lowers != movers))
        nodes = self.movers[places]
        shares = (self._share(edges, ys[nodes] + offset) for offset in (-distance, distance))
        factors = [[1 - share, share, 0] for share in shares]
        on_edges = Intervals.of(nodes, [uppers[edges], lowers[edges], nodes], factors, distance * 0.9, cost)

        ends, others = np.array([self.seen, self.eyes])[..., None], np.arange(len(ys))
        passed = (ys[ends].min(axis=0) - slack < ys) & (ys < ys[ends].max(axis=0) + slack)
        lines, others = np.nonzero(passed & (ends != others).all(axis=0))
        zooms = [self._zoom(lines, ys[others] + offset) for offset in (-distance, distance)]
        factors, pads = [[1 - zoom, zoom, 0] for zoom in zooms], distance * 0.9 * np.minimum(*zooms)
        over_nodes = Intervals.of(self.seen[lines], [self.eyes[lines], others, others], factors, pads, cost)
        return Intervals.joined(on_edges, over_nodes)

    def parallel(self, cell: float) -> Intervals:
        """Where a node is the fourth corner of a parallelogram."""
        lines = np.flatnonzero(np.arange(len(self.seen)) - self.seen.searchsorted(self.seen) < _MOST_CORNERS)
        one, other = (lines[side] for side in np.nonzero(np.triu(self.seen[lines, None] == self.seen[lines], 1)))
        nodes, firsts, seconds = self.seen[one], self.eyes[one], self.eyes[other]
        pairs, opposite = np.nonzero(self.adjacent[firsts] & self.adjacent[seconds])
        corners = np.array([nodes[pairs], firsts[pairs], seconds[pairs], opposite])
        nodes, *others = corners[:, (np.abs([-1, 1, 1, -1] @ self.ys[corners]) < 1) & (corners[0] != opposite)]
        return Intervals.of(nodes, others, [[1, 1, -1]] * 2, cell / 2, PARALLEL)

    def crowding(self, distances: Array, cost: float) -> Intervals:
        """Where a node is nearer to another of its row than their entry of `distances`."""
        movers = self.movers[:, None]
        places, others = np.nonzero((self.ys[movers] == self.ys) & (movers != np.arange(len(self.ys))))
        nodes = self.movers[places]
        return Intervals.of(nodes, [others] * 3, [[1, 0, 0]] * 2, distances[nodes, others] - 0.01, cost)

"""What it costs to put one node of a ranked straight-line drawing at each place in its row, the others staying still.

Seen from a neighbour of the node, every other edge casts a shadow on the node's row, and the line to that neighbour
crosses the edge just when the node is in the shadow. So each fault is an interval of the row, and its ends are linear
in the x of three other nodes. One cumulative sum then prices every place at once, for many trial drawings together.
"""

from typing import Any, NamedTuple

import numpy as np

from fcagraph.core.bits import Array

PARALLEL = -0.3
"""The reward, in crossings, for closing a parallelogram. Parallel lines show where a lattice is a product."""
_NEAR = 1e-3  # A point in the neighbour's own row casts its shadow at infinity, so it is moved this far.


class Intervals(NamedTuple):
    """Interval i runs between `factors[0, :, i] @ x[nodes[:, i]]` and the same with `factors[1]`, widened by `pads`."""

    nodes: Array
    factors: Array
    pads: Array
    costs: Array

    @classmethod
    def of(cls, nodes: list[Any], factors: list[list[Any]], pad: Array | float, cost: float) -> "Intervals":
        """From parts that are arrays of one length, or numbers."""
        parts = np.array(np.broadcast_arrays(*factors[0], *factors[1], pad, cost, nodes[0])[:-1], np.float32)
        return cls(np.array(np.broadcast_arrays(*nodes), np.intp), parts[:6].reshape(2, 3, -1), parts[6], parts[7])

    @classmethod
    def joined(cls, *parts: "Intervals") -> "Intervals":
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))

    def prices(self, xs: Array, cell: float, cells: int) -> Array:
        """The cost at x = 0, cell, 2 cell, …: a row for each trial drawing. `xs` has a row of x for each trial."""
        ends = np.einsum("ekp,tkp->etp", self.factors, (xs / np.float32(cell)).take(self.nodes, axis=1))
        pads = self.pads / np.float32(cell)
        firsts = np.arange(len(xs))[:, None] * (cells + 1)
        costs = np.tile(self.costs.astype(np.float64), len(xs))

        def tally(bounds: Array) -> Array:
            places = np.minimum(np.maximum(bounds + 1, 0), cells).astype(np.intp) + firsts
            return np.bincount(places.ravel(), costs, len(xs) * (cells + 1))

        steps = tally(np.minimum(*ends) - pads) - tally(np.maximum(*ends) + pads)
        return steps.reshape(len(xs), -1).cumsum(axis=1)[:, :-1]


class Ranked:
    """A graph whose nodes have their y. Each edge is an (upper, lower) pair."""

    def __init__(self, ys: Array, edges: Array) -> None:
        self.ys, self.edges = ys, edges
        self.adjacent = np.zeros((len(ys), len(ys)), bool)
        self.adjacent[edges[:, 0], edges[:, 1]] = self.adjacent[edges[:, 1], edges[:, 0]] = True
        self.neighbours = [np.flatnonzero(row) for row in self.adjacent]

    def _share(self, edges: Array, y: Array) -> Array:
        """How far down each edge the height y is."""
        top, bottom = self.ys[edges].T
        return ((y - top) / (bottom - top)).clip(0, 1)

    def _foreign(self, node: int) -> Array:
        return self.edges[(self.edges != node).all(axis=1)]

    def crossing(self, node: int) -> Intervals:
        """Where an edge of the node crosses another edge."""
        ys, edges, eyes = self.ys, self._foreign(node), self.neighbours[node][:, None]
        top = np.maximum(np.minimum(ys[eyes], ys[node]), ys[edges[:, 0]])
        bottom = np.minimum(np.maximum(ys[eyes], ys[node]), ys[edges[:, 1]])
        pairs = np.nonzero((top < bottom) & (edges[:, 0] != eyes) & (edges[:, 1] != eyes))
        eyes, edges = eyes[pairs[0], 0], edges[pairs[1]]
        ends = []
        for y in (top[pairs], bottom[pairs]):
            zoom, share = self._zoom(node, eyes, y), self._share(edges, y)
            ends.append([1 - zoom, zoom * (1 - share), zoom * share])
        return Intervals.of([eyes, *edges.T], ends, 0, 1)

    def _zoom(self, node: int, eyes: Array, y: Array) -> Array:
        """How much larger a length at height y is in its shadow."""
        return 1 / ((y - self.ys[eyes]) / (self.ys[node] - self.ys[eyes])).clip(_NEAR, 1)

    def grazing(self, node: int, reach: float, cost: float) -> Intervals:
        """Where the node comes within `reach` of another edge, or an edge of the node as near to another node."""
        ys, edges, eyes = self.ys, self._foreign(node), self.neighbours[node][:, None]
        edges = edges[(ys[edges[:, 0]] <= ys[node]) & (ys[node] <= ys[edges[:, 1]])]
        shares = (self._share(edges, ys[node] + offset) for offset in (-reach, reach))
        on_edges = Intervals.of([*edges.T, node], [[1 - share, share, 0] for share in shares], reach * 0.7, cost)

        others = np.arange(len(ys))
        passed = ((ys - ys[eyes]) * (ys - ys[node]) <= 0) & (others != eyes) & (others != node)
        places, others = np.nonzero(passed)
        eyes = eyes[places, 0]
        zooms = [self._zoom(node, eyes, ys[others] + offset) for offset in (-reach, reach)]
        pads = reach * 0.7 * np.minimum(*zooms)
        over_nodes = Intervals.of([eyes, others, node], [[1 - zoom, zoom, 0] for zoom in zooms], pads, cost)
        return Intervals.joined(on_edges, over_nodes)

    def parallel(self, node: int, cell: float) -> Intervals:
        """Where the node is the fourth corner of a parallelogram."""
        near = self.neighbours[node]
        firsts, seconds = (near[side] for side in np.triu_indices(min(len(near), 12), 1))
        level = np.abs((self.ys[firsts] + self.ys[seconds] - self.ys[node])[:, None] - self.ys) < 1
        level[:, node] = False
        pairs, opposite = np.nonzero(self.adjacent[firsts] & self.adjacent[seconds] & level)
        return Intervals.of([firsts[pairs], seconds[pairs], opposite], [[1, 1, -1]] * 2, cell / 2, PARALLEL)

    def crowding(self, node: int, others: Array, distances: Array, cost: float) -> Intervals:
        """Where the node is nearer to these others than their distances."""
        return Intervals.of([others, node, node], [[1, 0, 0]] * 2, distances - 0.01, cost)

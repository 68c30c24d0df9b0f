"""Places for the nodes of a Hasse diagram: rows by rank, straight edges, few crossings, and room for the labels.

Simulated annealing moves one node at a time along its row, drawing its new place from the prices of all places
(`costs.py`). Many trial drawings run side by side, and the best is kept. The seed is fixed, so one order always gives
one picture.
"""

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.notes import progress
from fcagraph.drawing.costs import Intervals, Ranked
from fcagraph.drawing.figure import RADIUS
from fcagraph.drawing.geometry import clearances

CLEARANCE = RADIUS + 1.5
"""No edge comes nearer than this to the middle of a node that it does not join."""
LABEL_GAP = 12.0

_FORBIDDEN = 1e4
_MOST_MOVES = 9_000
_MOST_TRIALS = 48
_MOST_SWEEPS = 60


def place(edges: Array, above: Array, below: Array) -> Array:
    """An (x, y) row for each node. Edges are (upper, lower); `above` and `below` have each label's width and height."""
    if not len(above):
        return np.zeros((0, 2))
    rows = _Rows(ranks_of(edges, len(above)), above, below)
    search = _Search(rows, Ranked(rows.ys, edges))
    search.untangle()
    search.settle()
    return _cleared(np.column_stack([search.best(), rows.ys]), rows, edges)


def ranks_of(edges: Array, count: int) -> Array:
    """Each node's longest way up."""
    ranks = np.zeros(count, np.intp)
    for _ in range(count):
        if (ranks[edges[:, 0]] < ranks[edges[:, 1]]).all():
            return ranks
        np.maximum.at(ranks, edges[:, 1], ranks[edges[:, 0]] + 1)
    raise ValueError("The edges of an order have no cycle.")


class _Rows:
    """Each node's y, and how far apart two nodes of a row must be, and would best be."""

    def __init__(self, ranks: Array, above: Array, below: Array) -> None:
        self.ranks, sizes = ranks, np.bincount(ranks)
        self.members = [np.flatnonzero(ranks == rank) for rank in range(len(sizes))]
        self.cell = float(np.interp(sizes.max(), [2, 6, 30], [24, 17, 10]).round())
        widths = np.maximum([above[:, 0], below[:, 0]], 2 * RADIUS + 10)
        self.least = ((widths[:, :, None] + widths[:, None]) / 2 + LABEL_GAP).max(axis=0).clip(3 * self.cell)
        self.least = np.ceil(self.least / self.cell) * self.cell
        # Short rows are spread, so that the outline is round.
        packed = np.bincount(ranks, self.least.diagonal().clip(4 * self.cell))
        spread = np.sqrt(packed.max() / packed).clip(1, 2.5)
        self.best = np.maximum(self.least, ((2 * spread).round() * 2 * self.cell)[ranks])
        self.width = max(self.best.diagonal()[row].sum() for row in self.members)
        self.pitch = float(np.clip(self.width * max(0.62 / max(len(sizes) - 1, 1), 0.07), 74, 360).round())
        heights = np.array([[above[row, 1].max(), below[row, 1].max()] for row in self.members])
        needed = heights[:-1, 1] + heights[1:, 0] + 2 * RADIUS + 36
        self.pitch = max(self.pitch, needed[needed < 1.5 * self.pitch].max(initial=0))
        self.ys = np.concatenate([[0], np.maximum(needed, self.pitch).cumsum()])[ranks]

    def beside(self, node: int) -> Array:
        row = self.members[self.ranks[node]]
        return row[row != node]

    def make_room(self, xs: Array, rank: int) -> None:
        """Push the nodes of a row apart, as much to the left as to the right, keeping their order."""
        trials = np.arange(len(xs))[:, None]
        row = self.members[rank][xs[:, self.members[rank]].argsort(axis=1)]
        packed = np.zeros(row.shape)
        self.best[row[:, :-1], row[:, 1:]].cumsum(axis=1, out=packed[:, 1:])
        slack = xs[trials, row] - packed
        pushed = np.maximum.accumulate(slack, axis=1) + np.minimum.accumulate(slack[:, ::-1], axis=1)[:, ::-1]
        xs[trials, row] = packed + pushed / 2


class _Search:
    """Trial drawings on a grid: `xs[trial, node]`."""

    def __init__(self, rows: _Rows, graph: Ranked) -> None:
        self.rows, self.graph, self.nodes = rows, graph, range(len(rows.ys))
        outermost = (set(self.nodes) - set(inner.tolist()) for inner in graph.edges.T)
        self.poles = {node for nodes in outermost if len(nodes) == 1 for node in nodes}
        self.random = np.random.default_rng(0)
        self.grid = np.arange(int(1.3 * rows.width / rows.cell) + 24) * rows.cell
        self.faults = [graph.crossing(node) for node in self.nodes]
        self.sweeps = int(np.clip(_MOST_MOVES // len(self.nodes), 8, _MOST_SWEEPS))
        load = np.mean([len(intervals.costs) for intervals in self.faults]) + len(self.grid)
        trials = int(np.clip(4000 // load, 1, _MOST_TRIALS))
        self.xs = self.random.uniform(0.3, 0.7, (trials, len(self.nodes))).astype(np.float32) * np.float32(
            self.grid[-1]
        )
        # An edge is a spring that pulls its ends over each other. A long edge may lean further.
        stiffness = 0.05 / rows.pitch / rows.width**0.5
        self.springs = [
            stiffness * rows.pitch / np.abs(rows.ys[near] - rows.ys[node]) for node, near in enumerate(graph.neighbours)
        ]

    def _prices(self, node: int, faults: Intervals) -> Array:
        springs, near = self.springs[node], self.xs[:, self.graph.neighbours[node]]
        # A top or a bottom is held on the middle line.
        anchor = 1e-7 + 8 * springs.sum() * (node in self.poles) * (len(springs) > 1)
        stiffness = springs.sum() + anchor
        rest = (near @ springs + anchor * self.grid[len(self.grid) // 2]) / stiffness
        return faults.prices(self.xs, self.rows.cell, len(self.grid)) + stiffness * (self.grid - rest[:, None]) ** 2

    def _move(self, node: int, faults: Intervals, heat: float) -> None:
        prices = self._prices(node, faults)
        odds = np.exp(np.maximum((prices.min(axis=1, keepdims=True) - prices) / heat, -60)).cumsum(axis=1)
        drawn = (odds < self.random.uniform(1e-9, 1, (len(odds), 1)) * odds[:, -1:]).sum(axis=1)
        self.xs[:, node] = self.grid[drawn]

    def untangle(self) -> None:
        """Find the order of each row. A node may go anywhere, and the others make room."""
        for sweep, heat in enumerate(np.geomspace(max(1.5, len(self.graph.edges) / 25), 0.4, self.sweeps)):
            progress(f"Untangling the diagram: {sweep / self.sweeps:.0%}")
            for rank in range(len(self.rows.members))[:: 1 if sweep % 2 else -1]:
                for node in self.random.permutation(self.rows.members[rank]):
                    self._move(node, self.faults[node], heat)
                    self.rows.make_room(self.xs, rank)
            self.xs += (self.grid[-1] - self.xs.max(axis=1) - self.xs.min(axis=1))[:, None] / 2

    def settle(self) -> None:
        """Move nodes to free places only: off other edges, and into parallelograms."""
        self.xs = np.floor(self.xs / self.rows.cell + 0.26) * self.rows.cell
        self.faults = [self._all_faults(node) for node in self.nodes]
        for heat in [*np.geomspace(0.3, 0.03, self.sweeps // 3), 1e-3, 1e-3]:
            for node in self.random.permutation(self.nodes):
                self._move(node, self.faults[node], heat)

    def _all_faults(self, node: int) -> Intervals:
        graph, beside = self.graph, self.rows.beside(node)
        return Intervals.joined(
            self.faults[node],
            graph.grazing(node, CLEARANCE + 1, 20),
            graph.grazing(node, 2.2 * RADIUS, 0.7),
            graph.grazing(node, 4 * RADIUS, 0.25),
            graph.parallel(node, self.rows.cell),
            graph.crowding(node, beside, self.rows.least[node, beside], _FORBIDDEN),
            graph.crowding(node, beside, self.rows.best[node, beside], 0.6),
        )

    def best(self) -> Array:
        """The x of each node in the cheapest trial."""
        cells = (self.xs / self.rows.cell).round().astype(np.intp).clip(0, len(self.grid) - 1)
        trials = np.arange(len(cells))
        # A fault is priced at each node that has a part in it, which is four for most.
        totals = sum(
            faults.prices(self.xs, self.rows.cell, len(self.grid))[trials, cells[:, node]] / 4
            + (self.xs[:, self.graph.neighbours[node]] - self.xs[:, [node]]) ** 2 @ self.springs[node] / 2
            for node, faults in enumerate(self.faults)
        )
        return self.xs[np.argmin(totals)].astype(np.float64)


def _cleared(points: Array, rows: _Rows, edges: Array) -> Array:
    """Shift each node that an edge still touches to the nearest clear place, enlarging the drawing until all are."""
    while (touching := np.argwhere(clearances(points, edges) < CLEARANCE)).size:
        graph = Ranked(points[:, 1], edges)
        for node in np.unique(np.concatenate([touching[:, 1], edges[touching[:, 0]].ravel()])):
            points[:, 0] += 200 - points[:, 0].min()
            beside, grid = rows.beside(node), np.arange(int(points[:, 0].max()) + 200)
            faults = Intervals.joined(
                graph.grazing(node, CLEARANCE + 1, 1),
                graph.crowding(node, beside, rows.least[node, beside], _FORBIDDEN),
            )
            prices = faults.prices(points[None, :, 0], 1, len(grid))[0] + np.abs(grid - points[node, 0]) / 200
            points[node, 0] = prices.argmin()
        points = _enlarged(points, rows.ranks, edges)
    return points - points.min(axis=0)


def _enlarged(points: Array, ranks: Array, edges: Array) -> Array:
    """More height for each flat edge that grazes a node beside its end, and more room in all for other touches."""
    touched, nodes = np.nonzero(clearances(points, edges) < CLEARANCE)
    spans = ranks[edges[touched]]
    flat = (spans == ranks[nodes, None]).any(axis=1)
    gaps = np.diff(np.unique(points[:, 1]), prepend=0)
    below = np.arange(len(gaps))
    gaps[((spans[flat, :1] < below) & (below <= spans[flat, 1:])).any(axis=0)] *= 1.12
    return np.column_stack([points[:, 0], gaps.cumsum()[ranks]]) * (1 if flat.all() else 1.04)

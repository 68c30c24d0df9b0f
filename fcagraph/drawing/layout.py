"""Places for the nodes of a Hasse diagram: rows by rank, straight edges, few crossings, and room for the labels.

Many drawings are begun by pulling each node to the middle of its neighbours. The best of them are annealed side by
side: a group of nodes at a time moves along the rows, each node drawing its new place from the prices of all places
(`costs.py`). The seed is fixed, so one order always gives one picture.
"""

from collections.abc import Iterable

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.notes import progress
from fcagraph.drawing.costs import Intervals, Ranked
from fcagraph.drawing.figure import RADIUS
from fcagraph.drawing.geometry import clearances
from fcagraph.drawing.rows import Spacing, ranks_of

CLEARANCE = RADIUS + 1.5
"""No edge comes nearer than this to the middle of a node that it does not join."""

_FORBIDDEN = 1e4
_STARTS = 100
_JUDGED_PAIRS = 4_000
"""The starts are judged by a sample of so many pairs of edges."""
_UNTANGLING_WORK, _SETTLING_WORK = 60_000, 40_000
"""The faults and places that one sweep may price, in all its trials together."""
_MOST_TRIALS = 12
_SLACK = 0.3
"""The share of their strength that the springs have while the rows find their order."""

Group = tuple[Array, Intervals]
"""Nodes that move at once, and their faults."""


def lay_out(edges: Array, above: Array, below: Array) -> Array:
    """An (x, y) row for each node. Edges are (upper, lower); `above` and `below` have each label's width and height."""
    if not len(above):
        return np.zeros((0, 2))
    rows = Spacing(ranks_of(edges, len(above)), above, below)
    search = _Search(rows, Ranked(rows.ys, edges))
    search.begin()
    search.untangle()
    search.settle()
    xs, alone = search.xs[0], np.bincount(rows.ranks) == 1
    # A chain at the top stands upright on its lowest node. Moves of one node at a time would be slow to get there.
    if len(stem := np.flatnonzero(np.logical_and.accumulate(alone)[rows.ranks])):
        xs[stem] = xs[stem[rows.ranks[stem].argmax()]]
    return _cleared(np.column_stack([xs, rows.ys]), rows, edges)


class _Search:
    """Trial drawings on a grid, the best first: `xs[trial, node]`."""

    def __init__(self, rows: Spacing, graph: Ranked) -> None:
        self.rows, self.graph, self.count = rows, graph, len(rows.ys)
        self.random = np.random.default_rng(0)
        self.grid = np.arange(int(1.5 * rows.width / rows.cell) + 24, dtype=np.float32) * np.float32(rows.cell)
        self.crossings, self.colours = graph.crossing(), self._colours()
        self.xs: Array = self.random.standard_normal((_STARTS, self.count), np.float32)
        # An edge is a spring that pulls its ends over each other. A long edge may lean further.
        heights = np.abs(rows.ys[:, None] - rows.ys).clip(1)
        self.springs = (0.025 / rows.width**0.5 * graph.adjacent / heights).astype(np.float32)
        # A top or a bottom is held on the middle line.
        outermost = [np.bincount(inner, minlength=self.count) == 0 for inner in graph.edges.T]
        held = np.any([nodes & (nodes.sum() == 1) for nodes in outermost], axis=0) & (graph.adjacent.sum(axis=1) > 1)
        self.anchors = 1e-7 + 8 * self.springs.sum(axis=1) * held
        self.stiffness = self.springs.sum(axis=1) + self.anchors

    def begin(self) -> None:
        pull = (self.graph.adjacent / self.graph.adjacent.sum(axis=0).clip(1)).astype(np.float32)
        for _ in range(10):
            pulled = self.xs @ pull + self.xs / 2
            self.xs = (pulled - pulled.mean(axis=1, keepdims=True)) / np.float32(self.rows.width)
            self.rows.make_room(self.xs)
        self._keep(self._crossing_counts(_JUDGED_PAIRS), self._trials(self.crossings, _UNTANGLING_WORK, 2))

    def untangle(self) -> None:
        """Find the order of each row. A node may go anywhere, and the others make room."""
        quarters = self._groups(self.colours % 2 * 2 + self.rows.ranks % 2, self.crossings)
        self._untangle(quarters, np.geomspace(max(1, len(self.graph.edges) / 50), 0.3, 18))
        self._untangle(self._groups(self.colours, self.crossings), np.geomspace(0.4, 0.1, 5))

    def _untangle(self, groups: list[Group], heats: Iterable[float]) -> None:
        for heat in heats:
            progress("Untangling the diagram")
            self._centre()
            for nodes, faults in groups:
                self._move(nodes, faults, heat, _SLACK)
                self.rows.make_room(self.xs)
        self._keep(self._crossing_counts(), len(self.xs) * 2 // 3)

    def settle(self) -> None:
        """Move nodes to free places only: off other edges, and into parallelograms."""
        graph, rows = self.graph, self.rows
        every = Intervals.joined(
            self.crossings,
            graph.grazing(CLEARANCE + 1, 1.5),
            graph.grazing(2.2 * RADIUS, 0.5, beside=False),
            graph.grazing(4 * RADIUS, 0.2, beside=False),
            graph.parallel(rows.cell),
            graph.crowding(rows.least, _FORBIDDEN),
            graph.crowding(rows.best, 0.6),
        )
        groups = self._groups(self.colours, every)
        self._centre()
        self.xs = np.floor(self.xs[: self._trials(every, _SETTLING_WORK, 1)] / rows.cell + 0.26) * rows.cell
        for heat in [*np.geomspace(0.4, 0.03, 5), 1e-3, 1e-5, 1e-5]:
            for nodes, faults in groups:
                self._move(nodes, faults, heat, 1)
        if len(self.xs) > 1:
            # A fault is priced at each node that has a part in it, which is four for most.
            stretch = ((self.xs[:, None] - self.xs[..., None]) ** 2 * self.springs).sum(axis=(1, 2))
            self._keep(every.paid(self.xs) / 4 + stretch / 2, 1)

    def _move(self, nodes: Array, faults: Intervals, heat: float, tension: float) -> None:
        stiffness = self.stiffness[nodes]
        rests = (self.xs @ self.springs[nodes].T + self.anchors[nodes] * self.grid[len(self.grid) // 2]) / stiffness
        prices = tension * stiffness[:, None] * (self.grid - rests[..., None]) ** 2
        prices += faults.prices(self.xs, len(nodes), self.rows.cell, len(self.grid))
        odds = np.exp(np.maximum((prices.min(axis=2, keepdims=True) - prices) / np.float32(heat), -60)).cumsum(axis=2)
        drawn = odds[..., -1:] * (1 - self.random.random((*rests.shape, 1), np.float32))
        self.xs[:, nodes] = self.grid[(odds >= drawn).argmax(axis=2)]

    def _colours(self) -> Array:
        """A number for each node. Those that share one are in different rows, and no edge joins them."""
        near = self.graph.adjacent | (self.rows.ranks[:, None] == self.rows.ranks)
        colours = np.full(self.count, -1)
        for node in self.random.permutation(self.count).tolist():
            taken = set(colours[near[node]].tolist())
            colours[node] = next(colour for colour in range(self.count) if colour not in taken)
        return colours

    def _groups(self, numbers: Array, faults: Intervals) -> list[Group]:
        groups = [np.flatnonzero(numbers == number) for number in np.unique(numbers)]
        return list(zip(groups, faults.parted(groups, self.count), strict=True))

    def _trials(self, faults: Intervals, work: int, least: int) -> int:
        return min(max(work // (len(faults.costs) + self.count * len(self.grid)), least), _MOST_TRIALS)

    def _crossing_counts(self, sample: int | None = None) -> Array:
        """For each trial. A pair of edges is counted at the first of its four nodes."""
        pairs = np.flatnonzero((self.crossings.owners < self.crossings.nodes).all(axis=0))
        return self.crossings.take(pairs if sample is None else pairs[:: len(pairs) // sample + 1]).paid(self.xs)

    def _keep(self, costs: Array, trials: int) -> None:
        self.xs = self.xs[np.argsort(costs, kind="stable")[: max(trials, 1)]]

    def _centre(self) -> None:
        self.xs += (self.grid[-1] - self.xs.max(axis=1) - self.xs.min(axis=1))[:, None] / 2


def _cleared(points: Array, rows: Spacing, edges: Array) -> Array:
    """Shift each node that an edge still touches to the nearest clear place, enlarging the drawing until all are."""
    while (touching := np.argwhere(clearances(points, edges) < CLEARANCE)).size:
        nodes = np.unique(np.concatenate([touching[:, 1], edges[touching[:, 0]].ravel()]))
        graph = Ranked(points[:, 1], edges, nodes)
        every = Intervals.joined(
            graph.crossing(), graph.grazing(CLEARANCE + 1, 6), graph.crowding(rows.least, _FORBIDDEN)
        )
        for node, faults in zip(nodes, every.parted(list(nodes[:, None]), len(points)), strict=True):
            # The grid runs through the node, so that staying still undoes no enlargement by rounding.
            points[:, 0] += np.ceil(200 + points[node, 0] - points[:, 0].min()) - points[node, 0]
            grid = np.arange(int(points[:, 0].max()) + 200)
            prices = faults.prices(points[None, :, 0], 1, 1, len(grid))[0, 0] + np.abs(grid - points[node, 0]) / 60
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

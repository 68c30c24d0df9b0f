"""The rows of a Hasse diagram: their heights, and the room that each node needs in its row."""

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.drawing.figure import RADIUS

LABEL_GAP = 12.0
_APART = 1e7  # Further than any row is wide.


def ranks_of(edges: Array, count: int) -> Array:
    """Each node's longest way up."""
    ranks = np.zeros(count, np.intp)
    for _ in range(count):
        if (ranks[edges[:, 0]] < ranks[edges[:, 1]]).all():
            return ranks
        np.maximum.at(ranks, edges[:, 1], ranks[edges[:, 0]] + 1)
    raise ValueError("The edges of an order have no cycle.")


class Spacing:
    """Each node's y, and how far apart two nodes of a row must be, and would best be."""

    def __init__(self, ranks: Array, above: Array, below: Array) -> None:
        self.ranks, sizes = ranks, np.bincount(ranks)
        members = [np.flatnonzero(ranks == rank) for rank in range(len(sizes))]
        self.cell = float(np.interp(sizes.max(), [2, 6, 30], [24, 17, 10]).round())
        widths = np.maximum([above[:, 0], below[:, 0]], 2 * RADIUS + 10)
        self.least = ((widths[:, :, None] + widths[:, None]) / 2 + LABEL_GAP).max(axis=0).clip(3 * self.cell)
        self.least = np.ceil(self.least / self.cell) * self.cell
        # Short rows are spread, so that the outline is round.
        packed = np.bincount(ranks, self.least.diagonal().clip(4 * self.cell))
        spread = np.sqrt(packed.max() / packed).clip(1, 2.5)
        self.best = np.maximum(self.least, ((2 * spread).round() * 2 * self.cell)[ranks])
        self.width = max(self.best.diagonal()[row].sum() for row in members)
        self.pitch = float(np.clip(self.width * max(0.62 / max(len(sizes) - 1, 1), 0.07), 74, 360).round())
        heights = np.array([[above[row, 1].max(), below[row, 1].max()] for row in members])
        needed = heights[:-1, 1] + heights[1:, 0] + 2 * RADIUS + 36
        self.pitch = max(self.pitch, needed[needed < 1.5 * self.pitch].max(initial=0))
        self.ys = np.concatenate([[0], np.maximum(needed, self.pitch).cumsum()])[ranks]

    def make_room(self, xs: Array) -> None:
        """Push the nodes of each row apart, as much to the left as to the right, keeping their order.

        `xs` has a row for each trial drawing. The diagram's rows are laid end to end, far apart, and pushed at once.
        """
        trials, order = np.arange(len(xs))[:, None], (xs + self.ranks * _APART).argsort(axis=1)
        packed = np.zeros(xs.shape)
        self.best[order[:, :-1], order[:, 1:]].cumsum(axis=1, out=packed[:, 1:])
        packed -= self.ranks[order[0]] * _APART
        slack = xs[trials, order] - packed
        pushed = np.maximum.accumulate(slack, axis=1) + np.minimum.accumulate(slack[:, ::-1], axis=1)[:, ::-1]
        xs[trials, order] = packed + pushed / 2

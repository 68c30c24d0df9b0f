"""Moving labels off the lines, without ever putting one over another or over a node."""

from collections.abc import Sequence

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.drawing.figure import RADIUS, Block, Label, size_of
from fcagraph.drawing.geometry import box_gaps, lengths_inside

_GAP = 2.0
_COLLISION = 1e5


def spots(block: Block, point: Array, side: int, radius: float = RADIUS) -> list[Label]:
    """Places for a label over (-1) or under (1) a node, the best first. The layout keeps the first one free."""
    (width, height), (x, y) = size_of(block), point.tolist()
    shifts = [(0.0, radius + 2.5), (width / 2 + radius - 1, radius - 1.5), (width / 2 + radius + 2, -0.5)]
    shifts += [(width / 2 - 2, radius + 2.5)] if width > 16 else []
    return [
        Label(block, x + hand * across, y + side * (height / 2 + down), -hand if across else 0)
        for across, down in shifts
        for hand in ((1, -1) if across else (1,))
    ]


def arrange(choices: Sequence[list[Label]], owners: Sequence[int], points: Array, segments: Array) -> list[Label]:
    """One label of each list. `owners` has each label's node, or -1; `segments` has a pair of points for each line."""
    discs = np.hstack([points - RADIUS, points + RADIUS])
    boxes = [np.array([label.box for label in labels]) for labels in choices]
    costs = [_cost(some, owner, discs, segments) for some, owner in zip(boxes, owners, strict=True)]
    taken, chosen = np.array([some[0] for some in boxes]), [0] * len(choices)
    for _ in range(3):
        for i, some in enumerate(boxes):
            gaps = np.delete(box_gaps(some, taken), i, axis=1)
            crowding = _COLLISION * (gaps < _GAP).sum(axis=1) + 2 * (10 - gaps).clip(0).sum(axis=1)
            chosen[i] = int(np.argmin(costs[i] + crowding))
            taken[i] = some[chosen[i]]
    return [labels[choice] for labels, choice in zip(choices, chosen, strict=True)]


def collide(labels: Sequence[Label], points: Array) -> bool:
    """Whether a label lies over another, or well over a node."""
    boxes = np.array([label.box for label in labels]).reshape(-1, 4)
    gaps = box_gaps(boxes, np.vstack([boxes, np.hstack([points - RADIUS + 1, points + RADIUS - 1])]))
    return bool((gaps < 0).sum() > (gaps.diagonal() < 0).sum())


def _cost(boxes: Array, owner: int, discs: Array, segments: Array) -> Array:
    """A box costs the length of line that it hides, and more if another node is near enough to seem its owner."""
    gaps = box_gaps(boxes, discs[np.arange(len(discs)) != owner])
    margin = np.array([-1, 1, 1, -1] if owner >= 0 else [-5, -5, 5, 5])  # A weight must be near one line only.
    hidden = lengths_inside(boxes + margin, segments[:, 0], segments[:, 1]).sum(axis=1)
    doubt = _COLLISION * (gaps < _GAP).sum(axis=1) + 5 * (20 - gaps).clip(0).sum(axis=1)
    return hidden + doubt + np.sqrt(np.arange(len(boxes))) * 2

"""`Figure`: a finished layout, as a value. SVG, TikZ, DOT and HTML each draw it.

Lengths are CSS pixels, and y grows downwards.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.drawing.details import Details
from fcagraph.drawing.text import FONT_SIZE, LINE_HEIGHT, paragraph, text_width

RADIUS = 7.0
RING = RADIUS + 3.5
"""The radius of the second circle around a node that stands out."""
LOOP = 10.0
"""The radius of an edge from a node to itself."""
MARGIN = 18.0

COLOURS = {
    "attribute": "#1a5fb4",
    "negative-attribute": "#b3261e",
    "object": "#1f2328",
    "negative-object": "#b3261e",
    "number": "#4d555e",
    "title": "#1f2328",
    "caption": "#4d555e",
    "edge": "#7d8590",
}
ITALIC = ("object", "negative-object")
_LAYER_COLOURS = ("#999999", "#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7")


def layer_colour(layer: int) -> str:
    """These stay apart for colour-blind readers (Okabe and Ito)."""
    return _LAYER_COLOURS[layer % len(_LAYER_COLOURS)]


class Line(NamedTuple):
    text: str
    role: str
    """A key of `COLOURS`."""


Block = tuple[Line, ...]


def size_of(block: Block) -> tuple[float, float]:
    widths = (text_width(line.text) * (1.1 if line.role == "title" else 1) for line in block)
    return max(widths, default=0), len(block) * LINE_HEIGHT


class Label(NamedTuple):
    """Lines of text, with the middle of their box at (x, y)."""

    block: Block
    x: float
    y: float
    align: int = 0
    """Lines are flush left (-1), centred (0) or flush right (1)."""

    @property
    def anchor(self) -> str:
        return ("start", "middle", "end")[self.align + 1]

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        width, height = size_of(self.block)
        return self.x - width / 2, self.y - height / 2, self.x + width / 2, self.y + height / 2

    def baselines(self) -> list[tuple[Line, float, float]]:
        """Each line, with the point on its baseline that it is aligned to."""
        left, top, right, _ = self.box
        x, first = self.x + self.align * (right - left) / 2, top + LINE_HEIGHT / 2 + 0.33 * FONT_SIZE
        return [(line, x, first + i * LINE_HEIGHT) for i, line in enumerate(self.block)]


class Node(NamedTuple):
    x: float
    y: float
    above: Label | None = None
    below: Label | None = None
    upper_half: bool = False
    """Filled: an attribute concept."""
    lower_half: bool = False
    """Filled: an object concept."""
    ringed: bool = False
    tooltip: str = ""
    key: str = ""
    """What the node is called in a file of positions."""
    layer: int | None = None
    share: float | None = None
    """Filled as a pie, in place of the halves. Only the viewer draws this."""
    loop: tuple[float, float] | None = None
    """From the node to the middle of its loop."""

    @property
    def radius(self) -> float:
        """That of its outline."""
        return RING if self.ringed else RADIUS

    @property
    def labels(self) -> list[Label]:
        return [label for label in (self.above, self.below) if label]


class Edge(NamedTuple):
    """A straight line between two nodes. In a Hasse diagram the source is the upper one."""

    source: int
    target: int
    style: str = "solid"
    """solid, dashed, arrow or double."""
    width: float = 1.1
    label: Label | None = None


@dataclass(frozen=True)
class Figure:
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    ordered: bool = True
    """Whether the edges are an order, as in a Hasse diagram."""
    summary: str = ""
    """What part is shown. Empty for the whole."""
    legend: tuple[str, ...] = ()
    """Sentences on how to read it."""
    marks_layers: bool = False
    what: str = "concept lattice"
    """For the heading of a page."""
    title: str = ""
    name: str = ""
    """The table's."""
    width: float | None = None
    """The width to print it at."""
    unshown: tuple[tuple[int, ...], ...] = ()
    """The pairs of nodes whose edge is left out. The viewer shows those of a selected node."""
    details: Callable[[], Details] = field(default=lambda: Details((), (), (), ""), repr=False, compare=False)

    @property
    def caption(self) -> str:
        summary = self.summary
        if self.name and summary:
            summary = f"{self.name}: {summary[0].lower()}{summary[1:]}"
        return " ".join([summary, *self.legend]).strip()

    @property
    def scale(self) -> float:
        return 1 if self.width is None else self.width / self.page[0][2]

    @property
    def points(self) -> Array:
        return np.array([(node.x, node.y) for node in self.nodes]).reshape(-1, 2)

    @property
    def labels(self) -> list[Label]:
        return [label for node in self.nodes for label in node.labels] + [e.label for e in self.edges if e.label]

    def ends(self, edge: Edge) -> Array:
        """Where an edge leaves one node's outline and meets the other's."""
        source, target = self.nodes[edge.source], self.nodes[edge.target]
        points = np.array([source[:2], target[:2]])
        step = (points[1] - points[0]) / np.hypot(*(points[1] - points[0]))
        return points + np.outer([source.radius, -target.radius], step)

    @cached_property
    def page(self) -> tuple[tuple[float, float, float, float], list[Label]]:
        """The page's left, top, width and height, and the title and caption set on it."""
        boxes = [(n.x - RING, n.y - RING, n.x + RING, n.y + RING) for n in self.nodes] or [(0, 0, 0, 0)]
        boxes += [label.box for label in self.labels]
        left, top, right, bottom = _hull(boxes)
        texts = []
        for text, role, edge, side in ((self.title, "title", top, -1), (self.caption, "caption", bottom, 1)):
            if block := tuple(Line(line, role) for line in paragraph(text, min(max(right - left, 380), 900))):
                texts.append(Label(block, (left + right) / 2, edge + side * (size_of(block)[1] / 2 + MARGIN)))
        left, top, right, bottom = _hull(boxes + [label.box for label in texts])
        return (left - MARGIN, top - MARGIN, right - left + 2 * MARGIN, bottom - top + 2 * MARGIN), texts


def _hull(boxes: list[tuple[float, float, float, float]]) -> tuple[float, float, float, float]:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)

"""A figure as the plain data that the viewer (`viewer/diagram.js`) shows, in the HTML file or in any other page."""

from collections.abc import Iterable, Sequence
from math import dist
from typing import Any, NamedTuple

import numpy as np

from fcagraph.core.markup import one_line
from fcagraph.drawing.choices import Look
from fcagraph.drawing.figure import LOOP, RADIUS, RING, Edge, Figure, Label, Line, Node, layer_colour
from fcagraph.drawing.hasse import laid_out, unplaced
from fcagraph.drawing.labels import name_block
from fcagraph.drawing.text import FONT_SIZE, FONTS, LINE_HEIGHT, text_width

Json = dict[str, Any]


class Item(NamedTuple):
    """A node of `small_diagram`. Lists of names are wrapped, and a long one ends in "and N more"."""

    attributes: Sequence[str] = ()
    negative_attributes: Sequence[str] = ()
    objects: Sequence[str] = ()
    number: str = ""
    """A last line under the node, such as its support."""
    ringed: bool = False
    share: float | None = None
    """From 0 to 1: so much of the node is filled, as a pie."""
    tooltip: str = ""


def small_diagram(items: Sequence[Item], edges: Iterable[tuple[int, int]], dashed: bool = False) -> Json:
    """The viewer's data for a Hasse diagram of these nodes, in their order. Each edge is (upper, lower)."""
    pairs = np.array(list(edges), np.intp).reshape(-1, 2)
    lines = tuple(Edge(upper, lower, "dashed" if dashed else "solid") for upper, lower in pairs.tolist())
    return diagram_data(Figure(laid_out([_node_of(item) for item in items], pairs, Look()), lines))


def diagram_data(figure: Figure) -> Json:
    """The nodes and edges. Lines of text lie relative to their node, or to a point on their edge."""
    sizes = {"radius": RADIUS, "ring": RING, "loop": LOOP, "font": FONT_SIZE, "line": LINE_HEIGHT, "fonts": FONTS}
    unshown = [
        {"source": source, "target": target, "style": "unshown", "width": 1} for source, target in figure.unshown
    ]
    return {
        "ordered": figure.ordered,
        "sizes": sizes,
        "nodes": [_node(node) for node in figure.nodes],
        "edges": [_edge(figure, edge) for edge in figure.edges] + unshown,
    }


def _node_of(item: Item) -> Node:
    above = name_block(item.attributes, "attribute") + name_block(item.negative_attributes, "negative-attribute")
    below = name_block(item.objects, "object") + ((Line(one_line(item.number), "number"),) if item.number else ())
    return Node(0, 0, unplaced(above), unplaced(below), ringed=item.ringed, share=item.share, tooltip=item.tooltip)


def _node(node: Node) -> Json:
    return {
        "key": node.key,
        "x": round(node.x, 1),
        "y": round(node.y, 1),
        "lines": [line for label in node.labels for line in _lines(label, node.x, node.y)],
        "upper": node.upper_half,
        "lower": node.lower_half,
        "ringed": node.ringed,
        "share": node.share,
        "loop": node.loop,
        "tooltip": one_line(node.tooltip),
        "layer": node.layer,
        "colour": None if node.layer is None else layer_colour(node.layer),
    }


def _edge(figure: Figure, edge: Edge) -> Json:
    data: Json = {"source": edge.source, "target": edge.target, "style": edge.style, "width": edge.width}
    if edge.label:
        source, target = figure.nodes[edge.source], figure.nodes[edge.target]
        start = source.x, source.y
        share = dist(start, (edge.label.x, edge.label.y)) / dist(start, (target.x, target.y))
        data |= {"at": round(share, 3), "lines": _lines(edge.label, edge.label.x, edge.label.y)}
    return data


def _lines(label: Label, x: float, y: float) -> list[Json]:
    return [
        line._asdict()
        | {
            "x": round(at - x, 1),
            "y": round(base - y, 1),
            "anchor": label.anchor,
            "width": round(text_width(line.text)),
        }
        for line, at, base in label.baselines()
    ]

"""A figure as the plain data that the viewer (`viewer/diagram.js`) shows, in the HTML file or in any other page."""

from math import dist
from typing import Any

from fcagraph.core.markup import one_line
from fcagraph.drawing.figure import LOOP, RADIUS, RING, Edge, Figure, Label, Node, layer_colour
from fcagraph.drawing.text import FONT_SIZE, FONTS, LINE_HEIGHT, text_width

Json = dict[str, Any]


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

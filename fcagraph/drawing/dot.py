"""A figure as DOT. Its nodes are pinned, so Graphviz draws the same picture; without `layout`, dot makes its own."""

from collections.abc import Mapping

from fcagraph.drawing.figure import COLOURS, RADIUS, Edge, Figure, Label, Node, layer_colour
from fcagraph.drawing.text import FONT_SIZE

_STYLES: dict[str, dict[str, str]] = {
    "solid": {},
    "dashed": {"style": "dashed"},
    "arrow": {"dir": "forward"},
    "double": {"color": f"{COLOURS['edge']}:invis:{COLOURS['edge']}"},
}


def to_dot(figure: Figure) -> str:
    font = {"fontname": "Arial", "fontsize": FONT_SIZE}
    page = {"layout": "neato", "inputscale": 72, "outputorder": "edgesfirst", "label": _text(*figure.page[1])}
    if figure.width is not None:
        page["size"] = f"{figure.width / 96:.3f},1000!"
    circle = {"shape": "circle", "fixedsize": "shape", "width": round(2 * RADIUS / 72, 3), "style": "filled"}
    statements = [
        f"graph {_attributes(page | font)}",
        f"node {_attributes(circle | font)}",
        f"edge {_attributes({'dir': 'none', 'color': COLOURS['edge']} | font)}",
        *(f"n{i} {_node(node, figure.marks_layers)}" for i, node in enumerate(figure.nodes)),
        *(f"n{edge.source} -> n{edge.target} {_edge(edge)}" for edge in figure.edges),
        *(f"n{i} -> n{i}" for i, node in enumerate(figure.nodes) if node.loop),
    ]
    return "digraph {\n" + "".join(f"  {statement};\n" for statement in statements) + "}\n"


def _node(node: Node, marks_layer: bool) -> str:
    # Graphviz centres a label on its node, so blank lines even out the two sides and leave room for the circle.
    above, below = (len(label.block) if label else 0 for label in (node.above, node.below))
    lines = [" "] * (below - above) + [_text(node.above)] * bool(above) + [" ", " "]
    lines += [_text(node.below)] * bool(below) + [" "] * (above - below)
    upper, lower = (
        COLOURS["attribute"] if node.upper_half else "white",
        COLOURS["object"] if node.lower_half else "white",
    )
    return _attributes(
        {"pos": f"{node.x:.1f},{-node.y:.1f}!", "label": r"\n".join(lines) if node.labels else ""}
        | ({"style": "wedged", "fillcolor": f"{upper};0.5:{lower}"} if upper != lower else {"fillcolor": "white"})
        | ({"peripheries": 2} if node.ringed else {})
        | ({"color": layer_colour(node.layer or 0), "penwidth": 3} if marks_layer else {})
    )


def _edge(edge: Edge) -> str:
    weight = {"label": _text(edge.label)} if edge.label else {}
    return _attributes({"penwidth": edge.width, **_STYLES[edge.style], **weight})


def _text(*labels: Label | None) -> str:
    lines = (line.text for label in labels if label for line in label.block)
    return r"\n".join(line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)


def _attributes(values: Mapping[str, object]) -> str:
    return "[" + ", ".join(f'{name}="{value}"' for name, value in values.items()) + "]"

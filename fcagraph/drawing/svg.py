"""A figure as SVG. It uses no style sheet and no ids, so that many can sit in one page, and it brings its own paper."""

from html import escape

import numpy as np

from fcagraph.core.markup import one_line
from fcagraph.drawing.figure import COLOURS, ITALIC, RADIUS, RING, Edge, Figure, Label, Node
from fcagraph.drawing.text import FONT_SIZE, FONTS, LINE_HEIGHT, text_width


def to_svg(figure: Figure) -> str:
    (left, top, width, height), texts = figure.page()
    page = _attributes(x=left, y=top, width=width, height=height)
    edges = (_edge(figure, edge) for edge in figure.edges)
    nodes = (_node(node) for node in figure.nodes)
    weights = (_group("weight", _label(edge.label)) for edge in figure.edges if edge.label)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {_attributes(width=width, height=height)}'
            f' viewBox="{_numbers(left, top, width, height)}" style="max-width:100%;height:auto"'
            f' font-family="{FONTS}" font-size="{FONT_SIZE:g}">',
            *([f"<title>{escape(one_line(figure.title))}</title>"] if figure.title else []),
            f'<rect class="paper" {page} rx="8" fill="#fff"/>',
            f'<g stroke="{COLOURS["edge"]}" fill="none">',
            *edges,
            "</g>",
            *weights,
            *nodes,
            *(_group(label.block[0].role, _label(label)) for label in texts),
            "</svg>\n",
        ]
    )


def _edge(figure: Figure, edge: Edge) -> str:
    start, stop = figure.ends(edge)
    along = (stop - start) / np.hypot(*(stop - start))
    across, head = along[::-1] * [1, -1], ""
    strokes = [(start, stop)]
    if edge.style == "double":
        strokes = [(start + hand * across, stop + hand * across) for hand in np.array([-1, 1]) * (edge.width / 2 + 1)]
    elif edge.style == "arrow":
        base, wing = stop - along * (9 + edge.width), across * (3 + edge.width / 2)
        strokes = [(start, base)]
        head = f'<polygon points="{_numbers(*stop, *(base + wing), *(base - wing))}" fill="{COLOURS["edge"]}"/>'
    path = "".join(f"M{_numbers(*first)}L{_numbers(*last)}" for first, last in strokes)
    dashes = ' stroke-dasharray="5 4"' if edge.style == "dashed" else ""
    return _group("edge", f'<path d="{path}" stroke-width="{edge.width:g}"{dashes}/>{head}')


def _node(node: Node) -> str:
    centre, ink = _attributes(cx=node.x, cy=node.y), COLOURS["object"]
    shapes = [f"<title>{escape(node.tooltip)}</title>", *map(_label, node.labels)]
    shapes.append(f'<circle class="disc" {centre} r="{RADIUS:g}" fill="#fff"/>')
    for filled, sweep, colour in ((node.upper_half, 1, COLOURS["attribute"]), (node.lower_half, 0, ink)):
        if filled:
            arc = f"M{_numbers(node.x - RADIUS, node.y)}a{_numbers(RADIUS, RADIUS, 0, 0, sweep, 2 * RADIUS, 0)}z"
            shapes.append(f'<path class="half" d="{arc}" fill="{colour}"/>')
    for radius in (RADIUS, RING) if node.ringed else (RADIUS,):
        shapes.append(f'<circle class="rim" {centre} r="{radius:g}" fill="none" stroke="{ink}" stroke-width="1.2"/>')
    return _group("node", "".join(shapes))


def _label(label: Label) -> str:
    """Each line lies on a patch of paper, so that an edge behind it does not strike it out."""
    patches, lines = [], []
    anchor = ("start", "middle", "end")[label.align + 1]
    for i, (line, x, y) in enumerate(label.baselines()):
        width = text_width(line.text)
        left, top = x - (label.align + 1) * width / 2, label.box[1] + i * LINE_HEIGHT
        patch = _attributes(x=left - 1, y=top + 1.5, width=width + 2, height=LINE_HEIGHT - 2)
        patches.append(f'<rect {patch} rx="3" fill="#fff" fill-opacity=".78"/>')
        face = ' font-style="italic"' if line.role in ITALIC else ' font-weight="bold"' if line.role == "title" else ""
        look = f'text-anchor="{anchor}" fill="{COLOURS[line.role]}"{face}'
        lines.append(f"<text {_attributes(x=x, y=y)} {look}>{escape(line.text)}</text>")
    return "".join(patches + lines)


def _group(name: str, inside: str) -> str:
    return f'<g class="{name}">{inside}</g>'


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.1f}".removesuffix(".0") for value in values)


def _attributes(**values: float) -> str:
    return " ".join(f'{name}="{_numbers(value)}"' for name, value in values.items())

"""A figure as SVG. It uses no style sheet and no ids, so that many can sit in one page, and it brings its own paper."""

from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from fcagraph.core.markup import one_line
from fcagraph.drawing.figure import COLOURS, ITALIC, LOOP, RADIUS, RING, Edge, Figure, Label, Node, layer_colour
from fcagraph.drawing.text import FONT_SIZE, FONTS, LINE_HEIGHT, text_width


def to_svg(figure: Figure) -> str:
    (left, top, width, height), texts = figure.page
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg")
    _set(svg, width=width * figure.scale, height=height * figure.scale, viewBox=_numbers(left, top, width, height))
    _set(svg, style="max-width:100%;height:auto", font_family=FONTS, font_size=FONT_SIZE)
    if figure.title or figure.name:
        _add(svg, "title").text = one_line(figure.title or figure.name)
    _add(svg, "rect", x=left, y=top, width=width, height=height, rx=8, fill="#fff")
    lines = _add(svg, "g", stroke=COLOURS["edge"], fill="none")
    for edge in figure.edges:
        _edge(_group(lines, "edge"), figure, edge)
    for label in filter(None, (edge.label for edge in figure.edges)):
        _label(_group(svg, "weight"), label)
    for node in figure.nodes:
        _node(_group(svg, "node"), node, figure.marks_layers)
    for label in texts:
        _label(_group(svg, label.block[0].role), label)
    for element in (*svg, *lines):
        element.tail = "\n"
    return tostring(svg, "unicode") + "\n"


def _edge(group: Element, figure: Figure, edge: Edge) -> None:
    start, stop = figure.ends(edge)
    along = (stop - start) / (np.hypot(*(stop - start)) or 1)
    across = along[::-1] * [1, -1]
    strokes = [(start, stop)]
    if edge.style == "double":
        strokes = [(start + hand * across, stop + hand * across) for hand in np.array([-1, 1]) * (edge.width / 2 + 1)]
    elif edge.style == "arrow":
        base, wing = stop - along * (9 + edge.width), across * (3 + edge.width / 2)
        strokes = [(start, base)]
        _add(group, "polygon", points=_numbers(*stop, *(base + wing), *(base - wing)), fill=COLOURS["edge"])
    path = "".join(f"M{_numbers(*first)}L{_numbers(*last)}" for first, last in strokes)
    line = _add(group, "path", d=path, stroke_width=edge.width)
    if edge.style == "dashed":
        _set(line, stroke_dasharray="5 4")


def _node(group: Element, node: Node, marks_layer: bool) -> None:
    x, y, ink = node.x, node.y, COLOURS["object"]
    _add(group, "title").text = one_line(node.tooltip)
    if node.loop:
        _add(group, "circle", cx=x + node.loop[0], cy=y + node.loop[1], r=LOOP, fill="none", stroke=COLOURS["edge"])
    for label in node.labels:
        _label(group, label)
    if marks_layer and node.layer is not None:
        _add(group, "circle", cx=x, cy=y, r=RING, fill=layer_colour(node.layer))
    _add(group, "circle", cx=x, cy=y, r=RADIUS, fill="#fff")
    for filled, sweep, colour in ((node.upper_half, 1, COLOURS["attribute"]), (node.lower_half, 0, ink)):
        if filled:
            arc = f"M{_numbers(x - RADIUS, y)}a{_numbers(RADIUS, RADIUS, 0, 0, sweep, 2 * RADIUS, 0)}z"
            _add(group, "path", d=arc, fill=colour)
    for radius in (RADIUS, RING) if node.ringed else (RADIUS,):
        _add(group, "circle", cx=x, cy=y, r=radius, fill="none", stroke=ink, stroke_width=1.2)


def _label(group: Element, label: Label) -> None:
    """Each line lies on a patch of paper, so that an edge behind it does not strike it out."""
    for i, (line, x, _) in enumerate(label.baselines()):
        width = text_width(line.text)
        left, top = x - (label.align + 1) * width / 2, label.box[1] + i * LINE_HEIGHT
        patch = _add(group, "rect", x=left - 1, y=top + 1.5, width=width + 2, height=LINE_HEIGHT - 2, rx=3)
        _set(patch, fill="#fff", fill_opacity=".78")
    for line, x, y in label.baselines():
        text = _add(group, "text", x=x, y=y, text_anchor=label.anchor, fill=COLOURS[line.role])
        text.text = line.text
        if line.role in ITALIC:
            _set(text, font_style="italic")
        elif line.role == "title":
            _set(text, font_weight="bold")


def _group(parent: Element, name: str) -> Element:
    return SubElement(parent, "g", {"class": name})


def _add(parent: Element, tag: str, **attributes: float | str) -> Element:
    _set(element := SubElement(parent, tag), **attributes)
    return element


def _set(element: Element, **attributes: float | str) -> None:
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), value if isinstance(value, str) else _numbers(value))


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.1f}".removesuffix(".0") for value in values)

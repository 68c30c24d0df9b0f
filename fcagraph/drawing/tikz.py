"""A figure as TikZ: a bare picture to input, or a document that compiles as it is."""

from fcagraph.core.latex import latex_document, latex_text
from fcagraph.drawing.figure import COLOURS, ITALIC, LOOP, RADIUS, RING, Edge, Figure, Label, Node, layer_colour
from fcagraph.drawing.text import FONT_SIZE

_POINTS = 72.27 / 96  # in a pixel
_LARGEST_PAGE = 14_000  # points; TeX has no longer length than 16,384


def to_tex(figure: Figure) -> str:
    return latex_document(to_tikz(figure), "tikz")


def to_tikz(figure: Figure) -> str:
    (left, top, width, height), texts = figure.page
    unit = min(_POINTS * figure.scale, _LARGEST_PAGE / max(width, height))
    font = f"\\sffamily\\fontsize{{{FONT_SIZE * unit:.2f}}}{{{FONT_SIZE * unit:.2f}}}\\selectfont"
    faces = dict.fromkeys(ITALIC, r"\itshape") | {"title": r"\bfseries"}
    layers = {node.layer or 0 for node in figure.nodes if figure.marks_layers}
    lines = [
        *(f"\\definecolor{{fca-{role}}}{{HTML}}{{{colour[1:].upper()}}}" for role, colour in COLOURS.items()),
        *(f"\\definecolor{{fca-layer-{k}}}{{HTML}}{{{layer_colour(k)[1:].upper()}}}" for k in sorted(layers)),
        f"\\useasboundingbox {_point(left, top)} rectangle {_point(left + width, top + height)};",
        *(
            f"\\node[{'ringed' if n.ringed else 'disc'}] (n{i}) at {_point(n.x, n.y)} {{}};"
            for i, n in enumerate(figure.nodes)
        ),
        *(_edge(edge, unit) for edge in figure.edges),
        *(line for label in (*figure.labels, *texts) for line in _label(label)),
        *(line for i, node in enumerate(figure.nodes) for line in _node(f"n{i}", node, figure.marks_layers)),
    ]
    styles = [
        f"x={unit:.5g}pt, y=-{unit:.5g}pt",
        f"disc/.style={{circle, inner sep=0pt, minimum size={2 * RADIUS * unit:.2f}pt}}",
        f"ringed/.style={{disc, minimum size={2 * RING * unit:.2f}pt}}",
        f"rim/.style={{fca-object, line width={1.2 * unit:.2f}pt}}",
        f"words/.style={{inner sep={0.8 * unit:.2f}pt, outer sep=0pt, fill=white, fill opacity=0.78, text opacity=1}}",
        *(
            f"{role}/.style={{words, text=fca-{role}, font={font}{faces.get(role, '')}}}"
            for role in COLOURS
            if role != "edge"
        ),
    ]
    return "\\begin{tikzpicture}[\n  " + ",\n  ".join(styles) + "]\n  " + "\n  ".join(lines) + "\n\\end{tikzpicture}\n"


def _edge(edge: Edge, unit: float) -> str:
    style = {"solid": "", "dashed": ", dashed", "arrow": ", -latex", "double": ", double"}[edge.style]
    return f"\\draw[fca-edge, line width={edge.width * unit:.2f}pt{style}] (n{edge.source}) -- (n{edge.target});"


def _node(name: str, node: Node, marks_layer: bool) -> list[str]:
    under = [f"\\draw[rim, fca-edge] ({name}) ++{_point(*node.loop)} circle[radius={LOOP:g}];"] if node.loop else []
    if marks_layer:
        under.append(f"\\fill[fca-layer-{node.layer}] ({name}) circle[radius={RING:g}];")
    if under:
        under.append(f"\\fill[white] ({name}) circle[radius={RADIUS:g}];")
    halves = ((node.upper_half, "attribute", -180), (node.lower_half, "object", 180))
    return [
        *under,
        *(
            f"\\fill[fca-{role}] ({name}) ++({RADIUS:g},0) arc[start angle=0, end angle={angle}, radius={RADIUS:g}];"
            for filled, role, angle in halves
            if filled
        ),
        *(f"\\draw[rim] ({name}) circle[radius={radius:g}];" for radius in (RADIUS, RING)[: 1 + node.ringed]),
    ]


def _label(label: Label) -> list[str]:
    anchor = ("base west", "base", "base east")[label.align + 1]
    return [
        f"\\node[{line.role}, anchor={anchor}] at {_point(x, y)} {{{latex_text(line.text)}}};"
        for line, x, y in label.baselines()
    ]


def _point(x: float, y: float) -> str:
    return f"({round(x, 1):g},{round(y, 1):g})"

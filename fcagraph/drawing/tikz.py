"""A figure as TikZ: a bare picture to input, or a document that compiles as it is."""

from fcagraph.core.latex import latex_document, latex_text
from fcagraph.drawing.figure import COLOURS, ITALIC, RADIUS, RING, Edge, Figure, Label, Node
from fcagraph.drawing.text import FONT_SIZE

_POINTS = 0.75  # in a pixel
_LARGEST_PAGE = 14_000  # points; TeX has no longer length than 16,384


def to_tex(figure: Figure) -> str:
    return latex_document(to_tikz(figure), "tikz")


def to_tikz(figure: Figure) -> str:
    (left, top, width, height), texts = figure.page()
    unit = min(_POINTS, _LARGEST_PAGE / max(width, height))
    font = f"\\sffamily\\fontsize{{{FONT_SIZE * unit:.2f}}}{{{FONT_SIZE * unit:.2f}}}\\selectfont"
    faces = dict.fromkeys(ITALIC, r"\itshape") | {"title": r"\bfseries"}
    lines = [
        *(f"\\definecolor{{fca-{role}}}{{HTML}}{{{colour[1:].upper()}}}" for role, colour in COLOURS.items()),
        f"\\useasboundingbox {_point(left, top)} rectangle {_point(left + width, top + height)};",
        *(
            f"\\node[{'ringed' if n.ringed else 'disc'}] (n{i}) at {_point(n.x, n.y)} {{}};"
            for i, n in enumerate(figure.nodes)
        ),
        *(_edge(edge, unit) for edge in figure.edges),
        *(line for label in (*figure.labels, *texts) for line in _label(label)),
        *(line for i, node in enumerate(figure.nodes) for line in _node(f"n{i}", node)),
    ]
    styles = [
        f"x={unit:.4g}pt, y=-{unit:.4g}pt",
        f"disc/.style={{circle, inner sep=0pt, minimum size={2 * RADIUS * unit:.2f}pt}}",
        f"ringed/.style={{disc, minimum size={2 * RING * unit:.2f}pt}}",
        f"rim/.style={{fca-object, line width={1.2 * unit:.2f}pt}}",
        "words/.style={inner sep=0.6pt, outer sep=0pt, fill=white, fill opacity=0.78, text opacity=1}",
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


def _node(name: str, node: Node) -> list[str]:
    halves = ((node.upper_half, "attribute", -180), (node.lower_half, "object", 180))
    return [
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

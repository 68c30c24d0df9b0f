"""A figure as one HTML file that needs no network: the SVG, what each node stands for, and the viewer."""

import json
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from fcagraph.core.markup import one_line
from fcagraph.drawing.figure import Figure
from fcagraph.drawing.svg import to_svg


def to_html(figure: Figure) -> str:
    folder = files(__package__)
    return Template(folder.joinpath("viewer.html").read_text("utf-8")).substitute(
        title=escape(one_line(figure.title or ("Concept lattice" if figure.ordered else "Attribute topology"))),
        caption=escape(one_line(figure.caption)),
        svg=to_svg(figure.bare()),
        # With no "<" in it, no name can end the script element.
        diagram=json.dumps(_described(figure), separators=(",", ":")).replace("<", "\\u003c"),
        style=folder.joinpath("viewer.css").read_text("utf-8"),
        script=folder.joinpath("viewer.js").read_text("utf-8"),
    )


def _described(figure: Figure) -> dict[str, Any]:
    """Nodes and edges in the order of the SVG's. Lists hold places in `names`, so that each name is written once."""
    names: dict[str, int] = {}
    nodes = [
        {
            **facts._asdict(),
            "x": round(node.x, 1),
            "y": round(node.y, 1),
            "lists": [
                some._asdict() | {"names": [names.setdefault(name, len(names)) for name in some.names]}
                for some in facts.lists
            ],
        }
        for node, facts in zip(figure.nodes, figure.facts, strict=True)
    ]
    edges = [edge[:2] for edge in figure.edges]
    return {"ordered": figure.ordered, "names": list(map(one_line, names)), "nodes": nodes, "edges": edges}

"""A figure as one HTML file that needs no network: its data, its details, and the viewer."""

import json
import re
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from fcagraph.core.markup import one_line
from fcagraph.drawing.details import Details, Entry, Facts
from fcagraph.drawing.diagram import diagram_data
from fcagraph.drawing.figure import Figure

VIEWER = files("fcagraph.drawing") / "viewer"
"""The folder of the viewer's modules and style sheets."""

_MODULES = ("shapes.js", "camera.js", "gestures.js", "diagram.js", "panel.js", "search.js", "page.js")
"""Each imports only from those before it, and no two use one name, so end to end they are one module."""


def to_html(figure: Figure) -> str:
    heading = f"{figure.name}: {figure.what}" if figure.name else figure.what[0].upper() + figure.what[1:]
    content = {
        "layered": figure.marks_layers,
        "diagram": diagram_data(figure),
        **_described(figure.details()),
    }
    return Template(_text("page.html")).substitute(
        title=escape(one_line(figure.title or heading)),
        sort="lattice" if figure.ordered else "topology",
        summary=escape(one_line(figure.summary)),
        legend="".join(f"<li>{escape(sentence)}</li>" for sentence in figure.legend),
        # With no "<" in it, no name can end the script element.
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
        style=_text("diagram.css") + _text("page.css"),
        script=re.sub(r"^import .*\n", "", "\n".join(map(_text, _MODULES)), flags=re.MULTILINE),
    )


def _text(name: str) -> str:
    return (VIEWER / name).read_text("utf-8")


def _described(details: Details) -> dict[str, Any]:
    """Lists hold places in `names`, so that each name is written once."""
    names: dict[str, int] = {}

    def number(name: str) -> int:
        return names.setdefault(name, len(names))

    def described(facts: Facts) -> dict[str, Any]:
        lists = [some._asdict() | {"names": list(map(number, some.names))} for some in facts.lists]
        return {"heading": one_line(facts.heading), "lists": lists}

    def searchable(entry: Entry) -> tuple[Any, ...]:
        rest = () if entry.support is None else (entry.support, entry.written_at)
        return number(entry.name), entry.sort, entry.node, *rest

    return {
        "nodeFacts": list(map(described, details.nodes)),
        "edgeFacts": list(map(described, details.edges)),
        "entries": list(map(searchable, details.entries)),
        "unsearched": details.unsearched,
        "names": list(map(one_line, names)),
    }

"""GraphML, written as a stream: a graph of millions of edges is never held as a tree.

`XMLGenerator` writes the document, and one node and one edge as templates. Filling those in is ten times as fast as
sending it every element.
"""

import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import XMLGenerator, escape

from fcagraph.core.csv_rows import as_json
from fcagraph.core.markup import spelled_out

Keys = Mapping[str, str]
"""The GraphML type of each property."""

_IN_ATTRIBUTES = {'"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#9;"}


def write(
    path: Path, node_keys: Keys, nodes: Iterable[tuple[Any, ...]], edge_keys: Keys, edges: Iterable[tuple[Any, ...]]
) -> None:
    """A directed graph. A node is its id and its properties; an edge is two ids and its properties, all `escaped`."""
    node, edge = _template("node", ["id"], node_keys), _template("edge", ["source", "target"], edge_keys)
    with path.open("w", encoding="utf-8", newline="") as file:
        xml = XMLGenerator(file, "UTF-8")
        xml.startDocument()
        _start(xml, "graphml", {"xmlns": "http://graphml.graphdrawing.org/xmlns"})
        for owner, keys in (("node", node_keys), ("edge", edge_keys)):
            for key, type in keys.items():
                _start(xml, "key", {"id": key, "for": owner, "attr.name": key, "attr.type": type})
                xml.endElement("key")
        _start(xml, "graph", {"edgedefault": "directed"})
        file.writelines(node % values for values in nodes)
        file.writelines(edge % values for values in edges)
        xml.endElement("graph")
        xml.endElement("graphml")
        xml.characters("\n")


def escaped(value: Any) -> Any:
    """A value as an element's content or an attribute. A list or a Boolean is JSON."""
    if type(value) is int:
        return value
    return escape(spelled_out(value if isinstance(value, str) else as_json(value)), _IN_ATTRIBUTES)


def _template(tag: str, attributes: Sequence[str], keys: Keys) -> str:
    xml = XMLGenerator(text := io.StringIO(), short_empty_elements=True)
    xml.characters("\n")
    _start(xml, tag, dict.fromkeys(attributes, "%s"))
    for key in keys:
        _start(xml, "data", {"key": key})
        xml.characters("%s")
        xml.endElement("data")
    xml.endElement(tag)
    return text.getvalue()


def _start(xml: XMLGenerator, tag: str, attributes: Any) -> None:
    xml.startElement(tag, attributes)

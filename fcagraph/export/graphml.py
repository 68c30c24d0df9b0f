"""GraphML, written as a stream: a graph of millions of edges is never held as a tree."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from fcagraph.core.csv_rows import as_json
from fcagraph.core.markup import xml_text

Keys = Mapping[str, str]
"""The GraphML type of each property."""


def write(
    path: Path, node_keys: Keys, nodes: Iterable[Sequence[Any]], edge_keys: Keys, edges: Iterable[Sequence[Any]]
) -> None:
    """A directed graph. A node is its id and its properties; an edge is two ids and its properties, ready for XML."""
    node = f'<node id="%s">{_places(node_keys)}</node>\n'
    edge = f'<edge source="%s" target="%s">{_places(edge_keys)}</edge>\n'
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for owner, keys in (("node", node_keys), ("edge", edge_keys)):
            for key, type in keys.items():
                file.write(f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{type}"/>\n')
        file.write('<graph edgedefault="directed">\n')
        file.writelines(node % tuple(map(_text, values)) for values in nodes)
        file.writelines(map(edge.__mod__, edges))
        file.write("</graph>\n</graphml>\n")


def _places(keys: Keys) -> str:
    return "".join(f'<data key="{key}">%s</data>' for key in keys)


def _text(value: Any) -> Any:
    if type(value) is int:
        return value
    return xml_text(value if isinstance(value, str) else as_json(value))

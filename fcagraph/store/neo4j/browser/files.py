"""The two files to drop on Neo4j Browser: a GraSS style, and the stored queries as favourites."""

import json
import zipfile
from importlib.resources import files
from itertools import cycle
from pathlib import Path
from typing import Any

from fcagraph.core.files import StrPath, written_whole
from fcagraph.store.neo4j.browser.address import literal
from fcagraph.store.protocol import Snapshot
from fcagraph.store.queries import queries
from fcagraph.store.questions import Questions

STYLE, FAVOURITES = "fcagraph.grass", "fcagraph-favourites.zip"
_PICTURE = "graph_"


def write_browser_files(graph: Questions, folder: StrPath) -> list[Path]:
    """Write the style and the favourites. The first favourite sets every parameter to a value that suits the graph."""
    values = graph.read(_parameters)
    # Given as one map, whole numbers would become floats, which LIMIT refuses.
    commands = "".join(f":param {name} => {literal(value)};\n" for name, value in values.items())
    Path(folder).mkdir(parents=True, exist_ok=True)
    style, favourites = Path(folder, STYLE), Path(folder, FAVOURITES)
    with written_whole(style) as temporary:
        temporary.write_bytes(files(__package__).joinpath(STYLE).read_bytes())
    with written_whole(favourites) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(
            "fcagraph pictures/parameters.cypher", f"// Run this first: it sets the parameters.\n{commands}"
        )
        for query in queries():
            group = "pictures" if query.name.startswith(_PICTURE) else "tables"
            archive.writestr(f"fcagraph {group}/{query.name}.cypher", query.text)
    return [style, favourites]


def _parameters(snapshot: Snapshot) -> dict[str, Any]:
    """Browser has one value for a name, whichever query uses it. Of several defaults, a picture's comes first."""
    head = snapshot.head

    def first(pattern: str, key: str, order: str) -> list[Any]:
        text = f"MATCH {pattern} WHERE n.id >= 0 RETURN n.{key} ORDER BY {order} LIMIT 2"
        return [value for (value,) in snapshot.run(text, {"context": head["name"], "build": head["build"]})[1]]

    ours = "context: $context, build: $build"
    examples = {
        "attribute": cycle(first(f"(n:Attribute {{{ours}}})", "name", "n.support DESC, n.id") or [""]),
        "object": cycle(first(f"(n:Object {{{ours}}})", "name", "n.id") or [""]),
        "concept": cycle(first(f"(:Context {{{ours}}})-[:TOP]->(n:Concept)", "id", "n.id") or [0]),
        "attributes": cycle([[]]),
        "text": cycle([""]),
    }
    values = {"context": head["name"]}
    for query in sorted(queries(), key=lambda query: not query.name.startswith(_PICTURE)):
        for name, type, default, _ in query.parameters:
            if name not in values:
                given = default and type != "concept"
                values[name] = json.loads(default) if given else next(examples.get(type, cycle([1])))
    return values

"""The two files to drop on Neo4j Browser: a GraSS style, and the stored queries as favourites."""

import json
import zipfile
from importlib.resources import files
from pathlib import Path

from fcagraph.core.files import StrPath, written_whole
from fcagraph.store.neo4j.browser.address import literal
from fcagraph.store.queries import queries

STYLE, FAVOURITES = "fcagraph.grass", "fcagraph-favourites.zip"
_DRAWING = "graph_"


def write_kit(folder: StrPath, name: str) -> list[Path]:
    """Write both files. The first favourite sets `$context` to `name`."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    style, favourites = Path(folder, STYLE), Path(folder, FAVOURITES)
    with written_whole(style) as temporary:
        temporary.write_bytes(files(__package__).joinpath(STYLE).read_bytes())
    with written_whole(favourites) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr("fcagraph pictures/parameters.cypher", _parameters(name))
        for query in queries():
            shelf = "pictures" if query.name.startswith(_DRAWING) else "tables"
            archive.writestr(f"fcagraph {shelf}/{query.name}.cypher", query.text)
    return [style, favourites]


def _parameters(name: str) -> str:
    pictures = (query for query in queries() if query.name.startswith(_DRAWING))
    values = {"context": name} | {p.name: json.loads(p.default) for query in pictures for p in query.parameters}
    # Given as one map, whole numbers would become floats, which LIMIT refuses.
    commands = "".join(f":param {key} => {literal(value)};\n" for key, value in values.items())
    return f"// Run this first: it sets the parameters.\n{commands}"

"""Results of `mine` and `export` that are folders: Parquet tables, or files for Neo4j's importer."""

import os
from collections.abc import Callable
from typing import Any

from fcagraph.cli.terminal import say
from fcagraph.core.errors import OptionError
from fcagraph.core.files import is_folder
from fcagraph.graph.schema import Source

IMPORTER = "neo4j-admin"


def wants_folder(output: str | None, what: str | None) -> bool:
    """An output without an extension is a folder."""
    if output is None:
        if what is not None:
            raise OptionError("--what says what to write. Add -o OUT.")
        return False
    folder = what == IMPORTER or is_folder(output) or not os.path.splitext(output)[1]
    if folder and what not in (None, IMPORTER):
        raise OptionError(f"A folder takes the whole graph. For the {what} alone, give a file with an extension.")
    return folder


def write_to_folder(
    read: Callable[[Callable[[Source], Any]], Any], output: str, what: str | None, name: str, replace: bool
) -> None:
    """`read` calls its argument on the graph; again if a stored graph is replaced meanwhile."""
    from fcagraph.graph.folder import Folder

    folder = Folder(output)

    def fill(source: Source) -> Any:
        folder.begin(replace=replace)
        return source.head, for_importer(source, name, folder) if what == IMPORTER else folder.write_tables(source)

    head, written = read(fill)
    folder.finish(head, {} if what == IMPORTER else written)
    if what == IMPORTER:
        say(written)


def for_importer(source: Source, name: str, folder: Any) -> str:
    """Write the importer's files, and return what to tell the user."""
    from fcagraph.export.importer import write_import_files

    return (
        "Stop Neo4j, and run this. It fills a database that is new.\n"
        f"{write_import_files(source, name, folder)}\n"
        "Then start Neo4j. The first fcagraph query adds the indexes; or run finish.cypher in cypher-shell."
    )

"""A whole graph as a folder: Parquet tables, or files for Neo4j's importer."""

from collections.abc import Callable, Mapping, Sequence

from fcagraph.core.notes import note
from fcagraph.graph.folder import Folder, Part
from fcagraph.graph.migration import upgraded
from fcagraph.graph.opened import OpenGraph
from fcagraph.graph.schema import Head, Source

Parts = Mapping[str, Sequence[Part]]


def write_tables(graph: Source | OpenGraph, folder: Folder, *, replace: bool) -> None:
    _fill(graph, folder, folder.write_tables, replace)


def write_for_importer(graph: Source | OpenGraph, folder: Folder, name: str, *, replace: bool) -> None:
    from fcagraph.export.importer import write_import_files

    commands = []

    def write_files(source: Source) -> Parts:
        commands.append(write_import_files(source, name, folder))
        return {}

    _fill(graph, folder, write_files, replace)
    note(
        f"Stop Neo4j, and run this. It fills a database that is new.\n{commands[-1]}\n"
        "Then start Neo4j. The first fcagraph query adds the indexes; or run finish.cypher in cypher-shell."
    )


def _fill(graph: Source | OpenGraph, folder: Folder, write: Callable[[Source], Parts], replace: bool) -> None:
    def attempt(source: Source) -> tuple[Head, Parts]:
        head = (source := upgraded(source)).head
        folder.begin(replace=replace)
        return head, write(source)

    try:
        written = graph.read(attempt) if isinstance(graph, OpenGraph) else attempt(graph)
    except BaseException:
        folder.abandon()
        raise
    folder.finish(*written)

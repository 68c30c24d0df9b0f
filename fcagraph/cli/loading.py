"""Commands that read a table and mine it."""

from typing import Annotated, Any

from typer import Argument, Option

from fcagraph import formats
from fcagraph.cli.app import Group
from fcagraph.cli.options import (
    OUTPUT,
    Db,
    File,
    Force,
    Mining,
    OutputFormat,
    Replace,
    ReplaceFolder,
    What,
    given,
)
from fcagraph.cli.output import Format, print_summary, print_written
from fcagraph.cli.reading import Reading
from fcagraph.core.errors import OptionError
from fcagraph.store.answers import summary_of
from fcagraph.store.database import connect
from fcagraph.store.opening import FileGraph


def _parts(
    no_lattice: Annotated[bool, Option("--no-lattice", help="Leave out the lattice.")] = False,
    no_topology: Annotated[bool, Option("--no-topology", help="Leave out the attribute topology.")] = False,
) -> dict[str, Any]:
    return {part: False for part, left_out in (("lattice", no_lattice), ("topology", no_topology)) if left_out}


Parts = Annotated[dict[str, Any], Group(_parts)]


def load(
    *,
    file: Annotated[
        str | None, Argument(metavar="[FILE]", help="A table, - for standard input, or a mined folder.")
    ] = None,
    reading: Reading,
    mining: Mining,
    parts: Parts,
    name: Annotated[str | None, Option(help="The name to store it under. By default, the file's stem.")] = None,
    from_cypher: Annotated[
        str | None, Option(metavar="QUERY", help="In place of FILE: a query that returns object and attribute.")
    ] = None,
    from_db: Annotated[str | None, Option(metavar="ADDRESS", help="The Neo4j to run it on, if not the store.")] = None,
    replace: Replace = False,
    force: Force = False,
    implications: Annotated[bool, Option("--implications", help="Also the canonical basis of implications.")] = False,
    factors: Annotated[bool, Option("--factors", help="Also the fewest concepts that cover the table.")] = False,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Mine a table, and store it with its lattice, attribute topology and reducts."""
    options = reading | mining | parts | given(implications=implications, factors=factors)
    with connect(db) as database:
        stored = database.load(
            file, name, from_cypher=from_cypher, from_db=from_db, replace=replace, force=force, **options
        )
        print_written(stored, format)


def mine(
    file: File,
    reading: Reading,
    mining: Mining,
    parts: Parts,
    output: Annotated[str | None, OUTPUT] = None,
    what: What = None,
    cluster: Annotated[str | None, Option(metavar="local|ADDRESS", help="Mine on Dask, into the folder OUT.")] = None,
    name: Annotated[str | None, Option(help="The stored name, for neo4j-admin. By default, the file's stem.")] = None,
    replace: ReplaceFolder = False,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Mine a table without a database."""
    from fcagraph.export.writing import check_output, is_folder_output, write

    check_output(output, what=what, replace=replace, inputs=[file])
    if cluster is not None:
        from fcagraph.cluster import mine_on_cluster

        if output is None or not is_folder_output(output, what):
            raise OptionError("--cluster writes a folder. Add -o FOLDER, with no extension.")
        context = formats.read_context(file, decisions=mining.get("decisions", ()), **reading)
        mining |= given(decisions=list(context.reading.decisions))
        folder = mine_on_cluster(context, output, cluster, replace=replace, **mining, **parts)
        if what is not None:
            write(folder, output, what=what, name=name or formats.stem(file))
        print_summary(summary_of(folder.head), format)
        return
    with FileGraph(file, reading | mining | parts) as graph:
        if output is not None:
            write(graph, output, what=what, replace=replace, name=name)
        print_summary(graph.summary(), format)

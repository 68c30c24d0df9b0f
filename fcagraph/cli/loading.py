"""Commands that read a table and mine it."""

from typing import Annotated

from typer import Option

from fcagraph import formats
from fcagraph.cli.options import (
    OUTPUT,
    Db,
    File,
    Force,
    Mining,
    Name,
    OutputFormat,
    Replace,
    ReplaceFolder,
    Threads,
    What,
)
from fcagraph.cli.output import Format, print_summary
from fcagraph.cli.reading import Reading, any_given
from fcagraph.core.errors import OptionError
from fcagraph.core.files import is_folder
from fcagraph.store.answers import summary_of
from fcagraph.store.database import connect
from fcagraph.store.opening import FileGraph

NoLattice = Annotated[bool, Option("--no-lattice", help="Only the topology and the reducts.")]
Implications = Annotated[bool, Option("--implications", help="Also the canonical basis of implications.")]


def load(
    file: File,
    reading: Reading,
    mining: Mining,
    name: Annotated[str | None, Option(help="The name to store it under. By default, the file's stem.")] = None,
    replace: Replace = False,
    force: Force = False,
    no_lattice: NoLattice = False,
    implications: Implications = False,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Mine a table, and store it with its lattice, attribute topology and reducts. FILE may be a mined folder."""
    name = formats.stem(file) if name is None else name
    with connect(db) as database:
        database.require_free(name, replace=replace)
        if is_folder(file) and any_given(reading):
            raise OptionError(f"{file} is a folder, not a table. Leave out the reading options.")
        stored = database.load(
            file if is_folder(file) else formats.read_context(file, **reading),
            name,
            replace=replace,
            force=force,
            lattice=not no_lattice,
            implications=implications,
            **mining,
        )
        print_summary(stored.summary(), format)


def mine(
    file: File,
    reading: Reading,
    mining: Mining,
    output: Annotated[str | None, OUTPUT] = None,
    what: What = None,
    no_lattice: NoLattice = False,
    cluster: Annotated[str | None, Option(metavar="local|ADDRESS", help="Mine on Dask, into the folder OUT.")] = None,
    name: Annotated[str | None, Option(help="The stored name, for neo4j-admin. By default, the file's stem.")] = None,
    replace: ReplaceFolder = False,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Mine a table without a database."""
    from fcagraph.export.writing import check_output, is_folder_output, write

    check_output(output, what=what, replace=replace, inputs=[file])
    options = reading | mining | ({"lattice": False} if no_lattice else {})
    if cluster is not None:
        from fcagraph.cluster import mine_on_cluster

        if output is None or not is_folder_output(output, what):
            raise OptionError("--cluster writes a folder. Add -o FOLDER, with no extension.")
        context = formats.read_context(file, decisions=mining.get("decisions", ()), **reading)
        folder = mine_on_cluster(context, output, cluster, replace=replace, lattice=not no_lattice, **mining)
        if what is not None:
            write(folder, output, what=what, name=name or formats.stem(file))
        print_summary(summary_of(folder.head), format)
        return
    with FileGraph(file, options) as graph:
        if output is not None:
            write(graph, output, what=what, replace=replace, name=name)
        print_summary(graph.summary() | ({"edges": len(graph.graph().topology)} if no_lattice else {}), format)


def append(
    name: Name,
    file: File,
    reading: Reading,
    force: Force = False,
    threads: Threads = None,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Add a table's objects to a stored graph, under its stored options."""
    with connect(db) as database:
        print_summary(database.append(name, file, force=force, threads=threads, **reading).summary(), format)

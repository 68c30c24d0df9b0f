"""Commands that read a table and mine it."""

from typing import Annotated

from typer import Option

from fcagraph import formats
from fcagraph.cli.options import Db, File, Force, Mining, Name, OutputFormat, Reading, Replace, Threads, What
from fcagraph.cli.output import Format, print_summary
from fcagraph.store.database import connect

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
    """Mine a table, and store it with its lattice, attribute topology and reducts."""
    name = formats.stem(file) if name is None else name
    with connect(db) as database:
        database.require_free(name, replace=replace)
        context = formats.read_context(file, **reading)
        stored = database.load(
            context, name, replace=replace, force=force, lattice=not no_lattice, implications=implications, **mining
        )
        print_summary(stored.summary(), format)


def mine(
    file: File,
    reading: Reading,
    mining: Mining,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="OUT", help="A file to write, in the format of its extension.")
    ] = None,
    what: What = None,
    no_lattice: NoLattice = False,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Mine a table without a database."""
    from fcagraph.graph import Graph

    if output is not None:
        formats.check_output(output, what, [file])
    graph = Graph.mine(formats.read_context(file, **reading), lattice=not no_lattice, **mining)
    if output is not None:
        formats.write(graph, output, what=what, inputs=[file])
    print_summary(graph.summary | ({"edges": len(graph.topology)} if no_lattice else {}), format)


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

"""Commands that change a stored graph's table, and that tell what differs."""

from typing import Annotated

from typer import Argument, Option

from fcagraph.cli.options import Db, File, Force, LatticeOptions, Name, OutputFormat, Threads
from fcagraph.cli.output import Format, print_rows, print_written
from fcagraph.cli.reading import Reading
from fcagraph.store import comparing
from fcagraph.store.database import connect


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
        print_written(database.append(name, file, force=force, threads=threads, **reading), format)


def update(
    name: Name,
    file: File,
    reading: Reading,
    force: Force = False,
    threads: Threads = None,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Add a table's objects to a stored graph, and overwrite those of the same name."""
    with connect(db) as database:
        print_written(database.update(name, file, force=force, threads=threads, **reading), format)


def remove(
    name: Name,
    objects: Annotated[list[str], Argument(metavar="OBJECT...", help="The objects' names.")],
    force: Force = False,
    threads: Threads = None,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Remove objects from a stored graph."""
    with connect(db) as database:
        print_written(database.remove(name, objects, force=force, threads=threads), format)


def refresh(
    *,
    name: Name,
    file: Annotated[str | None, Argument(metavar="[FILE]", help="A table, in place of the remembered source.")] = None,
    from_db: Annotated[str | None, Option(metavar="ADDRESS", help="The Neo4j to run the query on from now on.")] = None,
    reading: Reading,
    force: Force = False,
    threads: Threads = None,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Read a stored graph's file or query again, and store what has changed."""
    with connect(db) as database:
        print_written(database.refresh(name, file, from_db=from_db, force=force, threads=threads, **reading), format)


def diff(
    old: Annotated[str, Argument(metavar="OLD", help="A stored graph, or a table.")],
    new: Annotated[str, Argument(metavar="NEW", help="Another. Beside a stored graph, a table is read as that was.")],
    reading: Reading,
    lattice: LatticeOptions,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """The objects, attributes and concepts that are added, removed or changed."""
    print_rows(comparing.diff(old, new, db, **reading, **lattice), format)

"""Commands that look after stored graphs."""

import os
from textwrap import shorten
from typing import Annotated

from typer import Option

from fcagraph.cli.options import OUTPUT, Db, Force, Name, OutputFormat, Replace, ReplaceFolder, What
from fcagraph.cli.output import Format, print_rows, print_summary, print_written
from fcagraph.cli.source import LatticeSource
from fcagraph.cli.terminal import say
from fcagraph.core.errors import DamagedError
from fcagraph.core.notes import note
from fcagraph.store.database import connect


def list_(db: Db = None, format: OutputFormat = Format.TABLE) -> None:
    """The stored graphs, and any unfinished writes."""
    with connect(db) as database:
        rows = database.list()
    columns = ["name", "kind", "objects", "attributes", "concepts", "covers", "state", "revision", "written", "source"]
    print_rows(
        [row | {"source": _short(row.get("source"))} for row in rows] if format == Format.TABLE else rows,
        format,
        columns,
    )
    if any(row["state"] == "left over" for row in rows):
        note("`fcagraph clean` deletes what stopped writes have left over.")


def _short(source: str | None) -> str | None:
    """A file's name, or the start of a query."""
    return source and (os.path.basename(source) if os.path.isabs(source) else shorten(source, 24, placeholder=" …"))


def show(source: LatticeSource, format: OutputFormat = Format.TABLE) -> None:
    """A graph's options, counts, source and layers."""
    with source as graph:
        print_summary(graph.summary(), format)


def check(name: Name, db: Db = None, format: OutputFormat = Format.TABLE) -> None:
    """Verify a stored graph against its own table."""
    with connect(db) as database:
        faults = database[name].check()
    if faults or format != Format.TABLE:
        print_rows([{"fault": fault} for fault in faults], format, ["fault"])
    if faults:
        raise DamagedError(f'"{name}" is damaged. Load the table again with --replace.')
    say(f'"{name}" is sound.')


def export(
    name: Name,
    output: Annotated[str, OUTPUT],
    what: What = None,
    replace: ReplaceFolder = False,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Write a stored context, lattice or topology to a file, or the whole graph to a folder."""
    from fcagraph.export.writing import write

    with connect(db) as database:
        write(database[name], output, what=what, replace=replace)
    if format != Format.TABLE:
        print_rows([{"written": output}], format, ["written"])


def copy(
    name: Name,
    to: Annotated[str, Option(metavar="STORE", help="The store to copy it to.")],
    new_name: Annotated[str | None, Option("--name", help="Its name there. By default, the same.")] = None,
    replace: Replace = False,
    force: Force = False,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Copy a graph to another store, without mining it again."""
    with connect(db) as origin, connect(to) as destination:
        print_written(origin.copy(name, destination, new_name, replace=replace, force=force), format)


def drop(name: Name, force: Force = False, db: Db = None, format: OutputFormat = Format.TABLE) -> None:
    """Delete a stored graph."""
    with connect(db) as database:
        database.drop(name, force=force)
    if format != Format.TABLE:
        print_rows([{"dropped": name}], format, ["dropped"])
    say(f'Dropped "{name}".')


def clean(db: Db = None, format: OutputFormat = Format.TABLE) -> None:
    """Delete what stopped writes have left over. No stored graph changes."""
    with connect(db) as database:
        names = database.clean()
    if format != Format.TABLE:
        print_rows([{"cleared": name} for name in names], format, ["cleared"])
    say(f"Cleared the leftovers of {', '.join(names)}." if names else "Nothing is left over.")

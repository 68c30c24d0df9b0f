"""Commands that look after stored graphs."""

from typing import Annotated

from typer import Exit, Option

from fcagraph.cli.asking import stored
from fcagraph.cli.options import OUTPUT, Db, Force, Name, OutputFormat, Replace, ReplaceFolder, What
from fcagraph.cli.output import Format, print_rows, print_summary
from fcagraph.cli.terminal import say
from fcagraph.core.notes import note
from fcagraph.store.database import connect


def list_(db: Db = None, format: OutputFormat = Format.TABLE) -> None:
    """The stored graphs, and any unfinished writes."""
    with connect(db) as database:
        rows = database.list()
    print_rows(rows, format, ["name", "kind", "objects", "attributes", "concepts", "covers", "state"])
    if any(row["state"] == "left over" for row in rows):
        note("`fcagraph clean` deletes what stopped writes have left over.")


def show(name: Name, db: Db = None, format: OutputFormat = Format.TABLE) -> None:
    """A graph's options, counts and layers."""
    with stored(db, name) as graph:
        print_summary(graph.summary(), format)


def check(name: Name, db: Db = None, format: OutputFormat = Format.TABLE) -> None:
    """Verify a stored graph against its own table."""
    with stored(db, name) as graph:
        faults = graph.check()
    if faults or format != Format.TABLE:
        print_rows([{"fault": fault} for fault in faults], format, ["fault"])
    say(f'Error: "{name}" is damaged. Load the table again with --replace.' if faults else f'"{name}" is sound.')
    raise Exit(bool(faults))


def export(
    name: Name, output: Annotated[str, OUTPUT], what: What = None, replace: ReplaceFolder = False, db: Db = None
) -> None:
    """Write a stored context, lattice or topology to a file, or the whole graph to a folder."""
    from fcagraph.export.writing import write

    with stored(db, name) as graph:
        write(graph, output, what=what, replace=replace)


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
        print_summary(origin.copy(name, destination, new_name, replace=replace, force=force).summary(), format)


def drop(name: Name, force: Force = False, db: Db = None) -> None:
    """Delete a stored graph."""
    with connect(db) as database:
        database.drop(name, force=force)
    say(f'Dropped "{name}".')


def clean(db: Db = None) -> None:
    """Delete what stopped writes have left over. No stored graph changes."""
    with connect(db) as database:
        names = database.clean()
    say(f"Cleared the leftovers of {', '.join(names)}." if names else "Nothing is left over.")

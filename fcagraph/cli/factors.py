"""`factors`: the fewest concepts that cover a table."""

from typing import Annotated

from typer import Option

from fcagraph.cli.options import OutputFormat
from fcagraph.cli.output import Format, print_rows
from fcagraph.cli.rounding import rounded
from fcagraph.cli.source import Source


def factors(
    source: Source,
    coverage: Annotated[str, Option(metavar="SHARE", help="Cover only this much of the crosses, such as 95%.")] = "1",
    per_object: Annotated[
        bool, Option("--per-object", help="List each object with the factors that it needs instead.")
    ] = False,
    format: OutputFormat = Format.TABLE,
) -> None:
    """The fewest concepts that cover the table: roles, if it is users and permissions."""
    with source as graph:
        found = graph.factors(coverage, per_object=per_object)
    print_rows(list(map(rounded, found)) if format == Format.TABLE else found, format, found.columns)

"""`generators`: the least that it takes to pick out a concept."""

from typing import Annotated

from typer import Option

from fcagraph.analysis.generators import MAX_GENERATORS
from fcagraph.cli.asking import Which
from fcagraph.cli.options import OutputFormat
from fcagraph.cli.output import Format, print_rows
from fcagraph.cli.source import Source


def generators(
    source: Source,
    which: Which,
    limit: Annotated[int, Option(metavar="N", help="The most generators to list.")] = MAX_GENERATORS,
    format: OutputFormat = Format.TABLE,
) -> None:
    """The minimal generators of a concept, shortest first."""
    with source as graph:
        print_rows(graph.generators(**which, limit=limit), format)

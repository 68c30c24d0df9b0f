"""Commands that print the two ends of the analysis whole: the cross table, and all its concepts."""

import shutil
import sys
from typing import Annotated, Any

from typer import Option

import fcagraph
from fcagraph.cli.options import OutputFormat
from fcagraph.cli.output import Format, print_rows
from fcagraph.cli.source import LatticeSource, Source
from fcagraph.cli.terminal import hush, visible
from fcagraph.core.keywords import option
from fcagraph.core.notes import warn
from fcagraph.model.options import Kind


def _flag(name: str, help: str) -> Any:
    return Option(name, help=help)


def table(
    source: Source,
    transpose: Annotated[bool, _flag("--transpose", "Swap objects and attributes.")] = False,
    complement: Annotated[bool, _flag("--complement", "Swap crosses and blanks.")] = False,
    clarify: Annotated[bool, _flag("--clarify", "Then keep one of equal rows, and of equal columns.")] = False,
    reduce: Annotated[bool, _flag("--reduce", "Clarify, and leave out reducible rows and columns too.")] = False,
    arrows: Annotated[bool, _flag("--arrows", "Show the arrow relations in the empty cells.")] = False,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="OUT", help="Write it to a file, such as .csv, .cxt or .tex.")
    ] = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """The cross table: as it was read, or transposed, complemented, clarified, reduced or with its arrows."""
    from fcagraph.model import cross_table

    with source as graph:
        context = graph.context()
        if reduce and (kind := graph.problem().kind) in (Kind.OBJECT_THREE_WAY, Kind.ATTRIBUTE_THREE_WAY):
            warn(f"The {kind} lattice can lose concepts by reducing. {option('clarify', True)} keeps them.")
    if transpose:
        context = context.transpose()
    if complement:
        context = context.complement()
    if reduce:
        context = context.reduce()
    elif clarify:
        context = context.clarify()
    marks = context.arrows() if arrows else None
    if output is not None:
        fcagraph.write(marks or context, output, inputs=[graph.path] if graph.path else [])
    elif format == Format.TABLE:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else cross_table.LINE_WIDTH
        text = cross_table.to_text(context, marks, width)
        more = " For all, add -o OUT or --format csv." if cross_table.is_cut(context) else ""
        hush()
        print("\n".join(map(visible, text.split("\n"))) + more)
    else:
        print_rows(cross_table.to_rows(context, marks), format, cross_table.headings(context))


def concepts(source: LatticeSource, format: OutputFormat = Format.TABLE) -> None:
    """Every concept, with its intent and its extent."""
    from fcagraph.model.extents import row_keys

    with source as graph:
        lattice = graph.lattice()
    print_rows(lattice.to_rows(), format, row_keys(lattice.kind), count=len(lattice))

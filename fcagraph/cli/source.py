"""`NAME|FILE`: what a command asks, with the options that apply to a file."""

from typing import Annotated

from typer import Argument

from fcagraph.cli.app import Group
from fcagraph.cli.options import Db, LatticeOptions, ShapeOptions, TableOptions
from fcagraph.cli.reading import Reading
from fcagraph.store import opening
from fcagraph.store.questions import Questions

NameOrFile = Annotated[str, Argument(metavar="NAME|FILE", help="A stored graph, or a table.")]


def _source(source: NameOrFile, reading: Reading, table: TableOptions, db: Db = None) -> Questions:
    return opening.open(source, db, **reading, **table)


def _shape_source(source: NameOrFile, reading: Reading, shape: ShapeOptions, db: Db = None) -> Questions:
    return opening.open(source, db, **reading, **shape)


def _lattice_source(source: NameOrFile, reading: Reading, lattice: LatticeOptions, db: Db = None) -> Questions:
    return opening.open(source, db, **reading, **lattice)


Source = Annotated[Questions, Group(_source)]
"""For a command that needs only the table. A file takes the reading options, `--kind`, `--ignore` and `--decision`."""
ShapeSource = Annotated[Questions, Group(_shape_source)]
"""For one with its own `--min-support` and `--max-layer`. A file takes `--require` and `--aoc` too."""
LatticeSource = Annotated[Questions, Group(_lattice_source)]
"""For one that needs the lattice. A file takes every constraint."""

"""The arguments and options that several commands share."""

from typing import Annotated, Any

from typer import Argument, Option

from fcagraph.cli.app import Group
from fcagraph.cli.output import Format
from fcagraph.model.options import MAX_CONCEPTS, MAX_IMPLICATIONS, MAX_REDUCTS, Kind, Method, Options

Name = Annotated[str, Argument(metavar="NAME", help="A stored graph.")]
File = Annotated[str, Argument(metavar="FILE", help="A table, or - for standard input.")]
Db = Annotated[
    str | None,
    Option(
        help="A folder (fcagraph.db), a Neo4j address, or neo4j for the docker-compose server. Also FCAGRAPH_DB.",
        metavar="STORE",
    ),
]
OutputFormat = Annotated[Format, Option("--format", help="How to print the result.")]
Replace = Annotated[bool, Option("--replace", help="Replace a graph of that name, once the new one is whole.")]
Force = Annotated[
    bool, Option("--force", help="Go on even if that empties the graph, or destroys what you have put on it.")
]
What = Annotated[
    str | None, Option(metavar="PART", help="context, lattice or topology, where OUT could be several; or neo4j-admin.")
]
OUTPUT = Option(
    "--output", "-o", metavar="OUT", help="A file, in the format of its extension; or a folder for Parquet."
)
ReplaceFolder = Annotated[bool, Option("--replace", help="Write over an earlier result in the folder OUT.")]
Threads = Annotated[int | None, Option(metavar="N", help="Threads to mine with. By default, one for each core.")]


def _mine(metavar: str | None, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel="Mining")


def given(**options: Any) -> dict[str, Any]:
    """The options that the user gave."""
    return {key: value for key, value in options.items() if value is not None and value is not False and value != []}


def _table(
    kind: Annotated[str | None, _mine("K", f"{', '.join(Kind)}. By default, fuzzy if the table has degrees.")] = None,
    ignore: Annotated[str | None, _mine("FORMULA", "Blank these attributes in the rows that satisfy this.")] = None,
    decision: Annotated[list[str] | None, _mine("A", "A decision column, or attribute. Repeatable.")] = None,
) -> dict[str, Any]:
    return given(kind=kind, ignore=ignore, decisions=decision)


TableOptions = Annotated[dict[str, Any], Group(_table)]


def _shape(
    table: TableOptions,
    require: Annotated[
        str | None, _mine("FORMULA", 'Keep the concepts whose intent satisfies this, such as "a & b | c".')
    ] = None,
    aoc: Annotated[bool, _mine(None, "Keep only the object and attribute concepts.", "--aoc")] = False,
) -> dict[str, Any]:
    return table | given(require=require, aoc=aoc)


ShapeOptions = Annotated[dict[str, Any], Group(_shape)]


def _lattice(
    shape: ShapeOptions,
    min_support: Annotated[str | None, _mine("N|N%", "Keep the concepts with at least this many objects.")] = None,
    max_layer: Annotated[int | None, _mine("K", "Keep layers 0 to K.")] = None,
    max_concepts: Annotated[int | None, _mine("N", f"Refuse a larger lattice. By default, {MAX_CONCEPTS:,}.")] = None,
    threads: Annotated[int | None, _mine("N", "Threads to mine with. By default, one for each core.")] = None,
) -> dict[str, Any]:
    return shape | given(min_support=min_support, max_layer=max_layer, max_concepts=max_concepts, threads=threads)


LatticeOptions = Annotated[dict[str, Any], Group(_lattice)]


def _mining(
    lattice: LatticeOptions,
    method: Annotated[str | None, _mine("M", f"{', '.join(Method)}. By default, auto.")] = None,
    max_reducts: Annotated[int | None, _mine("N", f"The most reducts to find. By default, {MAX_REDUCTS}.")] = None,
    max_implications: Annotated[
        int | None, _mine("N", f"Refuse a larger basis of implications. By default, {MAX_IMPLICATIONS:,}.")
    ] = None,
) -> dict[str, Any]:
    options = lattice | given(method=method, max_reducts=max_reducts, max_implications=max_implications)
    Options(**options)  # A wrong value is reported before any file is read.
    return options


Mining = Annotated[dict[str, Any], Group(_mining)]
"""Keywords for `Options`."""

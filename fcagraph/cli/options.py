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
Force = Annotated[bool, Option("--force", help="Go on even if that destroys relationships of your own.")]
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


def _mining(
    kind: Annotated[str | None, _mine("K", f"{', '.join(Kind)}. By default, fuzzy if the table has degrees.")] = None,
    method: Annotated[str, _mine("M", f"{', '.join(Method)}.")] = Method.AUTO.value,
    require: Annotated[
        str | None, _mine("FORMULA", 'Keep the concepts whose intent satisfies this, such as "a & b | c".')
    ] = None,
    ignore: Annotated[str | None, _mine("FORMULA", "Blank these attributes in the rows that satisfy this.")] = None,
    min_support: Annotated[str, _mine("N|N%", "Keep the concepts with at least this many objects.")] = "0",
    max_layer: Annotated[int | None, _mine("K", "Keep layers 0 to K.")] = None,
    max_concepts: Annotated[int | None, _mine("N", f"Refuse a larger lattice. By default, {MAX_CONCEPTS:,}.")] = None,
    decision: Annotated[list[str] | None, _mine("A", "A decision attribute, or a scaled column. Repeatable.")] = None,
    max_reducts: Annotated[int, _mine("N", "Find at most this many reducts.")] = MAX_REDUCTS,
    max_implications: Annotated[int, _mine("N", "Refuse a larger basis of implications.")] = MAX_IMPLICATIONS,
    threads: Annotated[int | None, _mine("N", "Threads to mine with. By default, one for each core.")] = None,
) -> dict[str, Any]:
    given = {"kind": kind, "method": method, "require": require, "ignore": ignore, "min_support": min_support}
    limits = {
        "max_layer": max_layer,
        "max_concepts": max_concepts,
        "max_reducts": max_reducts,
        "max_implications": max_implications,
    }
    options: dict[str, Any] = {**given, **limits, "decisions": tuple(decision or ()), "threads": threads}
    options = {key: value for key, value in options.items() if value is not None}
    Options(**options)  # A wrong value is reported before any file is read.
    return options


Mining = Annotated[dict[str, Any], Group(_mining)]
"""Keywords for `Options`."""

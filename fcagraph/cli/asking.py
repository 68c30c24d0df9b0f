"""Commands that ask a stored graph."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

from typer import Argument, Option

from fcagraph.cli.app import Group
from fcagraph.cli.options import Db, LatticeOptions, OutputFormat
from fcagraph.cli.output import TABLE_ROWS, Format, print_rows
from fcagraph.cli.reading import Reading
from fcagraph.cli.source import LatticeSource, Source
from fcagraph.core.errors import OptionError
from fcagraph.core.notes import note
from fcagraph.store import opening, queries


def _which(
    attributes: Annotated[
        list[str] | None, Argument(metavar="[ATTRIBUTE]...", help="The attributes that generate the concept.")
    ] = None,
    without: Annotated[
        list[str] | None, Option("--not", metavar="A", help="A negated attribute, for the object three-way kind.")
    ] = None,
    id: Annotated[int | None, Option(metavar="N", help="The concept's id, in place of attributes.")] = None,
) -> dict[str, Any]:
    return {"attributes": attributes or [], "without": without or [], "id": id}


Which = Annotated[dict[str, Any], Group(_which)]
Parameters = Annotated[
    list[str] | None, Option("--param", metavar="KEY=VALUE", help="A parameter. For a list, repeat it or give JSON.")
]


def layer(
    source: LatticeSource,
    k: Annotated[int, Argument(metavar="K", min=0, help="The layer; the top is in 0.")],
    format: OutputFormat = Format.TABLE,
) -> None:
    """The concepts in layer K."""
    with source as graph:
        if not (concepts := graph.layer(k, TABLE_ROWS if format == Format.TABLE else None)):
            note(f'"{graph.name}" has {len(graph.summary()["layers"])} layers, numbered from 0.')
        print_rows(concepts, format)


def parents(source: LatticeSource, which: Which, format: OutputFormat = Format.TABLE) -> None:
    """The concepts just above a concept."""
    with source as graph:
        print_rows(graph.parents(**which), format)


def children(source: LatticeSource, which: Which, format: OutputFormat = Format.TABLE) -> None:
    """The concepts just below a concept."""
    with source as graph:
        print_rows(graph.children(**which), format)


def concept(source: LatticeSource, which: Which, format: OutputFormat = Format.TABLE) -> None:
    """A concept with its extent."""
    with source as graph:
        print_rows([graph.concept(**which)], format)


def reduct(
    source: Source,
    all: Annotated[bool, Option("--all", help="Every stored reduct.")] = False,
    max_reducts: Annotated[int | None, Option(metavar="N", help="Find up to this many, from the table.")] = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """The members of a reduct."""
    with source as graph:
        print_rows(graph.reducts(all=all, max_reducts=max_reducts), format)


def topology(source: LatticeSource, format: OutputFormat = Format.TABLE) -> None:
    """The edges of the attribute topology."""
    with source as graph:
        print_rows(graph.topology(TABLE_ROWS if format == Format.TABLE else None), format)


def query(
    *,
    name: Annotated[str | None, Argument(metavar="[NAME|FILE]", help="A stored graph, or a table.")] = None,
    query: Annotated[str | None, Argument(metavar="[QUERY]", help="A stored query.")] = None,
    parameters: Parameters = None,
    reading: Reading,
    lattice: LatticeOptions,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Run a stored query. Without one, list them."""
    if name is None or query is None:
        rows = [
            {"query": q.name, "parameters": [p.name for p in q.parameters], "purpose": q.purpose}
            for q in queries.queries()
        ]
        print_rows(rows, format)
        return
    lists = [parameter.name for parameter in queries.query(query).parameters if parameter.type in queries.LISTS]
    given: dict[str, Any] = {}
    for key, text in _pairs(parameters):
        if key in lists:
            given.setdefault(key, []).extend(value if isinstance(value := _value(text), list) else [text])
        else:
            given[key] = text
    with opening.open(name, db, **reading, **lattice) as graph:
        print_rows(graph.query(query, **given), format)


def cypher(
    source: LatticeSource,
    text: Annotated[str, Argument(metavar="TEXT", help="A query that reads. $context is the stored name.")],
    parameters: Annotated[
        list[str] | None, Option("--param", metavar="KEY=VALUE", help="A parameter: JSON, or else text.")
    ] = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Run your own read-only Cypher."""
    with source as graph:
        print_rows(graph.cypher(text, **{key: _value(value) for key, value in _pairs(parameters)}), format)


def _pairs(parameters: list[str] | None) -> Iterator[tuple[str, str]]:
    for parameter in parameters or []:
        key, equals, text = parameter.partition("=")
        if not equals:
            raise OptionError(f'--param "{parameter}" has no value. Write it as {parameter}=VALUE.')
        yield key, text


def _value(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text

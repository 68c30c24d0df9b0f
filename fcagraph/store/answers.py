"""Running a stored query on one build of a graph, and what its `:Context` node tells."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from fcagraph.core.errors import NotFoundError, OptionError
from fcagraph.core.keywords import option, worded
from fcagraph.graph import schema, versions
from fcagraph.graph.schema import Head
from fcagraph.model.options import Kind
from fcagraph.model.scales import scale_lines
from fcagraph.store.guards import require_meaningful
from fcagraph.store.protocol import Snapshot
from fcagraph.store.queries import query
from fcagraph.store.result import Result, Row
from fcagraph.store.shortcuts import run_query

_INTERNAL = ("id", "tool", "by_column", "options", "reading", "origin", "sizes", "ids")


def ask(snapshot: Snapshot, name: str, most: int | None = None, /, **given: Any) -> Result:
    """Run a stored query, once its parameters are known to name things that the graph has. It may end after `most`."""
    stored, head = query(name), snapshot.head
    parameters = stored.bind(given)
    require_meaningful(snapshot, stored, parameters)
    if "reducts" in stored.needs and versions.is_outdated(head):
        return _from_table(snapshot, name, given)
    columns, rows = run_query(snapshot, stored, parameters, most)
    kept = [
        i
        for i, column in enumerate(columns)
        if not column.startswith("negative_") or head["kind"] == Kind.OBJECT_THREE_WAY
    ]
    return Result(
        [columns[i] for i in kept], rows if len(kept) == len(columns) else ([row[i] for i in kept] for row in rows)
    )


def _from_table(snapshot: Snapshot, name: str, given: Mapping[str, Any]) -> Result:
    """An earlier format lacks what the query reads, or has it wrong. Its table is stored anew, for a moment."""
    from dataclasses import replace
    from tempfile import TemporaryDirectory

    from fcagraph.graph.mined import Graph
    from fcagraph.graph.restored import graph_of
    from fcagraph.graph.revision import Revision
    from fcagraph.store.embedded import EmbeddedStore

    graph = graph_of(snapshot, with_lattice=False)
    options = replace(graph.options, lattice=False, topology=False, implications=False)
    with TemporaryDirectory(prefix="fcagraph-") as scratch:
        store = EmbeddedStore(scratch)
        with store.writing(snapshot.head["name"]) as writer:
            writer.publish(Revision(Graph(replace(graph.problem, options=options), None, options)))
        return store.read(snapshot.head["name"], lambda fresh: ask(fresh, name, **given))


def find_concept(snapshot: Snapshot, attributes: list[str], without: list[str], id: int | None) -> Row:
    """The concept that has the id, or that the attributes generate."""
    head = snapshot.head
    require_one_way(attributes, without, id)
    if id is not None:
        return ask(snapshot, "concept", id=id)[0]
    if decisions := [name for name in attributes + without if name in head["decisions"]]:
        raise NotFoundError(f'"{decisions[0]}" is a decision, and the lattice is that of the conditions. Leave it out.')
    if found := ask(snapshot, "generated_concept", attributes=attributes, without=without):
        return found[0]
    constraints = " and ".join(constraints_of(head))
    raise NotFoundError(
        f'"{head["name"]}" was loaded with {constraints}, which leaves out that concept. '
        "Load it with less of a constraint. The stored query objects_with lists the concept's objects even now."
    )


def require_one_way(attributes: Iterable[str], without: Iterable[str], id: int | None) -> None:
    if id is not None and (attributes or without):
        raise OptionError(f"A concept is named by its attributes or by {option('id', id)}. Give one of the two.")


def constraints_of(head: Mapping[str, Any]) -> list[str]:
    """The constraints, as the options that set them."""
    given = {name: head.get(name) for name in ("require", "ignore", "min_support", "max_layer", "aoc")}
    return [_as_given(name, value) for name, value in given.items() if value or (name == "max_layer" and value == 0)]


def _as_given(name: str, value: Any) -> str:
    """A formula always stands in quotes."""
    return (
        worded(shell=f"{option(name)} {json.dumps(value, ensure_ascii=False)}", python=option(name, value))
        if isinstance(value, str)
        else option(name, value)
    )


def summary_of(head: Head) -> Row:
    summary = {key: head[key] for key in schema.CONTEXT.properties if key in head and key not in _INTERNAL}
    reading = {key: value for key, value in json.loads(head.get("reading") or "{}").items() if value not in (None, [])}
    return summary | {"reading": reading, "scales": scale_lines(json.loads(head.get("scales") or "[]"))}

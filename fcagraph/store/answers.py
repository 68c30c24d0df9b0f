"""Running a stored query on one build of a graph, and what its `:Context` node tells."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from fcagraph.core.errors import NotFoundError, OptionError
from fcagraph.core.keywords import option
from fcagraph.graph.schema import Head
from fcagraph.model.options import Kind
from fcagraph.store.guards import require_meaningful
from fcagraph.store.protocol import Snapshot
from fcagraph.store.queries import query
from fcagraph.store.result import Result, Row

if TYPE_CHECKING:
    from fcagraph.analysis.reducts import Reducts
    from fcagraph.analysis.topology import Topology

_INTERNAL = ("id", "context", "build", "tool", "options", "scales", "sizes")


def ask(snapshot: Snapshot, name: str, /, **given: Any) -> Result:
    """Run a stored query, once its parameters are known to name things that the graph has."""
    stored, head = query(name), snapshot.head
    parameters = stored.bind(given)
    require_meaningful(snapshot, stored, parameters)
    columns, rows = snapshot.run(stored.text, parameters | {"context": head["name"]})
    kept = [
        i
        for i, column in enumerate(columns)
        if not column.startswith("negative_") or head["kind"] == Kind.OBJECT_THREE_WAY
    ]
    return Result(
        [columns[i] for i in kept], rows if len(kept) == len(columns) else ([row[i] for i in kept] for row in rows)
    )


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
        f'"{head["name"]}" was loaded with {constraints}, which leaves out that concept. Load it with less.'
    )


def require_one_way(attributes: Iterable[str], without: Iterable[str], id: int | None) -> None:
    if id is not None and (attributes or without):
        raise OptionError(f"A concept is named by its attributes or by {option('id', id)}. Give one of the two.")


def reduct_rows(reducts: "Reducts", all: bool) -> Result:
    """Reducts that are in memory, as the stored ones are given."""
    return Result(["reduct", "members"], enumerate(map(list, reducts.names[: None if all else 1]), 1))


def edge_rows(topology: "Topology") -> Result:
    return Result(["from", "to", "kind", "weight"], topology)


def constraints_of(head: Mapping[str, Any]) -> list[str]:
    """The constraints, as the options that set them."""
    given = {name: head.get(name) for name in ("require", "ignore", "min_support", "max_layer", "aoc")}
    return [option(name, value) for name, value in given.items() if value or (name == "max_layer" and value == 0)]


def summary_of(head: Head) -> Row:
    return {key: value for key, value in head.items() if key not in _INTERNAL}

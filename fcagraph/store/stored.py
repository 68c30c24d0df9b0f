"""`StoredGraph`: the questions that a stored graph answers."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from fcagraph.analysis.statements import listed
from fcagraph.core.errors import NotFoundError, OptionError, unknown
from fcagraph.graph.schema import Head, require_known_format
from fcagraph.model.options import Kind
from fcagraph.store.guards import no_lattice, require_meaningful
from fcagraph.store.protocol import Absent, Answer, Snapshot, Store
from fcagraph.store.queries import query
from fcagraph.store.result import Result, Row

if TYPE_CHECKING:
    from fcagraph.graph.mined import Graph
    from fcagraph.model.context import Context
    from fcagraph.model.lattice import Lattice

_INTERNAL = ("id", "context", "build", "tool", "options", "scales", "sizes")


class StoredGraph:
    """A name in a store. Each answer comes from one whole build: the one that is current when it is asked."""

    def __init__(self, store: Store, name: str) -> None:
        self.store, self.name = store, name

    def read(self, reading: Callable[[Snapshot], Answer], *, alone: bool = False) -> Answer:
        """Ask several things of one build."""

        def checked(snapshot: Snapshot) -> Answer:
            require_known_format(snapshot.head, f'"{self.name}"')
            return reading(snapshot)

        try:
            return self.store.read(self.name, checked, alone=alone)
        except Absent:
            raise no_graph(self.store, self.name) from None

    def summary(self) -> Row:
        """The kind, the options and the counts."""
        return self.read(lambda snapshot: summary_of(snapshot.head))

    def query(self, name: str, /, **parameters: Any) -> Result:
        """Run a stored query."""
        return self.read(lambda snapshot: ask(snapshot, name, **parameters))

    def cypher(self, text: str, /, **parameters: Any) -> Result:
        """Run your own read-only Cypher, with `$context` bound."""
        return self.read(lambda snapshot: Result(*snapshot.run(text, parameters | {"context": self.name})), alone=True)

    def layer(self, k: int) -> Result:
        """The concepts that are k covers below the top, by the shortest way."""
        return self.query("layer", k=k)

    def parents(self, attributes: Iterable[str] = (), *, without: Iterable[str] = (), id: int | None = None) -> Result:
        """The upper covers of the concept that has the id, or that the attributes generate."""
        return self._about("parents", attributes, without, id)

    def children(self, attributes: Iterable[str] = (), *, without: Iterable[str] = (), id: int | None = None) -> Result:
        """The lower covers of the concept that has the id, or that the attributes generate."""
        return self._about("children", attributes, without, id)

    def concept(self, attributes: Iterable[str] = (), *, without: Iterable[str] = (), id: int | None = None) -> Row:
        """The concept that has the id, or that the attributes generate, with its extent."""
        names = listed(attributes), listed(without)

        def with_extent(snapshot: Snapshot) -> Row:
            concept, kind = find_concept(snapshot, *names, id), snapshot.head["kind"]
            members = sorted(ask(snapshot, "extent", id=concept["id"]), key=lambda row: row["id"])
            degrees = {row["object"]: row["degree"] for row in members if not row["negative"]}
            concept["extent"] = degrees if kind == Kind.FUZZY else list(degrees)
            if kind == Kind.ATTRIBUTE_THREE_WAY:
                concept["negative_extent"] = [row["object"] for row in members if row["negative"]]
            return concept

        return self.read(with_extent)

    def reducts(self, *, all: bool = True) -> Result:
        """A row for each stored reduct, or for the first alone, with its number and its members."""

        def grouped(snapshot: Snapshot) -> Result:
            count = snapshot.head["reducts"] if all else 1
            members: dict[int, list[str]] = {number: [] for number in range(1, count + 1)}
            for row in ask(snapshot, "reduct_members", reduct=None if all else 1):
                members[row["reduct"]].append(row["member"])
            return Result(["reduct", "members"], members.items())

        return self.read(grouped)

    def topology(self) -> Result:
        """The edges of the attribute topology."""
        return self.query("topology")

    def context(self) -> "Context":
        """The table that was mined."""
        from fcagraph.graph.restored import table_of

        return self.read(table_of)

    def graph(self, *, with_lattice: bool = True) -> "Graph":
        """The whole graph, read back into memory."""
        from fcagraph.graph.restored import graph_of

        return self.read(lambda snapshot: graph_of(snapshot, with_lattice=with_lattice))

    def lattice(self) -> "Lattice":
        """The whole lattice, read back into memory."""
        if (lattice := self.graph().lattice) is None:
            raise no_lattice(self.name)
        return lattice

    def check(self) -> list[str]:
        """What is wrong with the stored graph, judged by its own table. Empty if nothing is."""
        from fcagraph.graph.check import faults

        return self.read(faults)

    def _about(self, name: str, attributes: Iterable[str], without: Iterable[str], id: int | None) -> Result:
        names = listed(attributes), listed(without)

        def about(snapshot: Snapshot) -> Result:
            known = id is not None and not any(names)
            return ask(snapshot, name, id=id if known else find_concept(snapshot, *names, id)["id"])

        return self.read(about)

    def __repr__(self) -> str:
        return f'<StoredGraph "{self.name}" in {self.store.place}>'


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
    if id is not None:
        if attributes or without:
            raise OptionError("A concept is named by its attributes or by --id. Give one of the two.")
        return ask(snapshot, "concept", id=id)[0]
    if decisions := [name for name in attributes + without if name in head["decisions"]]:
        raise NotFoundError(f'"{decisions[0]}" is a decision, and the lattice is that of the conditions. Leave it out.')
    if found := ask(snapshot, "generated_concept", attributes=attributes, without=without):
        return found[0]
    constraints = " and ".join(constraints_of(head))
    raise NotFoundError(
        f'"{head["name"]}" was loaded with {constraints}, which leaves out that concept. Load it with less.'
    )


def constraints_of(head: Mapping[str, Any]) -> list[str]:
    """The constraints as options of the command line."""
    given = {name: head[name] for name in ("require", "ignore", "min_support", "max_layer") if head[name] is not None}
    return [
        f"--{name.replace('_', '-')} {json.dumps(value, ensure_ascii=False)}"
        for name, value in given.items()
        if value or name == "max_layer"
    ]


def summary_of(head: Head) -> Row:
    return {key: value for key, value in head.items() if key not in _INTERNAL}


def no_graph(store: Store, name: str) -> NotFoundError:
    names = [head["name"] for head in store.heads()]
    cure = (
        "`fcagraph list` shows what is there."
        if names
        else "Store one with `fcagraph load`, or choose a store with --db."
    )
    return unknown("graph", name, names, store.place, cure)

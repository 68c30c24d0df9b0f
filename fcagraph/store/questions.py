"""`Questions`: what can be asked of a graph, whether it is stored or mined from a file."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

from fcagraph.core.keywords import as_list
from fcagraph.graph import versions
from fcagraph.model.options import Kind, whole_number
from fcagraph.store import insights, selecting, short_answers
from fcagraph.store.answers import ask, find_concept, summary_of
from fcagraph.store.guards import no_part
from fcagraph.store.lookups import layer_size
from fcagraph.store.protocol import Answer, Snapshot
from fcagraph.store.result import Result, Row
from fcagraph.store.shortcuts import first_edges

if TYPE_CHECKING:
    from fcagraph.analysis.classifier import Classifier
    from fcagraph.graph.mined import Graph
    from fcagraph.model.context import Context
    from fcagraph.model.lattice import Lattice
    from fcagraph.model.problem import Problem

_EDGE_COLUMNS = ("from", "to", "kind", "weight")


class Questions(ABC):
    """Each answer comes from one whole build of the graph."""

    name: str
    path: str | None = None
    """The file that it is mined from, if it is not stored."""

    @abstractmethod
    def read(self, reading: Callable[[Snapshot], Answer], *, users_cypher: bool = False) -> Answer:
        """Ask several things of one build."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def summary(self) -> Row:
        """The kind, the options and the counts."""

        def summarised(snapshot: Snapshot) -> Row:
            right = _unmined(snapshot).reduct_summary if versions.has_other_reducts(snapshot.head) else {}
            return summary_of(snapshot.head | right)

        return self.read(summarised)

    def query(self, name: str, /, **parameters: Any) -> Result:
        """Run a stored query."""
        return self.read(lambda snapshot: ask(snapshot, name, **parameters))

    def cypher(self, text: str, /, **parameters: Any) -> Result:
        """Run your own read-only Cypher, with `$context` bound."""
        return self.read(
            lambda snapshot: Result(*snapshot.run(text, parameters | {"context": self.name})), users_cypher=True
        )

    def layer(self, k: int, limit: int | None = None) -> Result:
        """The concepts that are k covers below the top, by the shortest way; or the first so many."""

        def first(snapshot: Snapshot) -> Result:
            concepts = ask(snapshot, "layer", None if limit is None else whole_number(limit, "limit"), k=k)
            concepts.total = layer_size(snapshot.head, int(k))
            return concepts

        return self.read(first)

    def parents(self, attributes: Iterable[str] = (), *, without: Iterable[str] = (), id: int | None = None) -> Result:
        """The upper covers of the concept that has the id, or that the attributes generate."""
        return self._about("parents", attributes, without, id)

    def children(self, attributes: Iterable[str] = (), *, without: Iterable[str] = (), id: int | None = None) -> Result:
        """The lower covers of the concept that has the id, or that the attributes generate."""
        return self._about("children", attributes, without, id)

    def concept(self, attributes: Iterable[str] = (), *, without: Iterable[str] = (), id: int | None = None) -> Row:
        """The concept that has the id, or that the attributes generate, with a shortest generator and its extent."""
        names = as_list(attributes), as_list(without)

        def with_extent(snapshot: Snapshot) -> Row:
            concept, kind = find_concept(snapshot, *names, id), snapshot.head["kind"]
            concept |= short_answers.stored_generator(snapshot, concept)
            members = sorted(ask(snapshot, "extent", id=concept["id"]), key=lambda row: row["id"])
            degrees = {row["object"]: row["degree"] for row in members if not row["negative"]}
            concept["extent"] = degrees if kind == Kind.FUZZY else list(degrees)
            if kind == Kind.ATTRIBUTE_THREE_WAY:
                concept["negative_extent"] = [row["object"] for row in members if row["negative"]]
            return concept

        return self.read(with_extent)

    def topology(self, limit: int | None = None) -> Result:
        """The edges of the attribute topology, or the first so many. If it is not stored, it is worked out."""
        if limit is not None:
            limit = whole_number(limit, "limit")

        def stored(snapshot: Snapshot) -> Result | None:
            if snapshot.head["edges"] is None:
                return None
            if limit is None:
                return ask(snapshot, "topology")
            return Result(_EDGE_COLUMNS, first_edges(snapshot, limit), snapshot.head["edges"])

        if self.path is None and (edges := self.read(stored)) is not None:
            return edges
        topology = self.graph(with_lattice=False).topology
        return Result(_EDGE_COLUMNS, islice(topology, limit), len(topology))

    implications = insights.implications
    write_implications = insights.write_implications
    premises = insights.premises
    leads_to = insights.leads_to
    follows_from = insights.follows_from
    rules = insights.rules
    top = insights.top
    reducts = short_answers.reducts
    factors = short_answers.factors
    generators = short_answers.generators
    selection = selecting.selection
    selector = selecting.selector

    def classifier(self, *, max_rules: int | None = None, max_length: int | None = None) -> "Classifier":
        """A short list of rules for the decision, learnt from the table."""
        from fcagraph.analysis.classifier import classifier_of

        limits = {"max_rules": max_rules, "max_length": max_length}
        return classifier_of(self.problem(), **{key: value for key, value in limits.items() if value is not None})

    def context(self) -> "Context":
        """The table that was mined, in which a decision is an attribute like any other."""
        table = self._table()
        return replace(table, reading=replace(table.reading, decisions=()))

    def problem(self) -> "Problem":
        """The table with its kind, decisions and constraints. Nothing is mined."""
        return self.graph(with_lattice=False).problem

    def graph(self, *, with_lattice: bool = True) -> "Graph":
        """The whole graph, read back into memory."""
        from fcagraph.graph.restored import graph_of

        return self.read(lambda snapshot: graph_of(snapshot, with_lattice=with_lattice))

    def lattice(self) -> "Lattice":
        """The whole lattice, read back into memory."""
        if (lattice := self.graph().lattice) is None:
            raise no_part(self.name, "lattice")
        return lattice

    def _table(self) -> "Context":
        from fcagraph.graph.restored import stored_table

        return self.read(stored_table).context

    def _about(self, name: str, attributes: Iterable[str], without: Iterable[str], id: int | None) -> Result:
        names = as_list(attributes), as_list(without)

        def about(snapshot: Snapshot) -> Result:
            known = id is not None and not any(names)
            return ask(snapshot, name, id=id if known else find_concept(snapshot, *names, id)["id"])

        return self.read(about)


def _unmined(snapshot: Snapshot) -> "Graph":
    from fcagraph.graph.restored import graph_of

    return graph_of(snapshot, with_lattice=False)

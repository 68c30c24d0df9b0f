"""`Graph`: a table with all that is mined from it."""

import json
from collections.abc import Iterator
from copy import copy
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Unpack

import numpy as np

from fcagraph.analysis.reducts import Reducts, reducts_of
from fcagraph.analysis.requirements import require_plain_extents
from fcagraph.analysis.topology import Topology, topology
from fcagraph.core.bits import Array
from fcagraph.core.keywords import keywords_of
from fcagraph.core.notes import progress
from fcagraph.core.sets import Sets
from fcagraph.graph import schema
from fcagraph.graph.schema import Batch, Head, Table
from fcagraph.graph.tables import batches_of
from fcagraph.mining.mine import solve
from fcagraph.model.context import Context
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind, MiningKeywords, Options
from fcagraph.model.problem import Problem, with_decisions
from fcagraph.model.scales import without_missing

if TYPE_CHECKING:
    from fcagraph.analysis.factors import Factors
    from fcagraph.analysis.implications import Implications


class Outline(NamedTuple):
    """What the tables other than the concepts and the covers need to know of a lattice."""

    layer_sizes: list[int]
    covers: int
    object_concepts: Array
    column_concepts: Sets


@dataclass(eq=False)
class Graph:
    """A context with its lattice, attribute topology and reducts. All but the lattice is computed when first used."""

    problem: Problem
    lattice: Lattice | None
    given: Options
    """The options as the user gave them, which later writes apply to the changed table."""
    elsewhere: Outline | None = None
    """The outline of a lattice that a cluster holds."""

    @classmethod
    @keywords_of(Options)
    def mine(cls, context: Context, **options: Unpack[MiningKeywords]) -> "Graph":
        """A context's lattice, with all else that the options ask for."""
        return cls.of(context, Options(**with_decisions(context, options))).with_lattice()

    @classmethod
    def of(cls, context: Context, given: Options) -> "Graph":
        """The graph before its lattice is mined."""
        problem = Problem.of(context, given)
        if given.implications:
            require_plain_extents(problem.kind, "implications")
        if given.factors:
            require_plain_extents(problem.kind, "factors")
        return cls(problem, None, given)

    def with_lattice(self) -> "Graph":
        """The graph with its lattice, unless the options leave that out."""
        return Graph(self.problem, solve(self.problem), self.given) if self.given.lattice else self

    def with_outline(self, outline: Outline) -> "Graph":
        """The graph with a lattice that a cluster holds. What has been worked out so far is shared."""
        graph = copy(self)
        graph.elsewhere = outline
        return graph

    @property
    def table(self) -> Context:
        """The table after `ignore`, with its decision attributes."""
        return self.problem.table

    @property
    def options(self) -> Options:
        return self.problem.options

    @cached_property
    def topology(self) -> Topology:
        progress("Finding the attribute topology")
        return topology(self.table, self.problem.min_support)

    @cached_property
    def reducts(self) -> Reducts:
        progress("Finding the reducts")
        return reducts_of(self.problem)

    @cached_property
    def implications(self) -> "Implications | None":
        if not self.options.implications:
            return None
        from fcagraph.analysis.implications import canonical_basis

        return canonical_basis(self.problem)

    @cached_property
    def factors(self) -> "Factors | None":
        if not self.options.factors:
            return None
        from fcagraph.analysis.factors import factors_of

        return factors_of(self.problem)

    @cached_property
    def factor_places(self) -> Array:
        """The place of each factor among the concepts. Those that the lattice lacks come after its own."""
        if self.factors is None:
            return np.zeros(0, np.int64)
        intents = Sets.of([]) if self.lattice is None else self.lattice.intents
        places = intents.find(self.factors.intents)
        return np.where(places >= 0, places, len(intents) + np.cumsum(places < 0) - 1)

    @property
    def outline(self) -> Outline | None:
        if (lattice := self.lattice) is None:
            return self.elsewhere
        return Outline(
            lattice.layer_sizes, len(lattice.children.members), lattice.object_concepts, lattice.column_concepts
        )

    @property
    def summary(self) -> Head:
        """The options and the counts, less those of the topology, which may be far more work than the lattice."""
        table, options = self.table, self.options
        layers, covers = self.elsewhere[:2] if self.elsewhere else (None, None)
        if self.lattice is not None:
            layers, covers = self.lattice.layer_sizes, len(self.lattice.children.members)
        return {
            "kind": str(self.problem.kind),
            "method": str(options.method),
            "require": options.require,
            "ignore": options.ignore,
            "min_support": self.problem.min_support,
            "max_layer": options.max_layer,
            "aoc": options.aoc,
            "decisions": list(options.decisions),
            "objects": len(table.objects),
            "attributes": len(table.attributes),
            "crosses": table.crosses,
            "concepts": None if layers is None else sum(layers),
            "covers": covers,
            "layers": layers,
            **self.reduct_summary,
            "implications": None if self.implications is None else len(self.implications),
            "factors": None if self.factors is None else len(self.factors),
            "fewest": None if self.factors is None else self.factors.fewest,
        }

    @property
    def reduct_summary(self) -> Head:
        found = self.reducts
        return {
            "reducts": len(found.sets),
            "all_reducts": found.complete,
            "by_column": found.by_column,
            "consistent": found.consistent,
        }

    @property
    def head(self) -> Head:
        # A table is still fuzzy if `--ignore` has removed its degrees, and the stored table cannot tell.
        kind = Kind.FUZZY if self.problem.kind == Kind.FUZZY and self.given.ignore else self.given.kind
        return self.summary | {
            "tool": schema.TOOL,
            "format": schema.FORMAT,
            "edges": len(self.topology) if self.options.topology else None,
            "options": json.dumps(asdict(self.given) | {"kind": kind, "threads": None}),
            "reading": json.dumps(asdict(self.table.reading)),
            "scales": json.dumps(without_missing(self.table.scales)),
        }

    def batches(self, table: Table) -> Iterator[Batch]:
        """Nodes are numbered by their places, as a first load stores them."""
        return batches_of(self, table)

"""`Graph`: a table with all that is mined from it."""

import json
from collections.abc import Iterator
from copy import copy
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Unpack

from fcagraph.analysis.reducts import Reducts, reducts
from fcagraph.analysis.statements import require_plain_extents
from fcagraph.analysis.topology import Topology, topology
from fcagraph.core.bits import Array
from fcagraph.core.keywords import keywords_of
from fcagraph.core.notes import progress
from fcagraph.core.sets import Sets
from fcagraph.graph import schema
from fcagraph.graph.schema import Batch, Head, Table
from fcagraph.mining.mine import solve
from fcagraph.model.context import Context
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind, MiningKeywords, Options
from fcagraph.model.problem import Problem

if TYPE_CHECKING:
    from fcagraph.analysis.implications import Implications


class Outline(NamedTuple):
    """What the tables other than the concepts and the covers need to know of a lattice."""

    layer_sizes: list[int]
    covers: int
    object_concepts: Array
    column_concepts: Sets


@dataclass(eq=False)
class Graph:
    """A context with its lattice, attribute topology and reducts. The last two are computed when first used."""

    problem: Problem
    lattice: Lattice | None
    given: Options
    """The options as the user gave them, which `append` applies to the longer table."""
    elsewhere: Outline | None = None
    """The outline of a lattice that a cluster holds."""

    @classmethod
    @keywords_of(Options)
    def mine(cls, context: Context, **options: Unpack[MiningKeywords]) -> "Graph":
        """A context's lattice, with all else that the options ask for."""
        return cls.of(context, Options(**options)).with_lattice()

    @classmethod
    def of(cls, context: Context, given: Options) -> "Graph":
        """The graph before its lattice is mined."""
        problem = Problem.of(context, given)
        if given.implications:
            require_plain_extents(problem.kind, "implications")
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
        return reducts(self.table, self.options.decisions, self.options.max_reducts)

    @cached_property
    def implications(self) -> "Implications | None":
        if not self.options.implications:
            return None
        from fcagraph.analysis.implications import canonical_basis

        return canonical_basis(self.problem)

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
            "decisions": list(options.decisions),
            "objects": len(table.objects),
            "attributes": len(table.attributes),
            "crosses": table.crosses,
            "concepts": None if layers is None else sum(layers),
            "covers": covers,
            "layers": layers,
            "reducts": len(self.reducts.sets),
            "all_reducts": self.reducts.complete,
            "consistent": self.reducts.consistent,
            "implications": None if self.implications is None else len(self.implications),
        }

    @property
    def head(self) -> Head:
        # A table is still fuzzy if `--ignore` has removed all its degrees, and the stored table cannot tell.
        kind = Kind.FUZZY if self.problem.kind == Kind.FUZZY else self.given.kind
        return self.summary | {
            "tool": schema.TOOL,
            "format": schema.FORMAT,
            "edges": len(self.topology),
            "options": json.dumps(asdict(self.given) | {"kind": kind, "threads": None}),
            "scales": json.dumps(self.table.scales),
        }

    def batches(self, table: Table) -> Iterator[Batch]:
        from fcagraph.graph.tables import BATCHES

        return BATCHES[table.name](self, table)

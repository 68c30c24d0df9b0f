"""`Lattice`: concepts and covers in a few arrays. A `Concept` is a view into them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fcagraph.bits import Array
from fcagraph.context import Context
from fcagraph.errors import NotFoundError, OptionError
from fcagraph.options import Kind, Options
from fcagraph.sets import Sets

if TYPE_CHECKING:
    from fcagraph.mining.problem import Problem


@dataclass(frozen=True, eq=False, repr=False)
class Lattice:
    """The concepts that the options keep. Ids run in layer order from 0, and index every array."""

    problem: "Problem"
    intents: Sets
    """Columns: attributes' numbers and, for the object three-way kind, their negations from `len(attributes)` on."""
    supports: Array
    layers: Array
    depths: Array
    children: Sets
    """Each concept's lower covers. Alone among `Sets`, these are in no particular order."""

    @property
    def context(self) -> Context:
        """The table that was mined: after `ignore`, and without the decisions."""
        return self.problem.context

    @property
    def kind(self) -> Kind:
        return self.problem.kind

    @property
    def options(self) -> Options:
        return self.problem.options

    @cached_property
    def parents(self) -> Sets:
        """Each concept's upper covers."""
        return self.children.transposed(len(self))

    @property
    def covers(self) -> Array:
        """A (child, parent) row of ids for each cover, sorted."""
        return np.column_stack([self.parents.owners, self.parents.members])

    @property
    def layer_sizes(self) -> list[int]:
        return np.bincount(self.layers).tolist()

    @cached_property
    def object_concepts(self) -> Array:
        """For each object, the id of its object concept, or -1 if the constraints leave that out."""
        from fcagraph.mining.labelling import Labels

        return Labels(self.problem).object_concepts(self.intents)

    @cached_property
    def column_concepts(self) -> Sets:
        """For each column, the highest concepts that hold it: one, unless constraints leave none or several."""
        from fcagraph.mining.labelling import Labels

        return Labels(self.problem).column_concepts(self.intents)

    def __len__(self) -> int:
        return len(self.supports)

    def __getitem__(self, id: int) -> "Concept":
        if not 0 <= id < len(self):
            raise NotFoundError(f"There is no concept {id}. The lattice has {len(self):,}, with ids from 0.")
        return Concept(int(id), self)

    def __iter__(self) -> Iterator["Concept"]:
        return (Concept(id, self) for id in range(len(self)))

    def layer(self, k: int) -> list["Concept"]:
        """The concepts that are k covers below the top, by the shortest way."""
        return [Concept(id, self) for id in range(*np.searchsorted(self.layers, [k, k + 1]))]

    def concept(self, attributes: Iterable[str] = (), without: Iterable[str] = ()) -> "Concept":
        """The concept that these attributes generate. For the object three-way kind, `without` names negations."""
        from fcagraph.mining.labelling import closures

        columns = self.context.attribute_numbers(attributes)
        for number in self.context.attribute_numbers(without):
            if self.kind != Kind.OBJECT_THREE_WAY:
                raise OptionError(
                    f"Negated attributes need --kind {Kind.OBJECT_THREE_WAY}; this lattice is {self.kind}."
                )
            columns.append(number + len(self.context.attributes))
        (id,) = self.intents.find(closures(self.problem.rows, Sets.of([set(columns)])))
        if id < 0:
            raise NotFoundError("The constraints leave out the concept of these attributes. Mine with looser ones.")
        return self[id]

    def to_networkx(self) -> Any:
        """A `networkx.DiGraph` on the ids, with an edge from each child to its parent."""
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from((concept.id, concept.to_dict()) for concept in self)
        graph.add_edges_from(self.covers.tolist())
        return graph

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Lattice)
            and (self.kind, self.context, self.intents) == (other.kind, other.context, other.intents)
            and all(np.array_equal(getattr(self, a), getattr(other, a)) for a in ("supports", "layers", "depths"))
            and self.parents == other.parents
        )

    def __repr__(self) -> str:
        return f"<Lattice: {self.kind}, {len(self):,} concepts, {len(self.children.members):,} covers>"

    def _repr_svg_(self) -> str:
        from fcagraph.drawing import lattice_svg

        return lattice_svg(self)


@dataclass(frozen=True, slots=True, eq=False)
class Concept:
    """One concept of a lattice. Names come in the order of the input."""

    id: int
    lattice: Lattice = field(repr=False)

    @property
    def layer(self) -> int:
        return self.lattice.layers.item(self.id)

    @property
    def depth(self) -> int:
        return self.lattice.depths.item(self.id)

    @property
    def support(self) -> int:
        return self.lattice.supports.item(self.id)

    @property
    def intent(self) -> tuple[str, ...]:
        names = self.lattice.context.attributes
        return tuple([names[m] for m in self.lattice.intents[self.id].tolist() if m < len(names)])

    @property
    def negative_intent(self) -> tuple[str, ...]:
        """The attributes that no object of the extent has. Empty unless the kind is object three-way."""
        names = self.lattice.context.attributes
        return tuple([names[m - len(names)] for m in self.lattice.intents[self.id].tolist() if m >= len(names)])

    @property
    def degrees(self) -> dict[str, float]:
        """The extent, with the degree to which each object is in it."""
        context = self.lattice.context
        objects, degrees = context.holders(context.attribute_numbers(self.intent))
        if negated := self.negative_intent:
            lacking = self._lacking(negated)[objects]
            objects, degrees = objects[lacking], degrees[lacking]
        return dict(zip([context.objects[g] for g in objects.tolist()], degrees.tolist(), strict=True))

    @property
    def extent(self) -> tuple[str, ...]:
        return tuple(self.degrees)

    @property
    def negative_extent(self) -> tuple[str, ...]:
        """The objects that have none of the intent. Empty unless the kind is attribute three-way."""
        if self.lattice.kind != Kind.ATTRIBUTE_THREE_WAY:
            return ()
        return tuple(self.lattice.context.objects[g] for g in np.flatnonzero(self._lacking(self.intent)))

    @property
    def parents(self) -> list["Concept"]:
        return [Concept(id, self.lattice) for id in self.lattice.parents[self.id].tolist()]

    @property
    def children(self) -> list["Concept"]:
        return [Concept(id, self.lattice) for id in sorted(self.lattice.children[self.id].tolist())]

    def to_dict(self) -> dict[str, Any]:
        """Everything but the extent, under the names that the stores use."""
        row = {"id": self.id, "layer": self.layer, "depth": self.depth, "support": self.support}
        negative = {"negative_intent": list(self.negative_intent)} if self.lattice.kind == Kind.OBJECT_THREE_WAY else {}
        return row | {"intent": list(self.intent)} | negative

    def _lacking(self, attributes: Iterable[str]) -> Array:
        context = self.lattice.context
        lacking = np.ones(len(context.objects), bool)
        for number in context.attribute_numbers(attributes):
            lacking[context.columns[number]] = False
        return lacking

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Concept) and self.id == other.id and self.lattice is other.lattice

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        names = [*self.intent, *(f"¬{name}" for name in self.negative_intent)]
        return f"<Concept {self.id}: {{{', '.join(names)}}}, support {self.support}, layer {self.layer}>"

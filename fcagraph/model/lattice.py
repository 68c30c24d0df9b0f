"""`Lattice`: concepts and covers in a few arrays. A `Concept` is a view into them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.errors import NotFoundError, OptionError
from fcagraph.core.keywords import as_list, option
from fcagraph.core.notes import progress
from fcagraph.core.sets import Sets
from fcagraph.model import negations
from fcagraph.model.context import Context
from fcagraph.model.extents import Extents, extents_in_batches
from fcagraph.model.incidence import GradedNames, Names
from fcagraph.model.labelling import Labels, closures
from fcagraph.model.options import Kind, Options
from fcagraph.model.order import Order
from fcagraph.model.problem import Problem

_COVERS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False, repr=False)
class Lattice:
    """The concepts that the options keep, in layer order. A concept's *place* in that order indexes every array.

    Its id is its place too, unless the lattice comes from a stored graph that has been changed since it was loaded.
    """

    problem: Problem
    intents: Sets
    """Columns: attributes' numbers and, for the object three-way kind, their negations (`model/negations.py`)."""
    supports: Array
    layers: Array
    depths: Array
    children: Sets
    """Each concept's lower covers. Alone among `Sets`, these are in no particular order."""
    stored_ids: Array | None = None
    """The id of each concept, where ids and places differ."""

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
    def ids(self) -> Array:
        return np.arange(len(self), dtype=np.int32) if self.stored_ids is None else self.stored_ids

    @cached_property
    def parents(self) -> Sets:
        """Each concept's upper covers."""
        return self.children.transposed(len(self))

    @property
    def covers(self) -> Array:
        """A (child, parent) row of ids for each cover, in the order of the places."""
        places = np.column_stack([self.parents.owners, self.parents.members])
        return places if self.stored_ids is None else self.stored_ids[places]

    @property
    def layer_sizes(self) -> list[int]:
        return np.bincount(self.layers).tolist()

    @cached_property
    def object_concepts(self) -> Array:
        """For each object, the place of its object concept, or -1 if the constraints leave that out."""
        return Labels(self.problem).object_concepts(self.intents)

    @cached_property
    def column_concepts(self) -> Sets:
        """For each column, the highest concepts that hold it: one, unless constraints leave none or several."""
        return Labels(self.problem).column_concepts(self.intents)

    def __len__(self) -> int:
        return len(self.supports)

    def __getitem__(self, id: int) -> "Concept":
        places = [id] if self.stored_ids is None else np.flatnonzero(self.stored_ids == id).tolist()
        if not places or not 0 <= places[0] < len(self):
            raise NotFoundError(f"There is no concept {id}. The lattice has {len(self):,}; `ids` lists their ids.")
        return self.at(places[0])

    def at(self, place: int) -> "Concept":
        """The concept at a place of the arrays."""
        return Concept(int(place), self)

    def __iter__(self) -> Iterator["Concept"]:
        return map(self.at, range(len(self)))

    def layer(self, k: int) -> list["Concept"]:
        """The concepts that are k covers below the top, by the shortest way."""
        return list(map(self.at, range(*np.searchsorted(self.layers, [k, k + 1]))))

    @property
    def top(self) -> "Concept":
        """The concept above all the others."""
        return self._end(self.order.greatest, "top")

    @property
    def bottom(self) -> "Concept":
        """The concept below all the others."""
        return self._end(self.order.least, "bottom")

    def concept(self, attributes: Names = (), without: Names = ()) -> "Concept":
        """The concept that these attributes generate. For the object three-way kind, `without` or ¬ negates one."""
        names = as_list(attributes)
        negated = [name for name in names if name.startswith("¬") and name not in self.context.attributes]
        had = self.context.attribute_numbers(name for name in names if name not in negated)
        lacked = self.context.attribute_numbers([*as_list(without), *(name[1:] for name in negated)])
        if lacked:
            self._require_kind(Kind.OBJECT_THREE_WAY, "Negated attributes")
        columns = negations.columns_of(had, lacked, self.context.attributes)
        return self._with_intent(self._closure(columns), "the concept of these attributes")

    def concept_of(self, objects: GradedNames = (), without: Names = ()) -> "Concept":
        """The lowest concept that holds these objects: fully or, given a mapping, each to at least its degree.

        For the attribute three-way kind, `without` names objects of the negative extent.
        """
        context = self.context
        had = set(context.attribute_numbers(context.intent(objects)))
        if others := context.object_numbers(without):
            self._require_kind(Kind.ATTRIBUTE_THREE_WAY, "Negated objects")
            had &= self._lacked_by(others)
        lacked: set[int] = set()
        if self.kind == Kind.OBJECT_THREE_WAY:
            lacked = self._lacked_by(np.flatnonzero(context.membership(objects)).tolist())
        intent = sorted(negations.columns_of(had, lacked, context.attributes))
        return self._with_intent(intent, "the concept of these objects")

    def meet(self, concepts: Iterable["Concept"]) -> "Concept":
        """The highest concept below all of these: that of the objects which they share."""
        columns = set().union(*map(self._columns, concepts))
        return self._with_intent(self._closure(columns), "the meet of these concepts")

    def join(self, concepts: Iterable["Concept"]) -> "Concept":
        """The lowest concept above all of these: that of the attributes which they share."""
        intents = list(map(self._columns, concepts)) or [set(range(self.problem.rows.width))]
        return self._with_intent(sorted(set.intersection(*intents)), "the join of these concepts")

    @cached_property
    def order(self) -> Order:
        return Order(self.intents, self.problem.rows.width)

    def place_generated_by(self, columns: Iterable[int]) -> int | None:
        """That of the highest concept with these columns; None if it was left out."""
        return self.order.place_of(self._closure(columns))

    def _columns(self, concept: "Concept") -> set[int]:
        if concept.lattice is not self:
            raise OptionError("These concepts belong to two lattices. Look one up in the other, by its intent.")
        return set(self.intents[concept.place].tolist())

    def _closure(self, columns: Iterable[int]) -> Array:
        return closures(self.problem.rows, Sets.of([set(columns)])).members

    def _lacked_by(self, objects: Sequence[int]) -> set[int]:
        had = self.context.rows.take(np.array(objects, np.int64)).members
        return set(range(len(self.context.attributes))).difference(had.tolist())

    def _with_intent(self, intent: Array | Sequence[int], what: str) -> "Concept":
        if (place := self.order.place_of(intent)) is None:
            raise self._left_out(what)
        return self.at(place)

    def _end(self, place: int | None, what: str) -> "Concept":
        if place is None:
            raise self._left_out(f"the {what}, and no other concept takes its place")
        return self.at(place)

    def _left_out(self, what: str) -> NotFoundError:
        if self.options.aoc:
            return NotFoundError(f"The AOC-poset leaves out {what}. Mine without {option('aoc', True)}.")
        return NotFoundError(f"The constraints leave out {what}. Mine with looser ones.")

    def _require_kind(self, kind: Kind, what: str) -> None:
        if self.kind != kind:
            raise OptionError(f"{what} need {option('kind', kind.value)}; this lattice is {self.kind}.")

    def to_rows(self) -> Iterator[dict[str, Any]]:
        """Each concept's `to_dict`, with its extent. Extents are found a batch at a time, and are never all held."""
        names = np.array(self.context.objects, object)
        for batch in extents_in_batches(self.problem, self.intents, self.supports):
            for place, extent in enumerate(batch.named(names), batch.start):
                yield self.at(place).to_dict() | extent

    def extent_batches(self) -> Iterator[Extents]:
        """The extents in the order of the places, with a report of progress."""
        for batch in extents_in_batches(self.problem, self.intents, self.supports):
            progress(f"Listing extents: {batch.start:,} of {len(self):,}")
            yield batch

    def cover_batches(self) -> Iterator[Array]:
        """The rows of `covers`, some at a time."""
        for start, stop in batches(self.parents.sizes, _COVERS_AT_ONCE):
            parents = self.parents.span(start, stop)
            yield self.ids[np.column_stack([parents.owners + start, parents.members])]

    def to_arrow(self) -> Any:
        """A row for each concept, without its extent."""
        numbers = {"id": self.ids, "layer": self.layers, "depth": self.depths, "support": self.supports}
        return pa.table(numbers | negations.name_lists(self.context.attributes, self.kind, intent=self.intents))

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
    """One concept of a lattice. Names come in the order of the input.

    `a <= b` says that a is a subconcept of b. `a & b` is their meet, and `a | b` their join.
    """

    place: int
    lattice: Lattice = field(repr=False)

    @property
    def id(self) -> int:
        ids = self.lattice.stored_ids
        return self.place if ids is None else ids.item(self.place)

    @property
    def layer(self) -> int:
        return self.lattice.layers.item(self.place)

    @property
    def depth(self) -> int:
        return self.lattice.depths.item(self.place)

    @property
    def support(self) -> int:
        return self.lattice.supports.item(self.place)

    @property
    def intent(self) -> tuple[str, ...]:
        return self._names()[0]

    @property
    def negative_intent(self) -> tuple[str, ...]:
        """The attributes that no object of the extent has. Empty unless the kind is object three-way."""
        return self._names()[1]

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
        return list(map(self.lattice.at, self.lattice.parents[self.place].tolist()))

    @property
    def children(self) -> list["Concept"]:
        return list(map(self.lattice.at, sorted(self.lattice.children[self.place].tolist())))

    @property
    def ancestors(self) -> list["Concept"]:
        """Every concept strictly above this one, in layer order."""
        return list(map(self.lattice.at, self.lattice.order.above(self.place).tolist()))

    @property
    def descendants(self) -> list["Concept"]:
        """Every concept strictly below this one, in layer order."""
        return list(map(self.lattice.at, self.lattice.order.below(self.place).tolist()))

    def to_dict(self) -> dict[str, Any]:
        """Everything but the extent, under the names that the stores use."""
        row = {"id": self.id, "layer": self.layer, "depth": self.depth, "support": self.support}
        negative = {"negative_intent": list(self.negative_intent)} if self.lattice.kind == Kind.OBJECT_THREE_WAY else {}
        return row | {"intent": list(self.intent)} | negative

    def _names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return negations.names_of(self.lattice.intents[self.place].tolist(), self.lattice.context.attributes)

    def _lacking(self, attributes: Iterable[str]) -> Array:
        context = self.lattice.context
        lacking = np.ones(len(context.objects), bool)
        for number in context.attribute_numbers(attributes):
            lacking[context.columns[number]] = False
        return lacking

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Concept) and self.place == other.place and self.lattice is other.lattice

    def __le__(self, other: "Concept") -> bool:
        if not isinstance(other, Concept):
            return NotImplemented
        return self.lattice._columns(self) >= self.lattice._columns(other)

    def __lt__(self, other: "Concept") -> bool:
        return self <= other and self != other if isinstance(other, Concept) else NotImplemented

    def __and__(self, other: "Concept") -> "Concept":
        return self.lattice.meet([self, other]) if isinstance(other, Concept) else NotImplemented

    def __or__(self, other: "Concept") -> "Concept":
        return self.lattice.join([self, other]) if isinstance(other, Concept) else NotImplemented

    def __hash__(self) -> int:
        return self.place

    def __repr__(self) -> str:
        names = negations.signed(*self._names())
        intent = ", ".join(f'"{name}"' if "," in name else name for name in names)
        return f"<Concept {self.id}: {{{intent}}}, support {self.support}, layer {self.layer}>"

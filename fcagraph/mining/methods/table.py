"""What the papers' methods share: a table as bit sets, its derivations, and the step from concepts to a `Lattice`."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain, count
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from fcagraph.core.bitsets import bitset, common, from_marks, from_sets, from_words, full, members, to_sets
from fcagraph.core.keywords import option
from fcagraph.core.memory import require_memory
from fcagraph.mining.methods.size_limit import SizeLimit
from fcagraph.mining.numbering import assemble, lectic_order
from fcagraph.model import negations
from fcagraph.model.context import Context
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind, Method
from fcagraph.model.problem import Problem, lattice_options, with_decisions

SizeCheck = Callable[[int], None]
"""Told often how many concepts a method holds. It may raise to stop the method."""


class Diagram(NamedTuple):
    """What a method finds, as bit sets."""

    concepts: Mapping[int, int]
    """The intent of each extent."""
    covers: Iterable[tuple[int, int]]
    """The intents of the child and of the parent."""


class LayerConcept(NamedTuple):
    """A concept as it is known once its layer is complete. Its id is the one that it has in the whole lattice."""

    id: int
    layer: int
    support: int
    intent: tuple[str, ...]
    negative_intent: tuple[str, ...]
    extent: tuple[str, ...]
    negative_extent: tuple[str, ...]


@dataclass
class BitTable:
    """The rows of a kind of lattice (see `kinds`). An extent is a bit set of rows, and an intent one of columns."""

    problem: Problem
    rows: list[int]
    columns: list[int]
    counted: int
    """The rows that add to a support: one for each object."""
    min_support: int
    required: list[int]
    forbidden: list[int]
    check_size: SizeCheck

    @classmethod
    def of(cls, problem: Problem, check_size: SizeCheck = lambda count: None) -> "BitTable":
        sets, weights, width = problem.rows
        cls.require_memory(len(sets) * width // 2, f"The table for {option('method', problem.options.method)}")
        rows, columns = from_sets(sets, width), from_words(sets.to_column_words(width))
        required, forbidden = list(map(bitset, problem.required)), list(map(bitset, problem.forbidden))
        return cls(problem, rows, columns, from_marks(weights), problem.min_support, required, forbidden, check_size)

    @classmethod
    def for_layers(cls, context: Context, keywords: Mapping[str, Any]) -> "BitTable":
        """The table of a caller who takes one layer after another, and may stop at any."""
        problem = Problem.of(context, replace(lattice_options(with_decisions(context, keywords)), method=Method.KL))
        return cls.of(problem, SizeLimit(problem, f"Stop at an earlier layer, or raise {option('min_support')}."))

    @staticmethod
    def require_memory(size: int, what: str) -> None:
        """Refuse something that a method needs, and that the engine does without."""
        require_memory(size, what, f"Use {option('method', Method.AUTO)}.")

    @property
    def all_rows(self) -> int:
        return full(len(self.rows))

    @property
    def all_columns(self) -> int:
        return full(len(self.columns))

    def support(self, extent: int) -> int:
        return (extent & self.counted).bit_count()

    def is_frequent(self, extent: int) -> bool:
        return not self.min_support or self.support(extent) >= self.min_support

    def extent(self, intent: int) -> int:
        """The rows that have all of these columns."""
        return common(self.columns, intent, self.all_rows)

    def intent(self, extent: int) -> int:
        """The columns that all of these rows have. They are among those of the last row, which may be fewer to try."""
        if not extent:
            return self.all_columns
        last = self.rows[extent.bit_length() - 1]
        if extent.bit_count() <= last.bit_count():
            return common(self.rows, extent, last)
        return bitset(m for m in members(last) if self.columns[m] & extent == extent)

    def tops(self) -> dict[int, int]:
        """The intent of each highest extent that the constraints keep."""
        extents = dict.fromkeys(filter(self.is_frequent, map(self.extent, self.required)))
        return {e: self.intent(e) for e in extents if not any(e & other == e != other for other in extents)}

    def cuts(self, extent: int, columns: int) -> dict[int, int]:
        """Each frequent extent, not empty, that one of these columns cuts out of `extent`, and the columns that do.

        A cut is a lower cover when those columns are all that it adds to the intent (Lindig's test).
        """
        cuts: dict[int, int] = {}
        if 2 * extent.bit_count() < columns.bit_count():  # In a sparse table, few of the columns meet so few rows.
            columns &= reduce(or_, map(self.rows.__getitem__, members(extent)), 0)
        for m in members(columns):
            if cut := extent & self.columns[m]:
                cuts[cut] = cuts.get(cut, 0) | 1 << m
        return {cut: adding for cut, adding in cuts.items() if self.is_frequent(cut)} if self.min_support else cuts

    def candidates(self, extent: int, intent: int, live: int) -> dict[int, int]:
        """The cuts by the `live` columns, which are those that cut a parent. Without any, the bottom is the child."""
        cuts = self.cuts(extent, live & ~intent)
        if cuts or self.min_support or intent == self.all_columns:
            return cuts
        return {0: self.all_columns & ~intent}

    def holds_none(self, extent: int, columns: int) -> bool:
        """Whether none of these columns has all of the extent. One that has must be in its first and last rows."""
        if extent:
            columns &= self.rows[extent.bit_length() - 1] & self.rows[(extent & -extent).bit_length() - 1]
        return not any(self.columns[m] & extent == extent for m in members(columns))

    def closed_under_intersection(self, sets: Iterable[int], keep: Callable[[int], bool]) -> set[int]:
        """All intersections of some sets that `keep` accepts. It must accept every superset of one that it accepts.

        Larger sets come first, so one that is an intersection of others is there before its turn, and costs nothing.
        """
        closed: set[int] = set()
        for bits in sorted(filter(keep, sets), key=int.bit_count, reverse=True):
            if bits not in closed:
                closed.update(filter(keep, {bits & other for other in closed} - closed), [bits])
                self.check_size(len(closed))
        return closed

    def covers_among(self, concepts: Mapping[int, int]) -> Iterator[tuple[int, int]]:
        """The intents (child, parent) of each cover in a whole lattice or an iceberg, given each extent's intent."""
        live: dict[int, int] = {}
        for extent in sorted(concepts, key=int.bit_count, reverse=True):
            intent = concepts[extent]
            cuts = self.candidates(extent, intent, live.pop(intent, self.all_columns))
            below = sum(cuts.values())
            for cut, adding in cuts.items():
                if (child := concepts[cut]) == intent | adding:
                    live[child] = live.get(child, below) & below
                    yield child, intent
            self.check_size(len(concepts))

    def lattice(self, diagram: Diagram) -> Lattice:
        """Number the concepts of a diagram."""
        places = {intent: place for place, intent in enumerate(diagram.concepts.values())}
        pairs = np.array(array("i", map(places.__getitem__, chain.from_iterable(diagram.covers))))
        supports = np.fromiter(map(self.support, diagram.concepts), np.int32, len(places))
        return assemble(self.problem, to_sets(list(places), len(self.columns)), supports, pairs)

    def named_layers(self, layers: Iterable[Mapping[int, int]]) -> Iterator[list[LayerConcept]]:
        """Give names and ids to the concepts of each layer, which come as the intent of each extent."""
        problem, ids = self.problem, count()
        for number, layer in enumerate(layers):
            found = list(layer.items())
            order = lectic_order(to_sets(list(layer.values()), len(self.columns)), problem.ranks)
            yield [
                LayerConcept(
                    next(ids),
                    number,
                    self.support(extent),
                    *intent_names(problem, intent),
                    *extent_names(problem, extent),
                )
                for extent, intent in map(found.__getitem__, order.tolist())
            ]


def intent_names(problem: Problem, intent: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The attributes of an intent, and those that it negates."""
    return negations.names_of(list(members(intent)), problem.context.attributes)


def extent_names(problem: Problem, extent: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The objects of an extent and, for the attribute three-way kind, those of the negative extent."""
    objects = problem.context.objects
    negative = extent >> len(objects) if problem.kind == Kind.ATTRIBUTE_THREE_WAY else 0
    return _names(objects, extent), _names(objects, negative)


def _names(names: Sequence[str], bits: int) -> tuple[str, ...]:
    return tuple([names[number] for number in members(bits & full(len(names)))])

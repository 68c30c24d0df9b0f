"""What the papers' methods share: a table as bit sets, its derivations, and the step from concepts to a `Lattice`."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fcagraph.core.bitsets import bitset, common, from_marks, from_sets, full, members, to_sets
from fcagraph.core.memory import require_memory
from fcagraph.mining.numbering import assemble
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem

Watch = Callable[[int], None]
"""Told often how many concepts a method holds. It may raise to stop the method."""


def unwatched(count: int) -> None:
    """The `Watch` that lets a method run."""


@dataclass
class Table:
    """The rows of a kind of lattice (see `kinds`). An extent is a bit set of rows, and an intent one of columns."""

    rows: list[int]
    columns: list[int]
    counted: int
    """The rows that add to a support: one for each object."""
    min_support: int
    required: list[int]

    @classmethod
    def of(cls, problem: Problem) -> "Table":
        sets, weights, width = problem.rows
        require_memory(len(sets) * width // 2, f"The table for --method {problem.options.method}", "Use --method auto.")
        rows, columns = from_sets(sets, width), from_sets(sets.transposed(width), len(sets))
        return cls(rows, columns, from_marks(weights), problem.min_support, list(map(bitset, problem.required)))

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


def closed_under_intersection(sets: Iterable[int], keep: Callable[[int], bool], watch: Watch) -> set[int]:
    """All intersections of some sets that `keep` accepts. It must accept every superset of one that it accepts.

    Larger sets come first, so a set that is an intersection of others is there before its turn, and costs nothing.
    """
    closed: set[int] = set()
    for bits in sorted(filter(keep, sets), key=int.bit_count, reverse=True):
        if bits not in closed:
            closed.update(filter(keep, {bits & other for other in closed} - closed), [bits])
            watch(len(closed))
    return closed


def covers_among(table: Table, concepts: Mapping[int, int], watch: Watch) -> Iterator[tuple[int, int]]:
    """The intents (child, parent) of each cover in a whole lattice or an iceberg, given each extent's intent."""
    live: dict[int, int] = {}
    for extent in sorted(concepts, key=int.bit_count, reverse=True):
        intent = concepts[extent]
        cuts = table.candidates(extent, intent, live.pop(intent, table.all_columns))
        below = sum(cuts.values())
        for cut, adding in cuts.items():
            if (child := concepts[cut]) == intent | adding:
                live[child] = live.get(child, below) & below
                yield child, intent
        watch(len(concepts))


def lattice_of(
    problem: Problem, table: Table, concepts: Mapping[int, int], covers: Iterable[tuple[int, int]]
) -> Lattice:
    """Number the concepts, given as each extent's intent, with the intents (child, parent) of their covers."""
    places = {intent: place for place, intent in enumerate(concepts.values())}
    pairs = np.array(array("i", (places[intent] for cover in covers for intent in cover)))
    supports = np.fromiter(map(table.support, concepts), np.int32, len(concepts))
    return assemble(problem, to_sets(list(places), len(table.columns)), supports, pairs)


def intent_names(problem: Problem, intent: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The attributes of an intent, and those that it negates."""
    attributes = problem.context.attributes
    return _names(attributes, intent), _names(attributes, intent >> len(attributes))


def extent_names(problem: Problem, extent: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The objects of an extent and, for the attribute three-way kind, those of the negative extent."""
    objects = problem.context.objects
    negative = extent >> len(objects) if problem.kind == Kind.ATTRIBUTE_THREE_WAY else 0
    return _names(objects, extent), _names(objects, negative)


def _names(names: Sequence[str], bits: int) -> tuple[str, ...]:
    return tuple([names[number] for number in members(bits & full(len(names)))])

"""One concept and its covers, straight from the table, so that a lattice of any size can be walked unmined.

A child keeps the rows of a column that is maximal within the extent. Dually, a parent keeps the columns of a row that
is maximal within the intent (Ganter and Wille, Formal Concept Analysis, 1999, chapter 2). Rows and columns are those of
`Problem.rows`, so this holds for every kind.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache, reduce
from itertools import accumulate
from operator import and_
from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.bitsets import from_marks, full
from fcagraph.core.maximal import maximal_sets
from fcagraph.core.sets import Sets
from fcagraph.model.kinds import Rows

Measures = Mapping[str, Array]
"""Ways of counting rows, such as `support`: for each, what every row adds. That is a mark, or a part of a degree."""

_KEPT_COLUMNS = 512


class Neighbour(NamedTuple):
    """A parent or a child."""

    intent: Array
    change: Array
    """The columns that it drops or adds."""
    counts: dict[str, float]


class Neighbours(NamedTuple):
    total: int | None
    """None if counting them all would take long."""
    each: Iterator[Neighbour]
    """By falling support. Each is worked out as it is asked for."""


class IndexedTable:
    """A table that is held both by rows and by columns."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.columns = rows.sets, rows.sets.transposed(rows.width)
        self._bits = lru_cache(_KEPT_COLUMNS)(self._column_bits)

    def extent(self, columns: Iterable[int]) -> Array:
        """Marks the rows that hold these columns."""
        wanted = np.unique(np.fromiter(columns, np.int64))
        return np.bincount(self.columns.take(wanted).members, minlength=len(self.rows)) == len(wanted)

    def generator(self, intent: Array, preferred: Iterable[int] = ()) -> list[int]:
        """A minimal set of columns with the same extent. It draws on the preferred ones first, then on the rarest."""
        rarest = intent[np.argsort(self.columns.offsets[intent + 1] - self.columns.offsets[intent], kind="stable")]
        everyone, inside = full(len(self.rows)), set(intent.tolist())
        left, kept = everyone, []
        for column in [*filter(inside.__contains__, preferred), *rarest.tolist()]:
            if left and (fewer := left & self._bits(column)) != left:
                left = fewer
                kept.append(column)
        before, needed = list(accumulate(map(self._bits, kept), and_, initial=everyone)), list[int]()
        for place in reversed(range(len(kept))):
            if reduce(and_, map(self._bits, needed), before[place]) != left:
                needed.append(kept[place])
        return needed[::-1]

    def _column_bits(self, column: int) -> int:
        marks = np.zeros(len(self.rows), bool)
        marks[self.columns[column]] = True
        return from_marks(marks)


class Neighbourhood:
    """The concept that some columns generate."""

    def __init__(self, indexed: IndexedTable, columns: Iterable[int], measures: Measures) -> None:
        self.indexed, self.measures, self.extent = indexed, measures, indexed.extent(columns)
        self._columns = _restricted(indexed.columns, indexed.rows, self.extent)
        self._shared = self._columns.sizes == np.count_nonzero(self.extent)
        self.intent = np.flatnonzero(self._shared)
        self.counts = counts_of(self.extent, measures)

    @cached_property
    def column_counts(self) -> dict[str, Array]:
        """By each measure, what every column would leave of the extent."""
        return {name: _sums(self._columns, values) for name, values in self.measures.items()}

    def children(self, limit: int) -> Neighbours:
        ones, groups = self._columns.distinct()
        supports = self.column_counts["support"][ones]

        def child(column: int) -> Neighbour:
            added = groups == groups[column]
            counts = {name: counts.item(column) for name, counts in self.column_counts.items()}
            return Neighbour(np.flatnonzero(self._shared | added), np.flatnonzero(added), counts)

        found, total = _best_maximal(self._columns, self.indexed.rows, ones, supports, self._shared, limit)
        return Neighbours(total, map(child, found))

    def parents(self, limit: int) -> Neighbours:
        rows = _restricted(self.indexed.rows, self.indexed.columns, self._shared)
        ones, groups = rows.distinct()
        gains = {
            name: np.bincount(groups, values, len(ones)).astype(np.result_type(values, np.int64))
            for name, values in self.measures.items()
        }

        def parent(row: int) -> Neighbour:
            counts = {name: self.counts[name] + gain.item(groups[row]) for name, gain in gains.items()}
            return Neighbour(rows[row], np.setdiff1d(self.intent, rows[row], assume_unique=True), counts)

        found, total = _best_maximal(rows, self.indexed.columns, ones, gains["support"], self.extent, limit)
        return Neighbours(total, map(parent, found))


def counts_of(extent: Array, measures: Measures) -> dict[str, float]:
    return {name: values[extent].sum().item() for name, values in measures.items()}


def _best_maximal(
    sets: Sets, holders: Sets, ones: Array, supports: Array, whole: Array, limit: int
) -> tuple[list[int], int | None]:
    """The first maximal sets by support, and their number. `ones` stand for equal sets; the `whole` do not count."""
    ordered = ones[np.lexsort([-sets.sizes[ones], -supports])]
    found, complete = maximal_sets(sets, holders, ordered[~whole[ordered]], limit)
    return found[:limit].tolist(), len(found) if complete else None


def _restricted(sets: Sets, transposed: Sets, kept: Array) -> Sets:
    """The sets with only the members that are marked. If those are few, it is quicker to start from them."""
    if kept.all():
        return sets
    members = np.flatnonzero(kept)
    if 4 * transposed.sizes[members].sum() > len(sets.members):
        return sets.where(kept[sets.members])
    some = transposed.take(members)
    return Sets.from_pairs(some.members, np.repeat(members, some.sizes), len(sets))


def _sums(sets: Sets, values: Array) -> Array:
    """For each set, the sum of its members' values."""
    if (values == 1).all():
        return sets.sizes
    filled, sums = sets.sizes > 0, np.zeros(len(sets), np.result_type(values, np.int64))
    sums[filled] = np.add.reduceat(values[sets.members], sets.offsets[:-1][filled], dtype=sums.dtype)
    return sums

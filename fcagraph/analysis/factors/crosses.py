"""`Crosses`: a table as the cells that factors have to cover, with its equal rows and its equal columns merged."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.errors import LimitError
from fcagraph.core.intersections import intersections
from fcagraph.core.keywords import option
from fcagraph.core.sets import Sets

MAX_AREA, MAX_OVERLAP = 1 << 28, 32
"""The rectangles of a cover may together have so many cells, or so many times the table's crosses."""

_BATCH = 1 << 22
_COMPARED_CROSSES = 1 << 29  # The most that the search for essential crosses reads, in each direction.


class Rectangle(NamedTuple):
    """A concept of the merged table."""

    extent: Array
    intent: Array


@dataclass(frozen=True, eq=False)
class Crosses:
    """A cross is known by its place in `rows.members`."""

    rows: Sets
    width: int
    row_of: Array
    """For each object, the row that it was merged into."""
    column_of: Array

    @classmethod
    def of(cls, rows: Sets, width: int) -> "Crosses":
        kept, row_of = rows.distinct()
        columns = rows.take(kept).transposed(width)
        distinct, column_of = columns.distinct()
        return cls(columns.take(distinct).transposed(len(kept)), len(distinct), row_of, column_of)

    def __len__(self) -> int:
        return len(self.rows.members)

    @cached_property
    def columns(self) -> Sets:
        return self.rows.transposed(self.width)

    @cached_property
    def owners(self) -> Array:
        return self.rows.owners

    @cached_property
    def weights(self) -> Array:
        """How many crosses of the original table each stands for."""
        return np.bincount(self.row_of)[self.owners] * np.bincount(self.column_of)[self.rows.members]

    @cached_property
    def _keys(self) -> Array:
        return self.owners.astype(np.int64) << 32 | self.rows.members

    @cached_property
    def _grid(self) -> Array | None:
        """The cross in each cell, unless the table is too sparse for that."""
        if len(self.rows) * self.width > 8 * len(self):
            return None
        grid = np.zeros((len(self.rows), self.width), np.int32)
        grid[self.owners, self.rows.members] = np.arange(len(self))
        return grid

    def inside(self, rectangle: Rectangle) -> Array:
        """The crosses of a rectangle, as a matrix with a row for each row of its extent."""
        if self._grid is not None:
            return self._grid[rectangle.extent[:, None], rectangle.intent]
        return self._keys.searchsorted(rectangle.extent.astype(np.int64)[:, None] << 32 | rectangle.intent)

    def in_rows(self, rows: Array) -> Sets:
        """For each of these rows, its crosses."""
        return self._places.take(rows)

    @cached_property
    def _places(self) -> Sets:
        return Sets(self.rows.offsets, np.arange(len(self), dtype=np.int32))

    def concepts(self, generators: Sets) -> list[Rectangle]:
        """The concept that each set of columns generates, if it has a cross."""
        extents = intersections(self.columns, len(self.rows), generators)
        intents = intersections(self.rows, self.width, extents)
        if (area := int(extents.sizes @ intents.sizes)) > max(MAX_AREA, MAX_OVERLAP * len(self)):
            raise LimitError(
                f"This table's factors overlap too much: they have {area:,} cells, and the limit is {MAX_AREA:,}. "
                f"Use fewer cuts, or leave out attributes with {option('ignore')}."
            )
        return [Rectangle(extents[i], intents[i]) for i in np.flatnonzero(extents.sizes * intents.sizes).tolist()]

    @cached_property
    def attribute_concepts(self) -> list[Rectangle]:
        return self.concepts(Sets(np.arange(self.width + 1), np.arange(self.width, dtype=np.int32)))

    def essential(self) -> Array:
        """Marks crosses such that concepts that cover them cover all (Belohlavek and Trnecka, 2015).

        A cross can be left out if a row within its row has its column, or a column within its column has its row: any
        concept that covers that other cross covers this one too.
        """
        essential = ~_inherited(self.rows, self.columns)
        essential[np.argsort(self.rows.members, kind="stable")] &= ~_inherited(self.columns, self.rows)
        return essential

    def independent(self, among: Array) -> int:
        """The size of a set of the marked crosses of which no two share a concept: each needs a factor of its own."""
        free, places = among.copy(), np.flatnonzero(among)
        rivals = self.rows.sizes[self.owners[places]] * self.columns.sizes[self.rows.members[places]]
        in_row, count = np.zeros(self.width, bool), 0
        for cross in places[np.argsort(rivals, kind="stable")].tolist():
            if free[cross]:
                row = self.rows[self.owners.item(cross)]
                near = self.in_rows(self.columns[self.rows.members.item(cross)]).members
                in_row[row] = True
                free[near[in_row[self.rows.members[near]]]] = False
                in_row[row] = False
                count += 1
        return count


def _inherited(rows: Sets, columns: Sets) -> Array:
    """Marks the crosses that a smaller row within their row has too. On a very long table it may miss some."""
    keys, inherited = rows.owners.astype(np.int64) << 32 | rows.members, np.zeros(len(rows.members), bool)
    order = np.argsort(rows.sizes, kind="stable")
    order = order[(rows.sizes[order] > 0) & (rows.sizes[order] < rows.sizes.max(initial=0))]
    rarest = -rows.maxima(-columns.sizes[rows.members])  # A row's rarest column bounds the rows that hold it.
    costs = (rarest * rows.sizes)[order]
    for start, stop in batches(costs[np.cumsum(costs) <= _COMPARED_CROSSES], max(_BATCH, len(keys))):
        around = intersections(columns, len(rows), rows.take(order[start:stop]))
        smaller, larger = order[start:stop][around.owners], around.members.astype(np.int64)
        smaller, larger = smaller[smaller != larger], larger[smaller != larger]
        passed = rows.where(~inherited).take(smaller)  # What a row inherits has been passed on already.
        inherited[keys.searchsorted(larger[passed.owners] << 32 | passed.members)] = True
    return inherited

"""The order of a table's columns: which are equal, which lie above which, and which are irreducible.

Lin, Li and Zhang: Attribute reductions of fuzzy-crisp concept lattices based on matrix. Pattern Recognition and
Artificial Intelligence 33(1), 2020, theorems 3 and 4. Their granular matrix is held here as sparse sets.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fcagraph.core.batches import batches, even_batches
from fcagraph.core.bits import Array
from fcagraph.core.intersections import intersections
from fcagraph.core.kernel import kernel
from fcagraph.core.memory import require_memory
from fcagraph.core.sets import Sets
from fcagraph.model.editing import only_attributes
from fcagraph.model.incidence import Incidence

_BATCH_PAIRS = 1 << 24
_SEARCH_STEPS = 8


class _Lines(NamedTuple):
    """The rows or the columns of a table. On a crisp one, `degrees` is empty."""

    offsets: Array
    members: Array
    degrees: Array


@dataclass(frozen=True, eq=False)
class ColumnOrder:
    """Column a is below column b when no object has a to a higher degree than b."""

    distinct: Incidence
    """The table with only the first of each class of equal columns."""
    classes: Array
    """For each attribute of the whole table, the number of its column in `distinct`."""
    above: Sets
    """For each column of `distinct`, those strictly above it."""

    @classmethod
    def of(cls, context: Incidence) -> "ColumnOrder":
        columns = _columns(context)
        classes, first = _equal_columns(columns)
        distinct = only_attributes(context, first)
        return cls(distinct, classes, _strictly_above(distinct, columns if first.all() else _columns(distinct)))

    @cached_property
    def irreducible(self) -> Array:
        """Marks the columns of `distinct` that differ from the minimum of those strictly above them."""
        table, above = self.distinct, self.above
        sizes = table.columns.sizes
        marks = sizes < len(table.objects)
        if table.degrees is not None:
            marks[table.rows.members[table.degrees < 1]] = True
        lower = np.flatnonzero(above.sizes)
        least = np.minimum.reduceat(sizes[above.members] << 32 | above.members, above.offsets[lower])
        costs = ((least >> 32) + above.sizes[lower]) * _SEARCH_STEPS
        mark, rows, columns = _mark_irreducible.sized(costs.sum()), _rows(table), table.columns
        for start, stop in batches(costs):
            some, narrowest = lower[start:stop], least[start:stop].astype(np.int32)
            mark(rows, columns.offsets, columns.members, above.offsets, above.members, some, narrowest, marks)
        return marks

    def is_below(self, lower: Array, upper: Array) -> Array:
        """Marks the pairs of attributes in which the first column is strictly below the second."""
        known = np.append(self.above.owners.astype(np.int64) << 32 | self.above.members, np.iinfo(np.int64).max)
        wanted = self.classes[lower].astype(np.int64) << 32 | self.classes[upper]
        return known[np.searchsorted(known, wanted)] == wanted


def first_of_each(classes: Array) -> Array:
    """Marks the first member of each class, if the classes are numbered as they appear."""
    return np.diff(np.maximum.accumulate(classes), prepend=-1) > 0


def equal_columns(context: Incidence) -> tuple[Array, Array]:
    """The class of each column, numbered as they appear, and a mark on the first of each class."""
    return _equal_columns(_columns(context))


def _rows(context: Incidence) -> _Lines:
    return _Lines(
        context.rows.offsets, context.rows.members, np.empty(0) if context.degrees is None else context.degrees
    )


def _columns(context: Incidence) -> _Lines:
    rows, columns = _rows(context), context.columns
    degrees = np.empty_like(rows.degrees)
    if len(degrees):
        _deal.sized(len(degrees))(rows, columns.offsets.copy(), degrees)
    return _Lines(columns.offsets, columns.members, degrees)


def _equal_columns(columns: _Lines) -> tuple[Array, Array]:
    numbers: dict[tuple[bytes, bytes], int] = {}
    keys = (
        (columns.members[start:stop].tobytes(), columns.degrees[start:stop].tobytes())
        for start, stop in pairwise(columns.offsets.tolist())
    )
    classes = np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.int32)
    return classes, first_of_each(classes)


def _strictly_above(distinct: Incidence, columns: _Lines) -> Sets:
    """A column above another has all its objects. On a fuzzy table, the degrees then decide."""
    width = len(distinct.attributes)
    parts: list[Sets] = []
    for start, stop in even_batches(width, int(distinct.rows.sizes.max(initial=1)), _BATCH_PAIRS):
        wider = intersections(distinct.rows, width, distinct.columns.span(start, stop))
        keep = wider.members != wider.owners + start
        if not distinct.is_crisp:
            _drop_lower_degrees(distinct, columns, wider, start, keep)
        parts.append(wider.where(keep))
        require_memory(
            sum(len(part.members) for part in parts) * 24, "Ordering the attributes", "Use fewer attributes."
        )
    return Sets.joined(parts)


def _drop_lower_degrees(context: Incidence, columns: _Lines, wider: Sets, first: int, keep: Array) -> None:
    """Unmark the entries of `wider`, whose sets belong to the columns from `first` on, that are lower somewhere."""
    sketches = _sketches(context)
    costs = wider.sizes * context.columns.sizes[first : first + len(wider)]
    drop = _drop_unless_above.sized(costs.sum())
    for start, stop in batches(costs, 1 << 30):
        drop(columns, sketches, first + start, wider.offsets[start : stop + 1], wider.members, keep)


def _sketches(context: Incidence) -> Array:
    """A word for each column, of which of the first 64 objects have it strongly. Lower columns have subsets."""
    rows = context.rows.span(0, 64)
    degrees = _rows(context).degrees[: len(rows.members)]
    strong = rows.where(degrees >= degrees.sum() / max(len(degrees), 1))
    return strong.transposed(len(context.attributes)).to_words(64).ravel()


@kernel
def _deal(rows: _Lines, cursors: Array, degrees: Array) -> None:
    """Put the degrees in the order of the columns, whose starts are `cursors`."""
    for at, column in enumerate(rows.members):
        degrees[cursors[column]] = rows.degrees[at]
        cursors[column] += 1


@kernel
def _place(members: Array, start: int, stop: int, member: int) -> int:
    """Where `member` is in a rising run, or -1."""
    size = stop - start
    while size > 1:
        half = size >> 1
        start += half if members[start + half] <= member else 0
        size -= half
    return start if size and members[start] == member else -1


@kernel
def _drop_unless_above(columns: _Lines, sketches: Array, first: int, offsets: Array, wider: Array, keep: Array) -> None:
    for i in range(len(offsets) - 1):
        for at in range(offsets[i], offsets[i + 1]):
            if keep[at]:
                keep[at] = not sketches[first + i] & ~sketches[wider[at]] and _no_higher(columns, first + i, wider[at])


@kernel
def _no_higher(columns: _Lines, lower: int, upper: int) -> bool:
    """Whether no degree of `lower` passes that of `upper`, which has all its objects."""
    other, stop = columns.offsets[upper], columns.offsets[upper + 1]
    for at in range(columns.offsets[lower], columns.offsets[lower + 1]):
        if columns.members[other] != columns.members[at]:
            other = _place(columns.members, other, stop, columns.members[at])
        if columns.degrees[at] > columns.degrees[other]:
            return False
        other += 1
    return True


@kernel
def _degree(rows: _Lines, row: int, column: int) -> float:
    at = _place(rows.members, rows.offsets[row], rows.offsets[row + 1], column)
    if at < 0:
        return 0.0
    return rows.degrees[at] if len(rows.degrees) else 1.0


@kernel
def _all_higher(rows: _Lines, row: int, column: int, uppers: Array) -> bool:
    degree = _degree(rows, row, column)
    for upper in uppers:  # noqa: SIM110, as Numba has no generator expressions
        if _degree(rows, row, upper) <= degree:
            return False
    return True


@kernel
def _mark_irreducible(
    rows: _Lines,
    starts: Array,
    objects: Array,
    offsets: Array,
    above: Array,
    lower: Array,
    narrowest: Array,
    marks: Array,
) -> None:
    """A column is irreducible when some object has every column above it to a higher degree.

    That object has all of those columns, so it is among the objects of the narrowest.
    """
    for i, column in enumerate(lower):
        marks[column] = False
        for row in objects[starts[narrowest[i]] : starts[narrowest[i] + 1]]:
            if _all_higher(rows, row, column, above[offsets[column] : offsets[column + 1]]):
                marks[column] = True
                break

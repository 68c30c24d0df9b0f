"""Which objects of a crisp decision table must be told apart, and which columns do so.

Pawlak: Rough Sets, 1991. Skowron and Rauszer: The discernibility matrices and functions in information systems, 1992.

Two objects *clash* when their classes differ. Their *difference* is the set of the columns on which they do not agree,
and a reduct is a minimal set that meets every difference. That matrix has a cell for each pair of objects, so it is
never written out. Objects are sorted into blocks that agree on some columns, and only the blocks with a clash are kept.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fcagraph.analysis.source_columns import condition_columns, equal_rows
from fcagraph.core.bits import Array
from fcagraph.core.bitsets import bitset, from_sets, full, members
from fcagraph.core.kernel import inline_kernel, kernel
from fcagraph.core.sets import Sets
from fcagraph.model.context import Context

_FEW_OBJECTS = 8
_SAMPLE_PAIRS = 256
_SAMPLE_CROSSES = 1 << 16
_SPLIT_STEPS = 5_000  # What the NumPy calls around the kernel cost.
_MIXER = -0x61C8864680B583EB


class Blocks(NamedTuple):
    """Some objects in rising order and, for each, the place among them of the first of its block."""

    objects: Array
    firsts: Array

    @classmethod
    def one(cls, objects: Array) -> "Blocks":
        return cls(objects, np.zeros(len(objects), np.int32))

    def __bool__(self) -> bool:
        return bool(len(self.objects))

    def mixed(self, values: Array) -> Array:
        """Given a value for each object here, marks the objects in whose block there are several."""
        marks = np.zeros(len(values), bool)
        marks[self.firsts[values != values[self.firsts]]] = True
        return marks[self.firsts]

    def where(self, keep: Array) -> "Blocks":
        """Only the blocks whose objects are marked."""
        return Blocks(self.objects[keep], (np.cumsum(keep, dtype=np.int32) - 1)[self.firsts[keep]])


class ConditionRows(NamedTuple):
    """The rows of a table, for kernels."""

    offsets: Array
    attributes: Array
    columns: Array
    """For each attribute, the number of its column. Those that are no conditions have `width`."""
    width: int


class DecisionTable:
    """A crisp table by condition columns and classes. Sets of columns are bit sets of their places in `columns`.

    Objects outside the positive region are given a class of their own. That leaves a consistent table whose reducts are
    the sets that keep the region.
    """

    def __init__(self, context: Context, decisions: Sequence[int]) -> None:
        self.context, self.columns = context, condition_columns(context, decisions)
        self.width, self.steps = len(self.columns), 0
        places = np.full(len(context.attributes), self.width, np.int32)
        for place, column in enumerate(self.columns):
            places[list(column.attributes)] = place
        self.rows = ConditionRows(context.rows.offsets, context.rows.members, places, self.width)
        self.row_steps = context.crosses // max(len(context.objects), 1) + 4
        self.given_classes = equal_rows(context, decisions)[0]
        self.everything = Blocks.one(np.arange(len(context.objects), dtype=np.int32))
        self.alike = self.split(self.everything, full(self.width))
        """The objects that agree on every condition."""
        self.positive = ~self.alike.mixed(self.given_classes)
        self.classes = np.where(self.positive, self.given_classes, -1)

    @property
    def conflict(self) -> tuple[int, int] | None:
        """Two objects that agree on every condition and differ in class."""
        wrong = np.flatnonzero(self.given_classes != self.given_classes[self.alike.firsts])
        return (int(self.alike.firsts[wrong[0]]), int(wrong[0])) if len(wrong) else None

    def positive_region(self, columns: int) -> Array:
        """Marks the objects whose class is that of all that agree with them on these columns."""
        return ~self.split(self.everything, columns).mixed(self.given_classes)

    def similarity(self, columns: int) -> float:
        """The share of the whole table's positive region that these columns keep."""
        return int(self.positive_region(columns).sum()) / count if (count := int(self.positive.sum())) else 1.0

    @cached_property
    def distinct(self) -> Blocks:
        """One object for each distinct row of conditions, if any two clash."""
        return self.clashing(Blocks.one(self.alike.objects[self.alike.firsts == self.alike.objects]), 0)

    @cached_property
    def core(self) -> int:
        return bitset(self._indispensable(self.distinct, 0, self.width))

    @cached_property
    def beyond_core(self) -> Blocks:
        """The clashes that the core leaves."""
        return self.clashing(self.distinct, self.core)

    def missed_by(self, columns: int) -> list[int]:
        """Some differences that neither the core nor these columns meet; none if they hold a reduct."""
        blocks = self.clashing(self.beyond_core, columns)
        return self.differences(blocks) if blocks else []

    @property
    def missed_steps(self) -> int:
        """What `missed_by` costs, in the steps of `hitting.py`. However long the table, a search may ask 200 times."""
        return min(20_000, 2_000 + len(self.beyond_core.objects) * self.row_steps // 64)

    def marks(self, columns: int) -> Array:
        """A set of columns as Booleans, with a last one for the attributes that are no conditions."""
        packed = np.frombuffer(columns.to_bytes(self.width // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, bitorder="little").view(bool)

    def split(self, blocks: Blocks, columns: int) -> Blocks:
        """The blocks, parted further so that each agrees on these columns too."""
        count = len(blocks.objects)
        self.steps += count * self.row_steps + _SPLIT_STEPS
        slots, firsts = np.full(2 << count.bit_length(), -1, np.int32), np.empty(count, np.int32)
        _split.sized(self.steps // 8)(self.rows, self.marks(columns), blocks, slots, firsts)
        return Blocks(blocks.objects, firsts)

    def clashing(self, blocks: Blocks, columns: int) -> Blocks:
        """The same, less the blocks without a clash."""
        parted = self.split(blocks, columns)
        return parted.where(parted.mixed(self.classes[parted.objects]))

    def differences(self, blocks: Blocks) -> list[int]:
        """The differences within blocks that clash, smallest first: of all pairs if few, else of some."""
        classes = self.classes[blocks.objects]
        if len(classes) <= _FEW_OBJECTS:
            ones, others = np.nonzero((blocks.firsts[:, None] == blocks.firsts) & (classes[:, None] < classes))
        else:
            ones = np.flatnonzero(classes != classes[blocks.firsts])
            ones = ones[:: len(ones) // max(4, min(_SAMPLE_PAIRS, _SAMPLE_CROSSES // self.row_steps)) + 1]
            # Any partner in the block would do. The object before gives more varied differences than the first.
            order = np.argsort(blocks.firsts, kind="stable")
            before = np.empty_like(order)
            before[order] = np.roll(order, 1)
            others = np.where(classes[before[ones]] != classes[ones], before[ones], blocks.firsts[ones])
        return sorted(
            dict.fromkeys(self.differences_of(blocks.objects[ones], blocks.objects[others])), key=int.bit_count
        )

    def differences_of(self, ones: Array, others: Array) -> list[int]:
        """For each pair of objects, the columns on which they do not agree."""
        sides = [self.context.rows.take(objects) for objects in (ones, others)]
        cells = np.setxor1d(*(rows.owners.astype(np.int64) << 32 | rows.members for rows in sides), assume_unique=True)
        cells = np.unique(cells >> 32 << 32 | self.rows.columns[cells.astype(np.int32)])
        pairs = Sets.from_pairs(cells >> 32, cells.astype(np.int32), len(ones))
        self.steps += 16 * len(ones) * self.row_steps + 4 * _SPLIT_STEPS
        return [difference & full(self.width) for difference in from_sets(pairs, self.width + 1)]

    def least_difference(self, difference: int, preferred: int) -> int:
        """A difference within this one that contains no other. Columns that are not `preferred` are given up first."""
        blocks = self.clashing(self.beyond_core, full(self.width) & ~difference)
        waiting = [list(members(difference & preferred)), list(members(difference & ~preferred))]
        while waiting and len(blocks.objects) > _FEW_OBJECTS:
            columns = waiting.pop()
            if fewer := self.clashing(blocks, bitset(columns)):
                blocks = fewer
            elif half := len(columns) // 2:
                waiting += [columns[:half], columns[half:]]
        return self.differences(blocks)[0]

    def _indispensable(self, blocks: Blocks, start: int, stop: int) -> Iterator[int]:
        """The columns from `start` up to `stop` that are a difference alone. The blocks agree on all the others."""
        if blocks and stop - start == 1:
            yield start
        elif blocks:
            middle = (start + stop) // 2
            yield from self._indispensable(self.clashing(blocks, full(stop) - full(middle)), start, middle)
            yield from self._indispensable(self.clashing(blocks, full(middle) - full(start)), middle, stop)


@kernel
def _split(rows: ConditionRows, wanted: Array, blocks: Blocks, slots: Array, firsts: Array) -> None:
    """Look each object up by its block and its wanted attributes. `slots` is an empty hash table of places."""
    for place, row in enumerate(blocks.objects):
        key = np.int64(blocks.firsts[place]) * _MIXER
        for attribute in rows.attributes[rows.offsets[row] : rows.offsets[row + 1]]:
            mixed = (np.int64(attribute) + 1) * _MIXER
            key += (mixed ^ mixed >> 29) * _MIXER * wanted[rows.columns[attribute]]
        slot = ((key ^ key >> 31) * _MIXER >> 32) & (len(slots) - 1)
        while slots[slot] >= 0:
            first = slots[slot]
            if blocks.firsts[first] == blocks.firsts[place] and _agree(rows, wanted, row, blocks.objects[first]):
                break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot] = place
        firsts[place] = slots[slot]


@inline_kernel
def _agree(rows: ConditionRows, wanted: Array, one: int, other: int) -> bool:
    at, stop = rows.offsets[other], rows.offsets[other + 1]
    for attribute in rows.attributes[rows.offsets[one] : rows.offsets[one + 1]]:
        while at < stop and rows.attributes[at] < attribute:
            if wanted[rows.columns[rows.attributes[at]]]:
                return False
            at += 1
        if at < stop and rows.attributes[at] == attribute:
            at += 1
        elif wanted[rows.columns[attribute]]:
            return False
    while at < stop and not wanted[rows.columns[rows.attributes[at]]]:
        at += 1
    return at == stop

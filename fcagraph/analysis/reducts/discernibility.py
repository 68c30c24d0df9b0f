"""Which objects of a crisp decision table must be told apart, and which columns do so.

Pawlak: Rough Sets, 1991. Skowron and Rauszer: The discernibility matrices and functions in information systems, 1992.

Two objects *clash* when their classes differ. Their *difference* is the set of the columns on which they do not agree,
and a reduct is a minimal set that meets every difference. That matrix has a cell for each pair of objects, so it is
never written out. Objects are sorted into blocks that agree on some columns, and only the blocks with a clash are kept.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from fcagraph.analysis.reducts.packed_rows import Blocks, PackedRows, Splitting, split_blocks, write_differences
from fcagraph.analysis.source_columns import condition_columns, equal_rows
from fcagraph.core.bits import Array
from fcagraph.core.bitsets import bitset, from_words, full, members
from fcagraph.model.context import Context

_FEW_OBJECTS = 8
_SAMPLE_PAIRS = 256
_SAMPLE_CROSSES = 1 << 17
_CALL_STEPS = 5_000  # What the NumPy calls around a kernel cost.


class DecisionTable:
    """A crisp table by condition columns and classes. Sets of columns are bit sets of their places in `columns`.

    Objects outside the positive region are given a class of their own. That leaves a consistent table whose reducts are
    the sets that keep the region.
    """

    def __init__(self, context: Context, decisions: Sequence[int]) -> None:
        self.context, self.columns = context, condition_columns(context, decisions)
        self.width, self.steps = len(self.columns), 0
        self.rows = PackedRows.of(context, self.columns)
        self.row_steps = 2 * len(self.rows.words) // max(len(context.objects), 1) + 8
        self.pair_steps = 2 * context.crosses // max(len(context.objects), 1) + self.width // 64 + 8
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
        """What `missed_by` costs, in steps of `HittingSets`. However long the table, a search may ask 200 times."""
        return min(20_000, 2_000 + len(self.beyond_core.objects) * self.row_steps // 100)

    def words(self, columns: int) -> Array:
        """A set of columns for kernels."""
        return np.frombuffer(columns.to_bytes(8 * (self.width // 64 + 1), "little"), "<i8").astype(np.int64)

    def split(self, blocks: Blocks, columns: int) -> Blocks:
        """The blocks, parted further so that each agrees on these columns too."""
        self.steps += len(blocks.objects) * self.row_steps + len(self.rows.columns) + _CALL_STEPS
        room = Splitting.of(self.rows, blocks)
        split_blocks.sized(self.steps // 8)(self.rows, self.words(columns), blocks, room)
        return Blocks(blocks.objects, room.firsts)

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
            ones = ones[:: len(ones) // max(4, min(_SAMPLE_PAIRS, _SAMPLE_CROSSES // self.pair_steps)) + 1]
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
        self.steps += len(ones) * self.pair_steps + _CALL_STEPS
        differences = np.empty((len(ones), self.width // 64 + 1), np.int64)
        write_differences.sized(self.steps // 8)(self.rows, ones.astype(np.int32), others.astype(np.int32), differences)
        return from_words(differences)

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

"""Decision reducts of a fuzzy table: the fewest conditions from which the decision columns can still be made.

Lin, Li and Zhang: Attribute reductions of fuzzy-crisp concept lattices based on matrix. Pattern Recognition and
Artificial Intelligence 33(1), 2020, section 4.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from operator import and_
from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.bitsets import bitset, from_marks, full, holders, members, minimal_sets
from fcagraph.core.memory import require_memory
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.model.column_order import ColumnOrder
from fcagraph.model.context import Context, numbered


class Conflict(NamedTuple):
    """An object whose degree in a decision is below the least that the conditions can give it."""

    decision: int
    object: int
    degree: float
    least: float


class Move(NamedTuple):
    """One move of the paper's Algorithm 2."""

    action: str
    """`core`, `add` or `drop`."""
    attributes: int
    chosen: int
    """The conditions after the move."""


class FuzzyDecisionTable:
    """What the decisions demand of the conditions. Sets of attributes are bit sets of their numbers.

    A decision's target is the minimum of the condition columns at or above it: in a consistent table, itself. Each
    object with a target below 1 makes a demand, which is the set of those conditions that equal the target there.
    Conditions reproduce a target when they meet all its demands.
    """

    def __init__(self, context: Context, decisions: Sequence[int]) -> None:
        self.context, self.decisions, self.width = context, decisions, len(context.attributes)
        self.conflict: Conflict | None = None
        self.uppers = _conditions_above(context, decisions)
        self.demands: list[Counter[int]] = []
        """For each decision, its demands and how many objects make each."""
        for decision, uppers in zip(decisions, self.uppers, strict=True):
            cells = _cells(context, uppers)
            target, column = cells.min(axis=1, initial=1), context.shared_degrees([decision])
            if self.conflict is None and len(wrong := np.flatnonzero(target != column)):
                self.conflict = Conflict(decision, int(wrong[0]), float(column[wrong[0]]), float(target[wrong[0]]))
            self.demands.append(_distinct_rows((cells == target[:, None])[target < 1], uppers))

    @cached_property
    def least_demands(self) -> list[int]:
        """The demands that contain no other."""
        return minimal_sets(demand for demands in self.demands for demand in demands)

    @cached_property
    def core(self) -> int:
        return sum(demand for demand in self.least_demands if demand.bit_count() == 1)

    @cached_property
    def irreducible_demands(self) -> list[list[int]]:
        """The demands of each distinct target that is irreducible among the targets."""
        needing = [i for i, uppers in enumerate(self.uppers) if len(uppers)]
        if not needing:
            return []
        objects, degrees = [], []
        for i in needing:
            target = self.context.shared_degrees(self.uppers[i].tolist())
            objects.append(np.flatnonzero(target).astype(np.int32))
            degrees.append(target[objects[-1]])
        columns = Sets(offsets_of(np.array(list(map(len, objects)))), np.concatenate(objects))
        by_rows = np.concatenate(degrees)[np.argsort(columns.members, kind="stable")]
        rows = columns.transposed(len(self.context.objects))
        order = ColumnOrder.of(replace(self.context, attributes=numbered(len(needing)), rows=rows, degrees=by_rows))
        firsts = np.unique(order.classes, return_index=True)[1]
        return [list(self.demands[needing[i]]) for i in firsts[order.irreducible]]

    def similarity(self, conditions: int) -> float:
        """The share of the irreducible targets that these conditions reproduce."""
        met = [all(demand & conditions for demand in demands) for demands in self.irreducible_demands]
        return sum(met) / len(met) if met else 1.0

    def greedy_moves(self) -> Iterator[Move]:
        """Algorithm 2: start from the core, add the most significant condition until all is met, drop what is idle.

        Ties go to the condition that meets the demands of most (decision, object) pairs, and then to the first.
        """
        chosen = self.core
        yield Move("core", chosen, chosen)
        waiting = [
            (demand, count) for demands in self.demands for demand, count in demands.items() if not demand & chosen
        ]
        if not waiting:
            return
        holding, counts = holders([demand for demand, _ in waiting], self.width), [count for _, count in waiting]
        # Counts are summed a binary digit at a time, each digit being a bit set over the demands.
        digits = [from_marks(np.array(counts) >> power & 1) for power in range(max(counts).bit_length())]
        unmet, open_targets = full(len(waiting)), self.irreducible_demands
        while unmet:
            open_targets = [left for demands in open_targets if (left := [d for d in demands if not d & chosen])]
            completing = Counter(m for demands in open_targets for m in members(reduce(and_, demands)))
            merits = {
                m: (completing[m], sum((met & digit).bit_count() << power for power, digit in enumerate(digits)))
                for m, demands in enumerate(holding)
                if (met := demands & unmet)
            }
            best = max(merits, key=merits.__getitem__)
            chosen, unmet = chosen | 1 << best, unmet & ~holding[best]
            yield Move("add", 1 << best, chosen)
        for member in members(chosen & ~self.core):
            if all(demand & chosen != 1 << member for demand in self.least_demands):
                chosen ^= 1 << member
                yield Move("drop", 1 << member, chosen)


def _conditions_above(context: Context, decisions: Sequence[int]) -> list[Array]:
    """For each decision, the conditions whose column is at or above its own."""
    order, uppers = ColumnOrder.of(context), []
    for column in order.classes[list(decisions)]:
        marks = np.isin(order.classes, [column, *order.above[column]])
        marks[list(decisions)] = False
        uppers.append(np.flatnonzero(marks))
    return uppers


def _cells(context: Context, attributes: Array) -> Array:
    """Some columns as a matrix: Booleans on a crisp table, else degrees."""
    size = len(context.objects) * len(attributes) * 24
    require_memory(size, "Comparing a decision with the conditions above it", "Leave out decisions that no object has.")
    picked = context.columns.take(attributes)
    cells = np.zeros((len(context.objects), len(attributes)), bool if context.is_crisp else float, order="F")
    for place, attribute in enumerate(attributes):
        start, stop = context.columns.offsets[attribute : attribute + 2]
        cells[picked[place], place] = context.is_crisp or context.column_degrees[start:stop]
    return cells


def _distinct_rows(marks: Array, attributes: Array) -> Counter[int]:
    """The rows of a Boolean matrix over some attributes as bit sets, and how often each occurs."""
    if not marks.size:
        return Counter()
    packed = np.ascontiguousarray(np.packbits(marks, axis=1, bitorder="little"))
    rows, numbers = Counter(packed.view(f"V{packed.shape[1]}").ravel().tolist()), attributes.tolist()
    return Counter({bitset(numbers[i] for i in members(int.from_bytes(row, "little"))): n for row, n in rows.items()})

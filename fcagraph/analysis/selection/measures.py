"""What each of `Problem.rows` adds to a concept's counts: its supports, its degrees, and the share of a target."""

from functools import cached_property

import numpy as np

from fcagraph.analysis.selection.neighbourhood import Measures
from fcagraph.core.bits import Array
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem


class RowMeasures:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def with_target(self, target: str | None) -> Measures:
        """The objects are the rows that have a weight."""
        counted = self.problem.rows.weights > 0
        measures = {"support": counted}
        if self.problem.kind == Kind.ATTRIBUTE_THREE_WAY:
            measures["negative_support"] = ~counted
        if self.problem.kind == Kind.FUZZY:
            measures["degree_sum"] = self._cut_heights
        if target is not None:
            measures["target_support"] = np.zeros_like(counted)
            measures["target_support"][counted] = self.having(target)
        return measures

    def having(self, attribute: str) -> Array:
        """Marks the objects that have an attribute or a decision, to a degree above 0."""
        return self.problem.table.shared_degrees(self.problem.table.attribute_numbers(attribute)) > 0

    @cached_property
    def _cut_heights(self) -> Array:
        """For each row, the range of degrees at which it is its object's cut. A degree is the sum of those below it.

        The rows are the objects' own, and then for each object, by rising degree, the cut above each degree below 1.
        """
        context = self.problem.context
        own, degrees = np.ones(len(context.objects)), context.degrees
        if degrees is None:
            return own
        owners, floors = np.unique([context.rows.owners[degrees < 1], degrees[degrees < 1]], axis=1)
        np.minimum.at(own, owners.astype(np.int64), floors)
        is_last = np.diff(owners, append=-1) != 0
        return np.concatenate([own, np.where(is_last, 1, np.roll(floors, -1)) - floors])

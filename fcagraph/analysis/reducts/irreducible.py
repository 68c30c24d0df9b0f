"""Without decisions, a reduct has one attribute for each distinct irreducible column."""

from collections.abc import Callable

import numpy as np

from fcagraph.core.bitsets import bitset
from fcagraph.core.sets import Sets
from fcagraph.model.column_order import ColumnOrder, equal_columns
from fcagraph.model.context import Context, numbered
from fcagraph.model.negations import decoded
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem


def interchangeable(problem: Problem) -> list[list[int]]:
    """The groups of attributes of which a reduct without decisions takes one each."""
    table = problem.table
    if problem.kind == Kind.OBJECT_THREE_WAY:
        # Two attributes bring the same two columns, or none in common.
        order = ColumnOrder.of(Context(table.objects, numbered(problem.rows.width), problem.rows.sets))
        owners = decoded(np.arange(problem.rows.width), table.attributes)[0]
        classes = np.full(len(table.attributes), problem.rows.width)
        np.minimum.at(classes, owners, order.classes)
        needed = np.unique(classes[owners[order.irreducible[order.classes]]])
    elif problem.kind == Kind.ATTRIBUTE_THREE_WAY:
        # With the complements of the rows every column has as many objects, so none is above another.
        classes = equal_columns(table)[0]
        needed = np.unique(classes if table.objects else classes[:0])
    else:
        order = ColumnOrder.of(table)
        classes, needed = order.classes, np.flatnonzero(order.irreducible)
    return list(Sets.from_pairs(classes, np.arange(len(classes)), 0).take(needed))


def share_held(groups: list[list[int]]) -> Callable[[int], float]:
    """The function that gives, for a bit set of attributes, the share of these groups that it meets."""
    alone = bitset(group[0] for group in groups if len(group) == 1)
    several = [bitset(group) for group in groups if len(group) > 1]

    def share(chosen: int) -> float:
        held = (chosen & alone).bit_count() + sum(bool(chosen & group) for group in several)
        return held / len(groups) if groups else 1.0

    return share

"""The steps of finding the reducts."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from fcagraph.analysis.reducts import decision_numbers, granular_matrix, is_by_column, reducts_of, significance
from fcagraph.analysis.reducts.discernibility import DecisionTable
from fcagraph.analysis.reducts.fuzzy_decisions import FuzzyDecisionTable
from fcagraph.core.bitsets import members, minimal_sets
from fcagraph.explanation.step import Step
from fcagraph.model.context import Context
from fcagraph.model.negations import Names, signed
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem

_PLACES = 3  # Of similarities and significances; degrees are never rounded.


def reduct_steps(problem: Problem) -> Iterator[Step]:
    table, found = problem.table, reducts_of(problem)
    roles = dict(zip(table.attributes, found.roles, strict=True))
    if is_by_column(problem):
        by_column = DecisionTable(table, decision_numbers(problem))
        roles = {column.name: found.roles[column.attributes[0]] for column in by_column.columns}
        yield from _rough_set_steps(by_column, found.decisions)
    elif found.decisions:
        yield _granular(table)
        yield from _fuzzy_decision_steps(FuzzyDecisionTable(table, decision_numbers(problem)))
    else:
        ordered = _with_negations(problem)
        yield _granular(ordered)
        below = granular_matrix(ordered)
        uppers = dict(enumerate(row.nonzero()[0].tolist() for row in below & ~below.T))
        yield _minima("Irreducible columns", ("attribute", "strictly above", "irreducible"), ordered, uppers, False)
    losses = significance(table, None, found.decisions, kind=problem.kind if table.is_crisp else None)
    rows = [(name, round(loss, _PLACES), roles[name]) for name, loss in losses.items()]
    yield Step(
        "Significance and role", ("column" if found.by_column else "attribute", "inner significance", "role"), rows
    )
    title = "The reducts" if found.complete else f"The first {len(found.sets):,} reducts"
    yield Step(title, ("reduct", "members"), list(enumerate(found.names, 1)))


def _with_negations(problem: Problem) -> Context:
    """The table whose columns a reduct must keep: for a three-way kind, with negated attributes or objects."""
    objects, attributes = problem.table.objects, problem.table.attributes
    if problem.kind == Kind.OBJECT_THREE_WAY:
        return Context(objects, tuple(signed(attributes, attributes)), problem.rows.sets)
    if problem.kind == Kind.ATTRIBUTE_THREE_WAY:
        return Context(tuple(signed(objects, objects)), attributes, problem.rows.sets)
    return problem.table


def _granular(table: Context) -> Step:
    names, below = table.attributes, granular_matrix(table).astype(int).tolist()
    rows = [(name, *row) for name, row in zip(names, below, strict=True)]
    return Step("The granular matrix: 1 where the row's attribute is nowhere above the column's", ("", *names), rows)


def _rough_set_steps(table: DecisionTable, decisions: Names) -> Iterator[Step]:
    context = table.context
    blocks: dict[int, list[int]] = {}
    for number, first in enumerate(table.alike.firsts.tolist()):
        blocks.setdefault(first, []).append(number)

    def classes(objects: list[int]) -> list[Names]:
        rows = ([context.attributes[m] for m in context.rows[number]] for number in objects)
        return list(dict.fromkeys(tuple(name for name in row if name in decisions) for row in rows))

    rows = [
        (tuple(context.objects[number] for number in block), classes(block), bool(table.positive[first]))
        for first, block in blocks.items()
    ]
    yield Step("The objects that agree on every condition", ("objects", "classes", "in the positive region"), rows)
    ones, others = np.nonzero(np.triu(table.classes[:, None] != table.classes))
    pairs = list(zip(table.differences_of(ones, others), ones.tolist(), others.tolist(), strict=True))
    witnesses = {difference: (context.objects[one], context.objects[other]) for difference, one, other in pairs[::-1]}
    least = [
        (tuple(table.columns[place].name for place in members(difference)), *witnesses[difference])
        for difference in minimal_sets(witnesses)
    ]
    yield Step("A reduct holds one of each of these sets", ("columns", "alone tell", "from"), least)


def _minima(title: str, heads: Names, table: Context, uppers: dict[int, list[int]], when_equal: bool) -> Step:
    """Each column beside the minimum of some others, and a verdict that is `when_equal` if the two are the same."""
    rows = []
    for m, others in uppers.items():
        column, least = table.shared_degrees([m]).tolist(), table.shared_degrees(others).tolist()
        above = tuple(table.attributes[other] for other in others)
        shown = [cells if not table.is_crisp else tuple(compress(table.objects, cells)) for cells in (column, least)]
        rows.append((table.attributes[m], shown[0], above, shown[1], (column == least) == when_equal))
    return Step(title, (heads[0], "column", heads[1], "their minimum", heads[2]), rows)


def _fuzzy_decision_steps(table: FuzzyDecisionTable) -> Iterator[Step]:
    context = table.context

    def named(attributes: int) -> Names:
        return tuple(context.attributes[m] for m in members(attributes))

    uppers = {decision: above.tolist() for decision, above in zip(table.decisions, table.uppers, strict=True)}
    yield _minima("Consistency", ("decision", "conditions above", "consistent"), context, uppers, True)
    yield Step("A reduct holds one of each of these sets", ("conditions",), [(named(d),) for d in table.least_demands])
    rows = []
    for action, attributes, chosen in table.greedy_moves():
        share = table.similarity(chosen)
        others = (m for m in range(table.width) if m not in table.decisions and not chosen >> m & 1)
        outer = {context.attributes[m]: round(table.similarity(chosen | 1 << m) - share, _PLACES) for m in others}
        rows.append((action, named(attributes), named(chosen), round(share, _PLACES), outer))
    yield Step("The greedy reduct", ("step", "attributes", "chosen", "similarity", "outer significance"), rows)

"""The table in which rules are sought: the user's own or, for a decision, one of conditions and classes."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from fcagraph.analysis.conditions import Classes, Condition, classes_of, condition_table, conditions_of
from fcagraph.analysis.rules.found import RuleColumns
from fcagraph.analysis.rules.options import RuleOptions
from fcagraph.analysis.source_columns import condition_columns, source_columns
from fcagraph.analysis.statements import columns_named
from fcagraph.core.bits import Array
from fcagraph.core.errors import unknown
from fcagraph.core.notes import note, warn
from fcagraph.core.sets import Sets
from fcagraph.core.text import counted
from fcagraph.model.context import Context
from fcagraph.model.kinds import rows_of
from fcagraph.model.negations import decoded
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem

RARE_SHARE, MAX_RARE = 0.05, 200
"""Nearly every object is on the other side of a rare attribute, and hundreds of those fill the table and the list."""


class RuleTable(NamedTuple):
    context: Context
    columns: RuleColumns
    conclusions: list[int]
    """The columns that are asked for; none if any will do."""
    for_classes: bool


def rule_table(problem: Problem, asked: RuleOptions) -> RuleTable:
    """With decisions the rules conclude the classes, unless something else is asked for."""
    table, kind, decisions = problem.table, problem.kind, problem.options.decisions
    if decisions and not asked.then_not:
        classes = classes_of(table, decisions)
        by_value = dict(zip(classes.values, classes.names, strict=True))
        wanted = {name if name in table.attributes else by_value.get(name, name) for name in asked.then}
        if classes.names and wanted <= set(classes.names):
            return _for_classes(problem, classes, wanted or set(classes.names))
        known = [*classes.names, *table.attributes]
        if wrong := set(asked.then).difference(known):
            raise unknown("class or attribute", min(wrong), known)
    conclusions = columns_named(table, kind, asked.then, asked.then_not)
    return RuleTable(table, columns_in(table, kind, _origins(table)), conclusions, False)


def columns_in(context: Context, kind: Kind, origins: Array | None = None) -> RuleColumns:
    """By default each column is an origin of its own. With `origins`, a negation has that of its attribute."""
    rows, _, width = rows_of(context, kind)
    each = np.arange(width)
    counts = np.bincount(rows.members, minlength=width)
    return RuleColumns(rows, counts, each if origins is None else origins[decoded(each, context.attributes)[0]])


def _origins(context: Context) -> Array:
    """The attributes of one column say things of each other that are true by scaling, unless the column was split."""
    origins = np.arange(len(context.attributes))
    for column in source_columns(context) if context.scales else ():
        if column.scale.get("method") != "split":
            origins[list(column.attributes)] = column.attributes[0]
    return origins


def _both_sides(table: Context, conditions: list[Condition]) -> Context:
    """The table of these conditions, which stays as sparse as the user's if that has many rare attributes."""
    numbers = np.array(table.attribute_numbers([condition.attribute for condition in conditions]), np.int64)
    lacked = np.array([condition.lacked for condition in conditions], bool)
    dropped = lacked & (table.columns.sizes[numbers] < RARE_SHARE * len(table.objects))
    if dropped.sum() > MAX_RARE:
        note(
            f"No premise uses the lack of the {dropped.sum():,} attributes that under {RARE_SHARE:.0%} of objects have."
        )
        return _both_sides(table, list(compress(conditions, ~dropped)))
    others = condition_table(table, list(compress(conditions, lacked))).columns
    places = np.where(lacked, len(table.attributes) + np.cumsum(lacked) - 1, numbers)
    rows = Sets.joined([table.columns, others]).take(places).transposed(len(table.objects))
    return Context(table.objects, tuple(condition.name for condition in conditions), rows)


def _for_classes(problem: Problem, classes: Classes, wanted: set[str]) -> RuleTable:
    table, decisions = problem.table, problem.options.decisions
    if problem.kind == Kind.CLASSIC:
        conditions = _both_sides(table, conditions_of(table, decisions))
    else:
        kept = {m for column in condition_columns(table, table.attribute_numbers(decisions)) for m in column.attributes}
        conditions = table.without([name for m, name in enumerate(table.attributes) if m not in kept])
    known, width = np.flatnonzero(classes.numbers >= 0), len(conditions.attributes)
    if missing := len(table.objects) - len(known):
        warn(f"The rules leave out {counted(missing, 'object')} whose decision is missing.")
    rows = conditions.rows.take(known)
    offsets, members = rows.offsets, np.insert(rows.members, rows.offsets[1:], width + classes.numbers[known])
    context = Context(
        tuple(table.objects[g] for g in known.tolist()),
        conditions.attributes + classes.names,
        Sets(offsets + np.arange(len(offsets)), members),
    )
    origins = np.minimum(np.arange(len(context.attributes)), width)
    conclusions = [width + number for number, name in enumerate(classes.names) if name in wanted]
    return RuleTable(context, columns_in(context, problem.kind, origins), conclusions, True)

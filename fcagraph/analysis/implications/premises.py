"""Minimal premises: the least that implies an attribute. They are the productive rules of confidence 1."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from fcagraph.analysis.listing import Listing
from fcagraph.analysis.requirements import require_plain_extents
from fcagraph.analysis.rules.found import FoundRules, RuleColumns
from fcagraph.analysis.rules.options import Thresholds
from fcagraph.analysis.rules.search import MAX_MEMBERS, find_rules
from fcagraph.analysis.rules.tables import columns_in
from fcagraph.analysis.statements import Statement, columns_named, sides
from fcagraph.core.arrow import numbers
from fcagraph.core.bits import Array
from fcagraph.core.keywords import keywords_of
from fcagraph.core.notes import progress
from fcagraph.core.sets import Sets
from fcagraph.model.context import Context
from fcagraph.model.negations import name_lists
from fcagraph.model.options import Kind, Options, TableKeywords
from fcagraph.model.problem import Problem

MAX_STEPS = 1 << 33
"""Some seconds' work."""

_LENGTHS = 1, 2, 3, 4, 5, 6, 8, 12, MAX_MEMBERS


class PremiseKeywords(TableKeywords, total=False):
    min_support: int | float | str
    max_implications: int


@dataclass(frozen=True, kw_only=True)
class Premise(Statement):
    """Every object that has the premise has the conclusion, and that holds for no part of the premise."""

    support: int


@dataclass(frozen=True, repr=False, eq=False)
class Premises(Listing[Premise]):
    """Shortest first, and then by falling support."""

    premises: Sets
    supports: Array
    conclusion: int
    attributes: tuple[str, ...]
    kind: Kind
    up_to: int | None
    """None if these are all. Otherwise they are all of up to this length, and there may be longer ones."""

    def __len__(self) -> int:
        return len(self.supports)

    def at(self, place: int) -> Premise:
        named = sides(self.attributes, self.premises[place].tolist(), [self.conclusion])
        return Premise(**named, support=self.supports.item(place))

    def to_arrow(self) -> Any:
        names = name_lists(self.attributes, self.kind, premise=self.premises)
        return pa.table({"support": numbers(self.supports)} | names)

    def __repr__(self) -> str:
        return f"<Premises: {len(self):,}{'' if self.up_to is None else f', of up to {self.up_to} attributes'}>"


@keywords_of(Options)
def premises(context: Context, attribute: str, negated: bool = False, **options: Unpack[PremiseKeywords]) -> Premises:
    """The minimal sets of other attributes that some object has, and that imply an attribute or its negation.

    >>> birds = Context.from_dict({"owl": ["flies", "eggs", "bird"], "bat": ["flies"], "frog": ["eggs"]})
    >>> [str(premise) for premise in premises(birds, "bird")]
    ['flies, eggs → bird']
    """
    return premises_of(Problem.of(context, Options(**options)), attribute, negated)


def premises_of(problem: Problem, attribute: str, negated: bool = False) -> Premises:
    """Those with enough support. The length grows until all are found, or `max_implications` or the work ends."""
    require_plain_extents(problem.kind, "implications")
    table, least = problem.table, max(problem.min_support, 1)
    (goal,) = columns_named(table, problem.kind, [] if negated else [attribute], [attribute] if negated else [])
    columns = columns_in(table, problem.kind)
    if columns.counts[goal] == len(table.objects) >= least:
        return Premises(Sets.of([[]]), np.array([len(table.objects)]), goal, table.attributes, problem.kind, None)
    found, up_to = _deepened(columns, goal, least, problem.options.max_implications)
    sets = found.premise_sets()
    in_order = np.sort(found.premises, axis=1).T[::-1]
    order = np.lexsort((*in_order, -found.supports, sets.sizes))
    return Premises(sets.take(order), found.supports[order], goal, table.attributes, problem.kind, up_to)


def _deepened(columns: RuleColumns, goal: int, min_support: int, most: int) -> tuple[FoundRules, int | None]:
    whole, up_to, spent = FoundRules.joined([]), 0, 0
    for length in _LENGTHS:
        parts, count, is_cut = [], 0, False
        for found, steps, cut in find_rules(columns, Thresholds(min_support, 1.0, 1.0, length), [], goal):
            parts.append(found)
            count, spent, is_cut = count + len(found.supports), spent + steps, cut
            progress(f"{count:,} premises of up to {length} attributes")
            if count > most or spent > MAX_STEPS:
                return whole, up_to
        whole, up_to = FoundRules.joined(parts), length
        if not is_cut:
            return whole, None
    return whole, up_to

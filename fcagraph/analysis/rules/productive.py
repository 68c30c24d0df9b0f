"""Productive rules: those whose confidence is above that of every shorter premise (Webb, 2007), from the table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fcagraph.analysis.listing import Listing
from fcagraph.analysis.requirements import require_plain_extents
from fcagraph.analysis.rules.options import RuleMeasure, RuleOptions, Thresholds
from fcagraph.analysis.rules.search import FoundRules, RuleBatch, find_rules
from fcagraph.analysis.rules.tables import rule_table
from fcagraph.analysis.statements import Rule, columns_named, sides
from fcagraph.core.arrow import numbers
from fcagraph.core.bits import Array
from fcagraph.core.errors import LimitError
from fcagraph.core.keywords import option
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import progress
from fcagraph.core.sets import Sets
from fcagraph.model.negations import name_lists
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem

MAX_STEPS = 1 << 36
"""About a minute's work."""


@dataclass(frozen=True, repr=False, eq=False)
class Rules(Listing[Rule]):
    """Best first. Ties go by the other measures, and then the shorter premise comes first."""

    premises: Sets
    """Columns over `attributes`, as in `Lattice.intents`."""
    conclusions: Array
    supports: Array
    confidences: Array
    lifts: Array
    attributes: tuple[str, ...]
    """The table's or, in rules for classes, the conditions and the classes."""
    kind: Kind
    thresholds: Thresholds
    total: int
    """How many rules meet the thresholds, whatever the limit."""

    def __len__(self) -> int:
        return len(self.supports)

    def at(self, place: int) -> Rule:
        named = sides(self.attributes, self.premises[place].tolist(), [self.conclusions.item(place)])
        return Rule(**named, **{name: values.item(place) for name, values in self._measures.items()})

    @property
    def _measures(self) -> dict[str, Array]:
        return {"support": self.supports, "confidence": self.confidences, "lift": self.lifts}

    def to_arrow(self) -> Any:
        conclusions = Sets(np.arange(len(self) + 1), self.conclusions)
        names = name_lists(self.attributes, self.kind, premise=self.premises, conclusion=conclusions)
        shares = {"confidence": numbers(self.confidences, pa.float64()), "lift": numbers(self.lifts, pa.float64())}
        return pa.table(names | {"support": numbers(self.supports)} | shares)

    def __repr__(self) -> str:
        return f"<Rules: {len(self):,} with {self.thresholds}>"


class _RuleOrder(NamedTuple):
    by: str
    limit: int | None
    balanced: bool
    objects: int
    counts: Array
    """The support of each column."""

    def measures(self, found: FoundRules) -> tuple[Array, Array, Array]:
        """Each is one division of whole numbers, so that equal fractions tie."""
        supports, bases = found.supports.astype(np.int64), found.premise_supports.astype(np.int64)
        return supports, supports / bases, supports * self.objects / (bases * self.counts[found.conclusions])

    def best(self, found: FoundRules) -> FoundRules:
        """The rules in order, as far as the limit allows. What ties in all stays as it came."""
        supports, confidences, lifts = self.measures(found)
        keys = {
            RuleMeasure.LIFT: (lifts, supports, confidences),
            RuleMeasure.CONFIDENCE: (confidences, supports, lifts),
            RuleMeasure.SUPPORT: (supports, lifts, confidences),
        }
        lengths = np.count_nonzero(found.premises >= 0, axis=1)
        order = _falling([*keys[RuleMeasure(self.by)], -lengths])
        if self.balanced and self.limit is not None:
            conclusions, turns = found.conclusions[order], np.empty(len(order), np.int64)
            grouped = np.argsort(conclusions, kind="stable")
            turns[grouped] = np.arange(len(order)) - conclusions[grouped].searchsorted(conclusions[grouped])
            order = order[np.sort(np.argsort(turns, kind="stable")[: self.limit])]
        return found.take(order[: self.limit])


def productive_rules(problem: Problem, asked: RuleOptions) -> Rules:
    """The rules of the table after `ignore`. The constraints that choose concepts change nothing here."""
    require_plain_extents(problem.kind, "association rules")
    table = rule_table(problem, asked)
    objects, kind = len(table.context.objects), problem.kind
    least, given = asked.thresholds(objects), columns_named(table.context, kind, asked.given, asked.given_not)
    rule_order = _RuleOrder(asked.by, asked.limit, asked.balanced and table.for_classes, objects, table.columns.counts)
    parts, held, total = list[FoundRules](), 0, 0
    goals: Sequence[int | None] = table.conclusions or (None,)
    for found in _bounded(find_rules(table.columns, least, given, goal) for goal in goals):
        parts.append(found)
        held, total = held + len(found.supports), total + len(found.supports)
        progress(f"{total:,} rules")
        if asked.limit is not None and held > 2 * asked.limit:
            parts, held = [rule_order.best(FoundRules.joined(parts))], asked.limit
        require_memory(held * (100 + 8 * found.premises.shape[1]), "The list of rules", _cure("limit"))
    found = rule_order.best(FoundRules.joined(parts))
    return Rules(
        found.premise_sets(),
        found.conclusions,
        *rule_order.measures(found),
        table.context.attributes,
        kind,
        least,
        total,
    )


def _bounded(searches: Iterable[Iterator[RuleBatch]]) -> Iterator[FoundRules]:
    spent = 0
    for batches in searches:
        for found, steps, _ in batches:
            if (spent := spent + steps) > MAX_STEPS:
                raise LimitError(f"The search for rules would take too long. {_cure('then')}")
            yield found


def _cure(keyword: str) -> str:
    return f"Raise {option('min_support')}, lower {option('max_length')}, or add {option(keyword)}."


def _falling(keys: Sequence[Array]) -> Array:
    """The stable order by several falling keys. Sorting their ranks as one number is much quicker than `lexsort`."""
    count = len(keys[0])
    ranks = np.zeros(count, np.int64)
    for key in [*keys, -np.arange(count)]:
        rising = key.max(initial=0) - key if key.dtype.kind == "i" else np.unique(-key, return_inverse=True)[1]
        size = int(rising.max(initial=0)) + 1
        if (int(ranks.max(initial=0)) + 1) * size >= 1 << 63:
            ranks = np.unique(ranks, return_inverse=True)[1]
        ranks = ranks * size + rising
    return np.sort(ranks) % size  # The last key was each rule's own place.

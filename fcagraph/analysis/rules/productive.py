"""Productive rules: those whose confidence is above that of every shorter premise (Webb, 2007), from the table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from fcagraph.analysis.listing import Listing
from fcagraph.analysis.requirements import require_plain_extents
from fcagraph.analysis.rules.jobs import RuleJob, best_rules
from fcagraph.analysis.rules.options import RuleOptions, Thresholds
from fcagraph.analysis.rules.order import RuleOrder
from fcagraph.analysis.rules.tables import rule_table
from fcagraph.analysis.statements import Rule, columns_named, sides
from fcagraph.core.arrow import numbers
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets
from fcagraph.model.negations import name_lists
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem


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


def productive_rules(problem: Problem, asked: RuleOptions) -> Rules:
    """The rules of the table after `ignore`. The constraints that choose concepts change nothing here."""
    require_plain_extents(problem.kind, "association rules")
    table = rule_table(problem, asked)
    objects, kind = len(table.context.objects), problem.kind
    least, given = asked.thresholds(objects), columns_named(table.context, kind, asked.given, asked.given_not)
    order = RuleOrder(asked.by, asked.limit, asked.balanced and table.for_classes, objects, table.columns.counts)
    found, total = best_rules(RuleJob(table.columns, least, given, table.conclusions or [None], order))
    return Rules(
        found.premise_sets(), found.conclusions, *order.measures(found), table.context.attributes, kind, least, total
    )

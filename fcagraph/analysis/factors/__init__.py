"""Factors: the fewest concepts that cover the table. If that is users and permissions, they are the fewest roles."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from fcagraph.analysis.factors.crosses import Crosses, Rectangle
from fcagraph.analysis.factors.exact import cover_all, cover_some
from fcagraph.analysis.factors.greedy import by_gain, greedy_cover, pruned, rows_in_need
from fcagraph.analysis.listing import Listing
from fcagraph.analysis.requirements import require_plain_extents
from fcagraph.analysis.statements import fields_of, in_words
from fcagraph.core.arrow import numbers
from fcagraph.core.bits import Array
from fcagraph.core.errors import LimitError, unknown
from fcagraph.core.keywords import keywords_of
from fcagraph.core.sets import Sets
from fcagraph.model.context import Context
from fcagraph.model.negations import Names, name_lists, names_of
from fcagraph.model.options import Options, TableKeywords, share_of
from fcagraph.model.problem import Problem, with_decisions


@dataclass(frozen=True)
class Factor:
    factor: int
    """Its rank, from 1."""
    intent: Names
    negative_intent: Names
    support: int
    covered: float
    """The share of the table's crosses that it and the factors before it cover."""

    def __str__(self) -> str:
        return in_words(self.intent, self.negative_intent)

    def to_dict(self) -> dict[str, Any]:
        return fields_of(self)


@dataclass(frozen=True, repr=False, eq=False)
class Factors(Listing[Factor]):
    """Each factor adds at least as many crosses as any after it."""

    problem: Problem
    intents: Sets
    """Columns, as in `Lattice.intents`."""
    supports: Array
    covered: Array
    lower_bound: int
    """It is proven that fewer concepts cannot cover as much as was asked."""
    needed: Sets
    """For each object, the places of the factors that it needs. Without any one of them it would lose an attribute."""

    @property
    def fewest(self) -> bool:
        """Whether it is proven that no fewer would do."""
        return len(self) == self.lower_bound

    def __len__(self) -> int:
        return len(self.supports)

    def at(self, place: int) -> Factor:
        names = names_of(self.intents[place].tolist(), self.problem.context.attributes)
        return Factor(place + 1, *names, self.supports.item(place), self.covered.item(place))

    def of_object(self, name: str) -> list[Factor]:
        """The factors that an object needs."""
        objects = self.problem.context.objects
        if name not in objects:
            raise unknown("object", name, objects)
        return [self[place] for place in self.needed[objects.index(name)].tolist()]

    def to_arrow(self) -> Any:
        intents = name_lists(self.problem.context.attributes, self.problem.kind, intent=self.intents)
        measures = {"support": numbers(self.supports), "covered": numbers(self.covered, pa.float64())}
        fewest = numbers(np.full(len(self), self.fewest), pa.bool_())
        return pa.table({"factor": numbers(np.arange(1, len(self) + 1))} | intents | measures | {"fewest": fewest})

    def __repr__(self) -> str:
        return f"<Factors: {len(self):,}, {'the fewest' if self.fewest else f'at least {self.lower_bound:,} needed'}>"


@keywords_of(Options)
def factors(context: Context, coverage: float | str = 1, **options: Unpack[TableKeywords]) -> Factors:
    """The fewest concepts that cover the crosses of a table, or a share of them such as 0.95 or "95%".

    >>> staff = Context.from_dict({"ann": ["read"], "bob": ["pay", "audit"], "eve": ["read", "pay", "audit"]})
    >>> roles = factors(staff)
    >>> [role.intent for role in roles], roles.fewest
    ([('pay', 'audit'), ('read',)], True)
    """
    return factors_of(Problem.of(context, Options(**with_decisions(context, options))), coverage)


def factors_of(problem: Problem, coverage: float | str = 1) -> Factors:
    """The factors of the table after `ignore`, without its decisions. The other constraints change nothing here."""
    require_plain_extents(problem.kind, "factors")
    wanted, total = share_of(coverage, "coverage"), len(problem.rows.sets.members)
    crosses = Crosses.of(problem.rows.sets, problem.rows.width)
    cover, bound = _cover(crosses, math.ceil(wanted * total))
    gains = np.array([gain for _, gain in cover], np.int64)
    rectangles = [rectangle for rectangle, _ in cover]
    objects = np.bincount(crosses.row_of)
    return Factors(
        problem,
        _unmerged([rectangle.intent for rectangle in rectangles], crosses.column_of).transposed(len(cover)),
        np.array([objects[rectangle.extent].sum() for rectangle in rectangles], np.int32),
        np.cumsum(gains) / total,
        bound,
        _unmerged(rows_in_need(crosses, rectangles), crosses.row_of),
    )


def _cover(crosses: Crosses, needed: int) -> tuple[list[tuple[Rectangle, int]], int]:
    """The smallest cover found, in order and with what each concept adds; and a lower bound."""
    if needed == 0:
        return [], 0
    essential, spared = crosses.essential(), int(crosses.weights.sum()) - needed
    best, bound = _whole_cover(crosses, essential)
    if spared:
        exact = cover_some(crosses, needed)
        bound = max(1, bound - spared, exact.lower_bound)  # Each cross that is left out saves one factor at most.
        covers = [best, greedy_cover(crosses, crosses.weights, needed), exact.cover]
        shortened = (_enough(crosses, pruned(crosses, _enough(crosses, cover, needed)), needed) for cover in covers)
        best = min(filter(None, shortened), key=len)
    return list(_ordered(crosses, best)), bound


def _whole_cover(crosses: Crosses, essential: Array) -> tuple[list[Rectangle], int]:
    exact, bound = cover_all(crosses, essential)
    missed = essential.copy()
    for rectangle in exact:
        missed[crosses.inside(rectangle)] = False
    if not missed.any() and len(exact) == bound:
        return exact, bound
    covers = [exact + greedy_cover(crosses, missed, int(missed.sum())), crosses.attribute_concepts]
    if len(crosses.rows) < 2 * crosses.width:
        with suppress(LimitError):
            covers.append(crosses.concepts(crosses.rows))
    return min((pruned(crosses, cover) for cover in covers), key=len), max(bound, crosses.independent(essential))


def _ordered(crosses: Crosses, cover: list[Rectangle]) -> Iterator[tuple[Rectangle, int]]:
    worth = crosses.weights.copy()
    for rectangle in by_gain(crosses, sorted(cover, key=lambda rectangle: rectangle.intent.tolist()), worth):
        inside = crosses.inside(rectangle)
        yield rectangle, int(worth[inside].sum())
        worth[inside] = 0


def _enough(crosses: Crosses, cover: list[Rectangle], needed: int) -> list[Rectangle]:
    """The first concepts of a cover that hold `needed` crosses, or none if all of them hold fewer."""
    first = []
    for rectangle, gain in _ordered(crosses, cover):
        first.append(rectangle)
        if (needed := needed - gain) <= 0:
            return first
    return []


def _unmerged(sets: list[Array], merged_into: Array) -> Sets:
    """For each object or column of the table, the sets that hold the one that it was merged into."""
    return Sets.of(members.tolist() for members in sets).transposed(merged_into.max(initial=-1) + 1).take(merged_into)

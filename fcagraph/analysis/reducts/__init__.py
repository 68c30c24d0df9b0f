"""Reducts: minimal sets of attributes that keep every extent or, given decisions, every decision.

Lin, Li and Zhang: Attribute reductions of fuzzy-crisp concept lattices based on matrix. Pattern Recognition and
Artificial Intelligence 33(1), 2020. Without decisions, the first reduct is that of their algorithm RFAG.
The decision reducts of a crisp table are those of rough sets: see `discernibility.py`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fcagraph.analysis.reducts.discernibility import DecisionTable
from fcagraph.analysis.reducts.enumeration import Reduct, column_reducts, fuzzy_decision_reducts, lattice_reducts
from fcagraph.analysis.reducts.fuzzy_decisions import FuzzyDecisionTable
from fcagraph.analysis.reducts.irreducible import interchangeable, share_held
from fcagraph.analysis.source_columns import chosen_decisions, source_columns
from fcagraph.core.bits import Array
from fcagraph.core.bitsets import bitset
from fcagraph.core.errors import unknown
from fcagraph.core.keywords import as_list
from fcagraph.core.memory import require_memory
from fcagraph.model.column_order import ColumnOrder
from fcagraph.model.context import Context
from fcagraph.model.options import MAX_REDUCTS, Kind, Options
from fcagraph.model.problem import Problem

CORE, OPTIONAL, REDUNDANT, DECISION, UNSETTLED = ("core", "optional", "redundant", "decision", "unsettled")


@dataclass(frozen=True, repr=False)
class Reducts:
    """Some or all of a table's reducts, and the role of each attribute in all of them."""

    context: Context
    sets: tuple[Reduct, ...]
    """The attribute numbers of each reduct. A column stands for all its attributes."""
    roles: tuple[str, ...]
    """For each attribute: `core` (in every reduct), `optional` (in some), `redundant` (in none) or `decision`.

    Where telling the last two apart would pass `column_roles.ROLE_STEPS`, a role is `unsettled`, with a warning.
    """
    complete: bool
    """Whether `sets` is known to have every reduct."""
    consistent: bool
    """Whether the conditions reproduce every decision. True if there are no decisions."""
    decisions: tuple[str, ...]
    by_column: bool = False
    """Whether the members of a reduct are columns, as on a crisp table with decisions. The shortest is then first."""

    @property
    def names(self) -> tuple[tuple[str, ...], ...]:
        """The names of each reduct's members."""
        return tuple(self._named(self.sets))

    @property
    def core(self) -> tuple[str, ...]:
        """The members of every reduct."""
        return next(self._named([tuple(number for number, role in enumerate(self.roles) if role == CORE)]))

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with `reduct`, from 1, and `members`."""
        import pyarrow as pa

        ids, names = pa.array(range(1, len(self.sets) + 1), pa.int64()), pa.array(self.names, pa.list_(pa.string()))
        return pa.table({"reduct": ids, "members": names})

    def _named(self, sets: Iterable[Reduct]) -> Iterator[tuple[str, ...]]:
        names = dict(enumerate(self.context.attributes))
        if self.by_column:
            names = {number: column.name for column in source_columns(self.context) for number in column.attributes}
        return (tuple(dict.fromkeys(map(names.__getitem__, reduct))) for reduct in sets)

    def __repr__(self) -> str:
        count = f"{'all' if self.complete else 'the first'} {len(self.sets):,}"
        return f"<Reducts: {count}, with a core of {len(self.core):,}{'' if self.consistent else ', inconsistent'}>"


def reducts(
    context: Context, decisions: Iterable[str] | None = None, max_reducts: int = MAX_REDUCTS, *, kind: str | None = None
) -> Reducts:
    """Up to `max_reducts` reducts of the table's lattice of this kind or, given decisions, of those.

    A decision is an attribute or a scaled column; by default, those that the table was read with. On a crisp table its
    reducts are sets of columns, shortest first; `kind="fuzzy"` asks for those of the fuzzy definition instead.

    >>> reducts(Context.from_dict({"oak": ["broadleaf"], "pine": ["conifer", "needles"]})).names
    (('broadleaf', 'conifer'), ('broadleaf', 'needles'))
    >>> patients = {"ann": ["fever", "sick"], "bob": ["rash", "tall", "sick"], "cy": ["tall"], "di": []}
    >>> reducts(Context.from_dict(patients), "sick").names
    (('fever', 'rash'),)
    """
    return reducts_of(_problem(context, decisions, kind, max_reducts))


def reducts_of(problem: Problem) -> Reducts:
    """The reducts of a problem's table, after `ignore`. Its other constraints do not bear on them."""
    table, decided, count = problem.table, decision_numbers(problem), problem.options.max_reducts
    if by_column := is_by_column(problem):
        found = column_reducts(DecisionTable(table, decided), count)
    elif decided:
        found = fuzzy_decision_reducts(FuzzyDecisionTable(table, decided), count)
    else:
        found = lattice_reducts(interchangeable(problem), count)
    known = dict.fromkeys(found.optional, OPTIONAL) | dict.fromkeys(found.unsettled, UNSETTLED)
    known |= dict.fromkeys(found.core, CORE) | dict.fromkeys(decided, DECISION)
    roles = tuple(known.get(m, REDUNDANT) for m in range(len(table.attributes)))
    decisions = tuple(problem.options.decisions)
    return Reducts(table, found.sets, roles, found.complete, found.consistent, decisions, by_column)


def is_by_column(problem: Problem) -> bool:
    """Whether the reducts are those of a crisp decision table."""
    return bool(problem.options.decisions) and problem.kind != Kind.FUZZY and problem.table.is_crisp


def decision_numbers(problem: Problem) -> list[int]:
    return problem.table.attribute_numbers(problem.options.decisions)


def granular_matrix(context: Context) -> Array:
    """A Boolean matrix that is true at (a, b) when column a ≤ column b for every object."""
    require_memory(2 * len(context.attributes) ** 2, "The granular matrix", "Use fewer attributes.")
    order = ColumnOrder.of(context)
    matrix = order.above.to_matrix(len(order.above))
    np.fill_diagonal(matrix, True)
    return matrix[np.ix_(order.classes, order.classes)]


def similarity(
    context: Context, attributes: Iterable[str], decisions: Iterable[str] | None = None, *, kind: str | None = None
) -> float:
    """How much of a reduct's work these attributes do. It is 1 when they hold one.

    It is the share of the distinct irreducible columns that they hold. With decisions it is the share of the
    irreducible decision columns that they reproduce or, on a crisp table, of the positive region that they keep.
    """
    _, chosen, measure = _measure(_problem(context, decisions, kind), attributes)
    return measure(chosen)


def significance(
    context: Context,
    attributes: Iterable[str] | None = None,
    decisions: Iterable[str] | None = None,
    *,
    kind: str | None = None,
) -> dict[str, float]:
    """For each condition, how much it changes the similarity of `attributes`, which are all conditions by default.

    For a member that is its inner significance, the loss on removing it; for others the outer, the gain on adding it.
    On a crisp table with decisions, the conditions are columns.
    """
    conditions, chosen, measure = _measure(_problem(context, decisions, kind), attributes)
    now = measure(chosen)
    return {name: abs(measure(chosen ^ 1 << number) - now) for name, number in conditions.items()}


def _problem(context: Context, decisions: Iterable[str] | None, kind: str | None, count: int = MAX_REDUCTS) -> Problem:
    return Problem.of(context, Options(kind=kind, decisions=chosen_decisions(context, decisions), max_reducts=count))


def _measure(problem: Problem, names: Iterable[str] | None) -> tuple[dict[str, int], int, Callable[[int], float]]:
    """The number of each condition, the bit set of those that are named, and the similarity of such a set."""
    table, decided = problem.table, decision_numbers(problem)
    measure: Callable[[int], float]
    if is_by_column(problem):
        by_column = DecisionTable(table, decided)
        conditions = {column.name: place for place, column in enumerate(by_column.columns)}
        known = {
            table.attributes[m]: conditions[column.name] for column in by_column.columns for m in column.attributes
        }
        known, measure = known | conditions, by_column.similarity
    else:
        known = {name: number for number, name in enumerate(table.attributes)}
        conditions = {name: known[name] for name in problem.context.attributes}
        measure = FuzzyDecisionTable(table, decided).similarity if decided else share_held(interchangeable(problem))
    chosen = list(conditions) if names is None else as_list(names)
    if wrong := [name for name in chosen if name not in known]:
        raise unknown("condition" if decided else "attribute", wrong[0], conditions)
    return conditions, bitset({known[name] for name in chosen}), measure

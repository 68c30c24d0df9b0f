"""Reducts: minimal sets of attributes that keep every extent or, given decisions, every decision.

Lin, Li and Zhang: Attribute reductions of fuzzy-crisp concept lattices based on matrix. Pattern Recognition and
Artificial Intelligence 33(1), 2020. Without decisions, the first reduct is that of their algorithm RFAG.
The decision reducts of a crisp table are those of rough sets: see `discernibility.py`.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import chain, islice, product
from operator import or_
from typing import Any, TypeVar

import numpy as np

from fcagraph.analysis.hitting_sets import HittingSets
from fcagraph.analysis.reducts.column_roles import OptionalColumns
from fcagraph.analysis.reducts.discernibility import DecisionTable
from fcagraph.analysis.reducts.fuzzy_decisions import Conflict, FuzzyDecisionTable
from fcagraph.analysis.source_columns import source_columns, warn_of_cut_decisions
from fcagraph.core.bits import Array
from fcagraph.core.bitsets import bitset, full, members
from fcagraph.core.errors import unknown
from fcagraph.core.keywords import as_list, option
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import note, warn
from fcagraph.core.sets import Sets
from fcagraph.core.text import counted, listed, quoted
from fcagraph.model.column_order import ColumnOrder, equal_columns
from fcagraph.model.context import Context, numbered
from fcagraph.model.negations import decoded
from fcagraph.model.options import MAX_REDUCTS, Kind, Options
from fcagraph.model.problem import Problem

ROLES = CORE, OPTIONAL, REDUNDANT, DECISION, UNSETTLED = ("core", "optional", "redundant", "decision", "unsettled")

Reduct = tuple[int, ...]
Found = TypeVar("Found", Reduct, int)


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
    context: Context, decisions: Iterable[str] = (), max_reducts: int = MAX_REDUCTS, *, kind: str | None = None
) -> Reducts:
    """Up to `max_reducts` reducts of the table's lattice of this kind or, given decisions, of those.

    A decision is an attribute or a scaled column. On a crisp table its reducts are sets of columns, shortest first;
    `kind="fuzzy"` asks for those of the fuzzy definition instead.

    >>> reducts(Context.from_dict({"oak": ["broadleaf"], "pine": ["conifer", "needles"]})).names
    (('broadleaf', 'conifer'), ('broadleaf', 'needles'))
    >>> patients = {"ann": ["fever", "sick"], "bob": ["rash", "tall", "sick"], "cy": ["tall"], "di": []}
    >>> reducts(Context.from_dict(patients), "sick").names
    (('fever', 'rash'),)
    """
    warn_of_cut_decisions(context, names := as_list(decisions))
    return reducts_of(_problem(context, names, kind, max_reducts))


def reducts_of(problem: Problem) -> Reducts:
    """The reducts of a problem's table, after `ignore`. Its other constraints do not bear on them."""
    if is_by_column(problem):
        return _column_reducts(problem)
    return _fuzzy_decision_reducts(problem) if problem.options.decisions else _lattice_reducts(problem)


def is_by_column(problem: Problem) -> bool:
    """Whether the reducts are those of a crisp decision table."""
    return bool(problem.options.decisions) and problem.kind != Kind.FUZZY and problem.table.is_crisp


def decision_numbers(problem: Problem) -> list[int]:
    return problem.table.attribute_numbers(problem.options.decisions)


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


def granular_matrix(context: Context) -> Array:
    """A Boolean matrix that is true at (a, b) when column a ≤ column b for every object."""
    require_memory(2 * len(context.attributes) ** 2, "The granular matrix", "Use fewer attributes.")
    order = ColumnOrder.of(context)
    matrix = order.above.to_matrix(len(order.above))
    np.fill_diagonal(matrix, True)
    return matrix[np.ix_(order.classes, order.classes)]


def similarity(
    context: Context, attributes: Iterable[str], decisions: Iterable[str] = (), *, kind: str | None = None
) -> float:
    """How much of a reduct's work these attributes do. It is 1 when they hold one.

    It is the share of the distinct irreducible columns that they hold. With decisions it is the share of the
    irreducible decision columns that they reproduce or, on a crisp table, of the positive region that they keep.
    """
    _, chosen, measure = _measure(_problem(context, decisions, kind), attributes)
    return measure(chosen)


def significance(
    context: Context, attributes: Iterable[str] | None = None, decisions: Iterable[str] = (), *, kind: str | None = None
) -> dict[str, float]:
    """For each condition, how much it changes the similarity of `attributes`, which are all conditions by default.

    For a member that is its inner significance, the loss on removing it; for others the outer, the gain on adding it.
    On a crisp table with decisions, the conditions are columns.
    """
    conditions, chosen, measure = _measure(_problem(context, decisions, kind), attributes)
    now = measure(chosen)
    return {name: abs(measure(chosen ^ 1 << number) - now) for name, number in conditions.items()}


def _problem(context: Context, decisions: Iterable[str], kind: str | None, count: int = MAX_REDUCTS) -> Problem:
    return Problem.of(context, Options(kind=kind, decisions=tuple(as_list(decisions)), max_reducts=count))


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
        measure = FuzzyDecisionTable(table, decided).similarity if decided else _share_held(interchangeable(problem))
    chosen = list(conditions) if names is None else as_list(names)
    if wrong := [name for name in chosen if name not in known]:
        raise unknown("condition" if decided else "attribute", wrong[0], conditions)
    return conditions, bitset({known[name] for name in chosen}), measure


def _share_held(groups: list[list[int]]) -> Callable[[int], float]:
    alone = bitset(group[0] for group in groups if len(group) == 1)
    several = [bitset(group) for group in groups if len(group) > 1]

    def share(chosen: int) -> float:
        held = (chosen & alone).bit_count() + sum(bool(chosen & group) for group in several)
        return held / len(groups) if groups else 1.0

    return share


def _lattice_reducts(problem: Problem) -> Reducts:
    """One attribute from each group, in every way."""
    groups = interchangeable(problem)
    core, choices = [group[0] for group in groups if len(group) == 1], [group for group in groups if len(group) > 1]
    found = (tuple(sorted(chain(core, picked))) for picked in product(*choices))
    sets = _first(found, problem.options.max_reducts)
    return Reducts(problem.table, sets, _roles(problem, core, chain(*choices)), next(found, None) is None, True, ())


def _fuzzy_decision_reducts(problem: Problem) -> Reducts:
    """The paper's greedy reduct, and then the others."""
    table, count = FuzzyDecisionTable(problem.table, decision_numbers(problem)), problem.options.max_reducts
    if table.conflict:
        note(_fuzzy_conflict(problem.table, table.conflict))
    greedy = list(table.greedy_moves())[-1].chosen
    search = HittingSets([demand for demand in table.least_demands if not demand & table.core], table.width)
    others = (reduct for choice in search.in_any_order() if (reduct := choice | table.core) != greedy)
    found = (tuple(members(reduct)) for reduct in chain([greedy], others))
    sets, more = _first(found, count), next(found, None) is not None
    if not (more or search.finished):
        note(f"The search for reducts reached its bound of work after finding {len(sets):,}. There may be more.")
    roles = _roles(problem, members(table.core), members(reduce(or_, table.least_demands, 0)))
    return Reducts(
        problem.table, sets, roles, search.finished, table.conflict is None, tuple(problem.options.decisions)
    )


def _column_reducts(problem: Problem) -> Reducts:
    table, context = DecisionTable(problem.table, decision_numbers(problem)), problem.table

    def attributes(columns: int) -> Reduct:
        return tuple(sorted(m for place in members(columns) for m in table.columns[place].attributes))

    if conflict := table.conflict:
        one, other = (quoted(context.objects[number]) for number in conflict)
        note(
            f"The table is inconsistent: objects {one} and {other} agree on every condition and differ in class. "
            f"The reducts decide as many objects as all the conditions do: {table.positive.sum():,} of "
            f"{len(context.objects):,}."
        )
    found, complete = _shortest(table, problem.options.max_reducts)
    optional, unsettled = reduce(or_, found), 0
    if not complete:
        search = OptionalColumns(table, optional)
        unsettled = 0 if search.settle() else search.open
        optional = full(table.width) & ~search.open
    if unsettled:
        names = listed(table.columns[place].name for place in members(unsettled))
        warn(
            f"The bound of work was reached before {counted(unsettled.bit_count(), 'column')} could be shown to be in "
            f"some reduct or in none: {names}. The role given is `{UNSETTLED}`."
        )
    roles = _roles(problem, attributes(table.core), attributes(optional), attributes(unsettled))
    sets = _first((attributes(choice | table.core) for choice in found), problem.options.max_reducts)
    return Reducts(context, sets, roles, complete, conflict is None, tuple(problem.options.decisions), by_column=True)


def _shortest(table: DecisionTable, count: int) -> tuple[list[int], bool]:
    """What up to `count` reducts hold beyond the core, shortest first, and whether those are all."""
    search = HittingSets([], table.width, table.missed_by, table.missed_steps)
    found = dict.fromkeys(_first(search.shortest_first(), count + 1))
    if not (search.finished or len(found) > count):
        proven = len(found)
        others = (choice for choice in chain([search.greedy()], search.in_any_order()) if choice not in found)
        for choice in islice(others, count + 1 - proven):
            found[choice] = None
        if not search.finished and proven < count:
            first = f"Beyond the first {proven:,}, shorter" if proven else "Shorter"
            note(f"The search for reducts reached its bound of work. {first} ones than those listed may exist.")
    ordered = sorted(found, key=lambda choice: (choice.bit_count(), list(members(choice))))
    return ordered[:count], search.finished and len(found) <= count


def _roles(
    problem: Problem, core: Iterable[int], optional: Iterable[int], unsettled: Iterable[int] = ()
) -> tuple[str, ...]:
    roles = dict.fromkeys(optional, OPTIONAL) | dict.fromkeys(unsettled, UNSETTLED)
    roles |= dict.fromkeys(core, CORE) | dict.fromkeys(decision_numbers(problem), DECISION)
    return tuple(roles.get(m, REDUNDANT) for m in range(len(problem.table.attributes)))


def _fuzzy_conflict(context: Context, conflict: Conflict) -> str:
    decision, name = quoted(context.attributes[conflict.decision]), quoted(context.objects[conflict.object])
    if context.is_crisp:
        proof = f"object {name} lacks decision {decision}, yet has every condition that its objects share"
    else:
        proof = (
            f"object {name} has decision {decision} to degree {conflict.degree:g}, "
            f"and the conditions at or above it give {conflict.least:g}"
        )
    return f"The table is inconsistent: {proof}. The reducts keep the best that the conditions can do."


def _first(found: Iterator[Found], count: int) -> tuple[Found, ...]:
    """The first `count` reducts, unless they outgrow the memory."""
    sets: list[Found] = []
    size = 0
    while batch := list(islice(found, min(1024, count - len(sets)))):
        sets += batch
        size += sum(map(sys.getsizeof, batch))
        cure = f"Give {option('max_reducts', len(sets) // 2)}."
        require_memory(size * 2, f"A list of over {len(sets):,} reducts", cure)
    return tuple(sets)

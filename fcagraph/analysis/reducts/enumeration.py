"""Listing reducts, up to some count, under each of their three definitions."""

import sys
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain, islice, product
from operator import or_
from typing import NamedTuple, TypeVar

from fcagraph.analysis.hitting_sets import HittingSets
from fcagraph.analysis.reducts.column_roles import OptionalColumns
from fcagraph.analysis.reducts.discernibility import DecisionTable
from fcagraph.analysis.reducts.fuzzy_decisions import Conflict, FuzzyDecisionTable
from fcagraph.analysis.source_columns import cure_by_cuts
from fcagraph.core.bitsets import full, members
from fcagraph.core.keywords import option
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import note, warn
from fcagraph.core.text import counted, listed, quoted
from fcagraph.model.context import Context

Reduct = tuple[int, ...]
Item = TypeVar("Item", Reduct, int)


class FoundReducts(NamedTuple):
    """Some reducts, and the attributes that are in all, in some, or not known to be in any."""

    sets: tuple[Reduct, ...]
    complete: bool
    core: Iterable[int]
    optional: Iterable[int]
    unsettled: Iterable[int] = ()
    consistent: bool = True


def lattice_reducts(groups: list[list[int]], count: int) -> FoundReducts:
    """One attribute from each group, in every way."""
    core, choices = [group[0] for group in groups if len(group) == 1], [group for group in groups if len(group) > 1]
    found = (tuple(sorted(chain(core, picked))) for picked in product(*choices))
    sets = _first(found, count)
    return FoundReducts(sets, next(found, None) is None, core, chain(*choices))


def fuzzy_decision_reducts(table: FuzzyDecisionTable, count: int) -> FoundReducts:
    """The paper's greedy reduct, and then the others."""
    if table.conflict:
        note(_fuzzy_conflict(table.context, table.conflict))
    greedy = list(table.greedy_moves())[-1].chosen
    search = HittingSets([demand for demand in table.least_demands if not demand & table.core], table.width)
    others = (reduct for choice in search.in_any_order() if (reduct := choice | table.core) != greedy)
    found = (tuple(members(reduct)) for reduct in chain([greedy], others))
    sets, more = _first(found, count), next(found, None) is not None
    if not (more or search.finished):
        note(f"The search for reducts reached its bound of work after finding {len(sets):,}. There may be more.")
    optional = members(reduce(or_, table.least_demands, 0))
    return FoundReducts(sets, search.finished, members(table.core), optional, consistent=table.conflict is None)


def column_reducts(table: DecisionTable, count: int) -> FoundReducts:
    """Those of rough sets, shortest first."""
    context = table.context

    def attributes(columns: int) -> Reduct:
        return tuple(sorted(m for place in members(columns) for m in table.columns[place].attributes))

    if conflict := table.conflict:
        one, other = (quoted(context.objects[number]) for number in conflict)
        note(
            f"The table is inconsistent: objects {one} and {other} agree on every condition and differ in class. "
            f"The reducts decide as many objects as all the conditions do: {table.positive.sum():,} of "
            f"{len(context.objects):,}.{cure_by_cuts(table.columns)}"
        )
    found, complete = _shortest(table, count)
    optional, unsettled = reduce(or_, found), 0
    if not complete:
        search = OptionalColumns(table, optional)
        unsettled = 0 if search.settle() else search.open
        optional = full(table.width) & ~search.open
    if unsettled:
        names = listed(table.columns[place].name for place in members(unsettled))
        warn(
            f"The bound of work was reached before {counted(unsettled.bit_count(), 'column')} could be shown to be in "
            f"some reduct or in none: {names}. The role given is `unsettled`."
        )
    sets = _first((attributes(choice | table.core) for choice in found), count)
    return FoundReducts(
        sets, complete, attributes(table.core), attributes(optional), attributes(unsettled), conflict is None
    )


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


def _first(found: Iterator[Item], count: int) -> tuple[Item, ...]:
    """The first `count` reducts, unless they outgrow the memory."""
    sets: list[Item] = []
    size = 0
    while batch := list(islice(found, min(1024, count - len(sets)))):
        sets += batch
        size += sum(map(sys.getsizeof, batch))
        cure = f"Give {option('max_reducts', len(sets) // 2)}."
        require_memory(size * 2, f"A list of over {len(sets):,} reducts", cure)
    return tuple(sets)

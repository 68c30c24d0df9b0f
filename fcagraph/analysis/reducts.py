"""Reducts: minimal sets of attributes that keep every extent or, given decisions, every decision.

Lin, Li and Zhang: Attribute reductions of fuzzy-crisp concept lattices based on matrix. Pattern Recognition and
Artificial Intelligence 33(1), 2020. Without decisions, the first reduct is that of their algorithm RFAG.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import chain, islice, product
from operator import or_

import numpy as np

from fcagraph.analysis.decisions import Conflict, DecisionTable
from fcagraph.analysis.hitting import hitting_sets
from fcagraph.core.bits import Array
from fcagraph.core.bitsets import bitset, members
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import note
from fcagraph.core.sets import Sets
from fcagraph.model.column_order import ColumnOrder
from fcagraph.model.context import Context
from fcagraph.model.options import MAX_REDUCTS, Options

__all__ = ["ROLES", "Reducts", "granular_matrix", "reducts", "significance", "similarity"]

ROLES = CORE, OPTIONAL, REDUNDANT, DECISION = ("core", "optional", "redundant", "decision")

Reduct = tuple[int, ...]


@dataclass(frozen=True, repr=False)
class Reducts:
    """Some or all of a table's reducts, and the role of each attribute in all of them."""

    context: Context
    sets: tuple[Reduct, ...]
    """The attribute numbers of each reduct. With decisions, the paper's greedy one is first."""
    roles: tuple[str, ...]
    """For each attribute: `core` (in every reduct), `optional` (in some), `redundant` (in none) or `decision`."""
    complete: bool
    """Whether `sets` has every reduct."""
    consistent: bool
    """Whether the conditions reproduce every decision. True if there are no decisions."""
    decisions: tuple[str, ...]

    @property
    def names(self) -> tuple[tuple[str, ...], ...]:
        """The attribute names of each reduct."""
        return tuple(tuple(map(self.context.attributes.__getitem__, reduct)) for reduct in self.sets)

    @property
    def core(self) -> tuple[str, ...]:
        """The attributes that are in every reduct."""
        return tuple(name for name, role in zip(self.context.attributes, self.roles, strict=True) if role == CORE)

    def __repr__(self) -> str:
        count = f"{'all' if self.complete else 'the first'} {len(self.sets):,}"
        return f"<Reducts: {count}, with a core of {len(self.core):,}{'' if self.consistent else ', inconsistent'}>"


def reducts(context: Context, decisions: Iterable[str] = (), max_reducts: int = MAX_REDUCTS) -> Reducts:
    """The first `max_reducts` reducts of a crisp or fuzzy table.

    >>> reducts(Context.from_dict({"oak": ["broadleaf"], "pine": ["conifer", "needles"]})).names
    (('broadleaf', 'conifer'), ('broadleaf', 'needles'))
    """
    Options(max_reducts=max_reducts)
    numbers = sorted(set(context.attribute_numbers(decisions)))
    conflict = None
    if numbers:
        table = DecisionTable(context, numbers)
        found, roles, conflict = _decision_reducts(table), _decision_roles(table), table.conflict
    else:
        order = ColumnOrder.of(context)
        found, roles = _plain_reducts(order), _plain_roles(order)
    if conflict:
        note(describe_conflict(context, conflict))
    sets = _first(found, max_reducts)
    names = tuple(context.attributes[number] for number in numbers)
    return Reducts(context, sets, roles, next(found, None) is None, conflict is None, names)


def granular_matrix(context: Context) -> Array:
    """A Boolean matrix that is true at (a, b) when column a ≤ column b for every object."""
    require_memory(2 * len(context.attributes) ** 2, "The granular matrix", "Use fewer attributes.")
    order = ColumnOrder.of(context)
    matrix = order.above.to_matrix(len(order.above))
    np.fill_diagonal(matrix, True)
    return matrix[np.ix_(order.classes, order.classes)]


def similarity(context: Context, attributes: Iterable[str], decisions: Iterable[str] = ()) -> float:
    """The share of the distinct irreducible columns that these attributes hold.

    With decisions, the share of the irreducible decision columns that they reproduce. It is 1 when they hold a reduct.
    """
    return similarity_measure(context, decisions)(bitset(set(context.attribute_numbers(attributes))))


def significance(
    context: Context, attributes: Iterable[str] | None = None, decisions: Iterable[str] = ()
) -> dict[str, float]:
    """For each condition, how much it changes the similarity of `attributes`, which are all conditions by default.

    For a member that is its inner significance, the loss on removing it; for others the outer, the gain on adding it.
    """
    decided = set(context.attribute_numbers(decisions))
    conditions = [m for m in range(len(context.attributes)) if m not in decided]
    chosen = bitset(conditions if attributes is None else set(context.attribute_numbers(attributes)))
    measure = similarity_measure(context, [context.attributes[m] for m in decided])
    return {context.attributes[m]: measure(chosen | 1 << m) - measure(chosen & ~(1 << m)) for m in conditions}


def similarity_measure(context: Context, decisions: Iterable[str] = ()) -> Callable[[int], float]:
    """`similarity` as a function of a bit set of attribute numbers."""
    if numbers := sorted(set(context.attribute_numbers(decisions))):
        return DecisionTable(context, numbers).similarity
    order = ColumnOrder.of(context)
    size, count = len(context.attributes) // 8 + 1, int(order.irreducible.sum())

    def share(chosen: int) -> float:
        marks = np.unpackbits(np.frombuffer(chosen.to_bytes(size, "little"), np.uint8), bitorder="little")
        held = np.zeros(len(order.above), bool)
        held[order.classes[marks[: len(order.classes)].view(bool)]] = True
        return int(np.count_nonzero(held & order.irreducible)) / count if count else 1.0

    return share


def describe_conflict(context: Context, conflict: Conflict) -> str:
    decision, name = context.attributes[conflict.decision], context.objects[conflict.object]
    if context.is_crisp:
        proof = f'object "{name}" lacks decision "{decision}", yet has every condition that its objects share'
    else:
        proof = (
            f'object "{name}" has decision "{decision}" to degree {conflict.degree:g}, '
            f"and the conditions at or above it give {conflict.least:g}"
        )
    return f"The table is inconsistent: {proof}. The reducts keep the best that the conditions can do."


def _first(found: Iterator[Reduct], count: int) -> tuple[Reduct, ...]:
    """The first `count` reducts, unless they outgrow the memory."""
    sets: list[Reduct] = []
    size = 0
    while batch := list(islice(found, min(1024, count - len(sets)))):
        sets += batch
        size += sum(map(len, batch)) * 8 + len(batch) * 56
        require_memory(size * 2, f"A list of over {len(sets):,} reducts", f"Give --max-reducts {len(sets) // 2}.")
    return tuple(sets)


def _plain_reducts(order: ColumnOrder) -> Iterator[Reduct]:
    """One attribute from each class of equal irreducible columns, in every way."""
    classes = Sets.from_pairs(order.classes, np.arange(len(order.classes)), len(order.above))
    choices = list(classes.take(np.flatnonzero(order.irreducible)))
    core = [equals[0] for equals in choices if len(equals) == 1]
    return (tuple(sorted(chain(core, picked))) for picked in product(*(c for c in choices if len(c) > 1)))


def _plain_roles(order: ColumnOrder) -> tuple[str, ...]:
    places = np.where(order.irreducible, np.bincount(order.classes) > 1, ROLES.index(REDUNDANT))
    return tuple(ROLES[place] for place in places[order.classes].tolist())


def _decision_reducts(table: DecisionTable) -> Iterator[Reduct]:
    greedy = list(table.greedy_steps())[-1].chosen
    choices = hitting_sets([demand for demand in table.least_demands if not demand & table.core], table.width)
    others = (reduct for choice in choices if (reduct := choice | table.core) != greedy)
    return (tuple(members(reduct)) for reduct in chain([greedy], others))


def _decision_roles(table: DecisionTable) -> tuple[str, ...]:
    roles = dict.fromkeys(members(reduce(or_, table.least_demands, 0)), OPTIONAL)
    roles |= dict.fromkeys(members(table.core), CORE) | dict.fromkeys(table.decisions, DECISION)
    return tuple(roles.get(m, REDUNDANT) for m in range(table.width))

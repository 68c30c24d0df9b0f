"""The canonical basis (Guigues and Duquenne, 1986): the fewest implications from which all valid ones follow."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import comb
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from fcagraph.analysis.background import beyond_background
from fcagraph.analysis.implication_set import Background, ImplicationSet, known_from
from fcagraph.analysis.implications.pseudo_intents import TooMany, check_size, cure, search
from fcagraph.analysis.listing import Listing
from fcagraph.analysis.statements import Statement, columns_named, require_negations, require_plain_extents, sides
from fcagraph.core.arrow import numbers
from fcagraph.core.bits import Array
from fcagraph.core.errors import LimitError, unknown
from fcagraph.core.intersections import intersections
from fcagraph.core.keywords import keywords_of, option
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import progress
from fcagraph.core.sets import Sets, from_arrow
from fcagraph.core.text import counted
from fcagraph.mining.limits import fitting_support
from fcagraph.model.context import Context
from fcagraph.model.kinds import rows_of
from fcagraph.model.negations import columns_of, decoded, name_lists
from fcagraph.model.options import Kind, Options, TableKeywords
from fcagraph.model.problem import Problem

_TRIAL_IMPLICATIONS, _TRIAL_CONCEPTS = 20_000, 100_000  # A suggestion is tried out, so it has to be quick to try.


class BasisKeywords(TableKeywords, total=False):
    """The keywords of `Options` that bear on the canonical basis."""

    min_support: int | float | str
    max_implications: int
    max_concepts: int


@dataclass(frozen=True, kw_only=True)
class Implication(Statement):
    """Every object that has the premise has the conclusion."""

    id: int
    support: int
    """The number of objects that have the premise."""


@dataclass(frozen=True, repr=False, eq=False)
class Implications(Listing[Implication]):
    """A basis. Ids run from 0 by falling support, then by the premise's size and columns."""

    premises: Sets
    """Columns, as in `Lattice.intents`."""
    conclusions: Sets
    """All that each premise implies, without the premise itself."""
    supports: Array
    attributes: tuple[str, ...]
    kind: Kind

    def __len__(self) -> int:
        return len(self.supports)

    def at(self, place: int) -> Implication:
        named = sides(self.attributes, self.premises[place].tolist(), self.conclusions[place].tolist())
        return Implication(id=place, support=self.supports.item(place), **named)

    def leading_to(self, attribute: str, negated: bool = False) -> list[Implication]:
        """Those that conclude an attribute or its negation, less those of support 0, which conclude everything."""
        require_negations(self.kind, negated)
        if attribute not in self.attributes:
            raise unknown("attribute", attribute, self.attributes)
        number = [self.attributes.index(attribute)]
        column = columns_of([], number, self.attributes) if negated else number
        return [self[id] for id in np.flatnonzero(self.conclusions.holding(column) & (self.supports > 0)).tolist()]

    def implies(self, implication: Statement | str) -> bool:
        """Whether an implication, such as "a, b -> c", follows from these."""
        return ImplicationSet(self).implies(implication)

    def to_arrow(self) -> Any:
        names = name_lists(self.attributes, self.kind, premise=self.premises, conclusion=self.conclusions)
        return pa.table({"id": numbers(np.arange(len(self))), "support": numbers(self.supports)} | names)

    def __repr__(self) -> str:
        return f"<Implications: {len(self):,}>"


@keywords_of(Options)
def implications(context: Context, *, background: Background = (), **options: Unpack[BasisKeywords]) -> Implications:
    """The canonical basis of a context, less what follows from the `background` implications, or a file of them.

    >>> trees = Context.from_dict({"oak": ["broadleaf", "sheds"], "pine": ["conifer"], "larch": ["conifer", "sheds"]})
    >>> [str(implication) for implication in implications(trees, min_support=1)]
    ['broadleaf → sheds']
    """
    return canonical_basis(Problem.of(context, Options(**options)), background)


@keywords_of(Options)
def follows_from(
    context: Context, attributes: Iterable[str] = (), without: Iterable[str] = (), **options: Unpack[TableKeywords]
) -> list[dict[str, Any]]:
    """A row for each attribute, or negation, that these imply. Its support counts the objects that fit them.

    `without` names negated attributes.
    """
    problem = Problem.of(context, Options(**options))
    require_plain_extents(problem.kind, "implications")
    names, rows = problem.table.attributes, rows_of(problem.table, problem.kind)
    given = columns_named(problem.table, problem.kind, attributes, without)
    extent = rows.sets.take(np.flatnonzero(rows.sets.holding(given)))
    common = np.flatnonzero(np.bincount(extent.members, minlength=rows.width) == len(extent))
    places, negated = decoded(np.setdiff1d(common, np.array(given, int)), names)
    implied = zip(places.tolist(), negated.tolist(), strict=True)
    return [{"attribute": names[m], "negated": lacked, "support": len(extent)} for m, lacked in implied]


def canonical_basis(problem: Problem, background: Background = ()) -> Implications:
    """The implications of the canonical basis that have at least the problem's support.

    They are those of the table after `ignore`, with its decision attributes. `require`, `max_layer` and `aoc` choose
    concepts, and change nothing here.
    """
    require_plain_extents(problem.kind, "implications")
    known = known_from(background)
    rows, _, width = rows_of(problem.table, problem.kind) if problem.options.decisions else problem.rows
    premises, conclusions, supports = _within_limits(rows, width, problem)
    order = _sorted(premises)
    order = order[np.lexsort((premises.sizes[order], -supports[order]))]
    premises, conclusions, supports = premises.take(order), conclusions.take(order), supports[order]
    if known:
        premises, conclusions, kept = beyond_background(premises, conclusions, problem.table, problem.kind, known)
        supports = supports[kept]
    return Implications(premises, conclusions, supports, problem.table.attributes, problem.kind)


def _within_limits(rows: Sets, width: int, problem: Problem) -> tuple[Sets, Sets, Array]:
    """The basis, or an error that names a support under which it fits."""
    given = problem.options
    try:
        return _basis(rows, width, problem.min_support, given)
    except TooMany as stop:
        reason = str(stop)
    progress("Looking for a support that fits")
    most = min(given.max_implications, _TRIAL_IMPLICATIONS), min(given.max_concepts, _TRIAL_CONCEPTS)
    trial = replace(given, max_implications=most[0], max_concepts=most[1])

    def count(support: int) -> int | None:
        try:
            return len(_basis(rows, width, support, trial)[2])
        except TooMany:
            return None

    support, size = fitting_support(count, problem.min_support, len(rows))
    fit = f"It fits with {option('min_support', support)} ({counted(size, 'implication')})."
    raise LimitError(f"{reason} {fit if size else cure()}")


def _basis(rows: Sets, width: int, min_support: int, options: Options) -> tuple[Sets, Sets, Array]:
    """The search sees rare columns first. It is spared those of every row, which the empty premise implies."""
    counts = np.bincount(rows.members, minlength=width)
    by_count = np.argsort(counts, kind="stable").astype(np.int32)
    frequent = by_count[counts[by_count] >= min_support]
    searched, universal = frequent[counts[frequent] < len(rows)], frequent[counts[frequent] == len(rows)]
    narrowed = _renumbered(rows, searched, width)
    if min_support == 0:
        check_size(_exclusions(narrowed, len(searched), options.max_implications), options)
    premises, conclusions, supports = search(narrowed, len(searched), min_support, options)
    check_size(len(supports) + (len(universal) > 0), options)
    require_memory(32 * int(np.sum(supports == 0) * width + len(supports) * len(universal)), "The basis", cure())
    conclusions = _with_impossible(conclusions, premises, supports == 0, len(searched))
    premises, conclusions = _restored(premises, searched, universal), _restored(conclusions, searched, universal[:0])
    if len(universal) == 0:
        return premises, conclusions, supports
    return (
        Sets.joined([premises, Sets.of([[]])]),
        Sets.joined([conclusions, Sets.of([universal.tolist()])]),
        np.append(supports, np.int32(len(rows))),
    )


def _exclusions(rows: Sets, width: int, limit: int) -> int:
    """Two columns that each imply nothing, and never meet, are a pseudo-intent. A wide sparse table has millions.

    This is a lower bound on their number, and 0 if that cannot pass the limit.
    """
    meetings = int(np.sum(rows.sizes * (rows.sizes - 1) // 2))
    if width < 3 or comb(width, 2) - meetings <= limit:
        return 0
    columns = rows.transposed(width)
    alone = intersections(rows, width, columns.take(np.flatnonzero(columns.sizes))).sizes == 1
    return comb(int(alone.sum()), 2) - meetings


def _renumbered(rows: Sets, columns: Array, width: int) -> Sets:
    """The rows within these columns, numbered by their places. Sorting them puts an extent into few words."""
    places = np.full(width, -1, np.int32)
    places[columns] = np.arange(len(columns))
    rows = rows.where(places[rows.members] >= 0)
    rows = Sets.from_pairs(rows.owners, places[rows.members], len(rows))
    return rows.take(_sorted(rows))


def _restored(sets: Sets, columns: Array, universal: Array) -> Sets:
    """The sets with the table's own numbers, each joined by the `universal` columns."""
    owners = np.concatenate([sets.owners, np.arange(len(sets), dtype=np.int32).repeat(len(universal))])
    return Sets.from_pairs(owners, np.concatenate([columns[sets.members], np.tile(universal, len(sets))]), len(sets))


def _with_impossible(conclusions: Sets, premises: Sets, impossible: Array, width: int) -> Sets:
    """A premise that no object has implies every other column."""
    rest = Sets.from_matrix(~premises.take(np.flatnonzero(impossible)).to_matrix(width))
    places = np.where(impossible, len(conclusions) + np.cumsum(impossible) - 1, np.arange(len(conclusions)))
    return Sets.joined([conclusions, rest]).take(places)


def _sorted(sets: Sets) -> Array:
    """The order of the sets as words in a dictionary."""
    import pyarrow.compute as pc

    big_endian = Sets(sets.offsets, sets.members.astype(">i4").view(np.int32))
    return from_arrow(pc.sort_indices(big_endian.to_bytes())).astype(np.int64)

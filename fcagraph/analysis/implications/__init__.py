"""The canonical basis (Guigues and Duquenne, 1986): the fewest implications from which all valid ones follow."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from fcagraph.analysis.implications.basis import ordered_basis
from fcagraph.analysis.inference.background import beyond_background
from fcagraph.analysis.inference.implication_set import Background, ImplicationSet, known_from
from fcagraph.analysis.listing import Listing
from fcagraph.analysis.requirements import require_negations, require_plain_extents
from fcagraph.analysis.statements import Statement, columns_named, sides
from fcagraph.core.arrow import numbers
from fcagraph.core.bits import Array
from fcagraph.core.errors import unknown
from fcagraph.core.keywords import keywords_of
from fcagraph.core.sets import Sets
from fcagraph.model.context import Context
from fcagraph.model.kinds import rows_of
from fcagraph.model.negations import columns_of, decoded, name_lists
from fcagraph.model.options import Kind, MiningKeywords, Options
from fcagraph.model.problem import Problem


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
def implications(context: Context, *, background: Background = (), **options: Unpack[MiningKeywords]) -> Implications:
    """The canonical basis of a context, less what follows from the `background` implications, or a file of them.

    The other keywords are those of `mine`. Those that only choose concepts change nothing.

    >>> trees = Context.from_dict({"oak": ["broadleaf", "sheds"], "pine": ["conifer"], "larch": ["conifer", "sheds"]})
    >>> [str(implication) for implication in implications(trees, min_support=1)]
    ['broadleaf → sheds']
    """
    return canonical_basis(Problem.of(context, Options(**options)), background)


@keywords_of(Options)
def follows_from(
    context: Context, attributes: Iterable[str] = (), without: Iterable[str] = (), **options: Unpack[MiningKeywords]
) -> list[dict[str, Any]]:
    """A row for each attribute, or negation, that these imply. Its support counts the objects that fit them.

    `without` names negated attributes. Of the keywords of `mine`, only `kind` and `ignore` bear on the answer.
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
    premises, conclusions, supports = ordered_basis(rows, width, problem)
    if known:
        premises, conclusions, kept = beyond_background(premises, conclusions, problem.table, problem.kind, known)
        supports = supports[kept]
    return Implications(premises, conclusions, supports, problem.table.attributes, problem.kind)

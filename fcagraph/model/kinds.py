"""Every kind of lattice is the family of intersections of some rows. This module gives each kind's rows."""

from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import option
from fcagraph.core.memory import require_memory
from fcagraph.core.sets import Sets
from fcagraph.model import negations
from fcagraph.model.context import Context
from fcagraph.model.options import Kind


class Rows(NamedTuple):
    """Sets of columns. A column is an attribute or, for the object three-way kind, its negation (see `negations`)."""

    sets: Sets
    weights: Array
    """What each row adds to the support of a concept whose intent it holds (int32)."""
    width: int
    """The number of columns."""


def kind_of(context: Context, kind: str | None) -> Kind:
    """The kind asked for, if it suits the table, or else the table's own."""
    if context.is_crisp:
        return Kind(kind or Kind.CLASSIC)
    if kind not in (None, Kind.FUZZY):
        raise OptionError(
            f"{option('kind', kind)} needs marks, and this table has degrees. "
            f"Use {option('kind', Kind.FUZZY)}, or {option('scale', 'auto')}."
        )
    return Kind.FUZZY


def rows_of(context: Context, kind: Kind) -> Rows:
    """The rows whose intersections are the intents of this kind."""
    count, width = len(context.objects), len(context.attributes)
    ones = np.ones(count, np.int32)
    if kind in (Kind.OBJECT_THREE_WAY, Kind.ATTRIBUTE_THREE_WAY):
        require_memory(
            count * width * 24,
            "The table with its negations",
            f"Use fewer attributes, or {option('kind', Kind.CLASSIC)}.",
        )
        has = context.to_array()
        if kind == Kind.OBJECT_THREE_WAY:
            return Rows(Sets.from_matrix(both := negations.beside_negations(has)), ones, both.shape[1])
        return Rows(Sets.from_matrix(np.vstack([has, ~has])), np.concatenate([ones, 0 * ones]), width)
    if context.degrees is None:
        return Rows(context.rows, ones, width)
    cuts = _higher_cuts(context.rows, context.degrees)
    return Rows(Sets.joined([context.rows, cuts]), np.concatenate([ones, np.zeros(len(cuts), np.int32)]), width)


def object_intents(context: Context, kind: Kind) -> Sets:
    """For each object, the intent of its object concept."""
    if context.degrees is not None:
        return context.rows.where(context.degrees == 1)
    return rows_of(context, kind).sets if kind == Kind.OBJECT_THREE_WAY else context.rows


def _higher_cuts(rows: Sets, degrees: Array) -> Sets:
    """For each object and each of its degrees, the attributes that it has to a higher one.

    With the object's whole row, these are its cuts at each positive degree and at 1.
    """
    values, levels = np.unique(degrees, return_inverse=True)
    below_one = degrees < 1
    owners, floors = np.divmod(
        np.unique(rows.owners[below_one] * np.int64(len(values)) + levels[below_one]), len(values)
    )
    require_memory(int(rows.sizes[owners].sum()) * 32, "Cutting the table at every degree", "Round the degrees.")
    repeated = Sets(rows.offsets, np.arange(len(degrees), dtype=np.int32)).take(owners)
    cells = repeated.where(levels[repeated.members] > np.repeat(floors, repeated.sizes))
    return Sets(cells.offsets, rows.members[cells.members])

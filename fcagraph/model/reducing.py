"""Clarifying and reducing (Ganter and Wille, Formal Concept Analysis, section 1.2).

Both keep the lattice of a fuzzy table too, where a row or column is reducible if it is the minimum of others.
"""

from itertools import compress

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.notes import note
from fcagraph.core.text import counted, listed, quoted
from fcagraph.model.column_order import ColumnOrder, equal_columns, first_of_each
from fcagraph.model.editing import AnyContext, only_attributes, only_objects
from fcagraph.model.incidence import Incidence

_MOST_NAMED = 5


def clarified(context: AnyContext) -> AnyContext:
    objects = _first_of_equals(context.transpose(), "object")
    return only_objects(only_attributes(context, _first_of_equals(context, "attribute")), objects)


def reduced(context: AnyContext) -> AnyContext:
    narrowed = only_attributes(context, _irreducible(context, "attribute"))
    return only_objects(narrowed, _irreducible(narrowed.transpose(), "object"))


def _first_of_equals(context: Incidence, what: str) -> Array:
    classes, first = equal_columns(context)
    _note_repeated(context, classes, what)
    return first


def _irreducible(context: Incidence, what: str) -> Array:
    """Marks the first of each class of equal irreducible columns."""
    order = ColumnOrder.of(context)
    _note_repeated(context, order.classes, what)
    if gone := list(compress(order.distinct.attributes, (~order.irreducible).tolist())):
        note(f"Left out {counted(len(gone), what)} as reducible: {listed(gone)}.")
    return first_of_each(order.classes) & order.irreducible[order.classes]


def _note_repeated(context: Incidence, classes: Array, what: str) -> None:
    names, first = context.attributes, first_of_each(classes)
    if len(repeated := np.flatnonzero(~first)):
        originals = np.flatnonzero(first)[classes]
        pairs = ", ".join(f"{quoted(names[m])} = {quoted(names[originals[m]])}" for m in repeated[:_MOST_NAMED])
        more = ", …" if len(repeated) > _MOST_NAMED else ""
        note(f"Left out {counted(len(repeated), what)} as equal to an earlier one: {pairs}{more}.")

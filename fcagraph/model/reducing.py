"""Clarifying and reducing (Ganter and Wille, Formal Concept Analysis, section 1.2).

Both keep the lattice of a fuzzy table too, where a row or column is reducible if it is the minimum of others.
"""

from itertools import compress

from fcagraph.core.bits import Array
from fcagraph.core.notes import note
from fcagraph.core.text import counted, listed
from fcagraph.model.column_order import ColumnOrder, equal_columns, first_of_each
from fcagraph.model.editing import AnyContext, only_attributes, only_objects
from fcagraph.model.incidence import Incidence


def clarified(context: AnyContext) -> AnyContext:
    _, attributes = equal_columns(context)
    _, objects = equal_columns(context.transpose())
    return _only(context, objects, attributes, "equal to an earlier one")


def reduced(context: AnyContext) -> AnyContext:
    attributes = _irreducible(context)
    objects = _irreducible(only_attributes(context, attributes).transpose())
    return _only(context, objects, attributes, "reducible or repeated")


def _irreducible(context: Incidence) -> Array:
    """Marks the first of each class of equal irreducible columns."""
    order = ColumnOrder.of(context)
    return first_of_each(order.classes) & order.irreducible[order.classes]


def _only(context: AnyContext, objects: Array, attributes: Array, reason: str) -> AnyContext:
    for what, names, kept in ("object", context.objects, objects), ("attribute", context.attributes, attributes):
        if gone := list(compress(names, (~kept).tolist())):
            note(f"Left out {counted(len(gone), what)} as {reason}: {listed(gone)}.")
    return only_objects(only_attributes(context, attributes), objects)

"""How negations are numbered. No other module knows.

The engine's *columns* are the attributes' numbers and, for the object three-way kind, their negations after them.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from fcagraph.core.arrow import named, texts
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets
from fcagraph.model.options import Kind

Names = tuple[str, ...]


def columns_of(had: Iterable[int], lacked: Iterable[int], attributes: Sequence[str]) -> list[int]:
    """The columns of some attributes' numbers, and of the negations of others."""
    return [*had, *(number + len(attributes) for number in lacked)]


def with_negations(had: Sets, lacked: Sets, attributes: Sequence[str]) -> Sets:
    """The same for many sets at once. `split` is its inverse."""
    columns = np.concatenate([had.members, lacked.members + len(attributes)])
    return Sets.from_pairs(np.concatenate([had.owners, lacked.owners]), columns, len(had))


def beside_negations(has: Array) -> Array:
    """A Boolean matrix of objects and attributes as one of objects and columns."""
    return np.hstack([has, ~has])


def split(sets: Sets, attributes: Sequence[str]) -> tuple[Sets, Sets]:
    """Sets of columns as two lists of sets of attributes' numbers: those that are had, and those that are negated."""
    negated = sets.members >= len(attributes)
    if not negated.any():
        return sets, Sets(np.zeros_like(sets.offsets), sets.members[:0])
    lacked = sets.where(negated)
    return sets.where(~negated), Sets(lacked.offsets, lacked.members - len(attributes))


def decoded(columns: Array, attributes: Sequence[str]) -> tuple[Array, Array]:
    """For each column, its attribute's number and whether it is that attribute's negation."""
    negated = columns >= len(attributes)
    return columns - negated * len(attributes), negated


def names_of(columns: Sequence[int], attributes: Sequence[str]) -> tuple[Names, Names]:
    """The names of the attributes that some columns have, and of those that they negate."""
    count = len(attributes)
    had, lacked = [attributes[m] for m in columns if m < count], [attributes[m - count] for m in columns if m >= count]
    return tuple(had), tuple(lacked)


def signed(had: Iterable[str], lacked: Iterable[str]) -> list[str]:
    """Names as people read them, with ¬ before a negated one. Given all attributes twice, it names every column."""
    return [*had, *(f"¬{name}" for name in lacked)]


def name_lists(attributes: Sequence[str], kind: str, **sides: Sets) -> dict[str, Any]:
    """Sets of columns as Arrow lists of names. For the object three-way kind each has a `negative_` twin."""
    names, lists = texts(attributes), {}
    for key, sets in sides.items():
        had, lacked = split(sets, attributes)
        lists[key] = named(had, names)
        if kind == Kind.OBJECT_THREE_WAY:
            lists[f"negative_{key}"] = named(lacked, names)
    return lists

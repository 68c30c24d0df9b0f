"""`Incidence`: the triple (G, M, I) and its two derivations. `Context` adds reading, the operations and printing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError, NotFoundError, unknown
from fcagraph.core.keywords import as_list
from fcagraph.core.sets import Sets
from fcagraph.core.text import quoted
from fcagraph.model.reading import Reading
from fcagraph.model.scales import Scale

Name = str | int
"""A number stands for the name that was made from it."""
Names = Iterable[Name] | Name
GradedNames = Mapping[Any, float] | Names


@dataclass(frozen=True, eq=False, repr=False)
class Incidence:
    """Objects, attributes, and which has which, to what degree. The operations of a `Context` are written over this."""

    objects: tuple[str, ...]
    attributes: tuple[str, ...]
    rows: Sets
    """For each object, the numbers of the attributes that it has to a degree above 0."""
    degrees: Array | None = None
    """The degree of each entry of `rows.members`; None on a crisp context."""
    scales: tuple[Scale, ...] = ()
    """How the columns of a many-valued table became attributes, as plain JSON values."""
    reading: Reading = field(default_factory=Reading)
    """The options that it was read with, under which further rows are read."""

    def __post_init__(self) -> None:
        if self.degrees is not None and (self.degrees == 1).all():
            object.__setattr__(self, "degrees", None)

    @property
    def is_crisp(self) -> bool:
        return self.degrees is None

    @property
    def crosses(self) -> int:
        """The number of cells with a degree above 0."""
        return len(self.rows.members)

    @cached_property
    def columns(self) -> Sets:
        """For each attribute, the numbers of the objects that have it to a degree above 0."""
        return self.rows.transposed(len(self.attributes))

    @cached_property
    def column_degrees(self) -> Array:
        """The degree of each entry of `columns.members`."""
        if self.degrees is None:
            return np.ones(self.crosses)
        return self.degrees[np.argsort(self.rows.members, kind="stable")]

    @cached_property
    def _attribute_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.attributes)}

    @cached_property
    def _object_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.objects)}

    def attribute_numbers(self, names: Names) -> list[int]:
        """The place of each name among the attributes."""
        return _numbers("attribute", names, self._attribute_numbers, ("object", self.objects))

    def object_numbers(self, names: Names) -> list[int]:
        """The place of each name among the objects."""
        return _numbers("object", names, self._object_numbers, ("attribute", self.attributes))

    def holders(self, attributes: Iterable[int]) -> tuple[Array, Array]:
        """The objects that have all of these attributes, and the least degree to which each has them."""
        starts = self.columns.offsets
        rarest_first = sorted(attributes, key=lambda attribute: starts[attribute + 1] - starts[attribute])
        objects = self.columns[rarest_first[0]] if rarest_first else np.arange(len(self.objects))
        least = np.ones(len(objects))
        for attribute in rarest_first if len(objects) else ():
            column = self.columns[attribute]
            places = column.searchsorted(objects)
            held = column.take(places, mode="clip") == objects
            objects, least = objects[held], least[held]
            if self.degrees is not None:
                least = np.minimum(least, self.column_degrees[starts[attribute] + places[held]])
        return objects, least

    def shared_degrees(self, attributes: Iterable[int]) -> Array:
        """For each object, the least degree to which it has these attributes; 1 if there are none."""
        objects, least = self.holders(attributes)
        degrees = np.zeros(len(self.objects))
        degrees[objects] = least
        return degrees

    def extent(self, attributes: Names) -> tuple[str, ...]:
        """The objects that have all of these attributes, to a degree above 0."""
        return tuple(self.objects[g] for g in self.holders(self.attribute_numbers(attributes))[0].tolist())

    def fuzzy_extent(self, attributes: Names) -> dict[str, float]:
        """The same objects, each with the least degree to which it has the attributes."""
        objects, degrees = self.holders(self.attribute_numbers(attributes))
        return dict(zip([self.objects[g] for g in objects.tolist()], degrees.tolist(), strict=True))

    def membership(self, objects: GradedNames) -> Array:
        """For each object, the degree to which it is in a set of names, or in a mapping from names to degrees."""
        wanted = graded(objects)
        degrees = np.zeros(len(self.objects))
        for row, (name, degree) in zip(self.object_numbers(wanted), wanted.items(), strict=True):
            degrees[row] = checked_degree(degree, f"Object {quoted(name)}")
        return degrees

    def intent(self, objects: GradedNames) -> tuple[str, ...]:
        """The attributes that all of these objects have: fully or, given a mapping, each to at least its degree."""
        least = self.membership(objects)
        chosen = np.flatnonzero(least)
        cells = self.rows.take(chosen)
        members = cells.members
        if self.degrees is not None:
            members = members[self.degrees[np.repeat(least > 0, self.rows.sizes)] >= least[chosen][cells.owners]]
        common = np.flatnonzero(np.bincount(members, minlength=len(self.attributes)) == len(chosen))
        return tuple(self.attributes[m] for m in common.tolist())

    def transpose(self) -> Self:
        """The objects as attributes, and the attributes as objects."""
        return type(self)(self.attributes, self.objects, self.columns, None if self.is_crisp else self.column_degrees)

    def with_crosses(self, keep: Array) -> Self:
        """The same table with only the entries of `rows.members` that `keep` marks."""
        return replace(self, rows=self.rows.where(keep), degrees=None if self.degrees is None else self.degrees[keep])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Incidence)
            and (self.objects, self.attributes, self.rows) == (other.objects, other.attributes, other.rows)
            and np.array_equal(self.column_degrees, other.column_degrees)
        )


def checked_degree(degree: object, place: str) -> float:
    if not isinstance(degree, Real | np.bool_) or not 0 <= float(degree) <= 1:
        raise InputError(f"{place}: {degree!r} is neither True, False nor a degree from 0 to 1.")
    return float(degree)


def _numbers(what: str, names: Names, numbers: Mapping[str, int], other: tuple[str, Sequence[str]]) -> list[int]:
    try:
        return [numbers[name] for name in as_list(names)]
    except KeyError as error:
        (name,), (other_sort, other_names) = error.args, other
        if name in other_names:
            raise NotFoundError(
                f"There is no {what} {quoted(name)}: that is an {other_sort}. Name an {what}."
            ) from None
        raise unknown(what, name, numbers) from None


def graded(names: GradedNames) -> dict[str, float]:
    """Each name with its degree, which is 1 unless a mapping gives it."""
    if isinstance(names, Mapping):
        return {str(name): degree for name, degree in names.items()}
    return dict.fromkeys(as_list(names), 1.0)

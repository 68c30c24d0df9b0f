"""`Context`: objects, attributes, and which has which, to what degree."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError, unknown
from fcagraph.core.files import StrPath
from fcagraph.core.sets import Sets
from fcagraph.model.reading import Reading


@dataclass(frozen=True, eq=False, repr=False)
class Context:
    """A formal context, crisp or fuzzy.

    >>> trees = Context.from_dict({"oak": ["broadleaf", "sheds"], "pine": ["conifer"], "larch": ["conifer", "sheds"]})
    >>> trees.extent(["sheds"])
    ('oak', 'larch')
    """

    objects: tuple[str, ...]
    attributes: tuple[str, ...]
    rows: Sets
    """For each object, the numbers of the attributes that it has to a degree above 0."""
    degrees: Array | None = None
    """The degree of each entry of `rows.members`; None on a crisp context."""
    scales: tuple[Mapping[str, Any], ...] = ()
    """How the columns of a many-valued table became attributes, as plain JSON values."""
    reading: Reading = field(default_factory=Reading)
    """The options that it was read with, under which further rows are read."""

    def __post_init__(self) -> None:
        if self.degrees is not None and (self.degrees == 1).all():
            object.__setattr__(self, "degrees", None)

    @classmethod
    def from_file(cls, path: StrPath, **reading: Any) -> "Context":
        """Read a table in any of the supported formats; `reading` takes the options of `formats.read_context`."""
        from fcagraph.formats import read_context

        return read_context(path, **reading)

    @classmethod
    def from_frame(cls, frame: Any, **reading: Any) -> "Context":
        """Read a pandas, Polars or Arrow table; `reading` takes the options of `formats.read_frame`."""
        from fcagraph.formats import read_frame

        return read_frame(frame, **reading)

    @classmethod
    def from_array(
        cls, array: ArrayLike, objects: Iterable[object] | None = None, attributes: Iterable[object] | None = None
    ) -> "Context":
        """From a NumPy array or SciPy sparse matrix of Booleans or degrees. Names default to 1, 2, …"""
        if hasattr(array, "tocsr"):
            sparse = array.tocsr(copy=True)
            sparse.sum_duplicates()
            sparse.eliminate_zeros()
            shape, degrees = sparse.shape, sparse.data
            rows = Sets(sparse.indptr.astype(np.int64), sparse.indices.astype(np.int32))
        else:
            try:
                matrix = np.asarray(array)
            except ValueError:  # Rows of different lengths.
                matrix = np.empty(0)
            if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
                raise InputError("A context needs a two-dimensional array of Booleans, or of degrees from 0 to 1.")
            marked = matrix != 0
            shape, rows, degrees = matrix.shape, Sets.from_matrix(marked), matrix[marked]
        names = _names("object", objects, shape[0]), _names("attribute", attributes, shape[1])
        return cls(*names, rows, None if degrees.dtype == bool else degrees.astype(np.float64))._checked()

    @classmethod
    def from_dict(cls, rows: Mapping[Any, Iterable[Any] | Mapping[Any, float]]) -> "Context":
        """From each object's attributes: a collection of names, or a mapping from names to degrees."""
        numbers: dict[Any, int] = {}
        cells = []
        for name, row in rows.items():
            if isinstance(row, str):
                raise InputError(f'Object "{name}" has a string for its attributes. Give a list: ["{row}"].')
            had = row if isinstance(row, Mapping) else dict.fromkeys(row, 1.0)
            numbered = ((numbers.setdefault(attribute, len(numbers)), degree) for attribute, degree in had.items())
            cells.append(sorted(cell for cell in numbered if cell[1] != 0))
        try:
            degrees = np.array([degree for row in cells for _, degree in row], np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"A degree must be a number from 0 to 1: {error}.") from error
        names = _names("object", rows, len(rows)), _names("attribute", numbers, len(numbers))
        return cls(*names, Sets.of([number for number, _ in row] for row in cells), degrees)._checked()

    def _checked(self) -> "Context":
        if self.degrees is not None and (wrong := np.flatnonzero(~((self.degrees > 0) & (self.degrees <= 1)))).size:
            row, column = self.objects[self.rows.owners[wrong[0]]], self.attributes[self.rows.members[wrong[0]]]
            raise InputError(f'Row "{row}", column "{column}": {self.degrees[wrong[0]]} is not a degree from 0 to 1.')
        return self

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

    def attribute_numbers(self, names: Iterable[str]) -> list[int]:
        """The place of each name among the attributes."""
        try:
            return [self._attribute_numbers[name] for name in ([names] if isinstance(names, str) else names)]
        except KeyError as error:
            raise unknown("attribute", str(error.args[0]), self.attributes) from None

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

    def extent(self, attributes: Iterable[str]) -> tuple[str, ...]:
        """The objects that have all of these attributes, to a degree above 0."""
        return tuple(self.objects[g] for g in self.holders(self.attribute_numbers(attributes))[0].tolist())

    def to_array(self) -> Array:
        """The table as a matrix: Booleans if it is crisp, else degrees."""
        matrix = self.rows.to_matrix(len(self.attributes))
        if self.degrees is None:
            return matrix
        degrees = np.zeros(matrix.shape)
        degrees[matrix] = self.degrees
        return degrees

    def with_crosses(self, keep: Array) -> "Context":
        """The same table with only the entries of `rows.members` that `keep` marks."""
        return replace(self, rows=self.rows.where(keep), degrees=None if self.degrees is None else self.degrees[keep])

    def without(self, attributes: Iterable[str]) -> "Context":
        """The same table less some columns."""
        kept = np.ones(len(self.attributes), bool)
        kept[self.attribute_numbers(attributes)] = False
        if kept.all():
            return self
        blanked = self.with_crosses(kept[self.rows.members])
        rows = Sets(blanked.rows.offsets, (np.cumsum(kept, dtype=np.int32) - 1)[blanked.rows.members])
        return replace(blanked, attributes=tuple(self.attributes[m] for m in np.flatnonzero(kept)), rows=rows)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Context)
            and (self.objects, self.attributes, self.rows) == (other.objects, other.attributes, other.rows)
            and np.array_equal(self.column_degrees, other.column_degrees)
        )

    def __repr__(self) -> str:
        size = f"{len(self.objects):,} objects, {len(self.attributes):,} attributes, {self.crosses:,} crosses"
        return f"<Context: {size}{'' if self.is_crisp else ', fuzzy'}>"

    def _repr_html_(self) -> str:
        from fcagraph.drawing import cross_table_html

        return cross_table_html(self)


def numbered(count: int, first: int = 1) -> tuple[str, ...]:
    """Names for things that have none."""
    return tuple(map(str, range(first, first + count)))


def _names(what: str, given: Iterable[object] | None, count: int) -> tuple[str, ...]:
    if given is None:
        return numbered(count)
    names: Sequence[str] = [str(name) for name in given]
    if len(names) != count:
        raise InputError(f"The table has {count} {what}s but {len(names)} {what} names. Give one name for each.")
    if len(set(names)) < count:
        raise InputError(f'Two {what}s are named "{Counter(names).most_common(1)[0][0]}". Give each its own name.')
    return tuple(names)

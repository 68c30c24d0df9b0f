"""`Context`: the ways to make a formal context, and to make one from another."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import as_list, keywords_of
from fcagraph.core.sets import Sets
from fcagraph.core.text import quoted
from fcagraph.model import cross_table, editing, reducing
from fcagraph.model.arrows import Arrows
from fcagraph.model.incidence import GradedNames, Incidence, Name, Names, graded
from fcagraph.model.reading import Reading, ReadingKeywords


@dataclass(frozen=True, eq=False, repr=False)
class Context(Incidence):
    """A formal context, crisp or fuzzy.

    >>> trees = Context.from_dict({"oak": ["broadleaf", "sheds"], "pine": ["conifer"], "larch": ["conifer", "sheds"]})
    >>> trees.extent(["sheds"])
    ('oak', 'larch')
    >>> trees.intent(["pine", "larch"])
    ('conifer',)
    >>> print(trees)
           broadleaf  sheds  conifer
    oak        ×        ×       ·
    pine       ·        ·       ×
    larch      ·        ×       ×

    A context never changes: each operation gives a new one.
    """

    @classmethod
    @keywords_of(Reading)
    def from_file(
        cls, path: StrPath, *, decisions: Names = (), like: "Context | None" = None, **reading: Unpack[ReadingKeywords]
    ) -> "Context":
        """Read a table in any of the supported formats. With `like`, it holds further objects for that context.

        `decisions` names the columns that will be decisions, which are scaled as classes.
        """
        from fcagraph.formats import read_context

        return read_context(path, decisions=as_list(decisions), like=like, **reading)

    @classmethod
    @keywords_of(Reading)
    def from_frame(
        cls, frame: Any, *, decisions: Names = (), like: "Context | None" = None, **reading: Unpack[ReadingKeywords]
    ) -> "Context":
        """Read a pandas, Polars or Arrow table. The keywords are those of `from_file`."""
        from fcagraph.formats import read_frame

        return read_frame(frame, decisions=as_list(decisions), like=like, **reading)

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
                raise InputError(
                    f"Object {quoted(str(name))} has a string for its attributes. Give a list: [{quoted(row)}]."
                )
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

    def complement(self) -> "Context":
        """A cross wherever there was none. A degree d becomes 1 − d."""
        return editing.complement(self)

    def subcontext(self, objects: Names | None = None, attributes: Names | None = None) -> "Context":
        """Only these rows and columns, in the table's order. None stands for all."""
        part = self
        if objects is not None:
            part = editing.only_objects(part, editing.marked(self.object_numbers(objects), len(self.objects)))
        if attributes is not None:
            kept = editing.marked(self.attribute_numbers(attributes), len(self.attributes))
            part = editing.only_attributes(part, kept)
        return part

    def without(self, attributes: Names = (), *, objects: Names = ()) -> "Context":
        """The same table less some columns or rows."""
        part = editing.only_attributes(self, ~editing.marked(self.attribute_numbers(attributes), len(self.attributes)))
        if gone := as_list(objects):
            return editing.only_objects(part, ~editing.marked(self.object_numbers(gone), len(self.objects)))
        return part

    def apposition(self, other: "Context") -> "Context":
        """Side by side: the same objects, matched by name, with the attributes of both."""
        return editing.apposition(self, other)

    def subposition(self, other: "Context") -> "Context":
        """One under the other: the same attributes, matched by name, with the objects of both."""
        return editing.subposition(self, other)

    def clarify(self) -> "Context":
        """Of equal rows and of equal columns, only the first. The lattice keeps its shape."""
        return reducing.clarified(self)

    def reduce(self) -> "Context":
        """Clarified, and without the rows and columns that are intersections of others. The lattice keeps its shape."""
        return reducing.reduced(self)

    def arrows(self) -> Arrows:
        """The arrow relations ↙ and ↗, which print as a cross table."""
        return Arrows(self)

    def with_cell(self, object: Name, attribute: Name, degree: float = True) -> "Context":
        """One cell set to True, False or a degree."""
        return editing.with_cells(self, [(str(object), str(attribute), degree)])

    def with_object(self, name: Name, attributes: GradedNames = ()) -> "Context":
        """One more row, with these of the table's attributes: names, or a mapping from names to degrees."""
        return editing.with_object(self, str(name), graded(attributes))

    def with_attribute(self, name: Name, objects: GradedNames = ()) -> "Context":
        """One more column, had by these of the table's objects: names, or a mapping from names to degrees."""
        return editing.with_attribute(self, str(name), graded(objects))

    def rename(
        self, *, objects: Mapping[Any, Name] | None = None, attributes: Mapping[Any, Name] | None = None
    ) -> "Context":
        """New names for some rows or columns, as mappings from the old ones."""
        return editing.renamed(self, _as_text(objects or {}), _as_text(attributes or {}))

    def to_arrow(self) -> Any:
        """The cross table: the objects' names, then a column of Booleans or of degrees for each attribute."""
        return cross_table.to_arrow(self)

    def to_array(self) -> Array:
        """The table as a matrix: Booleans if it is crisp, else degrees."""
        return cross_table.cells(self, 0, len(self.objects))

    def __str__(self) -> str:
        return cross_table.to_text(self)

    def __repr__(self) -> str:
        size = f"{len(self.objects):,} objects, {len(self.attributes):,} attributes, {self.crosses:,} crosses"
        return f"<Context: {size}{'' if self.is_crisp else ', fuzzy'}>"

    def _repr_html_(self) -> str:
        from fcagraph.drawing import cross_table_html

        return cross_table_html(self)


def numbered(count: int, first: int = 1) -> tuple[str, ...]:
    """Names for things that have none."""
    return tuple(map(str, range(first, first + count)))


def _as_text(names: Mapping[Any, Name]) -> dict[str, str]:
    return {str(old): str(new) for old, new in names.items()}


def _names(what: str, given: Iterable[object] | None, count: int) -> tuple[str, ...]:
    if given is None:
        return numbered(count)
    names: Sequence[str] = [str(name) for name in given]
    if len(names) != count:
        raise InputError(f"The table has {count} {what}s but {len(names)} {what} names. Give one name for each.")
    if len(set(names)) < count:
        raise InputError(f'Two {what}s are named "{Counter(names).most_common(1)[0][0]}". Give each its own name.')
    return tuple(names)

"""The arrow relations (Ganter and Wille, Formal Concept Analysis, section 1.2).

g ↙ m when g lacks m, and every object with strictly more attributes than g has it.
g ↗ m when g lacks m, and has every attribute with a strictly larger extent than m's.

Most empty cells of a sparse table have an arrow, so they are worked out for the rows that are asked for.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import OptionError
from fcagraph.core.intersections import intersections
from fcagraph.core.keywords import option
from fcagraph.core.memory import require_memory
from fcagraph.model import cross_table
from fcagraph.model.column_order import ColumnOrder, first_of_each
from fcagraph.model.incidence import Incidence, Name

DOWN, UP, BOTH = "↙", "↗", "↕"

_SIGNS = np.array(["", DOWN, UP, BOTH, cross_table.CROSS])
_BYTES_PER_PAIR = 80


class Arrows:
    """A crisp context with its arrows. `arrows[object, attribute]` is "×", "↙", "↗", "↕" for both, or ""."""

    def __init__(self, context: Incidence) -> None:
        if not context.is_crisp:
            raise OptionError(
                f"Arrows need marks, and this table has degrees. Cut them into marks with {option('scale', 'ordinal')}."
            )
        self.context = context

    @property
    def down(self) -> list[tuple[str, str]]:
        """Each (object, attribute) with g ↙ m. An object is irreducible exactly if it is in one."""
        return self._pairs(self._down)

    @property
    def up(self) -> list[tuple[str, str]]:
        """Each (object, attribute) with g ↗ m. An attribute is irreducible exactly if it is in one."""
        return self._pairs(self._up)

    def __getitem__(self, cell: tuple[Name, Name]) -> str:
        (row,), (column,) = self.context.object_numbers([cell[0]]), self.context.attribute_numbers([cell[1]])
        return self.signs(row, row + 1).item(0, column)

    def signs(self, start: int, stop: int) -> Array:
        """The sign of each cell of some rows."""
        crosses = cross_table.cells(self.context, start, stop)
        return _SIGNS[np.where(crosses, 4, self._down(start, stop) + 2 * self._up(start, stop))]

    def to_arrow(self) -> Any:
        """The cross table, with a sign in each cell."""
        return cross_table.to_arrow(self.context, self)

    def __str__(self) -> str:
        return cross_table.to_text(self.context, self)

    def __repr__(self) -> str:
        return f"<Arrows of {self.context!r}>"

    @cached_property
    def _objects(self) -> ColumnOrder:
        return ColumnOrder.of(self.context.transpose())

    @cached_property
    def _attributes(self) -> ColumnOrder:
        return ColumnOrder.of(self.context)

    def _down(self, start: int, stop: int) -> Array:
        order, width = self._objects, len(self.context.attributes)
        shared = intersections(order.distinct.columns, width, order.above.take(order.classes[start:stop]))
        return shared.to_matrix(width) & ~cross_table.cells(self.context, start, stop)

    def _up(self, start: int, stop: int) -> Array:
        order, crosses = self._attributes, cross_table.cells(self.context, start, stop)
        having = intersections(
            self.context.rows.span(start, stop).transposed(crosses.shape[1]).take(self._distinct_attributes),
            len(crosses),
            order.above,
        )
        return having.to_matrix(len(crosses))[order.classes].T & ~crosses

    @cached_property
    def _distinct_attributes(self) -> Array:
        return np.flatnonzero(first_of_each(self._attributes.classes))

    def _pairs(self, marks: Callable[[int, int], Array]) -> list[tuple[str, str]]:
        objects, attributes = self.context.objects, self.context.attributes
        pairs: list[tuple[str, str]] = []
        for start, stop in cross_table.row_spans(self.context):
            places = np.argwhere(marks(start, stop))
            expected = (len(pairs) + len(places)) * (len(objects) - start) // stop
            require_memory(expected * _BYTES_PER_PAIR, "Listing the arrows", "Look up single cells: arrows[g, m].")
            pairs += [(objects[start + g], attributes[m]) for g, m in places.tolist()]
        return pairs

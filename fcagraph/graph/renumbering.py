"""A graph's tables with other ids for its objects, attributes and concepts."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fcagraph.core.arrow import numbers
from fcagraph.core.bits import Array
from fcagraph.core.errors import LimitError
from fcagraph.graph import schema
from fcagraph.graph.arrow import values, with_column
from fcagraph.graph.schema import Batch, Table
from fcagraph.graph.tables import with_ids, without_ids

_MOST_IDS = 2**31  # Two ids are packed into one number, here and in a stored query.


@dataclass(frozen=True, eq=False)
class Numbering:
    """The nodes of one label: the id that each has in a source, and the one that it is to have."""

    given: Array
    ids: Array
    next_id: int

    @classmethod
    def following(cls, given: Array, found: Array, stored: Array, next_id: int) -> "Numbering":
        """A node that was `found` among the `stored` ids keeps that one. The others get ids that were never used.

        Those are the given ones where they can be, so that a first load and a copy keep the ids of their source.
        """
        ids, new = given.copy(), np.flatnonzero(found < 0)
        ids[found >= 0] = stored[found[found >= 0]]
        if len(new) and given[new].min() < next_id:
            ids[new[np.argsort(given[new])]] = np.arange(next_id, next_id + len(new))
        if (next_id := max(next_id, int(ids.max(initial=-1)) + 1)) > _MOST_IDS:
            raise LimitError(f"This name has used up its {_MOST_IDS:,} ids. Load the table under a new name.")
        return cls(given, ids, next_id)

    @cached_property
    def is_identity(self) -> bool:
        return np.array_equal(self.given, self.ids)

    def ids_of(self, given: Array) -> Array:
        order, in_order = self._sorted
        return self.ids[given if order is None else order[np.searchsorted(in_order, given)]]

    @cached_property
    def _sorted(self) -> tuple[Array | None, Array]:
        """None for the order if the given ids are the places, as those of a graph that has just been mined are."""
        order = None if np.array_equal(self.given, np.arange(len(self.given))) else np.argsort(self.given)
        return order, self.given if order is None else self.given[order]


def renumbered(rows: Batch, table: Table, numberings: Mapping[str, Numbering]) -> Batch:
    labels = dict(zip(("source", "target"), table.ends, strict=True)) if table.ends else {"id": table.label}
    for column, label in labels.items():
        if (numbering := numberings.get(label)) and not numbering.is_identity:
            ids = numbering.ids_of(values(rows[column]))
            rows = with_column(rows, column, numbers(ids))
            if table.name == schema.CONCEPT.name and "name" in table.properties:
                rows = with_column(rows, "name", with_ids(ids, without_ids(rows["name"])))
    return rows

"""`Previous`: what a write needs to know of the graph that it replaces."""

import json
from contextlib import suppress
from typing import Any

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import DamagedError
from fcagraph.core.sets import Sets
from fcagraph.graph import schema, versions
from fcagraph.graph.arrow import schema_of, values, whole
from fcagraph.graph.digests import CONCEPT_KEYS
from fcagraph.graph.migration import upgraded
from fcagraph.graph.restored import StoredTable, remembered, stored_table
from fcagraph.graph.schema import Source, Table
from fcagraph.model.context import Context


class Previous:
    """All of it is read at once, from one build. Of a damaged graph it holds whatever can still be read."""

    def __init__(self, source: Source) -> None:
        self.head = versions.completed(source.head)
        self.damage: DamagedError | None = None
        self.unreadable = set[str]()
        """The labels whose nodes cannot be told apart, so that none of them survives."""
        self.concepts = self._rows(upgraded(source), CONCEPT_KEYS)
        try:
            self.stored = stored_table(source)
        except DamagedError as damage:
            self.damage, self.stored = damage, self._names_alone(source)

    @property
    def context(self) -> Context:
        """The table, which must be sound. Else `stored` still has its names, scales and reading options."""
        if self.damage:
            raise self.damage
        return self.stored.context

    def ids(self, table: Table) -> Array:
        return values(self.concepts["id"]) if table == schema.CONCEPT else self.stored.ids(table)

    def next_id(self, table: Table) -> int:
        recorded = json.loads(self.head["ids"]).get(table.label, {}).get("next", schema.sizes_of(self.head)[table.name])
        return max(recorded, int(self.ids(table).max(initial=-1)) + 1)

    def _rows(self, source: Source, table: Table) -> Any:
        with suppress(DamagedError):
            return whole(source, table)
        self.unreadable.add(table.label)
        return schema_of(table).empty_table()

    def _names_alone(self, source: Source) -> StoredTable:
        objects, attributes = (
            self._rows(source, table.only("id", "name")).drop_null().sort_by("id")
            for table in (schema.OBJECT, schema.ATTRIBUTE)
        )
        names = tuple(objects["name"].to_pylist()), tuple(attributes["name"].to_pylist())
        context = Context(*names, Sets.of([()] * len(objects)), None, *remembered(self.head))
        return StoredTable(context, values(objects["id"]), values(attributes["id"]), np.arange(len(objects)))

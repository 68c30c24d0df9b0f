"""A graph of an earlier format, seen as today's. See `versions.py`."""

import json
from collections.abc import Iterator
from functools import cached_property

import pyarrow as pa

from fcagraph.core.arrow import numbers, texts
from fcagraph.graph import schema, versions
from fcagraph.graph.arrow import schema_of, text_lists, values, whole, with_column
from fcagraph.graph.digests import digests_of
from fcagraph.graph.mined import Graph
from fcagraph.graph.restored import graph_of, intents_of
from fcagraph.graph.schema import Batch, Head, Source, Table
from fcagraph.graph.tables import origin_columns, with_ids

_OF_REDUCTS = (schema.REDUCT.name, schema.INCLUDES.name, schema.HAS_REDUCT.name)


def upgraded(source: Source) -> Source:
    return _Upgraded(source) if versions.is_outdated(source.head) else source


class _Upgraded:
    """Format 1. Its ids are the places of a first load."""

    def __init__(self, source: Source) -> None:
        self.source, self.stored = source, versions.completed(source.head)

    @cached_property
    def graph(self) -> Graph:
        return graph_of(self.source, with_lattice=False)

    @cached_property
    def attributes(self) -> list[str]:
        """In any order, which a digest does not depend on. So digests can be had even if the table is damaged."""
        return whole(self.source, schema.ATTRIBUTE.only("name"))["name"].drop_null().to_pylist()

    @cached_property
    def head(self) -> Head:
        head = self.stored | {"format": schema.FORMAT}
        if versions.has_other_reducts(self.stored):
            head |= self.graph.reduct_summary | {"sizes": None}
        return head

    def batches(self, table: Table) -> Iterator[Batch]:
        if table.name in _OF_REDUCTS and versions.has_other_reducts(self.stored):
            yield from self.graph.batches(table)
        elif stored := versions.as_stored(schema.BY_NAME[table.name], self.stored):
            for rows in self.source.batches(stored):
                yield self._widened(table, rows).select(list(table.columns)).cast(schema_of(table))

    def _widened(self, table: Table, rows: Batch) -> Batch:
        if table.name == schema.OBJECT.name:
            return rows.append_column("position", rows["id"]).append_column("missing", text_lists([()] * len(rows)))
        if table.name == schema.ATTRIBUTE.name:
            if versions.has_other_reducts(self.stored):
                rows = with_column(rows, "role", texts(self.graph.reducts.roles).take(rows["id"]))
            origins = origin_columns(rows["name"].to_pylist(), json.loads(self.stored["scales"]))
            return pa.record_batch([*rows.columns, rows["id"], *origins], schema=schema_of(schema.ATTRIBUTE))
        if table.name == schema.CONCEPT.name:
            rows = with_column(rows, "name", with_ids(values(rows["id"]), rows["name"]))
            return rows.append_column("digest", numbers(digests_of(intents_of(rows, self.attributes), self.attributes)))
        if table.name == schema.IMPLICATION.name:
            return with_column(rows, "name", with_ids(values(rows["id"]), rows["name"]))
        return rows

"""A graph's tables as bulk statements, each small enough for a 512 MB heap."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fcagraph.core.arrow import numbers
from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.sets import from_arrow
from fcagraph.graph import schema
from fcagraph.graph.difference import key_columns
from fcagraph.graph.neo4j_schema import require_short_names
from fcagraph.graph.schema import Batch, Source, Table, Type

# A small transaction is garbage before the server's collector has to move it. Larger ones cost half as much again.
_RELATIONSHIPS = 6_000
_NODE_BYTES = 1 << 20


class BulkStatement(NamedTuple):
    """Creates some rows of a table. Its text also works as the tail of a longer statement, and needs `$build`."""

    table: Table
    text: str
    rows: Batch
    locks: Array
    """The nodes that it joins, as sorted numbers that are distinct across labels."""

    @property
    def parameters(self) -> dict[str, Any]:
        return _parameters(self.table, self.rows)


def statements(source: Source, tables: Iterable[Table]) -> Iterator[BulkStatement]:
    for table in tables:
        yield from creating(table, source.batches(table))


def creating(table: Table, parts: Iterable[Batch]) -> Iterator[BulkStatement]:
    for rows in filter(len, parts):
        yield from (_relationships if table.ends else _nodes)(table, rows)


def deleting(table: Table, rows: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Statements with their parameters. Those for relationships give the keys of any properties that are not ours."""
    action = "DETACH DELETE n"
    if table.ends:
        action = f"""WITH n, keys(n) AS keys DELETE n
            WITH keys UNWIND keys AS key WITH key WHERE NOT key IN {list(table.properties)} RETURN DISTINCT key"""
    return _on_rows(table, rows, [], action)


def setting(table: Table, rows: Any, changed: Mapping[str, Array]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The same for setting each property in the rows that are marked for it. Rows that change alike go together."""
    patterns = sum((marks.astype(np.int64) << place for place, marks in enumerate(changed.values())), np.int64(0))
    for pattern in np.unique(patterns).tolist() if changed else ():
        names = [name for place, name in enumerate(changed) if pattern >> place & 1]
        action = "SET " + ", ".join(f"n.{name} = ${name}[i]" for name in names)
        yield from _on_rows(table, rows.take(numbers(np.flatnonzero(patterns == pattern))), names, action)


def _on_rows(table: Table, rows: Any, names: list[str], action: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The action finds each row's node or relationship in `n`."""
    keys = [name for name in key_columns(table) if name in table.properties]
    if table.ends:
        match = f"{_ends(table)} MATCH (a)-[n:{table.label} {{{_values(keys)}}}]->(b)"
    else:
        match = f"""UNWIND range(0, $count - 1) AS i MATCH (n:{table.label} {{context: $context, id: $id[i]}})
            USING INDEX n:{table.label}(context, id) WHERE n.build = $build"""
    for some in filter(len, rows.combine_chunks().to_batches(_RELATIONSHIPS)):
        yield f"{match} {action}", _parameters(table.only(*keys, *names), some)


def _parameters(table: Table, rows: Batch) -> dict[str, Any]:
    columns = {name: _listed(rows[name]) for name in table.properties}
    for name in ("source", "target") if table.ends else ():
        ids, places = np.unique(from_arrow(rows[name]), return_inverse=True)
        columns |= {f"{name}_ids": ids.tolist(), name: places.tolist()}
    return columns | {"count": len(rows)}


def _nodes(table: Table, rows: Batch) -> Iterator[BulkStatement]:
    require_short_names(rows["name"])
    filled = [name for name in table.properties if rows[name].null_count < len(rows)]
    sizes = 300 + from_arrow(pc.binary_length(rows["name"]))
    for name in filled:
        if table.properties[name] == Type.TEXTS:
            offsets = from_arrow(rows[name].offsets)
            sizes += np.diff(offsets) * (32 + rows[name].flatten().nbytes // max(offsets[-1] - offsets[0], 1))
    text = f"""UNWIND range(0, $count - 1) AS i
        CREATE (:{table.label} {{context: $context, build: $build, {_values(filled)}}})"""
    for start, stop in batches(sizes, _NODE_BYTES):
        yield BulkStatement(table, text, rows[start:stop], np.empty(0, np.int64))


def _relationships(table: Table, rows: Batch) -> Iterator[BulkStatement]:
    text = f"{_ends(table)} CREATE (a)-[:{table.label} {{{_values(table.properties)}}}]->(b)"
    labels = [[t.label for t in (schema.CONTEXT, *schema.NODES)].index(label) for label in table.ends]
    for start in range(0, len(rows), _RELATIONSHIPS):
        some = rows[start : start + _RELATIONSHIPS]
        ends = [from_arrow(some[end]) * 8 + label for end, label in zip(("source", "target"), labels, strict=True)]
        yield BulkStatement(table, text, some, np.unique(np.concatenate(ends), sorted=True))


def _ends(table: Table) -> str:
    """Finds `a` and `b` for each row `i`. A node is looked up once for a statement, not once for each relationship."""
    return f"""{_found("source", table.ends[0])} {_found("target", table.ends[1])}
        UNWIND range(0, $count - 1) AS i WITH sources[$source[i]] AS a, targets[$target[i]] AS b, i"""


def _found(end: str, label: str) -> str:
    """The list of the nodes at one end. A missing node would shift the places, so it makes the statement fail."""
    match = f"MATCH (n:{label} {{context: $context, id: id}})"
    hint = "" if label == schema.CONTEXT.label else f"USING INDEX n:{label}(context, id)"
    return f"""CALL () {{
        UNWIND ${end}_ids AS id {match} {hint} WHERE n.build = $build
        WITH collect(n) AS found RETURN CASE size(found) WHEN size(${end}_ids) THEN found END AS {end}s }}"""


def _values(properties: Iterable[str]) -> str:
    return ", ".join(f"{name}: ${name}[i]" for name in properties)


def _listed(column: Any) -> list[Any]:
    if column.null_count == len(column):
        return []
    if column.type == pa.int64() and not column.null_count:
        return from_arrow(column).tolist()
    if not pa.types.is_list(column.type):
        return column.to_pylist()
    # Intents repeat a few names, so each is made a Python string only once.
    encoded, offsets = column.flatten().dictionary_encode(), from_arrow(column.offsets)
    names = np.array(encoded.dictionary.to_pylist(), object)[from_arrow(encoded.indices)].tolist()
    bounds = (offsets - offsets[0]).tolist()
    return [names[start:stop] for start, stop in pairwise(bounds)]

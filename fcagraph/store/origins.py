"""Where a stored table comes from, a file or a query, and reading it from there again."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from fcagraph.core.arrow import numbers
from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import option
from fcagraph.core.sets import Sets
from fcagraph.core.text import listed, quoted
from fcagraph.formats import read_context, read_frame
from fcagraph.graph import schema
from fcagraph.graph.changes import name_places
from fcagraph.graph.schema import Head
from fcagraph.model.context import Context
from fcagraph.model.options import Options
from fcagraph.store.protocol import Store

_RESULT = "The query's result"
_NODE_COLUMNS = {
    "object_node": (schema.OBJECT.label, "objects"),
    "attribute_node": (schema.ATTRIBUTE.label, "attributes"),
}


class Origin(NamedTuple):
    """A file, or a query on the store itself or on the server `db`. With neither, the table cannot be read again."""

    file: str | None = None
    query: str | None = None
    db: str | None = None

    @classmethod
    def of_file(cls, path: StrPath) -> "Origin":
        return cls(os.path.abspath(path) if os.path.isfile(path) else None)

    @classmethod
    def of_graph(cls, head: Head) -> "Origin":
        return cls(**json.loads(head["origin"]))

    @property
    def marks(self) -> Head:
        """As properties of the `:Context` node."""
        known = {key: value for key, value in self._asdict().items() if value is not None}
        return {
            "source": (self.file or self.query or "").encode(errors="replace").decode() or None,
            "origin": json.dumps(known),
        }


class Fetched(NamedTuple):
    context: Context
    origin: Origin
    nodes: Mapping[str, Mapping[str, str]] | None = None
    """For objects and for attributes, the element id of the user's node that each name stands for."""

    def options(self, given: Options) -> Options:
        """A decision that was given by its position has a name by now."""
        return replace(given, decisions=self.context.reading.decisions or given.decisions)


def from_file(path: StrPath, reading: Mapping[str, Any]) -> Fetched:
    return Fetched(read_context(path, **reading), Origin.of_file(path))


def from_query(origin: Origin, store: Store, reading: Mapping[str, Any], before: Context | None = None) -> Fetched:
    """A query's rows come in any order, so the names of the table `before` are put in theirs."""
    from fcagraph.store.neo4j import Neo4jStore
    from fcagraph.store.neo4j.query_rows import query_rows

    query = origin.query or ""
    with ExitStack() as stack:
        if origin.db is not None:
            asked: Store = Neo4jStore(origin.db, **_login_elsewhere())
            stack.callback(asked.close)
            origin = origin._replace(db=asked.place)
        elif not isinstance(asked := store, Neo4jStore):
            raise OptionError(
                f"The embedded store holds no graph of yours to query. Name a Neo4j with {option('from_db')}."
            )
        assert isinstance(asked, Neo4jStore)
        rows = query_rows(asked.server, query)
        is_here = isinstance(store, Neo4jStore) and (store.place, store.server.database) == (
            asked.place,
            asked.server.database,
        )
    reading = _with_column_names(reading, rows.column_names)
    names = rows.drop_columns([name for name in _NODE_COLUMNS if name in rows.column_names])
    if before is not None and reading["layout"] != "pairs" and reading.get("objects") in names.column_names:
        names = names.take(numbers(_order(_names(names[reading["objects"]]), before.objects)))
    context = read_frame(names, place=_RESULT, **reading)
    if before is not None and reading["layout"] == "pairs":
        context = _reordered(
            context, _order(context.objects, before.objects), _order(context.attributes, before.attributes)
        )
    nodes = {label: _nodes(rows, reading.get(key), column) for column, (label, key) in _NODE_COLUMNS.items()}
    return Fetched(context, origin, nodes if is_here else None)


def again(head: Head, stored: Context, store: Store, path: StrPath | None, given: Mapping[str, Any]) -> Fetched:
    """A graph's table from its origin, or from another file, under the reading options that it was loaded with."""
    origin = Origin.of_graph(head)
    if path is None and origin.query is not None:
        return from_query(origin, store, {**asdict(stored.reading), **given}, stored)
    if (path := origin.file if path is None else path) is None:
        raise OptionError(f'"{head["name"]}" remembers no file or query to read again. Give the file.')
    if origin.file is not None and PurePath(path).suffixes != PurePath(origin.file).suffixes:
        given = {"encoding": None, "sheet": None, **given}
    return from_file_as(stored, path, given)


def from_file_as(stored: Context, path: StrPath, given: Mapping[str, Any]) -> Fetched:
    """A whole table, read as the stored one was. Scales are fitted afresh, if their options are known."""
    if stored.scales and not stored.reading.scale and "scale" not in given:
        return from_file(path, {"like": stored.subcontext(objects=[]), **given})
    return from_file(path, {**asdict(stored.reading), **given})


def _login_elsewhere() -> dict[str, str]:
    """`FCAGRAPH_FROM_PASSWORD` and its like, where the two servers have different logins."""
    found = {key: os.environ.get(f"FCAGRAPH_FROM_{key.upper()}") for key in ("username", "password", "database")}
    return {key: value for key, value in found.items() if value}


def _with_column_names(given: Mapping[str, Any], columns: Sequence[str]) -> dict[str, Any]:
    reading = {key: value for key, value in given.items() if value is not None}
    usual = {"objects": "object"}
    if reading.setdefault("layout", "pairs") == "pairs":
        usual |= {"attributes": "attribute", "degrees": "degree"}
    reading = {key: name for key, name in usual.items() if name in columns} | reading
    if reading["layout"] == "pairs" and not {"objects", "attributes"} <= reading.keys():
        raise InputError(
            f"The query returns {listed(columns)}. Name two columns object and attribute, as in RETURN u.name AS "
            f"object, p.name AS attribute, or add {option('layout', 'table')} for a row for each object."
        )
    return reading


def _names(column: Any) -> list[str]:
    """As the reader makes them."""
    return [(text or "").strip() for text in column.cast("string").to_pylist()]


def _order(names: Sequence[str], before: Sequence[str]) -> Array:
    places = name_places(names, before)
    return np.argsort(np.where(places < 0, len(before), places), kind="stable")


def _reordered(context: Context, objects: Array, attributes: Array) -> Context:
    owners, members = np.argsort(objects)[context.rows.owners], np.argsort(attributes)[context.rows.members]
    return replace(
        context,
        objects=tuple(context.objects[g] for g in objects.tolist()),
        attributes=tuple(context.attributes[m] for m in attributes.tolist()),
        rows=Sets.from_pairs(owners, members, len(objects)),
        degrees=None if context.degrees is None else context.degrees[np.argsort(owners << 32 | members)],
    )


def _nodes(rows: Any, names: str | None, column: str) -> dict[str, str]:
    if column not in rows.column_names:
        return {}
    if names not in rows.column_names or str(rows[names].type).startswith("list"):
        raise InputError(
            f"The query returns {column}, but no column with one name for that node. Return one, or leave it out."
        )
    distinct = rows.select([names, column]).drop_null().group_by([names, column]).aggregate([])
    nodes: dict[str, str] = {}
    for name, element in zip(_names(distinct[names]), distinct[column].to_pylist(), strict=True):
        if nodes.setdefault(name, element) != element:
            raise InputError(
                f"{_RESULT} has two nodes named {quoted(name)} in {column}, which would be mined as one. "
                f"Return a property that tells them apart AS {names}."
            )
    return nodes

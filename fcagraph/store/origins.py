"""Where a stored table comes from, a file or a query, and reading it from there again."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import Any, NamedTuple

from fcagraph.core.errors import OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import option
from fcagraph.core.notes import warn
from fcagraph.formats import read_context
from fcagraph.graph.mined import Graph
from fcagraph.graph.previous import Previous
from fcagraph.graph.revision import Nodes
from fcagraph.graph.schema import Head
from fcagraph.model.context import Context
from fcagraph.model.options import Options
from fcagraph.store.protocol import Store
from fcagraph.store.query_table import table_of_rows

_LOGIN = ("USERNAME", "PASSWORD", "DATABASE")


class Origin(NamedTuple):
    """A file, or a query on the store itself or on another database. With neither, the table cannot be read again."""

    file: str | None = None
    query: str | None = None
    server: str | None = None
    database: str | None = None

    @classmethod
    def of_graph(cls, head: Head) -> "Origin":
        return cls(**json.loads(head["origin"]))

    @property
    def properties(self) -> Head:
        """Those of the `:Context` node."""
        known = {key: value for key, value in self._asdict().items() if value is not None}
        shown = (self.file or self.query or "").encode(errors="replace").decode()
        return {"source": shown or None, "origin": json.dumps(known)}

    def moved(self, source: Store, target: Store) -> "Origin":
        """For a copy of the graph: a query on the store itself stays one on that store."""
        if self.query is None or self.server is not None or _database_of(source) == _database_of(target):
            return self
        return self._replace(server=source.place, database=_database_of(source)[1])


class Fetched(NamedTuple):
    context: Context
    origin: Origin = Origin()
    nodes: Nodes | None = None

    def graph(self, given: Options) -> Graph:
        """The table under some options, not yet mined. A decision that was given by its position has a name by now."""
        return Graph.of(self.context, replace(given, decisions=self.context.reading.decisions or given.decisions))


def from_file(path: StrPath, reading: Mapping[str, Any], decisions: Sequence[str] = ()) -> Fetched:
    context = read_context(path, **{"decisions": decisions, **reading})
    return Fetched(context, Origin(os.path.abspath(path) if os.path.isfile(path) else None))


def again(
    previous: Previous, store: Store, path: StrPath | None, server: str | None, given: Mapping[str, Any]
) -> Fetched:
    """A graph's table from its origin, or from another file or server, under the reading options that it had."""
    origin, stored = Origin.of_graph(previous.head), previous.stored.context
    if server is not None:
        if origin.query is None:
            raise OptionError(f'"{previous.head["name"]}" remembers no query. Leave out {option("from_db")}.')
        origin = Origin(query=origin.query, server=server)
    if path is None and origin.query is not None:
        return from_query(origin, store, {**asdict(stored.reading), **given}, stored)
    if (path := origin.file if path is None else path) is None:
        raise OptionError(f'"{previous.head["name"]}" remembers no file or query to read again. Give the file.')
    if origin.file is not None and PurePath(path).suffixes != PurePath(origin.file).suffixes:
        given = {"encoding": None, "sheet": None, **given}
    return from_file_as(stored, path, given)


def from_file_as(stored: Context, path: StrPath, given: Mapping[str, Any]) -> Fetched:
    """A whole table, read as the stored one was. Scales are fitted afresh, if their options are known."""
    if stored.scales and not stored.reading.scale and "scale" not in given:
        return from_file(path, {"like": stored.subcontext(objects=[]), **given})
    return from_file(path, {**asdict(stored.reading), **given})


def from_query(origin: Origin, store: Store, reading: Mapping[str, Any], before: Context | None) -> Fetched:
    """The table of a query. Its nodes are linked only if it ran on the store itself."""
    from fcagraph.store.neo4j import Neo4jStore
    from fcagraph.store.neo4j.query_rows import query_rows

    with ExitStack() as stack:
        asked = store
        if origin.server is not None:
            username, password, database = (os.environ.get(f"FCAGRAPH_FROM_{key}") for key in _LOGIN)
            asked = Neo4jStore(
                origin.server, username=username, password=password, database=origin.database or database
            )
            stack.callback(asked.close)
            origin = origin._replace(server=asked.place, database=_database_of(asked)[1])
        if not isinstance(asked, Neo4jStore):
            raise OptionError(f"The embedded store holds no graph of yours. Name a Neo4j with {option('from_db')}.")
        context, nodes = table_of_rows(query_rows(asked.server, origin.query or ""), reading, before)
    if _database_of(asked) == _database_of(store):
        return Fetched(context, origin, nodes)
    if any(nodes.values()) and isinstance(store, Neo4jStore):
        warn(f"No links are made to nodes elsewhere. To run the query on the store, leave out {option('from_db')}.")
    return Fetched(context, origin)


def _database_of(store: Store) -> tuple[str, str | None]:
    server = getattr(store, "server", None)
    return store.place, None if server is None else server.database

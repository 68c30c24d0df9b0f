"""`Database`: named graphs in one store."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from fcagraph.core.errors import OptionError, StoreError
from fcagraph.core.files import StrPath, is_folder
from fcagraph.graph.schema import Head, Source, require_known_format, valid_name
from fcagraph.model.options import Options
from fcagraph.store.protocol import Absent, Store
from fcagraph.store.result import Row
from fcagraph.store.stored import StoredGraph, no_graph, summary_of

if TYPE_CHECKING:
    from fcagraph.model.context import Context

DEFAULT = "fcagraph.db"


def connect(db: StrPath | None = None, **login: str) -> "Database":
    """Open a folder (the embedded store), a Neo4j address, or the word "neo4j". By default, `FCAGRAPH_DB`.

    For Neo4j, `username`, `password` and `database` override the `NEO4J_` variables.
    """
    place = db or os.environ.get("FCAGRAPH_DB") or DEFAULT
    if isinstance(place, str) and (place == "neo4j" or "://" in place):
        from fcagraph.store.neo4j import Neo4jStore

        return Database(Neo4jStore(place, **login))
    from fcagraph.store.embedded import EmbeddedStore

    return Database(EmbeddedStore(place))


class Database:
    """`db[name]` is a stored graph; iterating gives the names."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def load(
        self,
        table: "Context | StrPath",
        name: str | None = None,
        *,
        replace: bool = False,
        force: bool = False,
        **options: Any,
    ) -> StoredGraph:
        """Mine a context or a file, and store it; or store a mined folder. Other keywords are fields of `Options`."""
        from fcagraph.formats import stem
        from fcagraph.graph.mined import Graph
        from fcagraph.model.context import Context

        if name is None and isinstance(table, Context):
            raise OptionError('A context needs a name to be stored under: db.load(context, "name").')
        name = stem(table) if name is None else name  # type: ignore[arg-type]
        self.require_free(name, replace=replace)
        if not isinstance(table, Context) and is_folder(table):
            from fcagraph.graph.folder import Folder

            if Options(**options) != Options():
                raise OptionError(f"{table} is already mined. Leave out the mining options.")
            return self.save(Folder(table), name, replace=replace, force=force)
        context = table if isinstance(table, Context) else Context.from_file(table)
        return self.save(Graph.mine(context, **options), name, replace=replace, force=force)

    def save(self, graph: Source, name: str, *, replace: bool = False, force: bool = False) -> StoredGraph:
        """Store a graph that is already mined."""
        valid_name(name)
        require_known_format(graph.head, "The graph")  # Also finishes the mining, before anything is written.
        with self.store.writing(name, force=force) as writer:
            self.require_free(name, replace=replace)
            writer.publish(graph)
        return self[name]

    def append(
        self, name: str, table: "Context | StrPath", *, force: bool = False, threads: int | None = None, **reading: Any
    ) -> StoredGraph:
        """Add objects, and any new attributes, under the stored options and scales."""
        from fcagraph.formats import join, read_context
        from fcagraph.graph.mined import Graph
        from fcagraph.graph.restored import given_options, table_of, with_ignored
        from fcagraph.model.context import Context

        self[name].summary()
        with self.store.writing(name, force=force) as writer:
            options, stored = self[name].read(lambda snapshot: (given_options(snapshot), table_of(snapshot)))
            added = table if isinstance(table, Context) else read_context(table, like=stored, **reading)
            joined = with_ignored(join(stored, added), options)
            writer.publish(Graph.mine(joined, **asdict(options) | {"threads": threads}))
        return self[name]

    def copy(
        self, name: str, to: "Database", new_name: str | None = None, *, replace: bool = False, force: bool = False
    ) -> StoredGraph:
        """Copy a graph, to another store or another name, without mining it again."""
        from tempfile import TemporaryDirectory

        from fcagraph.graph.folder import Folder

        new_name = name if new_name is None else new_name
        self[name].summary()
        to.require_free(new_name, replace=replace)
        # The copy is set down first, since only a finished read is known to come from one build.
        with TemporaryDirectory(prefix="fcagraph-") as scratch:
            folder = Folder(scratch)
            folder.finish(*self[name].read(lambda snapshot: (snapshot.head, folder.write_tables(snapshot))))
            return to.save(folder, new_name, replace=replace, force=force)

    def drop(self, name: str, *, force: bool = False) -> None:
        """Delete a graph, and whatever unfinished writes left under its name."""
        if self._head(name) is None and all(leftover.name != name for leftover in self.store.leftovers()):
            raise no_graph(self.store, name)
        with self.store.writing(name, force=force) as writer:
            writer.drop()

    def clean(self) -> list[str]:
        """Delete what stopped writes have left, and tell under which names. No graph changes."""
        names = sorted({leftover.name for leftover in self.store.leftovers() if not leftover.in_progress})
        for name in names:
            with self.store.writing(name):
                pass
        return names

    def list(self) -> list[Row]:
        """The summary of each graph, and a row for each unfinished build. `state` tells which."""
        rows = [
            summary_of(head) | {"state": "damaged" if head.get("damaged") else "whole"} for head in self.store.heads()
        ]
        rows += [
            {"name": name, "state": "being written" if busy else "left over"} for name, busy in self.store.leftovers()
        ]
        return sorted(rows, key=lambda row: row["name"])

    def require_free(self, name: str, *, replace: bool = False) -> None:
        """Raise unless a graph may be stored under this name."""
        valid_name(name)
        if self._head(name) is not None and not replace:
            raise StoreError(f'"{name}" is already in {self.store.place}. Add --replace, or choose another --name.')

    def _head(self, name: str) -> Head | None:
        with suppress(Absent):
            head = self.store.head(name)
            require_known_format(head, f'"{name}"')
            return head
        return None

    def __getitem__(self, name: str) -> StoredGraph:
        return StoredGraph(self.store, name)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._head(name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(head["name"] for head in self.store.heads()))

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

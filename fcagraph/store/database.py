"""`Database`: named graphs in one store."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Unpack

from fcagraph.core.errors import ExistsError, LossError, OptionError
from fcagraph.core.files import StrPath, is_folder
from fcagraph.core.keywords import as_list, keywords_of, option
from fcagraph.graph import versions
from fcagraph.graph.schema import Head, Source, require_known_format, valid_name
from fcagraph.model.options import Options
from fcagraph.model.reading import Reading, ReadingKeywords
from fcagraph.store.answers import summary_of
from fcagraph.store.keywords import FileKeywords, parted
from fcagraph.store.protocol import Absent, Store
from fcagraph.store.result import Row
from fcagraph.store.stored import StoredGraph, no_graph

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from fcagraph.model.context import Context
    from fcagraph.store.origins import Fetched

DEFAULT = "fcagraph.db"


def connect(
    db: StrPath | None = None, *, username: str | None = None, password: str | None = None, database: str | None = None
) -> "Database":
    """Open a folder (the embedded store), a Neo4j address, or the word "neo4j". By default, `FCAGRAPH_DB`.

    For Neo4j, `username`, `password` and `database` override the `NEO4J_` variables.
    """
    place = db or os.environ.get("FCAGRAPH_DB") or DEFAULT
    if isinstance(place, str) and (place == "neo4j" or "://" in place):
        from fcagraph.store.neo4j import Neo4jStore

        return Database(Neo4jStore(place, username=username, password=password, database=database))
    from fcagraph.store.embedded import EmbeddedStore

    return Database(EmbeddedStore(place))


class Database:
    """`db[name]` is a stored graph; iterating gives the names."""

    def __init__(self, store: Store) -> None:
        self.store = store

    @keywords_of(Reading, Options)
    def load(
        self,
        table: "Context | StrPath | None" = None,
        name: str | None = None,
        *,
        from_cypher: str | None = None,
        from_db: str | None = None,
        replace: bool = False,
        force: bool = False,
        **options: Unpack[FileKeywords],
    ) -> StoredGraph:
        """Mine a context, a file or the result of a query on Neo4j, and store it; or store a folder that is mined."""
        from fcagraph.formats import stem
        from fcagraph.graph.folder import Folder
        from fcagraph.graph.mined import Graph
        from fcagraph.graph.previous import Previous
        from fcagraph.store import origins

        if (table is None) == (from_cypher is None) or (from_db is not None and from_cypher is None):
            raise OptionError(
                f"Give either a table, or a query in {option('from_cypher')} with any {option('from_db')}."
            )
        if name is None:
            if not _is_path(table):
                raise OptionError(
                    f"Only a file has a name of its own. Give one to store this under, as {option('name')}."
                )
            name = stem(table)
        reading, mining = parted(options)
        given = Options(**mining)
        self.require_free(name, replace=replace)
        if table is None:
            before = self[name].read(Previous).stored.context if self._can_be_read(name) else None
            origin = origins.Origin(query=from_cypher, server=from_db)
            fetched = origins.from_query(origin, self.store, reading | {"decisions": given.decisions}, before)
            if not fetched.context.objects and not force:
                raise LossError(
                    f"The query returns no objects. Check it or, to store none, add {option('force', True)}."
                )
        elif not _is_path(table):
            context = _already_read(table, reading)
            graph = Graph.mine(context, **mining)
            return self._save(graph, name, replace, force, origins.Fetched(context))
        elif is_folder(table):
            unusual = {key: value for key, value in mining.items() if getattr(given, key) != getattr(Options(), key)}
            _refuse(f"{table} is already mined", reading | unusual)
            return self.save(Folder(table), name, replace=replace, force=force)
        else:
            fetched = origins.from_file(table, reading, given.decisions)
        return self._save(fetched.graph(given).with_lattice(), name, replace, force, fetched)

    def save(self, graph: Source, name: str, *, replace: bool = False, force: bool = False) -> StoredGraph:
        """Store a graph that is already mined."""
        if not hasattr(graph, "batches"):
            raise OptionError(
                f"A {type(graph).__name__} is no mined graph. Use load() for a table, and copy() for a stored graph."
            )
        return self._save(graph, name, replace, force)

    @keywords_of(Reading)
    def append(
        self,
        name: str,
        table: "Context | StrPath",
        *,
        force: bool = False,
        threads: int | None = None,
        **reading: Unpack[ReadingKeywords],
    ) -> StoredGraph:
        """Add objects, and any new attributes, under the stored options and scales. A stored object is refused."""
        from fcagraph.formats import join
        from fcagraph.store.revising import edit

        return edit(self[name], lambda stored: join(stored, _further_rows(table, stored, reading)), force, threads)

    @keywords_of(Reading)
    def update(
        self,
        name: str,
        table: "Context | StrPath",
        *,
        force: bool = False,
        threads: int | None = None,
        **reading: Unpack[ReadingKeywords],
    ) -> StoredGraph:
        """As `append`, but an object that is stored already gets the new row in place of its own."""
        from fcagraph.formats import overwrite
        from fcagraph.store.revising import edit

        return edit(self[name], lambda stored: overwrite(stored, _further_rows(table, stored, reading)), force, threads)

    def remove(
        self, name: str, objects: Iterable[str] | str, *, force: bool = False, threads: int | None = None
    ) -> StoredGraph:
        """Remove some objects by name."""
        from fcagraph.store.revising import edit, without_rows

        return edit(self[name], lambda stored: without_rows(stored, as_list(objects)), force, threads)

    @keywords_of(Reading)
    def refresh(
        self,
        name: str,
        table: "Context | StrPath | None" = None,
        *,
        from_db: str | None = None,
        force: bool = False,
        threads: int | None = None,
        **reading: Unpack[ReadingKeywords],
    ) -> StoredGraph:
        """Read the remembered file or query again, or this table, and mine it under the remembered options.

        `from_db` is the Neo4j on which the query runs from now on.
        """
        from fcagraph.store.revising import refresh

        if table is not None and from_db is not None:
            raise OptionError(f"Give either a table, or {option('from_db')} for the remembered query.")
        if table is not None and not _is_path(table):
            _already_read(table, reading)
        return refresh(self[name], table, from_db, reading, force, threads)

    def copy(
        self, name: str, to: "Database", new_name: str | None = None, *, replace: bool = False, force: bool = False
    ) -> StoredGraph:
        """Copy a graph, to another store or another name, with its ids and without mining it again."""
        from tempfile import TemporaryDirectory

        from fcagraph.graph.folder import Folder
        from fcagraph.store.origins import Origin
        from fcagraph.store.revising import set_down

        if not isinstance(to, Database):
            raise OptionError('Give the Database to copy to, and then any new name: db.copy("old", db, "new").')
        new_name = name if new_name is None else new_name
        self[name].require_present()
        to.require_free(new_name, replace=replace)
        # The copy is set down first, since only a finished read is known to come from one build.
        with TemporaryDirectory(prefix="fcagraph-") as scratch:
            folder = Folder(scratch)
            head, parts = self[name].read(lambda snapshot: set_down(snapshot, folder))
            folder.finish(head | Origin.of_graph(head).moved(self.store, to.store).properties, parts)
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
            summary_of(versions.completed(head))
            | ({"state": "damaged", "revision": None} if head.get("damaged") else {"state": "whole"})
            for head in self.store.heads()
        ]
        rows += [
            {"name": name, "state": "being written" if busy else "left over"} for name, busy in self.store.leftovers()
        ]
        return sorted(rows, key=lambda row: row["name"])

    def require_free(self, name: str, *, replace: bool = False) -> None:
        """Raise unless a graph may be stored under this name."""
        valid_name(name)
        if self._head(name) is not None and not replace:
            raise ExistsError(
                f'"{name}" is already in {self.store.place}. '
                f"Add {option('replace', True)}, or choose another name with {option('name')}."
            )

    def _save(
        self, graph: Source, name: str, replace: bool, force: bool, fetched: "Fetched | None" = None
    ) -> StoredGraph:
        from fcagraph.store.revising import save

        valid_name(name)
        require_known_format(graph.head, "The graph")  # Also finishes the mining, before anything is written.
        with self.store.writing(name, force=force) as writer:
            self.require_free(name, replace=replace)
            save(stored := self[name], writer, graph, fetched, force, self._can_be_read(name))
        return stored

    def _can_be_read(self, name: str) -> bool:
        return (head := self._head(name)) is not None and not head.get("damaged")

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


def _is_path(table: object) -> "TypeIs[StrPath]":
    return isinstance(table, str | os.PathLike)


def _already_read(table: object, reading: Mapping[str, object]) -> "Context":
    from fcagraph.model.context import Context

    if not isinstance(table, Context):
        raise OptionError(
            f"A {type(table).__name__} is no table. Make one with Context.from_frame, from_dict or from_array."
        )
    _refuse("A context is already read", reading)
    return table


def _further_rows(table: "Context | StrPath", stored: "Context", reading: ReadingKeywords) -> "Context":
    from fcagraph.formats import read_context

    return read_context(table, like=stored, **reading) if _is_path(table) else _already_read(table, reading)


def _refuse(reason: str, options: Mapping[str, object]) -> None:
    for keyword, value in options.items():
        raise OptionError(f"{reason}. Leave out {option(keyword, value)}.")

"""Changing a name in Neo4j: take its lock, write a marked build, publish it, and clear the old one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from threading import Timer
from typing import TYPE_CHECKING, Any

from neo4j import exceptions

from fcagraph.core.errors import StoreError
from fcagraph.core.keywords import worded
from fcagraph.core.notes import note, progress
from fcagraph.graph import schema
from fcagraph.graph.schema import Head, Source, Table
from fcagraph.store.neo4j import builds
from fcagraph.store.neo4j.builds import MARKER, OUR_CONTEXT
from fcagraph.store.neo4j.clearing import clear, nodes_of, require_no_foreign_relationships
from fcagraph.store.neo4j.indexes import create_indexes
from fcagraph.store.neo4j.lock import Lock, locked
from fcagraph.store.neo4j.parallel import CONNECTIONS, in_parallel
from fcagraph.store.neo4j.server import FAILURES, Server

if TYPE_CHECKING:
    from fcagraph.store.neo4j.statements import BulkStatement

_AT_ONCE = 20_000  # A graph with up to this many rows and names is written in one transaction.
_AHEAD = 64
_SHARED_NODES = 300

_MARK = f"""
UNWIND range(0, {CONNECTIONS - 1}) AS connection
MERGE (m:{MARKER} {{context: $context, build: $build, connection: connection}})
ON CREATE SET m.name = 'unfinished', m.open = $open, m.at_once = $at_once, m.sent = -1, m.touched = timestamp()"""
# A statement and the record that it was sent commit together, so sending it again does nothing.
_ONCE = f"""
MATCH (m:{MARKER} {{context: $context, build: $build, connection: $connection}}) SET m.touched = timestamp()
WITH m WHERE m.open
CALL (m) {{ WITH m WHERE m.sent < $serial SET m.sent = $serial WITH 1 AS once %s }}
RETURN true"""


@contextmanager
def writing(server: Server, name: str, force: bool) -> Iterator["Neo4jWriter"]:
    create_indexes(server)
    writer = None
    try:
        with locked(server, name) as lock:
            _clear_leftovers(server, name)
            yield (writer := Neo4jWriter(server, name, lock, force))
    except BaseException:
        if writer and writer.marked:
            with (
                _saying("Clearing what was written. Ctrl-C leaves that to the next write."),
                suppress(StoreError, *FAILURES),
            ):
                _tidy(server, name)
        raise
    if writer.marked:
        try:
            _tidy(server, name)
        except (KeyboardInterrupt, StoreError, *FAILURES) as stop:
            clean = worded(shell="`fcagraph clean`", python="db.clean()")
            note(f'"{name}" has been changed, but its old nodes are still there. {clean} deletes them.')
            if isinstance(stop, KeyboardInterrupt):
                raise


@contextmanager
def _saying(text: str) -> Iterator[None]:
    """Give a note if the block takes over a second."""
    timer = Timer(1, note, [text])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _tidy(server: Server, name: str) -> None:
    """Under the lock again, and by the markers alone: a commit whose answer was lost may well have published."""
    with locked(server, name):
        _clear_leftovers(server, name)


def _clear_leftovers(server: Server, name: str) -> None:
    for marked in builds.marked(server, name):
        if marked.at_once:
            server.write(
                f"MATCH (m:{MARKER} {{context: $context, build: $build}}) DETACH DELETE m",
                context=name,
                build=marked.build,
            )
        else:
            clear(server, name, marked.build)


class Neo4jWriter:
    def __init__(self, server: Server, name: str, lock: Lock, force: bool) -> None:
        self.server, self.name, self.lock, self.force = server, name, lock, force
        self.old = next(iter(builds.heads(server, name)), None)
        self.stamp = {"context": name, "build": schema.new_build()}
        self.sizes = {table.name: 0 for table in schema.TABLES}
        self.sent = 0
        self.serials = count()
        self.marked = False

    def publish(self, source: Source) -> None:
        self._spare_users()
        at_once = _is_small(source.head) and (self.old is None or _is_small(self.old))
        self._mark(at_once)
        if at_once:
            self._send_here(self._statements(source, (*schema.NODES, *schema.RELATIONSHIPS)))
        else:
            in_parallel(self._statements(source, schema.NODES), self._send, lambda a, b: False, 1)
            in_parallel(self._statements(source, schema.RELATIONSHIPS), self._send, _share_nodes, _AHEAD)
            self._spare_users()
            self._run(f"MATCH (m:{MARKER} {{context: $context, build: $build}}) DETACH DELETE m")
        ways_in = list(self._statements(source, schema.WAYS_IN))
        self._retire_old(at_once)
        self._run(
            f"MERGE {OUR_CONTEXT} SET x = $head",
            head=schema.stamped(source.head, self.name, self.stamp["build"], self.sizes),
        )
        self._send_here(ways_in)
        self._commit([self.stamp["build"]])

    def drop(self) -> None:
        if self.old is not None:
            self._spare_users()
            self._mark(at_once=True)
            self._retire_old(_is_small(self.old))
            self._run(f"MATCH {OUR_CONTEXT} DELETE x")
            self._commit([])

    def _commit(self, builds_after: list[str]) -> None:
        """If the answer is lost, look at what happened: a user who ran `append` again would add its rows twice."""
        try:
            self.lock.commit()
        except exceptions.IncompleteCommit:
            with locked(self.server, self.name):
                if [head["build"] for head in builds.heads(self.server, self.name)] != builds_after:
                    raise

    def _statements(self, source: Source, tables: Iterable[Table]) -> Iterator["BulkStatement"]:
        from fcagraph.store.neo4j.statements import statements

        for statement in statements(source, tables):
            self.sizes[statement.table.name] += len(statement.rows)
            yield statement

    def _spare_users(self) -> None:
        if self.old is not None and not self.force:
            require_no_foreign_relationships(self.server, self.old)

    def _mark(self, at_once: bool) -> None:
        self.marked = True
        self.server.write(_MARK, **self.stamp, open=True, at_once=at_once)

    def _retire_old(self, at_once: bool) -> None:
        if self.old is None:
            return
        self._run(f"MATCH {OUR_CONTEXT}-[r]-() DELETE r")
        if at_once:
            for table in schema.NODES:
                self._run(f"{nodes_of(table)} DETACH DELETE n", build=self.old["build"], start=0)
        else:
            self._run(_MARK, build=self.old["build"], open=False, at_once=False)

    def _run(self, cypher: str, /, **parameters: Any) -> None:
        self.lock.run(cypher, **self.stamp | parameters)

    def _send_here(self, statements: Iterable["BulkStatement"]) -> None:
        for statement in statements:
            self._run(statement.text, **statement.parameters)

    def _send(self, connection: int, statement: "BulkStatement") -> None:
        self.lock.require_held()
        parameters = self.stamp | statement.parameters | {"connection": connection, "serial": next(self.serials)}
        if not self.server.write(_ONCE % statement.text, **parameters):
            raise StoreError(f'The lock on "{self.name}" was lost, and another writer took over. Try again.')
        self.sent += len(statement.rows)
        progress(f"Storing :{statement.table.label} ({self.sent:,} nodes and relationships so far)")


def _share_nodes(one: "BulkStatement", other: "BulkStatement") -> bool:
    """A few shared nodes cost a short wait, or seldom a deadlock and a retry. That beats leaving a connection idle."""
    places = one.locks.searchsorted(other.locks)
    return bool((one.locks.take(places, mode="clip") == other.locks).sum() > _SHARED_NODES)


def _is_small(head: Head) -> bool:
    rows = sum(head[key] or 0 for key in ("objects", "attributes", "crosses", "covers", "edges"))
    sets = sum(head[key] or 0 for key in ("concepts", "reducts", "implications"))
    return rows + sets * (1 + head["attributes"] // 4) <= _AT_ONCE

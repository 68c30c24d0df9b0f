"""Changing a name in Neo4j, under its lock.

A change that fits one transaction is made in place. Any other is written as a new, marked build, which takes over the
users' annotations and is published at one stroke; the old one is then cleared.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from threading import Timer
from typing import Any

from neo4j import exceptions

from fcagraph.core.errors import StoreError
from fcagraph.core.keywords import worded
from fcagraph.core.notes import note, progress
from fcagraph.graph import schema, versions
from fcagraph.graph.revision import Revision
from fcagraph.graph.schema import Head, Source, Table
from fcagraph.store.neo4j import builds, links
from fcagraph.store.neo4j.annotations import Annotation, annotations, surplus
from fcagraph.store.neo4j.builds import MARKER, OUR_CONTEXT
from fcagraph.store.neo4j.carrying import carrying, without_twins
from fcagraph.store.neo4j.clearing import clear, nodes_of
from fcagraph.store.neo4j.indexes import create_indexes
from fcagraph.store.neo4j.links import Link
from fcagraph.store.neo4j.lock import Lock, locked
from fcagraph.store.neo4j.losses import Guard, Loss
from fcagraph.store.neo4j.parallel import CONNECTIONS, in_parallel
from fcagraph.store.neo4j.patch import Patch, doomed_by
from fcagraph.store.neo4j.server import FAILURES, Server
from fcagraph.store.neo4j.statements import BulkStatement, statements

_MOVED_AT_ONCE = 40_000  # More annotations are copied before the build is published.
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
def writing(server: Server, name: str, force: bool, snapshot: Callable[[Head], Source]) -> Iterator["Neo4jWriter"]:
    create_indexes(server)
    writer = None
    try:
        with locked(server, name) as lock:
            _clear_leftovers(server, name)
            yield (writer := Neo4jWriter(server, name, lock, force, snapshot))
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
            server.write(builds.UNMARK, context=name, build=marked.build)
        else:
            clear(server, name, marked.build)


class Neo4jWriter:
    def __init__(self, server: Server, name: str, lock: Lock, force: bool, snapshot: Callable[[Head], Source]) -> None:
        self.server, self.name, self.lock, self.guard = server, name, lock, Guard(name, force)
        self.old = next((snapshot(versions.completed(head)) for head in builds.heads(server, name)), None)
        self.stamp = {"context": name, "build": schema.new_build()}
        self.sizes = {table.name: 0 for table in schema.TABLES}
        self.sent = 0
        self.serials = count()
        self.marked = False

    def publish(self, revision: Revision, /) -> None:
        if (old := self.old) is None:
            self._commit(self._finish_build(revision, self._start_build(revision, revision.links(set()), None)))
            return
        had = links.stored_links(self.server, old.head)
        wanted = revision.links(had)
        if revision.is_alike and had == wanted and not revision.verify:
            return
        patch = Patch.of(revision, old, 2 * len(had ^ wanted))
        # In place, an annotation would stay on a reduct or implication that has become another.
        if patch is None or annotations(self.server.read, old.head, patch.refilled):
            self._rebuild(revision, wanted, old)
        elif patch.weight or not revision.is_alike:
            self._patch(revision, patch, had - wanted, wanted - had, old.head)

    def drop(self) -> None:
        if self.old is None:
            return
        if not self.guard.force:
            self.guard.refuse_all(annotations(self.server.read, self.old.head))
            self._refuse_surplus(self.old.head)
        self._mark(at_once=True)
        self._retire(self.old.head, _is_small(self.old.head))
        self._run(f"MATCH {OUR_CONTEXT} DETACH DELETE x")
        self._commit(None)

    def _patch(self, revision: Revision, patch: Patch, unlinked: set[Link], added: set[Link], old: Head) -> None:
        self._mark(at_once=True)
        self.stamp = {"context": self.name, "build": old["build"]}
        for table in schema.NODES:  # Once they are locked, nothing more can be put on the nodes that go.
            if ids := patch.removed[table.label]:
                self._run(f"{nodes_of(table)} AND n.id IN $ids SET n.build = n.build", start=0, ids=ids)
        self.guard.surviving(annotations(self._run, old, patch.removed), {k: set(v) for k, v in patch.removed.items()})
        self.guard.surviving(annotations(self._run, old, patch.overwritten), {})
        for text, rows in links.unlinking(unlinked):
            self.guard.refuse(Loss(f"the property {key} of :{links.LINK}") for (key,) in self._run(text, rows=rows))
        self.guard.refuse(patch.apply(self._run))
        for text, rows in links.linking(added):
            self._run(text, rows=rows)
        self._commit(self._set_head(revision, patch.sizes))

    def _rebuild(self, revision: Revision, linked: set[Link], old: Source) -> None:
        def surviving(among: dict[str, list[int]] | None = None) -> list[Annotation]:
            found = annotations(self.server.read, old.head, among)
            labels = {end[0] for one in found for end in one.ends if end}
            return self.guard.surviving(found, doomed_by(revision, old, labels))

        if not self.guard.force:  # What is quick to tell is refused before anything is written.
            self._refuse_surplus(old.head)
            if sum(map(len, revision.removed.values())) <= _AT_ONCE:
                surviving({label: ids.tolist() for label, ids in revision.removed.items()})
        at_once = self._start_build(revision, linked, old.head)
        kept = surviving()
        if not at_once and len(kept) > _MOVED_AT_ONCE:
            early = [one for one in kept if (schema.CONTEXT.label, 0) not in one.ends]
            kept = [one for one in kept if (schema.CONTEXT.label, 0) in one.ends]
            self.guard.refuse_all(without_twins(self.server.read, early, self.stamp))
            for text, rows in carrying(early, move=False):
                self._send_once(0, text, {"rows": rows, "old": old.head["build"]})
        head = self._finish_build(revision, at_once)
        self.guard.refuse_all(without_twins(self._run, kept, self.stamp))
        for text, rows in carrying(kept, move=True):
            self._run(text, rows=rows, old=old.head["build"])
        self._retire(old.head, at_once)
        self._commit(head)

    def _start_build(self, revision: Revision, linked: set[Link], old: Head | None) -> bool:
        """Write all but the `:Context` node and its relationships. Tells whether that is in the lock's transaction."""
        at_once = _is_small(revision.head) and (old is None or _is_small(old))
        self._mark(at_once)
        if at_once:
            self._send_here(self._statements(revision, (*schema.NODES, *schema.RELATIONSHIPS)))
        else:
            in_parallel(self._statements(revision, schema.NODES), self._send, lambda a, b: False, 1)
            in_parallel(self._statements(revision, schema.RELATIONSHIPS), self._send, _share_nodes, _AHEAD)
        for text, rows in links.linking(linked):
            if at_once:
                self._run(text, rows=rows)
            else:
                self._send_once(0, text, {"rows": rows})
        return at_once

    def _finish_build(self, revision: Revision, at_once: bool) -> Head:
        """Make the new build the current one, as of the commit."""
        if not at_once:
            self._run(builds.UNMARK)
        ways_in = list(self._statements(revision, schema.WAYS_IN))
        head = self._set_head(revision, self.sizes)
        self._send_here(ways_in)
        return head

    def _refuse_surplus(self, old: Head) -> None:
        self.guard.refuse(Loss(f"the relationship :{type}") for type in surplus(self.server.read, old))

    def _set_head(self, source: Source, sizes: dict[str, int]) -> Head:
        head = schema.stamped(source.head, self.name, self.stamp["build"], sizes)
        self._run(f"MERGE {OUR_CONTEXT} SET x += $head", head=head)
        return head

    def _commit(self, head: Head | None) -> None:
        """If the answer is lost, look at what happened: a user who ran `append` again would add its rows twice."""
        try:
            self.lock.commit()
        except exceptions.IncompleteCommit:
            with locked(self.server, self.name):
                now = [(stored["build"], stored["revision"]) for stored in builds.heads(self.server, self.name)]
                if now != ([(head["build"], head["revision"])] if head else []):
                    raise

    def _statements(self, source: Source, tables: Iterable[Table]) -> Iterator[BulkStatement]:
        for statement in statements(source, tables):
            self.sizes[statement.table.name] += len(statement.rows)
            yield statement

    def _mark(self, at_once: bool) -> None:
        self.marked = True
        self.server.write(_MARK, **self.stamp, open=True, at_once=at_once)

    def _retire(self, old: Head, at_once: bool) -> None:
        self._run(f"MATCH {OUR_CONTEXT}-[r]-(n) WHERE n.build = $build AND n <> x DELETE r", build=old["build"])
        if at_once:
            for table in schema.NODES:
                self._run(f"{nodes_of(table)} DETACH DELETE n", build=old["build"], start=0)
        else:
            self._run(_MARK, build=old["build"], open=False, at_once=False)

    def _run(self, cypher: str, /, **parameters: Any) -> list[list[Any]]:
        return self.lock.run(cypher, **self.stamp | parameters)

    def _send_here(self, statements: Iterable[BulkStatement]) -> None:
        for statement in statements:
            self._run(statement.text, **statement.parameters)

    def _send(self, connection: int, statement: BulkStatement) -> None:
        self._send_once(connection, statement.text, statement.parameters)
        self.sent += len(statement.rows)
        progress(f"Storing :{statement.table.label} ({self.sent:,} nodes and relationships so far)")

    def _send_once(self, connection: int, text: str, parameters: dict[str, Any]) -> None:
        self.lock.require_held()
        given = self.stamp | parameters | {"connection": connection, "serial": next(self.serials)}
        if not self.server.write(_ONCE % text, **given):
            raise StoreError(f'The lock on "{self.name}" was lost, and another writer took over. Try again.')


def _share_nodes(one: BulkStatement, other: BulkStatement) -> bool:
    """A few shared nodes cost a short wait, or seldom a deadlock and a retry. That beats leaving a connection idle."""
    places = one.locks.searchsorted(other.locks)
    return bool((one.locks.take(places, mode="clip") == other.locks).sum() > _SHARED_NODES)


def _is_small(head: Head) -> bool:
    rows = sum(head[key] or 0 for key in ("objects", "attributes", "crosses", "covers", "edges"))
    sets = sum(head[key] or 0 for key in ("concepts", "reducts", "implications"))
    return rows + sets * (1 + head["attributes"] // 4) <= _AT_ONCE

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
from fcagraph.store.neo4j import annotations, builds, links
from fcagraph.store.neo4j.builds import MARKER, OUR_CONTEXT
from fcagraph.store.neo4j.clearing import clear, nodes_of
from fcagraph.store.neo4j.indexes import create_indexes
from fcagraph.store.neo4j.lock import Lock, locked
from fcagraph.store.neo4j.parallel import CONNECTIONS, in_parallel
from fcagraph.store.neo4j.patch import MOST_WEIGHT, Patch, unlike
from fcagraph.store.neo4j.server import FAILURES, Server
from fcagraph.store.neo4j.statements import BulkStatement, statements

_MOVED_AT_ONCE = 40_000  # More annotations are copied before the build is published.
_AT_ONCE = 20_000  # A graph with up to this many rows and names is written in one transaction.
_AHEAD = 64
_LABELS = [table.label for table in (schema.CONTEXT, *schema.NODES)]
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
            server.write(
                f"MATCH (m:{MARKER} {{context: $context, build: $build}}) DETACH DELETE m",
                context=name,
                build=marked.build,
            )
        else:
            clear(server, name, marked.build)


class Neo4jWriter:
    def __init__(self, server: Server, name: str, lock: Lock, force: bool, snapshot: Callable[[Head], Source]) -> None:
        self.server, self.name, self.lock, self.force = server, name, lock, force
        self.old = next((snapshot(versions.completed(head)) for head in builds.heads(server, name)), None)
        self.stamp = {"context": name, "build": schema.new_build()}
        self.sizes = {table.name: 0 for table in schema.TABLES}
        self.sent = 0
        self.serials = count()
        self.marked = False

    def publish(self, source: Revision) -> None:
        had = set() if self.old is None else links.stored_links(self.server, self.old.head)
        wanted = source.links if source.nodes is not None else {link for link in had if source.keeps(*link[:2])}
        patch = None
        if self.old is not None:
            with suppress(ValueError, TypeError):  # A property of another type is damage, which a new build mends.
                patch = Patch.of(source, self.old)
        if patch is None or patch.weight + 2 * len(had ^ wanted) > MOST_WEIGHT or self._refills_annotated(patch):
            self._rebuild(source, wanted)
        elif patch.weight or had != wanted or not source.is_alike:
            self._patch(source, patch, had - wanted, wanted - had)

    def drop(self) -> None:
        if self.old is None:
            return
        if not self.force:
            found = annotations.annotations(self.server.read, self.old.head)
            self._spare(
                annotations.parted(found, dict.fromkeys(_LABELS))[1]
                + annotations.surplus(self.server.read, self.old.head)
            )
        self._mark(at_once=True)
        self._retire(self.old.head, _is_small(self.old.head))
        self._run(f"MATCH {OUR_CONTEXT} DETACH DELETE x")
        self._commit(None)

    def _patch(self, source: Revision, patch: Patch, unlinked: set[links.Link], linked: set[links.Link]) -> None:
        assert self.old is not None
        self._mark(at_once=True)
        self.stamp = {"context": self.name, "build": self.old.head["build"]}
        lost = []
        if not self.force:
            for table in schema.NODES:  # Once they are locked, nothing more can be put on the nodes that go.
                if ids := patch.removed[table.label]:
                    self._run(f"{nodes_of(table)} AND n.id IN $ids SET n.build = n.build", start=0, ids=ids)
            found = annotations.annotations(self._run, self.old.head, patch.removed)
            self._spare(annotations.parted(found, {label: set(ids) for label, ids in patch.removed.items()})[1])
        for text, rows in links.unlinking(unlinked):
            lost += [f"the property {key} of :{links.LINK}" for (key,) in self._run(text, rows=rows)]
        self._spare(lost + patch.apply(self._run))
        for text, rows in links.linking(linked):
            self._run(text, rows=rows)
        self._commit(self._set_head(source, patch.sizes))

    def _refills_annotated(self, patch: Patch) -> bool:
        """Whether a user's annotation would stay on a reduct or implication that has become another."""
        assert self.old is not None
        return bool(annotations.annotations(self.server.read, self.old.head, patch.refilled))

    def _rebuild(self, source: Revision, linked: set[links.Link]) -> None:
        old = None if self.old is None else self.old.head
        if old is not None and not self.force:  # Refuse now what can be told now. All is looked at again at the end.
            going = {label: ids.tolist() for label, ids in source.removed.items()}
            if sum(map(len, going.values())) <= _AT_ONCE:
                self._sorted(annotations.annotations(self.server.read, old, going), source)
            self._spare(annotations.surplus(self.server.read, old))
        at_once = _is_small(source.head) and (old is None or _is_small(old))
        self._mark(at_once)
        if at_once:
            self._send_here(self._statements(source, (*schema.NODES, *schema.RELATIONSHIPS)))
        else:
            in_parallel(self._statements(source, schema.NODES), self._send, lambda a, b: False, 1)
            in_parallel(self._statements(source, schema.RELATIONSHIPS), self._send, _share_nodes, _AHEAD)
        for text, rows in links.linking(linked):
            self._run(text, rows=rows) if at_once else self._send_once(0, text, {"rows": rows})
        kept = [] if old is None else self._sorted(annotations.annotations(self.server.read, old), source)
        if old is not None and not at_once and len(kept) > _MOVED_AT_ONCE:
            later = [one for one in kept if (schema.CONTEXT.label, 0) in one.ends]
            early = [one for one in kept if (schema.CONTEXT.label, 0) not in one.ends]
            self._spare(annotations.without_twins(self.server.read, early, self.stamp))
            for text, rows in annotations.carrying(early, move=False):
                self._send_once(0, text, {"rows": rows, "old": old["build"]})
            kept = later
        if not at_once:
            self._run(f"MATCH (m:{MARKER} {{context: $context, build: $build}}) DETACH DELETE m")
        ways_in = list(self._statements(source, schema.WAYS_IN))
        head = self._set_head(source, self.sizes)
        self._send_here(ways_in)
        if old is not None:
            self._spare(annotations.without_twins(self._run, kept, self.stamp))
            for text, rows in annotations.carrying(kept, move=True):
                self._run(text, rows=rows, old=old["build"])
            self._retire(old, at_once)
        self._commit(head)

    def _sorted(self, found: list[annotations.Annotation], source: Revision) -> list[annotations.Annotation]:
        """The annotations that a new build takes over. The others are refused, unless forced."""
        assert self.old is not None
        doomed: dict[str, set[int] | None] = dict.fromkeys(table.label for table in schema.NODES)
        doomed |= {label: set(ids.tolist()) for label, ids in source.removed.items()}
        for label in {end[0] for one in found for end in one.ends if end} & {
            schema.REDUCT.label,
            schema.IMPLICATION.label,
        }:
            doomed[label] = set(unlike(label, self.old, source))
        kept, lost = annotations.parted(found, doomed)
        self._spare(lost + annotations.overwritten(kept))
        return kept

    def _spare(self, lost: list[str]) -> None:
        if not self.force:
            annotations.require_no_loss(self.name, lost)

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

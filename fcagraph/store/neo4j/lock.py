"""A name's lock: an open transaction that holds the name's entry in a unique index.

The server frees it as soon as its connection ends. So whoever cannot take it knows that a writer is alive, whichever
user that is and whichever member of a cluster it talks to.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from neo4j import Query, Transaction, exceptions

from fcagraph.core.errors import StoreError
from fcagraph.core.notes import note
from fcagraph.graph import schema
from fcagraph.graph.neo4j_schema import LOCK
from fcagraph.store.neo4j.failures import TIMED_OUT
from fcagraph.store.neo4j.server import FAILURES, Server, retried
from fcagraph.store.protocol import WAIT

_TAKE = f"MERGE (lock:{LOCK} {{context: $context}}) DELETE lock"
_HEARTBEAT_SECONDS = 5.0
_PATIENCE_SECONDS = 0.5  # The server looks at its transactions' time limits every two seconds.


class Lock:
    """The transaction that holds a lock. It is never silent for long, since proxies cut idle connections."""

    def __init__(self, name: str, transaction: Transaction) -> None:
        self.name, self._transaction = name, transaction
        self._in_use, self._over = threading.Lock(), threading.Event()
        self._failure: Exception | None = None
        threading.Thread(target=self._beat, daemon=True).start()

    def run(self, cypher: str, /, **parameters: Any) -> list[list[Any]]:
        """Run a statement that takes effect with `commit`."""
        with self._in_use:
            self.require_held()
            return self._transaction.run(cypher, parameters).values()

    def commit(self) -> None:
        """This frees the lock."""
        with self._in_use:
            self._over.set()
            self.require_held()
            self._transaction.commit()

    def require_held(self) -> None:
        if self._failure:
            raise StoreError(
                f'The connection that held the lock on "{self.name}" was lost, so the graph is as it was. Try again.'
            ) from self._failure

    def stop_heartbeat(self) -> None:
        self._over.set()
        if self._in_use.acquire(timeout=1):
            self._in_use.release()

    def _beat(self) -> None:
        while not self._over.wait(_HEARTBEAT_SECONDS) and not self._failure:
            with self._in_use:
                try:
                    if not self._over.is_set():
                        self._transaction.run("RETURN 1").consume()
                except FAILURES as failure:
                    self._failure = failure


@contextmanager
def locked(server: Server, name: str) -> Iterator[Lock]:
    """Wait for a name's lock, and hold it. Whatever is not committed by the end is undone."""
    # A time limit covers a whole transaction, so the waiting is done in others.
    if is_locked(server, name):
        note(f'Waiting for another writer of "{name}".')
        deadline = time.monotonic() + WAIT
        while is_locked(server, name):
            if time.monotonic() > deadline:
                raise StoreError(f'Another process has been writing "{name}" for {WAIT} s. Wait for it, or stop it.')
    with server.session() as session:
        transaction = session.begin_transaction(metadata={schema.TOOL: name}, timeout=0)
        transaction.run(_TAKE, context=name).consume()
        lock = Lock(name, transaction)
        try:
            yield lock
        finally:
            lock.stop_heartbeat()


def is_locked(server: Server, name: str) -> bool:
    """Try the lock for a moment. The time is the server's, so a slow network is not taken for a writer."""

    def attempt() -> bool:
        with server.session() as session:
            # Nor is a server that has just started, and has yet to plan the statement.
            session.run(_TAKE, context=f"\0{schema.new_build()}").consume()
            try:
                session.run(Query(_TAKE, timeout=_PATIENCE_SECONDS), context=name).consume()
            except exceptions.Neo4jError as error:
                if error.code not in TIMED_OUT:
                    raise
                return True
        return False

    return retried(attempt)

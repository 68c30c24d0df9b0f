"""Reaching a Neo4j server, and running statements on it."""

import logging
import os
import time
from asyncio import CancelledError
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from fcagraph.core.errors import OptionError
from fcagraph.store.neo4j.failures import is_passing, lost_connection, no_connection, refusal
from fcagraph.store.protocol import Answer

COMPOSE_ADDRESS, COMPOSE_PASSWORD = "bolt://127.0.0.1:7687", "fcagraph"
FAILURES = (exceptions.Neo4jError, exceptions.DriverError)

_SCHEMES = [base + security for base in ("bolt", "neo4j") for security in ("", "+s", "+ssc")]
_RETRY_SECONDS = 15

# Without a handler, Python prints the driver's account of each retry.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Server:
    def __init__(
        self, address: str, username: str | None = None, password: str | None = None, database: str | None = None
    ) -> None:
        self.address = _checked(os.environ.get("NEO4J_URI") or COMPOSE_ADDRESS if address == "neo4j" else address)
        self.username = username or os.environ.get("NEO4J_USERNAME") or "neo4j"
        self.database = database or os.environ.get("NEO4J_DATABASE") or None
        with self.translating():
            self.driver = neo4j.GraphDatabase.driver(
                self.address,
                auth=(self.username, password or os.environ.get("NEO4J_PASSWORD") or COMPOSE_PASSWORD),
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=5,
                connection_acquisition_timeout=8,
                max_transaction_retry_time=_RETRY_SECONDS,
                initial_retry_delay=0.05,
                liveness_check_timeout=1,
            )
            # In a cluster, each session must see what the others have committed.
            self.bookmarks = neo4j.GraphDatabase.bookmark_manager()
            try:
                self.driver.verify_connectivity()
            except BaseException as error:
                self.driver.close()
                if isinstance(error, exceptions.DriverError):
                    raise no_connection(error, self.address) from error
                raise

    @contextmanager
    def session(self, *, read_only: bool = False, fetch_size: int = 5000) -> Iterator[neo4j.Session]:
        mode = neo4j.READ_ACCESS if read_only else neo4j.WRITE_ACCESS
        session = self.driver.session(
            database=self.database, default_access_mode=mode, bookmark_manager=self.bookmarks, fetch_size=fetch_size
        )
        try:
            yield session
        except (KeyboardInterrupt, GeneratorExit):
            # Closing would wait for the server's answer. Told of a cancellation, the driver hangs up instead.
            session.__exit__(CancelledError, None, None)
            raise
        finally:
            with suppress(*FAILURES):
                session.close()

    def read(self, cypher: str, /, **parameters: Any) -> list[list[Any]]:
        def once() -> list[list[Any]]:
            with self.session(read_only=True) as session:
                return session.run(cypher, parameters).values()

        return retried(once)

    def write(self, cypher: str, /, **parameters: Any) -> list[list[Any]]:
        """Run a statement in a transaction of its own. It may be tried more than once, so that must do no harm."""
        with self.session() as session:
            try:
                return session.execute_write(lambda tx: tx.run(cypher, parameters).values())
            except exceptions.IncompleteCommit:
                return session.execute_write(lambda tx: tx.run(cypher, parameters).values())

    @contextmanager
    def translating(self) -> Iterator[None]:
        """Raise the driver's errors as ours."""
        try:
            yield
        except exceptions.Neo4jError as error:
            raise refusal(error, self.address, self.username) from error
        except exceptions.DriverError as error:
            raise lost_connection(error, self.address) from error


def retried(reading: Callable[[], Answer]) -> Answer:
    """Read again for a while if a connection is cut, or a member of a cluster steps down."""
    deadline, pause = None, 0.05
    while True:
        try:
            return reading()
        except FAILURES as error:
            deadline = deadline or time.monotonic() + _RETRY_SECONDS
            if not is_passing(error) or time.monotonic() > deadline:
                raise
        time.sleep(pause)
        pause *= 2


def _checked(address: str) -> str:
    """No part of a bad address is repeated, since it may hold a password."""
    if "@" in address:
        raise OptionError("A Neo4j address cannot hold a login. Give that in NEO4J_USERNAME and NEO4J_PASSWORD.")
    try:
        parts = urlsplit(address)
        if (
            parts.scheme in _SCHEMES
            and parts.hostname
            and parts.port != 0
            and not (parts.path.strip("/") or parts.query or parts.fragment)
        ):
            return address.rstrip("/")
    except ValueError:
        pass
    raise OptionError("That is no Neo4j address. Give one such as bolt://localhost:7687 or neo4j+s://example.org.")

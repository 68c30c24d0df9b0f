"""The Neo4j store.

A large graph does not fit one transaction, and a read is no snapshot. So every node carries the build that wrote it,
one small transaction publishes a build, and a reader checks afterwards that its build is still the current one.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from neo4j import Query, graph

from fcagraph.core.errors import DamagedError, FcaError, StoreError
from fcagraph.core.keywords import option, worded
from fcagraph.core.notes import progress
from fcagraph.graph.neo4j_schema import IMPORTED
from fcagraph.graph.schema import Batch, Head, Table
from fcagraph.store.neo4j import builds
from fcagraph.store.neo4j.plans import require_graph_only
from fcagraph.store.neo4j.server import FAILURES, Server, retried
from fcagraph.store.paging import pages
from fcagraph.store.protocol import WAIT, Absent, Answer, Leftover, Snapshot, Writer, seconds_until

_PAGE_CELLS = 1 << 17
_PAUSE = 0.02


class Neo4jStore:
    def __init__(self, address: str, **login: str | None) -> None:
        self.server = Server(address, **login)
        self.place = self.server.address

    def heads(self) -> list[Head]:
        with self.server.translating():
            return builds.heads(self.server)

    def head(self, name: str) -> Head:
        with self.server.translating():
            for head in builds.heads(self.server, name):
                return head
        raise Absent

    def leftovers(self) -> list[Leftover]:
        with self.server.translating():
            names = {marked.name for marked in builds.marked(self.server) if not marked.at_once}
            found = [Leftover(name, builds.is_being_written(self.server, name)) for name in names]
            # Asking waits for a while, in which the writer may have finished.
            return [leftover for leftover in found if builds.marked(self.server, leftover.name)]

    def read(
        self,
        name: str,
        reading: Callable[[Snapshot], Answer],
        *,
        users_cypher: bool = False,
        deadline: float | None = None,
    ) -> Answer:
        last_try = deadline or time.monotonic() + WAIT
        with self.server.translating():
            while time.monotonic() < last_try:
                heads = builds.heads(self.server, name)
                if heads and heads[0].get(IMPORTED):
                    builds.finish_import(self.server)
                    continue
                if self._settled(name, users_cypher):
                    try:
                        if not heads:
                            raise Absent
                        answer = retried(partial(reading, Neo4jSnapshot(self.server, heads[0], users_cypher, deadline)))
                    except (Absent, FcaError, LookupError, TypeError, ValueError, *FAILURES):
                        if self._still(name, heads, users_cypher):
                            raise
                    else:
                        if self._still(name, heads, users_cypher):
                            return answer
                time.sleep(_PAUSE)
        raise StoreError(f'"{name}" has been changing for {WAIT} s. Try again when its writers have finished.')

    def _still(self, name: str, heads: list[Head], users_cypher: bool) -> bool:
        return self._settled(name, users_cypher) and builds.heads(self.server, name) == heads

    def _settled(self, name: str, users_cypher: bool) -> bool:
        """Whether a read can be trusted. Neo4j shows a commit piece by piece, so one that swaps builds is awaited."""
        for _ in range(5):  # A writer lets go of its lock for a moment after it publishes.
            in_the_way = [marked for marked in builds.marked(self.server, name) if users_cypher or marked.at_once]
            if not in_the_way:
                return True
            if builds.is_being_written(self.server, name):
                progress(f'Waiting for a write of "{name}" to finish')
                return False
            if all(marked.at_once for marked in in_the_way):
                return True
            time.sleep(10 * _PAUSE)
        clean = worded(shell="`fcagraph clean`", python="db.clean()")
        raise StoreError(f'A stopped write left nodes beside "{name}", which your query could match. Run {clean}.')

    @contextmanager
    def writing(self, name: str, *, force: bool = False) -> Iterator[Writer]:
        from fcagraph.store.neo4j.writer import writing

        with (
            self.server.translating(),
            writing(self.server, name, force, partial(Neo4jSnapshot, self.server)) as writer,
        ):
            yield writer

    def close(self) -> None:
        self.server.driver.close()


class Neo4jSnapshot:
    def __init__(self, server: Server, head: Head, users_cypher: bool = False, deadline: float | None = None) -> None:
        self.server, self.head, self.users_cypher, self.deadline = server, head, users_cypher, deadline

    def run(self, cypher: str, parameters: Mapping[str, Any]) -> tuple[list[str], Iterator[list[Any]]]:
        if self.users_cypher:
            require_graph_only(self.server, cypher, parameters)

        def stream() -> Iterator[list[Any]]:
            with self.server.session(read_only=True) as session:
                seconds = None if self.deadline is None else seconds_until(self.deadline)
                result = session.run(Query(cypher, timeout=seconds), dict(parameters))
                yield list(result.keys())
                yield from ([_plain(value) for value in record] for record in result)

        rows = stream()
        return next(rows), rows

    def batches(self, table: Table) -> Iterator[Batch]:
        import pyarrow as pa

        from fcagraph.graph.arrow import schema_of

        for match, columns, parameters in pages(self.head, table, _PAGE_CELLS):
            progress(f"Reading :{table.label}")
            # A long list is far quicker to receive than many records, but `collect` leaves out nulls.
            collected = ", ".join(f"collect({column}) AS c{i}" for i, column in enumerate(columns))
            ((count, *lists),) = self.server.read(f"{match} RETURN count(*), {collected}", **parameters)
            if any(len(values) not in (0, count) for values in lists):
                ((rows,),) = self.server.read(f"{match} RETURN collect([{', '.join(columns)}])", **parameters)
                count, lists = len(rows), list(zip(*rows, strict=True))
            try:
                batch = pa.record_batch([values or [None] * count for values in lists], schema=schema_of(table))
            except (ValueError, TypeError) as error:
                raise DamagedError(
                    f'A property of :{table.label} in "{self.head["name"]}" has the wrong type. '
                    f"Load it again with {option('replace', True)}."
                ) from error
            if count:
                yield batch


def _plain(value: Any) -> Any:
    """A node or relationship becomes the map of its properties, and a path the list of those, in order."""
    if value is None or isinstance(value, int | str | float):
        return value
    if isinstance(value, list):
        return [member if type(member) is str else _plain(member) for member in value]
    if isinstance(value, graph.Path):
        steps = [*value.nodes, *value.relationships]
        steps[::2], steps[1::2] = value.nodes, value.relationships
        return _plain(steps)
    if isinstance(value, graph.Node):
        return {"label": ":".join(sorted(value.labels)), **_plain(dict(sorted(value.items())))}
    if isinstance(value, graph.Relationship):
        return {"type": value.type, **_plain(dict(sorted(value.items())))}
    return {key: _plain(member) for key, member in value.items()} if isinstance(value, dict) else str(value)

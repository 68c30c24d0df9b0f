"""Users' own Cypher runs in a process of its own, since some queries crash Ladybug. `child.py` is the other end."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from fcagraph.core.errors import StoreError
from fcagraph.core.keywords import worded
from fcagraph.graph.schema import Batch, Head, Table
from fcagraph.store.embedded.waiting import interruptibly


@contextmanager
def opened_apart(file: Path) -> Iterator["IsolatedSnapshot"]:
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "fcagraph.store.embedded.child", file, worded(shell="shell", python="python")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        start_new_session=True,
    )
    try:
        yield IsolatedSnapshot(child)
    finally:
        child.kill()
        with suppress(BrokenPipeError), child:  # Closes the pipes, and waits.
            pass


class IsolatedSnapshot:
    """Each answer is a series of messages that ends with None, or with an error. Read one before asking again."""

    def __init__(self, child: "subprocess.Popen[bytes]") -> None:
        assert child.stdin and child.stdout
        self.child, self.requests, self.answers = child, child.stdin, child.stdout
        self.head: Head = self._receive()
        self.unread: Iterator[Any] = iter(())

    def run(self, cypher: str, parameters: Mapping[str, Any]) -> tuple[list[str], Iterator[list[Any]]]:
        answer = self._ask((cypher, dict(parameters)))
        return next(answer), chain.from_iterable(answer)

    def batches(self, table: Table) -> Iterator[Batch]:
        return self._ask(table)

    def _ask(self, request: object) -> Iterator[Any]:
        for _ in self.unread:
            pass
        with suppress(BrokenPipeError):  # The answer will tell.
            self.requests.write(pickle.dumps(request))
            self.requests.flush()
        self.unread = self._messages()
        return self.unread

    def _messages(self) -> Iterator[Any]:
        while (message := self._receive()) is not None:
            yield message

    def _receive(self) -> Any:
        try:
            return interruptibly(lambda: pickle.load(self.answers), lambda done: self.child.kill())
        except (EOFError, pickle.UnpicklingError):
            raise StoreError(
                f"The embedded store's engine crashed on this query (status {self.child.wait()}); the graph is "
                "unharmed. Known causes are a lack of memory, and all(), any(), none() or single() over more than "
                "2,048 members. UNWIND such a list and count, or ask on Neo4j."
            ) from None

"""Work on which Ladybug may crash, in a process of its own. `child.py` is the other end."""

import pickle
import subprocess
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from fcagraph.core.errors import StoreError
from fcagraph.core.keywords import worded
from fcagraph.core.processes import Piped
from fcagraph.graph.schema import Batch, Head, Table
from fcagraph.store.embedded.waiting import interruptibly

CLOSE = "close"
"""The request to close the file, and wait for another."""


class Crashed(Exception):
    """The child ended without an answer."""


def call_isolated(call: Callable[[], None]) -> None:
    with closing(_Child()) as child:
        list(child.ask(call))


class Children:
    """The processes that run users' own Cypher. Starting one costs ten small queries, so idle ones are kept."""

    def __init__(self) -> None:
        self.idle = deque[_Child]()

    @contextmanager
    def opened(self, file: Path) -> Iterator["IsolatedSnapshot"]:
        with ExitStack() as on_failure:
            child = on_failure.enter_context(closing(self._take()))
            try:
                yield IsolatedSnapshot(child, file)
                list(child.ask(CLOSE))
            except Crashed as error:
                raise StoreError(
                    f"The query failed: {error}, and the graph is unharmed. Known causes are a lack of memory, and "
                    "all(), any(), none() or single() over more than 2,048 members. UNWIND such a list and count, or "
                    "ask on Neo4j."
                ) from None
            on_failure.pop_all()
        self.idle.append(child)

    def close(self) -> None:
        while self.idle:
            self.idle.pop().close()

    def _take(self) -> "_Child":
        with suppress(IndexError):
            # To a fork of this process, its parent's children seem to have ended, so it starts its own.
            if (child := self.idle.pop()).process.poll() is None:
                return child
        return _Child()


class IsolatedSnapshot:
    def __init__(self, child: "_Child", file: Path) -> None:
        self.child = child
        self.head: Head = next(child.ask(file))

    def run(self, cypher: str, parameters: Mapping[str, Any]) -> tuple[list[str], Iterator[list[Any]]]:
        answer = self.child.ask((cypher, dict(parameters)))
        return next(answer), chain.from_iterable(answer)

    def batches(self, table: Table) -> Iterator[Batch]:
        return self.child.ask(table)


class _Child(Piped):
    def __init__(self) -> None:
        wording = worded(shell="shell", python="python")
        super().__init__("fcagraph.store.embedded.child", wording, stderr=subprocess.DEVNULL)
        self.unread: Iterator[Any] = iter(())

    def ask(self, request: object) -> Iterator[Any]:
        """An answer is a series of messages that ends with None, or with an error. The next request skips its rest."""
        for _ in self.unread:
            pass
        self.send(pickle.dumps(request))
        self.unread = self._messages()
        return self.unread

    def _messages(self) -> Iterator[Any]:
        while (message := self._receive()) is not None:
            yield message

    def _receive(self) -> Any:
        try:
            return interruptibly(lambda: pickle.load(self.process.stdout), lambda done: self.process.kill())
        except (EOFError, pickle.UnpicklingError):
            raise Crashed(f"the embedded store's engine crashed (status {self.process.wait()})") from None

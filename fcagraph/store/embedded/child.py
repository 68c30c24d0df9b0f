"""The process that `isolated.py` starts: it makes calls, and opens files to answer queries of them."""

import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any

from fcagraph.core.errors import FcaError, StoreError
from fcagraph.core.keywords import in_shell
from fcagraph.core.memory import reserve_little
from fcagraph.graph.schema import Table
from fcagraph.store.embedded.isolated import CLOSE
from fcagraph.store.embedded.reader import EmbeddedSnapshot, opened
from fcagraph.store.protocol import Absent

_PAGE = 2_000


def serve() -> None:
    requests: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=[requests], daemon=True).start()
    try:
        while True:
            if isinstance(request := requests.get(), Path):
                _serve_file(request, iter(requests.get, CLOSE))
            else:
                request()
            _send(None)
    except (FcaError, Absent, RuntimeError, OSError, MemoryError) as error:
        _send(error)


def _serve_file(file: Path, requests: Iterator[Any]) -> None:
    with opened(file) as snapshot:
        _send(snapshot.head)
        _send(None)
        for request in requests:
            for message in _answer(snapshot, request):
                _send(message)


def _listen(requests: "SimpleQueue[Any]") -> None:
    """The input ends when the parent is killed, and a query that still runs must end with it."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _answer(snapshot: EmbeddedSnapshot, request: Any) -> Iterator[Any]:
    try:
        if isinstance(request, Table):
            yield from snapshot.batches(request)
        else:
            columns, rows = snapshot.run_own(*request)
            yield columns
            yield from iter(lambda: list(islice(rows, _PAGE)), [])
        yield None
    except FcaError as error:
        yield error
    except Exception as error:  # A value that Python has no form for, such as a date past the year 9999.
        yield StoreError(f"The query failed: {str(error) or 'memory ran out'}.")


def _send(message: object) -> None:
    sys.stdout.buffer.write(pickle.dumps(message))
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    reserve_little()
    with in_shell() if sys.argv[1] == "shell" else nullcontext():
        serve()

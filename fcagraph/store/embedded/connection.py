"""A connection to a Ladybug file, with bounded memory, that Ctrl-C can interrupt."""

from collections.abc import Callable, Mapping
from pathlib import Path
from threading import Event, Thread
from typing import Any

import ladybug

from fcagraph.core.memory import free_memory

_LEAST_POOL = 1 << 27


class Connection:
    def __init__(self, file: Path, size: int, *, read_only: bool, most_memory: int) -> None:
        """`size` bounds the file. Ladybug reserves that much address space, and by default 8 TB."""
        reserved = 1 << max(size, 1 << 26).bit_length()
        pool = max(_LEAST_POOL, min(most_memory, free_memory() // 2))
        self.database = ladybug.Database(
            file, read_only=read_only, buffer_pool_size=pool, max_db_size=reserved, auto_checkpoint=False
        )
        self.connection = ladybug.Connection(self.database)
        self.busy = False

    def execute(self, cypher: str, parameters: Mapping[str, Any] | None = None) -> Any:
        return self._interruptibly(lambda: self.connection.execute(cypher, dict(parameters or {})))

    def close(self) -> None:
        if not self.busy:  # Closing would wait for a statement that has not heard the interruption.
            self.connection.close()
            self._interruptibly(self.database.close)

    def _interruptibly(self, call: Callable[[], Any]) -> Any:
        """Python hears Ctrl-C only between calls, so the call gets a thread of its own."""
        outcome: list[Any] = []
        done = Event()

        def run() -> None:
            try:
                outcome.append(call())
            except Exception as error:
                outcome.append(error)
            done.set()

        Thread(target=run, daemon=True).start()
        try:
            while not done.wait(0.1):  # Once Polars is imported, a wait without end is deaf to Ctrl-C.
                pass
        except KeyboardInterrupt:
            if not self.connection.is_closed:
                self.connection.interrupt()
            self.busy = not done.wait(0.5)
            raise
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]

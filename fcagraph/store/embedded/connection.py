"""A connection to a Ladybug file, with bounded memory, that Ctrl-C can interrupt."""

import os
from collections.abc import Mapping
from math import ceil
from pathlib import Path
from threading import Event
from typing import Any

from fcagraph.core.errors import LimitError
from fcagraph.core.memory import free_address_space, free_memory, threads_that_fit
from fcagraph.store.embedded.waiting import interruptibly
from fcagraph.store.protocol import seconds_until

_LEAST_POOL = 1 << 27
_POOL_PER_THREAD = 1 << 26
_POOL_STEP = 1 << 28
"""Ladybug reserves its pool in whole steps."""
_BESIDE_POOL = 96 << 20
"""What Ladybug takes from the heap, for its catalogue, plans and threads."""


class Connection:
    def __init__(self, file: Path | None, size: int, *, read_only: bool, most_memory: int) -> None:
        """`size` bounds the file. Ladybug reserves that much address space (by default 8 TB), and its pool too."""
        import ladybug

        reserved, room = 1 << (size + (1 << 24)).bit_length(), free_address_space()
        if room < (needed := reserved + _POOL_STEP + _BESIDE_POOL):
            raise LimitError(
                f"The embedded store needs {needed / 1e6:,.0f} MB of address space here, and {room / 1e6:,.0f} MB "
                "are left. Raise `ulimit -v` and `ulimit -d`."
            )
        # A writer also takes much from the heap, so it leaves more of the room to that.
        steps = 1 + (room - needed) * (3 if read_only else 2) // 4 // _POOL_STEP
        pool = max(_LEAST_POOL, min(most_memory, steps * _POOL_STEP, free_memory() // 2))
        self.threads = threads_that_fit(min(os.cpu_count() or 1, pool // _POOL_PER_THREAD))
        self.database = ladybug.Database(
            file,
            read_only=read_only,
            buffer_pool_size=pool,
            max_db_size=reserved,
            max_num_threads=self.threads,
            auto_checkpoint=False,
        )
        self.connection = ladybug.Connection(self.database)
        self.busy = False
        self.deadline: float | None = None

    def execute(self, cypher: str, parameters: Mapping[str, Any] | None = None, *, in_order: bool = False) -> Any:
        """`in_order` uses one thread: several would shuffle the ordered parts of a union."""
        self.connection.set_max_threads_for_exec(1 if in_order else self.threads)
        if self.deadline is not None:
            self.connection.set_query_timeout(ceil(1000 * seconds_until(self.deadline)))
        return interruptibly(lambda: self.connection.execute(cypher, dict(parameters or {})), self._stop)

    def objection(self, cypher: str, parameters: Mapping[str, Any]) -> str | None:
        """Why Ladybug cannot parse and plan a statement, if it cannot. Nothing is run."""
        import ladybug

        prepared = ladybug.PreparedStatement(self.connection, cypher, dict(parameters))
        return None if prepared.is_success() else prepared.get_error_message()

    def close(self) -> None:
        if not self.busy:  # Closing would wait for a statement that has not heard the interruption.
            self.connection.close()
            interruptibly(self.database.close, self._stop)

    def _stop(self, done: Event) -> None:
        if not self.connection.is_closed:
            self.connection.interrupt()
        self.busy = not done.wait(0.5)

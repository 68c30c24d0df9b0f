"""`Pool`: a few threads for one sort of work, with a queue of bounded length."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from fcagraph.server.failures import BusyError

Answer = TypeVar("Answer")


class Pool:
    def __init__(self, threads: int, most_waiting: int = 200) -> None:
        self._threads, self._room = ThreadPoolExecutor(threads), threads + most_waiting

    async def run(self, work: Callable[[], Answer]) -> Answer:
        if not self._room:
            raise BusyError("The server has too many such requests waiting. Try again in a moment.")
        self._room -= 1
        try:
            return await asyncio.wrap_future(self._threads.submit(copy_context().run, work))
        finally:
            self._room += 1

"""Work whose time cannot be foreseen, such as rules and factors. It runs in a process, which can be ended."""

import asyncio
import pickle
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import ExitStack
from dataclasses import dataclass

from fcagraph.core.errors import FcaError, LimitError
from fcagraph.core.processes import Piped
from fcagraph.server import job_process
from fcagraph.server.failures import BusyError
from fcagraph.store.result import Row

SECONDS = 30
_AT_ONCE, _MOST_UNFINISHED, _MOST_KEPT = 2, 12, 64


@dataclass
class _Job:
    task: asyncio.Task[Row]
    waiting: int = 0
    """The number of requests that wait for it."""


class Jobs:
    """Equal requests share one job, and its answer is kept. A job that nobody waits for any more is ended."""

    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._unfinished: dict[Hashable, _Job] = {}
        self._answers: OrderedDict[Hashable, Row] = OrderedDict()
        self._idle: _Worker | None = None
        """Starting a process costs ten small jobs, so the last one is kept."""

    async def run(self, key: Hashable, work: Callable[[], Row], cure: str) -> Row:
        """What the work returns, with its `notes`. The cure is for when it takes too long."""
        answer = self._answers.pop(key) if key in self._answers else await self._wait_for(key, work, cure)
        self._answers[key] = answer
        if len(self._answers) > _MOST_KEPT:
            self._answers.popitem(last=False)
        return answer

    async def _wait_for(self, key: Hashable, work: Callable[[], Row], cure: str) -> Row:
        if key not in self._unfinished:
            if len(self._unfinished) >= _MOST_UNFINISHED:
                raise BusyError("The server is working on too many long questions. Try again in a minute.")
            self._unfinished[key] = _Job(asyncio.create_task(self._in_process(work, cure)))
        job = self._unfinished[key]
        job.waiting += 1
        try:
            return await asyncio.shield(job.task)
        finally:
            job.waiting -= 1
            if not job.waiting:
                self._unfinished.pop(key).task.cancel()

    async def _in_process(self, work: Callable[[], Row], cure: str) -> Row:
        async with self._turns:
            request = await asyncio.to_thread(pickle.dumps, work)
            worker = self._free_worker()
            with ExitStack() as on_failure:
                on_failure.callback(worker.close)
                try:
                    answer = await asyncio.wait_for(asyncio.to_thread(worker.answer, request), SECONDS)
                except TimeoutError:
                    raise LimitError(f"That takes more than the {SECONDS} seconds that a request may. {cure}") from None
                except (EOFError, pickle.UnpicklingError):
                    cause = "for lack of memory or for a cause in the server's terminal"
                    raise FcaError(f"The work stopped, {cause}. {cure}") from None
                on_failure.pop_all()
            self._idle = worker
        if isinstance(answer, FcaError):
            raise answer
        return answer

    def _free_worker(self) -> "_Worker":
        idle, self._idle = self._idle, None
        return idle if idle and idle.process.poll() is None else _Worker()


class _Worker(Piped):
    def __init__(self) -> None:
        super().__init__(job_process.__name__, str(2 * SECONDS))

    def answer(self, request: bytes) -> Row | FcaError:
        self.send(request)
        return pickle.load(self.process.stdout)

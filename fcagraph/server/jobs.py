"""Work whose time cannot be foreseen, such as rules and factors. It runs in a process that is ended if it is too slow.

Run as a module, this is that process.
"""

import asyncio
import logging
import os
import pickle
import sys
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import nullcontext, suppress
from logging.handlers import BufferingHandler
from threading import Timer
from typing import Any

from fcagraph.core.errors import FcaError, LimitError
from fcagraph.core.keywords import in_shell, worded
from fcagraph.core.notes import notes
from fcagraph.server.lane import BusyError

Row = dict[str, Any]

SECONDS = 30
_AT_ONCE, _MOST_UNFINISHED, _MOST_KEPT = 2, 12, 64


class Jobs:
    """Equal requests share one run, and its answer is kept."""

    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._runs: OrderedDict[Hashable, asyncio.Task[Row | FcaError]] = OrderedDict()

    async def run(self, key: Hashable, work: Callable[[], Row], cure: str) -> Row:
        """What the work returns, with its `notes`. The cure is for when it takes too long."""
        if key not in self._runs:
            if sum(not run.done() for run in self._runs.values()) >= _MOST_UNFINISHED:
                raise BusyError("The server is working on too many long questions. Try again in a minute.")
            self._runs[key] = asyncio.create_task(self._apart(work, cure))
            for old in [old for old, run in self._runs.items() if run.done()][:-_MOST_KEPT]:
                del self._runs[old]
        self._runs.move_to_end(key)
        if isinstance(answer := await asyncio.shield(self._runs[key]), FcaError):
            self._runs.pop(key, None)
            raise answer
        return answer

    async def _apart(self, work: Callable[[], Row], cure: str) -> Row | FcaError:
        async with self._turns:
            request = await asyncio.to_thread(pickle.dumps, work)
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", __name__, worded(shell="shell", python="python")),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                start_new_session=True,
            )
            try:
                answer, _ = await asyncio.wait_for(process.communicate(request), SECONDS)
            except TimeoutError:
                return LimitError(f"That takes more than the {SECONDS} seconds that a request may. {cure}")
            finally:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
        return pickle.loads(answer) if answer else FcaError(f"The work stopped, perhaps for lack of memory. {cure}")


def _answer() -> None:
    end = Timer(2 * SECONDS, os._exit, [1])  # A server that has been killed cannot end this process.
    end.daemon = True
    end.start()
    said = BufferingHandler(sys.maxsize)
    notes.addHandler(said)
    notes.setLevel(logging.INFO)
    answer: Row | FcaError
    with in_shell() if sys.argv[1] == "shell" else nullcontext():
        try:
            answer = pickle.load(sys.stdin.buffer)()
            answer["notes"] = [record.getMessage() for record in said.buffer if record.name == notes.name]
        except FcaError as error:
            answer = error
    sys.stdout.buffer.write(pickle.dumps(answer))


if __name__ == "__main__":
    _answer()

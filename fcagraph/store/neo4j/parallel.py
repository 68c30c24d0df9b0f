"""Sending statements over two connections at once."""

from collections.abc import Callable, Iterable
from queue import SimpleQueue
from threading import Thread
from typing import TypeVar

CONNECTIONS = 2

Job = TypeVar("Job")


def in_parallel(
    jobs: Iterable[Job], send: Callable[[int, Job], None], clash: Callable[[Job, Job], bool], ahead: int
) -> None:
    """Call `send(connection, job)` for every job. Two that clash would fight over locks, and never run together.

    To find one that does not clash, up to `ahead` jobs are held. On an error or Ctrl-C, a job that is under way is not
    awaited: closing the build's markers does that.
    """
    coming, waiting = iter(jobs), list[Job]()
    running: dict[int, Job] = {}
    finished: SimpleQueue[tuple[int, BaseException | None]] = SimpleQueue()

    def run(connection: int, job: Job) -> None:
        try:
            send(connection, job)
            finished.put((connection, None))
        except BaseException as error:
            finished.put((connection, error))

    def next_free() -> Job | None:
        for place in range(ahead):
            if place == len(waiting):
                if (job := next(coming, None)) is None:
                    break
                waiting.append(job)
            if not any(clash(waiting[place], other) for other in running.values()):
                return waiting.pop(place)
        return None

    while True:
        for connection in range(CONNECTIONS):
            if connection not in running and (job := next_free()) is not None:
                running[connection] = job
                Thread(target=run, args=(connection, job), daemon=True).start()
        if not running:
            return
        connection, error = finished.get()
        if error:
            raise error
        del running[connection]

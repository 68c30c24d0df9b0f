"""Sending statements over two connections at once."""

from collections.abc import Callable, Iterable
from queue import SimpleQueue
from threading import Thread
from typing import TypeVar

LANES = 2

Job = TypeVar("Job")


def in_lanes(
    jobs: Iterable[Job], send: Callable[[int, Job], None], clash: Callable[[Job, Job], bool], ahead: int
) -> None:
    """Call `send(lane, job)` for every job. Two that clash would fight over locks, and never run together.

    To find one that does not clash, up to `ahead` jobs are held. On an error or Ctrl-C, a job that is under way is not
    awaited: closing the build's markers does that.
    """
    coming, waiting = iter(jobs), list[Job]()
    running: dict[int, Job] = {}
    finished: SimpleQueue[tuple[int, BaseException | None]] = SimpleQueue()

    def run(lane: int, job: Job) -> None:
        try:
            send(lane, job)
            finished.put((lane, None))
        except BaseException as error:
            finished.put((lane, error))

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
        for lane in range(LANES):
            if lane not in running and (job := next_free()) is not None:
                running[lane] = job
                Thread(target=run, args=(lane, job), daemon=True).start()
        if not running:
            return
        lane, error = finished.get()
        if error:
            raise error
        del running[lane]

"""Sharing work between threads. The kernels release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Condition
from typing import Any, TypeVar

from fcagraph.core.memory import threads_that_fit
from fcagraph.mining.engine.search import FoundConcepts
from fcagraph.mining.engine.searcher import Path, Searcher, Task

Item = TypeVar("Item")


def available_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def useful_threads(asked: int | None) -> int:
    """As many as were asked for, but no more than the cores that can run them."""
    return threads_that_fit(min(asked or available_threads(), available_threads()))


class Threads:
    """The calling thread and some others. An error in any, Ctrl-C too, stops them all."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.others = ThreadPoolExecutor(max(size - 1, 1))
        self.changed = Condition()
        self.stopped = False

    def __enter__(self) -> "Threads":
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()
        self.others.shutdown()

    def stop(self) -> None:
        with self.changed:
            self.stopped = True
            self.changed.notify_all()

    def each(self, work: Callable[[int], None]) -> None:
        """Run `work` on every thread, with the thread's number."""

        def guarded(thread: int) -> None:
            try:
                work(thread)
            except BaseException:
                self.stop()
                raise

        futures = [self.others.submit(guarded, thread) for thread in range(1, self.size)]
        guarded(0)
        for future in futures:
            future.result()

    def map(self, function: Callable[[Item], Any], items: Iterable[Item]) -> list[Any]:
        waiting = deque(enumerate(items))
        results = [None] * len(waiting)

        def work(thread: int) -> None:
            while not self.stopped:
                try:
                    place, item = waiting.popleft()
                except IndexError:
                    return
                results[place] = function(item)

        self.each(work)
        return results

    def search(
        self, first: Searcher, tasks: Sequence[Task], take: Callable[[Path, FoundConcepts | None], None]
    ) -> None:
        """Hand each part of the tasks' concepts to `take`, with its task's place, and None at each pause.

        Subtrees are too uneven to share out beforehand, so a busy thread gives work away whenever another is idle.
        The calling thread works alone until the kernel is compiled, since no other would hear Ctrl-C meanwhile.
        """
        waiting, busy = list(tasks), 0
        while waiting and not first.kernel.chosen:
            task = waiting.pop()
            for part in first.run(task):
                take(task.place, part)
                while first.kernel.chosen and (rest := first.give_away(halve=False)):
                    waiting.append(rest)

        def next_task() -> Task | None:
            nonlocal busy
            with self.changed:
                self.changed.wait_for(lambda: waiting or self.stopped or not busy)
                if self.stopped or not waiting:
                    return None
                busy += 1
                return waiting.pop()

        def work(thread: int) -> None:
            nonlocal busy
            searcher = Searcher(first.plan) if thread else first
            while task := next_task():
                wanted = self.size if task.path or self.size == 1 else self.size + 1  # At the top, one is kept ready.
                for part in searcher.run(task):
                    if self.stopped:
                        return
                    take(task.place, part)
                    if not part and busy + len(waiting) < wanted and (spare := searcher.give_away()):
                        with self.changed:
                            waiting.append(spare)
                            self.changed.notify()
                with self.changed:
                    busy -= 1
                    self.changed.notify_all()

        self.each(work)

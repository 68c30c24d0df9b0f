"""Timing two ways of doing one job in the same run."""

import gc
import time
from collections.abc import Callable
from typing import Any, NamedTuple


class Comparison(NamedTuple):
    """Seconds for us and for a peer or baseline."""

    job: str
    ours: float
    peer: str
    theirs: float
    remark: str = ""


def best_of(runs: int, job: Callable[[], Any]) -> tuple[float, Any]:
    """The least wall time of some runs, and the last result. A job that takes over five seconds is not repeated."""
    times: list[float] = []
    result = None
    while len(times) < runs and min(times, default=0) < 5:
        result = None
        gc.collect()
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result

"""Timing two ways of doing one job in the same run."""

import gc
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

# The system's own account of a child counts what its parent held at the fork.
_TELLING_ITS_PEAK = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0], file=sys.stderr))
from fcagraph.cli import main
main()
"""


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


def peak_memory(warm_up: Callable[[], Any], job: Callable[[], Any]) -> tuple[int, Any]:
    """How far a job raises the peak resident memory of a new process that has warmed up (Linux), and its result."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_peak_memory, warm_up, job).result()


def _peak_memory(warm_up: Callable[[], Any], job: Callable[[], Any]) -> tuple[int, Any]:
    def peak() -> int:
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

    warm_up()
    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    result = job()
    return peak() - before, result


def command(*arguments: object, **settings: str) -> str:
    """Run a program to its end. Returns its standard error."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    done = subprocess.run(list(map(str, arguments)), env=os.environ | settings, text=True, **streams)
    assert done.returncode == 0, done.stderr
    return done.stderr


def fcagraph(*arguments: object, **settings: str) -> int:
    """Run one of our commands. Returns its peak resident memory (Linux)."""
    return 1024 * int(command(sys.executable, "-c", _TELLING_ITS_PEAK, *arguments, **settings).split()[-1])

"""What users wait for: the first run, tables of middling size, and refusals. Each row's remark has its target."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks import tables
from benchmarks.measure import Comparison, best_of, command
from fcagraph import Context, LimitError, mine

ANIMALS = Path(__file__).parent.parent / "examples/animals.csv"
FCAGRAPH = (sys.executable, "-m", "fcagraph")
SWEEP = (10, 25, 60, 120, 190, 300, 450, 700, 1100, 2200, 5000)
"""The objects of tables with 30 attributes and 30% crosses, which have from about a hundred to a million concepts."""


def run(datasets: Path | None) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from first_runs(folder, datasets)
        yield from cliffs(folder)
    yield from refusals(datasets)


def first_runs(folder: Path, datasets: Path | None) -> Iterator[Comparison]:
    """Commands with an empty Numba cache."""
    usual = _saved(tables.usual(None)[1], folder) if datasets is None else datasets / "data/mushroom.dat"
    animals, _ = best_of(3, lambda: _seconds(folder, None, "load", ANIMALS, "--replace"))
    middling = {"random, 290 × 30": _saved(tables.random_table(290, 30, 0.3), folder)}
    middling |= {"bob-ross": datasets / "public/bob-ross.cxt"} if datasets else {}
    for name, count in (("mushroom", 500), ("nursery", 1500)) if datasets else ():
        rows = (datasets / f"data/{name}.dat").read_text().splitlines(keepends=True)[:count]
        (file := folder / f"{name}-{count}.dat").write_text("".join(rows))
        middling[f"{count:,} rows of {name}"] = file
    for name, file in middling.items():
        for job in ("load", "rules", "implications", "reduct"):
            seconds = _seconds(folder, None, job, file)
            yield Comparison(f"a first `{job}`, {name}", seconds, "loading animals", animals, "0.33 or more")
    first, second, third = (_seconds(folder, folder / "cache", "load", usual, "--replace") for _ in range(3))
    yield Comparison(f"the first load of {usual.name}", first, "the second", second, f"0.4 or more; then {third:.2f} s")
    heard = max(_ctrl_c(folder, usual, (first - second) * share) for share in (0.1, 0.25, 0.4))
    yield Comparison("Ctrl-C while compiling, at worst", heard, "loading animals", animals)


def cliffs(folder: Path) -> Iterator[Comparison]:
    """The table of the sweep that takes longest beside a larger one."""
    files = [_saved(tables.random_table(objects, 30, 0.3), folder) for objects in SWEEP]
    _seconds(folder, folder / "cache", "mine", files[-1])
    for state, cache, runs in (("warm", folder / "cache", 3), ("cold", None, 1)):
        times = [min(_seconds(folder, cache, "mine", file) for _ in range(runs)) for file in files]
        small, large = max(combinations(range(len(SWEEP)), 2), key=lambda pair: times[pair[0]] / times[pair[1]])
        remark = f"0.83 or more; the sweep took {', '.join(f'{seconds:.2f}' for seconds in times)} s"
        job = f"`mine`, {state}, {SWEEP[small]:,} × 30"
        yield Comparison(job, times[small], f"{SWEEP[large]:,} × 30", times[large], remark)


def refusals(datasets: Path | None) -> Iterator[Comparison]:
    """Beside a lattice that just fits."""
    if datasets:
        name, table, support = "chess ≥ 820", Context.from_file(datasets / "data/chess.dat"), 820
    else:
        name, table, support = "contranominal 23", Context.from_array(~np.eye(23, dtype=bool)), 0
    mine(tables.random_table(2000, 30, 0.3))
    fitting, _ = best_of(1, lambda: len(mine(table, min_support=support)))
    (usual, context), diagonal = tables.usual(datasets), Context.from_array(np.eye(5000, dtype=bool))
    for job, vast, kind in (
        (usual, context, "object-three-way"),
        ("random, 100 × 5,000 at 50%", tables.random_table(100, 5000, 0.5), "classic"),
        ("a diagonal of 5,000", diagonal, "object-three-way"),
        ("a diagonal of 5,000", diagonal, "attribute-three-way"),
    ):
        seconds, refused = best_of(1, lambda vast=vast, kind=kind: _is_refused(vast, kind))
        assert refused
        yield Comparison(f"refusing {job}, {kind}", seconds, f"mining {name}", fitting, "0.5 or more")


def _is_refused(context: Context, kind: str) -> bool:
    with suppress(LimitError):
        mine(context, kind=kind)
        return False
    return True


def _saved(context: Context, folder: Path) -> Path:
    file = folder / f"random-{len(context.objects)}.dat"
    file.write_text("".join(" ".join(map(str, row)) + "\n" for row in context.rows))
    return file


def _settings(folder: Path, cache: Path | None) -> dict[str, str]:
    """Without a cache, the command gets a new and empty one."""
    return {"FCAGRAPH_DB": str(folder / "store"), "NUMBA_CACHE_DIR": str(cache or tempfile.mkdtemp(dir=folder))}


def _seconds(folder: Path, cache: Path | None, *arguments: object) -> float:
    return best_of(1, lambda: command(*FCAGRAPH, *arguments, **_settings(folder, cache)))[0]


def _ctrl_c(folder: Path, file: Path, delay: float) -> float:
    """Seconds from an interrupt, some time after the note on compiling, to the end of the process."""
    settings = os.environ | _settings(folder, None)
    with subprocess.Popen([*FCAGRAPH, "mine", file], env=settings, stderr=subprocess.PIPE, text=True) as process:
        assert any("Compiling" in line for line in process.stderr)
        time.sleep(delay)
        process.send_signal(signal.SIGINT)
        seconds, status = best_of(1, process.wait)
    assert status == 130
    return seconds

"""Steps through the explorer over HTTP, against the 100 ms in which a click feels immediate."""

import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

import fcagraph
from benchmarks import tables
from benchmarks.measure import Comparison, command
from fcagraph.model.context import Context

AIM, STEPS, CLIENTS = 0.1, 200, 20


def run(datasets: Path | None) -> Iterator[Comparison]:
    with (
        tempfile.TemporaryDirectory() as folder,
        fcagraph.connect(folder) as database,
        served(FCAGRAPH_DB=folder) as address,
    ):
        for name, table, options in _tables(datasets):
            database.load(table, name, topology=False, **options)
            with httpx.Client(base_url=f"{address}api/graphs/{name}/", trust_env=False, timeout=600) as client:
                start = time.perf_counter()
                _step(client, [], table.attributes[0])
                first = time.perf_counter() - start
                times = sorted(_walk(client, table))
            median, slowest = 1000 * statistics.median(times), 1000 * times[-1]
            remark = f"median {median:.0f} ms, slowest {slowest:.0f} ms; the first visit takes {first:.2f} s"
            yield Comparison(f"a step on {name}, 95th percentile", times[STEPS * 95 // 100], "the aim", AIM, remark)
        yield _during_an_update(database, address, *tables.usual(datasets))


def _tables(datasets: Path | None) -> Iterator[tuple[str, Context, dict[str, Any]]]:
    yield *tables.usual(datasets), {}
    if datasets is None:
        yield "baskets", tables.baskets(80_000, 15_000), {"min_support": 20}
        yield "dense", tables.random_table(3000, 75, 0.5), {"lattice": False}
    else:
        yield "retail", Context.from_file(datasets / "data/retail.dat"), {"min_support": 20}
        yield "chess", Context.from_file(datasets / "data/chess.dat"), {"lattice": False}


@contextmanager
def served(**settings: str) -> Iterator[str]:
    arguments = [sys.executable, "-m", "fcagraph", "serve", "--no-open", "--quiet", "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, env=os.environ | settings) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGTERM)


def _step(client: httpx.Client, attributes: list[str], target: str) -> dict[str, Any]:
    """All that the page asks for after a click, one request after another. Gives the selection."""
    asked = {"attribute": attributes, "target": target}
    client.get("version").raise_for_status()
    client.get("objects", params=asked | {"limit": 25, "tightest": True}).raise_for_status()
    found = client.get("selection", params=asked | {"limit": 60, "facet_limit": 250, "diagram": 700})
    return found.raise_for_status().json()


def _onward(found: dict[str, Any], chance: random.Random) -> list[str]:
    """Mostly down, to a neighbour that is drawn, and now and then back to the top."""
    sides = [side for side in (found["children"], found["children"], found["parents"]) if side]
    return [] if chance.random() < 0.05 else chance.choice(chance.choice(sides)[:10])["generator"]


def _walk(client: httpx.Client, table: Context) -> Iterator[float]:
    chance, attributes = random.Random(0), list[str]()
    for _ in range(STEPS):
        start = time.perf_counter()
        found = _step(client, attributes, table.attributes[0])
        yield time.perf_counter() - start
        _check(found, table, attributes)
        attributes = _onward(found, chance)


def _check(found: dict[str, Any], table: Context, attributes: list[str]) -> None:
    extent = table.extent(attributes)
    if (found["support"], set(found["intent"])) != (len(extent), set(table.intent(extent))):
        raise AssertionError(f"The selection of {attributes} is wrong in revision {found['revision']}.")


def _during_an_update(database: fcagraph.Database, address: str, name: str, table: Context) -> Comparison:
    """Each client clicks twice a second, while another process gives a hundred objects the rows of others."""
    rows = [[table.attributes[m] for m in table.rows[len(table.objects) - 1 - g]] for g in range(100)]
    changes, finished = Context.from_dict(dict(zip(table.objects, rows, strict=False))), threading.Event()

    def visitor(seed: int) -> list[tuple[float, list[str], dict[str, Any]]]:
        chance, attributes, steps = random.Random(seed), list[str](), []
        with httpx.Client(base_url=f"{address}api/graphs/{name}/", trust_env=False, timeout=600) as client:
            while not finished.is_set():
                time.sleep(chance.random())
                start = time.perf_counter()
                found = _step(client, attributes, table.attributes[0])
                steps.append((time.perf_counter() - start, attributes, found))
                attributes = _onward(found, chance)
        return steps

    with ThreadPoolExecutor(CLIENTS) as pool, tempfile.TemporaryDirectory() as scratch:
        fcagraph.write(changes, file := Path(scratch, "changes.cxt"))
        visitors = [pool.submit(visitor, seed) for seed in range(CLIENTS)]
        try:
            command(sys.executable, "-m", "fcagraph", "update", name, file, "--db", database.store.place)
            time.sleep(4)
        finally:
            finished.set()
    steps = [step for future in visitors for step in future.result()]
    revisions = {1: table, 2: database[name].context()}
    for _, attributes, found in steps:
        _check(found, revisions[found["revision"]], attributes)
    times, later = [seconds for seconds, _, _ in steps], sum(found["revision"] == 2 for _, _, found in steps)
    remark = f"{len(steps):,} steps, all right, {later:,} of them after the change; slowest {max(times):.2f} s"
    job = f"a step on {name} with {CLIENTS} clients during an update, median"
    return Comparison(job, statistics.median(times), "the aim", AIM, remark)

"""The largest jobs: ten million concepts into the embedded store, and 28 million on a cluster. Needs 15 GB of disk."""

import logging
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from distributed import Client, LocalCluster

from benchmarks import tables
from benchmarks.measure import Comparison, best_of, fcagraph
from fcagraph import Context, connect, mine_on_cluster
from fcagraph.formats import write_context


def run(datasets: Path | None) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if datasets:
            file, supports = datasets / "data/chess.dat", (1100, 820, 600)
        else:
            write_context(tables.random_table(2000, 30, 0.8), file := folder / "dense.cxt")
            supports = (400, 320, 260)
        yield embedded(file, supports[0], supports[1], folder)
        yield from cluster(Context.from_file(file), file.stem, supports[0], supports[2], folder / "out")


def embedded(file: Path, higher: int, lower: int, folder: Path) -> Comparison:
    rates = []
    for support in (higher, lower):
        load = partial(
            fcagraph, "load", file, "--name", f"from {support}", "--min-support", support, "--max-concepts", 10**8
        )
        seconds, peak = best_of(1, partial(load, "--db", folder / "store"))
        summary = connect(folder / "store")[f"from {support}"].summary()
        rates.append(seconds * 1e6 / summary["covers"])
    shutil.rmtree(folder / "store")
    remark = (
        f"{summary['concepts']:,} concepts, {summary['covers']:,} covers in {seconds:.0f} s; peak {peak / 1e9:.1f} GB"
    )
    return Comparison(
        f"a million covers: load {file.stem} ≥ {lower}, embedded", rates[1], f"≥ {higher}", rates[0], remark
    )


def cluster(context: Context, name: str, higher: int, lower: int, folder: Path) -> Iterator[Comparison]:
    seconds, heads, peaks = {}, {}, {}
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    for workers in (1, 2):
        settings = {"n_workers": workers, "threads_per_worker": 1, "memory_limit": "3GB", "silence_logs": logging.ERROR}
        with LocalCluster(**settings, **loopback) as local, Client(local) as client:
            for support in (higher, higher, lower):  # The first run warms the workers up.
                job = partial(mine_on_cluster, context, folder, client, min_support=support)
                seconds[workers, support], result = best_of(1, job)
                heads[support], size = result.head, sum(path.stat().st_size for path in folder.rglob("*.parquet"))
                shutil.rmtree(folder)
            peaks[workers] = max(client.run(_peak).values())
    head = heads[lower]
    remark = f"{head['concepts']:,} concepts, {head['covers']:,} covers; "
    remark += f"{size / 1e9:.1f} GB of Parquet; worker's peak {peaks[2] / 1e9:.1f} GB"
    yield Comparison(f"{name} ≥ {lower}, two workers", seconds[2, lower], "one worker", seconds[1, lower], remark)
    ours, theirs = (seconds[2, support] * 1e6 / heads[support]["covers"] for support in (lower, higher))
    remark = f"{heads[higher]['concepts']:,} concepts at {higher}"
    yield Comparison(f"a million covers: {name} ≥ {lower}, two workers", ours, f"≥ {higher}", theirs, remark)


def _peak() -> int:
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024

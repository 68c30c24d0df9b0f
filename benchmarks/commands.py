"""Whole commands, from the start of the process to its end."""

import compileall
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import fcagraph as package
from benchmarks import tables
from benchmarks.measure import Comparison, best_of, command, fcagraph
from tests import servers

ANIMALS = Path(__file__).parent.parent / "examples/animals.csv"


def run(datasets: Path | None) -> Iterator[Comparison]:
    compileall.compile_dir(Path(package.__file__).parent, quiet=1)  # As pip does when it installs a wheel.
    name, context = tables.usual(datasets)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from start_up(folder)
        yield from queries(name, context, "embedded", FCAGRAPH_DB=str(folder / "store"))
        (folder / "server").mkdir()
        with servers.running(servers.MavenServer(folder / "server")) as server:
            yield from queries(name, context, "Neo4j", **server.settings)


def start_up(folder: Path) -> Iterator[Comparison]:
    """With an empty cache of compiled kernels, as on the very first run."""
    settings = {"FCAGRAPH_DB": str(folder / "small"), "NUMBA_CACHE_DIR": str(folder / "kernels")}
    asked = partial(fcagraph, **settings)
    asked("load", ANIMALS)
    for job, run, imports in (
        ("load", lambda: asked("load", ANIMALS, "--db", tempfile.mkdtemp(dir=folder)), ", numpy, pyarrow"),
        ("--help", partial(asked, "--help"), ""),
        ("layer", partial(asked, "layer", "animals", 2), ""),
        ("concept", partial(asked, "concept", "animals", "eggs"), ""),
    ):
        baseline = f"import typer, ladybug{imports}"
        theirs, _ = best_of(7, partial(command, sys.executable, "-c", baseline))
        yield Comparison(f"{job}, 19 concepts", best_of(7, run)[0], baseline, theirs)
    assert not (folder / "kernels").exists()


def queries(name: str, context: package.Context, store: str, **settings: str) -> Iterator[Comparison]:
    with package.connect(settings["FCAGRAPH_DB"], password=settings.get("NEO4J_PASSWORD", "")) as database:
        database.load(ANIMALS)
        stored = database.load(context, name)
        high, low = stored.layer(4)[0], stored.layer(len(stored.summary()["layers"]) - 2)[0]
    for job, large, small in (
        ("parents --id", ["--id", high["id"]], ["--id", 12]),
        ("parents by attributes", high["intent"], ["eggs", "flies"]),
        ("concept by attributes", high["intent"], ["eggs", "flies"]),
        ("layer 1", [1], [1]),
        ("query ancestors", ["ancestors", "--param", f"id={high['id']}"], ["ancestors", "--param", "id=12"]),
        ("query descendants", ["descendants", "--param", f"id={low['id']}"], ["descendants", "--param", "id=2"]),
    ):
        asked = partial(fcagraph, job.split()[0], **settings)
        ours, theirs = (
            best_of(5, partial(asked, *arguments))[0] for arguments in ([name, *large], ["animals", *small])
        )
        yield Comparison(f"{job}, {name}, {store}", ours, "the same on 19 concepts", theirs)

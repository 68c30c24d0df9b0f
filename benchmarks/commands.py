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
IN_PYTHON = {
    "parents by id": lambda graph, high, low: graph.parents(id=high["id"]),
    "parents by attributes": lambda graph, high, low: graph.parents(high["intent"]),
    "concept by attributes": lambda graph, high, low: graph.concept(high["intent"]),
    "layer 1": lambda graph, high, low: graph.layer(1),
    "ancestors": lambda graph, high, low: graph.query("ancestors", id=high["id"]),
    "descendants": lambda graph, high, low: graph.query("descendants", id=low["id"]),
    "join": lambda graph, high, low: graph.query("join", a=high["id"], b=low["id"]),
    "top": lambda graph, high, low: graph.top(),
}
"""Small answers about a concept near the top, and one near the bottom."""


def run(datasets: Path | None) -> Iterator[Comparison]:
    compileall.compile_dir(Path(package.__file__).parent, quiet=1)  # As pip does when it installs a wheel.
    name, context = tables.usual(datasets)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from start_up(folder)
        yield from queries(name, context, "embedded", FCAGRAPH_DB=str(folder / "store"))
        yield from topology(datasets, folder)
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


def topology(datasets: Path | None, folder: Path) -> Iterator[Comparison]:
    """The first hundred of millions of edges."""
    name, table = ("retail", datasets / "data/retail.dat") if datasets else ("baskets", tables.baskets(80_000, 15_000))
    with package.connect(store := folder / "store") as database:
        edges = database.load(table, name, lattice=False).summary()["edges"]
    (ours, peak), (theirs, least) = (
        best_of(5, partial(fcagraph, "topology", graph, "--db", store)) for graph in (name, "animals")
    )
    remark = f"{edges:,} edges; {peak >> 20} MB against {least >> 20}"
    yield Comparison(f"topology, {name}, embedded", ours, "the same on 19 concepts", theirs, remark)


def queries(name: str, context: package.Context, store: str, **settings: str) -> Iterator[Comparison]:
    with package.connect(settings["FCAGRAPH_DB"], password=settings.get("NEO4J_PASSWORD", "")) as database:
        animals = database.load(ANIMALS)
        stored = database.load(context, name)
        high, low = stored.layer(4)[0], stored.layer(len(stored.summary()["layers"]) - 2)[0]
        for job, ask in IN_PYTHON.items():
            ours, theirs = (
                best_of(9, partial(ask, *asked))[0]
                for asked in ((stored, high, low), (animals, animals.concept(id=12), animals.concept(id=2)))
            )
            yield Comparison(f"{job} in Python, {name}, {store}", ours, "the same on 19 concepts", theirs)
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

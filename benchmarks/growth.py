"""Everything else that a user can call, on a table and on one with ten times the rows."""

import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import fcagraph
from benchmarks import tables
from benchmarks.measure import Comparison, best_of
from benchmarks.measure import fcagraph as command
from fcagraph import Context, Graph
from fcagraph.formats import write_context


def jobs(rows: int, folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    context = tables.baskets(rows, 2000)
    graph = Graph.mine(context, min_support=5)
    lattice, db = graph.lattice, fcagraph.connect(folder / "store")
    assert lattice is not None
    write_context(context, folder / "table.dat")
    values = (f"{row % 97},{row * row % 1013},kind {row % 7}\n" for row in range(rows))
    (folder / "values.csv").write_text("a,b,c\n" + "".join(values))
    stored = ["t", "--db", folder / "store"]
    yield "read FIMI", lambda: Context.from_file(folder / "table.dat")
    yield "read and scale CSV", lambda: Context.from_file(folder / "values.csv", scale="auto")
    yield f"mine ({len(lattice):,} concepts)", lambda: fcagraph.mine(context, min_support=5)
    yield "topology", lambda: fcagraph.topology(context, min_support=5)
    yield "reducts", lambda: fcagraph.reducts(context)
    yield "implications", lambda: fcagraph.implications(context, min_support=20)
    yield "rules", lambda: fcagraph.rules(lattice, 0.9)
    yield "every concept's intent, in Python", lambda: [concept.intent for concept in lattice]
    yield "2,000 concepts' extents, in Python", lambda: [lattice[id].extent for id in range(len(lattice))[-2000:]]
    yield "to_networkx", lattice.to_networkx
    yield "draw", lambda: fcagraph.draw(lattice, folder / "picture.svg")
    for suffix in (".json", ".csv", ".parquet", ".graphml"):
        yield f"write {suffix}", lambda suffix=suffix: fcagraph.write(graph, folder / f"out{suffix}")
    numbers = count()  # An unchanged graph would not be written again, so each run has a name of its own.
    yield "save, embedded", lambda: db.save(graph, f"t{next(numbers) or ''}")
    yield "`layer 3` as JSON", lambda: command("layer", *stored, 3, "--format", "json")
    yield "`export` as Parquet", lambda: command("export", *stored, "-o", folder / "out.parquet")
    yield "`copy`", lambda: command("copy", *stored, "--to", folder / f"other{next(numbers)}")
    yield "`check`", lambda: command("check", *stored)
    yield "append a row", lambda: db.append("t", Context.from_dict({f"new{next(numbers)}": ["1", "2"]}))


def run(datasets: Path | None) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as usual, tempfile.TemporaryDirectory() as large:
        for (before, small), (job, big) in zip(jobs(8_000, Path(usual)), jobs(80_000, Path(large)), strict=True):
            ours, theirs = best_of(2, big)[0], best_of(2, small)[0]
            yield Comparison(
                f"{job}, 80,000 rows", ours, f"8,000 rows{before.removeprefix('mine') if before != job else ''}", theirs
            )

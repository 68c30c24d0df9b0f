"""Our layout against Graphviz dot's: time, and edge crossings. Ours keeps edges straight; dot may bend them."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import Comparison, best_of, fcagraph
from fcagraph.drawing.figure import Figure
from fcagraph.drawing.geometry import crossings
from fcagraph.drawing.hasse import hasse_figure
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context
from fcagraph.model.lattice import Lattice


def run(datasets: Path | None) -> list[Comparison]:
    return [*([layouts(datasets)] if shutil.which("dot") else []), wide_table()]


def wide_table() -> Comparison:
    """Drawing should add little to the time and the memory of mining."""
    with TemporaryDirectory() as folder:
        rows = np.random.default_rng(0).random((12, 70_000)) < 0.5
        (table := Path(folder, "wide.dat")).write_text(
            "".join(f"{' '.join(map(str, row.nonzero()[0]))}\n" for row in rows)
        )
        mining, mined = best_of(2, lambda: fcagraph("layer", table, 0))
        ours, drawn = best_of(2, lambda: fcagraph("draw", table, "-o", Path(folder, "wide.html")))
    remark = f"{drawn >> 20:,} MB, which is {drawn / mined:.2f} times mining's {mined >> 20:,} MB"
    return Comparison("Draw a 12 × 70,000 table", ours, "mining it", mining, remark)


def layouts(datasets: Path | None) -> Comparison:
    lattices = list(small_lattices(datasets))
    ours, figures = best_of(3, lambda: list(map(hasse_figure, lattices)))
    assert all(len(figure.edges) == len(lattice.covers) for figure, lattice in zip(figures, lattices, strict=True))
    theirs, counts = best_of(3, lambda: list(map(dot_crossings, lattices)))
    remark = f"{sum(map(our_crossings, figures)):,} crossings; dot has {sum(counts):,}"
    return Comparison(f"Lay out {len(lattices)} lattices of up to 200 concepts", ours, "Graphviz dot", theirs, remark)


def small_lattices(datasets: Path | None) -> Iterator[Lattice]:
    if datasets is None:
        random = np.random.default_rng(1)
        contexts = (Context.from_array(random.random((size + 2, size)) < 0.4) for size in range(6, 14))
    else:
        contexts = map(Context.from_file, sorted((datasets / "public").glob("*.c[sx][vt]")))
    return (lattice for lattice in map(mine, contexts) if len(lattice) <= 200)


def our_crossings(figure: Figure) -> int:
    ends = figure.points[np.array([edge[:2] for edge in figure.edges], np.intp).reshape(-1, 2)]
    return crossings(ends[:, 0], ends[:, 1])


def dot_crossings(lattice: Lattice) -> int:
    """The number that dot itself reports."""
    graph = "digraph {" + "".join(f"{parent} -> {child};" for child, parent in lattice.covers.tolist()) + "}"
    log = subprocess.run(["dot", "-v", "-Tplain"], input=graph, text=True, capture_output=True, check=True).stderr
    return int(re.findall(r"mincross \S+ (\d+) crossings", log)[-1])

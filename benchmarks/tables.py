"""The tables that the benchmarks run on: public ones if their folder is given, else generated ones."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fcagraph import Context
from fcagraph.core.sets import Sets
from fcagraph.model.context import numbered

PUBLIC = [
    ("mushroom.dat", 0),
    ("nursery.dat", 0),
    ("retail.dat", 20),
    ("retail.dat", 5),
    ("T10I4D100K.dat", 10),
    ("chess.dat", 1600),
    ("chess.dat", 1300),
]


def random_table(objects: int, attributes: int, density: float) -> Context:
    return Context.from_array(np.random.default_rng(0).random((objects, attributes), np.float32) < density)


def nominal(objects: int, columns: int, values: int) -> Context:
    """Rows near a few prototypes, with one attribute for each column and value, as mushroom has."""
    chance = np.random.default_rng(0)
    cells = chance.integers(0, values, (12, columns))[chance.integers(0, 12, objects)]
    cells = np.where(chance.random(cells.shape) < 0.06, chance.integers(0, values, cells.shape), cells)
    return Context.from_array(np.eye(values, dtype=bool)[cells].reshape(objects, -1))


def baskets(objects: int, attributes: int) -> Context:
    """Short rows of items whose popularity follows a power law."""
    items = (attributes ** np.random.default_rng(0).random((objects, 10))).astype(int) - 1
    return Context(numbered(objects), numbered(attributes), Sets.of(map(set, items.tolist())))


def usual(datasets: Path | None) -> tuple[str, Context]:
    """The table on which stores and commands are timed."""
    return (
        ("mushroom", Context.from_file(datasets / "data/mushroom.dat"))
        if datasets
        else ("nominal", nominal(4000, 20, 5))
    )


def workloads(datasets: Path | None) -> Iterator[tuple[str, Context, int]]:
    if datasets is None:
        yield from (
            ("nominal", usual(None)[1], 0),
            ("baskets", baskets(80_000, 15_000), 5),
            ("dense", random_table(2000, 30, 0.8), 550),
        )
        return
    for file, support in PUBLIC:
        yield file.removesuffix(".dat"), Context.from_file(datasets / "data" / file), support


def shapes() -> Iterator[tuple[str, Context, int]]:
    yield "tall, 1,000,000 × 16 at 30%", random_table(1_000_000, 16, 0.3), 0
    yield "tall, 1,000,000 × 60 at 10%", random_table(1_000_000, 60, 0.1), 50
    yield "wide, 100 × 20,000 at 5%", random_table(100, 20_000, 0.05), 0
    yield "wide, 100 × 20,000 at 2%", random_table(100, 20_000, 0.02), 0
    yield "square, 400 × 400 at 10%", random_table(400, 400, 0.1), 0
    for objects, attributes, density in ((5000, 200, 0.05), (2000, 100, 0.1), (500, 60, 0.25), (150, 36, 0.5)):
        yield f"random, {objects:,} × {attributes} at {density:.0%}", random_table(objects, attributes, density), 0
    yield "contranominal scale of 20", Context.from_array(~np.eye(20, dtype=bool)), 0
    yield "chain of 5,000", Context.from_array(np.tri(5000, dtype=bool)), 0

"""Mining tables of other shapes, beside pyfim's list of the concepts alone."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import tables
from benchmarks.measure import Comparison
from benchmarks.mining import against_pyfim


def run(datasets: Path | None) -> Iterator[Comparison]:
    for shape in tables.shapes():
        yield against_pyfim(*shape, runs=2)[0]

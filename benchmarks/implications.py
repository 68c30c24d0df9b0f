"""The canonical basis against odis (Rust), on the same tables in the same run."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import Comparison, best_of
from fcagraph.analysis.implications import implications
from fcagraph.model.context import Context


def run(datasets: Path | None) -> list[Comparison]:
    return [_compare(name, context) for name, context in _contexts(datasets)]


def _contexts(datasets: Path | None) -> Iterator[tuple[str, Context]]:
    if datasets is None:
        yield "random 400 × 30", Context.from_array(np.random.default_rng(0).random((400, 30)) < 0.25)
        return
    mushroom = [line.split() for line in (datasets / "data" / "mushroom.dat").read_text().splitlines()]
    boards = (datasets / "data" / "tic-tac-toe.data").read_text().split()
    nominal = [[f"{place}={value}" for place, value in enumerate(board.split(","))] for board in boards]
    tables = {"m500": mushroom[:500], "m2000": mushroom[:2000], "tic-tac-toe": nominal}
    for name, rows in tables.items():
        yield name, Context.from_dict(dict(enumerate(rows)))


def _compare(name: str, context: Context) -> Comparison:
    import odis

    peer = odis.FormalContext()  # Filled in the table's order, on which its speed depends.
    for attribute in context.attributes:
        peer.add_attribute(attribute)
    for label, row in zip(context.objects, context.rows, strict=True):
        peer.add_object(label, [context.attributes[m] for m in row])
    ours, basis = best_of(3, partial(implications, context))
    theirs, reference = best_of(1, peer.canonical_basis_optimised)
    if _pairs(basis) != _pairs(reference):
        raise AssertionError(f"The bases of {name} differ.")
    return Comparison(f"canonical basis, {name}", ours, "odis", theirs, f"{len(basis):,} implications")


def _pairs(basis: Any) -> set[tuple[frozenset[str], frozenset[str]]]:
    return {(frozenset(i.premise), frozenset(i.conclusion) | frozenset(i.premise)) for i in basis}

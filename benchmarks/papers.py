"""The papers' methods against the `concepts` package, and fuzzy reducts against a granular matrix in plain NumPy."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.measure import Comparison, best_of
from fcagraph.analysis.reducts import granular_matrix, reducts
from fcagraph.core.bits import Array
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context

PAPERS_LARGEST = (1360, 1564)


def run(datasets: Path | None) -> list[Comparison]:
    return [*_methods(datasets), *_fuzzy_reducts()]


def _methods(datasets: Path | None) -> Iterator[Comparison]:
    if datasets is None:
        name, context = "random 300 × 40", Context.from_array(np.random.default_rng(0).random((300, 40)) < 0.13)
    else:
        name, context = "bob-ross", Context.from_file(datasets / "public/bob-ross.cxt")
    theirs, expected = best_of(3, lambda: _by_concepts(context))
    for method in ("max-cycle", "ccla", "kl"):
        ours, found = best_of(3, lambda method=method: mine(replace(context), method=method))
        assert (len(found), len(found.covers)) == expected
        yield Comparison(f"--method {method}, {name}", ours, "concepts", theirs, f"{len(found):,} concepts")
    for kind in ("attribute-three-way", "object-three-way"):
        part = _part_with(context, kind, expected[0])
        ours, found = best_of(3, lambda part=part, kind=kind: mine(replace(part), method="matrix", kind=kind))
        assert found == mine(part, kind=kind)
        remark = f"{len(found):,} concepts of the first {len(part.attributes)} attributes, against {expected[0]:,}"
        yield Comparison(f"--method matrix, {kind}, {name}", ours, "concepts", theirs, remark)


def _by_concepts(context: Context) -> tuple[int, int]:
    import concepts

    objects, attributes = [f"g{name}" for name in context.objects], [f"m{name}" for name in context.attributes]
    lattice = concepts.Context(objects, attributes, context.to_array().tolist()).lattice
    return len(lattice), sum(len(concept.upper_neighbors) for concept in lattice)


def _part_with(context: Context, kind: str, concepts: int) -> Context:
    """The fewest first columns whose lattice of this kind has at least so many concepts."""
    parts = (context.without(context.attributes[width:]) for width in range(1, len(context.attributes) + 1))
    return next(part for part in parts if len(mine(part, kind=kind)) >= concepts)


def _fuzzy_reducts() -> Iterator[Comparison]:
    height, width = PAPERS_LARGEST
    example = Context.from_file(Path(__file__).parent.parent / "examples/fuzzy.csv").to_array()
    tables = {
        "the paper's example along the diagonal": np.kron(np.eye(width // 5 + 1), example)[:height, :width],
        "random and dense": np.random.default_rng(0).integers(0, 11, PAPERS_LARGEST) / 10,
    }
    for name, cells in tables.items():
        context = Context.from_array(cells)
        ours, found = best_of(3, lambda context=context: reducts(replace(context)))
        theirs, below = best_of(3, lambda cells=cells: _granular_by_numpy(cells))
        assert np.array_equal(granular_matrix(context), below)
        reducible = [
            np.array_equal(cells[:, up].min(axis=1, initial=1), cells[:, a]) for a, up in enumerate(below & ~below.T)
        ]
        assert [role == "redundant" for role in found.roles] == reducible
        yield Comparison(f"Reducts, fuzzy {height:,} × {width:,}, {name}", ours, "NumPy, granular matrix alone", theirs)


def _granular_by_numpy(cells: Array) -> Array:
    columns = np.ascontiguousarray(cells.T)
    return np.array([(column <= columns).all(axis=1) for column in columns])

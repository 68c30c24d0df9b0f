"""`factors` against loading the same roles, and against GreConD on dense tables."""

import gzip
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import Comparison, best_of, fcagraph
from benchmarks.tables import usual
from fcagraph import Context
from fcagraph.analysis.factors import factors


def run(datasets: Path | None) -> list[Comparison]:
    dense = [usual(datasets), *([("chess", Context.from_file(datasets / "data/chess.dat"))] if datasets else [])]
    return [_against_load(*_grants(datasets)), *(_against_grecond(name, context) for name, context in dense)]


def _grants(datasets: Path | None) -> tuple[str, list[list[str]]]:
    """Pairs of a user and a permission."""
    if datasets:
        text = gzip.decompress((datasets / "data/roles/americas-large.txt.gz").read_bytes()).decode()
        return "americas-large", [line.split() for line in text.splitlines()]
    chance = np.random.default_rng(0)
    cells = (chance.random((3000, 100)) < 0.02) @ (chance.random((100, 3000)) < 0.005)
    return "planted roles", np.argwhere(cells).astype(str).tolist()


def _against_load(name: str, grants: list[list[str]]) -> Comparison:
    with TemporaryDirectory() as folder:
        file = Path(folder) / "grants.csv"
        file.write_text("user,permission\n" + "".join(f"u{user},p{permission}\n" for user, permission in grants))
        reading = file, "--attributes", "permission", "--db", Path(folder) / "store"
        ours, _ = best_of(3, partial(fcagraph, "factors", *reading))
        theirs, _ = best_of(1, partial(fcagraph, "load", *reading, "--no-topology"))
        found = factors(Context.from_file(file, attributes="permission"))
    remark = f"{len(found):,} factors, at least {found.lower_bound:,}"
    return Comparison(f"factors, {name}", ours, "load --no-topology", theirs, remark)


def _against_grecond(name: str, context: Context) -> Comparison:
    ours, found = best_of(2, partial(factors, context))
    theirs, greedy = best_of(1, lambda: list(_grecond(context.to_array())))
    counts = f"GreConD {len(greedy):,}; {len(context.attributes):,} attributes"
    return Comparison(f"factors, {name}", ours, "GreConD", theirs, f"{len(found):,} factors; {counts}")


def _grecond(cells: np.ndarray) -> Iterator[np.ndarray]:
    """The intents of Belohlavek and Vychodil's Algorithm 2: each grows by the attribute whose concept covers most."""
    table, left = cells.astype(np.float32), cells.astype(np.float32)
    while left.any():
        extent, best = np.arange(len(cells)), 0
        while True:
            rows = table[extent]
            shared = rows.T @ rows
            closures = shared == shared.diagonal()[:, None]
            gains = (closures * (rows.T @ left[extent])).sum(axis=1)
            if gains.max() <= best:
                break
            best, intent, extent = gains.max(), closures[gains.argmax()], extent[cells[extent, gains.argmax()]]
        left[np.ix_(extent, intent)] = 0
        yield intent

"""Every feature by each of its interfaces, on the embedded store: on a usual table, and on ten times the rows."""

import logging
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

import httpx

import fcagraph
from benchmarks import features, measure
from benchmarks.cases import Case
from benchmarks.features import Feature
from benchmarks.measure import best_of
from benchmarks.serving import served

HEADINGS = {"feature": "---", "table": "---"} | dict.fromkeys(["Python, ms", "HTTP, ms", "command, s", "its MB"], "--:")

Figures = list[float | None]


def run(datasets: Path | None) -> Iterator[list[str]]:
    chosen = [*features.READING, *features.WRITES, *features.QUESTIONS, *features.STEPS, *features.stored_queries()]
    with tempfile.TemporaryDirectory() as scratch, fcagraph.connect(store := f"{scratch}/store") as db:
        yield from sweep([*chosen, *features.ANALYSES, *features.FILES], db, Path(scratch), {"FCAGRAPH_DB": store})


def sweep(
    chosen: Sequence[Feature], db: fcagraph.Database, scratch: Path, settings: dict[str, str], usual: float = 1
) -> Iterator[list[str]]:
    """A row for each feature, whose cells go from the usual size to the larger."""
    logging.getLogger("fcagraph").setLevel(logging.ERROR)
    figures = []
    with served(**settings) as address, httpx.Client(base_url=address, trust_env=False, timeout=600) as client:
        for size in (usual, 10 * usual):
            cases = {sample: Case(sample, size, db, scratch) for sample in {feature.sample for feature in chosen}}
            asked = [(feature, cases[feature.sample]) for feature in chosen]
            for case in cases.values():  # The first visit reads the table.
                client.get(f"api/graphs/{case.name}/find").raise_for_status()
            python = [_in_python(feature, case) for feature, case in asked]
            rest = [[_over_http(*each, client), *_as_command(*each, settings)] for each in asked]
            figures.append([[first, *others] for first, others in zip(python, rest, strict=True)])
    for feature, *sizes in zip(chosen, *figures, strict=True):
        cells = ("" if None in cell else " → ".join(map(_rounded, cell)) for cell in zip(*sizes, strict=True))
        yield [feature.label, feature.sample, *cells]


def _in_python(feature: Feature, case: Case) -> float | None:
    """Twice, since the first call may import or compile; but a write cannot be repeated."""
    runs = 1 if feature in (*features.WRITES, *features.FROM_CYPHER) else 2
    return feature.call and 1000 * min(best_of(1, partial(feature.call, case))[0] for _ in range(runs))


def _over_http(feature: Feature, case: Case, client: httpx.Client) -> float | None:
    """Once, since the server keeps some answers."""
    if not feature.route:
        return None
    route = case.filled(feature.route if feature.route[0] == "/" else f"/api/graphs/{{name}}/{feature.route}", quote)
    return 1000 * best_of(1, lambda: client.get(route).raise_for_status())[0]


def _as_command(feature: Feature, case: Case, settings: dict[str, str]) -> Figures:
    if feature.command[0] == "(":
        return [None, None]
    arguments = shlex.split(case.filled(feature.command, shlex.quote))
    seconds, peak = best_of(1, lambda: measure.fcagraph(*arguments, **settings))
    return [seconds, peak >> 20]


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"

"""Productive rules against pyfim's `arules` (C), with the same thresholds and length, and the memory that they take."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.measure import Comparison, best_of, peak_memory
from benchmarks.tables import baskets, usual
from fcagraph import Context, rules

CONFIDENCE, LENGTH = 0.5, 3


def run(datasets: Path | None) -> list[Comparison]:
    return [_compare(name, context, support) for name, context, supports in _tables(datasets) for support in supports]


def _tables(datasets: Path | None) -> Iterator[tuple[str, Context, list[int]]]:
    name, context = usual(datasets)
    yield name, context, [len(context.objects) // 10, len(context.objects) // 100, 5]
    if datasets:
        yield "retail", Context.from_file(datasets / "data/retail.dat"), [100, 20, 5]
    else:
        yield "baskets", baskets(80_000, 15_000), [100, 20, 5]


def _compare(name: str, context: Context, support: int) -> Comparison:
    import fim

    ours, found = best_of(3, lambda: rules(replace(context), CONFIDENCE, support))  # A copy has nothing cached.
    settings = {"supp": -support, "conf": 100 * CONFIDENCE, "zmin": 2, "zmax": LENGTH + 1, "report": "a", "mode": "o"}
    theirs, every = best_of(3, partial(fim.arules, list(context.rows), **settings))
    listed = {(frozenset(premise), conclusion, count) for conclusion, premise, count in every}
    kept = zip(map(frozenset, found.premises), found.conclusions.tolist(), found.supports.tolist(), strict=True)
    if not listed.issuperset(kept):
        raise AssertionError(f"A rule of {name} is not among pyfim's.")
    whole, few = (
        peak_memory(partial(_count, context, len(context.objects) // 10), partial(_count, context, support, limit))[0]
        for limit in (None, 10)
    )
    remark = f"{len(found):,} of {len(every):,} rules, in {whole / 1e6:.0f} MB; the best 10 in {few / 1e6:.0f} MB"
    return Comparison(f"rules, {name} ≥ {support}", ours, "fim.arules", theirs, remark)


def _count(context: Context, support: int, limit: int | None = None) -> int:
    return len(rules(context, CONFIDENCE, support, limit=limit))

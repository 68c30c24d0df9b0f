"""The whole diagram (concepts, intents, covers, layers) beside pyfim's list of the concepts alone."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import fim
import numpy as np

from benchmarks import tables
from benchmarks.measure import Comparison, best_of, peak_memory
from fcagraph import Context, Lattice, mine
from fcagraph.core.sets import Sets


def against_pyfim(job: str, context: Context, support: int, runs: int = 9) -> tuple[Comparison, float]:
    """The comparison on two threads, and our time on one."""
    mine(context, min_support=support)
    one, _ = best_of(runs, lambda: mine(context, min_support=support, threads=1))
    two, lattice = best_of(runs, lambda: mine(context, min_support=support, threads=2))
    rows = list(context.rows)
    listers = (
        partial(f, rows, target="c", supp=-max(support, 1), zmin=0, report="a") for f in (fim.fpgrowth, fim.eclat)
    )
    theirs, listed = min((best_of(min(runs, 4), lister) for lister in listers), key=lambda timed: timed[0])
    _require_agreement(lattice, listed)
    job += f" ≥ {support}" if support else ""
    remark = f"{len(lattice):,} concepts, {len(lattice.children.members):,} covers; {one:.3f} s on one thread"
    remark += f", which is {theirs / one:.2f} times as fast as pyfim"
    return Comparison(job, two, "pyfim", theirs, remark), one


def side_by_side(context: Context, support: int) -> float:
    """Half the time of two separate runs at once, on a thread each. Two threads on one run could hardly take less."""
    with ThreadPoolExecutor(2) as pool:
        return best_of(5, lambda: list(pool.map(lambda _: mine(context, min_support=support, threads=1), "ab")))[0] / 2


def _require_agreement(lattice: Lattice, listed: list[tuple[tuple[int, ...], int]]) -> None:
    """pyfim leaves out the top and an empty bottom."""
    objects = len(lattice.context.objects)
    listed = [(intent, support) for intent, support in listed if support < objects]
    ids = lattice.intents.find(Sets.of(intent for intent, _ in listed))
    assert len(listed) == np.count_nonzero((lattice.supports > 0) & (lattice.supports < objects))
    assert (ids >= 0).all() and lattice.supports[ids].tolist() == [support for _, support in listed]


def against_caspailleur(name: str, context: Context) -> Comparison:
    from caspailleur import io, mine_equivalence_classes, order

    context = Context.from_array(context.to_array()[:2000])
    rows = io.to_named_bitarrays(context.to_array().tolist())[0]
    theirs, covers = best_of(
        1, lambda: order.sort_intents_inclusion(mine_equivalence_classes.list_intents_via_LCM(rows))
    )
    ours, lattice = best_of(5, lambda: mine(context, threads=2))
    assert (len(covers), sum(some.count() for some in covers)) == (len(lattice), len(lattice.covers))
    return Comparison(f"{name}'s first 2,000 rows, with covers", ours, "caspailleur", theirs)


def kinds(name: str, context: Context) -> Iterator[Comparison]:
    """Seconds for a million covers, beside classic mining of the same table."""

    def rate(table: Context, **options: object) -> float:
        seconds, lattice = best_of(3, lambda: mine(table, threads=2, **options))
        return seconds * 1e6 / len(lattice.children.members)

    chance = np.random.default_rng(0)
    crisp, fuzzy = tables.random_table(300, 24, 0.5), Context.from_array(chance.integers(0, 5, (150, 24)) / 4)
    common = [context.attributes[m] for m in np.argsort(-context.columns.sizes)[5:8]]
    for job, table, base, options in (
        ("object three-way, random", tables.random_table(200, 18, 0.5), crisp, {"kind": "object-three-way"}),
        ("attribute three-way, random", crisp, crisp, {"kind": "attribute-three-way"}),
        ("fuzzy, random", fuzzy, crisp, {}),
        (f"--require, {name}", context, context, {"require": f"{common[0]} | {common[1]} & {common[2]}"}),
        (f"--ignore, {name}", context, context, {"ignore": f"{common[0]} & {common[1]}"}),
        (f"--min-support 20, {name}", context, context, {"min_support": 20}),
        (f"--max-layer 8, {name}", context, context, {"max_layer": 8}),
    ):
        yield Comparison(f"a million covers: {job}", rate(table, **options), "our classic", rate(base))


def aoc_posets(datasets: Path | None) -> Iterator[Comparison]:
    """The AOC-poset beside a lattice of the same table."""
    for name, context, support in tables.workloads(datasets):
        ours, poset = best_of(5, lambda context=context: mine(context, aoc=True))
        theirs, _ = best_of(3, lambda context=context, support=support: mine(context, min_support=support))
        peer = f"our lattice ≥ {support}" if support else "our whole lattice"
        yield Comparison(f"--aoc, {name}", ours, peer, theirs, f"{len(poset):,} concepts, {len(poset.covers):,} covers")


def memory(context: Context, support: int) -> str:
    """The peak above the interpreter and the input, beside 250 bytes a concept and 16 a cover."""
    peak, (concepts, covers) = peak_memory(
        partial(_counts, tables.random_table(300, 24, 0.3), 0), partial(_counts, context, support)
    )
    return f"peak {peak / 1e6:.0f} MB, {peak / (250 * concepts + 16 * covers):.0%} of the bound"


def _counts(context: Context, support: int) -> tuple[int, int]:
    lattice = mine(context, min_support=support, threads=2)
    return len(lattice), len(lattice.children.members)


def run(datasets: Path | None) -> Iterator[Comparison]:
    timed = []
    for name, context, support in tables.workloads(datasets):
        comparison, one = against_pyfim(name, context, support)
        timed.append((comparison.ours, one, comparison.theirs, side_by_side(context, support)))
        yield comparison._replace(remark=f"{comparison.remark}; {memory(context, support)}")
    two, one, theirs, apart = map(geometric_mean, zip(*timed, strict=True))
    yield Comparison("geometric mean", two, "pyfim", theirs)
    remark = f"1.7 or more; two separate runs at once gain {one / apart:.2f}"
    yield Comparison("geometric mean, two threads", two, "one thread", one, remark)
    yield Comparison("geometric mean, one thread each", one, "pyfim on one thread", theirs)
    yield against_caspailleur(*tables.usual(datasets))
    yield from aoc_posets(datasets)
    yield from kinds(*tables.usual(datasets))

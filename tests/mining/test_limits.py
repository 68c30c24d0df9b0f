import re
import signal
from random import Random
from statistics import mean

import numpy as np
import oracle
import pytest
from hypothesis import given

from fcagraph import Context, IncrementalLattice, LimitError, OptionError, Options, layers, mine
from fcagraph.mining import sampling
from fcagraph.mining.engine import Census, budget
from fcagraph.mining.limits import fitting_support
from fcagraph.model.problem import Problem


def random_table(objects, attributes, density):
    return Context.from_array(np.random.default_rng(0).random((objects, attributes)) < density)


def contranominal(size):
    return Context.from_array(~np.eye(size, dtype=bool))


@given(oracle.problems())
def test_a_sample_of_the_whole_tree_counts_no_concept_that_is_not_kept(case):
    context, options = case[0], oracle.as_options(case[1])
    lattice = mine(context, **options)
    problem = lattice.problem
    found = sampling.Sampler(problem).estimate(Random(0), problem.min_support, options["max_layer"], 1e9).concepts
    if len(lattice) <= 8:  # No level then has more nodes than a sample keeps.
        assert found <= len(lattice)
        assert found >= len(lattice) - 1 or options["max_layer"] is not None or options["require"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_support": 6},
        {"kind": "attribute-three-way", "min_support": 3},
        {"kind": "attribute-three-way", "ignore": "1 & 2 | 3 & 4"},
    ],
)
def test_the_mean_of_the_estimates_is_the_count(options):
    lattice = mine(random_table(60, 16, 0.5), **options)
    sampler, chance, support = sampling.Sampler(lattice.problem), Random(0), lattice.problem.min_support
    estimates = [sampler.estimate(chance, support, None, 1e9).concepts for _ in range(150)]
    assert len(set(estimates)) > 100
    assert mean(estimates) == pytest.approx(len(lattice), rel=0.05)


def block_in_a_sparse_table():
    cells = np.random.default_rng(0).random((300, 200)) < 0.01
    cells[:10, :10] = ~np.eye(10, dtype=bool)
    return Context.from_array(cells)


JUST_FITTING = {
    "contranominal": (contranominal(11), {}),
    "random": (random_table(80, 18, 0.5), {}),
    "a dense block": (block_in_a_sparse_table(), {}),
    "a product of chains": (Context.from_array(~np.kron(np.eye(3, dtype=bool), np.tri(9, dtype=bool))), {}),
    "wide": (random_table(12, 200, 0.5), {}),
    "wide, without its bottom": (random_table(12, 200, 0.5), {"min_support": 1}),
    "wide, with its bottom ignored": (random_table(12, 200, 0.5), {"ignore": "1 & 2"}),
    "wide, with a vast part of no support": (
        random_table(40, 200, 0.02),
        {"kind": "attribute-three-way", "min_support": 1},
    ),
    "mostly ignored": (
        Context.from_array(np.eye(12, dtype=bool)),
        {"kind": "attribute-three-way", "ignore": " | ".join(f"{m} & {m + 1}" for m in range(1, 12))},
    ),
}


@pytest.mark.parametrize("shape", JUST_FITTING)
def test_a_lattice_that_just_fits_is_not_refused(shape, engine_alone, monkeypatch):
    monkeypatch.setattr(budget, "_SAMPLE_AFTER", -1)
    table, options = JUST_FITTING[shape]
    count = len(mine(table, method="kl", **options))
    assert len(mine(table, max_concepts=count, **options)) == count
    with pytest.raises(LimitError):
        mine(table, max_concepts=count - 1, **options)


@given(oracle.problems())
def test_only_the_concepts_that_are_kept_count_towards_the_limit(engine_alone, case):
    context, options = case[0], oracle.as_options(case[1])
    count = len(oracle.lattice(context, **case[1])[0])
    assert len(mine(context, max_concepts=max(count, 1), **options)) == count


@pytest.mark.parametrize(
    "options", [{}, {"require": "1 | 2"}, {"max_layer": 30}, {"kind": "object-three-way"}], ids=str
)
def test_a_vast_lattice_is_refused_long_before_the_search_gets_to_the_limit(options, monkeypatch):
    monkeypatch.setattr(budget, "_SAMPLE_AFTER", -1)
    monkeypatch.setattr(budget, "free_memory", lambda: 1 << 60)
    with pytest.raises(LimitError, match="more than 1,000,000,000,000 concepts") as refusal:
        mine(contranominal(70), max_concepts=10**12, **options)
    support, concepts = re.search(r"min_support=(\d+) \(([\d,]+) ", str(refusal.value)).groups()
    assert f"{len(mine(contranominal(70), min_support=support, **options)):,}" == concepts


@pytest.mark.parametrize("least", [1, 2, 17, 999, 1000])
def test_the_support_that_fits_is_near_the_lowest_and_on_request_the_lowest(least):
    def count(support):
        return 1001 - support if support >= least else None

    assert least <= fitting_support(count, 0, 1000).support <= least * 1.07
    assert fitting_support(count, 0, 1000, enough=2000) == (least, 1001 - least)


def test_ctrl_c_is_heard_within_a_search_that_would_never_end():
    census, endless = Census(Problem.of(contranominal(60), Options(threads=2))), budget.Budget(2**62)
    census.count(1, 60, None)
    endless.free = 2**70
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    with pytest.raises(KeyboardInterrupt):
        census.charge(endless, 0, None)
    signal.signal(signal.SIGALRM, previous)


@pytest.mark.parametrize("call", [mine, layers, lambda context, **options: IncrementalLattice(**options)])
def test_a_function_that_gives_a_lattice_takes_every_mining_option_but_no_lattice(call):
    assert call(contranominal(2), max_reducts=5, implications=True, lattice=True)
    with pytest.raises(OptionError, match=r"Graph\.mine"):
        call(contranominal(2), lattice=False)
    with pytest.raises(TypeError, match="min_suport"):
        call(contranominal(2), min_suport=1)

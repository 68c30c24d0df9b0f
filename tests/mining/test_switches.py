"""Tables large enough to cross each of the engine's switches, against the definition on Python's integers."""

import os
import subprocess
import sys

import numpy as np
import oracle
import pytest

from fcagraph import Context, Options, mine
from fcagraph.core import kernel
from fcagraph.core.sets import Sets
from fcagraph.mining import engine
from fcagraph.mining.engine import plan_of, searcher
from fcagraph.model.context import numbered
from fcagraph.model.problem import Problem

pytestmark = pytest.mark.usefixtures("engine_alone")


@pytest.fixture(autouse=True)
def compiled_and_restless(monkeypatch):
    """With so short a quota, threads trade work all the time."""
    monkeypatch.setattr(kernel, "INTERPRETED_STEPS", -1)
    monkeypatch.setattr(searcher, "_QUOTA", 500)


def nearly_full(seed, objects, attributes):
    """The rows differ only in some further columns, which are rare, so that they are not merged."""
    chance = np.random.default_rng(seed)
    cells = chance.random((objects, attributes)) > np.linspace(0.004, 0.12, attributes)
    cells[:, 0] &= cells[:, 1]
    return Context.from_array(np.hstack([cells, chance.random((objects, 14)) < 0.3]))


def nested(seed):
    """Thresholds on two numbers, with some columns repeated: over 64 live columns, many of them inside others."""
    values = np.random.default_rng(seed).random((700, 2))
    cells = np.hstack([values[:, [k]] > np.linspace(0, 0.9, 40) for k in range(2)])
    return Context.from_array(np.hstack([cells, cells[:, ::7]]))


def long_rows(seed):
    """Few rows have many columns, some of them equal, among enough short rows that the table is not transposed."""
    chance = np.random.default_rng(seed)
    cells = np.vstack([chance.random((9, 150)) < 0.4, chance.random((120, 150)) < 0.006])
    return Context.from_array(cells)


def past_16_bits():
    rows = [[0, 65_535, 65_536], [65_535, 65_536, 69_999], [0, 65_536, 69_999], [0, 1, 69_999], [1, 65_536]] * 2
    return Context(numbered(10), numbered(70_000), Sets.of(rows))


def random_table(seed, objects, attributes, density):
    return Context.from_array(np.random.default_rng(seed).random((objects, attributes)) < density)


def repeated_rows(seed):
    chance = np.random.default_rng(seed)
    return Context.from_array((chance.random((150, 11)) < 0.5)[chance.integers(0, 150, 3000) ** 2 // 150])


def fuzzy_table(seed, objects, attributes, density):
    chance = np.random.default_rng(seed)
    return Context.from_array(
        chance.integers(1, 4, (objects, attributes)) / 3 * (chance.random((objects, attributes)) < density)
    )


SHAPES = {
    "many words in a column": (random_table(1, 700, 11, 0.7), {}),
    "an iceberg of long columns": (random_table(2, 1500, 14, 0.8), {"min_support": 500}),
    "sparse under sparse": (random_table(3, 7000, 120, 0.02), {"min_support": 3}),
    "sparse, down to the bottom": (random_table(4, 400, 150, 0.02), {}),
    "more than 64 live columns": (random_table(5, 70, 130, 0.12), {"min_support": 2}),
    "wide, mined by its transpose": (random_table(6, 11, 300, 0.4), {}),
    "wide, without its bottom": (random_table(6, 11, 300, 0.4), {"min_support": 1}),
    "weighted rows": (repeated_rows(7), {"min_support": 40}),
    "weighted rows, all": (repeated_rows(8), {}),
    "rows of no weight": (random_table(9, 200, 11, 0.5), {"kind": "attribute-three-way", "min_support": 5}),
    "sparse and fuzzy": (fuzzy_table(10, 500, 120, 0.02), {"min_support": 2}),
    "wide and fuzzy": (fuzzy_table(11, 6, 100, 0.6), {}),
    "negations": (random_table(12, 90, 8, 0.5), {"kind": "object-three-way", "require": "1 | 2 & 3"}),
    "sparse top layers": (random_table(13, 900, 150, 0.02), {"max_layer": 2, "require": "1 | 2 | 3 & 4"}),
    "dense top layers": (random_table(14, 300, 30, 0.6), {"max_layer": 2}),
    "intents past 16 bits": (past_16_bits(), {"min_support": 2}),
    "wide and sparse": (random_table(15, 80, 900, 0.02), {}),
    "weighted and sparse": (fuzzy_table(16, 400, 100, 0.025), {}),
    "wide top layers": (random_table(17, 40, 150, 0.3), {"max_layer": 1}),
    "deep top layers": (repeated_rows(18), {"max_layer": 6, "min_support": 20}),
    "full rows hidden": (nearly_full(19, 1500, 11), {"min_support": 1050}),
    "full rows hidden, to none": (nearly_full(20, 200, 9), {"min_support": 101}),
    "many columns in many words": (nested(21), {"min_support": 150}),
    "few long rows": (long_rows(22), {}),
    "few long rows, top layers": (long_rows(23), {"max_layer": 3, "min_support": 2}),
    "a chain": (Context.from_array(np.tri(200, dtype=bool)), {}),
    "a deep tree": (Context.from_array(np.tri(90, dtype=bool)), {"require": " & ".join(map(str, range(1, 60)))}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_form_of_table_equals_the_definition(shape):
    context, options = SHAPES[shape]
    alone = mine(context, threads=1, **options)
    assert oracle.described_by_bits(alone) == oracle.lattice_by_bits(alone.problem)
    assert alone == mine(context, threads=3, **options) == mine(context, method="kl", **options)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_search_gives_the_same_lattice_when_python_runs_it(shape, monkeypatch):
    context, options = SHAPES[shape]
    compiled = mine(context, **options)
    monkeypatch.setattr(kernel, "INTERPRETED_STEPS", float("inf"))
    assert mine(context, **options) == compiled


def forms(shape, depth=3):
    """The (stride, planes) of the nodes on the first way down. A sparse table has no stride."""
    context, options = SHAPES[shape]
    search = searcher.Searcher(plan_of(Problem.of(context, Options(**options)), 0))
    found = []
    while len(found) < depth and (not found or search.stack.nodes[len(found)]["width"]):
        node = search.enter((0,) * len(found))
        found.append((int(node["stride"]), int(node["planes"])))
    return found


def test_the_tables_cross_the_switches_that_they_are_named_for():
    (top, _), (child, _), (grandchild, _) = forms("many words in a column")
    assert top > grandchild > 1 and child in (top, grandchild)
    assert [stride > 0 for stride, _ in forms("sparse under sparse")] == [False, False, True]
    assert forms("weighted rows")[0][1] > 1
    context, options = SHAPES["full rows hidden"]
    assert searcher.Searcher(plan_of(Problem.of(context, Options(**options)), 0)).enter((0,))["hidden"] > 0


def test_a_wide_table_is_transposed_and_threads_share_the_work(monkeypatch):
    plans, given = [], []
    searched, give_away = engine._searched, searcher.Searcher.give_away
    monkeypatch.setattr(engine, "_searched", lambda plan, *rest: plans.append(plan) or searched(plan, *rest))
    monkeypatch.setattr(searcher.Searcher, "give_away", lambda self: given.append(give_away(self)) or given[-1])
    mine(random_table(6, 18, 300, 0.6), threads=3)
    assert [len(plan.settings.keys) for plan in plans] == [18]
    assert any(given)


def test_no_more_threads_start_than_there_are_cores():
    context = SHAPES["many words in a column"][0]
    assert mine(context, threads=100_000) == mine(context, threads=1)


@pytest.mark.slow
@pytest.mark.parametrize("setting", [{"NUMBA_BOUNDSCHECK": "1"}, {"NUMBA_CPU_NAME": "generic"}], ids=str)
def test_the_kernels_hold_with_bounds_checks_and_on_a_generic_processor(setting, tmp_path):
    """Numba's cache does not tell checked code from unchecked, so each run has its own."""
    tests = [__file__, os.path.join(os.path.dirname(__file__), "test_aoc.py")]
    command = [sys.executable, "-m", "pytest", "-q", *tests, "-k", "each_form or (definition and compiled)"]
    done = subprocess.run(command, env=os.environ | setting | {"NUMBA_CACHE_DIR": str(tmp_path)}, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()

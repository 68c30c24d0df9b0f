import json
import re
import shlex
import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import oracle
import pytest
from hypothesis import given, settings

from fcagraph.core.errors import LimitError, OptionError
from fcagraph.core.keywords import in_shell
from fcagraph.mining import limits, methods
from fcagraph.mining.methods import matrix
from fcagraph.mining.methods.kl import layers
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context
from fcagraph.model.options import Options
from fcagraph.model.problem import Problem

METHODS = [("max-cycle", "classic"), ("matrix", "attribute-three-way"), ("matrix", "object-three-way")]
METHODS += [("ccla", "classic"), ("kl", "classic")]
ANSWERS = [
    pytest.param(file.with_name(file.name.replace(".expected.json", ".csv")), key, answer, id=f"{file.name} {key}")
    for file in sorted((Path(__file__).parents[2] / "examples").glob("*.expected.json"))
    for key, answer in json.loads(file.read_text()).items()
    if isinstance(answer, dict) and "concepts" in answer
]


def fitting(context, options):
    return methods.fitting(Problem.of(context, Options(**options)))


def contranominal(size):
    return Context.from_array(~np.eye(size, dtype=bool))


@pytest.mark.parametrize(("file", "key", "answer"), ANSWERS)
def test_every_method_that_applies_gives_the_papers_answer(file, key, answer):
    context, options = Context.from_file(file), {"kind": key}
    if key.startswith("--"):
        option, value = shlex.split(key)
        options = {option[2:].replace("-", "_"): value}
    elif key == "decision lattice":
        context, options = context.without(m for m in context.attributes if m.startswith("a")), {}
    keys = [(frozenset(c["intent"]), frozenset(c.get("negative_intent", []))) for c in answer["concepts"]]
    concepts = {
        key: (len(c["extent"]), c["layer"], c["depth"]) for key, c in zip(keys, answer["concepts"], strict=True)
    }
    assert {"ccla", "kl"} <= set(fitting(context, options))
    for method in fitting(context, options):
        found = mine(context, method=method, **options)
        assert oracle.described(found) == (concepts, {(keys[a], keys[b]) for a, b in answer["covers"]})


@settings(max_examples=500)
@given(oracle.problems())
def test_every_method_that_fits_agrees_with_brute_force_and_has_the_engines_ids(case):
    context, options = case[0], oracle.as_options(case[1])
    expected, by_engine = oracle.lattice(context, **case[1]), mine(context, **options)
    for method in fitting(context, options):
        found = mine(context, method=method, **options)
        assert oracle.described(found) == expected
        assert found == by_engine


@pytest.mark.parametrize("kind", oracle.KINDS)
@pytest.mark.parametrize(
    "options", [{}, {"min_support": 4}, {"min_support": 2, "require": "1 & 2 | 3", "ignore": "4 & 5"}]
)
def test_methods_agree_with_the_engine_on_a_table_past_one_word(kind, options):
    random = np.random.default_rng(4)
    cells = (random.random((70, 6)) < 0.5) * (random.integers(1, 4, (70, 6)) / 3 if kind == "fuzzy" else 1)
    context, options = Context.from_array(np.tile(cells, 11)), options | {"kind": kind}
    expected = mine(context, **options)
    assert all(mine(context, method=method, **options) == expected for method in fitting(context, options))


@pytest.mark.parametrize("method", ["max-cycle", "ccla", "kl"])
def test_methods_build_bob_ross(datasets, method):
    context = Context.from_file(datasets / "public/bob-ross.cxt")
    found = mine(context, method=method)
    assert (len(found), found) == (3463, mine(context))


def test_methods_need_no_numba_for_a_papers_table(examples):
    script = f"""
import sys
from fcagraph.model.context import Context
from fcagraph.mining import limits
from fcagraph.mining.mine import mine
limits._PATIENCE = 60
for method, kind in {METHODS}:
    mine(Context.from_file({str(examples / "patients.csv")!r}), method=method, kind=kind)
print([name for name in sys.modules if name.startswith("numba")])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"method": "matrix"},
            "needs --kind object-three-way or --kind attribute-three-way.* auto, max-cycle, ccla, kl",
        ),
        ({"method": "max-cycle", "kind": "object-three-way"}, "needs --kind classic.* auto, matrix, ccla, kl"),
        ({"method": "max-cycle", "require": "1"}, "does not take --require.* auto, ccla, kl"),
        ({"method": "ccla", "max_layer": 0}, "does not take --max-layer.* auto, kl"),
    ],
)
def test_a_method_that_does_not_fit_is_refused_with_those_that_do(options, message):
    with in_shell(), pytest.raises(OptionError, match=message):
        mine(contranominal(3), **options)


@pytest.mark.parametrize(("method", "kind"), METHODS)
def test_max_concepts_is_exact_and_a_refusal_names_a_cure_that_works(method, kind):
    options = {"method": method, "kind": kind}
    assert len(mine(contranominal(5), max_concepts=32, **options)) == 32
    with pytest.raises(LimitError):
        mine(contranominal(5), max_concepts=31, **options)
    with in_shell(), pytest.raises(LimitError) as refusal:
        mine(contranominal(40), max_concepts=2000, **options)
    cures = re.findall(r"--(min-support|max-layer) (\d+)", str(refusal.value))
    assert cures
    for option, value in cures:
        redirected = re.search(f"For .*--{option}.*, use --method auto or kl", str(refusal.value))
        cured = options | {option.replace("-", "_"): int(value)} | ({"method": "kl"} if redirected else {})
        assert 0 < len(mine(contranominal(40), max_concepts=2000, **cured)) <= 2000


@pytest.mark.parametrize(("method", "kind"), METHODS)
def test_a_lattice_past_the_free_memory_is_refused(monkeypatch, method, kind):
    monkeypatch.setattr(limits, "bytes_per_concept", lambda problem: 1 << 36)
    with pytest.raises(LimitError, match="free memory"):
        mine(contranominal(16), method=method, kind=kind)


def test_a_matrix_with_too_many_entries_is_refused(monkeypatch):
    monkeypatch.setattr(matrix, "MAX_ENTRIES", 14)
    with pytest.raises(LimitError, match=r'15 entries.*method="auto"'):
        mine(contranominal(5), method="matrix", kind="object-three-way")


@given(oracle.problems())
def test_the_layers_handed_out_are_those_of_the_lattice(case):
    context, options = case[0], oracle.as_options(case[1])
    lattice = mine(context, **options)
    assert list(layers(context, **options)) == [
        [(c.id, c.layer, c.support, c.intent, c.negative_intent, c.extent, c.negative_extent) for c in lattice.layer(k)]
        for k in range(len(lattice.layer_sizes))
    ]


def test_the_first_layers_of_a_vast_lattice_come_without_the_rest():
    found = layers(contranominal(40), max_concepts=1000)
    assert [len(layer) for layer in islice(found, 3)] == [1, 40, 780]
    with pytest.raises(LimitError, match="earlier layer"):
        next(found)

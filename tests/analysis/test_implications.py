import re
import tracemalloc

import numpy as np
import oracle
import pytest
from hypothesis import given, settings

from fcagraph.analysis.implications import canonical_basis, follows_from, implications, pseudo_intents
from fcagraph.core import kernel
from fcagraph.core.errors import LimitError, OptionError
from fcagraph.model.context import Context
from fcagraph.model.options import Options
from fcagraph.model.problem import Problem

PLAIN_KINDS = ["classic", "object-three-way"]


def literals(had, lacked=()):
    return frozenset([*had, *(f"¬{m}" for m in lacked)])


def triples(basis):
    found = [
        (literals(i.premise, i.negative_premise), literals(i.conclusion, i.negative_conclusion), i.support)
        for i in basis
    ]
    assert len(set(found)) == len(basis)
    return set(found)


def closures(context, kind, ignore=None):
    """{set of literals: (its closure, its support)}, smaller sets first."""
    table, attributes = oracle.blanked(oracle.table_of(context), context.attributes, ignore or [])
    negated = attributes if kind == "object-three-way" else []
    rows = [literals([m for m in attributes if row[m]], [m for m in negated if not row[m]]) for row in table.values()]
    every = literals(attributes, negated)
    extents = {some: [row for row in rows if some <= row] for some in oracle.subsets(every)}
    return {some: (every.intersection(*extent), len(extent)) for some, extent in extents.items()}


def derived(some, basis):
    while more := {m for premise, conclusion, _ in basis if premise <= some for m in conclusion} - some:
        some |= more
    return some


@settings(max_examples=200)
@given(oracle.problems(PLAIN_KINDS))
def test_the_premises_are_exactly_the_frequent_pseudo_intents(both_forms, problem):
    context, case = problem
    wanted = set()
    for some, (closed, support) in closures(context, case["kind"], case["ignore"]).items():
        if closed != some and all(conclusion <= some for premise, conclusion, _ in wanted if premise < some):
            wanted.add((some, closed - some, support))
    found = canonical_basis(Problem.of(context, Options(**oracle.as_options(case))))
    assert triples(found) == {triple for triple in wanted if triple[2] >= case["min_support"]}
    assert found.supports.tolist() == sorted(found.supports.tolist(), reverse=True)


@given(oracle.problems(PLAIN_KINDS))
def test_the_basis_is_sound_complete_and_has_nothing_to_spare(problem):
    context, case = problem
    basis = triples(implications(context, kind=case["kind"], min_support=case["min_support"]))
    for some, (closed, support) in closures(context, case["kind"]).items():
        assert derived(some, basis) == closed if support >= case["min_support"] else derived(some, basis) <= closed
    for triple in basis:
        assert not triple[1] <= derived(triple[0], basis - {triple})


def basis_of_odis(context):
    import odis

    names = context.attributes
    theirs = odis.FormalContext.from_dict(
        {"all": set(names)} | {f"g{g}": {names[m] for m in row} for g, row in enumerate(context.rows)}
    )
    return {
        (frozenset(i.premise), frozenset(i.conclusion) - frozenset(i.premise))
        for i in theirs.canonical_basis_optimised()
    }


@pytest.mark.parametrize(
    ("objects", "width", "density"), [(200, 14, 0.5), (300, 80, 0.03), (12, 70, 0.3), (30, 13, 0.85)]
)
def test_the_basis_of_a_random_table_is_that_of_odis_and_its_iceberg_a_part_of_it(objects, width, density):
    context = Context.from_array(np.random.default_rng(3).random((objects, width)) < density)
    whole = triples(implications(context))
    assert {triple[:2] for triple in whole} == basis_of_odis(context)
    for least in (1, 2, 4):
        assert triples(implications(context, min_support=least)) == {t for t in whole if t[2] >= least}


def test_the_basis_of_every_public_context_is_that_of_odis(datasets):
    paths = sorted((datasets / "public").glob("*.cxt"))
    assert len(paths) > 20
    for path in paths:
        context = Context.from_file(path)
        assert {triple[:2] for triple in triples(implications(context))} == basis_of_odis(context), path.name


@pytest.mark.parametrize(
    ("file", "rows", "size"),
    [
        ("mushroom.dat", 500, 2024),
        ("mushroom.dat", 2000, 1729),
        ("mushroom.dat", None, 2323),
        ("tic-tac-toe.data", None, 9863),
    ],
)
def test_benchmark_tables_have_their_known_sizes(datasets, file, rows, size):
    lines = (datasets / "data" / file).read_text().splitlines()[:rows]
    cells = [line.split() if " " in line else list(enumerate(line.split(","))) for line in lines]
    assert len(implications(Context.from_dict(dict(enumerate(cells))))) == size


def test_implications_conclude_decisions():
    context = Context.from_dict({"a": ["fever", "flu"], "b": ["cough"], "c": ["cough", "flu"]})
    assert [str(i) for i in implications(context, decisions=["flu"], min_support=1)] == ["fever → flu"]


def test_three_way_implications_name_negations():
    basis = implications(Context.from_dict({"a": ["x", "y"], "b": ["y"], "c": []}), kind="object-three-way")
    assert [str(i) for i in basis][:2] == ["x → y", "¬y → ¬x"]
    assert basis[-1] == list(basis)[-1]


@pytest.mark.parametrize("kind", ["fuzzy", "attribute-three-way"])
def test_kinds_without_an_agreed_basis_are_refused(kind):
    with pytest.raises(OptionError, match=f"The {kind} kind has no agreed notion of implications"):
        implications(Context.from_array(np.eye(2)), kind=kind)


@pytest.mark.parametrize("universal", [0, 1])
def test_the_limit_admits_a_basis_of_its_size_and_names_the_cure_for_a_larger(universal):
    context = Context.from_array(np.hstack([np.eye(9), np.ones((9, universal))]))
    assert len(implications(context, max_implications=36 + universal)) == 36 + universal
    with pytest.raises(LimitError, match=r"more than 3\d implications.*min_support="):
        implications(context, max_implications=35 + universal)


def test_a_refusal_names_a_support_under_which_the_basis_fits():
    context = Context.from_array(np.random.default_rng(0).random((40, 10)) < 0.5)
    with pytest.raises(LimitError) as refusal:
        implications(context, max_implications=20)
    support, count = map(int, re.search(r"fits with min_support=(\d+) \((\d+) impl", str(refusal.value)).groups())
    assert len(implications(context, min_support=support)) == count <= 20
    assert len(implications(context, min_support=support - 1)) > 20


def test_a_search_through_too_many_concepts_is_refused():
    with pytest.raises(LimitError, match=r"more than 100 concepts.*min_support="):
        implications(Context.from_array(1 - np.eye(60)), max_concepts=100)


def test_the_keywords_that_choose_concepts_are_taken_and_change_nothing(examples):
    animals = Context.from_file(examples / "animals.csv")
    keywords = {"require": "hunts", "max_layer": 1, "threads": 1, "method": "auto", "max_reducts": 1, "lattice": False}
    assert list(implications(animals, **keywords)) == list(implications(animals))
    assert follows_from(animals, ["milk"], min_support=9, **keywords) == follows_from(animals, ["milk"]) != []


def test_rare_attributes_take_little_memory_after_python_has_run_another_search(monkeypatch):
    monkeypatch.setattr(kernel, "INTERPRETED_STEPS", float("inf"))
    monkeypatch.setattr(pseudo_intents._advance, "chosen", False)
    monkeypatch.setattr(pseudo_intents._advance, "spent", 1)
    table = Context.from_dict({f"g{g}": [f"m{g}", *(["a", "b"] if g < 9 else [])] for g in range(20_000)})
    tracemalloc.start()
    basis = implications(table, min_support=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sorted(map(str, basis)) == ["a → b", "b → a"]
    assert peak < 20_000**2 // 8 // 4  # A quarter of the table as bits.


def test_a_basis_among_far_too_many_concepts_is_refused_early(caplog, monkeypatch):
    monkeypatch.setattr(pseudo_intents, "_SAMPLING_STEPS", 0)
    table = Context.from_array(~np.eye(60, dtype=bool))
    with caplog.at_level("DEBUG", "fcagraph.progress"), pytest.raises(LimitError, match="10,000,000 concepts"):
        implications(table)
    visited = re.findall(r"among ([\d,]+) concepts", caplog.text)
    assert visited and max(int(count.replace(",", "")) for count in visited) <= 100_000
    assert len(implications(Context.from_array(~np.eye(10, dtype=bool)), max_concepts=1023)) == 0

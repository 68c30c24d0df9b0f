import math

import numpy as np
import oracle
import pytest
from hypothesis import given, settings

from fcagraph.analysis import stability
from fcagraph.core.errors import LimitError, OptionError
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context


def deltas_by_definition(context, case):
    table, attributes = oracle.blanked(oracle.table_of(context), context.attributes, case["ignore"] or [])
    negatives = list(oracle.subsets(attributes)) if case["kind"] == "object-three-way" else [()]
    every = {
        oracle.closure(table, attributes, case["kind"], b, n) for b in oracle.subsets(attributes) for n in negatives
    }
    support = {c: len(oracle.extent_of(table, case["kind"], *c)[0]) for c in every}
    return {c: support[c] - max((support[d] for d in every if oracle.below(d, c)), default=0) for c in every}


@settings(max_examples=200)
@given(oracle.problems())
def test_delta_is_the_least_drop_in_the_whole_lattice_under_every_constraint(both_forms, problem):
    context, case = problem
    lattice = mine(context, **oracle.as_options(case))
    right = deltas_by_definition(context, case)
    wanted = [right[oracle.key_of(concept)] for concept in lattice]
    assert stability.deltas(lattice).dtype == np.int32
    assert stability.deltas(lattice).tolist() == wanted
    assert stability.direct_deltas(lattice.problem, lattice.intents, lattice.supports).tolist() == wanted


@pytest.mark.parametrize("density", [0.03, 0.6])
def test_the_table_gives_the_same_deltas_as_the_covers_on_long_tables(density):
    cells = np.random.default_rng(1).random((700, 90 if density < 0.5 else 12)) < density
    lattice = mine(Context.from_array(cells))
    counted = stability.direct_deltas(lattice.problem, lattice.intents, lattice.supports)
    assert counted.tolist() == stability.deltas(lattice).tolist()


def stability_by_definition(concept):
    context, rows = concept.lattice.context, concept.lattice.problem.rows
    had = dict(zip(context.objects, map(set, rows.sets), strict=True))
    intent = set(concept.lattice.intents[concept.id].tolist())
    closures = [set(range(rows.width)).intersection(*map(had.get, some)) for some in oracle.subsets(concept.extent)]
    return closures.count(intent) / len(closures)


@settings(max_examples=150)
@given(oracle.problems(["classic", "object-three-way"]))
def test_stability_is_the_share_of_generating_subsets_and_lies_within_the_bounds(both_forms, problem):
    context, case = problem
    for low, value, high in zip(*described(mine(context, **oracle.as_options(case))), strict=True):
        assert low <= value <= high
    lattice = mine(context, **oracle.as_options(case | {"max_layer": None, "min_support": case["min_support"] % 2}))
    found = stability.exact(lattice)
    assert found.values.tolist() == described(lattice)[1]
    assert 1 - 2**-found.logarithmic == pytest.approx(found.values)


def described(lattice):
    least, most = stability.bounds(lattice)
    return least, [stability_by_definition(concept) for concept in lattice], most


def test_exact_stability_keeps_its_precision_at_supports_of_thousands():
    rng = np.random.default_rng(2)
    patterns = rng.random((14, 7)) < 0.7
    lattice = mine(Context.from_array(patterns.repeat(rng.choice([1, 2, 40, 1500], len(patterns)), axis=0)))
    generating, found = {}, stability.exact(lattice)
    for concept in sorted(lattice, key=lambda concept: concept.support):
        intent = frozenset(concept.intent)
        lost = sum(count for other, count in generating.items() if other > intent)
        generating[intent] = 2**concept.support - lost
        assert found.values[concept.id] == pytest.approx(generating[intent] / 2**concept.support, rel=1e-13)
        wanted = concept.support - math.log2(lost) if lost else math.inf
        assert found.logarithmic[concept.id] == pytest.approx(wanted, abs=1e-10)
    assert max(lattice.supports) > 3000


def test_an_empty_bottom_is_perfectly_stable_but_ranks_last():
    lattice = mine(Context.from_dict({"a": ["x"], "b": ["y"], "c": ["y"]}))
    rows = stability.top(lattice, min_size=0)
    assert stability.top(lattice) == [row for row in rows if row["intent"]]
    assert [(row["intent"], row["delta"]) for row in rows] == [(["y"], 2), ([], 1), (["x"], 1), (["x", "y"], 0)]
    assert [row["stability"] for row in stability.top(lattice, exactly=True, min_size=0)] == [0.75, 0.5, 0.375, 1]
    assert [row["support"] for row in stability.top(lattice, "support", 3, min_size=0)] == [3, 2, 1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"kind": "fuzzy"}, "no agreed notion of stability"),
        ({"kind": "attribute-three-way"}, "no agreed notion of stability"),
        ({"min_support": 2}, "min_support= hides"),
        ({"max_layer": 1}, "max_layer= hides"),
    ],
)
def test_exact_stability_is_refused_where_it_cannot_be_had(options, words):
    with pytest.raises(OptionError, match=words):
        stability.exact(mine(Context.from_array(1 - np.eye(4)), **options))


def test_exact_stability_is_refused_past_its_limit(monkeypatch):
    monkeypatch.setattr(stability, "MAX_EXACT_CONCEPTS", 15)
    with pytest.raises(LimitError, match="up to 15 concepts, and this lattice has 16"):
        stability.exact(mine(Context.from_array(1 - np.eye(4))))

"""Selections against the definitions, on every kind and whatever the constraints."""

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fcagraph import Context, NotFoundError, OptionError, Options
from fcagraph.analysis import selection
from fcagraph.analysis.selection import Selector
from fcagraph.core import maximal
from fcagraph.core.sets import Sets
from fcagraph.model.problem import Problem


def selector_of(context, **options):
    return Selector(Problem.of(context, Options(**options)))


def key(row, name="intent"):
    return frozenset(row[name]), frozenset(row.get(f"negative_{name}", ()))


def counts(table, kind, target, intent, negative=()):
    extent, lacking = oracle.extent_of(table, kind, intent, negative)
    return (
        {"support": len(extent), "target_support": sum(table[g][target] > 0 for g in extent)}
        | ({"negative_support": len(lacking)} if kind == "attribute-three-way" else {})
        | ({"degree_sum": sum(extent.values())} if kind == "fuzzy" else {})
    )


@settings(max_examples=120)
@given(oracle.problems(), st.data())
def test_every_concept_has_the_covers_facets_and_objects_of_the_whole_lattice(problem, data):
    context, case = problem
    kind, selector = case["kind"], selector_of(context, **oracle.as_options(case))
    table, attributes = oracle.blanked(oracle.table_of(context), context.attributes, case["ignore"] or [])
    if not attributes:
        return
    blanked = np.array([list(row.values()) for row in table.values()]).reshape(-1, len(attributes))
    concepts, covers = oracle.lattice(Context.from_array(blanked, table, attributes), kind)
    target = data.draw(st.sampled_from(attributes))

    def has_counts(row, concept):
        expected = counts(table, kind, target, *concept)
        return {name: row[name] for name in expected} == expected

    for concept in concepts:
        generator = selector.generator(*map(sorted, concept))
        had, lacked = key(generator, "generator")
        assert all(oracle.closure(table, attributes, kind, had - {m}, lacked) != concept for m in had)
        asked = {"attributes": sorted(had), "without": sorted(lacked), "target": target}
        found = selector.selection(**asked)
        assert key(found) == concept and has_counts(found, concept)
        for side, change, expected in [
            ("parents", "drops", {p for c, p in covers if c == concept}),
            ("children", "adds", {c for c, p in covers if p == concept}),
        ]:
            assert {key(row) for row in found[side]} == expected
            assert found["totals"][side] == len(found[side]) == len(expected)
            assert found[side] == sorted(found[side], key=lambda row: -row["support"])
            for row in found[side]:
                assert has_counts(row, key(row))
                assert key(row, change) == (key(row)[0] ^ concept[0], key(row)[1] ^ concept[1])
                assert oracle.closure(table, attributes, kind, *key(row, "generator")) == key(row)

        further = {(m, False): (had | {m}, lacked) for m in attributes if m not in had}
        further |= {
            (m, True): (had, lacked | {m}) for m in attributes if kind == "object-three-way" and m not in lacked
        }
        facets = {(row["attribute"], row.get("negated", False)): row for row in found["facets"]}
        assert facets.keys() == {facet for facet, both in further.items() if oracle.extent_of(table, kind, *both)[0]}
        assert all(has_counts(row, further[facet]) for facet, row in facets.items())

        extent, lacking = oracle.extent_of(table, kind, *concept)
        assert {row["object"]: row.get("degree", 1) for row in selector.objects(**asked)[1]} == extent
        if kind == "attribute-three-way":
            assert [row["object"] for row in selector.objects(**asked, negative=True)[1]] == lacking

    for name, row in table.items():
        lacks = [m for m in row if kind == "object-three-way" and not row[m]]
        own = oracle.closure(table, attributes, kind, [m for m in row if row[m] == 1], lacks)
        assert key(selector.selection(object=name)) == own


@pytest.mark.parametrize("width", [5, 70, 600])
def test_the_maximal_sets_are_those_that_no_rival_strictly_contains(both_forms, width):
    chance = np.random.default_rng(width)
    cells = (chance.random((12, width)) < 0.7)[chance.integers(0, 12, 40)]
    cells[::2] &= chance.random((20, width)) < 0.8
    sets = Sets.from_matrix(np.unique(cells, axis=0))
    rivals = chance.permutation(len(sets))[2:]
    family = {i: set(sets[i].tolist()) for i in rivals.tolist()}
    found, complete = maximal.maximal_sets(sets, sets.transposed(width), rivals, 0)
    assert complete and found.tolist() == [i for i in family if not any(family[i] < other for other in family.values())]


def test_when_counting_takes_long_the_best_supported_are_still_given(monkeypatch):
    selector = selector_of(Context.from_array(np.random.default_rng(0).random((20, 40)) < 0.5))
    whole = selector.selection(1)
    monkeypatch.setattr(maximal, "USUAL_STEPS", 0)
    cut = selector.selection(1, limit=5)
    assert (cut["children"], cut["totals"]["children"]) == (whole["children"][:5], None)
    assert selector.selection(1) == whole


@pytest.fixture
def pumps(examples):
    return selector_of(Context.from_file(examples / "pumps.csv", scale="auto", decisions="failed"), decisions="failed")


def test_a_decision_is_a_target_and_no_facet(pumps):
    found, table = pumps.selection("water=salty", target="failed=yes"), pumps.problem.table
    assert found["target_support"] == len(table.extent(["water=salty", "failed=yes"]))
    assert found["target_total"] == len(table.extent("failed=yes"))
    assert {facet["column"] for facet in found["facets"]} == {"site", "years", "filter", "noisy", "maker"}
    assert [(facet["column"], facet["value"]) for facet in found["chosen"]] == [("water", "salty")]
    with pytest.raises(OptionError, match="Make it the target"):
        pumps.selection("failed=yes")


def test_limits_keep_the_best_supported_and_the_totals_count_all(pumps):
    whole, cut = pumps.selection(), pumps.selection(limit=2, facet_limit=3)
    assert (cut["children"], cut["facets"], cut["totals"]) == (
        whole["children"][:2],
        whole["facets"][:3],
        whole["totals"],
    )
    assert {facet["attribute"] for facet in pumps.selection(search="WATER")["facets"]} == {"water=salty", "water=fresh"}


def test_long_intents_end_a_list_early(monkeypatch):
    monkeypatch.setattr(selection, "MOST_NAMES", 100)
    found = selector_of(Context.from_array(np.eye(40, dtype=bool))).selection([1, 2])
    assert (len(found["parents"]), found["totals"]["parents"]) == (3, 40)


def test_objects_are_searched_and_then_paged(pumps):
    total, rows = pumps.objects(search="P1", skip=2, limit=3)
    assert (total, [row["object"] for row in rows]) == (10, ["p12", "p13", "p14"])


def test_a_name_is_found_whatever_its_case_and_accents_and_the_exact_one_is_first():
    selector = selector_of(Context.from_dict({"Grün": ["GRUN", "grun", "hellgrün"], "x": []}), kind="object-three-way")
    found = selector.find("grun")
    assert [row["attribute"] for row in found["attributes"]] == ["grun", "GRUN", "hellgrün"]
    assert found["objects"] == [{"object": "Grün"}]
    negation = {"attribute": "hellgrün", "negated": True, "decision": False, "support": 1}
    assert selector.find("¬hell")["attributes"] == selector.find("not hell")["attributes"] == [negation]


@pytest.mark.parametrize("asked", [{"without": "noisy"}, {"attributes": "noisy", "object": "p01"}, {"negative": True}])
def test_what_has_no_meaning_is_refused(pumps, asked):
    with pytest.raises(OptionError):
        pumps.objects(**asked)


def test_a_threshold_that_a_tighter_one_implies_is_no_finding(pumps):
    found = pumps.selection("years>=10")
    assert {"years>=4", "years>=8"} < set(found["intent"])
    assert found["implied"] == [name for name in found["intent"] if not name.startswith("years")]
    assert ["years>=8"] in [parent["loosens_to"] for parent in found["parents"]]
    for row in pumps.objects("years>=10", tightest=True)[1]:
        assert [name for name in row["attributes"] if name.startswith("years")] == ["years>=10"]


@pytest.mark.parametrize("kind", ["classic", "object-three-way"])
def test_the_tightest_thresholds_of_each_direction_select_the_same_concept(tmp_path, kind):
    (file := tmp_path / "sizes.csv").write_text("name,n\n" + "".join(f"g{n},{n}\n" for n in range(1, 6)))
    selector = selector_of(table := Context.from_file(file, scale="n=interordinal"), kind=kind)
    for name in table.objects:
        found = selector.selection(object=name)
        had, lacked = (list(side) for side in key(found, "implied"))
        for facet in found["chosen"]:
            (lacked if facet.get("negated") else had).append(facet["attribute"])
        assert all(len({name[:3] for name in side}) == len(side) for side in (had, lacked))
        assert key(selector.selection(had)) == key(found)
        assert not lacked or key(selector.selection(without=lacked)) == key(found)


def test_a_condition_that_is_not_known_is_refused(pumps):
    with pytest.raises(NotFoundError, match='Did you mean "years<'):
        pumps.objects(conditions="years<5")

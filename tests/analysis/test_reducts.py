import json
import logging
import re

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fcagraph.analysis.reducts import granular_matrix, reducts, significance, similarity
from fcagraph.core.errors import NotFoundError, OptionError
from fcagraph.model import column_order
from fcagraph.model.context import Context

tables = st.booleans().flatmap(oracle.contexts)


def columns_of(context):
    return dict(zip(context.attributes, map(tuple, context.to_array().T.astype(float).tolist()), strict=True))


def meet(columns, height):
    return tuple(min(degrees) for degrees in zip([1] * height, *columns, strict=True))


def best_from(columns, target):
    """The minimum of the columns at or above a target."""
    return meet([c for c in columns if all(x >= y for x, y in zip(c, target, strict=True))], len(target))


def irreducible(columns):
    return {column for column in set(columns) if best_from(set(columns) - {column}, column) != column}


def minimal(sets):
    return {found for found in sets if not any(other < found for other in sets)}


def assert_lists(found, expected):
    assert (sorted(map(sorted, found.names)), found.complete) == (sorted(map(sorted, expected)), True)
    for name, role in zip(found.context.attributes, found.roles, strict=True):
        holding = sum(name in reduct for reduct in expected)
        condition = "core" if holding == len(expected) else "optional" if holding else "redundant"
        assert role == ("decision" if name in found.decisions else condition)


@st.composite
def decision_tables(draw):
    """Tables whose decisions are often minima of conditions, so that there is something to reduce."""
    conditions = draw(tables.filter(lambda context: context.attributes))
    cells = conditions.to_array().astype(float)
    picks = st.lists(st.integers(0, cells.shape[1] - 1), min_size=1, max_size=6)
    decided = [cells[:, pick].min(axis=1) for pick in draw(st.lists(picks, min_size=1, max_size=3))]
    if len(cells) and draw(st.booleans()):
        decided[0][draw(st.integers(0, len(cells) - 1))] = draw(st.sampled_from([0, 1]))
    names = [f"d{i}" for i in range(len(decided))]
    return Context.from_array(np.column_stack([*decided, cells]), None, [*names, *conditions.attributes]), names


@pytest.mark.parametrize("name", ["blogger", "four", "fuzzy", "fuzzy-decision", "letters", "patients", "students"])
def test_the_papers_reducts_come_out_right_and_in_order(examples, name):
    expected = json.loads((examples / f"{name}.expected.json").read_text())
    found = reducts(Context.from_file(examples / f"{name}.csv"), expected.get("decisions", ()))
    assert (list(map(list, found.names)), found.complete, found.consistent) == (expected["reducts"], True, True)


@given(tables)
def test_reducts_are_the_minimal_sets_that_keep_every_extent(both_forms, context):
    columns, height = columns_of(context), len(context.objects)
    extent = {chosen: meet([columns[m] for m in chosen], height) for chosen in oracle.subsets(columns)}
    keeping = [s for s in extent if {extent[part] for part in oracle.subsets(s)} == set(extent.values())]
    assert_lists(reducts(context), minimal(keeping))


@pytest.mark.parametrize("kind", ["object-three-way", "attribute-three-way"])
@given(context=oracle.contexts(max_attributes=5), opposite=st.booleans())
def test_three_way_reducts_are_the_minimal_sets_that_keep_that_kinds_extents(kind, context, opposite):
    if opposite and context.attributes:
        context = Context.from_array(np.column_stack([context.to_array(), ~context.to_array()[:, 0]]))
    has = {m: frozenset(context.extent([m])) for m in context.attributes}
    everyone = frozenset(context.objects)

    def extents(chosen):
        found = {(everyone, everyone)}
        for yes, no in ((has[m], everyone - has[m]) for m in chosen):
            columns = [(yes, everyone), (no, everyone)] if kind == "object-three-way" else [(yes, no)]
            for x, y in columns:
                found |= {(x & a, y & b) for a, b in found}
        return found

    whole = extents(has)
    found = reducts(context, kind=kind)
    assert_lists(found, minimal([s for s in oracle.subsets(has) if extents(s) == whole]))
    assert similarity(context, found.names[0], kind=kind) == 1
    assert [name for name, loss in significance(context, kind=kind).items() if loss] == list(found.core)


def test_an_attribute_that_the_classic_lattice_can_spare_is_kept_for_a_three_way_one():
    context = Context.from_dict({1: ["a", "b", "c"], 2: ["a"], 3: ["b"], 4: []})
    assert reducts(context).names == (("a", "b"),)
    assert reducts(context, kind="attribute-three-way").names == (("a", "b", "c"),)


@settings(max_examples=300)
@given(decision_tables())
def test_decision_reducts_are_the_minimal_sets_that_do_as_well_as_all_conditions(case):
    context, decisions = case
    columns = columns_of(context)
    decided = [columns.pop(name) for name in decisions]
    best = {s: [best_from([columns[m] for m in s], d) for d in decided] for s in oracle.subsets(columns)}
    targets = best[frozenset(columns)]
    found = reducts(context, decisions, kind="fuzzy")
    assert_lists(found, minimal([chosen for chosen in best if best[chosen] == targets]))
    assert found.consistent == (targets == decided)
    first = reducts(context, decisions, max_reducts=1, kind="fuzzy")
    assert (first.sets, first.roles, first.complete) == (found.sets[:1], found.roles, len(found.sets) == 1)


@settings(max_examples=200)
@given(decision_tables())
def test_the_first_decision_reduct_is_the_papers_greedy_one(case):
    context, decisions = case
    columns = columns_of(context)
    decided = [columns.pop(name) for name in decisions]
    targets = [best_from(columns.values(), column) for column in decided]

    def merit(chosen):
        made = [best_from([columns[m] for m in chosen], target) for target in targets]
        met = {target for target, column in zip(targets, made, strict=True) if target == column} & irreducible(targets)
        share = len(met) / len(irreducible(targets)) if irreducible(targets) else 1
        assert similarity(context, chosen, decisions, kind="fuzzy") == share
        return share, int(np.sum(np.array(made) == np.array(targets)))

    chosen = {m for m in columns if merit(set(columns) - {m})[0] < 1}
    while merit(chosen)[0] < 1:
        chosen.add(max((m for m in columns if m not in chosen), key=lambda m: merit(chosen | {m})))
    for m in sorted(chosen):
        if merit(chosen - {m})[0] == 1:
            chosen.remove(m)
    assert set(reducts(context, decisions, kind="fuzzy").names[0]) == chosen


@pytest.mark.parametrize("density", [0.003, 0.05, 0.7, 1])
@pytest.mark.parametrize("levels", [1, 4])
def test_larger_tables_agree_with_plain_numpy(monkeypatch, density, levels):
    monkeypatch.setattr(column_order, "_BATCH_PAIRS", 500)
    random = np.random.default_rng(3)
    cells = (random.random((400, 90)) < density) * random.integers(1, levels + 1, (400, 90)) / levels
    cells = np.hstack([cells, np.minimum(cells[:, :30], cells[:, 10:40]), np.maximum(cells[:, :30], cells[:, 50:80])])
    context = Context.from_array(cells)
    below = (cells[:, :, None] <= cells[:, None, :]).all(axis=0)
    assert np.array_equal(granular_matrix(context), below)
    reducible = [
        np.array_equal(cells[:, up].min(axis=1, initial=1), cells[:, a]) for a, up in enumerate(below & ~below.T)
    ]
    assert [role == "redundant" for role in reducts(context).roles] == reducible


def test_roles_are_exact_when_reducts_are_too_many_to_list():
    found = reducts(Context.from_array(np.hstack([np.eye(80), np.eye(80)[:, 1:], np.ones((80, 1))])), max_reducts=3)
    assert (len(set(found.sets)), found.complete) == (3, False)
    assert found.roles == ("core", *["optional"] * 158, "redundant")


@pytest.mark.parametrize("kind", ["fuzzy", "classic"])
def test_a_decision_reduct_may_have_more_members_than_python_has_frames(kind):
    lacking = ~np.eye(1101, 1100, dtype=bool)
    found = reducts(Context.from_array(np.column_stack([lacking.all(axis=1), lacking, lacking])), ["1"], 2, kind=kind)
    assert ([len(reduct) for reduct in found.sets], found.complete) == ([1100, 1100], False)


def test_similarity_and_significance_match_the_papers_example(examples):
    context = Context.from_file(examples / "fuzzy.csv")
    assert significance(context) == {"a1": 0.25, "a2": 0.25, "a3": 0, "a4": 0.25, "a5": 0}
    assert significance(context, ["a3"]) == {"a1": 0.25, "a2": 0.25, "a3": 0.25, "a4": 0.25, "a5": 0}
    assert [similarity(context, chosen) for chosen in ([], ["a3", "a5"], ["a1", "a2", "a3", "a4"])] == [0, 0.25, 1]


@pytest.mark.parametrize(
    ("rows", "proof"),
    [
        ({"oak": ["tall", "sheds"], "pine": ["tall"]}, 'object "pine" lacks decision "sheds"'),
        ({"oak": {"tall": 0.8, "sheds": 0.5}}, 'object "oak" has decision "sheds" to degree 0.5, .* give 0.8'),
    ],
)
def test_an_inconsistent_table_is_noted_with_a_decision_and_an_object(caplog, rows, proof):
    with caplog.at_level(logging.INFO, "fcagraph.notes"):
        assert not reducts(Context.from_dict(rows), "sheds", kind="fuzzy").consistent
    assert re.search(proof, caplog.text)


def test_wrong_calls_are_refused():
    context = Context.from_dict({"oak": ["tall", "sheds"]})
    with pytest.raises(NotFoundError, match='Did you mean "sheds"'):
        reducts(context, ["shed"])
    with pytest.raises(OptionError, match="max_reducts="):
        reducts(context, max_reducts=0)


@pytest.mark.parametrize(
    ("name", "decision"),
    [
        ("australian", -1),
        ("breast-cancer-wisconsin", -1),
        ("dermatology", -1),
        ("heart", -1),
        ("iris", -1),
        ("wine", 0),
    ],
)
def test_decision_reducts_of_uci_tables_do_as_well_as_all_conditions(datasets, name, decision):
    lines = [line.split(",") for line in (datasets / f"data/{name}.data").read_text().split() if "?" not in line]
    if name == "iris":
        lines = [[*line[:-1], ["Iris-setosa", "Iris-versicolor", "Iris-virginica"].index(line[-1])] for line in lines]
    cells = np.array(lines, float)
    cells = ((cells - cells.min(axis=0)) / np.ptp(cells, axis=0)).round(1)
    # No condition lies above the class itself, so a second decision is made that some of them do reproduce.
    context = Context.from_array(np.column_stack([cells[:, 1:4].min(axis=1), cells]))
    decisions = ["1", context.attributes[1:][decision]]
    columns = columns_of(context)
    decided = [columns.pop(name) for name in decisions]

    def best(chosen):
        return [best_from([columns[m] for m in chosen], column) for column in decided]

    found = reducts(context, decisions, kind="fuzzy")
    assert found.complete and not found.consistent
    for reduct in found.names:
        assert best(reduct) == best(columns) and all(best(set(reduct) - {m}) != best(columns) for m in reduct)


def test_decision_reducts_are_listed_where_a_blind_search_meets_long_dead_ends():
    lacking = np.random.default_rng(0).random((5000, 100)) < 0.1
    found = reducts(Context.from_array(np.hstack([np.zeros((5000, 1)), ~lacking])), ["1"], kind="fuzzy")
    assert (len(set(found.sets)), found.complete) == (100, False)
    for reduct in found.sets:
        hits = lacking[:, np.array(reduct) - 1]
        assert np.array_equal(hits.any(axis=1), lacking.any(axis=1))
        assert hits[hits.sum(axis=1) == 1].any(axis=0).all()

"""Rough-set reducts of crisp tables, against the positive region of every set of columns."""

import logging
from collections import Counter
from dataclasses import replace

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fcagraph.analysis import hitting_sets
from fcagraph.analysis.reducts import column_roles, discernibility, reducts, significance, similarity
from fcagraph.model.context import Context


def nominal(cells, unused=0):
    """A context with an attribute for each value from 0 up. A value of -1 is missing. The last column is "class"."""
    names = [*(f"c{i}" for i in range(cells.shape[1] - 1)), "class"]
    values = [range(column.max(initial=0) + 1 + unused) for column in cells.T]
    scales = [
        {"column": name, "method": "nominal", "values": list(map(str, own)), "attributes": [f"{name}={v}" for v in own]}
        for name, own in zip(names, values, strict=True)
    ]
    marks = np.column_stack([column == v for column, own in zip(cells.T, values, strict=True) for v in own])
    attributes = [name for scale in scales for name in scale["attributes"]]
    return replace(Context.from_array(marks, None, attributes), scales=tuple(scales))


def region(cells, columns):
    classes, keys = {}, list(map(tuple, cells[:, sorted(columns)].tolist()))
    for key, label in zip(keys, cells[:, -1].tolist(), strict=True):
        classes.setdefault(key, set()).add(label)
    return [len(classes[key]) == 1 for key in keys]


def all_reducts(cells):
    whole = region(cells, range(cells.shape[1] - 1))
    keeping = {s for s in oracle.subsets(range(cells.shape[1] - 1)) if region(cells, s) == whole}
    return {s for s in keeping if not any(s - {c} in keeping for c in s)}


def least_differences(cells):
    """Of the whole discernibility matrix."""
    labels = np.where(region(cells, range(cells.shape[1] - 1)), cells[:, -1], -2)
    differing = (cells[:, None, :-1] != cells[None, :, :-1])[labels[:, None] < labels]
    sets = np.unique(differing @ (1 << np.arange(differing.shape[1])))
    return [int(s) for s in sets if (sets & s == sets).sum() == 1]


def numbers(names):
    return frozenset(int(name[1:]) for name in names)


def column_roles_of(found):
    roles = {(name.split("=")[0], role) for name, role in zip(found.context.attributes, found.roles, strict=True)}
    assert len(dict(roles)) == len(roles) and dict(roles).pop("class") == "decision"
    return [dict(roles)[f"c{i}"] for i in range(len(roles) - 1)]


@st.composite
def tables(draw):
    """Values with gaps and repeats, whose class follows from a few columns, perhaps with noise."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    height, width = draw(st.sampled_from([0, 1, 2, 5, 12, 40])), draw(st.integers(0, 7))
    cells = random.integers(-draw(st.integers(0, 1)), draw(st.integers(2, 4)), (height, width + 1))
    if width and draw(st.booleans()):
        cells[:, -1] = cells[:, random.integers(0, width, 2)].sum(axis=1) % 3
        cells[:, random.integers(width)] = cells[:, random.integers(width)] // draw(st.sampled_from([1, 2, 9]))
    return cells


@settings(max_examples=150)
@given(tables())
def test_reducts_are_the_minimal_sets_of_columns_with_the_whole_positive_region(both_forms, cells):
    context, expected, width = nominal(cells), all_reducts(cells), cells.shape[1] - 1
    found = reducts(context, "class")
    assert sorted(map(sorted, expected), key=lambda s: (len(s), s)) == [sorted(numbers(s)) for s in found.names]
    assert (found.complete, found.by_column, found.consistent) == (True, True, all(region(cells, range(width))))
    assert numbers(found.core) == frozenset.intersection(*expected)
    held = [sum(c in reduct for reduct in expected) for c in range(width)]
    assert column_roles_of(found) == ["core" if n == len(expected) else "optional" if n else "redundant" for n in held]
    for names, attributes in zip(found.names, found.sets, strict=True):
        assert attributes == tuple(m for m, name in enumerate(context.attributes) if name.split("=")[0] in names)
    first = reducts(context, "class", max_reducts=1)
    assert (len(first.names[0]), first.roles, first.complete) == (len(found.names[0]), found.roles, len(expected) == 1)


@settings(max_examples=100)
@given(tables(), st.integers(0, 6000))
def test_a_search_that_runs_out_of_steps_gives_true_reducts_and_the_same_roles(monkeypatch, cells, steps):
    whole = reducts(nominal(cells), "class")
    with monkeypatch.context() as patch:
        patch.setattr(hitting_sets, "SEARCH_STEPS", steps)
        patch.setattr(hitting_sets, "STEPS_PER_FIND", 0)
        found = reducts(nominal(cells), "class")
    assert found.sets and set(found.sets) <= set(whole.sets) and found.roles == whole.roles
    assert not found.complete or found.sets == whole.sets


def test_roles_are_exact_where_least_differences_are_hundreds():
    random = np.random.default_rng(1)
    values = random.integers(0, 4, (170, 14))
    values = np.vstack([values, values[:80]])
    hot = (values[:, :, None] == np.arange(4)).reshape(len(values), -1)
    twins = np.arange(len(values))[:, None] == 170 + np.arange(4)
    cells = np.column_stack([hot, twins, values.sum(axis=1) % 2]).astype(int)
    assert len(least := least_differences(cells)) > 500
    table = discernibility.DecisionTable(context := nominal(cells), context.attribute_numbers(["class=0", "class=1"]))
    search = column_roles.OptionalColumns(table, 0)
    assert search.settle() and len(search.least) > column_roles._WORTH_KNOWING and set(search.least) <= set(least)
    assert search.open == ~np.bitwise_or.reduce(least) & (1 << 60) - 1 == 15 << 56


@pytest.mark.parametrize("seed", range(24))
def test_roles_agree_with_the_whole_discernibility_matrix(monkeypatch, seed):
    monkeypatch.setattr(column_roles, "_BATCH_PAIRS", 50)
    monkeypatch.setattr(column_roles, "_NEAREST", 1 + seed)
    monkeypatch.setattr(column_roles, "_PAIRS_PER_OBJECT", [0, 2, 1000][seed % 3])
    monkeypatch.setattr(discernibility, "_SAMPLE_PAIRS", 4)
    random = np.random.default_rng(seed)
    cells = (random.random((150, 8, 3)) < random.random((8, 1))).sum(axis=2)
    rare, label = random.random((150, 4)) < 0.03, cells[:, :3].sum(axis=1) // 2 % 3
    cells = np.column_stack([cells, cells[:, :3] // (1 + seed % 2), cells[:, :2].sum(axis=1), rare, label])
    cells[: seed % 4, -1] = 0
    least = least_differences(cells)
    roles = [
        "core" if 1 << c in least else "optional" if any(s >> c & 1 for s in least) else "redundant" for c in range(16)
    ]
    assert column_roles_of(reducts(nominal(cells, seed), "class", max_reducts=1)) == roles


@given(tables())
def test_similarity_is_the_share_of_the_positive_region_that_is_kept(cells):
    context, columns = nominal(cells), set(range(cells.shape[1] - 1))

    def share(chosen):
        return sum(region(cells, chosen)) / total if (total := sum(region(cells, columns))) else 1

    assert similarity(context, [f"c{c}" for c in columns if c % 2], "class") == share({c for c in columns if c % 2})
    assert significance(context, None, "class") == {f"c{c}": 1 - share(columns - {c}) for c in columns}


def test_a_decision_that_is_no_conjunction_keeps_the_columns_that_make_it():
    rows = [[f, r, t, f or r] for f in (0, 1) for r in (0, 1) for t in (0, 1)]
    context = Context.from_array(rows, None, ["fever", "rash", "tall", "sick"])
    found = reducts(context, ["sick"])
    assert (found.roles, found.consistent) == (("core", "core", "redundant", "decision"), True)
    assert found.to_arrow().to_pylist() == [{"reduct": 1, "members": ["fever", "rash"]}]
    assert reducts(context, ["sick"], kind="object-three-way").sets == found.sets
    assert reducts(context, ["sick"], kind="fuzzy").names == ((),)


def test_the_other_values_of_a_decisions_column_are_no_conditions():
    assert reducts(nominal(np.array([[0, 0], [1, 1], [2, 1]])), "class=1").names == (("c0",),)


def test_an_inconsistent_table_is_noted_with_two_objects(caplog):
    with caplog.at_level(logging.INFO, "fcagraph.notes"):
        reducts(Context.from_dict({"oak": ["tall", "sheds"], "yew": [], "pine": ["tall"]}), "sheds")
    assert 'objects "oak" and "pine" agree on every condition' in caplog.text and "1 of 3" in caplog.text


def test_the_shortest_reduct_is_found_among_many_columns_that_each_tell_nothing():
    cells = np.random.default_rng(0).integers(0, 2, (200, 121))
    cells[:, -1] = cells[:, 17] ^ cells[:, 83]
    assert reducts(nominal(cells), "class", max_reducts=1).names == (("c17", "c83"),)


def test_a_wide_table_ends_with_true_reducts_and_says_that_shorter_ones_may_exist(monkeypatch, caplog):
    monkeypatch.setattr(hitting_sets, "SEARCH_STEPS", 200_000)
    cells = np.random.default_rng(0).integers(0, 2, (300, 201))
    with caplog.at_level(logging.INFO, "fcagraph.notes"):
        found = reducts(nominal(cells), "class", max_reducts=10)
    assert (len(set(found.sets)), found.complete, set(column_roles_of(found))) == (10, False, {"optional"})
    assert "Shorter ones than those listed may exist" in caplog.text
    for reduct in map(numbers, found.names):
        assert all(region(cells, reduct)) and not any(all(region(cells, reduct - {c})) for c in reduct)


def test_a_role_that_the_steps_did_not_settle_is_not_guessed(monkeypatch, caplog):
    monkeypatch.setattr(column_roles, "ROLE_STEPS", 0)
    cells = np.array([[0, 0, 0, 0, 0], [1, 1, 1, 0, 1], [1, 1, 1, 1, 1]])
    assert column_roles_of(reducts(nominal(cells), "class", max_reducts=1))[3] == "unsettled"
    assert "bound of work" in caplog.text


@pytest.mark.parametrize(
    ("name", "decision", "sizes"),
    [("agaricus-lepiota", "1", {4: 13, 5: 150, 6: 77, 7: 40, 8: 12}), ("tic-tac-toe", "10", {8: 9})],
)
def test_the_known_counts_of_public_tables_come_out(datasets, name, decision, sizes):
    context = Context.from_file(datasets / f"data/{name}.data", scale="nominal", header=False, objects="none")
    found = reducts(context, decision, max_reducts=1000)
    assert (Counter(map(len, found.names)), found.complete) == (sizes, True)
    first = reducts(context, decision)
    assert (list(map(len, first.names)), first.roles) == (list(map(len, found.names))[:100], found.roles)


@pytest.mark.slow
def test_roles_are_settled_on_a_public_table_whose_values_are_each_a_column(datasets):
    found = reducts(Context.from_file(datasets / "data/mushroom.dat"), ["1", "2"])
    assert Counter(found.roles) == {"decision": 2, "optional": 110, "redundant": 7}

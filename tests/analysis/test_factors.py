import gzip
from itertools import pairwise

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fcagraph.analysis.factors import crosses, exact, factors, greedy
from fcagraph.core.errors import LimitError, NotFoundError, OptionError
from fcagraph.model.context import Context


def cells_of(context, kind="classic"):
    has = context.to_array()
    return has if kind == "classic" else np.hstack([has, ~has])


def rectangles(cells):
    """The crosses of each concept that has some, as the bits of a number."""
    extents = {tuple(cells[:, list(some)].all(axis=1)) for some in oracle.subsets(range(cells.shape[1]))}
    boxes = (np.outer(extent, cells[np.array(extent, bool)].all(axis=0)) for extent in extents)
    return {sum(1 << int(i) for i in np.flatnonzero(box)) for box in boxes} - {0}


def fewest(cells, percent=100):
    boxes, unions, count = rectangles(cells), {0}, 0
    while 100 * max(union.bit_count() for union in unions) < percent * cells.sum():
        unions, count = {union | box for union in unions for box in boxes}, count + 1
    return count


def check(found, cells, percent=100):
    """The factors are concepts, cover enough and no more, come best first, and each object has just those it needs."""
    intents = found.intents.to_matrix(cells.shape[1])
    extents = [cells[:, intent].all(axis=1) for intent in intents]
    assert all((cells[extent].all(axis=0) == intent).all() for extent, intent in zip(extents, intents, strict=True))
    assert found.supports.tolist() == [extent.sum() for extent in extents]
    boxes, covered = [np.outer(*pair) for pair in zip(extents, intents, strict=True)], np.zeros_like(cells)
    for place, box in enumerate(boxes):
        assert 100 * covered.sum() < percent * cells.sum()
        assert (box & ~covered).sum() == max((later & ~covered).sum() for later in boxes[place:]) > 0
        covered |= box
        assert found.covered[place] == covered.sum() / cells.sum()
    assert 100 * covered.sum() >= percent * cells.sum()
    for row, needed in zip(covered, found.needed, strict=True):
        assert (intents[needed].any(axis=0) == row).all()
        assert all((intents[[f for f in needed if f != one]].any(axis=0) != row).any() for one in needed)


@settings(max_examples=120)
@given(oracle.contexts(max_objects=6, max_attributes=6), st.sampled_from([100, 100, 90, 60, 0]))
def test_the_factors_are_as_few_as_brute_force_finds(context, percent):
    found = factors(context, f"{percent}%")
    check(found, cells_of(context), percent)
    assert (len(found), found.fewest) == (fewest(cells_of(context), percent), True)


@settings(max_examples=40)
@given(oracle.contexts(max_objects=5, max_attributes=3))
def test_a_negation_counts_as_an_attribute(context):
    found, cells = factors(context, kind="object-three-way"), cells_of(context, "object-three-way")
    check(found, cells)
    assert (len(found), found.fewest) == (fewest(cells), True)


@pytest.mark.parametrize(("size", "count"), [(3, 3), (4, 4), (6, 4), (7, 5)])
def test_a_contranominal_scale_needs_as_many_factors_as_sperner_says(size, count):
    found = factors(Context.from_array(cells := ~np.eye(size, dtype=bool)))
    check(found, cells)
    assert (len(found), found.fewest) == (count, True)


@pytest.mark.parametrize("seed", range(25))
def test_the_cliques_that_are_left_to_solve_give_the_minimum(seed):
    cells = np.random.default_rng(seed).random((7, 6)) < 0.7
    assert len(factors(Context.from_array(cells))) == fewest(cells)


@pytest.mark.parametrize(
    ("module", "bound", "value"),
    [
        (exact, "MAX_CROSSES", 0),
        (exact, "MAX_STEPS", 30),
        (exact, "MAX_ENTRIES", 20),
        (exact, "MAX_NODE_ENTRIES", 0),
        (crosses, "_COMPARED_CROSSES", 12),
        (crosses, "_BATCH", 2),
        (greedy, "_NARROWING_STEPS", 0),
    ],
)
def test_when_the_work_runs_out_the_cover_and_its_bound_still_hold(monkeypatch, module, bound, value):
    monkeypatch.setattr(module, bound, value)
    for seed in range(12):
        cells, percent = np.random.default_rng(seed).random((7, 5)) < 0.7, (100, 100, 85)[seed % 3]
        found = factors(Context.from_array(cells), percent / 100)
        check(found, cells, percent)
        assert found.lower_bound <= fewest(cells, percent) <= len(found) <= 5


@given(oracle.contexts())
def test_the_essential_crosses_are_those_of_the_definition(context):
    merged = crosses.Crosses.of(context.rows, len(context.attributes))
    rows, columns = list(map(set, merged.rows)), list(map(set, merged.columns))
    assert merged.essential().tolist() == [
        not any(other < row and m in other for other in rows) and not any(c < columns[m] and g in c for c in columns)
        for g, row in enumerate(rows)
        for m in sorted(row)
    ]


def test_roles_that_were_planted_are_found_in_a_long_table(both_forms):
    chance = np.random.default_rng(0)
    roles = np.hstack([np.eye(12, dtype=bool), chance.random((12, 80)) < 0.15])
    cells = np.vstack([roles, (chance.random((300, 12)) < 0.2) @ roles])
    found = factors(Context.from_array(cells))
    check(found, cells)
    assert (len(found), found.fewest) == (12, True)


def test_factors_that_overlap_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(crosses, "MAX_AREA", 0)
    assert len(factors(Context.from_array(np.tri(90)))) == 90
    with pytest.raises(LimitError, match="overlap too much"):
        factors(Context.from_array(np.tri(100)))


def test_an_object_is_given_its_factors_by_name():
    staff = Context.from_dict({"ann": ["read"], "bob": ["pay", "audit"], "eve": ["read", "pay", "audit"], "joe": []})
    found = factors(staff)
    assert [[str(f) for f in found.of_object(name)] for name in ("eve", "joe")] == [["pay, audit", "read"], []]
    assert found.to_arrow().to_pylist()[1] == {
        "factor": 2,
        "intent": ["read"],
        "support": 2,
        "covered": 1,
        "fewest": True,
    }
    assert [str(factor) for factor in factors(staff, decisions="pay", ignore="read")] == ["audit"]
    with pytest.raises(NotFoundError, match='Did you mean "ann"'):
        found.of_object("anne")


@pytest.mark.parametrize("keywords", [{"coverage": 95}, {"coverage": "most"}, {"coverage": -1}, {"kind": "fuzzy"}])
def test_a_wrong_call_is_refused(keywords):
    with pytest.raises(OptionError, match=r"such as 0\.9 or 90%|no agreed notion of factors"):
        factors(Context.from_array([[1]]), **keywords)


@pytest.mark.parametrize(
    ("name", "essential", "count"),
    [
        ("healthcare", 17, 14),
        ("domino", 24, 20),
        ("emea", 40, 34),
        ("firewall1", 88, 64),
        ("firewall2", 11, 10),
        ("americas-large", 1395, 398),
    ],
)
def test_the_published_numbers_of_roles_are_found_and_proven(datasets, name, essential, count):
    users = {}
    for line in gzip.decompress((datasets / f"data/roles/{name}.txt.gz").read_bytes()).splitlines():
        users.setdefault(line.split()[0], []).append(line.split()[1])
    table = Context.from_dict(users)
    found = factors(table)
    assert crosses.Crosses.of(table.rows, len(table.attributes)).essential().sum() == essential
    assert (len(found), found.fewest) == (count, True)
    for row, needed in zip(table.rows, found.needed, strict=True):
        assert set(row) == set(found.intents.take(np.array(needed)).members.tolist())


@pytest.mark.parametrize("name", ["mushroom", "chess"])
def test_a_dense_table_gets_fewer_factors_than_it_has_attributes(datasets, name):
    table = Context.from_file(datasets / f"data/{name}.dat")
    found = factors(table)
    assert found.lower_bound <= len(found) < len(table.attributes)
    assert found.covered[-1] == 1 and all(a < b for a, b in pairwise(found.covered))


def test_a_hopeless_search_ends_early_with_the_answer_of_one_that_runs_out(monkeypatch):
    table, steps = Context.from_array(np.random.default_rng(0).random((100, 25)) < 0.5), []
    monkeypatch.setattr(exact, "MAX_STEPS", 600_000)
    neighbours = exact._CrossGraph.neighbours
    monkeypatch.setattr(exact._CrossGraph, "neighbours", lambda *given: steps.append(1) or neighbours(*given))
    early, spent = factors(table), len(steps)
    monkeypatch.setattr(exact, "_TRIAL", 1)
    assert early.to_arrow() == factors(table).to_arrow() and 2 * spent < len(steps) - spent

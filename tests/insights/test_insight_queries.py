from dataclasses import asdict

import numpy as np
import pytest

from fcagraph.analysis import stability
from fcagraph.analysis.factors import factors
from fcagraph.analysis.generators.minimal import generators
from fcagraph.analysis.implications import follows_from, implications
from fcagraph.analysis.implications.premises import premises
from fcagraph.analysis.rules import rules
from fcagraph.core.errors import NotFoundError, OptionError
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context
from fcagraph.store import insights, short_answers

NAMES = ["z", "it's", "$x", "乙", "a", "b", "copy of a", "never"]
CELLS = np.random.default_rng(5).random((14, 6)) < 0.55
CELLS[0] = False
TABLE = Context.from_array(np.column_stack([CELLS, CELLS[:, 4], np.zeros(14, bool)]), attributes=NAMES)

CONSTRAINTS = [
    {},
    {"min_support": 3, "decisions": ["z"]},
    {"require": "a | b", "max_layer": 1, "ignore": "乙 & b | never"},
]
CASES = [{"kind": kind} | given for kind in ("classic", "object-three-way") for given in CONSTRAINTS]


def rows(statements, kind, dropped=("?",)):
    dropped += ("negative_",) if kind == "classic" else ()
    return [
        {key: list(v) if isinstance(v, tuple) else v for key, v in asdict(item).items() if not key.startswith(dropped)}
        for item in statements
    ]


@pytest.mark.parametrize("options", CASES, ids=str)
def test_the_stored_queries_give_what_python_gives(db, options):
    graph, kind = db.load(TABLE, "t", implications=True, **options), options["kind"]
    basis_options = {key: value for key, value in options.items() if key not in ("require", "max_layer")}
    table = {key: value for key, value in basis_options.items() if key != "min_support"}
    lattice, basis, three_way = mine(TABLE, **options), implications(TABLE, **basis_options), kind != "classic"
    assert graph.query("implications") == rows(basis, kind) != []
    for negated in {False, three_way}:
        leading = rows(basis.leading_to("a", negated), kind, ("conclusion", "negative_conclusion"))
        assert graph.query("leads_to", attribute="a", negated=negated) == leading != []
    for had, lacked in [([], []), (["z", "a"], []), (["a"], ["b"]), ([], ["a", "z"]), (["a"], ["a"]), (NAMES[:6], [])]:
        if three_way or not lacked:
            assert insights.follows_from(graph, had, lacked) == follows_from(TABLE, had, lacked, **table)
    assert insights.rules(graph, 0, limit=1000, basis=True) == rows(rules(lattice, 0), kind)[:1000] != []
    for asked in [(0.5, 2), (0.25, 1, ["a"]), *([(0.5, 1, [], ["a"]), (0, 1, ["b"], ["$x"])] if three_way else [])]:
        assert insights.rules(graph, *asked, limit=7, basis=True) == rows(rules(lattice, *asked), kind)[:7]
    for by in ("stability", "support"):
        for size in (0, 1, 3):
            assert insights.top(graph, by, 999, min_size=size) == stability.top(lattice, by, 999, min_size=size)
    assert insights.rules(graph) == rows(rules(TABLE, **table), kind) != []
    assert short_answers.factors(graph) == factors(TABLE, **table).to_arrow().to_pylist() != []
    assert short_answers.generators(graph, "a") == generators(TABLE, "a", **table).to_arrow().to_pylist() != []
    assert insights.premises(graph, "a") == premises(TABLE, "a", **basis_options).to_arrow().to_pylist() != []
    for concept in lattice.layer(1)[:3]:
        row = concept.to_dict()
        shortest = graph.read(lambda snapshot, row=row: short_answers.stored_generator(snapshot, row))
        assert shortest == short_answers.table_generator(lattice.problem, row)
        assert shortest in short_answers.generators(graph, id=concept.id)


@pytest.mark.parametrize("shape", [(0, 0), (0, 2), (2, 0), (2, 2)])
def test_degenerate_tables_are_answered_alike(db, shape):
    table = Context.from_array(np.ones(shape))
    graph = db.load(table, "t", implications=True)
    assert insights.implications(graph) == rows(implications(table), "classic")
    assert insights.follows_from(graph) == follows_from(table)
    assert insights.rules(graph, 0) == insights.rules(graph, 0, basis=True) == []
    assert len(short_answers.factors(graph)) == (shape == (2, 2))
    assert short_answers.generators(graph) == [{"generator": []}]
    assert insights.top(graph) == stability.top(mine(table))


def test_what_follows_is_the_closure_under_the_basis():
    basis = list(implications(TABLE))
    for had in (["a"], ["z", "b"], ["$x", "乙", "it's"], ["never"]):
        closure = set(had)
        while more := {m for i in basis if set(i.premise) <= closure for m in i.conclusion} - closure:
            closure |= more
        found = follows_from(TABLE, had)
        assert {row["attribute"] for row in found} == closure - set(had)
        assert all(row["support"] == len(TABLE.extent(had)) for row in found)


def test_what_is_not_stored_is_computed_from_the_stored_table(db, monkeypatch):
    options = {"kind": "object-three-way", "ignore": "never"}
    plain, iceberg = (
        db.load(TABLE, "plain", **options),
        db.load(TABLE, "few", implications=True, min_support=4, **options),
    )
    whole = db.load(TABLE, "whole", implications=True, **options)
    assert insights.implications(plain) == insights.implications(iceberg, 0) == whole.query("implications")
    assert insights.implications(plain, "25%") == insights.implications(iceberg) == insights.implications(whole, 4)
    assert insights.leads_to(plain, "b", True) == insights.leads_to(whole, "b", True) != []
    assert insights.top(plain, exactly=True) == stability.top(mine(TABLE, **options), exactly=True)
    queried = insights.rules(plain, 0.6, then="b", basis=True)
    monkeypatch.setattr(insights, "QUERIED_RULES", 0)
    assert insights.rules(plain, 0.6, then="b", basis=True) == queried != []


@pytest.mark.parametrize("kind", ["fuzzy", "attribute-three-way"])
def test_other_kinds_have_deltas_but_no_rules_implications_or_stability(db, kind):
    table = Context.from_array(CELLS * (np.arange(6) % 2 + 1) / 2) if kind == "fuzzy" else TABLE
    graph = db.load(table, "t", kind=kind)
    found = insights.top(graph)
    assert found == stability.top(mine(table, kind=kind))
    assert {row["stability_max"] for row in found} == {None}
    for asking in (
        insights.implications,
        insights.follows_from,
        insights.rules,
        short_answers.factors,
        short_answers.generators,
        lambda g: insights.top(g, exactly=True),
    ):
        with pytest.raises(OptionError, match="no agreed notion"):
            asking(graph)


def test_an_aoc_poset_has_the_deltas_of_the_lattice_and_no_basis_of_rules(db):
    graph = db.load(TABLE, "t", aoc=True)
    whole = {tuple(row["intent"]): row["delta"] for row in stability.top(mine(TABLE), limit=999)}
    assert {tuple(row["intent"]): row["delta"] for row in insights.top(graph, limit=999)}.items() < whole.items()
    for asking in (lambda: insights.rules(graph, basis=True), lambda: insights.top(graph, exactly=True)):
        with pytest.raises(OptionError, match="aoc=True leaves out"):
            asking()


def test_a_graph_without_a_lattice_has_all_that_needs_only_the_table(db):
    graph = db.load(TABLE, "t", lattice=False)
    assert insights.implications(graph) == rows(implications(TABLE), "classic")
    assert insights.rules(graph) == rows(rules(TABLE), "classic")
    for asking in (lambda g: insights.rules(g, basis=True), insights.top, lambda g: insights.top(g, exactly=True)):
        with pytest.raises(NotFoundError, match=r"no-lattice|lattice=False"):
            asking(graph)
    with pytest.raises(NotFoundError, match="has no stored implications"):
        graph.query("leads_to", attribute="a")

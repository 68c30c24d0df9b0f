from dataclasses import asdict

import numpy as np
import pytest

from fcagraph.analysis import stability
from fcagraph.analysis.implications import follows_from, implications
from fcagraph.analysis.rules import rules
from fcagraph.core.errors import NotFoundError, OptionError
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context
from fcagraph.store import insights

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
    lattice, basis, three_way = mine(TABLE, **options), implications(TABLE, **options), kind != "classic"
    assert graph.query("implications") == rows(basis, kind) != []
    for negated in {False, three_way}:
        leading = rows(basis.leading_to("a", negated), kind, ("conclusion", "negative_conclusion"))
        assert graph.query("leads_to", attribute="a", negated=negated) == leading != []
    for had, lacked in [([], []), (["z", "a"], []), (["a"], ["b"]), ([], ["a", "z"]), (["a"], ["a"]), (NAMES[:6], [])]:
        if three_way or not lacked:
            assert insights.follows_from(graph, had, lacked) == follows_from(TABLE, had, lacked, **options)
    assert insights.rules(graph, 0, limit=1000) == rows(rules(lattice, 0), kind)[:1000] != []
    for asked in [(0.5, 2), (0.25, 1, ["a"]), *([(0.5, 1, [], ["a"]), (0, 1, ["b"], ["$x"])] if three_way else [])]:
        assert insights.rules(graph, *asked, limit=7) == rows(rules(lattice, *asked), kind)[:7]
    for by in ("stability", "support"):
        assert insights.top(graph, by, 999) == stability.top(lattice, by, 999)


@pytest.mark.parametrize("shape", [(0, 0), (0, 2), (2, 0), (2, 2)])
def test_degenerate_tables_are_answered_alike(db, shape):
    table = Context.from_array(np.ones(shape))
    graph = db.load(table, "t", implications=True)
    assert insights.implications(graph) == rows(implications(table), "classic")
    assert insights.follows_from(graph) == follows_from(table)
    assert insights.rules(graph, 0) == []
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
    queried = insights.rules(plain, 0.6, then="b")
    monkeypatch.setattr(insights, "QUERIED_RULES", 0)
    assert insights.rules(plain, 0.6, then="b") == queried != []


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
        lambda g: insights.top(g, exactly=True),
    ):
        with pytest.raises(OptionError, match="no agreed notion"):
            asking(graph)


def test_a_graph_without_a_lattice_has_implications_only(db):
    graph = db.load(TABLE, "t", lattice=False)
    assert insights.implications(graph) == rows(implications(TABLE), "classic")
    for asking in (insights.rules, insights.top, lambda g: insights.top(g, exactly=True)):
        with pytest.raises(NotFoundError, match="--no-lattice"):
            asking(graph)
    with pytest.raises(NotFoundError, match="Load it with --implications"):
        graph.query("leads_to", attribute="a")

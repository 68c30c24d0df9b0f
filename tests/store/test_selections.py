"""The stored queries that take names or two concepts, called as an application would: with no guard before them."""

import re
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
import oracle
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import fcagraph
from fcagraph import Context, Graph
from fcagraph.store.queries import queries, query


def direct(snapshot, name, **given):
    stored = query(name)
    parameters = stored.bind(given) | given | {"context": snapshot.head["name"]}
    columns, rows = snapshot.run(stored.text, parameters)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def key(row):
    return frozenset(row["intent"]), frozenset(row["negative_intent"] or ())


def keys(rows):
    assert len({key(row) for row in rows}) == len(rows)
    return set(map(key, rows))


class Thinned:
    """A graph with only some of its concepts, as an AOC-poset has, and with sparse ids in the reverse order."""

    def __init__(self, graph, kept):
        self.graph, self.head, self.kept = graph, graph.head, pa.array(kept, pa.int64())

    def batches(self, table):
        labels = dict(zip(["source", "target"], table.ends, strict=True)) if table.ends else {"id": table.label}
        for rows in self.graph.batches(table):
            for column, label in labels.items():
                if label == "Concept":
                    rows = rows.filter(pc.is_in(rows[column], self.kept))
                if label in ("Concept", "Object", "Attribute"):
                    ids = pc.subtract(900, pc.multiply(rows[column], 3))
                    rows = rows.set_column(rows.schema.get_field_index(column), column, ids)
            yield rows


def assert_selection_is_right(snapshot, table, attributes, kind, ids, had, lacked):
    fitting = {
        g: min([row[m] for m in had] + [1])
        for g, row in table.items()
        if all(row[m] for m in had) and not any(row[m] for m in lacked)
    }
    asked = {"attributes": had, "without": lacked}
    objects = direct(snapshot, "objects_with", **asked)
    assert sorted((row["object"], row["degree"]) for row in objects) == sorted(fitting.items())
    assert [row["id"] for row in objects] == sorted(row["id"] for row in objects)
    assert direct(snapshot, "objects_with", skip=1, limit=2, **asked) == objects[1:3]
    counts = sorted((-sum(table[g][m] > 0 for g in fitting), m) for m in attributes if m not in had)
    assert direct(snapshot, "facets", **asked) == [{"attribute": m, "support": -n} for n, m in counts if n]
    if kind == "object-three-way" or not lacked:
        closed = oracle.closure(table, attributes, kind, had, lacked)
        assert keys(direct(snapshot, "generated_concept", **asked)) == {closed} & ids.keys()
        if kind in ("classic", "object-three-way"):
            follows = {(row["attribute"], row["negated"]) for row in direct(snapshot, "follows_from", **asked)}
            assert follows == {(m, False) for m in closed[0] - {*had}} | {(m, True) for m in closed[1] - {*lacked}}


def assert_order_is_right(snapshot, table, attributes, kind, ids, a, b):
    meet = oracle.closure(table, attributes, kind, a[0] | b[0], a[1] | b[1])
    assert keys(direct(snapshot, "meet", a=ids[a], b=ids[b])) == {meet} & ids.keys()
    assert keys(direct(snapshot, "join", a=ids[a], b=ids[b])) == {(a[0] & b[0], a[1] & b[1])} & ids.keys()
    assert keys(direct(snapshot, "ancestors", id=ids[a])) == {c for c in ids if oracle.below(a, c)}
    assert keys(direct(snapshot, "descendants", id=ids[b])) == {c for c in ids if oracle.below(c, b)}


@pytest.mark.slow
@settings(max_examples=16, phases=[Phase.generate])
@given(oracle.problems(), st.randoms(use_true_random=True), st.booleans())
def test_selections_and_the_order_are_right_for_every_kind_constraint_and_subset(db, problem, chance, whole):
    context, case = problem
    graph = Graph.mine(context, **oracle.as_options(case))
    ids = {oracle.key_of(c): 900 - 3 * c.id for c in graph.lattice if whole or chance.random() < 0.6}
    known = (*oracle.blanked(oracle.table_of(context), context.attributes, case["ignore"] or []), case["kind"], ids)
    pairs = list(combinations_with_replacement(ids, 2))

    def ask(snapshot):
        for sizes in [(0, 0), (1, 0), (3, 0), (0, 2), (2, 1)] if known[1] else [(0, 0)]:
            assert_selection_is_right(snapshot, *known, *(chance.choices(known[1], k=size) for size in sizes))
        for pair in chance.sample(pairs, min(len(pairs), 4)):
            assert_order_is_right(snapshot, *known, *chance.sample(pair, 2))

    if "t" in db:  # Written over another, it would keep that one's ids.
        db.drop("t", force=True)  # Its captions start with other ids, and so look like a user's.
    db.save(Thinned(graph, [(900 - id) // 3 for id in ids.values()]), "t").read(ask)


@pytest.mark.parametrize(
    ("table", "kind"),
    [("four", "classic"), ("four", "object-three-way"), ("four", "attribute-three-way"), ("fuzzy", "fuzzy")],
)
def test_a_meet_or_join_that_is_left_out_is_never_answered_by_another_concept(db, examples, table, kind):
    context = Context.from_file(examples / f"{table}.csv")
    graph = Graph.mine(context, kind=kind)
    kept = list(graph.lattice)[1::2][-4:]
    ids = {oracle.key_of(c): 900 - 3 * c.id for c in kept}

    def ask(snapshot):
        for pair in combinations_with_replacement(ids, 2):
            assert_order_is_right(snapshot, oracle.table_of(context), context.attributes, kind, ids, *pair)

    db.save(Thinned(graph, [c.id for c in kept]), "t").read(ask)


VALUES = {"attribute": "hunts", "attributes": [], "object": "bat", "concept": 1, "integer": 1}


def needed(stored, values=VALUES):
    return {parameter.name: values[parameter.type] for parameter in stored.parameters if not parameter.default}


def test_a_repeated_name_changes_nothing_and_an_unknown_one_gives_no_rows(db, examples):
    def ask(snapshot):
        for stored in queries():
            given = needed(stored) | ({"min_confidence": 0.1} if stored.name == "rules" else {})
            for parameter in stored.parameters:

                def rows(value):
                    return direct(snapshot, stored.name, **given | {parameter.name: value})  # noqa: B023

                if parameter.type == "attributes":
                    assert rows(["eggs", "eggs"]) == rows(["eggs"]) != [], stored.name
                    assert rows(["egs"]) == rows(["eggs", "egs"]) == rows([""]) == [], stored.name
                elif parameter.type in ("attribute", "object", "concept"):
                    assert rows(10**6 if parameter.type == "concept" else "egs") == [], stored.name

    db.load(examples / "animals.csv", kind="object-three-way", implications=True).read(ask)


@pytest.mark.parametrize("kind", ["classic", "object-three-way"])
@pytest.mark.slow
def test_every_query_and_recipe_runs_on_intents_of_thousands_of_attributes(db, examples, kind):
    """The last attributes tell the concepts apart, so a query that read only the first 2,048 would be wrong."""
    animals = Context.from_file(examples / "animals.csv")
    rows = [animals.objects.index(name) for name in ("bat", "eagle", "otter")]
    cells = np.hstack([np.tile([[1], [1], [0]], 2100), animals.to_array()[rows]])
    attributes = [*map(str, range(2100)), *animals.attributes]
    context = Context.from_array(cells, ["bat", "eagle", "otter"], attributes)
    lattice = fcagraph.mine(context, kind=kind)
    ids, table = {oracle.key_of(c): c.id for c in lattice}, oracle.table_of(context)
    bat, eagle, otter = (oracle.key_of(lattice[int(id)]) for id in lattice.object_concepts)
    known = table, attributes, kind, ids

    def ask(snapshot):
        for pair in [(bat, eagle), (otter, bat), (max(ids, key=ids.get), otter)]:
            assert_order_is_right(snapshot, *known, *pair)
        assert_selection_is_right(snapshot, *known, [*attributes[:2100], "fur"], [])
        assert_selection_is_right(snapshot, *known, [], [*attributes[:2100], "eggs"])
        for stored in queries():
            for id in {ids[bat], len(ids) - 1} if "$id" in stored.text else [ids[bat]]:
                direct(snapshot, stored.name, **needed(stored, VALUES | {"concept": id}))

    stored = db.save(WithoutEdges(Graph.mine(context, kind=kind)), "wide")
    stored.read(ask)
    cookbook = (Path(__file__).parents[2] / "docs/cookbook.md").read_text("utf-8")
    for recipe in re.findall(r"```cypher\n(.*?)```", cookbook, re.DOTALL):
        stored.cypher(recipe)


class WithoutEdges:
    """So many equal attributes have two million edges, which only take time."""

    def __init__(self, graph):
        self.graph, self.head = graph, graph.head

    def batches(self, table):
        return (rows[:50] if "weight" in table.properties else rows for rows in self.graph.batches(table))

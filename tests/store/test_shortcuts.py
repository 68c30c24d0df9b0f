"""The shortcuts for large lattices, taken on small ones, against the stored queries' own texts."""

from contextlib import contextmanager
from itertools import combinations

import numpy as np
import oracle
import pytest
from hypothesis import given, settings

import fcagraph
from fcagraph import Context
from fcagraph.store import lookups, shortcuts
from fcagraph.store.queries import query


@contextmanager
def always_taken(share=100):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shortcuts, "LARGE", 1)
        patch.setattr(lookups, "SMALL_SHARE", share)
        yield


def assert_same_answers(stored, most=4):
    ids = [row["id"] for row in stored.cypher("MATCH (c:Concept {context: $context}) RETURN c.id AS id ORDER BY id")]
    names = stored.context().attributes
    asked = [
        (name, {"id": id}) for id in ids[:: len(ids) // most + 1] + ids[-1:] for name in ("ancestors", "descendants")
    ]
    asked += [("layer", {"k": k}) for k in range(len(stored.summary()["layers"]) + 1)]
    asked += [("generated_concept", {"attributes": some}) for some in [*combinations(names, 2), *names][-2 * most :]]
    if stored.summary()["kind"] == "object-three-way":
        asked += [("generated_concept", {"attributes": a, "without": b}) for a in names[:2] for b in names[-2:]]
    pairs = list(combinations(ids, 2))
    asked += [(name, {"a": a, "b": b}) for a, b in pairs[:: len(pairs) // most + 1] for name in ("meet", "join")]
    asked += [("top_concepts", {"by_support": size == 1, "limit": 2, "min_size": size}) for size in range(3)]

    def compare(snapshot):
        for name, parameters in asked:
            bound = query(name).bind(parameters)
            columns, rows = shortcuts.run_query(snapshot, query(name), bound)
            rows = list(rows)
            right_columns, right = snapshot.run(query(name).text, bound | {"context": stored.name})
            assert (list(columns), rows) == (right_columns, list(right)), (name, parameters)
            if name in ("layer", "ancestors", "descendants"):
                assert list(shortcuts.run_query(snapshot, query(name), bound, 2)[1]) == rows[:2]

    with always_taken():
        stored.read(compare)
    asked = [(name, parameters) for name, parameters in asked if name in ("generated_concept", "meet")]
    with always_taken(share=0):  # Then too many concepts have each support, and the digest must tell.
        stored.read(compare)


@pytest.mark.slow
@settings(max_examples=20)
@given(oracle.problems())
def test_a_shortcut_gives_the_stored_querys_answer_for_every_kind_and_constraint(db, problem):
    context, case = problem
    assert_same_answers(db.load(context, "t", replace=True, force=True, **oracle.as_options(case)))


@pytest.mark.parametrize("options", [{"min_support": 3, "factors": True}, {"aoc": True}, {"decisions": ["flies"]}])
def test_a_shortcut_gives_the_same_answer_after_a_change(db, examples, options):
    db.load(examples / "animals.csv", **options)
    assert_same_answers(db.update("animals", Context.from_dict({"bat": ["eggs", "fur"], "eel": ["swims"]})), most=12)


@pytest.mark.parametrize("kind", ["object-three-way", "attribute-three-way", "fuzzy"])
def test_a_shortcut_gives_the_same_answer_on_the_other_kinds(db, kind):
    degrees = np.random.default_rng(0).integers(-2, 4, (12, 5)).clip(0) / 3
    assert_same_answers(
        db.load(Context.from_array(degrees if kind == "fuzzy" else degrees > 0), "t", kind=kind), most=6
    )


def test_the_covers_are_followed_to_the_end_of_a_long_chain(db):
    chain = db.load(Context.from_array(np.tri(300, dtype=bool)), "t", topology=False)
    with always_taken():
        assert [row["id"] for row in chain.query("descendants", id=0)] == list(range(1, 300))


@pytest.mark.parametrize("stored", [True, False])
def test_the_first_concepts_of_a_layer_come_with_the_count_of_all(db, examples, stored):
    with db.load(examples / "animals.csv") if stored else fcagraph.open(examples / "animals.csv") as graph:
        for k, limit in [(2, 0), (2, 3), (2, 99), (9, 1)]:
            assert (graph.layer(k, limit), graph.layer(k, limit).total) == (graph.layer(k)[:limit], len(graph.layer(k)))


@pytest.mark.parametrize("stored", [True, False])
def test_the_first_edges_are_those_of_the_whole_topology(db, stored):
    rows = {f"g{g}": [f"m{m}" for m in range(40) if (g * m + g) % 7 < 2] for g in range(9)}
    graph = db.load(Context.from_dict(rows), "t", topology=stored)
    edges = graph.topology()
    assert {edge["kind"] for edge in edges} == {"contains", "equal", "overlaps"}
    for limit in (0, 1, 100, len(edges) - 1, len(edges) + 1):
        assert graph.topology(limit) == edges[:limit] and graph.topology(limit).total == len(edges)

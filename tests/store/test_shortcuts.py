"""The shortcuts for large lattices, taken on small ones, against the stored queries' own texts."""

from contextlib import contextmanager
from itertools import combinations

import oracle
import pytest
from hypothesis import given, settings

from fcagraph import Context
from fcagraph.store import shortcuts
from fcagraph.store.queries import query


@contextmanager
def always_taken():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shortcuts, "LARGE", 1)
        patch.setattr(shortcuts, "SMALL_SHARE", 1)
        yield


def assert_same_answers(stored, most=4):
    ids = [row["id"] for row in stored.cypher("MATCH (c:Concept {context: $context}) RETURN c.id AS id ORDER BY id")]
    names = stored.context().attributes
    asked = [
        (name, {"id": id}) for id in ids[:: len(ids) // most + 1] + ids[-1:] for name in ("ancestors", "descendants")
    ]
    asked += [("layer", {"k": k}) for k in range(len(stored.summary()["layers"]) + 1)]
    asked += [("generated_concept", {"attributes": some}) for some in [*combinations(names, 2), *names][-most:]]

    def compare(snapshot):
        for name, parameters in asked:
            bound = query(name).bind(parameters)
            columns, rows = shortcuts.run_query(snapshot, query(name), bound)
            rows = list(rows)
            right_columns, right = snapshot.run(query(name).text, bound | {"context": stored.name})
            assert (columns, rows) == (right_columns, list(right)), (name, parameters)

    with always_taken():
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


@pytest.mark.parametrize("stored", [True, False])
def test_the_first_edges_are_those_of_the_whole_topology(db, stored):
    rows = {f"g{g}": [f"m{m}" for m in range(40) if (g * m + g) % 7 < 2] for g in range(9)}
    graph = db.load(Context.from_dict(rows), "t", topology=stored)
    edges = graph.topology()
    assert {edge["kind"] for edge in edges} == {"contains", "equal", "overlaps"}
    for limit in (0, 1, 100, len(edges) - 1, len(edges) + 1):
        assert graph.topology(limit) == edges[:limit] and graph.topology(limit).total == len(edges)

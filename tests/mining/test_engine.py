import json

import numpy as np
import oracle
import pytest
from hypothesis import given, settings

from fcagraph import Context, Graph
from fcagraph.mining.engine import plan
from fcagraph.mining.mine import mine

pytestmark = pytest.mark.usefixtures("engine_alone")


@settings(max_examples=400)
@given(oracle.problems())
def test_every_kind_and_constraint_equals_the_definition(both_forms, problem):
    context, case = problem
    lattice = mine(context, **oracle.as_options(case))
    assert oracle.described(lattice) == oracle.lattice(context, **case)
    assert (np.diff(lattice.layers) >= 0).all()


def random_table(seed, objects, attributes, density):
    return Context.from_array(np.random.default_rng(seed).random((objects, attributes)) < density)


@pytest.mark.parametrize("options", [{}, {"max_layer": 2}, {"require": "1 | 2"}], ids=str)
@pytest.mark.parametrize("spread", [1, 4, 60])
def test_colliding_keys_never_change_the_answer(monkeypatch, options, spread):
    context, good, attempts = random_table(1, 14, 9, 0.5), plan.random_keys, []
    right = mine(context, **options)

    def poor_at_first(width, attempt):
        attempts.append(attempt)
        return good(width, attempt) % spread if attempt < 3 else good(width, attempt)

    monkeypatch.setattr(plan, "random_keys", poor_at_first)
    assert mine(context, **options) == right
    assert max(attempts) > 0


@given(oracle.problems())
def test_names_are_introduced_at_the_highest_and_lowest_concepts(problem):
    context, case = problem
    lattice = mine(context, **oracle.as_options(case))
    table = oracle.table_of(lattice.context)
    whole = oracle.lattice(context, **case | {"max_layer": None})[0]
    for name, id in zip(lattice.context.objects, lattice.object_concepts, strict=True):
        had = frozenset(m for m, degree in table[name].items() if degree == 1)
        own = had, frozenset(table[name].keys() - had if case["kind"] == "object-three-way" else ())
        assert [c.id for c in lattice if oracle.key_of(c) == own] == ([id] if id >= 0 else [])
    for name, ids in zip(lattice.context.attributes, lattice.column_concepts, strict=False):
        holders = [key for key in whole if name in key[0]]
        highest = [key for key in holders if not any(oracle.below(key, other) for other in holders)]
        assert ids == [c.id for c in lattice if oracle.key_of(c) in highest]


@given(oracle.problems())
def test_extents_equal_the_definition(problem):
    context, case = problem
    lattice = mine(context, **oracle.as_options(case))
    for concept in lattice:
        extent, lacking = oracle.extent_of(oracle.table_of(lattice.context), case["kind"], *oracle.key_of(concept))
        assert (concept.degrees, list(concept.negative_extent)) == (extent, lacking)
        assert lattice.concept(concept.intent, concept.negative_intent) == concept


@pytest.mark.parametrize("folder", ["public", "data"])
def test_public_tables_have_their_known_counts(datasets, folder):
    for key, expected in json.loads((datasets / folder / "expected.json").read_text()).items():
        file, _, support = key.partition(" --min-support ")
        summary = Graph.mine(Context.from_file(datasets / folder / file), min_support=support or 0).summary
        assert {name: summary[name] for name in expected} == expected, key


def test_the_top_of_a_billion_concepts_is_mined_alone(datasets):
    lattice = mine(Context.from_file(datasets / "data/chess.dat"), max_layer=3, max_concepts=3200)
    assert (len(lattice), len(lattice.covers)) == (3200, 9016)


def test_a_required_attribute_prunes_the_search():
    context = Context.from_array(~np.eye(60, dtype=bool))
    assert len(mine(context, require=" & ".join(map(str, range(5, 60))), max_concepts=32)) == 32


def test_to_networkx_has_an_edge_from_each_child_to_its_parent():
    graph = mine(Context.from_dict({"oak": ["tree"], "rose": []})).to_networkx()
    assert (list(graph.edges), graph.nodes[1]["intent"]) == ([(1, 0)], ["tree"])

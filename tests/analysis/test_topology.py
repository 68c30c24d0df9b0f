import json
import re
from itertools import combinations

import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fcagraph.analysis import topology as module
from fcagraph.analysis.topology import overlaps, topology
from fcagraph.core.errors import LimitError
from fcagraph.model.context import Context


def by_definition(context, min_support=0):
    columns = dict(zip(context.attributes, context.to_array().T.astype(float), strict=True))
    edges = []
    for (a, x), (b, y) in combinations(columns.items(), 2):
        weight, down, up = int(((x > 0) & (y > 0)).sum()), (x >= y).all(), (x <= y).all()
        if weight >= max(1, min_support):
            kind = "equal" if down and up else "contains" if down or up else "overlaps"
            edges.append((b, a, kind, weight) if up and not down else (a, b, kind, weight))
    top = [
        a for a, x in columns.items() if x.any() and not any((x <= y).all() and (x < y).any() for y in columns.values())
    ]
    return edges, tuple(top), [int((x > 0).sum()) for x in columns.values()]


def described(found):
    return list(found), found.top_attributes, found.supports.tolist()


@pytest.mark.parametrize("name", ["blogger", "four", "letters", "patients", "students"])
def test_the_papers_topologies_come_out_right(examples, name):
    expected = json.loads((examples / f"{name}.expected.json").read_text())["topology"]
    found = topology(Context.from_file(examples / f"{name}.csv"))
    assert list(found) == [(e["from"], e["to"], e["kind"], len(e["objects"])) for e in expected["edges"]]
    assert list(found.top_attributes) == expected["top_attributes"]


@given(st.booleans().flatmap(oracle.contexts), st.integers(0, 3))
def test_topology_follows_its_definition(both_forms, context, min_support):
    assert described(topology(context, min_support)) == by_definition(context, min_support)


@pytest.mark.parametrize(("density", "dense"), [(0.01, False), (0.4, True)])
@pytest.mark.parametrize("fuzzy", [False, True])
def test_sparse_and_dense_tables_are_right_across_words_and_batches(monkeypatch, density, dense, fuzzy):
    monkeypatch.setattr(overlaps, "_BATCH_PAIRS", 300)
    random = np.random.default_rng(1)
    cells = (random.random((300, 140)) < density) * (random.integers(1, 4, (300, 140)) / 3 if fuzzy else 1)
    cells[:, 100:] = np.minimum(cells[:, :40], np.maximum(cells[:, 20:60], cells[:, 1:41]))
    context = Context.from_array(cells)
    assert overlaps.Overlaps(context, 1).dense == dense
    for min_support in (0, 2):
        assert described(topology(context, min_support)) == by_definition(context, min_support)


def test_min_support_may_be_a_share(examples):
    context = Context.from_file(examples / "blogger.csv")
    assert list(topology(context, "25%")) == list(topology(context, 3)) != []


def test_the_arrow_table_has_a_row_for_each_edge(examples):
    found = topology(Context.from_file(examples / "letters.csv"))
    assert found.to_arrow().to_pylist() == [dict(zip(("from", "to", "kind", "weight"), e, strict=True)) for e in found]


def test_networkx_graph_has_every_attribute_and_directed_containment(examples):
    graph = topology(Context.from_file(examples / "letters.csv")).to_networkx()
    assert dict(graph.nodes(data=True))["f"] == {"support": 1, "top": False}
    assert (len(graph), len(graph.edges), graph.edges["c", "f"]) == (7, 14, {"kind": "contains", "weight": 1})


@pytest.mark.parametrize("cause", ["limit", "limit, too long to count", "memory"])
def test_too_many_edges_are_refused_with_a_support_that_fits(monkeypatch, cause):
    context = Context.from_array(np.random.default_rng(2).random((50, 1500)) < 0.5)
    limit = module.MAX_EDGES if cause == "memory" else 5000
    if cause == "memory":
        monkeypatch.setattr(module, "free_memory", lambda: 1_000_000)
    if "long" in cause:
        monkeypatch.setattr(module, "_RECOUNT_STEPS", 0)
    with pytest.raises(LimitError, match="memory" if cause == "memory" else "5,000 edges") as refusal:
        topology(context, max_edges=limit)
    support = int(re.search(r"min_support=(\d+)", str(refusal.value))[1])
    assert len(topology(context, support, limit)) <= limit
    if cause == "limit":
        assert len(topology(context, support - 1)) > limit


def test_retail_has_the_edges_of_its_sparse_product(datasets):
    import scipy.sparse

    context = Context.from_file(datasets / "data/retail.dat")
    table = scipy.sparse.csr_array((np.ones(context.crosses, np.int32), context.rows.members, context.rows.offsets))
    shared = scipy.sparse.triu(table.T @ table, 1).tocsr().sorted_indices()
    assert np.array_equal(topology(context).weights, shared.data)
    assert np.array_equal(topology(context, 20).weights, shared.data[shared.data >= 20])

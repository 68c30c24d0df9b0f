"""The stored queries that return nodes and relationships."""

import numpy as np
import pytest

from fcagraph import Context, mine, topology
from fcagraph.store.queries import queries

PICTURES = [query for query in queries() if query.name.startswith("graph_")]


@pytest.fixture
def animals(examples):
    return mine(Context.from_file(examples / "animals.csv"))


def covers_drawn(rows):
    return {row["concept"]["id"]: len(row["covers"]) for row in rows}


def covers_among(concepts):
    return {concept.id: len(set(concept.parents) & set(concepts)) for concept in concepts}


def test_each_picture_holds_what_it_promises(db, animals):
    graph = db.load(animals.context, "animals")
    db.load(animals.context, "twin")

    rows = graph.query("graph_lattice")
    assert covers_drawn(rows) == covers_among(list(animals))
    introduced = {row["object"]["id"]: row["concept"]["id"] for row in rows if row["object"]}
    assert introduced == dict(enumerate(animals.object_concepts))

    assert covers_drawn(graph.query("graph_layers", k=2)) == covers_among([c for c in animals if c.layer <= 2])

    for concept in animals:
        near = [row["neighbour"]["id"] for row in graph.query("graph_neighbourhood", id=concept.id)]
        assert sorted(near) == sorted(other.id for other in concept.parents + concept.children)

    edges = {
        (r["source"]["name"], r["target"]["name"], r["edge"]["weight"])
        for r in graph.query("graph_topology")
        if r["edge"]
    }
    assert edges == {(edge.source, edge.target, edge.weight) for edge in topology(animals.context)}

    assert [row["member"]["name"] for row in graph.query("graph_reduct", reduct=2)] == graph.reducts()[1]["members"]


def test_pictures_of_a_large_graph_stay_within_what_browser_draws(db):
    lattice = mine(Context.from_array(np.random.default_rng(0).random((40, 20)) < 0.4))
    graph = db.load(lattice.context, "large")
    for rows in (graph.query("graph_lattice"), graph.query("graph_layers", k=99)):
        assert covers_drawn(rows) == covers_among(list(lattice)[:300])
        assert len(rows) == 300 < len(lattice)
    weights = [row["edge"]["weight"] for row in graph.query("graph_topology") if row["edge"]]
    assert weights == sorted(topology(lattice.context).weights, reverse=True)[:100]


def nodes(rows):
    return {(value["label"], value["id"]) for row in rows for value in row.values() if "label" in (value or ())}


def test_no_picture_has_more_nodes_than_its_limit(db, animals):
    graph = db.load(animals.context, "animals")
    assert [len(nodes(graph.query(query.name, limit=4))) for query in PICTURES] == [4] * 5


def test_a_cut_topology_keeps_its_attributes(db, animals):
    graph, whole = db.load(animals.context, "animals"), topology(animals.context)
    for edges in (1, 3):
        rows = graph.query("graph_topology", edges=edges)
        assert {row["source"]["name"] for row in rows} == set(animals.context.attributes)
        assert [row["edge"]["weight"] for row in rows if row["edge"]] == sorted(whole.weights, reverse=True)[:edges]
    rows = graph.query("graph_topology", limit=3)
    shown = {row["source"]["name"]: row["source"]["support"] for row in rows}
    assert sorted(shown.values()) == sorted(whole.supports)[-3:]
    assert sum(bool(row["edge"]) for row in rows) == sum({edge.source, edge.target} <= set(shown) for edge in whole)


def test_the_top_is_found_by_layers_whatever_the_ids(neo4j, animals):
    with neo4j.connect() as db:
        graph = db.load(animals.context, "animals")
        neo4j.run("MATCH (c:Concept) SET c.id = 5000 - 7 * c.id")
        top = {5000 - 7 * id: count for id, count in covers_among([c for c in animals if c.layer <= 1]).items()}
        for name in ("graph_lattice", "graph_layers"):
            assert covers_drawn(graph.query(name, limit=len(top))) == top


def test_a_lone_concept_and_a_lone_attribute_are_still_drawn(db):
    graph = db.load(Context.from_dict({"g": ["m"]}), "lone")
    assert [len(graph.query(query.name)) for query in PICTURES] == [1] * 5

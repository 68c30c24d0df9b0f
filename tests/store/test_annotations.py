"""On Neo4j, what users put on our nodes outlives a change, or the change is refused."""

import pytest

from fcagraph import Context, LossError
from fcagraph.store.neo4j import patch, writer

TREES = {"oak": ["broadleaf", "sheds"], "pine": ["conifer"], "larch": ["conifer", "sheds"], "holly": ["broadleaf"]}
OAKS = "(n:Concept {intent: ['broadleaf', 'sheds']})"


@pytest.fixture(params=["in place", "one build", "a build in parts", "many annotations"])
def db(request, neo4j, monkeypatch):
    """A store with the graph "t", which is changed by each of the ways to write."""
    with neo4j.connect() as database:
        database.load(Context.from_dict(TREES), "t", implications=True)
        if request.param != "in place":
            monkeypatch.setattr(patch, "MOST_WEIGHT", -1)
        if request.param in ("a build in parts", "many annotations"):
            monkeypatch.setattr(writer, "_AT_ONCE", 0)
        if request.param == "many annotations":
            monkeypatch.setattr(writer, "_MOVED_AT_ONCE", 0)
        yield database


def test_survivors_keep_labels_properties_and_relationships(db, neo4j):
    neo4j.run(
        """MATCH (c:Concept {intent: ['conifer']}), (d:Concept {intent: ['broadleaf']}), (x:Context),
            (o:Object {name: 'pine'})-[h:HAS]->(a:Attribute)
        SET c:Role:`Odd ``Label`, c.owner = 'ann', c.`odd key` = [1, 2], x.remark = 'ours', x:Audited, h.since = 2020
        CREATE (m:Team {name: 'green'})-[:HAS {since: date('2020-01-01')}]->(a), (c)-[:LIKE {by: 0.5}]->(d),
            (c)-[:SELF]->(c), (o)-[:STANDS_FOR]->(m), (x)-[:FEATURES]->(c), (m)-[:WATCHES]->(x)"""
    )
    question = """MATCH (x:Audited {remark: 'ours'})-[:FEATURES]->(c:Role:`Odd ``Label`)-[l:LIKE]->(d),
        (c)-[:SELF]->(c),
        (m:Team)-[t:HAS]->(a)<-[h:HAS]-(o:Object {name: 'pine'})-[:STANDS_FOR]->(m)-[:WATCHES]->(x)
        RETURN c.id, c.owner, c.`odd key`,
            l.by, d.intent, toString(t.since), h.since, a.name, c.build = x.build"""
    before = neo4j.run(question)
    db.append("t", Context.from_dict({"yew": ["conifer", "berries"]}))
    db.remove("t", "oak")
    stored = db.load(Context.from_dict(dict(reversed(TREES.items())) | {"fir": ["sheds"]}), "t", replace=True)
    assert neo4j.run(question) == before and len(before) == 1
    assert stored.check() == [] and "remark" not in stored.summary()
    assert neo4j.run("MATCH (n) WHERE n.build IS NOT NULL RETURN count(DISTINCT n.build)") == [[1]]


@pytest.mark.parametrize(
    ("annotation", "named"),
    [
        (f"MATCH {OAKS} SET n:Role", "the label :Role"),
        ("MATCH (n:Object {name: 'oak'}) SET n.owner = 'ann'", "the property owner"),
        (f"MATCH {OAKS} CREATE (:Team)-[:LIKES]->(n)", "the relationship :LIKES"),
        (f"MATCH {OAKS} CREATE (:Concept {{id: 77}})-[:SUBCONCEPT_OF]->(n)", "the relationship :SUBCONCEPT_OF"),
        (f"MATCH {OAKS}-[r:SUBCONCEPT_OF]->() SET r.checked = true", "the property checked of :SUBCONCEPT_OF"),
        ("MATCH (:Attribute {name: 'broadleaf'})-[r:OVERLAPS]-() SET r.seen = 1", "the property seen of :OVERLAPS"),
        ("MATCH (n:Implication) SET n.approved = true", r"the property approved \(at Implication \d+"),
        (f"MATCH {OAKS} SET n.name = 'oaks'", "the property name"),
        ("MATCH (n:Attribute {name: 'conifer'}) SET n.value = 'high'", "the property value"),
        ("MATCH (n:Attribute) SET n.column = 3", r"the property column \(at Attribute \d and 2 more"),
    ],
    ids=range(10),
)
def test_what_would_be_destroyed_is_named_and_needs_force(db, neo4j, annotation, named):
    neo4j.run(annotation)
    for destroy in (lambda: db.remove("t", "oak"), lambda: db.drop("t")):
        with pytest.raises(LossError, match=named):
            destroy()
    assert [(row["state"], row["revision"]) for row in db.list()] == [("whole", 1)]
    assert db.remove("t", "oak", force=True).check() == []
    db.drop("t")


def test_a_users_relationship_in_the_place_of_one_of_ours_is_not_missed(db, neo4j):
    neo4j.run("MATCH (:Object {name: 'oak'})-[h:HAS]->(a {name: 'sheds'}) DELETE h CREATE (:Team)-[:HAS]->(a)")
    with pytest.raises(LossError, match=":HAS"):
        db.drop("t")


def test_a_users_unique_property_moves_with_its_node(neo4j, monkeypatch):
    neo4j.run("CREATE CONSTRAINT role_names FOR (r:Role) REQUIRE r.title IS UNIQUE")
    try:
        with neo4j.connect() as db:
            db.load(Context.from_dict(TREES), "t")
            neo4j.run("MATCH (c:Concept {intent: ['conifer']}) SET c:Role, c.title = 'evergreen'")
            monkeypatch.setattr(patch, "MOST_WEIGHT", -1)
            db.remove("t", "oak")
        assert neo4j.run("MATCH (r:Role) RETURN r.title, r.intent") == [["evergreen", ["conifer"]]]
    finally:
        neo4j.run("DROP CONSTRAINT role_names")


@pytest.mark.parametrize(
    "damage",
    [
        "MATCH (c:Concept {layer: 1}) SET c.intent = ['sheds'], c.depth = 7",
        "MATCH (c:Concept {layer: 1}) SET c.layer = 'one'",
        "MATCH (c:Concept {layer: 1}) SET c.digest = 'one'",
        "MATCH (c:Concept {layer: 1}) DETACH DELETE c",
        "MATCH (o:Object {name: 'oak'}) DETACH DELETE o",
        "MATCH ()-[r:SUBCONCEPT_OF]->() WITH r LIMIT 2 DELETE r",
    ],
    ids=range(6),
)
def test_replacing_a_graph_mends_it(neo4j, damage):
    with neo4j.connect() as db:
        db.load(Context.from_dict(TREES), "t")
        neo4j.run(damage)
        assert db["t"].check()
        assert db.load(Context.from_dict(TREES), "t", replace=True).check() == []
        assert db["t"].summary()["revision"] == 2

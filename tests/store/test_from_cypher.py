"""A table that is the result of a query on the user's own graph."""

import json

import pyarrow as pa
import pytest

import fcagraph
from fcagraph import Context, InputError, LossError, OptionError
from fcagraph.store.neo4j import patch
from fcagraph.store.query_table import table_of_rows

QUERY = """MATCH (u:User) OPTIONAL MATCH (u)-[:CAN]->(p:Permission)
RETURN u.name AS object, p.name AS attribute, u AS object_node, p AS attribute_node ORDER BY rand()"""
LINKS = "MATCH (n)-[:STANDS_FOR]->(m) RETURN n.name + '=' + m.name AS link ORDER BY link"
THEIRS = "MATCH (n:User|Permission) RETURN properties(n), labels(n), COUNT { (n)-[:CAN]-() } ORDER BY n.name"


@pytest.fixture
def db(neo4j):
    neo4j.run(
        """CREATE (ann:User {name: 'ann', age: 30}), (bob:User {name: 'bob', age: 50}), (:User {name: 'cy', age: 41}),
        (read:Permission {name: 'read'}), (pay:Permission {name: 'pay'}),
        (ann)-[:CAN {level: 1.0}]->(read), (bob)-[:CAN {level: 0.5}]->(read), (bob)-[:CAN {level: 1.0}]->(pay)"""
    )
    with neo4j.connect() as database:
        yield database


@pytest.mark.parametrize("weight", [patch.MOST_WEIGHT, -1], ids=["in place", "by a new build"])
def test_a_graph_follows_its_query_and_is_linked_to_the_users_nodes(db, neo4j, monkeypatch, weight):
    monkeypatch.setattr(patch, "MOST_WEIGHT", weight)
    stored = db.load(from_cypher=QUERY, name="roles")
    assert fcagraph.diff(stored, Context.from_dict({"ann": ["read"], "bob": ["read", "pay"], "cy": []})) == []
    assert neo4j.run(LINKS) == [[f"{name}={name}"] for name in ("ann", "bob", "cy", "pay", "read")]
    assert [db.refresh("roles").summary()["revision"] for _ in range(3)] == [1, 1, 1]
    neo4j.run(
        "MATCH (u:User {name: 'ann'}) DETACH DELETE u CREATE (:User {name: 'di'})-[:CAN]->(:Permission {name: 'hire'})"
    )
    neo4j.run("MATCH (u:User {name: 'cy'}) DETACH DELETE u CREATE (:User {name: 'cy'})")
    theirs = neo4j.run(THEIRS)
    assert db.refresh("roles").changes["objects"] == {"added": 1, "removed": 1, "changed": 0}
    assert neo4j.run(LINKS) == [[f"{name}={name}"] for name in ("bob", "cy", "di", "hire", "pay", "read")]
    assert db.remove("roles", "di").check() == []
    assert neo4j.run(LINKS) == [[f"{name}={name}"] for name in ("bob", "cy", "pay", "read")]
    db.drop("roles")
    assert (neo4j.run(THEIRS), neo4j.run(LINKS)) == (theirs, [])


def test_another_store_remembers_the_server_and_no_password(db, neo4j, cli):
    query = "MATCH (u:User)-[c:CAN]->(p) RETURN u.name AS object, p.name AS attribute, c.level AS degree"
    assert "--from-db" in cli("load", "--from-cypher", query, "--name", "levels", status=2).stderr
    cli("load", "--from-cypher", query, "--from-db", neo4j.bolt, "--name", "levels")
    neo4j.run("MATCH (:User {name: 'bob'})-[c:CAN]->({name: 'read'}) SET c.level = 0.25")
    summary = json.loads(cli("refresh", "levels", "--format", "json").stdout)
    assert (summary["kind"], summary["source"], summary["changes"]["objects"]["changed"]) == ("fuzzy", query, 1)
    assert neo4j.password not in cli("cypher", "levels", "MATCH (x:Context) RETURN x", "--format", "json").stdout


def test_a_copy_in_another_store_is_refreshed_from_the_first(db, neo4j, tmp_path):
    db.load(from_cypher=QUERY, name="roles")
    neo4j.run("CREATE (:User {name: 'di'})")
    with fcagraph.connect(tmp_path) as other:
        db.copy("roles", other)
        assert other.refresh("roles").changes["objects"]["added"] == 1


def test_a_row_for_each_object_is_scaled_like_a_file(db):
    query = "MATCH (u:User) RETURN u.name AS object, u.age AS age, [(u)-[:CAN]->(p) | p.name] AS can, u AS object_node"
    stored = db.load(
        from_cypher=f"{query} ORDER BY rand()", name="t", layout="table", scale=["auto", "age=ordinal:40.0"]
    )
    assert set(stored.context().intent(["bob"])) == {"age>=40", "can=read", "can=pay"}
    assert db.refresh("t").summary()["revision"] == 1
    with pytest.raises(fcagraph.InputError, match="AS object"):
        db.load(from_cypher="MATCH (u:User) RETURN u.age AS id, true AS is_user", name="numbered", layout="table")


@pytest.mark.parametrize(
    ("query", "error", "words"),
    [
        ("MATCH (u:User) SET u.seen = true RETURN u.name AS object, 'a' AS attribute", OptionError, "read"),
        ("MATCH (u:Usr) RETURN u.name AS object, 'a' AS attribute", LossError, "force=True"),
        ("MATCH (u:User) RETURN u.name, u.age", InputError, "AS object"),
        (
            "MATCH (u:User) RETURN 'all' AS object, 'a' AS attribute, u AS object_node",
            InputError,
            'two nodes named "all"',
        ),
    ],
    ids=range(4),
)
def test_a_wrong_query_stores_nothing(db, query, error, words):
    with pytest.raises(error, match=words):
        db.load(from_cypher=query, name="t")
    assert db.list() == []


def test_refresh_mends_a_graph_that_has_lost_an_object_and_copy_refuses_it(db, neo4j):
    db.load(from_cypher=QUERY, name="roles")
    neo4j.run("MATCH (o:Object {name: 'ann'}), (c:Concept {layer: 0}) SET c:Everyone DETACH DELETE o")
    with pytest.raises(fcagraph.DamagedError):
        db.copy("roles", db, "again")
    assert db.refresh("roles").check() == []
    assert neo4j.run("MATCH (c:Everyone) RETURN c.support") == [[3]]


def test_refresh_puts_back_a_concept_that_was_deleted(db, neo4j):
    db.load(from_cypher=QUERY, name="roles")
    neo4j.run("MATCH (c:Concept {layer: 1}) WITH c ORDER BY c.id LIMIT 1 DETACH DELETE c")
    assert db.refresh("roles").check() == []


@pytest.mark.parametrize("others", [0, 1_500, 3_000], ids=["few", "many", "all distinct"])
def test_a_querys_values_are_names_as_they_are(others, caplog):
    rows = {"ann": ["read"], "ann ": ["read ", "nan"], " bob": [" "], "nan": ["read"], "'=a": ["#REF!"]}
    rows |= {f"u{number}": [f"p{number}"] for number in range(others)} | {"Total": []}
    pairs = [{"object": name, "attribute": item} for name, items in rows.items() for item in items or [None]]
    lists = pa.table({"object": list(rows), "attribute": list(rows.values())})
    for table in pa.Table.from_pylist(pairs), lists:
        assert table_of_rows(table, {}, None)[0] == Context.from_dict(rows)
    assert '"ann", "ann "' in caplog.text
    marks = pa.table({"object": list(rows), "a": [True] * len(rows)})
    assert table_of_rows(marks, {"layout": "table"}, None)[0].objects == tuple(rows)
    baskets = table_of_rows(lists[:2], {"layout": "transactions"}, None)[0]
    assert baskets.objects == ("ann", "ann ") and baskets.attributes == ("read", "read ")


def test_names_that_differ_in_outer_spaces_are_two_objects_with_their_own_nodes(db, neo4j):
    neo4j.run("MATCH (p:Permission {name: 'pay'}) CREATE (:User {name: 'ann '})-[:CAN]->(p)")
    for query in QUERY, QUERY.replace(", u AS object_node, p AS attribute_node", ""):
        table = db.load(from_cypher=query, name="roles", replace=True).context()
        assert (table.intent(["ann"]), table.intent(["ann "])) == (("read",), ("pay",))
        assert (["ann =ann "] in neo4j.run(LINKS)) == (query == QUERY)
        assert not any(db.refresh("roles").changes["objects"].values())


def test_a_number_and_its_text_do_not_become_one_name_unnoticed(db, caplog):
    db.load(from_cypher="UNWIND [1, '2', 1] AS g RETURN g AS object, [3, 'a'] AS attribute", name="apart")
    assert "another type" not in caplog.text
    db.load(from_cypher="UNWIND [1, '1', 2] AS g RETURN g AS object, [true, 'true'] AS attribute", name="one")
    assert '"object" holds "1" both as text' in caplog.text and '"attribute" holds "true" both' in caplog.text


def test_a_folder_is_pointed_at_the_server_of_its_query_again(db, neo4j, cli, examples):
    fcagraph.write(db.load(from_cypher=QUERY, name="roles"), "roles")
    cli("load", "roles")
    assert "--from-db" in cli("refresh", "roles", status=2).stderr
    cli("refresh", "roles", "--from-db", neo4j.bolt)
    neo4j.run("CREATE (:User {name: 'di'})")
    assert json.loads(cli("refresh", "roles", "--format", "json").stdout)["changes"]["objects"]["added"] == 1
    cli("load", examples / "animals.csv")
    assert "no query" in cli("refresh", "animals", "--from-db", neo4j.bolt, status=2).stderr
    assert "either" in cli("refresh", "roles", examples / "animals.csv", "--from-db", neo4j.bolt, status=2).stderr

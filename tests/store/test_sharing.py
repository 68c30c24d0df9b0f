"""Several readers and writers at once, and a Neo4j database that holds users' own nodes."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fcagraph
from fcagraph import Context, LossError


def table(seed, objects, attributes):
    return Context.from_array(np.random.default_rng(seed).random((objects, attributes)) < 0.45)


SIZES = pytest.mark.parametrize("size", [(8, 6), (70, 18)], ids=["one transaction", "many transactions"])


@SIZES
def test_readers_get_the_old_answer_or_the_new_one(db, place, size):
    contexts = [table(seed, *size) for seed in (1, 2)]
    count = "MATCH (c:Concept {context: $context}) RETURN count(c) AS n"
    questions = [
        lambda g: sorted((row["intent"], row["support"], row["depth"]) for row in g.layer(2)),
        lambda g: g.concept(["1"]) | {"id": None},  # A concept that goes and comes back has a new id.
        lambda g: list(g.cypher(count)),
    ]
    right = [[ask(db.load(context, "t", replace=True)) for ask in questions] for context in contexts]
    done = threading.Event()

    def read(question):
        answers = 0
        with fcagraph.connect(place) as own:
            while not done.is_set():
                assert questions[question](own["t"]) in (right[0][question], right[1][question])
                answers += 1
        return answers

    with ThreadPoolExecutor(3) as pool:
        readers = [pool.submit(read, question) for question in range(3)]
        try:
            for turn in range(12 if size[0] < 10 else 4):
                db.load(contexts[turn % 2], "t", replace=True)
        finally:
            done.set()
        assert all(reader.result() for reader in readers)


def at_once(place, *jobs):
    def run(job):
        with fcagraph.connect(place) as own:
            job(own)

    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(run, jobs))


@SIZES
def test_writers_of_different_names_both_succeed(db, place, size):
    at_once(place, *(lambda own, name=name: own.load(table(1, *size), name) for name in "ab"))
    assert [db[name].check() for name in "ab"] == [[], []]


@SIZES
def test_writers_of_one_name_never_interleave(db, place, size):
    contexts = [table(seed, *size) for seed in range(3)]
    at_once(place, *(lambda own, context=context: own.load(context, "t", replace=True) for context in contexts))
    assert db["t"].context() in contexts
    assert db["t"].check() == []
    assert [row["state"] for row in db.list()] == ["whole"]


def test_appends_at_once_lose_no_rows(db, place):
    db.load(Context.from_dict({"first": ["a"]}), "t")
    at_once(place, *(lambda own, name=name: own.append("t", Context.from_dict({name: [name]})) for name in "wxyz"))
    assert sorted(db["t"].context().objects) == ["first", *"wxyz"]


@SIZES
def test_users_own_nodes_are_left_alone(neo4j, size):
    neo4j.run("""CREATE (:Context {context: 't', name: 'mine'})
        -[:TOP]->(:Concept {context: 't', id: 0, layer: 0, build: 'x'}),
        (:Context {context: 't'}), (:Object {context: 't', id: 1})-[:HAS]->(:Attribute {name: '1'})""")
    theirs = neo4j.run("MATCH (n) RETURN labels(n), properties(n), COUNT { (n)--() } ORDER BY elementId(n)")
    with neo4j.connect() as db:
        assert db.list() == []
        db.load(table(1, *size), "t")
        assert len(db.load(table(2, *size), "t", replace=True).layer(0)) == 1
        db.drop("t")
    assert neo4j.run("MATCH (n) RETURN labels(n), properties(n), COUNT { (n)--() } ORDER BY elementId(n)") == theirs


@SIZES
@pytest.mark.parametrize(
    "attach",
    [
        "MATCH (c:Concept {id: 1}) CREATE (:Note)-[:ABOUT]->(c)",
        "MATCH (x:Context) CREATE (x)-[:FROM]->(:Note)",
        "MATCH (o:Object {id: 0}) CREATE (:Note), (o)-[:HAS]->(o)",
    ],
)
def test_users_relationships_are_destroyed_only_by_force(neo4j, size, attach):
    with neo4j.connect() as db:
        db.load(table(1, *size), "t")
        neo4j.run(attach)
        before = neo4j.run("MATCH ()-[r]->() RETURN count(r)")
        with pytest.raises(LossError, match="force=True"):
            db.drop("t")
        assert neo4j.run("MATCH ()-[r]->() RETURN count(r)") == before
        db.drop("t", force=True)
    assert neo4j.run("MATCH (n) RETURN labels(n)") == [[["Note"]]]


@pytest.mark.slow
def test_intents_of_thousands_of_names_fit_a_small_heap(neo4j):
    cells = np.repeat(~np.eye(9, dtype=bool), 600, axis=1)
    context = Context.from_array(cells, attributes=[f"attribute number {m}" for m in range(5400)])
    graph = fcagraph.Graph.mine(context)
    # Its topology would have 14 million edges, and is not what is on trial here.
    vars(graph)["topology"] = fcagraph.topology(context, min_support=9)
    with neo4j.connect() as db:
        db.save(graph, "wide")
        assert [len(row["intent"]) for row in db.save(graph, "wide", replace=True).layer(8)] == [4800] * 9
        db.drop("wide")
    assert neo4j.run("MATCH (n) RETURN count(n)") == [[0]]


def test_the_first_two_writers_of_a_new_database_both_succeed(neo4j):
    neo4j.run("DROP CONSTRAINT fcagraph_lock IF EXISTS")
    for (index,) in neo4j.run("SHOW INDEXES YIELD name WHERE name STARTS WITH 'fcagraph' RETURN name"):
        neo4j.run(f"DROP INDEX {index}")
    at_once(neo4j.bolt, *(lambda own, name=name: own.load(table(1, 8, 6), name) for name in "ab"))
    assert neo4j.run("MATCH (x:Context) RETURN count(x)") == [[2]]

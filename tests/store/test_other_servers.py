"""A Neo4j that is not ours alone: behind a proxy, with other users, TLS, and constraints and indexes of its own."""

import logging
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest
from servers import Proxy, free_port, self_signed

import fcagraph
from fcagraph import Context, Graph, StoreError

SMALL = Context.from_dict({"g": ["a", "b"], "h": ["b", "c"]})
LARGE = Context.from_array(np.random.default_rng(1).random((70, 18)) < 0.45)


class Pausing:
    """A graph that does something of the test's choice half-way through being written."""

    def __init__(self, context, act):
        self.graph, self.act = Graph.mine(context), act

    def __getattr__(self, name):
        return getattr(self.graph, name)

    def batches(self, table):
        if table.label == "SUBCONCEPT_OF":
            self.act()
        return self.graph.batches(table)


@pytest.fixture
def notes(caplog):
    caplog.set_level(logging.INFO, "fcagraph.notes")
    return caplog


@contextmanager
def meanwhile(server, do, undo):
    server.run(do)
    try:
        yield
    finally:
        server.run(undo)


def user(server, name, password="CHANGE NOT REQUIRED"):
    return meanwhile(server, f"CREATE USER {name} SET PASSWORD '{server.password}' {password}", f"DROP USER {name}")


def test_the_lock_outlives_a_proxy_that_cuts_idle_connections(neo4j, monkeypatch):
    monkeypatch.setattr("fcagraph.store.neo4j.lock._HEARTBEAT_SECONDS", 0.1)
    with neo4j.connect() as db:
        db.load(SMALL, "warm-up")
    with Proxy(neo4j, idle=2) as proxy, fcagraph.connect(proxy.bolt) as db:
        db.save(Pausing(SMALL, lambda: time.sleep(2.5)), "t")
        assert db["t"].context() == SMALL


def test_a_lost_lock_is_called_that_and_changes_nothing(neo4j, monkeypatch):
    monkeypatch.setattr("fcagraph.store.neo4j.lock._HEARTBEAT_SECONDS", 0.05)
    with Proxy(neo4j) as proxy, fcagraph.connect(proxy.bolt) as db:
        db.load(SMALL, "t")
        was_cut = threading.Event()

        def cut_the_heartbeat():
            proxy.cuts = lambda message: b"RETURN 1" in message and not was_cut.set()
            assert was_cut.wait(30)
            time.sleep(0.2)
            proxy.cuts = lambda message: False

        with pytest.raises(StoreError, match='lock on "t" was lost'):
            db.save(Pausing(LARGE, cut_the_heartbeat), "t", replace=True)
        assert db["t"].context() == SMALL
        assert [row["state"] for row in db.list()] == ["whole"]


@pytest.mark.parametrize(("scheme", "name"), [("bolt", "colleague"), ("neo4j", "neo4j")])
def test_a_living_writer_is_seen_by_another_user_and_through_routing(neo4j, scheme, name):
    address = neo4j.bolt.replace("bolt", scheme)

    def look():
        with fcagraph.connect(address, username=name) as other:
            assert [row["state"] for row in other.list()] == ["being written"]

    with user(neo4j, "colleague"), fcagraph.connect(address) as db:
        assert db.save(Pausing(LARGE, look), "t").check() == []


def test_a_read_survives_a_cut_at_any_message(neo4j):
    with Proxy(neo4j) as proxy, fcagraph.connect(proxy.bolt) as db:
        stored, sent = db.load(SMALL, "t"), []

        def ask():
            return list(stored.layer(1)), list(stored.cypher("MATCH (o:Object) RETURN count(o)"))

        proxy.cuts = sent.append
        right = ask()
        for cut in range(len(sent)):
            messages = iter(range(10**6))
            proxy.cuts = lambda message, cut=cut, messages=messages: next(messages) == cut
            assert ask() == right


def test_only_another_writer_is_called_one(neo4j, notes):
    with Proxy(neo4j) as proxy, fcagraph.connect(proxy.bolt) as db:
        db.load(SMALL, "t")
        slow = iter([1.2, 1.2])
        proxy.cuts = lambda message: b"FcagraphLock" in message and time.sleep(next(slow, 0))
        db.load(SMALL, "u")
        assert "Waiting" not in notes.text

        second = threading.Thread(target=db.drop, args=["t"])
        with neo4j.connect() as other, other.store.writing("t"):
            second.start()
            while 'Waiting for another writer of "t"' not in notes.text:
                assert second.is_alive()
                time.sleep(0.05)
        second.join()
        assert list(db) == ["u"]


def refusal(address, **login):
    with pytest.raises(StoreError) as raised, fcagraph.connect(address, **login) as db:
        db.list()
    return str(raised.value)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_each_failure_to_connect_has_its_own_cure(neo4j, scheme, tmp_path, capfd):
    host = neo4j.bolt.removeprefix("bolt://")
    assert "Start it" in refusal(f"{scheme}://127.0.0.1:{free_port()}")
    assert "Start it" in refusal(f"{scheme}+s://127.0.0.1:{free_port()}")
    assert f"If the server has none, use {scheme}://{host}." in refusal(f"{scheme}+s://{host}")
    assert "Bolt port" in refusal(neo4j.http.replace("http", scheme))
    with Proxy(neo4j, certificate=self_signed(tmp_path)) as proxy:
        assert f"needs TLS, use {scheme}+s://{proxy.host}" in refusal(f"{scheme}://{proxy.host}")
        assert f"use {scheme}+ssc://{proxy.host}" in refusal(f"{scheme}+s://{proxy.host}")
        with fcagraph.connect(f"bolt+ssc://{proxy.host}") as db:
            assert db.list() == []
    assert "Check NEO4J_DATABASE" in refusal(f"{scheme}://{host}", database="other")
    with user(neo4j, "newcomer", "CHANGE REQUIRED"):
        assert "has to be changed" in refusal(f"{scheme}://{host}", username="newcomer")
        assert "refused the login" in refusal(f"{scheme}://{host}", username="newcomer", password="mistyped")
    assert capfd.readouterr().err == ""


def test_a_users_constraint_is_named_as_the_cause(neo4j):
    constraint = "CREATE CONSTRAINT theirs FOR (c:Concept) REQUIRE c.id IS UNIQUE"
    with meanwhile(neo4j, constraint, "DROP CONSTRAINT theirs"), neo4j.connect() as db:
        db.load(SMALL, "first")
        with pytest.raises(StoreError, match=r"`Concept`.*`id`.*A constraint of yours"):
            db.load(SMALL, "second")
        assert [row["name"] for row in db.list()] == ["first"]


def states(server):
    return dict(server.run("SHOW INDEXES YIELD name, state"))


def test_a_users_failed_index_stops_nothing(neo4j):
    neo4j.run("CREATE (:Page {text: $text})", text="x" * 20_000)
    neo4j.run("DROP INDEX fcagraph_concept_layer IF EXISTS")
    with meanwhile(neo4j, "CREATE INDEX theirs FOR (p:Page) ON p.text", "DROP INDEX theirs"), neo4j.connect() as db:
        while states(neo4j)["theirs"] != "FAILED":
            time.sleep(0.05)
        assert db.load(SMALL, "t").check() == []
        assert states(neo4j)["fcagraph_concept_layer"] == "ONLINE"


def test_a_users_index_on_the_same_properties_stands_in_for_ours(neo4j):
    neo4j.run("DROP INDEX fcagraph_concept_id IF EXISTS")
    index = "CREATE INDEX theirs FOR (c:Concept) ON (c.context, c.id)"
    with meanwhile(neo4j, index, "DROP INDEX theirs"), neo4j.connect() as db:
        assert db.load(SMALL, "t").check() == []


def test_a_failed_index_of_ours_lets_the_cause_be_dropped_and_is_then_built_again(neo4j, notes):
    with neo4j.connect() as db:
        db.load(SMALL, "imported")
        neo4j.run("DROP INDEX fcagraph_object_name")
        neo4j.run("MATCH (o:Object {id: 0}) SET o.name = $name", name="x" * 20_000)
        db.drop("imported")
        assert "cannot build the index fcagraph_object_name" in notes.text
        assert states(neo4j)["fcagraph_object_name"] == "FAILED"
        assert db.load(SMALL, "t").check() == []
        assert states(neo4j)["fcagraph_object_name"] == "ONLINE"


def test_a_users_node_that_fails_an_index_which_writes_need_is_named(neo4j):
    neo4j.run("DROP INDEX fcagraph_context IF EXISTS")
    neo4j.run("CREATE (:Context {context: $text})", text="x" * 20_000)
    with neo4j.connect() as db:
        with pytest.raises(StoreError, match=r"a :Context node has over 4,000 bytes in context"):
            db.load(SMALL, "t")
        neo4j.run("MATCH (x:Context) DELETE x")
        assert db.load(SMALL, "t").check() == []

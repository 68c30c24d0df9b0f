"""Killed writers, full disks, lost connections and restarts: a name holds the whole old graph or the new."""

import os
import random
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np
import pytest
import servers

import fcagraph
from fcagraph import Context, Graph, NotFoundError, StoreError
from fcagraph.formats import join, write_context
from fcagraph.store.neo4j import patch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals, fork servers and mounts")


@pytest.fixture(autouse=True)
def by_a_new_build(monkeypatch):
    """The tables here are small enough to be changed in place, which leaves nothing behind to test."""
    monkeypatch.setattr(patch, "MOST_WEIGHT", -1)


def table(seed, objects=70, first=0):
    cells = np.random.default_rng(seed).random((objects, 18)) < 0.45
    return Context.from_array(cells, [f"g{first + g}" for g in range(objects)])


OLD, NEW, MORE = table(1), table(2), table(3, objects=5, first=70)
OPERATIONS = {
    "load": (None, NEW),
    "replace": (OLD, NEW),
    "rebuild": (OLD, NEW),
    "remove": (OLD, OLD.without(objects=["g1", "g2"])),
    "append": (OLD, join(OLD, MORE)),
    "copy": (OLD, NEW),
    "drop": (OLD, None),
}
WRITER = """
import sys, fcagraph, fcagraph.store.neo4j.writer, fcagraph.store.neo4j.statements, fcagraph.store.embedded.builder
place, operation, scratch = sys.argv[1:]
db, new = fcagraph.connect(place), fcagraph.Context.from_file(scratch + "/new.cxt")
fcagraph.mine(new)
print(flush=True)
if operation == "rebuild":
    fcagraph.store.neo4j.patch.MOST_WEIGHT = -1
if operation in ("load", "replace", "rebuild"):
    db.load(new, "t", replace=True)
elif operation == "remove":
    db.remove("t", ["g1", "g2"])
elif operation == "append":
    db.append("t", scratch + "/more.cxt")
elif operation == "copy":
    fcagraph.connect(scratch + "/origin").copy("t", db, replace=True)
else:
    db.drop("t")
print(flush=True)
"""


def held(db):
    """The table that the name holds, once its graph is known to be whole; None if it holds none."""
    try:
        assert db["t"].check() == []
    except NotFoundError:
        return None
    return db["t"].context()


def assert_only_this_is_stored(db, *contexts):
    assert [row["state"] for row in db.list()] == ["whole"] * len(contexts)
    if hasattr(db.store, "server"):
        concepts = sum(len(fcagraph.mine(context)) for context in contexts)
        assert db.store.server.read("MATCH (c:Concept) RETURN count(c)") == [[concepts]]
        assert db.store.server.read("MATCH (n) RETURN count(DISTINCT n.build)") == [[len(contexts)]]
    else:
        assert not [
            path for path in db.store.folder.rglob("*") if path.is_file() and path.suffix not in (".lbug", ".lock")
        ]


@pytest.mark.slow
@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_killed_writer_leaves_the_old_graph_or_the_new(db, place, tmp_path, operation):
    """Six seeded points in each operation. FCAGRAPH_KILLS asks for more."""
    before, after = OPERATIONS[operation]
    write_context(NEW, tmp_path / "new.cxt")
    write_context(MORE, tmp_path / "more.cxt")
    fcagraph.connect(tmp_path / "origin").load(NEW, "t")
    db.load(MORE, "bystander")
    annotated = hasattr(db.store, "server") and before is not None and after is not None
    if annotated:
        db.load(before, "t")
        db.store.server.write("MATCH (c:Concept {context: 't', layer: 0}) SET c:Top CREATE (:Team)-[:LIKES]->(c)")

    def run(kill_after):
        if before is not None:
            db.load(before, "t", replace=True)
        elif "t" in [row["name"] for row in db.list()]:
            db.drop("t")
        assert_only_this_is_stored(db, MORE, *([before] if before else []))
        with subprocess.Popen(
            [sys.executable, "-c", WRITER, place, operation, tmp_path], stdout=subprocess.PIPE
        ) as writer:
            assert writer.stdout.readline()
            start = time.monotonic()
            time.sleep(kill_after) if kill_after is not None else writer.stdout.readline()
            writer.kill()
        return time.monotonic() - start

    whole = run(None)
    assert held(db) == after
    chance, kills = random.Random(operation), int(os.environ.get("FCAGRAPH_KILLS", 6))
    for point in range(kills):
        run(whole * (point + chance.random()) / kills)
        assert held(db) in (before, after)
        if annotated:
            liked = "MATCH (x:Context {context: 't'}), (:Team)-[:LIKES]->(c:Top {build: x.build}) RETURN count(c)"
            assert db.store.server.read(liked) == [[1]]
    assert db["bystander"].check() == []


class Pausing:
    """A graph that does something of the test's choice half-way through being written."""

    def __init__(self, context, act):
        self.graph, self.act = Graph.mine(context), act
        self.head = self.graph.head

    def batches(self, table):
        if table.label == "SUBCONCEPT_OF":
            self.act()
        return self.graph.batches(table)


def die_while_writing(place):
    patch.MOST_WEIGHT = -1
    fcagraph.connect(place).save(Pausing(NEW, lambda: os.kill(os.getpid(), signal.SIGKILL)), "t", replace=True)


def test_leftovers_are_listed_kept_from_cypher_and_cleared(cli, db, place):
    db.load(OLD, "t")
    script = f"import sys; sys.path[:0] = {[*sys.path, os.path.dirname(__file__)]!r}; import test_failures; "
    script += f"test_failures.die_while_writing({place!r})"
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert "left over" in cli("list").stdout
    assert held(db) == OLD
    if hasattr(db.store, "server"):
        assert "fcagraph clean" in cli("cypher", "t", "MATCH (c:Concept) RETURN count(c)", status=1).stderr
    cli("clean")
    assert_only_this_is_stored(db, OLD)


def test_clearing_spares_a_living_writers_work(db, place):
    def meanwhile():
        with fcagraph.connect(place) as other:
            assert [row["state"] for row in other.list()] == ["being written"]
            assert other.clean() == []
            other.load(MORE, "other")

    db.save(Pausing(NEW, meanwhile), "t")
    assert held(db) == NEW


def test_ctrl_c_clears_what_was_written(db):
    def interrupt():
        raise KeyboardInterrupt

    db.load(OLD, "t")
    with pytest.raises(KeyboardInterrupt):
        db.save(Pausing(NEW, interrupt), "t", replace=True)
    assert held(db) == OLD
    assert_only_this_is_stored(db, OLD)


@contextmanager
def small_disk(folder, size):
    folder.mkdir(exist_ok=True)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder], capture_output=True).returncode:
        servers.missing("mounting a small disk needs root")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def leave_free(folder, size):
    status = os.statvfs(folder)
    with open(folder / "ballast", "wb", buffering=0) as ballast:
        ballast.write(bytes(status.f_bavail * status.f_frsize - size))


def test_a_full_disk_leaves_the_old_embedded_graph(tmp_path):
    outcomes = set()
    with small_disk(tmp_path / "disk", "64m") as disk, fcagraph.connect(disk / "store") as db:
        db.load(NEW, "t")
        needed = db.store.file_of("t").stat().st_size
        for free in np.linspace(0, 2 * needed, 12).astype(int) // 4096 * 4096:
            db.load(OLD, "t", replace=True)
            leave_free(disk, free)
            try:
                db.load(NEW, "t", replace=True)
                expected = NEW
            except StoreError as error:
                assert "space" in str(error)
                expected = OLD
            (disk / "ballast").unlink()
            assert held(db) == expected
            assert_only_this_is_stored(db, expected)
            outcomes.add(expected is NEW)
    assert outcomes == {True, False}


@pytest.mark.slow
def test_a_full_disk_leaves_a_whole_graph_in_neo4j(tmp_path, monkeypatch):
    monkeypatch.setattr("fcagraph.store.neo4j.server._RETRY_SECONDS", 1)
    with small_disk(tmp_path / "disk", "256m") as disk, servers.running(servers.MavenServer(disk)) as server:
        with server.connect() as db:
            db.load(OLD, "t")
            with pytest.raises(StoreError):
                db.save(Pausing(NEW, lambda: leave_free(disk, 0)), "t", replace=True)
        server.kill()
        (disk / "ballast").unlink()
        server.start()
        with server.connect() as db:
            assert held(db) == OLD
            db.load(NEW, "t", replace=True)
            assert_only_this_is_stored(db, NEW)


@pytest.mark.slow
def test_a_restart_in_mid_write_leaves_the_old_graph(neo4j):
    def restart():
        neo4j.kill()
        neo4j.start()

    with neo4j.connect() as db:
        db.load(OLD, "t")
        with pytest.raises(StoreError):
            db.save(Pausing(NEW, restart), "t", replace=True)
        assert held(db) == OLD
        db.load(NEW, "t", replace=True)
        assert_only_this_is_stored(db, NEW)


BOLT_COMMIT = b"\x00\x02\xb0\x12\x00\x00"


@contextmanager
def unreliable(server, lost_commits):
    """An address on loopback that passes all on to the server, but hangs up in place of answering some commits."""
    listener, commits = socket.create_server(("127.0.0.1", 0)), []

    def pump(source, sink, deaf, from_client):
        with suppress(OSError), source:
            while (chunk := source.recv(1 << 16)) and (from_client or not deaf.is_set()):
                if from_client and chunk.endswith(BOLT_COMMIT):
                    commits.append(chunk)
                    if lost_commits(len(commits)):
                        deaf.set()
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                sink.sendall(chunk)
            sink.shutdown(socket.SHUT_RDWR)

    def serve():
        with suppress(OSError):
            while True:
                client, deaf = listener.accept()[0], threading.Event()
                upstream = socket.create_connection(("127.0.0.1", int(server.bolt.rpartition(":")[2])))
                for ends in ((client, upstream, deaf, True), (upstream, client, deaf, False)):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    threading.Thread(target=serve, daemon=True).start()
    with listener:
        yield f"bolt://127.0.0.1:{listener.getsockname()[1]}", commits
        listener.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize(("weight", "least"), [(-1, 10), (patch.MOST_WEIGHT, 2)], ids=["by a new build", "in place"])
@pytest.mark.slow
def test_a_commit_whose_answer_is_lost_neither_loses_nor_doubles_anything(neo4j, monkeypatch, weight, least):
    """Each commit of a replacement in turn, with small tables taken the way of large ones."""
    monkeypatch.setattr("fcagraph.store.neo4j.writer._AT_ONCE", 0)
    monkeypatch.setattr(patch, "MOST_WEIGHT", weight)
    tables = [table(seed, objects=3) for seed in (1, 2)]
    with neo4j.connect() as db:
        db.load(tables[1], "t")
        with unreliable(neo4j, lambda commit: False) as (address, commits), fcagraph.connect(address) as through:
            through.load(tables[0], "t", replace=True)
        assert len(commits) > least
        for lost in range(1, len(commits) + 1):
            with unreliable(neo4j, lost.__eq__) as (address, _), fcagraph.connect(address) as through:
                through.load(tables[lost % 2], "t", replace=True)
            assert held(db) == tables[lost % 2]
            assert_only_this_is_stored(db, tables[lost % 2])


@contextmanager
def ctrl_c_after(seconds):
    import polars  # noqa: F401  Its signal handler makes the system resume a wait that was interrupted.

    timer = threading.Timer(seconds, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        yield
    timer.join()


def test_ctrl_c_ends_a_query_that_would_take_days(db):
    stored = db.load(OLD, "t")
    endless = "MATCH (a:Concept), (b:Concept), (c:Concept), (d:Concept) WHERE a.id + b.id + c.id + d.id < 0 RETURN a.id"
    with ctrl_c_after(1):
        stored.cypher(endless)
    assert len(stored.layer(0)) == 1


def test_ctrl_c_ends_the_wait_for_another_writer(db, place):
    with fcagraph.connect(place) as other, other.store.writing("t"), ctrl_c_after(1.5):
        db.load(MORE, "t")
    assert held(db) is None

"""The embedded store under users' own Cypher, spoilt files and `ulimit`."""

import os
import subprocess
import sys

import pytest

import fcagraph
from fcagraph import Context, OptionError, StoreError

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")


@pytest.fixture
def store(tmp_path, examples):
    with fcagraph.connect(tmp_path / "store") as db:
        db.load(examples / "four.csv")
        yield db


def test_own_cypher_asks_the_graph_and_nothing_else(store, tmp_path):
    (file := tmp_path / "x.csv").write_text("private,words\n1,2\n")

    def ask(snapshot):
        for text in [
            f"LOAD FROM '{file}' RETURN *",
            f"WITH 1 AS k LOAD FROM '{file}' RETURN *",
            f"WITH 1 AS k /* ' */ lOaD/**/FROM '{file}' RETURN nothing",
            f"RETURN 1 AS a UNION ALL LOAD WITH HEADERS (a INT64) FROM '{file}' RETURN a",
            f"EXPLAIN MATCH (x:Context) LOAD FROM '{file}' RETURN *",
            f"CALL read_csv_serial('{file}') RETURN *",
            f"UNWIND [1] AS k CALL read_csv_serial('{file}') RETURN *",
            "WITH 1 AS k CALL show_tables() RETURN *",
            f"LOAD EXTENSION '{file}'",
            f"RETURN 1; LOAD EXTENSION '{file}'",
            f"ATTACH '{store.store.file_of('four')}' AS other (dbtype lbug)",
        ]:
            with pytest.raises(OptionError, match="reads the graph") as refusal:
                snapshot.run(text, {})
            assert "private" not in str(refusal.value)
        columns, rows = snapshot.run("// CALL\nRETURN 'LOAD FROM' AS recall, $load AS load_time", {"load": "x"})
        assert (columns, list(rows)) == (["recall", "load_time"], [["LOAD FROM", "x"]])

    store["four"].read(ask, users_cypher=True)


def test_own_cypher_that_crashes_the_engine_gives_an_error(store):
    wide = store.load(Context.from_dict({g: [g] for g in range(2049)}), "wide")
    with pytest.raises(StoreError, match="2,048 members"):
        wide.cypher("MATCH (c:Concept) RETURN all(m IN c.intent WHERE m <> 'x')")
    assert len(wide.query("ancestors", id=2050)) == 2050


@pytest.mark.parametrize("spoil", [lambda file: file.write_bytes(b"?" * 9000), lambda f: f.rename(f.with_stem("mine"))])
def test_a_damaged_or_renamed_file_is_listed_under_a_name_that_drop_knows(store, spoil):
    spoil(store.store.file_of("four"))
    (row,) = store.list()
    assert row["state"] == "damaged"
    with pytest.raises(StoreError, match="or drop it"):
        store[row["name"]].layer(0)
    store.drop(row["name"])
    assert store.list() == []


def test_a_sound_graph_does_not_answer_to_its_files_name(store):
    with pytest.raises(fcagraph.NotFoundError):
        store.drop(store.store.file_of("four").name)


def python(store, script, limit="-c 0"):
    script = f"import fcagraph, os\ndb = fcagraph.connect({str(store.store.folder)!r})\n{script}"
    return subprocess.run(
        ["sh", "-c", f'ulimit {limit}; exec "$@"', "sh", sys.executable, "-c", script], capture_output=True, text=True
    )


@on_linux
@pytest.mark.parametrize(
    ("hindrance", "cure"),
    [
        ("r.setrlimit(r.RLIMIT_AS, (psutil.Process().memory_info().vms + 50_000_000,) * 2)", "Raise `ulimit -v`"),
        ("os.chmod(db.store.file_of('four'), 0); os.getuid() or os.setuid(65534)", "permissions"),
    ],
    ids=["memory", "permission"],
)
def test_a_file_that_cannot_be_opened_is_not_called_damaged(store, hindrance, cure):
    script = f"import psutil, resource as r; db['four'].layer(0); {hindrance}; db['four'].layer(0)"
    error = python(store, script).stderr.splitlines()[-1]
    assert cure in error and "damaged" not in error and "replace" not in error


@on_linux
@pytest.mark.parametrize("limit", ["-v 2000000", "-d 1000000"])
def test_loading_and_querying_work_under_a_shared_clusters_limits(store, examples, limit):
    script = f"g = db.load({os.fspath(examples / 'animals.csv')!r}); print(len(g.layer(2)), g.cypher('RETURN 1 AS k'))"
    run = python(store, script, limit)
    assert run.stdout == "7 [{'k': 1}]\n", run.stderr


def test_own_cypher_keeps_one_process_that_sees_each_change_and_ends_with_the_store(store):
    count = "MATCH (o:Object) RETURN count(*) AS n"
    assert store["four"].cypher(count) == [{"n": 4}]
    (child,) = store.store.children.idle
    assert store.append("four", Context.from_dict({"fifth": []})).cypher(count) == [{"n": 5}]
    assert list(store.store.children.idle) == [child]
    child.process.kill()
    child.process.wait()
    assert store["four"].cypher(count) == [{"n": 5}]
    (child,) = store.store.children.idle
    store.close()
    assert child.process.poll() is not None

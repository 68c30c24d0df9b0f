"""A Neo4j of this test's own, with a plugin and a quota, and then one that takes no writes."""

import os
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
import servers

from fcagraph import Context, OptionError, StoreError

pytestmark = pytest.mark.slow

SMALL = Context.from_dict({"g": ["a", "b"], "h": ["b", "c"]})
LARGE = Context.from_array(np.random.default_rng(1).random((70, 18)) < 0.45)


def install_plugin(server):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "fcagraph")
    jars = cache / f"neo4j-{server.admin('--version').stdout.strip()}" / "*"
    classes = server.home / "classes"
    subprocess.run(
        ["javac", "-proc:none", "-cp", jars, "-d", classes, Path(__file__).parent / "Plugin.java"], check=True
    )
    (server.home / "plugins").mkdir(exist_ok=True)
    with zipfile.ZipFile(server.home / "plugins/plugin.jar", "w") as jar:
        jar.writestr("META-INF/services/org.neo4j.kernel.extension.ExtensionFactory", "Plugin\n")
        for file in classes.iterdir():
            jar.write(file, file.name)


def test_a_plugins_function_is_refused_and_a_quota_is_named(tmp_path):
    install_plugin(server := servers.MavenServer(tmp_path))
    with servers.running(server), server.connect() as db:
        assert server.run("RETURN plugin.answer()") == [[42]]
        stored = db.load(SMALL, "t")
        for text in (
            "RETURN plugin.answer() AS n",
            "RETURN `plugin` . /* a comment */ `answer` () AS n",
            "MATCH (c:Concept {context: $context, id: plugin.answer()}) RETURN c",
            "MATCH (c:Concept) RETURN c.id LIMIT plugin.answer()",
            "MATCH (c:Concept) RETURN sum(plugin.answer()) AS n",
            "MATCH (:Concept)-[r* {weight: plugin.answer()}]->() RETURN 1",
            "RETURN [x IN [1] | COLLECT { RETURN plugin.answer() }] AS n",
        ):
            with pytest.raises(OptionError, match=r"calls plugin\.answer"):
                stored.cypher(text)

        with pytest.raises(StoreError, match="A quota or a trigger"):
            db.load(LARGE, "t", replace=True)
        assert stored.context() == SMALL
        assert [row["state"] for row in db.list()] == ["whole"]


def test_who_may_not_write_is_told_so_and_tells_a_living_writer_by_its_markers(tmp_path, monkeypatch):
    monkeypatch.setattr("fcagraph.store.neo4j.server._RETRY_SECONDS", 1)
    with servers.running(server := servers.MavenServer(tmp_path)), server.connect() as db:
        db.load(SMALL, "t")
        marking = (
            "CREATE (:FcagraphUnfinished {context: $name, build: 'b', at_once: false, touched: timestamp() + $ms})"
        )
        server.run(marking, name="alive", ms=3_600_000)
        server.run(marking, name="dead", ms=-3_600_000)
        server.process.terminate()
        server.process.wait()
    (tmp_path / "conf/extra.conf").write_text("server.databases.default_to_read_only=true\n")
    with servers.running(server), server.connect() as db:
        assert [row["state"] for row in db.list()] == ["being written", "left over", "whole"]
        assert db["t"].context() == SMALL
        with pytest.raises(StoreError, match="a database that takes writes"):
            db.drop("t")

"""All of `fcagraph load`, beside the barest ways of getting the same graph into each store."""

import json
import shlex
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import pyarrow as pa

from benchmarks import tables
from benchmarks.measure import Comparison, best_of, command, fcagraph
from fcagraph import Graph
from fcagraph.core.arrow import with_constants
from fcagraph.formats import write_context
from fcagraph.graph import schema
from fcagraph.graph.arrow import schema_of
from fcagraph.store.embedded.filling import definitions
from tests import servers

BARE_COPY = """
import json, os, sys
import ladybug, pyarrow as pa
sys.modules["pandas"] = None  # Ladybug would import it, and this script has no use for it.
os.chdir(sys.argv[1])
if os.path.exists("bare.lbug"):
    os.remove("bare.lbug")
connection = ladybug.Connection(database := ladybug.Database("bare.lbug", buffer_pool_size=1 << 30))
for statement, file in json.load(open("statements.json")):
    connection.execute(statement, {"rows": pa.ipc.open_file(file).read_all()} if file else {})
connection.close(), database.close()
"""

USUAL_RECIPE = """
import os, sys
import neo4j, pyarrow as pa
nodes = "UNWIND $rows AS row MERGE (c:Concept {context: row.context, id: row.id}) SET c += row"
covers = '''UNWIND $rows AS row MATCH (c:Concept {context: 'usual', id: row.source})
    MATCH (p:Concept {context: 'usual', id: row.target}) MERGE (c)-[:SUBCONCEPT_OF]->(p)'''
login = "neo4j", os.environ["NEO4J_PASSWORD"]
with neo4j.GraphDatabase.driver(os.environ["FCAGRAPH_DB"], auth=login, telemetry_disabled=True) as driver:
    for file, text in (("Concept.arrow", nodes), ("Concept-SUBCONCEPT_OF.arrow", covers)):
        rows = pa.ipc.open_file(os.path.join(sys.argv[1], file)).read_all()
        for start in range(0, len(rows), 10_000):
            driver.execute_query(text, rows=rows[start : start + 10_000].to_pylist())
"""


def run(datasets: Path | None) -> Iterator[Comparison]:
    name, context = tables.usual(datasets)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_context(context, file := folder / "table.cxt")
        file = datasets / "data/mushroom.dat" if datasets else file
        graph = Graph.mine(context)
        yield embedded(name, file, graph, folder)
        yield from on_neo4j(name, file, graph, folder)


def embedded(name: str, file: Path, graph: Graph, folder: Path) -> Comparison:
    statements = [(definition, None) for definition in definitions()]
    for table in schema.TABLES:
        rows = pa.Table.from_batches(graph.batches(table), schema_of(table))
        if len(rows):
            rows = rows if table.ends else with_constants(rows, context="usual", build=schema.new_build())
            with pa.ipc.new_file(folder / f"{table.name}.arrow", rows.schema) as writer:
                writer.write_table(rows)
            if table not in schema.WAYS_IN:
                ends = " (from='{}', to='{}')".format(*table.ends) if table.ends else ""
                statements.append((f"COPY `{table.label}` FROM $rows{ends}", f"{table.name}.arrow"))
    (folder / "statements.json").write_text(json.dumps(statements))
    theirs, _ = best_of(4, lambda: command(sys.executable, "-c", BARE_COPY, folder))
    stores = (folder / f"store{number}" for number in count())
    ours, peak = best_of(4, lambda: fcagraph("load", file, "--db", next(stores)))
    return Comparison(
        f"load {name}, embedded", ours, "a bare COPY from Arrow files", theirs, f"peak {peak / 1e6:.0f} MB"
    )


def on_neo4j(name: str, file: Path, graph: Graph, folder: Path) -> Iterator[Comparison]:
    """Each route runs twice on one server with a 512 MB heap, and its second time counts."""
    fcagraph("mine", file, "-o", folder / "files", "--what", "neo4j-admin")
    arguments = shlex.split((folder / "files/import.txt").read_text().replace("\\\n", ""))[4:]
    (folder / "imported").mkdir()
    offline = servers.MavenServer(folder / "imported")
    imports = [
        best_of(1, lambda: offline.admin(*arguments, "--overwrite-destination", cwd=folder / "files")) for _ in range(2)
    ]
    assert not any(done.returncode for _, done in imports)

    (folder / "server").mkdir()
    with servers.running(servers.MavenServer(folder / "server")) as server:
        login = server.settings
        loads = []
        for _ in range(2):
            load, peak = best_of(1, lambda: fcagraph("load", file, "--name", name, **login))
            drop, _ = best_of(1, lambda: fcagraph("drop", name, **login))
            loads.append(load)
        for _ in range(2):
            recipe, _ = best_of(1, lambda: command(sys.executable, "-c", USUAL_RECIPE, folder, **login))
            assert server.run("MATCH ()-[r:SUBCONCEPT_OF]->() RETURN count(r)") == [[graph.head["covers"]]]
            while server.run("MATCH (c:Concept) WITH c LIMIT 2000 DETACH DELETE c RETURN count(*)") != [[0]]:
                pass
    remark = f"peak {peak / 1e6:.0f} MB; {loads[0]:.1f} s on a server that has just started"
    yield Comparison(
        f"load {name}, Neo4j", load, "neo4j-admin import, offline, no indexes", min(s for s, _ in imports), remark
    )
    yield Comparison(f"load {name}, Neo4j", load, "UNWIND and MERGE of the concepts and covers alone", recipe)
    yield Comparison(f"drop {name}, Neo4j", drop, "our load", load)

"""Reading pairs out of Neo4j for `load --from-cypher`, beside a loop over the driver's records that keeps nothing."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import Comparison, best_of
from fcagraph import Context
from fcagraph.store.neo4j.query_rows import query_rows
from fcagraph.store.neo4j.server import Server
from tests import servers

PAIRS = "MATCH (b:Basket)-[:HOLDS]->(i:Item) RETURN b.name AS object, i.name AS attribute"
QUERIES = {"pairs": PAIRS, "pairs with their nodes": f"{PAIRS}, b AS object_node, i AS attribute_node"}


def run(datasets: Path | None) -> Iterator[Comparison]:
    if datasets:
        rows = Context.from_file(datasets / "data/retail.dat").rows
        baskets = [members.tolist() for members in np.split(rows.members, rows.offsets[1:-1])]
    else:
        baskets = np.random.default_rng(0).integers(16_000, size=(90_000, 10)).tolist()
    with (
        tempfile.TemporaryDirectory() as home,
        servers.running(servers.MavenServer(Path(home))) as own,
        own.connect() as db,
    ):
        yield from compare(db.store.server, baskets)


def compare(server: Server, baskets: list[list[int]]) -> Iterator[Comparison]:
    server.write("CREATE INDEX IF NOT EXISTS FOR (i:Item) ON i.id")
    server.write("CALL db.awaitIndexes()")
    items = sorted({item for basket in baskets for item in basket})
    server.write("UNWIND $items AS id CREATE (:Item {id: id, name: 'item ' + id})", items=items)
    for start in range(0, len(baskets), 2000):
        text = """UNWIND range(0, size($baskets) - 1) AS n CREATE (b:Basket {name: 'basket ' + ($start + n)})
            WITH b, n UNWIND $baskets[n] AS id MATCH (i:Item {id: id}) CREATE (b)-[:HOLDS]->(i)"""
        server.write(text, baskets=baskets[start : start + 2000], start=start)

    def bare_loop(cypher: str) -> int:
        with server.driver.session() as session:
            return sum(1 for _ in session.run(cypher))

    for what, cypher in QUERIES.items():
        theirs, count = best_of(2, partial(bare_loop, cypher))
        ours, table = best_of(2, partial(query_rows, server, cypher))
        assert len(table) == count == sum(map(len, baskets))
        yield Comparison(f"read {count:,} {what} from Neo4j", ours, "a bare loop over the driver's records", theirs)

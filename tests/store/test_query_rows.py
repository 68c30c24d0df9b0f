"""A user's query on Neo4j, as an Arrow table."""

import tracemalloc
from itertools import permutations

import pyarrow as pa
import pytest
from servers import Proxy

import fcagraph
from fcagraph import InputError, OptionError
from fcagraph.store.neo4j.query_rows import query_rows


@pytest.fixture
def rows(neo4j):
    with neo4j.connect() as db:
        yield lambda cypher, **parameters: query_rows(db.store.server, cypher, parameters)


@pytest.mark.parametrize("part", [1, 2, 100])
def test_a_column_gets_one_type_however_its_values_fall_into_parts(rows, monkeypatch, part):
    monkeypatch.setattr("fcagraph.store.neo4j.query_rows._ROWS", part)
    cases = [
        (pa.int64(), [(1, 1), (None, None), (2**62 + 1, 2**62 + 1)]),
        (pa.float64(), [(1, 1.0), (0.5, 0.5), (None, None)]),
        (pa.bool_(), [(True, True), (False, False), (None, None)]),
        (pa.string(), [(7, "7"), ("水", "水"), (None, None)]),
        (pa.string(), [(1, "1"), (0.5, "0.5"), (True, "true")]),
        (pa.string(), [(2**62 + 1, "4611686018427387905"), (0.5, "0.5"), (2, "2")]),
        (pa.string(), [(None, None)] * 3),
        (pa.list_(pa.string()), [([1, None, "b"], ["1", "b"]), (2.5, ["2.5"]), (None, None)]),
        (pa.list_(pa.string()), [([], []), ("", [""]), (False, ["false"])]),
    ]
    text = "UNWIND $rows AS row RETURN " + ", ".join(f"row[{i}] AS c{i}" for i in range(len(cases)))
    for order in permutations(range(3)):
        table = rows(text, rows=[[pairs[i][0] for _, pairs in cases] for i in order])
        table.validate(full=True)
        assert [(column.type, column.to_pylist()) for column in table.columns] == [
            (type, [pairs[i][1] for i in order]) for type, pairs in cases
        ]


def test_every_other_type_of_property_becomes_text(rows):
    texts = {
        "date('2024-02-29')": "2024-02-29",
        "localtime('12:30')": "12:30:00.000000000",
        "datetime('2024-02-29T12:30+01:00')": "2024-02-29T12:30:00.000000000+01:00",
        "duration({days: 3})": "P3D",
        "point({x: 1, y: 2.5})": "POINT(1 2.5)",
        "$bytes": "00ff",
    }
    assert rows(f"RETURN {', '.join(texts)}", bytes=b"\0\xff").to_pylist() == [texts]


def test_a_result_without_rows_keeps_its_columns(rows):
    assert rows("MATCH (n:Nobody) RETURN n.name AS object, n AS object_node").to_pydict() == {
        "object": [],
        "object_node": [],
    }


def test_linked_nodes_become_their_element_ids(neo4j, rows):
    neo4j.run("CREATE (:User {name: 'ann'})-[:MAY]->(:Right {name: 'read'}), (:User {name: 'bob'})")
    match = "MATCH (u:User) OPTIONAL MATCH (u)-->(r) WITH u, r ORDER BY u.name"
    table = rows(f"{match} RETURN u.name AS object, u AS object_node, r AS attribute_node")
    assert [list(row.values()) for row in table.to_pylist()] == neo4j.run(
        f"{match} RETURN u.name, elementId(u), elementId(r)"
    )


def test_the_properties_of_linked_nodes_are_not_kept(neo4j, rows, monkeypatch):
    monkeypatch.setattr("fcagraph.store.neo4j.query_rows._ROWS", 10)
    neo4j.run("UNWIND range(1, 400) AS i CREATE (:Page {text: $text + i})", text="x" * 25_000)
    rows("MATCH (p:Page) RETURN p AS object_node LIMIT 1")
    tracemalloc.start()
    try:
        assert len(rows("MATCH (p:Page) RETURN p AS object_node")) == 400
        assert tracemalloc.get_traced_memory()[1] < 400 * 25_000 / 4
    finally:
        tracemalloc.stop()


def test_what_no_cell_can_hold_is_refused_with_its_column(neo4j, rows):
    neo4j.run("CREATE (:User)-[:MAY]->(:Right)")
    for value, what in {
        "{a: 1}": "a map",
        "u": "a node",
        "[u]": "a node",
        "r": "a relationship",
        "p": "a path",
    }.items():
        with pytest.raises(InputError, match=f'column "cell" holds {what}'):
            rows(f"MATCH p = (u)-[r]->() RETURN 1 AS object, {value} AS cell")
    with pytest.raises(InputError, match="a list of lists"):
        rows("RETURN [[1]] AS cell")
    with pytest.raises(InputError, match='"object_node" holds something other than nodes'):
        rows("RETURN 'ann' AS object_node")


def test_a_query_that_writes_or_reads_a_file_is_refused(neo4j, rows):
    for text in ("CREATE (n:New) RETURN 1 AS object", "LOAD CSV FROM 'file:///absent.csv' AS row RETURN row"):
        with pytest.raises(OptionError):
            rows(text)
    assert neo4j.run("MATCH (n) RETURN count(n)") == [[0]]


def test_a_stream_that_is_cut_starts_again_and_repeats_no_row(neo4j, monkeypatch):
    monkeypatch.setattr("fcagraph.store.neo4j.query_rows._ROWS", 2)
    with Proxy(neo4j) as proxy, fcagraph.connect(proxy.bolt) as db:
        once = iter([True])
        proxy.cuts = lambda message: message[2:4] == b"\xb1\x3f" and next(once, False)  # Bolt's PULL, for more rows.
        assert query_rows(db.store.server, "UNWIND range(0, 99) AS i RETURN i")["i"].to_pylist() == list(range(100))
        assert not list(once)

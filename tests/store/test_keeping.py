"""Loading, replacing, appending, copying, checking and dropping, on both stores."""

import json
from concurrent.futures import ThreadPoolExecutor

import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fcagraph
from fcagraph import Context, Graph, NotFoundError, OptionError, StoreError
from fcagraph.graph import schema


def test_a_name_is_replaced_only_when_asked(db, examples):
    db.load(examples / "blogger.csv", "t")
    with pytest.raises(StoreError, match="replace=True"):
        db.load(examples / "letters.csv", "t")
    assert db["t"].summary()["concepts"] == 22
    assert db.load(examples / "letters.csv", "t", replace=True).summary()["concepts"] == 14
    assert db["t"].cypher("MATCH (c:Concept {context: $context}) RETURN count(c) AS n") == [{"n": 14}]


def test_drop_takes_one_name_and_leaves_the_others(db, examples):
    for table in ("blogger", "letters"):
        db.load(examples / f"{table}.csv")
    db.drop("blogger")
    assert [(row["name"], row["state"]) for row in db.list()] == [("letters", "whole")]
    assert db["letters"].check() == []
    with pytest.raises(NotFoundError, match='Did you mean "letters"'):
        db.drop("leters")


@settings(max_examples=20)
@given(oracle.problems(), st.integers(0, 7), st.booleans())
def test_append_equals_a_fresh_load_of_the_joined_table(db, problem, cut, as_share):
    context, case = problem
    options = oracle.as_options(case) | ({"min_support": "30%"} if as_share else {})
    cells, (objects, attributes) = context.to_array(), (context.objects, context.attributes)
    db.load(Context.from_array(cells[:cut], objects[:cut], attributes), "t", replace=True, force=True, **options)
    stored = db.append("t", Context.from_array(cells[cut:], objects[cut:], attributes))
    assert stored.lattice() == fcagraph.mine(context, **options)


def test_append_takes_new_attributes_from_a_file(cli, db, tmp_path):
    (tmp_path / "first.csv").write_text("tree,broadleaf,sheds\noak,x,x\nholly,x,\n")
    (tmp_path / "more.csv").write_text("tree,conifer,sheds\nlarch,x,x\n")
    (tmp_path / "all.csv").write_text("tree,broadleaf,sheds,conifer\noak,x,x,\nholly,x,,\nlarch,,x,x\n")
    cli("load", "first.csv")
    cli("append", "first", "more.csv")
    assert db["first"].lattice() == db.load(tmp_path / "all.csv").lattice()


def test_append_scales_with_the_stored_cuts(cli, db, tmp_path):
    (tmp_path / "ages.csv").write_text("name,age,eyes\nAna,20,blue\nBo,50,brown\nCy,35,blue\n")
    (tmp_path / "more.csv").write_text("name,age,eyes\nDi,90,green\n")
    cli("load", "ages.csv", "--scale", "auto", "--decision", "eyes")
    before = db["ages"].context().attributes
    cli("append", "ages", "more.csv")
    assert set(db["ages"].context().attributes) == {*before, "eyes=green"}
    assert db["ages"].summary()["decisions"] == ["eyes=blue", "eyes=brown", "eyes=green"]


@pytest.mark.parametrize(
    "options", [{"kind": "object-three-way", "implications": True}, {"lattice": False}, {"min_support": 99}], ids=str
)
def test_a_copy_there_and_back_is_the_same_graph(db, tmp_path, examples, options):
    original = db.load(examples / "patients.csv", **options)
    with fcagraph.connect(tmp_path / "other") as other:
        db.copy("patients", other)
        back = other.copy("patients", db, "again")
    assert back.summary() | {"written": None} == original.summary() | {"name": "again", "written": None}
    assert back.check() == []


def test_without_a_lattice_the_topology_and_reducts_answer(db, examples):
    stored = db.load(examples / "fuzzy-decision.csv", lattice=False, decisions=["d1", "d2", "d3"])
    expected = json.loads((examples / "fuzzy-decision.expected.json").read_text())
    assert sorted(row["members"] for row in stored.reducts()) == expected["reducts"]
    assert stored.summary()["consistent"] is True
    with pytest.raises(NotFoundError, match="lattice=False"):
        stored.layer(0)


class Altered:
    """A graph with one of its tables changed."""

    def __init__(self, graph, table, change):
        self.graph, self.table, self.change, self.head = graph, table, change, graph.head

    def batches(self, table):
        import pyarrow as pa

        for rows in self.graph.batches(table):
            changed = table == self.table
            yield pa.RecordBatch.from_pylist(self.change(rows.to_pylist()), rows.schema) if changed else rows


def setting(index, **values):
    return lambda rows: [row | values if i == index else row for i, row in enumerate(rows)]


@pytest.mark.parametrize(
    ("table", "change", "words"),
    [
        (schema.SUBCONCEPT_OF, lambda rows: rows[1:], "to Concept 0 is missing"),
        (
            schema.SUBCONCEPT_OF,
            lambda rows: [*rows, {"source": 21, "target": 0}],
            "Concept 21 to Concept 0 should not be",
        ),
        (schema.SUBCONCEPT_OF, lambda rows: [*rows, rows[0]], "There are 43 of :SUBCONCEPT_OF"),
        (schema.CONCEPT, setting(5, layer=3), "Concept 5 has layer 3; the table gives 1"),
        (schema.CONCEPT, setting(7, intent=["a5"]), "not closed"),
        (schema.HAS, lambda rows: rows[1:], "gives crosses as 26; the table gives 25"),
        (schema.ATTRIBUTE, setting(0, role="redundant"), "Attribute 0 has role redundant"),
    ],
    ids=range(7),
)
def test_check_names_what_is_wrong(cli, db, examples, table, change, words):
    db.save(Altered(Graph.mine(Context.from_file(examples / "blogger.csv")), table, change), "t")
    assert any(words in row["fault"] for row in json.loads(cli("check", "t", "--format", "json", status=1).stdout))
    assert db.load(examples / "blogger.csv", "t", replace=True, force=True).check() == []


def test_a_newer_format_is_refused(db, examples, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(schema, "FORMAT", schema.FORMAT + 1)
        db.load(examples / "four.csv")
    for act in (db["four"].summary, lambda: db.drop("four"), lambda: db.load(examples / "four.csv", replace=True)):
        with pytest.raises(StoreError, match="Upgrade fcagraph"):
            act()
    assert list(db) == ["four"]


@pytest.mark.parametrize(
    "text",
    [
        "MATCH (c:Concept) SET c.layer = 9",
        "MATCH (c:Concept) DETACH DELETE c",
        "CREATE (:Concept {id: 99})",
        "/* */ MATCH (c:Concept) WITH c LIMIT 1 CREATE (c)-[:SUBCONCEPT_OF]->(c)",
        "COPY (MATCH (c:Concept) RETURN c.id) TO 'OUT'",
        "RETURN 1; COPY (MATCH (c:Concept) RETURN c.id) TO 'OUT'",
        "// RETURN\rEXPORT DATABASE 'OUT'",
        "PROFILE COPY (MATCH (c:Concept) RETURN c.id) TO 'OUT'",
        "CREATE INDEX mine FOR (c:Concept) ON (c.depth)",
        "MATCH (c:Concept) CALL (c) { SET c.layer = 9 } IN TRANSACTIONS",
        "DROP TABLE HAS",
    ],
)
def test_cypher_changes_nothing(db, examples, tmp_path, text):
    stored = db.load(examples / "four.csv")
    with pytest.raises((OptionError, StoreError)):
        stored.cypher(text.replace("OUT", str(tmp_path / "out.csv")))
    assert stored.check() == []
    assert not (tmp_path / "out.csv").exists()


def test_cypher_gives_nodes_and_paths_alike_on_both_stores(db, examples):
    text = "MATCH p = (o:Object {context: $context, name: $name})-[:HAS]->(a:Attribute {name: 'a'}) "
    text += "RETURN p, sum(a.id) AS n"
    (row,) = db.load(examples / "four.csv").cypher(text, name="1")
    assert [step.get("label") or step["type"] for step in row["p"]] == ["Object", "HAS", "Attribute"]
    assert row["n"] == 0 and type(row["n"]) is int
    with pytest.raises(OptionError, match="name=VALUE"):
        db["four"].cypher(text)


def test_a_large_result_is_whole_and_in_order_for_every_thread(db):
    stored = db.load(Context.from_dict({g: [g % 3] for g in range(4500)}), "tall")
    rows = stored.query("extent", id=0)
    assert [row["id"] for row in rows] == list(range(4500))
    assert (rows[-1]["object"], rows[2000:2001][0]["id"]) == ("4499", 2000)
    places = [2000, 4499, 3999, 4000] * 100
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda place: rows[place]["id"], places)) == places


def test_an_embedded_name_stays_in_its_folder_whatever_its_letters(tmp_path, examples):
    folder = tmp_path / "it's [a] *store\\"
    with fcagraph.connect(folder) as db:
        for name in ("../../out", "/etc/x", "A", "a", "CON", ".", "名" * 200):
            db.load(examples / "four.csv", name)
    files = list(tmp_path.rglob("*.lbug"))
    assert {file.parent for file in files} == {folder}
    assert len({file.name.lower() for file in files}) == 7


def test_a_damaged_embedded_file_is_named_and_can_be_replaced(tmp_path, examples):
    with fcagraph.connect(tmp_path) as db:
        db.load(examples / "four.csv")
        db.store.file_of("four").write_bytes(b"not a database" * 1000)
        with pytest.raises(StoreError, match="replace=True"):
            db["four"].layer(0)
        assert [row["state"] for row in db.list()] == ["damaged"]
        assert db.load(examples / "four.csv", replace=True).check() == []


def test_a_table_stays_fuzzy_when_ignore_removes_its_degrees(db):
    db.load(Context.from_dict({"p": {"a": 0.5, "b": 1}}), "t", ignore="a")
    assert db["t"].lattice().kind == "fuzzy"
    assert db.append("t", Context.from_dict({"q": ["b"]})).summary()["kind"] == "fuzzy"


def test_a_table_keeps_the_decision_that_it_was_read_with_until_another_is_named(db, examples):
    walks = fcagraph.Context.from_file(examples / "walks.csv", scale="auto", decisions="dogs")
    stored = db.load(walks, "read")
    assert stored.lattice() == fcagraph.mine(walks) == fcagraph.Graph.mine(walks).lattice
    assert stored.summary()["decisions"] == ["dogs=yes", "dogs=no"]
    assert db.load(walks, "none", decisions=()).lattice() == fcagraph.mine(stored.context()) != stored.lattice()
    assert db.load(walks, "other", decisions="effort=easy").summary()["decisions"] == ["effort=easy"]

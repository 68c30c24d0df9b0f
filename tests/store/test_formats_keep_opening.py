"""A graph stored by a released fcagraph opens, whole, in this one. The folders `format-N` are frozen.

Each `walks.zip` has examples/walks.csv as a graph of each kind, named by the kind, with scales and, where the kind
takes them, a decision and implications: as files of the embedded store, as folders, and as a dump of Neo4j.
"""

import gzip
import json
import zipfile
from dataclasses import asdict
from pathlib import Path

import oracle
import pytest

import fcagraph
from fcagraph import Context, LossError
from fcagraph.graph import schema
from fcagraph.store.queries import queries

HERE = Path(__file__).parent
FORMATS = sorted(int(folder.name.removeprefix("format-")) for folder in HERE.glob("format-*"))


def thawed(db, format, kind):
    with zipfile.ZipFile(HERE / f"format-{format}/walks.zip") as frozen:
        if hasattr(db.store, "server"):
            db.store.server.write(frozen.read(f"neo4j/{kind}.cypher").decode())
        else:
            db.store.folder.mkdir(exist_ok=True)
            db.store.file_of(kind).write_bytes(frozen.read(f"store/{db.store.file_of(kind).name}"))
    return db[kind]


def answers(stored):
    """What each stored query gives, or how it is refused, less what depends on ids."""
    table, found = stored.context(), {}
    some = {"attribute": "km>=10", "attributes": ["km>=10"], "object": "Dune Trail", "integer": 1}
    if "km" in table.attributes:
        some |= {"attribute": "km", "attributes": ["km"]}
    some["concept"] = stored.concept(some["attributes"])["id"]
    for query in queries():
        given = {p.name: some[p.type] for p in query.parameters if not p.default or p.name in ("attributes", "id")}
        try:
            rows = stored.query(query.name, **given)
            plain = ({key: value for key, value in row.items() if key not in ("id", "parent", "child")} for row in rows)
            found[query.name] = len(rows) if query.name.startswith("graph_") else sorted(map(str, plain))
        except fcagraph.FcaError as error:
            found[query.name] = type(error)
    return found


def test_every_format_so_far_is_frozen():
    assert list(range(1, schema.FORMAT + 1)) == FORMATS


@pytest.mark.parametrize("kind", oracle.KINDS)
@pytest.mark.parametrize("format", FORMATS)
def test_a_frozen_graph_answers_as_a_fresh_one_and_its_first_write_upgrades_it(db, tmp_path, format, kind):
    stored = thawed(db, format, kind)
    head, graph = stored.read(lambda snapshot: snapshot.head), stored.graph()
    assert head["format"] == format and len(graph.table.scales) == 5
    with fcagraph.connect(tmp_path / "fresh") as other:
        fresh = other.load(graph.table, kind, **asdict(graph.given))
        assert (answers(stored), stored.reducts(), graph.lattice) == (answers(fresh), fresh.reducts(), fresh.lattice())
        assert stored.summary()["reducts"] == fresh.summary()["reducts"]
        assert stored.check() == [] == db.copy(kind, other, "copy").check()
    assert stored.read(lambda snapshot: snapshot.head) == head

    (tmp_path / "more.csv").write_text("walk,km,climb,ground,effort,dogs\nMill Race,3,120,coast,easy,no\n")
    summary = db.append(kind, tmp_path / "more.csv").summary()
    assert (summary["format"], summary["objects"], stored.check()) == (schema.FORMAT, head["objects"] + 1, [])
    ids = {oracle.key_of(concept): concept.id for concept in stored.lattice()}
    assert all(ids.get(oracle.key_of(concept), concept.id) == concept.id for concept in graph.lattice)
    db.drop(kind)
    assert db.list() == []


@pytest.mark.parametrize("format", FORMATS)
def test_a_frozen_folder_loads(tmp_path, format):
    with zipfile.ZipFile(HERE / f"format-{format}/walks.zip") as frozen:
        frozen.extractall(tmp_path)
    with fcagraph.connect(tmp_path / "store") as old, fcagraph.connect(tmp_path / "new") as db:
        for kind in oracle.KINDS:
            stored = db.load(tmp_path / "folders" / kind)
            assert (stored.check(), stored.lattice(), stored.reducts()) == (
                [],
                old[kind].lattice(),
                old[kind].reducts(),
            )
            fcagraph.write(old[kind], tmp_path / kind)
            assert json.loads((tmp_path / kind / "manifest.json").read_text())["head"]["format"] == schema.FORMAT
            assert db.load(tmp_path / kind, replace=True).check() == []


def test_wrong_reducts_of_format_1_are_worked_out_afresh_and_stored_by_refresh(db):
    stored = thawed(db, 1, "classic")
    members = "MATCH (:Reduct {context: $context})-[:INCLUDES]->(a:Attribute) RETURN count(a) AS n"
    wrong, right = stored.cypher(members), stored.reducts()
    assert [row["members"] for row in right] == [["km", "ground"], ["climb", "ground"]]
    assert db.refresh("classic").reducts() == right
    assert stored.cypher(members) != wrong


def test_an_upgrade_keeps_annotations_and_overwrites_none(neo4j):
    with neo4j.connect() as db:
        thawed(db, 1, "classic")
        neo4j.run("MATCH (c:Concept {id: 3}), (o:Object {id: 0}) SET c:Role, c.owner = 'ann', o.position = 'guide'")
        with pytest.raises(LossError, match="the property position"):
            db.refresh("classic")
        neo4j.run("MATCH (o:Object {id: 0}) REMOVE o.position CREATE (:Team)-[:LIKES]->(o)")
        assert db.refresh("classic").summary()["format"] == schema.FORMAT
    assert neo4j.run("MATCH (c:Role), (:Team)-[:LIKES]->(o) RETURN c.id, c.owner, o.name") == [[3, "ann", "Beech Loop"]]


@pytest.mark.parametrize("kind", oracle.KINDS)
def test_an_upgrade_stops_before_a_name_that_a_user_gave_a_concept(neo4j, kind):
    with neo4j.connect() as db:
        stored = thawed(db, 1, kind)
        # Even one of the concept's attributes is the user's choice, if the name was another.
        ((id,),) = neo4j.run(
            """MATCH (c:Concept) WHERE size(c.intent) > 1 AND c.name <> c.intent[0]
            WITH c ORDER BY c.id LIMIT 1 SET c.name = c.intent[0] RETURN c.id"""
        )
        for write in db.refresh, db.drop:
            with pytest.raises(LossError, match=rf"the property name \(at Concept {id}\)\."):
                write(kind)
        assert neo4j.run("MATCH (c:Concept {id: $id}) RETURN c.name = c.intent[0]", id=id) == [[True]]
        assert db.refresh(kind, force=True).summary()["format"] == schema.FORMAT and stored.check() == []


def test_the_first_frozen_graph_answers_and_can_be_changed(db, examples):
    if hasattr(db.store, "server"):
        db.store.server.write((HERE / "format-1/four.cypher").read_text(encoding="utf-8"))
    else:
        (packed,) = HERE.glob("format-1/*.gz")
        db.store.folder.mkdir()
        (db.store.folder / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    stored = db["four"]
    assert (stored.summary()["format"], stored.summary()["layers"]) == (1, [1, 3, 5, 3])
    assert stored.concept(without=["a"])["extent"] == ["4"]
    assert stored.lattice() == fcagraph.mine(Context.from_file(examples / "four.csv"), kind="object-three-way")
    assert stored.check() == []
    assert db.append("four", Context.from_dict({"5": ["a"]})).summary()["objects"] == 5

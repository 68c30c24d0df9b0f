"""Changing a stored table: the graph is then that of a fresh load, and what survives keeps its id."""

import json

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fcagraph
from fcagraph import Context, Graph, InputError, LossError, NotFoundError, OptionError
from fcagraph.store.neo4j import patch

TREES = "tree,broadleaf,conifer,sheds\noak,x,,x\npine,,x,\nlarch,,x,x\nholly,x,,\n"


def ids_of(stored):
    """The id of each object, attribute and concept, by what it is."""
    text = "MATCH (n:{} {{context: $context}}) RETURN n.id AS id, {}"
    named = {
        (label, row["name"]): row["id"]
        for label in ("Object", "Attribute")
        for row in stored.cypher(text.format(label, "n.name AS name"))
    }
    concepts = stored.cypher(text.format("Concept", "n.intent AS had, n.negative_intent AS lacked"))
    return named | {("Concept", frozenset(c["had"]), frozenset(c["lacked"] or ())): c["id"] for c in concepts}


@st.composite
def histories(draw):
    """Options, a first table, and some writes, each with the table that it should leave."""
    context, case = draw(oracle.problems())
    options = oracle.as_options(case)
    if case["kind"] in ("classic", "object-three-way"):
        options |= {"implications": draw(st.booleans()), "factors": draw(st.booleans())}
    if case["require"] is None:
        options["aoc"] = draw(st.integers(0, 3)) == 0
    degree = st.sampled_from([0, 0.5, 1] if case["kind"] == "fuzzy" else [0, 1])
    columns, rows, writes = list(context.attributes), oracle.table_of(context), []

    def table(some):
        cells = [[row.get(m, 0) for m in columns] for row in some.values()]
        return Context.from_array(np.reshape(cells, (len(some), len(columns))), some, columns)

    for turn in range(draw(st.integers(1, 3))):
        verb = draw(st.sampled_from(["append", "update", "remove", "refresh", "load"]))
        stored = draw(st.lists(st.sampled_from(list(rows)), unique=True, max_size=2)) if rows else []
        if verb == "remove":
            rows = {name: row for name, row in rows.items() if name not in stored}
            writes.append((verb, stored, table(rows)))
            continue
        columns += [f"new{turn}"] * (len(columns) < 5 and draw(st.booleans()))
        names = [f"h{turn}", *(stored if verb != "append" else [])]
        new = {name: {m: draw(degree) for m in columns} for name in names}
        rows = rows | new
        if verb in ("refresh", "load"):
            columns = list(draw(st.permutations(columns)))
            new = rows = dict(draw(st.permutations(list(rows.items())))[draw(st.integers(0, 1)) :])
        writes.append((verb, table(new), table(rows)))
    return options, context, writes


@pytest.mark.parametrize("in_place", [True, False], ids=["in place", "by a new build"])
@settings(max_examples=20)
@given(histories())
def test_any_writes_leave_a_fresh_load_in_which_survivors_keep_their_ids(db, monkeypatch, in_place, history):
    if not in_place:
        if not hasattr(db.store, "server"):
            pytest.skip("The embedded store has one way to write.")
        monkeypatch.setattr(patch, "MOST_WEIGHT", -1)
    options, first, writes = history
    if "t" in db:
        db.drop("t")
    ids = ids_of(db.load(first, "t", **options))
    used = {(key[0], id) for key, id in ids.items()}
    for verb, argument, table in writes:
        if verb == "load":
            stored = db.load(argument, "t", replace=True, force=True, **options)
        else:
            stored = getattr(db, verb)("t", argument, force=True)
        fresh, before, ids = Graph.mine(table, **options), ids, ids_of(stored)
        lattice = stored.lattice()
        assert (stored.context(), lattice, stored.check()) == (fresh.table, fresh.lattice, [])
        assert [row["members"] for row in stored.reducts()] == list(map(list, fresh.reducts.names))
        assert all(ids["Concept", *oracle.key_of(concept)] == concept.id for concept in lattice)
        assert all(id == before[key] if key in before else (key[0], id) not in used for key, id in ids.items())
        assert stored.changes["concepts"]["added"] == sum(key[0] == "Concept" for key in ids.keys() - before.keys())
        used |= {(key[0], id) for key, id in ids.items()}


@pytest.fixture
def trees(db, cli, tmp_path):
    (tmp_path / "trees.csv").write_text(TREES)
    cli("load", "trees.csv")
    return db["trees"]


def test_unchanged_input_writes_nothing(trees, cli):
    def state():
        return trees.read(lambda snapshot: snapshot.head)

    before = state()
    for command in (["refresh", "trees"], ["update", "trees", "trees.csv"], ["load", "trees.csv", "--replace"]):
        assert "changed   no object, attribute or concept" in cli(*command).stdout
    assert state() == before


def test_refresh_reads_the_remembered_file_under_the_remembered_options(db, cli, tmp_path, monkeypatch):
    (tmp_path / "long.txt").write_text("when;who;what\n1;ann;read\n1;bob;read\n2;bob;write\n")
    cli("load", "long.txt", "--layout", "pairs", "--objects", "who", "--attributes", "what", "--min-support", 1)
    (tmp_path / "long.txt").write_text("when;who;what\n1;ann;read\n2;ann;audit\n2;cy;write\n")
    monkeypatch.chdir("/")
    summary = json.loads(cli("refresh", "long", "--format", "json").stdout)
    assert summary["changes"]["objects"] == {"added": 1, "removed": 1, "changed": 1}
    assert (summary["revision"], summary["source"], summary["concepts"]) == (2, str(tmp_path / "long.txt"), 3)
    assert db["long"].context() == Context.from_dict({"ann": ["read", "audit"], "cy": ["write"]})


def test_an_item_or_value_goes_with_its_last_object_and_a_column_stays(trees, db, cli, tmp_path):
    (tmp_path / "eyes.csv").write_text("name,eyes,tall\nAna,blue,\nBo,green,x\nCy,blue,\n")
    cli("load", "eyes.csv", "--scale", "auto")
    assert db.remove("eyes", "Bo").context().attributes == ("eyes=blue", "tall")
    (tmp_path / "more.csv").write_text("name,eyes,tall\nDi,grey,\n")
    assert db.append("eyes", tmp_path / "more.csv").context().attributes == ("eyes=blue", "eyes=grey", "tall")


def test_a_graph_is_emptied_only_by_force(trees, db, cli, tmp_path):
    (tmp_path / "trees.csv").write_text(TREES.partition("\n")[0])
    for command in ("load trees.csv --replace", "refresh trees", "remove trees oak pine larch holly"):
        assert "--force" in cli(*command.split(), status=1).stderr
    assert trees.summary()["objects"] == 4
    with pytest.raises(LossError):
        db.refresh("trees")
    assert db.refresh("trees", force=True).summary()["objects"] == 0


def test_a_wrong_change_is_refused_whole(trees, db):
    with pytest.raises(InputError, match="update"):
        db.append("trees", Context.from_dict({"yew": ["conifer"], "oak": []}))
    with pytest.raises(NotFoundError, match='Did you mean "larch"'):
        db.remove("trees", ["oak", "lurch"])
    assert trees.summary()["revision"] == 1
    db.load(trees.context(), "unfiled")
    with pytest.raises(OptionError, match="Give the file"):
        db.refresh("unfiled")


def test_ids_last_through_copies_and_exports(trees, db, cli, tmp_path):
    db.remove("trees", "oak")
    ids = ids_of(db.update("trees", Context.from_dict({"yew": ["conifer", "berries"]})))
    with fcagraph.connect(tmp_path / "other") as other:
        assert ids_of(db.copy("trees", other)) == ids
        later = ids_of(db.append("trees", Context.from_dict({"oak": ["broadleaf", "sheds"]})))
        assert ids_of(db.copy("trees", other, replace=True)) == later
    cli("export", "trees", "-o", "out")
    assert ids_of(db.load(tmp_path / "out")) == later
    cli("export", "trees", "-o", "out.json")
    exported = json.loads((tmp_path / "out.json").read_text())["concepts"]
    assert all(later["Concept", frozenset(c["intent"]), frozenset()] == c["id"] for c in exported)
    gone = min(set(range(8)) - {c["id"] for c in exported})
    assert "no concept" in cli("parents", "trees", "--id", gone, status=1).stderr


def test_a_lattice_that_is_mined_again_has_the_stored_ids(trees, db, monkeypatch):
    read = db.remove("trees", "oak").lattice()
    monkeypatch.setattr("fcagraph.graph.restored.READ_CONCEPTS", 0)
    assert trees.lattice().ids.tolist() == read.ids.tolist() != list(range(len(read)))


def test_a_graph_whose_ids_are_far_apart_is_read_whole(db):
    for turn in range(4):
        table = Context.from_array(~np.eye(6, dtype=bool), attributes=[f"{turn}{m}" for m in "abcdef"])
        stored = db.load(table, "t", replace=True)
    assert stored.lattice() == fcagraph.mine(table) and stored.check() == []


@settings(max_examples=60)
@given(oracle.contexts(), oracle.contexts(), st.sampled_from(oracle.KINDS), st.randoms())
def test_diff_goes_by_names_and_intents(old, new, kind, random):
    rows, columns = (random.sample(range(len(names)), len(names)) for names in (new.objects, new.attributes))
    cells = new.to_array()[np.ix_(rows, columns)]
    shuffled = Context.from_array(cells, [new.objects[g] for g in rows], [new.attributes[m] for m in columns])

    def things(table):
        had = {("object", g): {m for m in row if row[m]} for g, row in oracle.table_of(table).items()}
        concepts = {("concept", oracle.key_of(c)): c.support for c in fcagraph.mine(table, kind=kind)}
        return had | {("attribute", m): None for m in table.attributes} | concepts

    before, after = things(old), things(new)
    expected = {("added", *key) for key in after.keys() - before} | {("removed", *k) for k in before.keys() - after}
    expected |= {("changed", *key) for key in before.keys() & after if before[key] != after[key]}
    found = [
        (
            row["change"],
            row["what"],
            row["name"] or (frozenset(row["intent"]), frozenset(row.get("negative_intent", ()))),
        )
        for row in fcagraph.diff(old, shuffled, kind=kind)
    ]
    assert (set(found), len(found)) == (expected, len(expected))


def test_diff_reads_a_file_as_the_stored_graph_was_read(db, cli, tmp_path):
    (tmp_path / "eyes.csv").write_text("name,eyes,tall\nAna,blue,\nBo,green,x\nCy,blue,\n")
    cli("load", "eyes.csv", "--scale", "auto", "--min-support", 2)
    (tmp_path / "eyes.csv").write_text("name,tall,eyes\nCy,,blue\nBo,x,blue\nAna,,blue\n")
    rows = json.loads(cli("diff", "eyes", "eyes.csv", "--format", "json").stdout)
    assert [tuple(row.values()) for row in rows] == [
        ("changed", "object", "Bo", None, None, None),
        ("removed", "attribute", "eyes=green", None, None, None),
        ("removed", "concept", None, [], 3, None),
        ("changed", "concept", None, ["eyes=blue"], 2, 3),
    ]


@pytest.mark.parametrize("options", [{}, {"lattice": False}, {"min_support": 4}], ids=str)
def test_stored_factors_cover_each_object_after_every_write(db, examples, options):
    db.load(examples / "animals.csv", factors=True, **options)
    stored = db.update("animals", Context.from_dict({"fox": ["flies", "scales"], "bee": ["flies", "eggs"]}))
    table, factors = stored.context(), stored.query("factors")
    assert [row["intent"] for row in factors] == [list(factor.intent) for factor in fcagraph.factors(table)]
    for name in table.objects:
        roles = stored.query("object_factors", object=name)
        assert {m for role in roles for m in role["intent"]} == set(table.intent([name]))
    assert stored.check() == []


def test_without_the_topology_none_is_stored_and_it_can_still_be_asked(db, examples):
    stored = db.load(examples / "animals.csv", topology=False)
    assert stored.cypher("MATCH (:Attribute {context: $context})-[r]->(:Attribute) RETURN count(r) AS n") == [{"n": 0}]
    with pytest.raises(NotFoundError, match="topology=False"):
        stored.query("topology")
    whole = db.load(examples / "animals.csv", "whole")
    assert sorted(map(str, stored.topology())) == sorted(map(str, whole.topology()))
    assert stored.query("attribute_roles") == whole.query("attribute_roles")
    assert db.remove("animals", "fox").summary()["edges"] is None


def test_decision_reducts_are_stored_by_column(db, tmp_path):
    rows = "".join(
        f"p{i},{a},{b},{c},{int('high' in (a, b))}\n"
        for i, (a, b, c) in enumerate(
            (a, b, c) for a in ("high", "low") for b in ("high", "low", "none") for c in ("red", "blue")
        )
    )
    (tmp_path / "ill.csv").write_text("name,fever,rash,eyes,sick\n" + rows)
    stored = db.load(tmp_path / "ill.csv", scale="auto", decisions=["sick"])
    assert stored.reducts() == [{"reduct": 1, "members": ["fever", "rash"]}]
    assert [(row["member"], row["role"]) for row in stored.query("reduct_members")] == [
        ("fever", "core"),
        ("rash", "core"),
    ]
    text = "MATCH (a:Attribute {context: $context, name: 'rash=none'}) RETURN a.`column` AS origin, a.value AS value"
    assert stored.cypher(text) == [{"origin": "rash", "value": "none"}]


def test_a_table_is_fuzzy_only_while_it_has_degrees(db):
    db.load(Context.from_dict({"p": ["a"]}), "t")
    assert db.append("t", Context.from_dict({"q": {"a": 0.5}})).summary()["kind"] == "fuzzy"
    assert db.remove("t", "q").summary()["kind"] == "classic"


def test_removing_an_object_moves_no_other(trees, db):
    text = "MATCH (o:Object {context: $context}) RETURN o.position AS position ORDER BY o.id"
    db.remove("trees", "oak")
    db.append("trees", Context.from_dict({"yew": ["conifer"]}))
    assert [row["position"] for row in trees.cypher(text)] == [1, 2, 3, 4]

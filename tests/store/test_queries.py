"""Every stored query, on both stores, against the lattice in memory (which the oracle has judged)."""

import json

import oracle
import pytest
from hypothesis import given, settings

import fcagraph
from fcagraph import Context, NotFoundError
from fcagraph.store.queries import queries


def rows(concepts):
    return [concept.to_dict() for concept in concepts]


def assert_answers_equal(stored, lattice):
    for k in range(len(lattice.layer_sizes) + 1):
        assert stored.layer(k) == rows(lattice.layer(k))
    for concept in lattice:
        above = [other for other in lattice if oracle.below(oracle.key_of(concept), oracle.key_of(other))]
        below = [other for other in lattice if oracle.below(oracle.key_of(other), oracle.key_of(concept))]
        assert stored.parents(id=concept.id) == rows(concept.parents)
        assert stored.children(id=concept.id) == rows(concept.children)
        assert stored.query("ancestors", id=concept.id) == rows(above)
        assert stored.query("descendants", id=concept.id) == rows(below)
        expected = concept.to_dict() | {"extent": concept.degrees if lattice.kind == "fuzzy" else list(concept.extent)}
        if lattice.kind == "attribute-three-way":
            expected["negative_extent"] = list(concept.negative_extent)
        found = stored.concept(concept.intent, without=concept.negative_intent)
        if "generator" in found:
            assert lattice.concept(found.pop("generator"), without=found.pop("negative_generator", ())) == concept
        assert found == expected


@settings(max_examples=25)
@given(oracle.problems())
def test_stored_queries_are_right_for_every_kind_and_constraint(db, problem):
    context, case = problem
    if "t" in db:  # Written over another, it would keep that one's ids.
        db.drop("t")
    stored = db.load(context, "t", **oracle.as_options(case))
    lattice = fcagraph.mine(context, **oracle.as_options(case))
    assert stored.lattice() == lattice
    assert stored.check() == []
    if len(lattice) <= 12:
        assert_answers_equal(stored, lattice)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("blogger", {}),
        ("four", {"kind": "object-three-way"}),
        ("four", {"kind": "attribute-three-way"}),
        ("fuzzy", {}),
        ("fuzzy-decision", {"decisions": ["d1", "d2", "d3"]}),
        ("letters", {"require": "a | c"}),
    ],
)
def test_stored_queries_are_right_on_the_papers_tables(db, examples, table, options):
    context = Context.from_file(examples / f"{table}.csv")
    assert_answers_equal(db.load(context, table, **options), fcagraph.mine(context, **options))


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("fuzzy", {"max_layer": 1}),
        ("fuzzy", {"require": "a4"}),
        ("patients", {"kind": "attribute-three-way", "require": "b"}),
        ("patients", {"kind": "attribute-three-way", "max_layer": 2}),
        ("letters", {"min_support": 2}),
    ],
)
def test_a_concept_that_constraints_leave_out_is_never_answered_by_another(db, examples, table, options):
    context = Context.from_file(examples / f"{table}.csv")
    stored, kept = db.load(context, table, **options), {c.intent for c in fcagraph.mine(context, **options)}
    whole = fcagraph.mine(context, kind=options.get("kind"))
    for names in filter(lambda names: len(names) <= 2, oracle.subsets(context.attributes)):
        if (intent := whole.concept(names).intent) in kept:
            assert stored.concept(names)["intent"] == list(intent)
        else:
            with pytest.raises(NotFoundError, match="leaves out"):
                stored.concept(names)


@pytest.mark.parametrize("table", ["blogger", "four", "letters", "patients", "students"])
def test_the_papers_topologies_and_reducts_come_from_the_store(db, examples, table):
    expected = json.loads((examples / f"{table}.expected.json").read_text())
    stored = db.load(examples / f"{table}.csv")
    edges = expected["topology"]["edges"]
    assert {tuple(row.values()) for row in stored.topology()} == {
        (e["from"], e["to"], e["kind"], len(e["objects"])) for e in edges
    }
    for edge in edges:
        assert [row["object"] for row in stored.query("shared_objects", a=edge["from"], b=edge["to"])] == edge[
            "objects"
        ]
    assert sorted(row["members"] for row in stored.reducts()) == expected["reducts"]
    roles = stored.query("attribute_roles")
    assert [row["attribute"] for row in roles if row["top"]] == expected["topology"]["top_attributes"]
    for row in roles:
        holding = sum(row["attribute"] in reduct for reduct in expected["reducts"])
        assert row["role"] == {len(expected["reducts"]): "core", 0: "redundant"}.get(holding, "optional")


def papers_answers():
    from pathlib import Path

    for file in sorted((Path(__file__).parents[2] / "examples").glob("*.expected.json")):
        for key, answer in json.loads(file.read_text()).items():
            if key in oracle.KINDS or key.startswith("--"):
                yield pytest.param(file.name.partition(".")[0], key, answer, id=f"{file.name.partition('.')[0]} {key}")


@pytest.mark.parametrize(("table", "key", "answer"), list(papers_answers()))
def test_the_papers_lattices_come_from_the_store(db, examples, table, key, answer):
    option, _, value = key.removeprefix("--").partition(" ")
    options = {option.replace("-", "_"): value.strip('"')} if value else {"kind": key}
    stored = db.load(examples / f"{table}.csv", **options)
    ids = {}
    for concept in answer["concepts"]:
        found = stored.concept(concept["intent"], without=concept.get("negative_intent", []))
        ids[concept["id"]] = found["id"]
        assert {key: found[key] for key in concept} == concept | {"id": found["id"]}
    covers = stored.cypher("MATCH (c:Concept {context: $context})-[:SUBCONCEPT_OF]->(p) RETURN c.id AS c, p.id AS p")
    assert stored.summary()["concepts"] == len(ids)
    assert sorted((row["c"], row["p"]) for row in covers) == sorted((ids[c], ids[p]) for c, p in answer["covers"])


def test_an_objects_layer_and_depth_are_those_of_its_concept(db, examples):
    stored = db.load(examples / "students.csv")
    layers = {row["object"]: row["layer"] for row in stored.query("object_layers")}
    assert layers == {"2": 2, "3": 2, "4": 3, "5": 3, "6": 3, "1": 4}
    blogger = db.load(examples / "blogger.csv")
    assert {"object": "8", "layer": 2, "depth": 3} in blogger.query("object_layers")
    (row,) = stored.query("object_concept", object="2")
    assert (row["intent"], row["layer"]) == (["e", "f"], 2)


def test_awkward_names_stay_text(db):
    names = [
        "a, b",
        '"quoted"',
        "it's `x` {y} $z",
        "\\n",
        "<script>",
        "甜",
        "null",
        "[1]",
        "2020-01-01",
        " x'}) DETACH DELETE x //",
    ]
    context = Context.from_dict({name: names[: i + 1] for i, name in enumerate(names)})
    for stored_name in (names[2], names[-1], "../up", "A", "a"):
        assert db.load(context, stored_name).context() == context
    assert sorted(db) == sorted([names[2], names[-1], "../up", "A", "a"])
    for i, name in enumerate(names):
        concept = db[names[2]].concept([name])
        assert (concept["intent"], concept["extent"]) == (names[: i + 1], names[i:])


def test_a_path_of_more_than_thirty_covers_is_followed_to_its_end(db):
    stored = db.load(Context.from_dict({g: range(g + 1) for g in range(40)}), "chain")
    text = "MATCH (c:Concept {context: $context, id: 39})-[:SUBCONCEPT_OF*1..]->(a) RETURN count(*) AS above"
    assert stored.cypher(text) == [{"above": 39}]


def test_ordering_before_collect_keeps_the_right_rows(db, examples):
    """Guards an upgrade of the embedded engine: some releases collect the wrong rows here."""
    text = "MATCH (n:Concept {context: $context}) WITH n ORDER BY n.id DESC LIMIT 2 RETURN collect(n.id) AS ids"
    assert sorted(db.load(examples / "blogger.csv").cypher(text)[0]["ids"]) == [20, 21]


@pytest.mark.parametrize("query", queries(), ids=lambda query: query.name)
def test_each_query_opens_with_its_purpose_and_declares_its_parameters(query):
    import re

    assert query.text.startswith("// ") and query.purpose.endswith(".")
    assert set(re.findall(r"\$(\w+)", query.text)) == {"context"} | {parameter.name for parameter in query.parameters}

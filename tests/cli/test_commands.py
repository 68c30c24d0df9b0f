import csv
import io
import json

import numpy as np
import pytest
import servers

from fcagraph import Context
from fcagraph.formats import write_context
from fcagraph.store.queries import queries


def answer(cli, *arguments):
    return json.loads(cli(*arguments, "--format", "json").stdout)


def test_the_main_job_on_each_store(cli, place, examples):
    counts = {"objects": 10, "attributes": 7, "crosses": 26, "concepts": 22, "covers": 42, "layers": [1, 6, 9, 6]}
    assert counts.items() <= answer(cli, "load", examples / "blogger.csv").items()
    assert counts.items() <= answer(cli, "show", "blogger").items()
    assert counts.items() <= answer(cli, "mine", examples / "blogger.csv").items()
    assert sorted(row["intent"] for row in answer(cli, "layer", "blogger", 1)) == [
        [f"a{m}"] for m in (1, 2, 3, 4, 6, 7)
    ]
    assert sorted(row["intent"] for row in answer(cli, "parents", "blogger", "a3", "a4")) == [["a3"], ["a4", "a7"]]
    (concept,) = answer(cli, "concept", "blogger", "a5")
    assert (concept["intent"], concept["extent"]) == (["a2", "a5"], ["2", "10"])
    assert [row["intent"] for row in answer(cli, "children", "blogger", "--id", concept["id"])] == [["a2", "a5", "a7"]]
    assert answer(cli, "reduct", "blogger") == [{"reduct": 1, "members": [f"a{m}" for m in range(1, 8)]}]
    assert {"from": "a2", "to": "a5", "kind": "contains", "weight": 2} in answer(cli, "topology", "blogger")
    by_query = answer(
        cli, "query", "blogger", "generated_concept", "--param", "attributes=a2", "--param", 'attributes=["a5"]'
    )
    assert by_query[0]["id"] == concept["id"]
    assert "sound" in cli("check", "blogger").stderr
    cli("drop", "blogger")
    assert answer(cli, "list") == []


def test_not_names_a_negated_attribute(cli, place, examples):
    cli("load", examples / "four.csv", "--kind", "object-three-way")
    (concept,) = answer(cli, "concept", "four", "--not", "a")
    assert (concept["intent"], concept["negative_intent"], concept["extent"]) == (["b", "c", "d"], ["a"], ["4"])


@pytest.mark.huge
def test_mushroom_and_retail_give_the_same_right_answers_from_both_stores(cli, neo4j, datasets):
    """Neo4j has a 512 MB heap here."""
    expected = json.loads((datasets / "data/expected.json").read_text())
    for name, options in (("mushroom", []), ("retail", ["--min-support", "20"])):
        counts, answers = expected[" ".join([f"{name}.dat", *options])], []
        for db in ("embedded", neo4j.bolt):
            assert counts.items() <= answer(cli, "load", datasets / f"data/{name}.dat", *options, "--db", db).items()
            layer = answer(cli, "layer", name, 3, "--db", db)
            assert len(layer) == counts["layers"][3]
            answers.append(
                [
                    layer,
                    *(
                        answer(cli, *question, "--db", db)
                        for question in (["parents", name, *layer[7]["intent"]], ["reduct", name])
                    ),
                ]
            )
        assert answers[0] == answers[1]
    cli("load", datasets / "data/mushroom.dat", "--replace", "--db", neo4j.bolt)
    assert scans(neo4j, "mushroom", ["1", "3"], "1") == {}
    for name in ("mushroom", "retail"):
        cli("drop", name, "--db", neo4j.bolt)
    assert neo4j.run("MATCH (n) RETURN count(n)") == [[0]]


@pytest.mark.slow
def test_no_stored_query_scans_a_label_or_an_index(neo4j):
    with neo4j.connect() as database:
        for seed in range(3):
            cells = np.random.default_rng(seed).random((300, 40)) < 0.12
            database.load(Context.from_array(cells), f"t{seed}", implications=True)
    assert scans(neo4j, "t0", ["1", "3"], "1") == {}


def scans(neo4j, name, attributes, object_name):
    """For each stored query whose plan scans, the operators that do."""

    def operators(plan):
        return [
            plan["operatorType"],
            *(operator for child in plan.get("children", []) for operator in operators(child)),
        ]

    values = {"attribute": attributes[0], "attributes": attributes, "object": object_name, "boolean": False}
    with neo4j.connect() as database, database.store.server.session() as session:
        session.run("CALL db.prepareForReplanning()").consume()  # Plans follow statistics, which lag behind a load.
        found = {}
        for query in queries():
            parameters = {parameter.name: values.get(parameter.type, 1) for parameter in query.parameters}
            plan = session.run(f"EXPLAIN {query.text}", parameters | {"context": name}).consume().plan
            found[query.name] = [operator for operator in operators(plan) if "Scan" in operator]
    return {name: operators for name, operators in found.items() if operators}


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["load", "absent.csv"], 1, "absent.csv"),
        (["load", "bad.csv"], 1, "--scale"),
        (["load", "four.csv"], 1, "--replace"),
        (["load", "four.csv", "--replace", "--require", "e"], 1, 'no attribute "e"'),
        (["load", "four.csv", "--replace", "--max-concepts", "3"], 1, "--min-support 3 (3 concepts)"),
        (["load", "four.csv", "--replace", "--require", "a", "--ignore", "a"], 2, "--ignore or --decision removes"),
        (["load", "four.csv", "--name", "x", "--kind", "three"], 2, "object-three-way"),
        (["load", "four.csv", "--name", "a\x1bb"], 2, "--name"),
        (["load", "."], 2, "--name"),
        (["append", "fuor", "four.csv"], 1, 'Did you mean "four"'),
        (["append", "four", "bad.csv"], 1, "oak"),
        (["layer", "fours", "1"], 1, 'Did you mean "four"'),
        (["parents", "four", "A"], 1, 'Did you mean "a"'),
        (["parents", "four", "--id", "10"], 1, "has 10"),
        (["parents", "four", "--id", "9" * 30], 2, "whole number"),
        (["parents", "four", "a", "--id", "1"], 2, "one of the two"),
        (["parents", "four", "--not", "a"], 2, "object-three-way"),
        (["query", "four", "parent"], 1, 'Did you mean "parents"'),
        (["query", "four", "layer"], 2, "--param k="),
        (["query", "four", "layer", "--param", "k=one"], 2, "whole number"),
        (["query", "four", "object_concept", "--param", "object=5"], 1, 'no object "5"'),
        (["query", "four", "leads_to", "--param", "attribute=a"], 1, "--implications"),
        (["cypher", "four", "MATCH (c RETURN c"], 1, "query failed"),
        (["export", "four", "-o", "."], 1, "not empty"),
        (["mine", "four.csv", "-o", "four.csv"], 1, "input"),
        (["mine", "four.csv", "--cluster", "local"], 2, "-o FOLDER"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_mistake_gets_one_line_with_its_cure_and_changes_nothing(
    cli, db, examples, tmp_path, arguments, status, words
):
    (tmp_path / "four.csv").write_bytes((examples / "four.csv").read_bytes())
    (tmp_path / "bad.csv").write_text("tree,a,b\noak,x,maybe\npine,,x\n")
    db.load("four.csv")
    before = db.store.heads()
    result = cli(*arguments, status=status)
    (line,) = [line for line in result.stderr.splitlines() if not line.startswith("Note: ")]
    assert words in line and not result.stdout
    assert db.store.heads() == before


def test_a_bad_formula_is_shown_with_a_caret(cli, examples):
    assert cli("mine", examples / "four.csv", "--require", "a & | b", status=2).stderr.endswith("  a & | b\n      ^\n")


def test_a_wrong_password_is_named_and_never_shown(cli, neo4j, monkeypatch, caplog):
    caplog.set_level(1)
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-secret")
    told = cli("list", "--db", neo4j.bolt, status=1).stderr
    assert "NEO4J_PASSWORD" in told and told.count("\n") == 1
    told += cli("list", "--db", neo4j.bolt.replace("//", "//neo4j:not-the-secret@"), status=2).stderr
    assert "not-the-secret" not in told + caplog.text


def test_a_server_that_is_down_is_an_error_and_no_other_store_is_used(cli, examples, tmp_path, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{servers.free_port()}")
    assert "docker compose up -d" in cli("load", examples / "four.csv", "--db", "neo4j", status=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_control_characters_never_reach_the_terminal(cli, tmp_path):
    name = "red\x1b[31m\x9b\u202e[bold]"
    (tmp_path / "t.csv").write_text(f"object,{name},=1+1\n{name},x,x\nplain,,x\n", encoding="utf-8")
    cli("load", "t.csv")
    shown = [
        cli("concept", "t", name),
        cli("concept", "t", name, "--format", "json"),
        cli("concept", "t", name + "!", status=1),
    ]
    assert not {"\x1b", "\x9b", "\u202e"} & set("".join(result.output for result in shown))
    assert "[bold]" in shown[0].stdout
    assert json.loads(shown[1].stdout)[0]["extent"] == [name]
    assert list(csv.reader(io.StringIO(cli("topology", "t", "--format", "csv").stdout)))[1][0] == "'=1+1"


def test_a_table_that_is_cut_short_says_so_and_json_is_whole(cli, tmp_path):
    write_context(Context.from_dict({g: [g] for g in range(150)}), tmp_path / "t.cxt")
    cli("load", "t.cxt")
    assert "The first 100 of 150 rows" in cli("layer", "t", 1).stdout
    assert len(answer(cli, "layer", "t", 1)) == 150

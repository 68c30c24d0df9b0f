"""The HTTP API of a real server."""

import asyncio
import csv
import json
import os
import signal
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations
from pathlib import Path
from urllib.parse import quote

import httpx
import numpy as np
import pytest

import fcagraph
from fcagraph import Context
from fcagraph.core.keywords import in_shell
from fcagraph.core.notes import note
from fcagraph.server import jobs, object_csv, openapi, state, view_answers
from fcagraph.store import bounded, held
from fcagraph.store.queries import Query, queries

NAME = 'a/selection %2F?#"<b> שלום'


def get(client, graph, part="", status=200, **parameters):
    response = client.get(f"/api/graphs/{quote(graph, safe='')}{part and '/'}{part}", params=parameters)
    assert response.status_code == status, response.text
    return response.json()


def intents(rows):
    return {(frozenset(row["intent"]), frozenset(row.get("negative_intent", ())), row["support"]) for row in rows}


def test_graphs_are_what_list_and_show_give_whatever_their_names(db, api, examples, cli):
    assert api.get("/api/graphs").json() == []
    db.load(examples / "animals.csv", NAME)
    assert api.get("/api/graphs").json() == json.loads(cli("list", "--format", "json").stdout)
    assert get(api, NAME) == json.loads(cli("show", NAME, "--format", "json").stdout)
    assert get(api, NAME, "selection")["support"] == 10
    db.drop(NAME)
    assert get(api, NAME, "selection", 404)["code"] == get(api, NAME, "version", 404)["code"] == "not_found"


def test_every_stored_query_gives_its_rows_and_pages_of_them(db, api, examples):
    graph = db.load(examples / "animals.csv", implications=True, factors=True)
    values = {"concept": 2, "integer": 1, "attribute": "eggs", "attributes": ["eggs", "swims"], "object": "bat"}
    assert [row["query"] for row in api.get("/api/queries").json()] == [query.name for query in queries()]
    for query in queries():
        given = {p.name: values[p.type] for p in query.parameters if not p.default or p.name == "attributes"}
        rows = list(graph.query(query.name, **given))
        assert get(api, "animals", f"queries/{query.name}", **given) == rows, query.name
        if all(parameter.name != "limit" for parameter in query.parameters):
            assert get(api, "animals", f"queries/{query.name}", **given, skip=1, limit=2) == rows[1:3], query.name
    factors = get(api, "animals", "factors", skip=1, limit=2)
    assert intents(factors["factors"]) == intents(graph.factors()[1:3]) and factors["total"] == len(graph.factors())
    assert intents(get(api, "animals", "layers/2")["concepts"]) == intents(graph.layer(2))


def test_too_many_rows_are_refused_and_never_cut_in_silence(sample_api, samples, monkeypatch):
    monkeypatch.setattr(bounded, "MOST_ROWS", 3)
    rows = samples["animals"].query("descendants", id=0)
    assert "limit and skip" in get(sample_api, "animals", "queries/descendants", 422, id=0)["message"]
    assert get(sample_api, "animals", "queries/descendants", id=0, limit=3) == rows[:3]
    assert get(sample_api, "animals", "queries/objects_with", 422, limit=4)["code"] == "limit"


@pytest.mark.parametrize(
    "options",
    [{}, {"require": "eggs", "max_layer": 1, "min_support": 3}, {"aoc": True}, {"lattice": False}],
    ids=lambda options: "-".join(options) or "whole",
)
def test_a_selection_is_of_the_whole_table_and_has_an_id_if_it_is_stored(db, api, examples, options):
    table = Context.from_file(examples / "animals.csv")
    db.load(table.without(objects="bat"), "zoo", **options)
    graph = db.append("zoo", table.subcontext("bat"))
    stored = {concept.intent: concept.id for concept in (graph.lattice() if options.get("lattice", True) else ())}
    for concept in fcagraph.mine(table):
        found = get(api, "zoo", "selection", attribute=list(concept.intent))
        assert (found["id"], found["support"]) == (stored.get(concept.intent), concept.support)
        for side in ("parents", "children"):
            assert intents(found[side]) == intents(other.to_dict() for other in getattr(concept, side))
    asked = graph.selection("eggs", target="flies")
    assert get(api, "zoo", "selection", attribute="eggs", target="flies") == asked | {"revision": 2}
    facets = [{key: facet[key] for key in ("attribute", "support")} for facet in asked["facets"]]
    assert facets == list(graph.query("facets", attributes=["eggs"]))


@pytest.mark.parametrize("name", ["pumps", "patients", "four", "fuzzy"])
def test_layers_lead_to_their_concepts_and_answers_have_their_described_shapes(sample_api, samples, name):
    graph = samples[name]
    target, lattice = graph.context().attributes[-1], graph.lattice()
    for k, size in enumerate(lattice.layer_sizes):
        page = get(sample_api, name, f"layers/{k}", target=target)
        ids = [row["id"] for row in page["concepts"]]
        assert openapi.Layer(**page).total == size
        assert intents(page["concepts"]) == intents(concept.to_dict() for concept in lattice.layer(k))
        assert k != 2 or get(sample_api, name, "layers/2", skip=1, limit=1)["concepts"][0]["id"] == ids[1]
        for row in page["concepts"][:3]:
            asked = {"attribute": row["generator"], "without": row.get("negative_generator", []), "target": target}
            found = openapi.Selection(**get(sample_api, name, "selection", **asked, diagram=600))
            assert (found.id, found.target_support) == (row["id"], row["target_support"])
            assert openapi.Objects(**get(sample_api, name, "objects", **asked)).total == row["support"]
    assert openapi.Found(**get(sample_api, name, "find")).objects


def test_a_graph_of_the_first_format_has_its_ids_and_layers_too(tmp_path, served):
    with zipfile.ZipFile(Path(__file__).parent.parent / "store/format-1/walks.zip") as frozen:
        frozen.extractall(tmp_path)
    with fcagraph.connect(tmp_path / "store") as database:
        client, rows = served(database), database["object-three-way"].layer(2)
        assert intents(get(client, "object-three-way", "layers/2")["concepts"]) == intents(rows)
        for row in rows:
            asked = {"attribute": row["intent"], "without": row["negative_intent"]}
            assert get(client, "object-three-way", "selection", **asked)["id"] == row["id"]


def test_the_further_views_are_what_python_gives(sample_api, samples):
    graph = samples["pumps"]
    views = {
        "rules": openapi.Rules,
        "reducts": openapi.Reducts,
        "factors": openapi.Factors,
        "topology": openapi.Topology,
    }
    with ThreadPoolExecutor(4) as pool:
        rules, reducts, factors, topology = found = list(pool.map(lambda part: get(sample_api, "pumps", part), views))
    assert all(shape(**answer).total for shape, answer in zip(views.values(), found, strict=True))
    expected = graph.rules()
    assert [{key: row[key] for key in expected.columns} for row in rules["rules"]] == list(expected)
    members = [{*reducts["roles"]["core"]["names"], *row["beyond_core"]["names"]} for row in reducts["reducts"]]
    assert members == [set(row["members"]) for row in graph.reducts()]
    assert intents(factors["factors"]) == intents(graph.factors())
    edges = list(graph.topology())
    assert topology["total"] == len(edges) and all(edge in edges for edge in topology["edges"])
    assert sorted(edge["weight"] for edge in topology["edges"]) == sorted(edge["weight"] for edge in edges)[-30:]


def test_the_download_has_every_object_and_no_formula(tmp_path, served):
    names = ["=1+1", 'a,"b"', *(f"g{i}" for i in range(4500))]
    with fcagraph.connect(tmp_path) as database:
        database.load(Context.from_dict(dict.fromkeys(names, ("m",)) | {"other": []}), "many")
        text = served(database).get("/api/graphs/many/objects.csv?attribute=m").text
    assert [row["object"] for row in csv.DictReader(text.splitlines())] == ["'=1+1", *names[1:]]


def test_the_download_has_the_columns_of_the_source_unless_those_are_too_many(sample_api, examples, monkeypatch):
    def rows(address):
        return list(csv.DictReader(sample_api.get(f"/api/graphs/{address}").text.splitlines()))

    with open(examples / "pumps.csv") as file:
        source = list(csv.DictReader(file))
    for row, pump in zip(rows("pumps/objects.csv?target=failed%3Dyes"), source, strict=True):
        cut = max((cut for cut in (4, 8, 10) if float(pump["years"]) >= cut), default=0)
        assert (row["object"], row["site"], row["has failed=yes"]) == (pump["pump"], pump["site"], pump["failed"])
        assert (row["years"], row["noisy"]) == (f">={cut}" if cut else "", "x" * (pump["noisy"] in ("yes", "x", "1")))
    assert all(row["a1"] == row["degree"] for row in rows("fuzzy/objects.csv?attribute=a1"))
    monkeypatch.setattr(object_csv, "MOST_COLUMNS", 3)
    assert rows("animals/objects.csv")[1] == {"object": "carp", "attributes": '["swims", "eggs", "scales"]'}


@pytest.mark.parametrize("asked", [{}, {"then": "noisy"}])
def test_a_rule_leads_to_the_objects_of_its_premise(sample_api, asked):
    rules = get(sample_api, "pumps", "rules", **asked)["rules"]
    assert any(rule["generator"] != rule["premise"] for rule in rules)
    for rule in rules:
        others = [name for name in rule["premise"] if name not in rule["generator"]]
        found = get(sample_api, "pumps", "objects", attribute=rule["generator"], condition=others)
        assert rule["support"] / found["total"] == rule["confidence"]


@pytest.mark.parametrize(
    ("address", "status", "code", "words"),
    [
        ("animal/selection", 404, "not_found", 'Did you mean "animals"?'),
        ("animals/selection?attribute=egs", 404, "not_found", 'Did you mean "eggs"?'),
        ("animals/selection?attributes=eggs", 400, "option", 'Did you mean "attribute"?'),
        ("pumps/selection?attribute=failed%3Dyes", 400, "option", "target"),
        ("animals/selection?without=eggs", 400, "option", "object-three-way"),
        ("animals/selection?limit=10001", 400, "option", "10000"),
        ("animals/objects?skip=99999999999999999999999", 400, "option", "parameter skip"),
        ("animals/queries/layer", 400, "option", "needs k"),
        ("animals/queries/layer?k=1&k=2", 400, "option", "once"),
        ("animals/queries/layer?k=1&context=pumps", 400, "option", "context"),
        ("animals/queries/layer?k=1&limit=x", 400, "option", "limit"),
        ("animals/queries/MATCH%20(n)%20RETURN%20n", 404, "not_found", "stored query"),
        ("animals/rules?min_confidence=2", 400, "option", "share"),
        ("animals/cypher", 404, "not_found", "/openapi.json"),
        ("fuzzy/factors", 400, "option", "no agreed notion"),
        ("%FF%00/selection", 404, "not_found", "no graph"),
    ],
)
def test_an_error_is_json_with_a_code_and_a_cure(sample_api, address, status, code, words):
    response = sample_api.get(f"/api/graphs/{address}")
    assert (response.status_code, response.json()["code"]) == (status, code) and words in response.json()["message"]


def test_openapi_describes_every_route_and_all_of_them_only_read(sample_api):
    paths = sample_api.get("/openapi.json").json()["paths"]
    assert {"/api/graphs/{name}/selection", "/api/graphs/{name}/queries/{query}"} < paths.keys()
    assert all(list(methods) == ["get"] and methods["get"]["description"] for methods in paths.values())
    assert sample_api.get("/docs").status_code == sample_api.get("/page/..%2Fapp.py").status_code == 404
    assert sample_api.delete("/api/graphs/animals").json()["code"] == "read_only"


def test_twenty_clients_get_the_rows_of_one_revision_during_updates(db, api):
    chance = np.random.default_rng(0)
    tables = {revision: Context.from_array(chance.random((30, 6)) < 0.5) for revision in (1, 2, 3)}
    ids = {1: {concept.intent: concept.id for concept in db.load(tables[1], "changing").lattice()}}
    written, finished = [1], threading.Event()

    def client(attributes):
        answers = []
        while not finished.wait(0.15) or not answers or answers[-1]["revision"] < written[-1]:
            least = written[-1]
            answers.append(get(api, "changing", "selection", attribute=attributes, limit=0))
            assert answers[-1]["revision"] >= least
        return attributes, answers

    with ThreadPoolExecutor(20) as pool:
        clients = [pool.submit(client, list(names)) for names in combinations(tables[1].attributes, 3)]
        try:
            for revision in (2, 3):
                graph = db.update("changing", tables[revision])
                written.append(revision)
                ids[revision] = {concept.intent: concept.id for concept in graph.lattice()}
        finally:
            finished.set()
    for attributes, answers in (future.result() for future in clients):
        for found in answers:
            table = tables[found["revision"]]
            intent = table.intent(extent := table.extent(attributes))
            assert (found["support"], found["intent"]) == (len(extent), list(intent))
            assert found["id"] == ids[found["revision"]][intent]


def test_few_tables_are_held_and_one_that_is_read_slowly_keeps_no_step_waiting(samples, served, monkeypatch):
    read, entered, released = [], threading.Event(), threading.Event()

    def noted(snapshot):
        read.append(snapshot.head["name"])
        if read[-1] == "pumps":
            entered.set()
            released.wait(60)
        return held.HeldGraph(snapshot)

    monkeypatch.setattr(state, "HeldGraph", noted)
    monkeypatch.setattr(state, "MOST_HELD", 2)
    client = served(samples)
    with ThreadPoolExecutor(10) as pool:
        slow = [pool.submit(get, client, "pumps", "selection") for _ in range(10)]
        entered.wait(60)
        assert get(client, "animals", "selection") == get(client, "animals", "selection")
        assert not any(future.done() for future in slow)
        released.set()
    for name in ("four", "pumps", "animals"):
        get(client, name, "selection")
    assert read == ["pumps", "animals", "four", "animals"]


def test_work_that_takes_too_long_is_ended_with_a_cure(samples, served, monkeypatch):
    monkeypatch.setattr(jobs, "SECONDS", 0.01)
    assert "`fcagraph rules`" in get(served(samples), "animals", "rules", 422)["message"]


def sleeping(problem):
    time.sleep(600)


def test_work_that_nobody_waits_for_keeps_no_other_waiting(samples, served, monkeypatch):
    monkeypatch.setattr(jobs, "SECONDS", 600)
    monkeypatch.setattr(view_answers, "reducts_answer", sleeping)
    client = served(samples)
    for name in ("animals", "pumps"):
        get(client, name, "selection")
        with pytest.raises(httpx.ReadTimeout):
            client.get(f"/api/graphs/{name}/reducts", timeout=0.3)
    assert get(client, "animals", "factors")["total"]


def test_a_job_that_failed_is_tried_anew_and_one_that_succeeded_is_kept():
    async def attempts():
        queue = jobs.Jobs()
        with pytest.raises(TypeError, match="pickle"):
            await queue.run("key", threading.Lock(), "")
        with pytest.raises(fcagraph.FcaError, match="stopped"):
            await queue.run("key", partial(os._exit, 9), "")
        return [await queue.run("key", partial(dict, turn=turn), "") for turn in (1, 2)]

    with ThreadPoolExecutor(1) as thread:  # Playwright may have an event loop in this one.
        assert thread.submit(asyncio.run, attempts()).result() == 2 * [{"turn": 1, "notes": []}]


def noting(text):
    note(text)
    return {"process": os.getpid()}


def test_the_next_job_takes_the_same_process_while_it_lives_and_none_of_its_notes():
    async def answers():
        queue = jobs.Jobs()
        found = [await queue.run(text, partial(noting, text), "") for text in "ab"]
        os.kill(found[0]["process"], signal.SIGKILL)
        os.waitid(os.P_PID, found[0]["process"], os.WEXITED | os.WNOWAIT)
        return [*found, await queue.run("c", partial(noting, "c"), "")]

    with ThreadPoolExecutor(1) as thread:
        first, second, third = thread.submit(asyncio.run, answers()).result()
    assert first["process"] == second["process"] != third["process"]
    assert [answer["notes"] for answer in (first, second, third)] == [["a"], ["b"], ["c"]]


def test_a_stored_query_that_takes_too_long_is_stopped(db, api, examples, monkeypatch):
    db.load(examples / "animals.csv")
    endless = Query("endless", "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN max(a * b % 7) AS c")
    with monkeypatch.context() as patched:
        patched.setattr(bounded, "SECONDS", 0.5)
        for module in ("queries", "bounded", "answers"):
            patched.setattr(f"fcagraph.store.{module}.query", lambda name: endless)
        assert "more than the 0.5 seconds" in get(api, "animals", "queries/endless", 422)["message"]
    assert len(get(api, "animals", "queries/layer", k=1)) == 5


def test_no_message_names_a_flag_though_a_command_has_started_the_server(examples, tmp_path, served):
    with fcagraph.connect(tmp_path) as db, in_shell():
        api = served(db)
        messages = [get(api, "animals", "", 404)["message"]]
        db.load(examples / "animals.csv", lattice=False)
        messages += [
            get(api, "animals", "layers/1", 404)["message"],
            get(api, "animals", "queries/factors", 404)["message"],
            get(api, "animals", "selection", 400, without="eggs")["message"],
            get(api, "animals", "factors", 400, coverage="x")["message"],
            get(api, "animals", "rules", 400, min_confidence=2)["message"],
        ]
    assert "min_confidence=" in messages[-1] and not any("--" in message for message in messages)

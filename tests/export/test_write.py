import csv
import json
from dataclasses import replace

import networkx
import numpy as np
import pytest
from pyarrow import parquet

import fcagraph
from fcagraph.analysis.inference.implication_set import ImplicationSet
from fcagraph.core.csv_rows import unguarded
from fcagraph.core.errors import InputError, OptionError
from fcagraph.export.writing import check_output, write
from fcagraph.formats import read_context
from fcagraph.graph.folder import Folder
from fcagraph.graph.mined import Graph
from fcagraph.graph.restored import graph_of
from fcagraph.model import extents
from fcagraph.model.context import Context

AWKWARD = ["=1+1", 'a, "b"', "<&>", "two\nlines", "甜", "@x", "it's", "-5", "'=a"]
KINDS = ["classic", "object-three-way", "attribute-three-way", "fuzzy"]


def awkward_graph(kind="classic", **options):
    degrees = [0, 0.25, 0.5, 1] if kind == "fuzzy" else [0, 1]
    cells = np.random.default_rng(1).choice(degrees, (len(AWKWARD), 5))
    return Graph.mine(Context.from_array(cells, AWKWARD, AWKWARD[:5]), kind=kind, **options)


def by_intent(section, keys):
    intents = {c["id"]: (tuple(c["intent"]), tuple(c.get("negative_intent", ()))) for c in section["concepts"]}
    concepts = {intents[c["id"]]: [c[key] for key in keys if key != "id"] for c in section["concepts"]}
    return concepts, {(intents[child], intents[parent]) for child, parent in section["covers"]}


@pytest.mark.parametrize("name, kind", [("blogger", "classic"), ("fuzzy", "fuzzy"), *(("four", k) for k in KINDS[:3])])
def test_json_has_the_shape_and_answers_of_the_examples(tmp_path, examples, name, kind):
    context = read_context(examples / f"{name}.csv")
    write(Graph.mine(context, kind=kind), tmp_path / "a.json")
    ours, right = (json.loads(p.read_bytes()) for p in (tmp_path / "a.json", examples / f"{name}.expected.json"))
    keys = list(right[kind]["concepts"][0])
    assert by_intent(ours, keys) == by_intent(right[kind], keys) and kind not in ours
    assert (ours["objects"], ours["attributes"]) == (list(context.objects), list(context.attributes))
    assert sorted(ours["reducts"]) == sorted(right["reducts"])
    if "topology" in right:
        assert ours["topology"]["top_attributes"] == right["topology"]["top_attributes"]
        assert ours["topology"]["edges"] == [e | {"weight": len(e["objects"])} for e in right["topology"]["edges"]]


@pytest.mark.parametrize("kind", KINDS)
def test_every_lattice_format_holds_the_same_concepts_and_covers(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(extents, "BATCH_NAMES", 70)
    graph = awkward_graph(kind)
    for suffix in ("json", "csv", "parquet", "graphml"):
        write(graph, tmp_path / f"a.{suffix}")
    drawn = networkx.read_graphml(tmp_path / "a.graphml", node_type=int)
    with open(tmp_path / "a.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    written = json.loads((tmp_path / "a.json").read_bytes())["concepts"], parquet.read_table(tmp_path / "a.parquet")
    for concept, row, record, stored in zip(graph.lattice, rows, written[0], written[1].to_pylist(), strict=True):
        assert concept.to_dict().items() <= record.items() and concept.to_dict().items() <= stored.items()
        assert json.loads(row["intent"]) == json.loads(drawn.nodes[concept.id]["intent"]) == list(concept.intent)
        parents = [parent.id for parent in concept.parents]
        assert json.loads(row["parents"]) == stored["parents"] == sorted(drawn[concept.id]) == parents
        assert list(record["extent"]) == stored["extent"] == list(concept.extent)
        assert record.get("negative_extent", []) == stored.get("negative_extent", []) == list(concept.negative_extent)
        assert not row["name"].startswith(("=", "@"))
        if kind == "fuzzy":
            assert record["extent"] == dict(zip(stored["extent"], stored["degrees"], strict=True)) == concept.degrees


@pytest.mark.parametrize("suffix", ["json", "csv", "parquet", "graphml"])
@pytest.mark.parametrize("shape, support", [((0, 0), 0), ((2, 0), 0), ((0, 2), 0), ((2, 2), 3)])
def test_a_lattice_of_nothing_can_be_written(tmp_path, suffix, shape, support):
    graph, path = Graph.mine(Context.from_array(np.ones(shape)), min_support=support), tmp_path / f"a.{suffix}"
    write(graph, path)
    count = {
        "json": lambda: len(json.loads(path.read_bytes())["concepts"]),
        "csv": lambda: len(path.read_bytes().splitlines()) - 1,
        "parquet": lambda: len(parquet.read_table(path)),
        "graphml": lambda: len(networkx.read_graphml(path)),
    }
    assert count[suffix]() == len(graph.lattice)


def test_without_a_lattice_graphml_is_the_topology_and_csv_the_context(tmp_path):
    graph = awkward_graph(lattice=False)
    write(graph, tmp_path / "a.graphml")
    write(graph, tmp_path / "a.csv")
    write(graph, tmp_path / "edges.csv", what="topology")
    drawn = networkx.read_graphml(tmp_path / "a.graphml")
    assert sorted(drawn.edges(data=True)) == sorted(graph.topology.to_networkx().edges(data=True))
    assert read_context(tmp_path / "a.csv") == graph.table
    with open(tmp_path / "edges.csv", encoding="utf-8", newline="") as file:
        edges = [(unguarded(a), unguarded(b), kind, int(n)) for a, b, kind, n in list(csv.reader(file))[1:]]
    assert edges == list(graph.topology)
    with pytest.raises(OptionError, match="no lattice"):
        write(graph, tmp_path / "a.parquet", what="lattice")


@pytest.mark.parametrize(
    "name, what, error, words",
    [
        ("a.docx", None, OptionError, "names no format"),
        ("a.cxt", "lattice", OptionError, "cannot hold the lattice"),
        ("a.csv", "rules", OptionError, 'what="rules"'),
        ("nowhere/a.csv", None, InputError, "no folder"),
        ("input.csv", None, InputError, "is the input"),
    ],
)
def test_a_wrong_output_is_refused_alike_before_and_after_mining(tmp_path, name, what, error, words):
    source = tmp_path / "input.csv"
    source.write_text("kept")
    with pytest.raises(error, match=words):
        check_output(tmp_path / name, what=what, inputs=[source])
    with pytest.raises(error, match=words):
        write(awkward_graph(), tmp_path / name, what=what, inputs=[source])
    check_output(tmp_path / "fine.json", inputs=[source])
    assert list(tmp_path.iterdir()) == [source] and source.read_text() == "kept"


@pytest.mark.parametrize("suffix", ["cxt", "cex", "dat"])
def test_degrees_are_never_rounded_into_a_format_of_marks(tmp_path, suffix):
    with pytest.raises(OptionError, match="degrees"):
        write(awkward_graph("fuzzy"), tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("kind", ["classic", "fuzzy"])
@pytest.mark.parametrize("part", ["context", "lattice", "topology"])
@pytest.mark.parametrize("suffix", ["json", "csv"])
def test_a_part_alone_is_written_as_it_is_from_its_graph(tmp_path, kind, part, suffix):
    graph, alone, picked = awkward_graph(kind), tmp_path / f"alone.{suffix}", tmp_path / f"picked.{suffix}"
    write(graph.table if part == "context" else getattr(graph, part), alone)
    write(graph, picked, what=part)
    assert alone.read_bytes() == picked.read_bytes()
    if suffix == "json":
        write(graph, tmp_path / "whole.json")
        ours, whole = json.loads(alone.read_bytes()), json.loads((tmp_path / "whole.json").read_bytes())
        if part == "context":
            for row, degrees in zip(ours.pop("rows"), graph.table.to_array().tolist(), strict=True):
                right = {name: degree for name, degree in zip(AWKWARD, degrees, strict=False) if degree}
                assert row == (right if kind == "fuzzy" else list(right))
        assert ours.items() <= whole.items()


def test_a_topology_in_parquet_has_its_edges(tmp_path):
    write(topology := awkward_graph().topology, tmp_path / "a.parquet")
    assert [tuple(row.values()) for row in parquet.read_table(tmp_path / "a.parquet").to_pylist()] == list(topology)


def rows_of_csv(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("suffix", ["json", "csv", "parquet", "graphml"])
def test_a_changed_graph_is_written_with_its_ids_and_not_its_places(tmp_path, suffix):
    mined, path = awkward_graph().lattice, tmp_path / f"a.{suffix}"
    write(lattice := replace(mined, stored_ids=900 - 2 * mined.ids), path)
    if suffix == "json":
        written = json.loads(path.read_bytes())
        ids, covers = [concept["id"] for concept in written["concepts"]], written["covers"]
    elif suffix == "graphml":
        drawn = networkx.read_graphml(path, node_type=int)
        ids, covers = list(drawn), list(map(list, drawn.edges))
    else:
        if suffix == "csv":
            rows = [{key: json.loads(row[key]) for key in ("id", "parents")} for row in rows_of_csv(path)]
        else:
            rows = parquet.read_table(path).to_pylist()
        ids, covers = [row["id"] for row in rows], [[row["id"], parent] for row in rows for parent in row["parents"]]
    assert (ids, covers) == (lattice.ids.tolist(), lattice.covers.tolist())


def test_a_graph_without_its_topology_leaves_it_out_until_it_is_asked_for(tmp_path):
    write(graph := awkward_graph(topology=False), tmp_path / "a.json")
    write(graph, tmp_path / "edges.csv", what="topology")
    assert "topology" not in json.loads((tmp_path / "a.json").read_bytes())
    assert len(rows_of_csv(tmp_path / "edges.csv")) == len(awkward_graph().topology)


def test_graphml_keeps_line_ends_and_spells_out_what_xml_cannot_hold(tmp_path):
    write(fcagraph.topology(Context.from_dict({"g": ['a\r\n\t"b', "bell\x07"]})), tmp_path / "a.graphml")
    drawn = networkx.read_graphml(tmp_path / "a.graphml")
    assert list(drawn) == [name for _, name in drawn.nodes("name")] == ['a\r\n\t"b', "bell\\u0007"]


def test_the_rows_of_any_answer_are_written(tmp_path):
    graph = awkward_graph()
    with fcagraph.connect(tmp_path / "db") as database:
        result = database.save(graph, "g").layer(1)
    intents = [row["intent"] for row in result]
    for rows in (result, graph.lattice.layer(1), iter(result)):
        write(rows, tmp_path / "a.json")
        assert [row["intent"] for row in json.loads((tmp_path / "a.json").read_bytes())] == intents
    write(result, tmp_path / "a.parquet")
    write(result, tmp_path / "a.csv")
    assert parquet.read_table(tmp_path / "a.parquet").to_pylist() == list(result)
    assert [json.loads(row["intent"]) for row in rows_of_csv(tmp_path / "a.csv")] == intents


def test_a_stored_graph_is_written_as_the_one_that_was_mined(tmp_path):
    graph = awkward_graph()
    with fcagraph.connect(tmp_path / "db") as database:
        stored = database.save(graph, "g")
        for name in ("a.json", "a.cxt", "a.graphml"):
            write(stored, tmp_path / name)
            write(graph, tmp_path / f"mined-{name}")
            assert (tmp_path / name).read_bytes() == (tmp_path / f"mined-{name}").read_bytes()
        write(stored, tmp_path / "folder")
        write(stored, tmp_path / "import", what="neo4j-admin")
    assert graph_of(Folder(tmp_path / "folder")).lattice == graph.lattice
    assert "neo4j-admin database import" in (tmp_path / "import/import.txt").read_text()


def test_a_folder_is_replaced_only_when_asked(tmp_path):
    write(awkward_graph("fuzzy"), tmp_path / "out")
    with pytest.raises(InputError, match="already holds a result"):
        write(awkward_graph(), tmp_path / "out")
    write(lattice := awkward_graph().lattice, tmp_path / "out", replace=True)
    assert graph_of(Folder(tmp_path / "out")).lattice == lattice


@pytest.mark.parametrize(
    ("result", "name", "options", "words"),
    [
        (lambda graph: graph.table, "a.graphml", {}, "cannot hold the context"),
        (lambda graph: graph.table, "a.csv", {"what": "lattice"}, "no lattice"),
        (lambda graph: graph.table, "out", {}, "takes a whole graph"),
        (lambda graph: graph, "out", {"what": "neo4j-admin"}, "name="),
        (lambda graph: graph, "out", {"what": "context"}, "give a file"),
        (lambda graph: [{"a": 1}], "a.cxt", {}, "cannot hold the rows"),
        (lambda graph: [{"a": 1}, {"a": "x"}], "a.parquet", {}, "Write them as .json"),
        (lambda graph: 7, "a.csv", {}, "is no table"),
    ],
)
def test_what_cannot_be_written_is_refused_and_leaves_nothing(tmp_path, result, name, options, words):
    with pytest.raises(OptionError, match=words):
        write(result(awkward_graph()), tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []


def test_implications_and_arrows_have_formats_of_their_own(tmp_path, examples):
    context = read_context(examples / "animals.csv")
    write(basis := fcagraph.implications(context), tmp_path / "a.txt")
    assert len(ImplicationSet.from_file(tmp_path / "a.txt")) == len(basis)
    write(context.arrows(), tmp_path / "a.tex")
    assert "arrow" in (tmp_path / "a.tex").read_text()


def test_a_folder_that_cannot_be_finished_keeps_its_earlier_result(tmp_path):
    write(graph := awkward_graph(), tmp_path / "out")
    before = sorted(tmp_path.rglob("*.parquet"))
    with pytest.raises(InputError, match="not valid Unicode"):
        write(Graph.mine(Context.from_dict({"\ud800": ["a"]})), tmp_path / "out", replace=True)
    assert sorted(tmp_path.rglob("*.parquet")) == before and graph_of(Folder(tmp_path / "out")).lattice == graph.lattice

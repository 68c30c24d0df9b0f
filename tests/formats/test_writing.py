import csv
import io
import json
import subprocess
import sys

import networkx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from fcagraph.core.csv_rows import guarded, unguarded, write_csv
from fcagraph.core.errors import InputError, OptionError
from fcagraph.export.writing import check_output, write
from fcagraph.formats import read_context, write_context
from fcagraph.graph.mined import Graph
from fcagraph.model import extents
from fcagraph.model.context import Context

AWKWARD = ["=1+1", 'a, "b"', "<&>", "two\nlines", "甜", "@x", "it's", "-5", "'=a"]
KINDS = ["classic", "object-three-way", "attribute-three-way", "fuzzy"]


def names(lines):
    letters = st.characters(exclude_categories=["C", "Z"]) | st.sampled_from(" ,;\t\"'=x01.-#" + "\n" * lines)
    texts = st.text(letters, min_size=1, max_size=5).filter(lambda text: text == text.strip())
    return st.lists(texts | st.sampled_from(["object", "Total", "x", "0", "1", "NA", "B"]), unique=True, max_size=5)


@st.composite
def contexts(draw, degrees=(0, 1), lines=False):
    objects, attributes = draw(names(lines)), draw(names(lines))
    size = len(objects) * len(attributes)
    cells = draw(st.lists(st.sampled_from(degrees), min_size=size, max_size=size))
    return Context.from_array(np.reshape(cells, (len(objects), len(attributes))), objects, attributes)


def awkward_graph(kind="classic", **options):
    degrees = [0, 0.25, 0.5, 1] if kind == "fuzzy" else [0, 1]
    cells = np.random.default_rng(1).choice(degrees, (len(AWKWARD), 5))
    return Graph.mine(Context.from_array(cells, AWKWARD, AWKWARD[:5]), kind=kind, **options)


@pytest.mark.parametrize(
    "suffix, strategy",
    [
        (".cxt", contexts()),
        (".cex", contexts(lines=True)),
        (".csv", contexts(lines=True)),
        (".csv", contexts((0, 1, 0.1, 1 / 3, 1e-7))),
    ],
)
@settings(max_examples=150)
@given(data=st.data())
def test_a_context_survives_a_round_trip(tmp_path, suffix, strategy, data):
    context = data.draw(strategy)
    write_context(context, tmp_path / f"a{suffix}")
    assert read_context(tmp_path / f"a{suffix}") == context


@given(st.lists(st.sets(st.integers(0, 12)), min_size=1, max_size=6))
def test_transactions_survive_a_round_trip(tmp_path, rows):
    write_context(Context.from_dict(dict(enumerate(rows, 1))), tmp_path / "a.dat")
    read = read_context(tmp_path / "a.dat")
    assert [{int(read.attributes[number]) for number in row} for row in read.rows] == rows


def test_other_packages_read_our_cxt(tmp_path, examples):
    import concepts
    import odis

    context, path = read_context(examples / "blogger.csv"), str(tmp_path / "a.cxt")
    write_context(context, path)
    theirs = concepts.load_cxt(path)
    assert Context.from_array(theirs.bools, theirs.objects, theirs.properties) == context
    assert len(list(odis.FormalContext.from_file(path).concepts())) == len(theirs.lattice)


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
    assert by_intent(ours[kind], keys) == by_intent(ours, keys) == by_intent(right[kind], keys)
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
        write(graph, tmp_path / "a.parquet")


@pytest.mark.parametrize(
    "name, what, error, words",
    [
        ("a.docx", None, OptionError, "names no format"),
        ("a.cxt", "lattice", OptionError, "cannot hold the lattice"),
        ("a.csv", "rules", OptionError, "--what"),
        ("nowhere/a.csv", None, InputError, "no folder"),
        ("input.csv", None, InputError, "is the input"),
    ],
)
def test_a_wrong_output_is_refused_alike_before_and_after_mining(tmp_path, name, what, error, words):
    source = tmp_path / "input.csv"
    source.write_text("kept")
    with pytest.raises(error, match=words):
        check_output(tmp_path / name, what, [source])
    with pytest.raises(error, match=words):
        write(awkward_graph(), tmp_path / name, what=what, inputs=[source])
    check_output(tmp_path / "fine.json", inputs=[source])
    assert list(tmp_path.iterdir()) == [source] and source.read_text() == "kept"


@pytest.mark.parametrize("suffix", ["cxt", "cex", "dat"])
def test_degrees_are_never_rounded_into_a_format_of_marks(tmp_path, suffix):
    with pytest.raises(OptionError, match="degrees"):
        write(awkward_graph("fuzzy"), tmp_path / f"a.{suffix}")


def test_result_cells_are_unambiguous_and_never_formulas():
    stream = io.StringIO()
    row = {"a": "=1+1", "b": ["x, y", "z"], "c": {"k": 0.5}, "d": None, "e": -3, "f": True, "=g": "one\rtwo"}
    write_csv([row], list(row), stream)
    assert list(csv.reader(io.StringIO(stream.getvalue(), newline=""))) == [
        ["a", "b", "c", "d", "e", "f", "'=g"],
        ["'=1+1", '["x, y", "z"]', '{"k": 0.5}', "", "-3", "true", "one\rtwo"],
    ]


@given(st.text("'=+-@ 1a\t", max_size=4))
def test_the_guard_against_formulas_can_be_taken_off(text):
    assert unguarded(guarded(text)) == text


def test_writing_results_imports_no_numpy():
    code = "import sys, fcagraph.core.csv_rows; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

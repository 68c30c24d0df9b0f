"""What `draw` takes, and what its options do to the picture."""

import json
import re
import tracemalloc
from xml.etree import ElementTree

import numpy as np
import oracle
import pytest
from hypothesis import given, settings

import fcagraph
from fcagraph import Context, draw, mine, topology
from fcagraph.core.errors import InputError, NotFoundError, OptionError
from fcagraph.drawing.choices import Look, Pick
from fcagraph.drawing.hasse import hasse_figure
from fcagraph.drawing.picked_concepts import picked_concepts
from fcagraph.drawing.positions import concept_key
from fcagraph.drawing.topology import topology_figure

SUFFIXES = ["svg", "html", "tex", "tikz", "dot"]


@pytest.fixture(scope="module")
def animals(examples):
    return Context.from_file(examples / "animals.csv")


@pytest.fixture
def drawn(tmp_path):
    def text(subject, suffix="svg", **options):
        draw(subject, path := tmp_path / f"a.{suffix}", **options)
        return path.read_text("utf-8")

    return text


@pytest.fixture
def saved(tmp_path):
    def path_of(positions):
        (path := tmp_path / "positions.json").write_text(json.dumps({"positions": positions}))
        return path

    return path_of


def positions_of(figure):
    return {node.key: [node.x, node.y] for node in figure.nodes}


def test_every_form_of_a_table_gives_the_same_picture(animals, examples, drawn):
    graph = fcagraph.Graph.mine(animals)
    subjects = [animals, graph, graph.lattice, fcagraph.Graph.mine(animals, lattice=False, topology=False)]
    assert len({drawn(subject, "tikz") for subject in subjects}) == 1
    assert {drawn(subject, "tikz", topology=True) for subject in subjects} == {drawn(graph.topology, "tikz")}
    with fcagraph.open(examples / "animals.csv") as opened:
        assert drawn(opened, "tikz") == drawn(animals, "tikz")
        assert "<h1>animals: concept lattice</h1>" in drawn(opened, "html")


@pytest.mark.parametrize("kind", ["classic", "object-three-way", "attribute-three-way", "fuzzy"])
@pytest.mark.parametrize("options", [{}, {"around": "secret1"}, {"topology": True}, {"count": 3, "layers": True}])
def test_counts_name_no_object_in_any_format(drawn, kind, options):
    cells = np.random.default_rng(0).choice([0, 0.5 if kind == "fuzzy" else 0, 1], (5, 4))
    lattice = mine(Context.from_array(cells, [f"secret{g}" for g in range(5)]), kind=kind)
    assert "secret" in drawn(lattice, "html", **options)
    assert not [suffix for suffix in SUFFIXES if "secret" in drawn(lattice, suffix, labels="counts", **options)]


@given(oracle.problems())
@settings(max_examples=60)
def test_each_name_is_searched_at_its_own_concept_whatever_part_is_drawn(problem):
    context, case = problem
    whole = mine(context, kind=case["kind"])
    part = picked_concepts(whole, pick := Pick(count=max(1, len(whole) * 2 // 3)))
    nodes = {place: node for node, place in enumerate(part.drawn.ids.tolist())}
    entries = hasse_figure(whole, pick).details().entries
    columns, objects = ([entry.node for entry in entries if entry.sort == sort] for sort in ("attribute", "object"))
    assert columns == [nodes.get(places[0], -1) for places in whole.column_concepts]
    assert objects[: len(context.objects)] == [nodes.get(place, -1) for place in whole.object_concepts]


def test_around_takes_objects_and_negations(animals):
    def ringed(lattice, **pick):
        part = picked_concepts(lattice, Pick(**pick))
        return lattice[part.drawn.ids[part.focus]]

    assert ringed(mine(animals), around=["otter"]).extent == ("otter",)
    assert ringed(mine(animals), around=["otter", "bat"]).intent == ("hunts", "milk", "fur")
    three_way = mine(animals, kind="object-three-way")
    assert ringed(three_way, around=["¬eggs"]) == three_way.concept(without=["eggs"])
    numbered = mine(Context.from_array([[0, 1], [1, 0]]))
    assert (ringed(numbered, around=["1"]).extent, ringed(numbered, around_object=["1"]).extent) == (("2",), ("1",))


def test_an_aoc_poset_is_drawn_with_every_name_and_says_what_it_is(animals, drawn):
    figure = hasse_figure(poset := mine(animals, aoc=True))
    assert figure.summary == f"The {len(poset)} object and attribute concepts (the AOC-poset)."
    assert sorted([edge.target, edge.source] for edge in figure.edges) == poset.covers.tolist()
    assert all(node.upper_half or node.lower_half for node in figure.nodes)
    assert "The 4 most stable of the" in drawn(poset, count=4)
    assert "<h1>AOC-poset</h1>" in drawn(poset, "html")
    with pytest.raises(NotFoundError, match="aoc=True leaves out"):
        drawn(poset, around=["eggs", "swims"])


@given(oracle.contexts().filter(lambda context: context.is_crisp))
@settings(max_examples=30)
def test_the_weakened_topology_has_the_loops_and_doubled_edges_of_its_definition(context):
    found = topology(context)
    figure = topology_figure(found, look=Look("counts", weakened=True))
    weights = [set(context.extent(edge[:2])) for edge in found]
    doubled = [sum(weight <= other for other in weights) == 1 for weight in weights]
    assert [edge.style for edge in figure.edges] == ["double" if twice else "solid" for twice in doubled]
    loops = {node.key: node.above.block[-1].text for node in figure.nodes if node.loop}
    assert loops == {name: str(len(context.extent([name]))) for name in found.top_attributes}


def test_full_labels_name_objects_on_every_edge_of_a_topology():
    (edge,) = topology_figure(topology(Context.from_array(np.ones((30, 2)))), look=Look("full")).edges
    assert " ".join(line.text for line in edge.label.block) == "{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, and 18 more}"


def test_marked_layers_are_written_at_each_node(animals):
    figure = hasse_figure(lattice := mine(animals), look=Look(layers=True))
    assert [node.below.block[-1].text for node in figure.nodes] == [f"L{layer}" for layer in lattice.layers]


def test_a_width_holds_in_every_format_for_print(animals, drawn):
    assert float(ElementTree.fromstring(drawn(animals, width="12cm")).get("width")) == pytest.approx(453.5)
    tikz = drawn(animals, "tikz", width="120mm")
    left, right = map(float, re.search(r"boundingbox \((.+?),.+?\((.+?),", tikz).groups())
    assert (right - left) * float(re.search(r"x=(.+?)pt", tikz)[1]) == pytest.approx(12 / 2.54 * 72.27, abs=0.2)
    assert 'size="3.000,' in drawn(animals, "dot", width="3in")


def test_saved_positions_outlive_a_change_of_the_table(animals, caplog):
    positions = {key: (2 * x, y) for key, (x, y) in positions_of(hasse_figure(mine(animals))).items()}
    shuffled = Context.from_array(animals.to_array()[::-1, ::-1], animals.objects[::-1], animals.attributes[::-1])
    figure = hasse_figure(mine(shuffled), look=Look(positions=positions))
    assert {key: tuple(point) for key, point in positions_of(figure).items()} == positions
    del positions["{}"]
    hasse_figure(mine(animals), look=Look(positions=positions))
    assert 'No position is saved for 1 node, so the layout\'s is used: "{}"' in caplog.text


def test_different_intents_have_different_keys():
    intents = [["a", "b"], ["a, b"], ["x" * 200, "1"], ["x" * 200, "y"], ["x" * 200, "z"], []]
    assert len(set(map(concept_key, intents))) == len(intents)


@pytest.mark.parametrize(
    ("positions", "words"),
    [
        ({"{}": [0, 900]}, "would not be lower than its parent"),
        ({"{eggs}": [0, 80], "{swims}": [0, 80]}, "in the same place"),
        ({"{unicorn}": [0, 0]}, "No node of this picture"),
        ({"{}": [0, float("nan")]}, "off the page"),
        ({"{}": "top"}, "holds no positions"),
    ],
)
def test_positions_that_would_make_a_false_picture_are_refused(animals, drawn, saved, positions, words):
    with pytest.raises(InputError, match=words):
        drawn(animals, positions=saved(positions))


def test_a_line_that_saved_positions_lead_through_a_node_is_warned_of(drawn, saved, caplog):
    positions = {"{}": [0, 0], "{a}": [0, 60], "{b}": [0, 120], "{a, b}": [90, 180]}
    drawn(Context.from_dict({"x": ["a"], "y": ["b"]}), positions=saved(positions))
    assert 'seems to join a node that it passes: "{a}"' in caplog.text


@pytest.mark.parametrize(
    ("suffix", "options", "words"),
    [
        ("svg", {"width": "12"}, "The units are cm"),
        ("html", {"width": "12cm"}, "fills its window"),
        ("svg", {"around": ["eggs", "otter"]}, "attributes or objects, not both"),
        ("svg", {"weakened": True, "layers": True}, "layers= is about concepts"),
        ("svg", {"id": 3}, "Only a mined concept has an id"),
    ],
)
def test_options_that_cannot_be_honoured_are_refused(animals, drawn, suffix, options, words):
    with pytest.raises(OptionError, match=words):
        drawn(animals, suffix, **options)


def test_drawing_a_very_wide_table_takes_memory_in_step_with_its_lattice(drawn):
    lattice = mine(Context.from_array(np.random.default_rng(0).random((8, 6000)) < 0.5))
    drawn(lattice, "html")
    tracemalloc.start()
    drawn(lattice, "html")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * lattice.intents.members.nbytes


def test_the_html_diagram_takes_faulty_positions_so_that_they_can_be_corrected(animals, drawn, saved, caplog):
    heaped = dict.fromkeys(positions_of(hasse_figure(mine(animals))), (0, 0))
    drawn(animals, "html", positions=saved(heaped))
    assert "so it is moved" in caplog.text
    mended = positions_of(hasse_figure(mine(animals), look=Look(positions=heaped, movable=True)))
    assert positions_of(hasse_figure(mine(animals), look=Look(positions=mended))) == mended


def test_a_name_with_a_comma_is_not_taken_for_two(drawn, saved, caplog):
    drinks = Context.from_dict({"cola": ["sweet, sticky"], "tea": ["hot", "brown"]})
    labels = [[line.text for line in node.above.block] for node in hasse_figure(mine(drinks)).nodes if node.above]
    assert sorted(labels) == [["hot;", "brown"], ["sweet, sticky"]]
    drawn(drinks, positions=saved({"{}": [0, -50]}))
    assert '"{brown; hot; sweet, sticky}"' in caplog.text

from itertools import combinations

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.drawing import dot_crossings, our_crossings, small_lattices
from fcagraph.analysis.topology import topology
from fcagraph.drawing.choices import Look, Pick
from fcagraph.drawing.costs import Ranked
from fcagraph.drawing.figure import RADIUS
from fcagraph.drawing.geometry import clearances, crossings
from fcagraph.drawing.hasse import hasse_figure
from fcagraph.drawing.layout import CLEARANCE, _cleared
from fcagraph.drawing.picked_concepts import picked_concepts
from fcagraph.drawing.rows import Spacing, ranks_of
from fcagraph.drawing.topology import topology_figure
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context


def assert_legible(figure):
    """No two labels or nodes overlap, and no edge touches a node that it does not join."""
    discs = [(n.x - RADIUS, n.y - RADIUS, n.x + RADIUS, n.y + RADIUS) for n in figure.nodes]
    for one, other in combinations([label.box for label in figure.labels] + discs, 2):
        overlap = min(min(one[2], other[2]) - max(one[0], other[0]), min(one[3], other[3]) - max(one[1], other[1]))
        # A label may tuck into the corner of the square around its own circle.
        assert overlap <= (1.6 if other in discs and one not in discs else 0)
    points = figure.points
    for edge in figure.edges:
        path = np.linspace(points[edge.source], points[edge.target], 400)
        others = np.delete(points, edge[:2], axis=0)
        assert np.linalg.norm(path[:, None] - others, axis=2).min(initial=np.inf) > RADIUS


@given(oracle.problems(), st.sampled_from(["reduced", "full", "counts"]))
@settings(max_examples=40)
def test_every_diagram_is_legible_and_ranked_by_depth(problem, labels):
    context, case = problem
    lattice = mine(context, **oracle.as_options(case))
    figure = hasse_figure(lattice, look=Look(labels))
    assert_legible(figure)
    assert all(figure.nodes[edge.source].y < figure.nodes[edge.target].y for edge in figure.edges)
    if case["max_layer"] is None:
        assert np.unique(figure.points[:, 1], return_inverse=True)[1].tolist() == lattice.depths.tolist()
    for node in figure.nodes:
        assert not node.above or node.above.box[3] < node.y + 1
        assert not node.below or node.below.box[1] > node.y - 1


@pytest.mark.parametrize(
    "table",
    [np.eye(40), np.tri(30), 1 - np.eye(5), np.random.default_rng(2).random((14, 12)) < 0.45],
    ids=["antichain", "chain", "cube", "random"],
)
def test_extreme_shapes_are_legible(table):
    names = [f"{'a long name, ' * (i % 3)}{i}" for i in range(40)]
    assert_legible(hasse_figure(mine(Context.from_array(table, names[: len(table)], names[: table.shape[1]]))))


def test_a_planar_lattice_is_drawn_without_crossings():
    grid = np.block([[np.tri(4), np.ones((4, 4))], [np.ones((4, 4)), np.tri(4)]])
    assert our_crossings(hasse_figure(mine(Context.from_array(grid)))) == 0


def test_one_lattice_always_gives_one_picture(examples):
    lattice = mine(Context.from_file(examples / "blogger.csv"))
    assert hasse_figure(lattice) == hasse_figure(lattice)


def test_the_price_of_a_place_follows_the_crossings_that_it_makes():
    random = np.random.default_rng(5)
    part = picked_concepts(mine(Context.from_array(random.random((8, 7)) < 0.5)), Pick())
    graph, xs = Ranked(part.drawn.depths * 70.0, part.edges), random.uniform(0, 400, len(part.drawn))
    for node in range(len(xs)):
        counts = []
        for cell in range(20):
            points = np.column_stack([np.where(np.arange(len(xs)) == node, cell * 20.0, xs), graph.ys])
            counts.append(crossings(points[part.edges[:, 0]], points[part.edges[:, 1]]))
        assert np.ptp(graph.crossing().prices(xs[None], len(xs), 20, 20)[0, node] - counts) == 0


@pytest.mark.parametrize("source", ["generated", "public"])
def test_crossings_are_within_a_few_percent_of_graphviz(source, request, program):
    program("dot")
    lattices = list(small_lattices(request.getfixturevalue("datasets") if source == "public" else None))
    figures = [hasse_figure(lattice) for lattice in lattices]
    assert sum(map(our_crossings, figures)) <= 1.04 * sum(map(dot_crossings, lattices))
    for figure in figures:
        assert_legible(figure)


@given(oracle.contexts())
@settings(max_examples=40)
def test_a_small_topology_is_legible_and_has_every_edge_with_its_weight(context):
    found = topology(context)
    figure = topology_figure(found, look=Look("counts"))
    assert_legible(figure)
    names = [node.above.block[0].text for node in figure.nodes]
    kinds = {"arrow": "contains", "double": "equal", "solid": "overlaps"}
    drawn = [(names[e.source], names[e.target], kinds[e.style], int(e.label.block[0].text)) for e in figure.edges]
    assert (tuple(names), drawn) == (context.attributes, list(found))
    assert [node.ringed for node in figure.nodes] == found.top.tolist()


def test_long_names_around_a_topology_do_not_collide():
    names = [f"{'a rather long name ' * 3}{i}" for i in range(14)]
    assert_legible(topology_figure(topology(Context.from_array(np.eye(14), names, names))))


def test_a_short_chord_of_a_full_circle_misses_the_node_between_its_ends():
    rows = {f"{a}-{b}": [a, b] for first in range(0, 39, 3) for a, b in combinations(range(first, first + 3), 2)}
    assert_legible(topology_figure(topology(Context.from_dict(rows))))


def test_the_weights_of_the_papers_topology_are_sets_of_objects(examples):
    figure = topology_figure(topology(Context.from_file(examples / "blogger.csv")))
    assert {edge[:2]: edge.label.block[0].text for edge in figure.edges}[3, 6] == "{1, 5, 8}"


def test_a_large_topology_keeps_its_heaviest_edges_and_says_so():
    context = Context.from_array(np.random.default_rng(0).random((300, 40)) < np.linspace(0.1, 0.9, 40))
    figure = topology_figure(found := topology(context))
    assert_legible(figure)
    assert sorted(int(edge.label.block[0].text) for edge in figure.edges) == sorted(found.weights)[-60:]
    assert figure.caption.startswith(f"The 60 heaviest of the {len(found)} edges")
    assert "or more" in topology_figure(topology(context, 200)).caption


def test_a_node_is_moved_off_an_upright_edge_that_it_nearly_clears():
    edges, sizes = np.array([[0, 1], [1, 2], [0, 3], [3, 4], [0, 2]]), np.zeros((5, 2))
    points = np.array([[8.0, 0], [0, 80], [8, 160], [300, 80], [300, 160]])
    assert clearances(_cleared(points, Spacing(ranks_of(edges, 5), sizes, sizes), edges), edges).min() >= CLEARANCE

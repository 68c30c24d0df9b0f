"""Whatever is picked, the picture tells the truth about it."""

import networkx
import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fcagraph.analysis.stability import deltas
from fcagraph.core.errors import LimitError, NotFoundError, OptionError
from fcagraph.drawing import upper_part
from fcagraph.drawing.choices import Labelling, Look, Pick
from fcagraph.drawing.hasse import hasse_figure
from fcagraph.drawing.labels import NodeLabels
from fcagraph.drawing.picked_concepts import picked_concepts
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context
from fcagraph.model.options import Options
from fcagraph.model.problem import Problem


@st.composite
def parts(draw):
    context, case = draw(oracle.problems())
    lattice = mine(context, **oracle.as_options(case))
    pick = {"count": draw(st.none() | st.integers(1, 8)), "by": draw(st.sampled_from(["support", "stability"]))}
    if len(lattice) and draw(st.booleans()):
        focus = lattice[draw(st.integers(0, len(lattice) - 1))]
        pick |= {"around": focus.intent, "without": focus.negative_intent}
    else:
        pick |= {"max_layer": draw(st.none() | st.integers(0, 3)), "min_support": draw(st.integers(0, 2))}
    return picked_concepts(lattice, Pick(**pick)), context, case


def order_of(part):
    graph = networkx.DiGraph(part.edges.tolist())
    graph.add_nodes_from(range(len(part.drawn)))
    return graph


def names_in(blocks):
    return [name for block in blocks for line in block if line.role != "number" for name in line.text.split(", ")]


def intents(part):
    return [concept.intent for concept in part.drawn]


@pytest.fixture(scope="module")
def large():
    return mine(Context.from_array(np.random.default_rng(3).random((120, 12)) < 0.5))


@given(parts())
@settings(max_examples=200)
def test_lines_give_exactly_the_order_and_only_covers_are_solid(drawn):
    part, context, case = drawn
    keys, graph = [oracle.key_of(concept) for concept in part.drawn], order_of(part)
    for place, key in enumerate(keys):
        assert networkx.descendants(graph, place) == {i for i, other in enumerate(keys) if oracle.below(other, key)}
    assert set(networkx.transitive_reduction(graph).edges) == set(graph.edges)
    covers = oracle.lattice(context, case["kind"], ignore=case["ignore"])[1]
    assert part.covers.tolist() == [(keys[lower], keys[upper]) in covers for upper, lower in part.edges]


@given(parts(), st.sampled_from([Labelling.REDUCED, Labelling.FULL]))
@settings(max_examples=200)
def test_reading_the_labels_gives_each_intent_and_extent(drawn, labels):
    part = drawn[0]
    written, graph = NodeLabels(part, Look(labels)), order_of(part)
    for place, concept in enumerate(part.drawn):
        up, down = (
            {place} | (walk(graph, place) if labels == Labelling.REDUCED else set())
            for walk in (networkx.ancestors, networkx.descendants)
        )
        assert set(names_in(written.above(i) for i in up)) == {
            *concept.intent,
            *(f"¬{m}" for m in concept.negative_intent),
        }
        degrees = {}
        for name, _, degree in (text.partition("/") for text in names_in(written.below(i) for i in down)):
            degrees[name] = max(degrees.get(name, 0), float(degree or 1))
        assert degrees == concept.degrees | {f"¬{g}": 1 for g in concept.negative_extent}


@given(parts())
def test_a_picture_without_a_caption_shows_the_whole_lattice(drawn):
    part, context, case = drawn
    assert part.summary or set(map(oracle.key_of, part.drawn)) == set(oracle.lattice(context, case["kind"])[0])


def test_a_whole_lattice_has_each_name_once_on_a_filled_half(examples):
    lattice = mine(Context.from_file(examples / "animals.csv"))
    figure = hasse_figure(lattice)
    assert figure.caption == ""
    assert sorted(names_in(n.above.block for n in figure.nodes if n.above)) == sorted(lattice.context.attributes)
    assert sorted(names_in(n.below.block for n in figure.nodes if n.below)) == sorted(lattice.context.objects)
    assert all((node.upper_half, node.lower_half) == (bool(node.above), bool(node.below)) for node in figure.nodes)


def test_picking_by_support_takes_the_best_supported_concepts_and_says_so(large):
    part = picked_concepts(large, Pick(by="support"))
    assert sorted(concept.support for concept in part.drawn) == sorted(large.supports)[-100:]
    assert part.summary == f"The 100 best-supported of the {len(large):,} concepts."
    assert [NodeLabels(part, Look()).below(node)[0].text for node in range(100)] == [
        str(concept.support) for concept in part.drawn
    ]


def test_a_large_lattice_is_cut_to_its_top_and_its_most_stable_concepts(large):
    part = picked_concepts(large, Pick())
    top, *others = [concept.id for concept in part.drawn]
    assert top == 0
    assert sorted(deltas(large)[others]) == sorted(deltas(large)[1:])[-19:]
    assert NodeLabels(part, Look("counts")).below(0)[0].text == f"120 Δ{deltas(large)[0]}"


def test_around_by_support_keeps_the_parents_and_children_first(large):
    focus = large.concept(["1", "2", "3"])
    near = {focus, *focus.parents, *focus.children}
    assert set(picked_concepts(large, Pick(["1", "2", "3"], by="support", count=len(near))).drawn.ids) == {
        c.id for c in near
    }


def test_a_long_label_counts_the_names_that_it_leaves_out():
    lattice = mine(Context.from_array(np.ones((1, 500), bool)))
    block = NodeLabels(picked_concepts(lattice, Pick()), Look()).above(0)
    assert block[-1].text == f"and {500 - len(names_in([block]))} more"


@pytest.mark.parametrize(
    ("pick", "error", "words"),
    [
        ({"count": 0}, OptionError, "count=0"),
        ({"count": 1000, "by": "support"}, LimitError, "Lower count="),
        ({"by": "size"}, OptionError, "stability, support"),
        ({"max_layer": -1}, OptionError, "max_layer="),
        ({"around": ["nothing"]}, NotFoundError, 'no attribute or object "nothing"'),
        ({"around": ["1", "2"], "max_layer": 1}, OptionError, "leaves it out"),
    ],
)
def test_a_wrong_pick_names_its_cure(large, pick, error, words):
    with pytest.raises(error, match=words):
        picked_concepts(large, Pick(**pick))


class TestOutOfReach:
    @pytest.fixture(autouse=True)
    def small_budgets(self, monkeypatch):
        monkeypatch.setattr(upper_part, "ICEBERG_BUDGET", 400)
        monkeypatch.setattr(upper_part, "SEARCH_BUDGET", 400)

    def test_an_iceberg_gives_the_same_picture_as_the_whole_lattice(self, large):
        iceberg = upper_part.lattice_for(large.problem, pick := Pick(by="support"))
        part = picked_concepts(iceberg, pick)
        assert len(iceberg) <= 400 < len(large)
        assert intents(part) == intents(picked_concepts(large, pick))
        assert f"support of {iceberg.problem.min_support} or more" in part.summary

    def test_a_concept_under_the_iceberg_is_drawn_with_what_is_below_it(self, large):
        pick = Pick(next(concept for concept in large if concept.support == 3).intent)
        part = picked_concepts(upper_part.lattice_for(large.problem, pick), pick)
        assert set(intents(part)) == {concept.intent for concept in large if set(pick.around) <= set(concept.intent)}
        assert "that have" in part.summary

    def test_where_all_supports_are_equal_the_top_layers_are_drawn(self):
        context = Context.from_array(1 - 0.5 * np.eye(12))
        part = picked_concepts(upper_part.lattice_for(Problem.of(context, Options()), pick := Pick(by="support")), pick)
        assert len(part.drawn) == 100
        assert "in layers 0 to 3" in part.summary

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fcagraph.analysis import hitting_sets
from fcagraph.analysis.generators import shortest as shortest_module
from fcagraph.analysis.generators.minimal import generators, shortest_in_table
from fcagraph.analysis.generators.shortest import shortest_generator
from fcagraph.core.errors import NotFoundError, OptionError
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context

TWINS = Context.from_array((~np.eye(6, dtype=bool)).repeat(2, axis=1))
"""Its bottom has 64 minimal generators: one of each pair of equal columns."""


def signed(had, lacked):
    return [(name, False) for name in had] + [(name, True) for name in lacked]


def by_definition(table, kind, intent):
    def extent(some):
        return oracle.extent_of(table, kind, *([m for m, negated in some if negated == side] for side in (False, True)))

    generating = [some for some in oracle.subsets(intent) if extent(some) == extent(intent)]
    return {some for some in generating if not any(other < some for other in generating)}


@settings(max_examples=60)
@given(st.data(), st.sampled_from(["classic", "object-three-way"]))
def test_every_concept_has_the_generators_of_the_definition(data, kind):
    context = data.draw(oracle.contexts(max_attributes=6 if kind == "classic" else 3))
    lattice = mine(context, kind=kind)
    for concept in lattice:
        intent = signed(concept.intent, concept.negative_intent)
        wanted = by_definition(oracle.table_of(context), kind, intent)
        found = generators(context, concept.intent, concept.negative_intent, kind=kind)
        sets = [frozenset(signed(one.generator, one.negative_generator)) for one in found]
        assert (set(sets), list(map(len, sets)), found.complete) == (wanted, sorted(map(len, wanted)), True)
        assert list(generators(context, found[-1].generator, found[-1].negative_generator, kind=kind)) == list(found)
        shortest = shortest_generator(intent, (signed(p.intent, p.negative_intent) for p in concept.parents))
        assert frozenset(shortest) in wanted and len(shortest) == len(sets[0])
        same = shortest_in_table(lattice.problem, concept.intent, concept.negative_intent)
        assert signed(same.generator, same.negative_generator) == shortest


@pytest.mark.parametrize("seed", range(30))
def test_the_shortest_generator_is_as_short_as_any(seed):
    context = Context.from_array(np.random.default_rng(seed).random((25, 14)) < 0.7)
    bottom = mine(context).concept(context.attributes)
    shortest = shortest_generator(bottom.intent, (parent.intent for parent in bottom.parents))
    every = [found.generator for found in generators(context, bottom.intent)]
    assert tuple(shortest) in every and len(shortest) == len(every[0])


@pytest.mark.parametrize(("limit", "count", "complete"), [(0, 0, False), (63, 63, False), (64, 64, True)])
def test_a_list_that_is_cut_says_so(limit, count, complete):
    found = generators(TWINS, TWINS.attributes, limit=limit)
    assert (len(found), found.complete) == (count, complete)


def test_the_bottom_of_a_wide_table_gets_a_shortest_generator():
    baskets = Context.from_dict({g: [f"a{g}", f"a{(g + 1) % 5000}"] for g in range(5000)})
    (found,) = listed = generators(baskets, ["a0", "a1", "a2"])
    assert (len(found.generator), baskets.extent(found.generator), listed.complete) == (2, (), False)


def test_without_any_steps_there_is_still_one_minimal_generator(monkeypatch):
    every = [found.generator for found in generators(TWINS, TWINS.attributes)]
    monkeypatch.setattr(hitting_sets, "SEARCH_STEPS", 0)
    monkeypatch.setattr(shortest_module, "MAX_STEPS", 0)
    found = generators(TWINS, TWINS.attributes)
    assert [one.generator in every for one in found] == [True] and not found.complete
    assert shortest_in_table(mine(TWINS).problem, TWINS.attributes).generator in every


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"kind": "fuzzy"}, OptionError, "no agreed notion of minimal generators"),
        ({"without": "2"}, OptionError, "object-three-way"),
        ({"decisions": "1"}, NotFoundError, "is a decision"),
        ({"limit": -1}, OptionError, "0 or more"),
    ],
)
def test_a_wrong_call_names_its_cure(keywords, error, words):
    with pytest.raises(error, match=words):
        generators(TWINS, "1", **keywords)

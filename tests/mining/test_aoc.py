import re

import networkx
import numpy as np
import oracle
import pytest
from hypothesis import given, settings

from fcagraph import Context, IncrementalLattice, LimitError, OptionError, layers, mine
from fcagraph.mining import aoc


@settings(max_examples=150)
@given(oracle.problems())
def test_the_aoc_poset_of_every_kind_equals_the_definition(both_forms, problem):
    context, case = problem[0], problem[1] | {"require": None, "aoc": True}
    assert oracle.described(mine(context, **oracle.as_options(case))) == oracle.lattice(context, **case)


@pytest.mark.parametrize(("objects", "attributes", "density"), [(300, 9, 0.5), (250, 400, 0.008), (40, 300, 0.1)])
def test_a_larger_aoc_poset_is_the_labelled_part_of_the_lattice(objects, attributes, density, monkeypatch):
    monkeypatch.setattr(aoc, "BATCH_STEPS", 50)
    context = Context.from_array(np.random.default_rng(0).random((objects, attributes)) < density)
    poset, lattice = mine(context, aoc=True), mine(context)
    places = lattice.intents.find(poset.intents)
    assert sorted(places) == sorted({*lattice.object_concepts, *lattice.column_concepts.members})
    assert np.array_equal(lattice.supports[places], poset.supports)
    assert np.array_equal(places[poset.object_concepts], lattice.object_concepts)
    assert np.array_equal(places[poset.column_concepts.members], lattice.column_concepts.members)
    intents = list(enumerate(map(set, poset.intents)))
    order = networkx.DiGraph((a, b) for a, lower in intents for b, upper in intents if upper < lower)
    assert set(map(tuple, poset.covers.tolist())) == set(networkx.transitive_reduction(order).edges)


def test_an_aoc_poset_may_have_more_covers_than_the_table_has_crosses():
    """The upper rows are all the pairs of 16 attributes, and the lower ones each lack just one attribute."""
    common = [f"c{n}" for n in range(16)]
    upper = {f"{a} {b}": [a, b] for a in common for b in common if a < b}
    lower = {f"without {left_out}": [name for name in common if name != left_out] for left_out in common}
    assert len(mine(Context.from_dict(upper | lower), aoc=True).covers) == 120 * 2 + 16 * 105


@pytest.mark.parametrize(
    ("file", "concepts", "covers"),
    [
        ("public/livingbeings_en.cxt", 15, 22),
        ("public/tealady.cxt", 30, 57),
        ("public/music_en.cxt", 40, 89),
        ("data/mushroom.dat", 8237, 83203),
        ("data/nursery.dat", 12991, 111986),
    ],
)
def test_public_tables_have_the_aoc_posets_that_fca4j_finds(datasets, file, concepts, covers):
    poset = mine(Context.from_file(datasets / file), aoc=True)
    assert (len(poset), len(poset.covers)) == (concepts, covers)


def test_an_attribute_that_no_object_has_keeps_its_concept(datasets):
    """No painting has LAKES, so its attribute concept is the bottom."""
    context = Context.from_file(datasets / "public/bob-ross.cxt")
    whole, inhabited = mine(context, aoc=True), mine(context, aoc=True, min_support=1)
    assert (len(inhabited), len(inhabited.covers)) == (415, 1519)
    assert (len(whole), whole.concept(["LAKES"]).support) == (416, 0)


def test_the_aoc_poset_of_a_vast_lattice_is_built_without_it():
    poset = mine(Context.from_array(~np.eye(60, dtype=bool)), aoc=True)
    assert (poset.layer_sizes, len(poset.covers)) == ([60, 60], 60 * 59)


def test_too_large_an_aoc_poset_is_refused_with_a_support_that_fits():
    context = Context.from_array(np.tri(30, dtype=bool))
    with pytest.raises(LimitError, match="AOC-poset has more than 10 concepts") as refusal:
        mine(context, aoc=True, max_concepts=10)
    support = re.search(r"min_support=(\d+)", str(refusal.value))[1]
    assert 0 < len(mine(context, aoc=True, max_concepts=10, min_support=support)) <= 10


def test_what_cannot_build_an_aoc_poset_refuses():
    context = Context.from_array(np.eye(3))
    for call in (
        lambda: mine(context, aoc=True, require="1"),
        lambda: mine(context, aoc=True, method="kl"),
        lambda: layers(context, aoc=True),
        lambda: IncrementalLattice(aoc=True),
        lambda: IncrementalLattice(mine(context, aoc=True)),
    ):
        with pytest.raises(OptionError, match="AOC-poset"):
            call()

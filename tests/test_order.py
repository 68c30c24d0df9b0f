"""The order of concepts, on every kind, whole and under constraints."""

from itertools import product

import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fcagraph import Context, NotFoundError, OptionError, mine

TREES = Context.from_dict({"oak": ["broadleaf", "sheds"], "pine": ["conifer"], "larch": ["conifer", "sheds"]})


def within(a, b):
    """The definition: by extents."""
    degrees = b.degrees
    return all(d <= degrees.get(g, 0) for g, d in a.degrees.items()) and set(a.negative_extent) <= set(
        b.negative_extent
    )


def found(ask):
    try:
        return oracle.key_of(ask())
    except NotFoundError as error:
        assert "leave" in str(error)
        return None


@st.composite
def lattices(draw):
    context, case = draw(oracle.problems())
    return mine(context, kind=case["kind"])


@st.composite
def parts(draw):
    """What some constraints keep, and the lattice of the same table that they choose from."""
    context, case = draw(oracle.problems())
    options = oracle.as_options(case) if draw(st.booleans()) else {"kind": case["kind"], "aoc": True}
    part = mine(context, **options)
    return part, mine(part.context, kind=case["kind"])


@given(lattices(), st.data())
def test_meet_and_join_obey_the_lattice_laws(lattice, data):
    a, b, c = (data.draw(st.sampled_from(list(lattice))) for _ in range(3))
    assert (a & b, a | b) == (b & a, b | a)
    assert (
        ((a & b) & c, (a | b) | c) == (a & (b & c), a | (b | c)) == (lattice.meet([a, b, c]), lattice.join([a, b, c]))
    )
    assert a & (a | b) == a | (a & b) == a & a == a | a == a & lattice.top == a | lattice.bottom == a
    assert (a <= b) == (a & b == a) == (a | b == b) == (b >= a)
    assert (lattice.meet([]), lattice.join([])) == (lattice.top, lattice.bottom)


@given(lattices(), st.data())
def test_meet_and_join_are_the_nearest_bounds(lattice, data):
    a, b = (data.draw(st.sampled_from(list(lattice))) for _ in range(2))
    lower = [c for c in lattice if within(c, a) and within(c, b)]
    upper = [c for c in lattice if within(a, c) and within(b, c)]
    assert a & b in lower and all(within(c, a & b) for c in lower)
    assert a | b in upper and all(within(a | b, c) for c in upper)


@given(lattices(), st.data())
def test_the_concept_of_some_objects_is_the_lowest_that_holds_them(lattice, data):
    degrees = st.sampled_from([0, 0, 0.5, 1])
    objects = {g: data.draw(degrees) for g in lattice.context.objects}
    two_sided = lattice.kind == "attribute-three-way"
    others = [g for g in lattice.context.objects if two_sided and data.draw(st.booleans())]
    holding = [
        c
        for c in lattice
        if all(d <= c.degrees.get(g, 0) for g, d in objects.items()) and set(others) <= set(c.negative_extent)
    ]
    lowest = lattice.concept_of(objects, without=others)
    assert lowest in holding and all(within(lowest, c) for c in holding)
    assert [lattice.concept_of(g).place for g in lattice.context.objects] == lattice.object_concepts.tolist()


@given(parts())
def test_a_part_of_a_lattice_is_ordered_by_extents(both):
    part, _ = both
    concepts = list(part)
    for a in concepts[:: len(concepts) // 4 + 1]:
        assert a.ancestors == [b for b in concepts if a != b and within(a, b)] == [b for b in concepts if a < b]
        assert a.descendants == [b for b in concepts if a != b and within(b, a)] == [b for b in concepts if a > b]
    tops = [oracle.key_of(a) for a in concepts if all(b <= a for b in concepts)]
    bottoms = [oracle.key_of(a) for a in concepts if all(a <= b for b in concepts)]
    assert ([found(lambda: part.top)], [found(lambda: part.bottom)]) == (tops or [None], bottoms or [None])


@given(parts())
def test_a_part_gives_the_meet_and_join_of_the_whole_lattice_or_refuses(both):
    part, whole = both
    kept = set(map(oracle.key_of, part))
    for a, b in product(list(part)[:: len(part) // 3 + 1], repeat=2):
        x, y = (whole.concept(c.intent, c.negative_intent) for c in (a, b))
        expected = [key if key in kept else None for key in map(oracle.key_of, (x & y, x | y))]
        assert [found(lambda: a & b), found(lambda: a | b)] == expected  # noqa: B023


def test_concepts_of_two_lattices_are_not_compared():
    with pytest.raises(OptionError, match="two lattices"):
        mine(TREES).top & mine(TREES).bottom
    with pytest.raises(TypeError):
        mine(TREES).top & {"oak"}


def test_a_negation_names_the_kind_that_has_it():
    with pytest.raises(OptionError, match='kind="object-three-way"'):
        mine(TREES).concept(without="sheds")
    with pytest.raises(OptionError, match='kind="attribute-three-way"'):
        mine(TREES).concept_of(without="oak")

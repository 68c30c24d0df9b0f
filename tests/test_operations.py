"""The theorems about derivations and context operations, on small random tables."""

import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fcagraph import Context, InputError, LimitError, NotFoundError, OptionError, mine, to_frame
from fcagraph.core import memory

crisp = oracle.contexts()
graded = crisp | oracle.contexts(fuzzy=True)
TREES = Context.from_dict({"oak": ["broadleaf", "sheds"], "pine": ["conifer"], "larch": ["conifer", "sheds"]})


def some(data, names):
    return [name for name in names if data.draw(st.booleans())]


def intents(context, within=None):
    return {frozenset(m for m in c.intent if within is None or m in within) for c in mine(context)}


def is_reducible(line, others):
    above = [other for other in others if (other >= line).all() and (other != line).any()]
    return (np.min([np.ones(len(line)), *above], axis=0) == line).all()


@given(crisp, st.data())
def test_the_derivations_form_a_galois_connection(context, data):
    objects, attributes = some(data, context.objects), some(data, context.attributes)
    assert (set(objects) <= set(context.extent(attributes))) == (set(attributes) <= set(context.intent(objects)))
    table = oracle.table_of(context)
    assert list(context.intent(objects)) == [m for m in context.attributes if all(table[g][m] for g in objects)]


@given(graded, st.data())
def test_the_fuzzy_derivations_form_a_galois_connection(context, data):
    objects = {g: data.draw(st.sampled_from([0, 0, 0.25, 0.6, 1])) for g in reversed(context.objects)}
    for attributes in oracle.subsets(context.attributes):
        extent = context.fuzzy_extent(attributes)
        assert all(d <= extent.get(g, 0) for g, d in objects.items()) == (attributes <= set(context.intent(objects)))


@given(crisp)
def test_the_transpose_has_the_dual_lattice(context):
    lattice, dual = mine(context), mine(context.transpose())
    assert {(c.extent, c.intent) for c in lattice} == {(c.intent, c.extent) for c in dual}
    assert {(c.extent, p.extent) for c in lattice for p in c.parents} == {
        (c.intent, child.intent) for c in dual for child in c.children
    }


@given(graded)
def test_transpose_and_complement_act_on_every_cell_and_undo_themselves(context):
    cells = context.to_array().astype(float)
    assert np.array_equal(context.transpose().to_array(), cells.T)
    assert np.array_equal(context.complement().to_array(), 1 - cells)
    assert context.transpose().transpose() == context.complement().complement() == context


def test_the_complement_of_a_degree_is_the_decimal_that_people_expect():
    assert Context.from_array([[0.7, 0.9]]).complement().to_array().tolist() == [[0.3, 0.1]]


@given(graded, st.sampled_from([Context.clarify, Context.reduce]))
def test_clarifying_and_reducing_keep_the_lattice(context, operation):
    smaller = operation(context)
    assert smaller == context.subcontext(smaller.objects, smaller.attributes) == operation(smaller)
    assert intents(smaller) == intents(context, smaller.attributes)
    assert (len(mine(smaller)), len(mine(smaller).covers)) == (len(mine(context)), len(mine(context).covers))


@given(graded)
def test_clarifying_leaves_one_of_each_line_and_reducing_one_of_each_irreducible_line(context):
    cells, clarified, reduced = context.to_array().astype(float), context.clarify(), context.reduce()
    for lines, side in (cells, "objects"), (cells.T, "attributes"):
        first = {}
        for name, line in zip(getattr(context, side), lines, strict=True):
            first.setdefault(line.tobytes(), (name, is_reducible(line, lines)))
        assert list(getattr(clarified, side)) == [name for name, _ in first.values()]
        assert list(getattr(reduced, side)) == [name for name, reducible in first.values() if not reducible]


@given(crisp)
def test_the_arrows_follow_their_definitions(context):
    has = {g: set(context.intent(g)) for g in context.objects}
    had_by = {m: set(context.extent(m)) for m in context.attributes}
    empty = [(g, m) for g in has for m in had_by if m not in has[g]]
    down = [(g, m) for g, m in empty if all(m in row for row in has.values() if row > has[g])]
    up = [(g, m) for g, m in empty if all(g in column for column in had_by.values() if column > had_by[m])]
    arrows = context.arrows()
    assert (arrows.down, arrows.up) == (down, up)
    assert [arrows[cell] for cell in empty] == [["", "↙", "↗", "↕"][(c in down) + 2 * (c in up)] for c in empty]


@given(crisp)
def test_the_arrows_mark_exactly_the_irreducibles(context):
    lattice, arrows = mine(context), context.arrows()
    objects = {g for g in context.objects if len(lattice.concept_of(g).children) == 1}
    attributes = {m for m in context.attributes if len(lattice.concept(m).parents) == 1}
    both = set(arrows.down) & set(arrows.up)
    assert {g for g, _ in arrows.down} == {g for g, _ in both} == objects
    assert {m for _, m in arrows.up} == {m for _, m in both} == attributes


def test_arrows_are_the_same_a_row_at_a_time(monkeypatch):
    context = Context.from_array(np.random.default_rng(0).random((30, 8)) < 0.4)
    whole = context.arrows().down, context.arrows().up
    monkeypatch.setattr("fcagraph.model.cross_table._CELLS_AT_ONCE", 1)
    assert (context.arrows().down, context.arrows().up) == whole


@given(graded, st.data())
def test_parts_put_together_in_any_order_give_the_table_back(context, data):
    objects, attributes = some(data, context.objects), some(data, context.attributes)
    cells = context.to_array()[::-1, ::-1]
    backwards = Context.from_array(cells, context.objects[::-1], context.attributes[::-1])
    beside = context.subcontext(attributes=attributes).apposition(backwards.without(attributes))
    under = context.subcontext(objects).subposition(backwards.without(objects=objects))
    assert oracle.table_of(beside) == oracle.table_of(under) == oracle.table_of(context)
    assert (beside.objects, under.attributes) == (context.objects, context.attributes)


@given(graded, st.sampled_from([False, True, 0.5]), st.data())
def test_an_edit_changes_what_it_names_and_nothing_else(context, degree, data):
    table = oracle.table_of(context)
    row = dict.fromkeys(some(data, context.attributes[::-1]), degree)
    column = dict.fromkeys(some(data, context.objects[::-1]), degree)
    assert oracle.table_of(context.with_object("new", row)) == table | {
        "new": {m: row.get(m, 0) for m in context.attributes}
    }
    assert oracle.table_of(context.with_attribute("new", column)) == {
        g: cells | {"new": column.get(g, 0)} for g, cells in table.items()
    }
    for g, m in zip(context.objects, context.attributes, strict=False):
        assert oracle.table_of(context.with_cell(g, m, degree)) == table | {g: table[g] | {m: degree}}
    assert oracle.table_of(context) == table


def test_names_may_be_the_numbers_that_they_were_made_from():
    divisors = Context.from_dict({4: [1, 2, 4], 6: [1, 2, 3, 6]})
    assert (divisors.intent([4, np.int64(6)]), divisors.extent(3)) == (("1", "2"), ("6",))
    edited = divisors.with_object(2, [1, 2]).with_cell(2, 2, False).rename(objects={2: 1}).without(6, objects=4)
    assert (edited.objects, edited.intent(1), mine(edited).concept_of(6).intent) == (
        ("6", "1"),
        ("1",),
        ("1", "2", "3"),
    )


def test_two_names_can_be_swapped():
    assert TREES.rename(objects={"oak": "pine", "pine": "oak"}).intent("oak") == ("conifer",)


@pytest.mark.parametrize(
    ("operation", "error", "words"),
    [
        (lambda: TREES.intent(["Oak"]), NotFoundError, 'no object "Oak". Did you mean "oak"'),
        (lambda: TREES.intent({"oak": 2}), InputError, 'Object "oak": 2 is neither'),
        (lambda: TREES.with_cell("oak", "sheds", "yes"), InputError, 'Row "oak", column "sheds"'),
        (lambda: TREES.with_object("oak"), InputError, 'Two objects would be named "oak"'),
        (lambda: TREES.with_object("fir", ["conifers"]), NotFoundError, 'no attribute "conifers"'),
        (lambda: TREES.with_attribute("tall", ["fir"]), NotFoundError, 'no object "fir"'),
        (lambda: TREES.with_attribute("tall", {"oak": 3}), InputError, 'Row "oak", column "tall"'),
        (lambda: TREES.with_attribute("sheds"), InputError, 'Two attributes would be named "sheds"'),
        (lambda: TREES.rename(attributes={"sheds": "conifer"}), InputError, 'would be named "conifer"'),
        (lambda: TREES.rename(objects={"fir": "yew"}), NotFoundError, 'no object "fir"'),
        (lambda: TREES.apposition(TREES.without(objects="oak")), InputError, 'the first alone has "oak"'),
        (lambda: TREES.without("sheds").subposition(TREES), InputError, 'the second alone has "sheds"'),
        (lambda: TREES.with_cell("oak", "sheds", 0.5).arrows(), OptionError, "Arrows need marks"),
    ],
)
def test_a_wrong_operation_says_what_is_wrong(operation, error, words):
    with pytest.raises(error, match=words):
        operation()


@pytest.mark.parametrize("spell_out", [Context.complement, Context.to_arrow, lambda context: context.arrows().down])
def test_spelling_out_a_huge_sparse_table_is_refused_while_printing_it_is_not(spell_out, monkeypatch):
    context = Context.from_dict({g: [g] for g in range(30_000)})
    monkeypatch.setattr(memory, "free_memory", lambda: 10**8)
    with pytest.raises(LimitError, match="GB"):
        spell_out(context)
    assert str(context).endswith("The first 100 of 30,000 objects and 60 of 30,000 attributes.")


@pytest.fixture
def scaled(tmp_path):
    (tmp_path / "t.csv").write_text("name,colour,size\nant,red,1\nbee,gold,2\ncow,brown,3\n")
    return Context.from_file(tmp_path / "t.csv", scale="auto")


def test_scales_survive_while_the_columns_keep_their_meaning(scaled):
    top, rest = scaled.subcontext("ant"), scaled.without(objects="ant")
    for kept in (
        top,
        rest,
        top.subposition(rest),
        scaled.with_object("dog"),
        scaled.with_attribute("x"),
        scaled.reduce(),
    ):
        assert (kept.scales, kept.reading) == (scaled.scales, scaled.reading) != ((), scaled.reading)
    assert scaled.transpose().scales == scaled.complement().scales == ()
    reused = scaled.without("colour=red").with_attribute("colour=red")
    assert [scale["column"] for scale in reused.scales] == ["size"]


def test_what_a_scale_notes_about_missing_cells_follows_the_objects(tmp_path, caplog):
    (tmp_path / "t.csv").write_text("name,furry\nant,no\nbee,?\ncow,yes\ndog,?\n")
    table = Context.from_file(tmp_path / "t.csv", scale="furry=marks")
    assert table.subcontext(["ant", "bee"]).subposition(table.subcontext(["cow", "dog"])).scales == table.scales
    for edited in table.without(objects="bee"), table.with_cell("bee", "furry", False):
        (scale,) = edited.rename(objects={"dog": "fox"}).scales
        assert (scale["missing"], scale["gaps"]) == (["fox"], {"cells": 1, "first": "fox"})
    table.complement()
    assert "2 missing cells, which the complement takes" in caplog.text


def test_further_rows_are_read_into_a_renamed_attribute(scaled, tmp_path):
    (tmp_path / "more.csv").write_text("name,colour,size\nfox,red,3\n")
    more = Context.from_file(tmp_path / "more.csv", like=scaled.rename(attributes={"size>=3": "large"}))
    assert more.intent("fox") == ("colour=red", "size>=2", "large")


def test_the_printed_table_lines_up_wide_letters_and_spells_out_controls():
    context = Context.from_dict({"松树": {"a\nb": 1, "高": 0.25}, "x\x1b": {"高": 1}})
    assert str(context).split("\n") == ["       a b   高", "松树    1   0.25", "x\\x1b   0    1"]


def test_columns_that_do_not_fit_go_on_below():
    context = Context.from_dict({"oak": [f"attribute {m:02}" for m in range(20)]})
    lines = str(context).split("\n")
    assert max(map(len, lines)) <= 120
    assert ([line[:3] for line in lines].count("oak"), str(context).count("×")) == (3, 20)


@pytest.mark.parametrize(
    "context", [TREES, TREES.with_cell("oak", "sheds", 0.5).rename(attributes={"sheds": "object"})]
)
def test_a_context_comes_back_from_its_frame(context):
    assert Context.from_frame(to_frame(context, "polars")) == context


def test_a_name_of_the_other_sort_is_called_what_it_is():
    with pytest.raises(NotFoundError, match='no attribute "oak": that is an object'):
        TREES.extent("oak")
    with pytest.raises(NotFoundError, match='no object "sheds": that is an attribute'):
        TREES.intent("sheds")


def test_a_negation_can_be_named_as_it_is_printed():
    lattice = mine(TREES, kind="object-three-way")
    assert lattice.concept(["conifer", "¬sheds"]).extent == ("pine",)
    with pytest.raises(OptionError, match="object-three-way"):
        mine(TREES).concept("¬sheds")

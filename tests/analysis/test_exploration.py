"""Exploration against Next Closure by brute force, and implications as text."""

import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fcagraph import Context, InputError, NotFoundError, OptionError, implications
from fcagraph.analysis.exploration import Exploration, RejectedError, explore, pruning
from fcagraph.analysis.exploration.examples import Examples
from fcagraph.analysis.inference.implication_set import ImplicationSet
from fcagraph.analysis.statements import Statement

TREES = Context.from_dict({"oak": ["broadleaf", "sheds"], "pine": ["conifer"], "larch": ["conifer", "sheds"]})


def expert_on(hidden, asked=None):
    def expert(question):
        if asked is not None:
            asked.append((frozenset(question.premise), frozenset(question.conclusion)))
        breaking = [g for g in hidden.extent(question.premise) if g not in hidden.extent(question.conclusion)]
        return (breaking[0], hidden.intent(breaking[0])) if breaking else True

    return expert


def naive_closure(known, held):
    held = set(held)
    while more := {m for s in known if held >= set(s.premise) for m in s.conclusion} - held:
        held |= more
    return held


def naive_questions(start, hidden, background):
    """Every set in lectic order: ask if the known implications leave it unchanged, and the examples do not."""
    asked, known, examples = [], list(background), start
    expert = expert_on(hidden, asked)
    for held in sorted(oracle.subsets(start.attributes), key=lambda held: [m in held for m in start.attributes]):
        while naive_closure(known, held) == held and (more := set(examples.intent(examples.extent(held))) - held):
            question = Statement(premise=tuple(held), conclusion=tuple(more))
            if (reply := expert(question)) is True:
                known.append(question)
            else:
                examples = examples.with_object(*reply)
    return asked


@st.composite
def tables_with_background(draw):
    hidden = draw(oracle.contexts())
    background = []
    for _ in range(draw(st.integers(0, 3))):
        premise = [m for m in hidden.attributes if draw(st.integers(0, 2)) == 0]
        conclusion = [m for m in hidden.intent(hidden.extent(premise)) if draw(st.booleans())]
        background.append(Statement(premise=tuple(premise), conclusion=tuple(conclusion)))
    return hidden, background


@given(oracle.contexts())
def test_exploring_a_hidden_table_from_nothing_yields_its_canonical_basis(hidden):
    done = explore(hidden.attributes, expert_on(hidden))
    assert done.implications == ImplicationSet(implications(hidden)) == ImplicationSet(implications(done.context))


@pytest.mark.parametrize("density", [0.3, 0.6, 0.85])
@pytest.mark.parametrize("steps", [3, 5_000])
def test_ruling_out_subtrees_loses_no_question(density, steps, monkeypatch):
    for name, value in {"_PATIENCE": 0, "_FEWEST_FREE": 1, "_DENSE": 0, "_MOST_STEPS": steps}.items():
        monkeypatch.setattr(pruning, name, value)
    for seed in range(3):
        hidden = Context.from_array(np.random.default_rng(seed).random((25, 13)) < density)
        assert explore(hidden.attributes, expert_on(hidden)).implications == ImplicationSet(implications(hidden))


def test_forty_independent_attributes_need_no_walk_through_their_subsets():
    hidden = Context.from_array(~np.eye(40, dtype=bool)).with_cell(40, 39, False)
    assert str(explore(hidden, expert_on(hidden)).implications) == "39 -> 40"


@given(tables_with_background(), st.integers(0, 3))
def test_the_questions_are_those_of_the_definition_in_lectic_order(case, count):
    hidden, background = case
    start, asked = hidden.subcontext(hidden.objects[:count]), []
    explore(start, expert_on(hidden, asked), background=background)
    assert asked == naive_questions(start, hidden, background)


@given(tables_with_background())
def test_a_basis_beyond_a_background_is_what_exploration_accepts(case):
    hidden, background = case
    rest = implications(hidden, background=background)
    assert ImplicationSet(rest) == explore(hidden.attributes, expert_on(hidden), background=background).implications
    assert [i.support for i in rest] == [len(hidden.extent(i.premise)) for i in rest]


@given(tables_with_background())
def test_a_set_of_implications_implies_what_chaining_them_gives(case):
    hidden, background = case
    basis, known = ImplicationSet(implications(hidden)), ImplicationSet(background)
    for held in oracle.subsets(hidden.attributes[:4]):
        assert set(known.closure(held)) == naive_closure(background, held)
        for m in hidden.attributes:
            holds = set(hidden.extent(held)) <= set(hidden.extent(m))
            assert basis.implies(Statement(premise=tuple(held), conclusion=(m,))) == holds


def test_a_negation_is_an_attribute_of_its_own():
    assert ImplicationSet(["a -> ¬b", "¬b -> c"]).missing("a -> c, b, ¬b, ¬c") == ["b", "¬c"]
    rest = implications(TREES, kind="object-three-way", background=["¬conifer -> broadleaf"])
    assert not ImplicationSet(rest).implies("¬conifer -> broadleaf")
    assert ImplicationSet([*rest, "¬conifer -> broadleaf"]).implies("¬conifer -> sheds")


def test_an_exploration_taken_up_after_every_answer_asks_the_same(tmp_path):
    hidden = Context.from_array(np.random.default_rng(1).random((8, 5)) < 0.5)
    whole = explore(hidden.attributes, expert_on(hidden))
    while (step := Exploration(hidden.attributes, answers=tmp_path / "a.jsonl")).question is not None:
        reply = expert_on(hidden)(step.question)
        step.accept() if reply is True else step.refute(*reply)
    assert (step.answers, step.context) == (whole.answers, whole.context)
    assert Exploration(step.context, answers=tmp_path / "a.jsonl").context == whole.context


def test_undoing_brings_back_each_question_and_is_saved(tmp_path):
    asked = []
    done = explore(TREES.attributes, expert_on(TREES, asked), answers=tmp_path / "a.jsonl")
    for premise, conclusion in reversed(asked):
        done.undo()
        assert (set(done.question.premise), set(done.question.conclusion)) == (premise, conclusion)
    assert Exploration(TREES.attributes, answers=tmp_path / "a.jsonl").answers == done.context.objects == ()
    with pytest.raises(OptionError, match="no answer"):
        done.undo()


def test_ctrl_c_during_the_search_does_not_end_the_exploration(monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    exploration = Exploration(TREES)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Examples, "closure", interrupted)
        _ = exploration.question
    assert exploration.question == Exploration(TREES).question is not None


@pytest.mark.parametrize(
    ("name", "attributes", "words"),
    [
        ("x", ["c"], '"x" does not refute a -> b, c, d: it lacks "a"'),
        ("x", ["a", "b", "c", "d"], '"x" does not refute a -> b, c, d: it has "b", "c", "d" too'),
        ("x", ["a", "c"], '"x" breaks the accepted implication c -> d: it lacks "d"'),
        ("x", ["a", "b"], '"x" breaks the background implication b -> c: it lacks "c"'),
        ("one", ["a"], 'already has an object "one"'),
    ],
)
def test_a_wrong_counterexample_is_rejected_with_the_reason(name, attributes, words):
    table = Context.from_dict({"one": ["a", "b", "c", "d"], "two": ["c", "d"], "three": ["d"], "four": []})
    exploration = Exploration(table.with_object("five", ["b", "c", "d"]), background=["b -> c"])
    exploration.accept()
    question = exploration.question
    with pytest.raises(RejectedError, match=words):
        exploration.refute(name, attributes)
    assert (exploration.question, len(exploration.answers)) == (question, 1)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: explore(TREES, lambda question: None), OptionError, "answered None"),
        (lambda: explore(TREES, lambda question: False), OptionError, "answered False"),
        (lambda: explore(TREES, lambda question: True).accept(), OptionError, "is complete"),
        (lambda: Exploration(["a", "a"]), InputError, 'named "a"'),
        (lambda: Exploration(TREES.with_cell("oak", "sheds", 0.5)), OptionError, "needs marks"),
        (lambda: Exploration(TREES, background=["sheds -> conifer"]), InputError, '"oak" breaks the background'),
        (lambda: Exploration(TREES, background=["shed -> conifer"]), NotFoundError, 'Did you mean "sheds"'),
        (lambda: Exploration(TREES, background="nowhere.txt"), InputError, "Cannot read nowhere.txt"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_saved_answers_that_no_longer_fit_are_refused_and_kept(tmp_path):
    path = tmp_path / "a.jsonl"
    stale = Exploration(TREES.attributes, answers=path)
    explore(TREES.attributes, expert_on(TREES), answers=path)
    saved = path.read_bytes()
    for call, words in [
        (stale.accept, "has changed"),
        (lambda: Exploration(TREES.with_attribute("tall"), answers=path), 'differ in "tall"'),
        (lambda: Exploration(TREES.with_object("holly", "broadleaf"), answers=path), 'line 5: "holly" breaks'),
        (lambda: Exploration(TREES.with_cell("pine", "sheds"), answers=path), 'line 3: The counterexample "pine"'),
    ]:
        with pytest.raises(InputError, match=words):
            call()
    assert path.read_bytes() == saved
    path.write_text("name,a\n")
    with pytest.raises(InputError, match="line 1 is no part of an exploration"):
        Exploration(TREES, answers=path)


odd = st.lists(st.sampled_from([*'a,"\\#¬∅→-> \n\r\t\x85\u2028\ufeff\ud800', "->"]), max_size=4).map("".join)
side = st.lists(odd | st.text(max_size=3), max_size=3, unique=True).map(tuple)


@given(
    st.lists(
        st.builds(Statement, premise=side, conclusion=side, negative_premise=side, negative_conclusion=side), max_size=3
    )
)
def test_any_names_survive_the_text(tmp_path_factory, statements):
    path = tmp_path_factory.getbasetemp() / "implications.txt"
    ImplicationSet(statements).write(path)
    assert list(ImplicationSet.from_file(path)) == statements
    assert len(path.read_text(encoding="utf-8").splitlines()) == len(statements)


def test_text_may_be_written_loosely():
    text = '# known\r\n\r\n a ,b->C#, 5" nail,\r\n∅ → size>=3\r\n'
    assert str(ImplicationSet(text)) == 'a, b -> C#, "5\\" nail"\n-> size>=3'


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a => b", "has no arrow"),
        ("a -> b -> c", "has several arrows"),
        ("a ->", "has nothing after"),
        ('"a -> b', "Check its quotes"),
        ('"a" b -> c', "Check its quotes"),
        ('"a\\x" -> c', "stray backslash"),
    ],
)
def test_a_line_that_is_no_implication_is_refused_with_its_number(line, words):
    with pytest.raises(InputError, match=f"Line 2: .*{words}"):
        ImplicationSet(f"a -> b\n{line}")

from pathlib import Path

import pytest

from fcagraph import (
    Context,
    NotFoundError,
    OptionError,
    factors,
    generators,
    implications,
    layers,
    mine,
    reducts,
    rules,
    topology,
)


@pytest.mark.parametrize("table", ["x.csv", Path("x.csv"), {"oak": ["tree"]}], ids=repr)
@pytest.mark.parametrize("call", [mine, layers, implications, factors, rules, reducts, topology])
def test_what_is_no_context_is_refused_with_the_way_to_make_one(call, table):
    with pytest.raises(OptionError, match=r"Context\.from_file"):
        call(table)


@pytest.mark.parametrize(
    "answer",
    [
        lambda table, **options: [concept.intent for concept in mine(table, **options)],
        lambda table, **options: list(layers(table, **options)),
        lambda table, **options: [factor.intent for factor in factors(table, **options)],
        lambda table, **options: [found.generator for found in generators(table, ["milk"], **options)],
    ],
    ids=["mine", "layers", "factors", "generators"],
)
def test_the_decision_that_a_table_was_read_with_holds_unless_another_is_named(answer, examples):
    plain, decided = (Context.from_file(examples / "animals.csv", decisions=names) for names in ([], ["fur"]))
    assert answer(decided) == answer(plain, decisions=["fur"]) != answer(plain)
    assert answer(decided, decisions=()) == answer(plain)


def test_ignoring_a_scaled_column_names_the_scale_that_leaves_it_out(examples):
    with pytest.raises(NotFoundError, match="ground=skip"):
        mine(Context.from_file(examples / "walks.csv", scale="auto"), ignore="ground")

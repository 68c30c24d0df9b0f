import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fcagraph.analysis.rules import rules
from fcagraph.core.errors import NotFoundError, OptionError
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context

TREES = Context.from_dict({"oak": ["sheds"], "pine": ["conifer"], "larch": ["conifer", "sheds"], "fir": ["conifer"]})


@settings(max_examples=150)
@given(oracle.problems(["classic", "object-three-way"]), st.sampled_from([0, 0.5, 0.75]), st.integers(0, 2))
def test_there_is_one_rule_for_each_confident_cover(both_forms, problem, confidence, support):
    context, case = problem
    table, _ = oracle.blanked(oracle.table_of(context), context.attributes, case["ignore"] or [])
    concepts, covers = oracle.lattice(context, **case)
    wanted = {}
    for child, parent in covers:
        both, premise, added = concepts[child][0], concepts[parent][0], (child[0] - parent[0], child[1] - parent[1])
        if both >= max(support, 1) and both / premise >= confidence:
            share = len(oracle.extent_of(table, case["kind"], *added)[0]) / len(table)
            wanted[*parent, *added] = pytest.approx((both, both / premise, both / premise / share))
    found = rules(mine(context, **oracle.as_options(case)), confidence, support)
    named = [(r.premise, r.negative_premise, r.conclusion, r.negative_conclusion) for r in found]
    measures = [(r.support, r.confidence, r.lift) for r in found]
    assert {tuple(map(frozenset, sides)): m for sides, m in zip(named, measures, strict=True)} == wanted
    assert len(found) == len(wanted)
    assert measures == sorted(measures, key=lambda m: (-m[0], -m[1]))


def test_lift_counts_long_conclusions_in_a_long_table():
    cells = (np.random.default_rng(4).random((300, 5)) < 0.6).repeat([1, 2, 3, 1, 2], axis=1)
    context = Context.from_array(cells)
    found = rules(mine(context), 0)
    assert len(found) == 80
    for rule in found:
        assert rule.lift == pytest.approx(rule.confidence * 300 / len(context.extent(rule.conclusion)))


def test_the_filter_keeps_the_rules_that_conclude_an_attribute_or_its_negation():
    assert [str(r) for r in rules(mine(TREES), 0.5, then="conifer")] == ["∅ → conifer", "sheds → conifer"]
    three_way = mine(TREES, kind="object-three-way")
    assert [str(r) for r in rules(three_way, 0.6, then_not=["sheds"])] == ["conifer → ¬sheds"]


@pytest.mark.parametrize(
    ("mining", "asking", "error", "words"),
    [
        ({"kind": "fuzzy"}, {}, OptionError, "no agreed notion of association rules"),
        ({}, {"min_confidence": 90}, OptionError, "such as 0.9"),
        ({"aoc": True}, {}, OptionError, "the covers that aoc=True leaves out"),
        ({}, {"min_lift": 2}, OptionError, "takes no min_lift="),
        ({}, {"then": "conifr"}, NotFoundError, 'Did you mean "conifer"'),
        ({}, {"then_not": "sheds"}, OptionError, 'kind="object-three-way"'),
        ({"decisions": "sheds"}, {"then": "sheds"}, OptionError, "without decisions="),
    ],
)
def test_a_wrong_call_names_its_cure(mining, asking, error, words):
    with pytest.raises(error, match=words):
        rules(mine(TREES, **mining), **asking)

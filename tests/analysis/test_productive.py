import re
import tracemalloc
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fcagraph.analysis.implications import premises as premises_module
from fcagraph.analysis.implications.premises import premises
from fcagraph.analysis.rules import jobs, rules, search, supports
from fcagraph.analysis.rules.options import Thresholds
from fcagraph.analysis.rules.tables import columns_in
from fcagraph.core import memory
from fcagraph.core.errors import LimitError, NotFoundError, OptionError
from fcagraph.model.context import Context
from fcagraph.model.options import Kind

KINDS = st.sampled_from(["classic", "object-three-way"])


def extents_of(context, kind="classic"):
    had = {name: frozenset(column) for name, column in zip(context.attributes, context.columns, strict=True)}
    lacked = {f"¬{name}": frozenset(range(len(context.objects))) - column for name, column in had.items()}
    return had if kind == "classic" else had | lacked


def by_definition(extents, objects, support, confidence, length, conclusions=None, origin=lambda name: name.strip("¬")):
    """{(premise, conclusion): (support, confidence, lift)}."""
    count = cache(lambda names: len(frozenset(range(objects)).intersection(*map(extents.get, names))))
    found = {}
    for m in conclusions or extents:
        others = [name for name in extents if origin(name) != origin(m)]
        for premise in (frozenset(names) for k in range(1, length + 1) for names in combinations(others, k)):
            if (both := count(premise | {m})) >= support and (share := Fraction(both, count(premise))) >= confidence:
                parts = (part for part in oracle.subsets(premise) if part != premise)
                if all(share > Fraction(count(part | {m}), count(part)) for part in parts):
                    found[premise, m] = both, float(share), float(share * objects / len(extents[m]))
    return found


def sides(rule):
    premise, conclusion = str(rule).split(" → ")
    return frozenset(premise.split(", ")) - {"∅"}, conclusion


def described(found):
    measures = {sides(rule): (rule.support, rule.confidence, rule.lift) for rule in found}
    assert len(measures) == len(found)
    return measures


def skewed(objects, width, seed=0):
    """Columns from nearly full to nearly empty, one of which follows from two others."""
    cells = np.random.default_rng(seed).random((objects, width)) < np.geomspace(0.9, 3 / objects, width)
    cells[:, 3] |= cells[:, 1] & cells[:, 2]
    cells[:, -3] |= cells[:, -1] | cells[:, -2]
    cells[:, -4] |= cells[:, -3]
    return Context.from_array(cells)


@settings(max_examples=120)
@given(st.data(), KINDS, st.integers(1, 2), st.sampled_from([0, 0.5, 1]), st.integers(1, 5))
def test_the_rules_are_the_productive_ones_of_the_definition(both_forms, data, kind, support, confidence, length):
    context = data.draw(oracle.contexts(max_objects=12, max_attributes=6 if kind == "classic" else 4))
    found = rules(context, confidence, support, max_length=length, kind=kind)
    wanted = by_definition(extents_of(context, kind), len(context.objects), support, confidence, length)
    assert described(found) == wanted


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("cache_bits", [1, 20])
def test_a_long_table_gives_the_same_rules_whatever_the_cache_holds(monkeypatch, seed, cache_bits):
    monkeypatch.setattr(supports, "FIRST_CACHE_BITS", 1)
    monkeypatch.setattr(supports, "MAX_CACHE_BITS", cache_bits)
    monkeypatch.setattr(search, "_BATCH_RULES", 5)
    context = skewed(5000, 10, seed)
    assert described(rules(context, 0, 1, max_length=4)) == by_definition(extents_of(context), 5000, 1, 0, 4) != {}


@pytest.mark.parametrize("objects", [63, 64, 65, 128, 300])
def test_a_dense_table_gives_the_rules_of_the_definition(both_forms, objects):
    cells = np.random.default_rng(objects).random((objects, 7)) < 0.8
    cells[:64, :2] = True
    context = Context.from_array(cells)
    assert described(rules(context, 0, 1)) == by_definition(extents_of(context), objects, 1, 0, 3) != {}


def test_a_premise_too_long_for_a_key_of_the_cache_is_counted():
    cells = np.zeros((2 + 11 + 300, 12 + 300), bool)
    cells[:2, :12], cells[2:13, :11] = True, ~np.eye(11, dtype=bool)
    cells[13:, 12:] = np.eye(300, dtype=bool)
    found = rules(Context.from_array(cells), 1, 1, max_length=20)
    assert [len(rule.premise) for rule in found if rule.conclusion == ("12",)] == [11]


@settings(max_examples=60)
@given(st.integers(0, 99), KINDS, st.data())
def test_the_filters_keep_just_the_rules_that_they_name(both_forms, seed, kind, data):
    context = Context.from_array(np.random.default_rng(seed).random((20, 5)) < 0.6)
    names = st.lists(st.sampled_from(context.attributes), max_size=2)
    negations = st.lists(st.sampled_from(context.attributes), max_size=int(kind != "classic"))
    had, lacked, then, then_not = map(data.draw, (names, negations, names, negations))
    lift = data.draw(st.sampled_from([1, 1.25]))
    found = rules(context, 0.3, 2, then, then_not, given=had, given_not=lacked, min_lift=lift, kind=kind)
    held, goals = {*had, *(f"¬{m}" for m in lacked)}, {*then, *(f"¬{m}" for m in then_not)}
    every = described(rules(context, 0.3, 2, kind=kind)).items()
    assert described(found) == {(p, m): v for (p, m), v in every if held <= p and m in (goals or {m}) and v[2] >= lift}


@settings(max_examples=60)
@given(st.integers(0, 999), st.sampled_from(["5%", "10%", "25%"]), st.sampled_from([0, 1]))
def test_a_rule_beats_every_shorter_premise_by_the_least_improvement(both_forms, seed, improvement, confidence):
    context = Context.from_array(np.random.default_rng(seed).random((20, 6)) < 0.65)
    extents, least = extents_of(context), Fraction(int(improvement[:-1]), 100)

    def share(premise, m):
        fitting = frozenset(range(20)).intersection(*map(extents.get, premise))
        return Fraction(len(fitting & extents[m]), len(fitting))

    wanted = {
        (p, m): measures
        for (p, m), measures in by_definition(extents, 20, 1, confidence, 4).items()
        if all(share(p, m) - share(part, m) >= least for part in oracle.subsets(p) if part != p)
    }
    assert described(rules(context, confidence, 1, max_length=4, min_improvement=improvement)) == wanted


@pytest.mark.parametrize(
    "order", [("lift", "support", "confidence"), ("confidence", "support", "lift"), ("support", "lift", "confidence")]
)
def test_the_best_rules_come_first_and_a_limit_keeps_those(monkeypatch, order):
    monkeypatch.setattr(search, "_BATCH_RULES", 7)
    context = Context.from_array(np.random.default_rng(1).random((14, 9)) < 0.5)
    every = list(rules(context, 0, 1, by=order[0]))
    keys = [(*(-getattr(rule, measure) for measure in order), len(rule.premise)) for rule in every]
    assert keys == sorted(keys) and len(every) > 100
    for limit in (0, 1, 20, 10_000):
        found = rules(context, 0, 1, limit=limit, by=order[0])
        assert (list(found), found.total) == (every[:limit], len(every))


@pytest.mark.parametrize(("objects", "support"), [(10, 2), (403, 5), (8124, 82), (88_162, 100)])
def test_the_default_support_follows_the_size_of_the_table(objects, support):
    assert rules(Context.from_array(np.ones((objects, 1)))).thresholds == (support, 0.5, 1, 3, 0)


@pytest.fixture
def patients(tmp_path):
    chance, lines = np.random.default_rng(2), ["name,fever,size,colour,sick"]
    for g in range(40):
        fever, size, colour = chance.integers(2), chance.integers(1, 5), chance.choice(["red", "tan", "blue"])
        lines.append(f"p{g},{'x' * fever},{size},{colour},{'x' * int((fever and size > 1) or chance.random() < 0.1)}")
    (tmp_path / "patients.csv").write_text("\n".join(lines))
    return Context.from_file(tmp_path / "patients.csv", scale=["size=ordinal", "colour=nominal"])


def test_no_rule_concludes_from_the_column_of_its_premise(patients):
    found = described(rules(patients, 0.3, 2))
    assert found == by_definition(extents_of(patients), 40, 2, 0.3, 3, origin=lambda name: name[:4]) != {}
    assert "size>=3" in {name for premise in premises(patients, "size>=2") for name in premise.premise}


def test_the_values_of_a_split_column_lead_to_each_other(tmp_path):
    (tmp_path / "t.csv").write_text('name,likes\nann,"gin, tonic"\nbob,"gin, tonic"\neve,tea\n')
    found = rules(Context.from_file(tmp_path / "t.csv", scale="likes=split"))
    assert sorted(map(str, found)) == ["likes=gin → likes=tonic", "likes=tonic → likes=gin"]


def test_a_decision_gets_rules_for_every_class_from_both_sides_of_each_condition(patients):
    extents, everyone = extents_of(patients), frozenset(range(40))
    extents |= {f"no {name}": everyone - extents[name] for name in ("fever", "sick")}
    extents |= {name.replace(">=", "<"): everyone - extent for name, extent in extents.items() if ">=" in name}
    wanted = by_definition(extents, 40, 2, 0.5, 3, ["sick", "no sick"], lambda name: name.endswith("sick"))
    assert described(rules(patients, decisions="sick")) == wanted
    assert {"no fever", "size<2"} <= {name for premise, _ in wanted for name in premise}
    some = rules(patients, then="no sick", given="no fever", decisions="sick")
    assert described(some) == {(p, m): v for (p, m), v in wanted.items() if m == "no sick" and "no fever" in p} != {}
    assert list(rules(patients, then="fever", decisions="sick")) == list(rules(patients, then="fever")) != []


def test_under_a_limit_the_classes_may_share_it(patients):
    every, shared = rules(patients, decisions="sick"), rules(patients, limit=4, balanced=True, decisions="sick")
    best = [rule for name in ("sick", "no sick") for rule in [r for r in every if r.conclusion == (name,)][:2]]
    assert list(shared) == [rule for rule in every if rule in best] != every[:4]


def test_the_classes_of_a_three_way_table_follow_from_its_negations(patients):
    extents = {name: extent for name, extent in extents_of(patients, "object-three-way").items() if name != "¬sick"}
    extents["no sick"] = frozenset(range(40)) - extents["sick"]
    wanted = by_definition(extents, 40, 2, 0.5, 2, ["sick", "no sick"], lambda name: name.endswith("sick"))
    assert described(rules(patients, max_length=2, decisions="sick", kind="object-three-way")) == wanted != {}


def test_among_hundreds_of_rare_attributes_only_common_ones_lend_their_other_side():
    baskets = {g: [f"item {g}", "tea" if g % 2 else "kettle", *(["gin"] if g % 2 else [])] for g in range(250)}
    found = rules(Context.from_dict(baskets), 0, 1, max_length=1, decisions="gin")
    assert {name for rule in found for name in rule.premise if name.startswith("no ")} == {"no tea", "no kettle"}
    assert len(found) == 250 + 4


def test_objects_without_a_class_are_left_out_with_a_warning(tmp_path, caplog):
    (tmp_path / "t.csv").write_text("name,hot,class\na,x,tea\nb,x,tea\nc,,gin\nd,,gin\ne,x,?\n")
    found = rules(Context.from_file(tmp_path / "t.csv", scale="class=nominal"), decisions="class")
    assert [(str(rule), rule.confidence) for rule in found] == [("hot → class=tea", 1), ("no hot → class=gin", 1)]
    assert "leave out 1 object whose decision is missing" in caplog.text


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"kind": "fuzzy"}, OptionError, "no agreed notion of association rules"),
        ({"min_confidence": 90}, OptionError, "such as 0.9"),
        ({"min_lift": float("nan")}, OptionError, "such as 1.5"),
        ({"min_improvement": 5}, OptionError, "from 0 to 1"),
        ({"max_length": 0}, OptionError, "1 or more"),
        ({"max_length": 1, "given": ["fever", "sick"]}, OptionError, "Add max_length=2"),
        ({"by": "luck"}, OptionError, "Choose from lift, confidence, support"),
        ({"then": "fevr"}, NotFoundError, 'Did you mean "fever"'),
        ({"then": "not sick", "decisions": "sick"}, NotFoundError, 'Did you mean "no sick"'),
        ({"given_not": "fever"}, OptionError, "object-three-way"),
    ],
)
def test_a_wrong_call_names_its_cure(patients, keywords, error, words):
    with pytest.raises(error, match=words):
        rules(patients, **keywords)


def test_a_search_past_the_bound_is_refused(monkeypatch, patients):
    monkeypatch.setattr(jobs, "MAX_STEPS", 100)
    with pytest.raises(LimitError, match="Raise min_support=, lower max_length="):
        rules(patients)


def with_twins(seed, objects, distinct, width):
    chance = np.random.default_rng(seed)
    return Context.from_array((chance.random((objects, distinct)) < 0.6)[:, chance.integers(distinct, size=width)])


def merged_rules(*arguments, **keywords):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs, "MERGING_STEPS", -1)
        return rules(*arguments, **keywords)


@settings(max_examples=60)
@given(st.integers(0, 999), st.integers(1, 4), st.sampled_from([0, 0.7, 1]), st.integers(1, 4))
def test_merging_equal_columns_gives_the_rules_of_the_definition(seed, support, confidence, length):
    context = with_twins(seed, 14, 5, 9)
    found = merged_rules(context, confidence, support, max_length=length)
    assert described(found) == by_definition(extents_of(context), 14, support, confidence, length)
    assert found.total == len(found)


@settings(max_examples=150)
@given(
    st.integers(0, 999),
    st.sampled_from([None, 0, 1, 3, 10, 60]),
    st.sampled_from(["lift", "confidence", "support"]),
    st.sampled_from(
        [
            {},
            {"min_lift": 1.7},
            {"min_improvement": 0.4},
            {"given": "2"},
            {"then": ["3", "1"]},
            {"then": "4", "given": "1"},
            {"decisions": "1", "balanced": True},
            {"kind": "object-three-way", "max_length": 2, "min_support": 5},
        ]
    ),
)
def test_merging_equal_columns_changes_only_the_order_of_ties(seed, limit, by, keywords):
    context = with_twins(seed, 12, 5, 12)
    plain, merged = (find(context, limit=limit, by=by, **keywords) for find in (rules, merged_rules))
    assert [(rule.support, rule.confidence, rule.lift) for rule in merged] == [
        (rule.support, rule.confidence, rule.lift) for rule in plain
    ]
    assert (len(described(merged)), merged.total) == (len(plain), plain.total)
    whole = merged_rules(context, by=by, **keywords)
    assert described(merged).items() <= described(whole).items() == described(rules(context, **keywords)).items()
    assert "balanced" in keywords or list(merged) == list(whole)[:limit]


def test_equal_attributes_of_one_scaled_column_do_not_conclude_each_other(tmp_path):
    lines = [
        "name,size,big,large,red",
        *(f"p{g},{'sl'[g % 2]},{'x' * (g % 2)},{'x' * (g % 2)},{'x' * (g < 5)}" for g in range(8)),
    ]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    context = Context.from_file(tmp_path / "t.csv", scale="size=ordinal:s,m,l")
    wanted = by_definition(extents_of(context), 8, 1, 0, 3, origin=lambda name: name[:4])
    assert described(merged_rules(context, 0, 1)) == wanted != {}


def test_hundreds_of_equal_columns_are_counted_and_never_listed():
    cells = np.repeat([[1, 1, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1]], 500, axis=1)
    found = merged_rules(Context.from_array(cells), 1, 1, limit=5)
    assert (len(found), found.total) == (5, 3 * 500**3 + 3 * 500 * 499)


@pytest.mark.parametrize(("groups", "twins", "length"), [(100, 100, 1), (10, 1000, 3)])
def test_the_best_rules_of_equal_columns_take_memory_by_their_number(groups, twins, length):
    context = Context.from_array(np.repeat(np.random.default_rng(0).random((40, groups)) < 0.5, twins, axis=1))
    merged_rules(context, limit=1, max_length=length)
    tracemalloc.start()
    found = merged_rules(context, limit=50_000, max_length=length)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found) == 50_000 and peak < 40e6


@pytest.mark.parametrize("held", [(), ("2",)])
@pytest.mark.parametrize("length", [3, 4])
def test_the_rules_for_one_conclusion_of_a_long_table_are_those_of_the_definition(both_forms, held, length):
    context = skewed(1500, 11)
    wanted = by_definition(extents_of(context), 1500, 1, 0.2, length, ["1", "4"])
    found = rules(context, 0.2, 1, ["1", "4"], given=held, max_length=length)
    assert described(found) == {(p, m): v for (p, m), v in wanted.items() if p >= {*held}} != {}


@pytest.mark.parametrize("conclusion", [None, 0])
@pytest.mark.parametrize("context", [skewed(3000, 60), with_twins(0, 300, 200, 30)], ids=["sparse", "dense"])
def test_the_foreseen_work_is_near_the_real_work_and_hardly_above_it(context, conclusion):
    asked = columns_in(context, Kind.CLASSIC), Thresholds(3, 0.5, 1.0, 3), [], conclusion
    steps = sum(batch.steps for batch in search.find_rules(*asked))
    assert steps / 5 < search.foreseen_steps(*asked, 400, 1 << 30) < 1.3 * steps


def test_a_vast_search_is_refused_early_with_thresholds_that_do(monkeypatch, caplog):
    monkeypatch.setattr(jobs, "MAX_STEPS", 1 << 27)
    context = Context.from_array(np.random.default_rng(0).random((200, 120)) < 0.5)
    with caplog.at_level("DEBUG", "fcagraph.progress"), pytest.raises(LimitError, match="too long") as refusal:
        rules(context, limit=1)
    assert 0 < caplog.text.count("rules so far") < 15  # The bound itself is over 32 batches away.
    cures = re.findall(r"(\w+)=(\d+) \(([\d,]+) rules", str(refusal.value))
    assert [keyword for keyword, _, _ in cures] == ["min_support", "max_length"]
    for keyword, value, count in cures:
        assert f"{rules(context, limit=1, **{keyword: int(value)}).total:,}" == count


def test_a_list_past_the_free_memory_is_refused_before_it_is_made(monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 1 << 30)
    cells = np.repeat([[1, 1, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1]], 500, axis=1)
    with pytest.raises(LimitError, match=r"GB are free. It fits with .*max_length=1 \(748,500 rules\).*limit=1000"):
        merged_rules(Context.from_array(cells), 1, 1)


@pytest.mark.parametrize(
    ("name", "count"), [("livingbeings_en", 2), ("tealady", 27), ("music_en", 30), ("bob-ross", 1167)]
)
def test_public_tables_have_the_known_numbers_of_rules(datasets, name, count):
    assert len(rules(Context.from_file(datasets / "public" / f"{name}.cxt"), 0.9, 3)) == count


@settings(max_examples=80)
@given(oracle.contexts(max_objects=10, max_attributes=5), KINDS, st.booleans(), st.integers(0, 2))
def test_the_premises_are_the_minimal_sets_that_imply_an_attribute(both_forms, context, kind, negated, support):
    if not context.attributes:
        return
    extents, negated = extents_of(context, kind), negated and kind != "classic"
    goal, everyone = "¬m0" if negated else "m0", frozenset(range(len(context.objects)))
    fitting = {some: everyone.intersection(*map(extents.get, some)) for some in oracle.subsets(set(extents) - {goal})}
    implying = {some: len(fit) for some, fit in fitting.items() if len(fit) >= max(support, 1) and fit <= extents[goal]}
    found = premises(context, "m0", negated, kind=kind, min_support=support)
    listed = [(sides(premise)[0], premise.support) for premise in found]
    assert dict(listed) == {some: n for some, n in implying.items() if not any(other < some for other in implying)}
    assert listed == sorted(dict(listed).items(), key=lambda pair: (len(pair[0]), -pair[1])) and found.up_to is None


def test_past_a_bound_the_premises_are_all_of_the_shorter_ones(monkeypatch):
    context = Context.from_array(np.random.default_rng(3).random((60, 12)) < 0.6)
    every = list(premises(context, "1"))
    found = [premises(context, "1", max_implications=len(every) - 1)]
    monkeypatch.setattr(premises_module, "MAX_STEPS", 150_000)
    for some in (*found, premises(context, "1")):
        assert list(some) == [premise for premise in every if len(premise.premise) <= some.up_to] != every

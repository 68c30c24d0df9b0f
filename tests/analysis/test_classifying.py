"""Rule lists, against applying their printed rules to the cells of the file."""

import csv
import io
import json
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fcagraph
from fcagraph.analysis.classifier import classifier, classifier_of
from fcagraph.core.errors import InputError, LimitError, OptionError
from fcagraph.model.context import Context
from fcagraph.model.options import Options
from fcagraph.model.problem import Problem

SICK = [[f, r, t, f or r] for f in (0, 1) for r in (0, 1) for t in (0, 1)]


def written(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def holds(condition, row):
    """A condition as a person would read it."""
    if match := re.fullmatch(r"(\w+)(>=|<|=)(.+)", condition):
        cell, sign, value = row[match[1]], match[2], match[3]
        return cell != "?" and (cell == value if sign == "=" else (float(cell) >= float(value)) == (sign == ">="))
    return row[condition.removeprefix("no ")] == ("no" if condition.startswith("no ") else "yes")


def first_rule(rules, row):
    return next(rule for rule in rules if all(holds(condition, row) for condition in rule.premise))


def random_rows(random, count, prefix):
    rows = []
    for number in range(count):
        size, fever, eyes = random.integers(10), random.choice(["yes", "no"]), random.choice(["blue", "brown", "grey"])
        grade = (
            random.choice(list("ABC"))
            if random.random() < 0.2
            else "AB"[int(size) < 4 or (fever, eyes) == ("no", "blue")]
        )
        cells = {"size": size, "fever": fever, "eyes": eyes, "grade": grade}
        gaps = {column: "?" for column in cells if number > 1 and random.random() < 0.1}
        rows.append({"name": f"{prefix}{number}"} | {column: str(cell) for column, cell in cells.items()} | gaps)
    return rows


@pytest.fixture
def pumps(examples):
    return classifier(Context.from_file(examples / "pumps.csv", scale="auto"), "failed")


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.sampled_from([2, 9, 70, 300]), st.integers(1, 8), st.integers(1, 3))
def test_each_object_gets_the_first_rule_that_its_cells_meet(tmp_path, seed, count, max_rules, max_length):
    random = np.random.default_rng(seed)
    known, new = random_rows(random, count, "k"), random_rows(random, 30, "n")
    scales = ["size=ordinal:3", "fever=marks", "eyes=nominal", "grade=nominal"]
    context = Context.from_file(written(tmp_path / "known.csv", known), scale=scales, objects="name")
    learnt = classifier(context, "grade", max_rules=max_rules, max_length=max_length)
    assert len(learnt) <= max_rules and all(0 < len(rule.premise) <= max_length for rule in learnt.rules[:-1])
    for rule in learnt:
        grades = Counter(row["grade"] for row in known if row["grade"] != "?" and first_rule(learnt, row) is rule)
        assert rule.support == grades[rule.prediction] == max(grades.values())
        assert rule.confidence == rule.support / grades.total()
    found, rules = learnt.predict(written(tmp_path / "new.csv", new)), [first_rule(learnt, row) for row in new]
    assert list(found) == [
        (row["name"], r.prediction, r.premise, r.confidence) for row, r in zip(new, rules, strict=True)
    ]
    pairs = Counter((row["grade"], r.prediction) for row, r in zip(new, rules, strict=True) if row["grade"] != "?")
    assert {(a, p): n for a, row in found.evaluation.confusion.items() for p, n in row.items() if n} == pairs
    assert found.evaluation.accuracy == sum(n for (a, p), n in pairs.items() if a == p) / pairs.total()


@pytest.mark.parametrize("function", [0b0110_1001, 0b1110_1000, 0b0000_0001, 0b1100_1010, 0b0111_1110])
def test_a_table_without_noise_is_learnt_exactly(function):
    context = Context.from_array([[n & 1, n >> 1 & 1, n >> 2, function >> n & 1] for n in range(8)])
    assert classifier(context, "4").evaluate(context).accuracy == 1


def test_noise_in_a_long_table_makes_no_rules():
    random = np.random.default_rng(0)
    cells = random.random((30_000, 12)) < 0.5
    truth = cells[:, 0] & cells[:, 1] | cells[:, 2] & ~cells[:, 3]
    learnt = classifier(Context.from_array(np.column_stack([cells, truth ^ (random.random(len(cells)) < 0.2)])), "13")
    assert len(learnt) < 8
    assert learnt.evaluate(Context.from_array(np.column_stack([cells, truth]))).accuracy == 1


def test_the_attributes_that_matter_are_kept_from_a_wide_table():
    cells = np.random.default_rng(0).random((600, 1500)) < 0.2
    context = Context.from_array(np.column_stack([cells, cells[:, 1400] | cells[:, 3] & ~cells[:, 900]]))
    learnt = classifier(context, "1501")
    assert {condition.attribute for rule in learnt for condition in rule.conditions} == {"4", "901", "1401"}
    assert learnt.evaluate(context).accuracy == 1


def test_a_rare_class_without_noise_gets_its_rule():
    cells = np.random.default_rng(0).random((5000, 8)) < 0.2
    context = Context.from_array(np.column_stack([cells, cells[:, :4].all(axis=1)]))
    assert classifier(context, "9").evaluate(context).accuracy == 1


@pytest.mark.parametrize("scale", [(), "auto"])
@pytest.mark.parametrize("words", [("no", "yes"), ("FALSE", "TRUE"), ("0", "1"), ("", "x")])
def test_a_prediction_is_the_value_as_the_file_writes_it(tmp_path, words, scale):
    cells = [dict(zip(["fever", "rash", "tall", "sick"], map(words.__getitem__, row), strict=True)) for row in SICK]
    path = written(tmp_path / "t.csv", [{"name": f"p{i}"} | row for i, row in enumerate(cells)])
    learnt = classifier(Context.from_file(path, scale=scale, decisions="sick"), "sick")
    assert [row.prediction for row in learnt.predict(path)] == [row["sick"] for row in cells]


def test_an_attribute_that_a_basket_leaves_out_is_lacked():
    learnt = classifier(Context.from_array(SICK, None, ["fever", "rash", "tall", "sick"]), "sick")
    found = learnt.predict(Context.from_dict({"eve": ["tall"], "flo": []}))
    assert ([row.prediction for row in found], found.evaluation) == (["no", "no"], None)


def test_a_column_that_a_table_leaves_out_is_unknown(pumps, tmp_path, caplog):
    path = written(tmp_path / "new.csv", [{"pump": "p", "site": "coast", "years": "2", "noisy": "no"}])
    assert pumps.predict(path)[0].premise == () and '"filter"' in caplog.text


def test_new_rows_are_blanked_as_the_known_ones_were():
    context = Context.from_array(SICK, None, ["fever", "rash", "tall", "sick"])
    learnt = classifier_of(Problem.of(context, Options(decisions="sick", ignore="fever & tall")))
    assert list(learnt.predict(context)) == list(learnt.predict(learnt.problem.table))


def test_a_frame_is_read_as_a_file_is_and_each_result_is_a_frame(pumps, examples):
    import pandas as pd

    found = pumps.predict(pd.read_csv(examples / "pumps-new.csv"))
    assert list(found) == list(pumps.predict(examples / "pumps-new.csv"))
    assert list(fcagraph.to_frame(found)["prediction"]) == [row.prediction for row in found]
    assert list(fcagraph.to_frame(pumps)["support"]) == [rule.support for rule in pumps]
    assert fcagraph.to_frame(found.evaluation)["count"].sum() == len(found)


@pytest.mark.parametrize("learn", [classifier, fcagraph.reducts])
def test_classes_that_were_cut_as_numbers_are_warned_of(learn, examples, caplog):
    learn(Context.from_file(examples / "pumps.csv", scale="auto", decisions="years"), "years")
    assert "are ranges" not in caplog.text
    learn(Context.from_file(examples / "pumps.csv", scale="auto"), "years")
    assert 'read the table with decisions="years"' in caplog.text


def test_rows_without_names_are_numbered_from_one(tmp_path):
    path = written(tmp_path / "t.csv", [{"size": size % 5, "big": "ny"[size % 5 > 2]} for size in range(10)])
    found = classifier(Context.from_file(path, scale="auto", decisions="big"), "big").predict(path)
    assert found.objects == tuple(map(str, range(1, 11)))


def test_what_cannot_be_learnt_or_applied_is_refused(pumps, examples, tmp_path):
    with pytest.raises(OptionError, match="no decision"):
        classifier(pumps.problem.table, [])
    with pytest.raises(OptionError, match="max_rules=0"):
        classifier(pumps.problem.table, "failed", max_rules=0)
    with pytest.raises(OptionError, match='"a1" has degrees'):
        classifier(Context.from_file(examples / "fuzzy-decision.csv"), "d1")
    with pytest.raises(InputError, match="No object has a value"):
        classifier(Context.from_array(np.zeros((0, 2))), "1")
    with pytest.raises(InputError, match='"years" is scaled differently'):
        pumps.predict(Context.from_file(examples / "pumps-new.csv", scale=["auto", "years=ordinal:2,3"]))
    with pytest.raises(InputError, match='value for "failed"'):
        pumps.evaluate(written(tmp_path / "new.csv", [{"pump": "p", "site": "coast"}]))
    path = written(tmp_path / "prices.csv", [{"size": n % 3, "price": n} for n in range(1001)])
    with pytest.raises(LimitError, match="1,001 classes"):
        classifier(Context.from_file(path, scale="auto", decisions="price"), "price")


def test_the_command_answers_alike_for_a_stored_table_and_its_file(cli, examples, tmp_path, pumps):
    table, new = [examples / "pumps.csv", "--scale", "auto", "--decision", "failed"], examples / "pumps-new.csv"
    cli("load", *table, "--no-lattice")
    for source in (["pumps"], table):
        rules = json.loads(cli("predict", *source, "--format", "json").stdout)
        assert rules == [{"rule": n} | rule.to_dict() for n, rule in enumerate(pumps, 1)]
        found = cli("predict", *source, new, "--format", "json")
        assert json.loads(found.stdout) == pumps.predict(new).to_arrow().to_pylist() and "4 of 5" in found.stderr
    assert json.loads(cli("predict", "pumps", new, "--evaluate", "--format", "json").stdout) == [
        pumps.evaluate(new).to_dict()
    ]
    rows = list(csv.DictReader(io.StringIO(cli("predict", "pumps", new, "--format", "csv").stdout)))
    assert [row["premise"] for row in rows] == [" and ".join(row.premise) or "otherwise" for row in pumps.predict(new)]
    assert "--decision" in cli("predict", examples / "animals.csv", status=2).stderr


@pytest.mark.slow
def test_public_tables_are_classified_as_well_as_by_a_tree_with_far_fewer_rules(datasets):
    from benchmarks.classifying import TABLES, cells_of, scored

    ours, tree = np.mean([scored(cells_of(datasets, name)) for name in TABLES], axis=0)
    assert ours[1] >= tree[1] and ours[2] <= 0.6 * tree[2]


def test_values_and_classes_that_were_never_learnt_are_warned_of(tmp_path, caplog):
    rows = [
        {"name": f"p{g}", "job": job, "risk": risk}
        for g, (job, risk) in enumerate([("vet", "low"), ("spy", "high")] * 3)
    ]
    learnt = classifier(Context.from_file(written(tmp_path / "t.csv", rows), scale="auto", decisions="risk"), "risk")
    assert learnt.evaluate(tmp_path / "t.csv").accuracy == 1 and "no known object" not in caplog.text
    new = written(tmp_path / "new.csv", [*rows, {"name": "eve", "job": "pilot", "risk": "huge"}])
    assert learnt.evaluate(new).correct == 6
    assert re.search('"job" has values that .*: "pilot"', caplog.text)
    assert re.search('"risk" has classes that .*: "huge"', caplog.text)


def test_a_confidence_below_one_is_not_printed_as_one(cli, tmp_path):
    rows = [{"name": f"p{g}", "fever": "no", "sick": "no" if g else "yes"} for g in range(3000)]
    printed = cli("predict", written(tmp_path / "t.csv", rows).name, "--decision", "sick").stdout
    assert printed.split()[-1] == "0.999"


def test_the_decision_that_a_table_was_read_with_is_the_default(examples):
    pumps = Context.from_file(examples / "pumps.csv", scale="auto", decisions="failed")
    assert classifier(pumps).rules == classifier(pumps, "failed").rules
    assert fcagraph.reducts(pumps).names == fcagraph.reducts(pumps, "failed").names != fcagraph.reducts(pumps, ()).names
    assert list(fcagraph.rules(pumps)) == list(fcagraph.rules(pumps, decisions="failed"))
    assert list(fcagraph.rules(pumps, then="yes")) == list(fcagraph.rules(pumps, then="failed=yes")) != []


def test_cuts_that_hide_a_class_are_noted_with_their_cure(cli, tmp_path):
    written(tmp_path / "t.csv", [{"name": f"p{t}", "t": t * t, "k": "hi" if t == 12 else "lo"} for t in range(1, 13)])
    table = "t.csv", "--scale", "auto", "--decision", "k"
    assert 'No rule gives "k=hi"' in cli("predict", *table).stderr
    assert "--scale t=ordinal:20" in cli("reduct", *table).stderr
    for command in ("predict", "reduct"):
        assert "more cuts" not in cli(command, *table, "--scale", "t=ordinal:20").stderr


def test_a_file_without_a_column_of_the_rules_is_warned_of(examples, tmp_path, caplog):
    learnt = classifier(Context.from_file(examples / "pumps.csv", scale="auto", decisions="failed"))
    learnt.predict(written(tmp_path / "new.csv", [{"pump": "p", "site": "coast", "filter": "no", "noisy": "no"}]))
    assert 'no column "years", and so fit no rule' in caplog.text


def test_a_column_that_no_rule_uses_is_not_read(tmp_path):
    rows = "".join(f"p{n},{n},{n % 2 + 5},{'old' if n >= 10 else 'new'}\n" for n in range(20))
    (known := tmp_path / "known.csv").write_text(f"name,years,noise,state\n{rows}")
    (new := tmp_path / "new.csv").write_text("name,years,noise\na,2,loud\nb,18,3\n")
    learnt = classifier(Context.from_file(known, scale="auto", decisions="state"))
    assert [row.prediction for row in learnt.predict(new)] == ["new", "old"]

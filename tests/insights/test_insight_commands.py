import json

import numpy as np
import pytest

from fcagraph.analysis.factors import exact

TREES = "tree,broadleaf,conifer,sheds\noak,x,,x\npine,,x,\nlarch,,x,x\nfir,,x,\n"


@pytest.fixture
def ask(cli, tmp_path):
    (tmp_path / "trees.csv").write_text(TREES)
    cli("load", "trees.csv")
    return lambda *arguments: json.loads(cli(*arguments, "--format", "json").stdout)


@pytest.mark.parametrize("source", ["trees.csv", "trees", "stored"])
def test_a_file_and_a_graph_with_or_without_a_basis_give_the_same_implications(cli, ask, source):
    cli("load", "trees.csv", "--name", "stored", "--implications")
    first = {"id": 0, "support": 1, "premise": ["broadleaf"]}
    assert ask("implications", source) == [first | {"conclusion": ["sheds"]}]
    assert ask("implications", source, "--min-support", "2") == []
    assert ask("implications", source, "--then", "sheds") == [{"support": 1, "premise": ["broadleaf"]}]
    assert ask("implications", source, "--if", "broadleaf") == [{"attribute": "sheds", "negated": False, "support": 1}]
    assert "No object fits" in cli("implications", source, "--if", "broadleaf", "--if", "conifer").stderr


def test_negations_work_on_a_file(ask):
    found = ask("implications", "trees.csv", "--kind", "object-three-way", "--if-not", "sheds")
    assert [(row["attribute"], row["negated"]) for row in found] == [("conifer", False), ("broadleaf", True)]


def test_the_basis_is_written_as_text_that_serves_as_a_background(cli, ask, tmp_path):
    cli("implications", "trees", "-o", "known.txt")
    assert (tmp_path / "known.txt").read_text() == "broadleaf -> sheds\n"
    assert ask("implications", "trees", "--background", "known.txt") == []
    cli("implications", "trees.csv", "--background", "known.txt", "-o", "known.txt", status=1)


@pytest.mark.parametrize("source", ["trees.csv", "trees"])
def test_rules_and_top_print_their_measures(ask, source):
    (rule,) = ask("rules", source, "--min-support", "1", "--then", "broadleaf")
    assert rule == {"premise": ["sheds"], "conclusion": ["broadleaf"], "support": 1, "confidence": 0.5, "lift": 2}
    (cover,) = ask("rules", source, "--basis", "--min-confidence", "50%", "--then", "broadleaf")
    assert cover == rule | {"parent": cover["parent"], "child": cover["child"]}
    (best,) = ask("top", source, "--limit", "1", "--exact")
    assert (best["intent"], best["delta"], best["stability"], best["log_stability"]) == (["conifer"], 2, 0.75, 2)
    largest = [ask("top", source, "--by", "support", *size)[0] for size in (["--min-size", 0], [], ["--min-size", 2])]
    assert [len(concept["intent"]) for concept in largest] == [0, 1, 2]


def test_rules_state_their_thresholds_and_read_as_words(cli, ask):
    printed = cli("rules", "trees.csv", "--kind", "object-three-way", "--then-not", "sheds", "--format", "csv")
    assert printed.stdout.splitlines() == [
        "premise,conclusion,support,confidence,lift",
        *(f"{premise},¬sheds,2,0.667,1.333" for premise in ("conifer", "¬broadleaf")),
    ]
    assert "2 rules with support ≥ 2, confidence ≥ 0.5 and up to 3 attributes in a premise" in printed.stderr
    assert "For some, lower --min-support" in cli("rules", "trees").stderr


def test_a_screenful_of_rules_shows_every_class(cli, tmp_path):
    cells = np.random.default_rng(0).random((300, 12)) < [0.3] + [0.5] * 11
    lines = [",".join([f"g{g}", *("x" * int(cell) for cell in row)]) for g, row in enumerate(cells)]
    (tmp_path / "t.csv").write_text("\n".join(["name,sick," + ",".join("abcdefghijk"), *lines]))
    cli("load", "t.csv", "--decision", "sick", "--no-lattice")
    shown = cli("rules", "t", "--min-confidence", "0").stdout.splitlines()[1:101]
    assert 49 <= sum("no sick" in line for line in shown) <= 51


def test_the_basis_of_a_files_rules_is_mined_only_down_to_their_support(cli, tmp_path):
    rows = [[m for m in range(40) if m != g] for g in range(40)]
    (tmp_path / "cube.dat").write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))
    assert len(json.loads(cli("rules", "cube.dat", "--basis", "--min-support", 39, "--format", "json").stdout)) == 40


@pytest.mark.parametrize("source", ["trees.csv", "trees"])
def test_factors_and_generators_are_listed(cli, ask, source):
    assert ask("factors", source, "--coverage", "0.5") == [
        {"factor": 1, "intent": ["conifer"], "support": 3, "covered": 0.5, "fewest": True}
    ]
    needed = {row["object"]: row["factors"] for row in ask("factors", source, "--per-object")}
    assert needed == {"oak": [2], "pine": [1], "larch": [1, 3], "fir": [1]}
    concept = ask("concept", source, "sheds", "broadleaf")[0]
    assert ask("generators", source, "--id", concept["id"]) == [{"generator": concept["generator"]}]
    assert ask("generators", source, "sheds", "broadleaf") == [{"generator": ["broadleaf"]}]
    assert "For more, raise --limit" in cli("generators", source, "sheds", "--limit", 0).stderr


def test_a_cover_that_is_not_proven_smallest_comes_with_its_bound(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(exact, "MAX_CROSSES", 0)
    (tmp_path / "cube.dat").write_text("".join(" ".join(str(m) for m in range(6) if m != g) + "\n" for g in range(6)))
    printed = cli("factors", "cube.dat", "--format", "json")
    assert {row["fewest"] for row in json.loads(printed.stdout)} == {False}
    assert "fewer may do. It takes at least" in printed.stderr


def test_a_table_of_rules_says_when_it_is_cut_and_csv_is_whole(cli, tmp_path):
    (tmp_path / "cube.dat").write_text("".join(" ".join(str(m) for m in range(6) if m != g) + "\n" for g in range(6)))
    cli("load", "cube.dat")
    lines = cli("rules", "cube", "--basis", "--min-confidence", "0").stdout.splitlines()
    assert (len(lines), lines[-1].startswith("The first 100 rows")) == (102, True)
    whole = cli("rules", "cube", "--basis", "--min-confidence", "0", "--format", "csv")
    assert len(whole.stdout.splitlines()) == 1 + 6 * 31


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("implications trees --then shed", 1, 'Did you mean "sheds"'),
        ("implications trees --if-not sheds", 2, "--kind object-three-way"),
        ("implications trees --if sheds --then conifer", 2, "Ask one thing"),
        ("implications trees --if sheds --min-support 2", 2, "--min-support has no effect"),
        ("implications trees --kind object-three-way", 2, "keeps the options"),
        ("implications trees.csv --kind fuzzy", 2, "no agreed notion"),
        ("implications trees.csv --kind object-three-way --max-implications 1", 1, "Raise --min-support"),
        ("rules trees --min-confidence 90", 2, "such as 0.9"),
        ("rules trees --then-not sheds", 2, "--kind object-three-way"),
        ("rules trees --basis --by support", 2, "takes no --by"),
        ("implications trees -o basis.csv", 2, "should end in .txt"),
        ("top trees.csv --aoc --exact", 2, "--aoc leaves out"),
        ("top trees --limit -1", 2, "0 or more"),
    ],
)
def test_a_wrong_call_names_its_cure(cli, ask, arguments, status, words):
    assert words in cli(*arguments.split(), status=status).stderr


def test_a_name_with_a_comma_is_one_member_of_a_printed_rule(cli, tmp_path):
    (tmp_path / "t.csv").write_text('order,"Nails, 2in",hammer\na,x,x\nb,x,x\nc,,\n')
    assert cli("rules", "t.csv", "--then", "hammer").stdout.splitlines()[1].startswith('"Nails, 2in"  hammer')
    assert '"Nails, 2in"' in cli("predict", "t.csv", "--decision", "hammer").stdout.replace('"no ', '"')


def test_the_limits_of_the_basis_may_be_given_with_a_conclusion(ask):
    plain = ask("implications", "trees", "--then", "sheds")
    assert ask("implications", "trees", "--then", "sheds", "--max-concepts", "99", "--max-implications", "9") == plain


def test_the_classes_share_a_limit_on_request(ask, examples):
    found = ask(
        "rules", str(examples / "pumps.csv"), "--scale", "auto", "--decision", "failed", "--limit", "2", "--balanced"
    )
    assert sorted(rule["conclusion"] for rule in found) == [["failed=no"], ["failed=yes"]]


@pytest.mark.parametrize("source", ["trees.csv", "trees"])
def test_a_lone_reduct_comes_without_a_note(cli, ask, source):
    assert "core" not in cli("reduct", source).stderr


def test_a_reduct_comes_with_the_core_and_the_number_of_others(cli, examples):
    table = str(examples / "pumps.csv"), "--scale", "auto", "--decision", "failed"
    cli("load", *table, "--no-lattice")
    for source in (table, ["pumps"]):
        notes = " ".join(cli("reduct", *source).stderr.split())
        assert "the first of 2; --all lists them" in notes and '"years", "filter", "noisy".' in notes


def test_a_stored_table_is_still_said_to_be_inconsistent(cli, tmp_path):
    (tmp_path / "t.csv").write_text("name,fever,sick\nann,x,x\nbob,x,\ncy,,\n")
    cli("load", "t.csv", "--decision", "sick")
    assert "inconsistent" in cli("reduct", "t").stderr

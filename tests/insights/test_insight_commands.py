import json

import pytest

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
    assert ask("implications", source, "--then", "sheds") == [first]
    assert ask("implications", source, "--if", "broadleaf") == [{"attribute": "sheds", "negated": False, "support": 1}]
    assert "No object fits" in cli("implications", source, "--if", "broadleaf", "--if", "conifer").stderr


def test_negations_work_on_a_file(ask):
    found = ask("implications", "trees.csv", "--kind", "object-three-way", "--if-not", "sheds")
    assert [(row["attribute"], row["negated"]) for row in found] == [("conifer", False), ("broadleaf", True)]


def test_rules_and_top_print_their_measures(ask):
    (rule,) = ask("rules", "trees", "--min-confidence", "0.5", "--then", "broadleaf")
    assert (rule["premise"], rule["support"], rule["confidence"], rule["lift"]) == (["sheds"], 1, 0.5, 2)
    (best,) = ask("top", "trees", "--limit", "1", "--exact")
    assert (best["intent"], best["delta"], best["stability"], best["log_stability"]) == (["conifer"], 2, 0.75, 2)
    assert ask("top", "trees", "--by", "support")[0]["intent"] == []


def test_a_table_of_rules_says_when_it_is_cut_and_csv_is_whole(cli, tmp_path):
    (tmp_path / "cube.dat").write_text("".join(" ".join(str(m) for m in range(6) if m != g) + "\n" for g in range(6)))
    cli("load", "cube.dat")
    lines = cli("rules", "cube", "--min-confidence", "0").stdout.splitlines()
    assert (len(lines), lines[-1].startswith("The first 100 rows")) == (102, True)
    assert len(cli("rules", "cube", "--min-confidence", "0", "--format", "csv").stdout.splitlines()) == 1 + 6 * 31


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
        ("top trees --limit -1", 2, "0 or more"),
    ],
)
def test_a_wrong_call_names_its_cure(cli, ask, arguments, status, words):
    assert words in cli(*arguments.split(), status=status).stderr

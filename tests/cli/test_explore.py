"""The commands `explore` and `implies`, as a person meets them."""

import json
import re
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

from fcagraph import Context, ImplicationSet, implications

TALK = "n\nisosceles trapezoid\n\nn\nmidsquare kite\n\ny\ny\ny\ny\n"


@pytest.fixture
def shapes(cli, examples):
    shutil.copy(examples / "shapes.csv", "shapes.csv")


def test_the_tutorial_shows_the_talk_as_it_goes(cli, examples, tmp_path):
    shutil.copytree(examples, tmp_path / "examples")
    page = (examples.parent / "docs/tutorial.md").read_text(encoding="utf-8")
    command, shown = re.search(r"```text\n\$ fcagraph (explore .*?)\n(.*?)```", page, re.DOTALL).groups()
    talk = cli(*shlex.split(command), input=TALK)
    assert (talk.stderr + talk.stdout).split() == shown.split()
    assert ImplicationSet.from_file("theorems.txt") == ImplicationSet(
        implications(Context.from_file("more-shapes.csv"))
    )


def test_an_exploration_can_start_from_a_header(cli, tmp_path):
    (tmp_path / "numbers.csv").write_text("name,even,odd,prime\n")
    talk = cli("explore", "numbers.csv", "-o", "out.csv", input="n\ntwo\n1, prime\nn\nnine\nodd\n")
    assert 'Question 1. Does every object have "even", "odd" and "prime"?' in talk.stderr
    assert "not complete" in talk.stderr
    grown = Context.from_file("out.csv")
    assert [grown.intent(g) for g in grown.objects] == [("even", "prime"), ("odd",)]


def test_a_header_of_attributes_alone_does_not_lose_its_first_unnoticed(cli, tmp_path):
    (tmp_path / "numbers.csv").write_text("even,odd,prime\n")
    assert "--objects none" in cli("explore", "numbers.csv", input="").stderr
    assert '"even", "odd" and "prime"?' in cli("explore", "numbers.csv", "--objects", "none", input="").stderr


def test_slips_are_explained_and_change_nothing(cli, shapes):
    slips = "u\nmaybe\nn\n\nn\nkite\nx\nparalel sides\n1 3\ny\nu\n"
    talk = cli("explore", "shapes.csv", "--format", "json", input=slips + TALK)
    for words in "nothing to undo", "one of y, n", "already has", "Did you mean", "does not refute", "Taken back":
        assert words in talk.stderr
    plain = cli("explore", "shapes.csv", "--answers", "plain.jsonl", "--format", "json", input=TALK)
    assert json.loads(talk.stdout) == json.loads(plain.stdout) != []


def test_the_background_is_not_asked(cli, shapes, tmp_path):
    (tmp_path / "known.txt").write_text("right angles -> parallel sides, equal diagonals\n")
    talk = cli("explore", "shapes.csv", "--background", "known.txt", input=TALK)
    assert (
        talk.stdout.splitlines() == cli("explore", "shapes.csv", "--answers", "b", input=TALK).stdout.splitlines()[1:]
    )


@pytest.mark.parametrize("out", ["shapes.csv", "known.txt", "nowhere/out.txt", "out.svg"])
def test_an_output_that_cannot_be_written_is_refused_before_any_question(cli, shapes, examples, tmp_path, out):
    (tmp_path / "known.txt").write_text("# nothing\n")
    status = 2 if out == "out.svg" else 1
    talk = cli("explore", "shapes.csv", "--background", "known.txt", "-o", out, input=TALK, status=status)
    assert "Question" not in talk.stderr
    assert (tmp_path / "shapes.csv").read_bytes() == (examples / "shapes.csv").read_bytes()


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_after_a_signal_it_goes_on_where_it_was(cli, shapes, ending, status):
    command = [sys.executable, "-m", "fcagraph", "explore", "shapes.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        print("n\nisosceles trapezoid\n", file=process.stdin, flush=True)
        next(line for line in process.stderr if line.startswith("Question 2"))
        process.send_signal(ending)
        assert "Traceback" not in process.stderr.read()
        assert process.wait() == status
    talk = cli("explore", "shapes.csv", input=TALK.split("\n", 3)[3])
    assert "Question 1." not in talk.stderr
    assert "accepted 4 implications, and gave 2 counterexamples" in talk.stderr


def test_names_reach_the_terminal_as_text(cli, tmp_path):
    (tmp_path / "odd.csv").write_text('name,"a\x1b[2J","b\nc"\ng\x07,x,x\nh,,\n')
    talk = cli("explore", "odd.csv", input="t\nn\ni\x1b\n\ny\n")
    assert "No question is left" in talk.stderr
    assert all(map(str.isprintable, (talk.stderr + talk.stdout).split("\n")))


def test_implies_needs_only_the_implications(cli, tmp_path):
    (tmp_path / "known.txt").write_text('a -> "b, c"\n"b, c" -> d\n')
    assert cli("implies", "known.txt", "a -> d").stdout == "Yes, it follows.\n"
    answer = cli("implies", "known.txt", "d -> d, a, e", "--format", "json")
    assert json.loads(answer.stdout) == [{"follows": False, "missing": ["a", "e"]}]
    assert 'No implication mentions "e"' in answer.stderr
    assert "has no arrow" in cli("implies", "known.txt", "a", status=1).stderr


@pytest.mark.parametrize("options", [["--format", "json"], ["--quiet"]])
def test_a_question_is_shown_before_it_is_answered_whatever_else_is_held_back(cli, shapes, options):
    talk = cli("explore", "shapes.csv", *options, input="q\n").stderr
    assert talk.index("Question 1.") < talk.index("[y]es")


def test_a_written_file_says_what_it_lacks_and_no_answer_writes_none(cli, shapes, tmp_path):
    (out := tmp_path / "out.txt").write_text("a -> b\n")
    cli("explore", "shapes.csv", "-o", out, input="q\n")
    assert out.read_text() == "a -> b\n"
    (tmp_path / "known.txt").write_text(known := "right angles -> parallel sides\n")
    cli("explore", "shapes.csv", "--background", "known.txt", "-o", out, input="y\nq\n")
    assert out.read_text().startswith("# The exploration is not complete.\n# These add to the background in known.txt.")
    assert cli("implies", out, known, "--background", "known.txt").stdout == "Yes, it follows.\n"


def test_a_counterexample_can_be_given_up_and_a_lone_name_needs_no_quotes(cli, tmp_path):
    (tmp_path / "drinks.csv").write_text('name,"sweet, sticky",hot\n')
    cli("explore", "drinks.csv", "-o", "out.csv", input="n\nq\nu\nn\ncola\nsweet, sticky\n")
    grown = Context.from_file("out.csv")
    assert (grown.objects, grown.intent("cola")) == (("cola",), ("sweet, sticky",))


def test_a_stored_table_is_explored_as_its_file_is(cli, shapes, tmp_path):
    cli("load", "shapes.csv", "--name", "../a/b")
    assert cli("explore", "../a/b", input=TALK).stdout == cli("explore", "shapes.csv", input=TALK).stdout != ""
    assert (tmp_path / "..%2Fa%2Fb.answers.jsonl").read_text() == (tmp_path / "shapes.csv.answers.jsonl").read_text()

"""What a script counts on: files in place of names, quiet runs, errors as JSON, and streams that are closed."""

import inspect
import json
import shutil
import subprocess
import sys

import pytest

import fcagraph

FCAGRAPH = f"{sys.executable} -m fcagraph"
ASKING = [
    "layer {} 1",
    "parents {} a b",
    "children {} --id 2",
    "concept {} a",
    "reduct {} --all",
    "topology {}",
    "query {} ancestors --param id=5",
    "concepts {}",
    "table {}",
    "generators {} a b",
    "implications {}",
    "rules {}",
    "top {}",
    "factors {}",
]


@pytest.fixture
def four(cli, examples, tmp_path):
    shutil.copy(examples / "four.csv", tmp_path)
    cli("load", "four.csv")


def test_a_file_answers_as_its_stored_graph_does(cli, examples, tmp_path):
    for kind in ("classic", "object-three-way"):
        cli("load", examples / "four.csv", "--kind", kind, "--name", kind)
        for command in ASKING:
            stored = cli(*command.format(kind).split(), "--format", "json").stdout
            filed = cli(*command.format(examples / "four.csv").split(), "--kind", kind, "--format", "json").stdout
            assert json.loads(filed) == json.loads(stored), command


def test_a_stored_name_wins_over_a_file_unless_the_file_is_spelled_out(four, cli):
    cli("load", "four.csv", "--name", "four.csv", "--min-support", 3)
    stored, filed = (json.loads(cli("show", name, "--format", "json").stdout) for name in ("four.csv", "./four.csv"))
    assert (stored["min_support"], filed["min_support"]) == (3, 0)


@pytest.mark.parametrize(
    ("command", "code", "status"),
    [
        ("layer fuor 1", "not_found", 1),
        ("load four.csv", "exists", 1),
        ("remove four 1 2 3 4", "needs_force", 1),
        ("load missing.csv", "input", 1),
        ("mine four.csv --max-concepts 2", "limit", 1),
        ("load four.csv --name t --max-layer 99999999999999999999", "option", 2),
    ],
)
def test_an_error_is_one_json_object_with_a_code(four, cli, command, code, status):
    failed = cli(*command.split(), "--format", "json", status=status)
    assert (json.loads(failed.stderr)["code"], failed.stdout) == (code, "")


def test_notes_come_with_an_error_in_json_and_not_at_all_when_quiet(cli, examples):
    arguments = ["mine", examples / "walks.csv", "--scale", "auto", "--format", "json"]
    assert "Note:" in cli(*arguments).stderr and cli(*arguments, "--quiet").stderr == ""
    assert json.loads(cli(*arguments, "--require", "hills", status=1).stderr)["notes"]


def test_json_has_null_for_a_number_that_is_not_finite(four, cli):
    printed = cli("cypher", "four", "RETURN 0.0 / 0.0 AS a, [1.0 / 0.0] AS b", "--format", "json").stdout
    assert json.loads(printed, parse_constant=pytest.fail) == [{"a": None, "b": [None]}]


def test_a_share_is_written_either_way(examples):
    animals = fcagraph.Context.from_file(examples / "animals.csv")
    assert {fcagraph.mine(animals, min_support=share).problem.min_support for share in ("28%", "0.28", 0.28, 3)} == {3}


@pytest.mark.skipif(sys.platform != "linux", reason="uses a shell's redirections")
def test_closed_and_full_streams_give_no_traceback(four, tmp_path):
    def run(line):
        return subprocess.run(f"{FCAGRAPH} {line}", shell=True, cwd=tmp_path, capture_output=True, text=True)

    for line in ("show four >&-", "show four | true", "show four > /dev/full", "mine - <&-", "show fuor 2>&-"):
        assert not {"Traceback", "Exception"} & set(run(line).stderr.split()), line
    assert run("show four > /dev/full").returncode == 1
    assert json.loads(run("layer four --format json").stderr)["code"] == "option"


def test_every_public_function_shows_its_keywords():
    assert {"mine", "open", "Context"} <= set(dir(fcagraph))
    functions = [getattr(fcagraph, name) for name in fcagraph.__all__]
    functions += [fcagraph.Database.load, fcagraph.Database.refresh, fcagraph.Context.from_frame, fcagraph.Graph.mine]
    for function in filter(inspect.isroutine, functions):
        kinds = {parameter.kind for parameter in inspect.signature(function).parameters.values()}
        assert inspect.Parameter.VAR_KEYWORD not in kinds, function


def test_an_error_names_the_keyword_in_python_and_the_flag_in_a_shell(cli, examples):
    with pytest.raises(fcagraph.InputError, match=r'add scale=.?"auto"'):
        fcagraph.connect().load(examples / "walks.csv")
    assert "--scale auto" in cli("load", examples / "walks.csv", status=1).stderr
    assert fcagraph.connect().load(examples / "walks.csv", scale="auto").summary()["objects"] == 6


def test_cypher_on_a_file_reads_no_other_file(four, cli):
    assert cli("cypher", "./four.csv", "WITH 1 AS k LOAD FROM 'four.csv' RETURN *", status=2).stdout == ""

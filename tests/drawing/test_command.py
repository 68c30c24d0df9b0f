from pathlib import Path

import pytest

from fcagraph import Context
from fcagraph.drawing import upper_part
from fcagraph.store.questions import Questions


def test_a_stored_graph_and_its_file_give_the_same_pictures(place, cli, examples):
    table, kind = examples / "patients.csv", ["--kind", "object-three-way"]
    cli("load", table, *kind)
    for options in (
        [],
        ["--around", "a", "--not", "b"],
        ["--max-layer", 1],
        ["--min-support", "40%", "--labels", "full"],
        ["--by", "stability", "--count", 5],
        ["--topology"],
    ):
        cli("draw", "patients", "-o", "stored.html", *options)
        cli("draw", table, "-o", "file.html", *kind, *options)
        assert Path("stored.html").read_bytes() == Path("file.html").read_bytes()


@pytest.mark.parametrize("part", [["--max-layer", 2], ["--min-support", "30%"], ["--max-layer", 2, "--count", 5]])
def test_the_upper_part_of_a_large_stored_lattice_is_drawn_without_the_rest(place, cli, examples, monkeypatch, part):
    cli("load", examples / "animals.csv")
    cli("remove", "animals", Context.from_file(examples / "animals.csv").objects[0])
    cli("draw", "animals", "-o", "whole.html", *part)
    monkeypatch.setattr(upper_part, "READ_CONCEPTS", 0)
    monkeypatch.setattr(Questions, "lattice", lambda _: pytest.fail("The whole lattice was read."))
    cli("draw", "animals", "-o", "part.html", *part)
    assert Path("part.html").read_bytes() == Path("whole.html").read_bytes()


def test_an_id_stands_for_its_concepts_attributes(cli, examples):
    cli("load", examples / "animals.csv")
    assert 'above or below {"milk", "fur"}' in cli("draw", "animals", "--id", 1, "-o", "a.svg").stderr


def test_drawing_a_file_stores_nothing(cli, examples):
    cli("draw", examples / "animals.csv", "-o", "a.svg")
    assert [path.name for path in Path().iterdir()] == ["a.svg"]


def test_a_table_whose_lattice_is_out_of_reach_is_drawn(cli, datasets):
    assert "19 most stable" in cli("draw", datasets / "data/chess.dat", "-o", "chess.svg").stderr
    assert Path("chess.svg").read_text("utf-8").count('class="node"') == 20


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["animal"], 1, 'Did you mean "animals"'),
        (["animals.csv"], 1, "no file animals.csv"),
        (["animals", "--kind", "fuzzy"], 2, "give its file"),
        (["animals", "--no-header"], 2, "give its file"),
        (["animals", "--topology", "--max-layer", 1], 2, "the topology has none"),
        (["animals", "--id", 1, "--around", "eggs"], 2, "Give one of the two"),
        (["animals", "--around", "egg"], 1, 'Did you mean "eggs"'),
    ],
)
def test_a_wrong_call_names_its_cure_and_writes_nothing(cli, examples, arguments, status, words):
    cli("load", examples / "animals.csv")
    assert words in cli("draw", *arguments, "-o", "a.svg", status=status).stderr
    assert [path.name for path in Path().iterdir()] == ["fcagraph.db"]

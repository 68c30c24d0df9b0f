"""Files as people save them, each with its result or its error, and the cures that the errors print."""

import gzip
import json
import re
import shlex
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from fcagraph.cli import reading
from fcagraph.core.errors import FcaError
from fcagraph.core.keywords import in_shell
from fcagraph.formats import read_context
from fcagraph.mining.mine import mine

INPUTS = Path(__file__).with_name("inputs")
EXPECTED = json.loads((INPUTS / "expected.json").read_bytes())
CURE = re.compile(r"add ((?:--[a-z-]+(?: (?!--)(?:'[^']*'|[^\s']*[^\s'.]))? ?)+)\.")

# For each sample that is refused, every cure that its error prints, and the attributes of the first object under it.
CURES = {
    "stray-cell.csv": {"--scale conifer=marks": ["broadleaf", "sheds leaves", "hard wood"]},
    "lists-taken-as-names-r.csv": {"--scale kit=split": ["kit=rope", "kit=lamp", "kit=map"]},
    "whole-numbers-by-spaces.data": {
        "--layout table --no-header --scale auto": [],
        "--layout transactions": ["10", "3", "70"],
    },
    "headerless-till.csv": {
        "--no-header": ["1=2031-04-02", "2=08:10", "4=Scone"],
        "--header": ["2031-04-02=2031-04-02", "08:10=08:14", "Scone=Cocoa"],
    },
    "baskets-longest-first.csv": {"--layout transactions": ["rope", "lamp", "map", "flask", "tarp"]},
    "degrees-with-nan.csv": {"--scale oak=marks": {"oak": 0.2, "fruit": 0.9, "acid": 0.5}},
    "long-question.csv": {
        "--scale auto": [
            "Thinking back over the last twelve months which of these did you use most often?=tram",
            "Own a bike?",
        ],
        "--scale 'Thinking back over the last twelve months which of these did you use most often?=skip'": [
            "Own a bike?"
        ],
    },
    "pairs-with-quantity.csv": {
        "--attributes product": ["milk", "cheese"],
        "--degrees quantity": {"milk": 1, "cheese": 0.5},
    },
    "two-numbers.txt": {"--layout pairs": ["1", "2"], "--layout transactions": ["1"]},
    "unknown-three-way.csv": {"--missing no": ["fever", "cough"]},
}


def mined(path, words):
    """Mine a file with the options that these words of a command line give."""
    kind = words[words.index("--kind") + 1] if "--kind" in words else None
    app = typer.Typer()
    app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(reading._reading)
    options = CliRunner().invoke(app, words, standalone_mode=False, catch_exceptions=False).return_value
    with in_shell():
        context = read_context(path, **options)
        return context, mine(context, kind=kind)


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_gives_its_result_or_its_error(both_sizes, name):
    case = EXPECTED[name]
    try:
        context, lattice = mined(INPUTS / name, case.get("options", []))
    except FcaError as error:
        words = case.get("error_names") or case.get("or_error_names")
        assert words and all(word in str(error).removeprefix(str(INPUTS / name)) for word in words), str(error)
    else:
        assert (list(context.objects), sorted(context.attributes)) == (case["objects"], sorted(case["attributes"]))
        sizes = context.crosses, len(lattice), len(lattice.covers)
        assert sizes == (case["crosses"], case["concepts"], case["covers"])


@pytest.mark.parametrize(
    "name", [name for name, case in EXPECTED.items() if {"error_names", "or_error_names"} & {*case}]
)
def test_every_printed_cure_works_when_pasted_and_keeps_the_meaning(name):
    words, cures = EXPECTED[name].get("options", []), []
    try:
        mined(INPUTS / name, words)
    except FcaError as error:
        cures = CURE.findall(str(error))
        assert len(cures) == str(error).count("add --")
    assert cures == list(CURES.get(name, {}))
    for cure in cures:
        context, wanted = mined(INPUTS / name, words + shlex.split(cure))[0], CURES[name][cure]
        had = {name: degree for name, degree in zip(context.attributes, context.to_array()[0], strict=True) if degree}
        assert had == (wanted if isinstance(wanted, dict) else dict.fromkeys(wanted, 1))


def test_the_role_mining_files_are_pairs_and_ask_for_it(datasets):
    files = sorted((datasets / "data/roles").iterdir())
    assert files
    for path in files:
        with pytest.raises(FcaError, match='layout="pairs"'):
            read_context(path)
        pairs = {tuple(line.split()) for line in gzip.decompress(path.read_bytes()).decode().splitlines()}
        context = read_context(path, layout="pairs")
        rows = zip(context.objects, context.rows, strict=True)
        assert {(name, context.attributes[number]) for name, row in rows for number in row} == pairs

"""The commands `table` and `concepts`."""

import json
import shutil
import subprocess

import oracle
import pytest
from hypothesis import given
from servers import missing

import fcagraph
from fcagraph import Context, LimitError
from fcagraph.model import extents


@pytest.fixture
def shapes(examples):
    return examples / "shapes.csv"


@pytest.mark.parametrize("suffix", [".csv", ".cxt", ".cex"])
def test_table_writes_what_the_operations_give(cli, shapes, suffix):
    cli("table", shapes, "--reduce", "--complement", "--transpose", "-o", f"out{suffix}")
    assert Context.from_file(f"out{suffix}") == Context.from_file(shapes).transpose().complement().reduce()


@pytest.mark.parametrize("name", ["shapes.csv", "fuzzy.csv"])
def test_table_prints_the_context_in_every_format(cli, examples, name, tmp_path):
    context = Context.from_file(examples / name)
    assert cli("table", examples / name).stdout == f"{context}\n"
    assert json.loads(cli("table", examples / name, "--format", "json").stdout) == context.to_arrow().to_pylist()
    (tmp_path / "printed.csv").write_text(cli("table", examples / name, "--format", "csv").stdout)
    assert Context.from_file("printed.csv") == context


def test_table_prints_and_writes_the_same_arrows(cli, shapes, tmp_path):
    rows = json.loads(cli("table", shapes, "--arrows", "--format", "json").stdout)
    cli("table", shapes, "--arrows", "-o", "arrows.json")
    assert rows == json.loads((tmp_path / "arrows.json").read_text(encoding="utf-8"))
    assert (rows[4]["object"], rows[4]["parallel sides"], rows[4]["equal sides"]) == ("kite", "↕", "↙")
    assert "cannot hold" in cli("table", shapes, "--arrows", "-o", "arrows.cxt", status=2).stderr


def test_table_never_writes_over_its_input(cli, shapes, tmp_path):
    shutil.copy(shapes, "shapes.csv")
    assert "is the input" in cli("table", "shapes.csv", "--reduce", "-o", "shapes.csv", status=1).stderr
    assert (tmp_path / "shapes.csv").read_bytes() == shapes.read_bytes()


def test_a_stored_name_gives_what_its_file_gives(cli, shapes):
    cli("load", shapes)
    for command in "table", "concepts":
        assert cli(command, "shapes", "--format", "json").stdout == cli(command, shapes, "--format", "json").stdout


def test_the_latex_compiles_and_keeps_names_as_text(cli, shapes):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        missing("needs pdflatex and pdftotext")
    name = r"[x] 50% & \input{nothing}"
    fcagraph.write(Context.from_file(shapes).with_object(name).with_attribute("$a_#^"), "odd.csv")
    cli("table", "odd.csv", "--arrows", "-o", "odd.tex")
    subprocess.run(["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "odd.tex"], check=True)
    text = subprocess.run(["pdftotext", "-layout", "odd.pdf", "-"], check=True, capture_output=True, text=True).stdout
    assert name in text
    assert text.count("×") == Context.from_file(shapes).crosses


def test_a_table_that_latex_cannot_set_is_refused(tmp_path):
    with pytest.raises(LimitError, match="10,000 cells"):
        fcagraph.write(Context.from_dict({g: [g] for g in range(101)}), tmp_path / "large.tex")
    assert not list(tmp_path.iterdir())


@given(oracle.problems())
def test_the_rows_of_a_lattice_have_the_extents_of_the_definition(problem):
    context, case = problem
    lattice = fcagraph.mine(context, **oracle.as_options(case))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(extents, "BATCH_NAMES", 60)
        rows = list(lattice.to_rows())
    assert [row["id"] for row in rows] == lattice.ids.tolist()
    for row in rows:
        table = oracle.table_of(lattice.context)
        degrees, lacking = oracle.extent_of(table, lattice.kind, row["intent"], row.get("negative_intent", ()))
        assert list(row) == extents.row_keys(lattice.kind)
        assert row["extent"] == (degrees if lattice.kind == "fuzzy" else list(degrees))
        assert row.get("negative_extent", []) == lacking


def test_concepts_prints_a_screenful_or_all(cli):
    context = Context.from_dict({g: set(range(7)) - {g} for g in range(7)})
    fcagraph.write(context, "cube.cxt")
    assert "The first 100 of 128 rows" in cli("concepts", "cube.cxt").stdout
    rows = json.loads(cli("concepts", "cube.cxt", "--min-support", "6", "--format", "json").stdout)
    assert rows == list(fcagraph.mine(context, min_support=6).to_rows())


def test_reducing_tells_what_it_left_out_and_which_lattice_it_keeps(cli, shapes):
    notes = cli("table", shapes, "--reduce").stderr
    assert '"equal diagonals" = "right angles"' in notes
    assert 'as reducible: "equal sides"' in notes
    assert "can lose concepts" not in notes
    assert "can lose concepts" in cli("table", shapes, "--reduce", "--kind", "object-three-way").stderr


@pytest.mark.parametrize(
    "stored, asked", [([], []), ([], ["--method", "kl"]), (["--require", "a"], []), (["--decision", "a"], ["--reduct"])]
)
def test_a_stored_table_is_explained_as_its_file_is(cli, examples, stored, asked):
    cli("load", examples / "four.csv", *stored)
    assert cli("explain", "four", *asked).stdout == cli("explain", examples / "four.csv", *stored, *asked).stdout != ""


def test_the_context_of_a_file_has_no_decision_as_that_of_a_stored_graph_has_none(examples, tmp_path):
    options = {"scale": "auto", "decisions": "failed"}
    with fcagraph.connect(tmp_path) as db, fcagraph.open(examples / "pumps.csv", **options) as file:
        stored = db.load(examples / "pumps.csv", **options).context()
        assert (file.context(), file.context().reading) == (stored, stored.reading)
        assert fcagraph.mine(file.context()) == fcagraph.mine(stored)

import csv
import io
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fcagraph
from fcagraph.core.csv_rows import guarded, unguarded, write_csv
from fcagraph.export.parts import CONTEXT
from fcagraph.formats import read_context, write_context
from fcagraph.model.context import Context

AWKWARD = ["y", "object_", "'=a", "a & b", "--", r"\kern0pt", "{~}", "nan", "rows"]


def names(lines):
    letters = st.characters(exclude_categories=["C", "Z"]) | st.sampled_from(" ,;\t\"'=x01.-#|*\\<" + "\n" * lines)
    texts = st.text(letters, min_size=1, max_size=5).filter(lambda text: text == text.strip())
    return st.lists(
        texts | st.sampled_from(["object", "Total", "x", "0", "1", "NA", "B", *AWKWARD]), unique=True, max_size=5
    )


@st.composite
def contexts(draw, degrees=(0, 1), lines=False):
    objects, attributes = draw(names(lines)), draw(names(lines))
    size = len(objects) * len(attributes)
    cells = draw(st.lists(st.sampled_from(degrees), min_size=size, max_size=size))
    return Context.from_array(np.reshape(cells, (len(objects), len(attributes))), objects, attributes)


def can_be_typeset(context):
    names = context.objects + context.attributes
    return all(name.isprintable() and unicodedata.is_normalized("NFC", name) for name in names)


@pytest.mark.parametrize(
    "suffix, strategy",
    [
        (".cxt", contexts()),
        (".cex", contexts(lines=True)),
        (".csv", contexts(lines=True)),
        (".md", contexts((0, 1, 0.25), lines=True)),
        (".csv", contexts((0, 1, 0.1, 1 / 3, 1e-7))),
        (".json", contexts(lines=True)),
        (".json", contexts((0, 1, 1 / 3, 1e-7))),
        (".parquet", contexts(lines=True)),
        (".parquet", contexts((0, 1, 1 / 3, 1e-7))),
        (".tex", contexts((0, 1, 1 / 3, 1e-7)).filter(can_be_typeset)),
        (".tex", contexts().filter(can_be_typeset)),
    ],
)
@settings(max_examples=80)
@given(data=st.data())
def test_a_context_survives_a_round_trip(tmp_path, suffix, strategy, data):
    context = data.draw(strategy)
    fcagraph.write(context, tmp_path / f"a{suffix}")
    assert read_context(tmp_path / f"a{suffix}") == context


@pytest.mark.parametrize("suffix", sorted(CONTEXT.writers))
def test_every_file_that_holds_a_context_can_be_read(tmp_path, suffix):
    context = Context.from_dict({"1": ["3", "5"], "2": [], "3": ["5"]})
    fcagraph.write(context, tmp_path / f"a{suffix}")
    assert read_context(tmp_path / f"a{suffix}") == context


@pytest.mark.parametrize("format", ["json", "csv"])
@pytest.mark.parametrize("degree", [1, 0.25])
def test_a_printed_table_can_be_read(cli, read, format, degree):
    context = Context.from_dict({"x": {"object": 1, "=a": degree}, "y": {"=a": 1}, "n": {}})
    fcagraph.write(context, "a.json")
    assert read(cli("table", "a.json", "--format", format).stdout, "printed") == context


def test_json_keeps_outer_spaces_and_latex_reads_arrows_as_blanks(tmp_path):
    context = Context.from_dict({"ann": [" a"], "ann ": ["a"]})
    for written, path in (context, tmp_path / "a.json"), (context.arrows(), tmp_path / "a.tex"):
        fcagraph.write(written, path)
        assert read_context(path) == context


@pytest.mark.parametrize(
    "content, words",
    [
        ('{"objects": ["g"], "attributes": ["m"], "rows": []}', "for each object"),
        ('{"objects": ["g"], "attributes": ["m"], "rows": [["n"]]}', 'row "g": "n" is not among'),
        ('{"objects": ["g"], "attributes": ["m"], "rows": [{"m": 2}]}', 'row "g", column "m": 2 is neither'),
        ('{"objects": ["g"], "attributes": ["m", "m"], "rows": [[]]}', "a name twice"),
        ('{"objects": ["g"], "attributes": ["m"], "scales": [], "concepts": []}', "--what context"),
        ("% !TeX program = pdflatex\nHello", "no LaTeX table as fcagraph writes it"),
    ],
)
def test_a_file_of_ours_that_holds_no_sound_context_is_refused(read, content, words):
    with pytest.raises(fcagraph.InputError, match=words):
        read(content, "a")


@given(st.lists(st.sets(st.integers(0, 12)), min_size=1, max_size=6))
def test_transactions_survive_a_round_trip(tmp_path, rows):
    write_context(Context.from_dict(dict(enumerate(rows, 1))), tmp_path / "a.dat")
    read = read_context(tmp_path / "a.dat")
    assert [{int(read.attributes[number]) for number in row} for row in read.rows] == rows


def test_other_packages_read_our_cxt(tmp_path, examples):
    import concepts
    import odis

    context, path = read_context(examples / "blogger.csv"), str(tmp_path / "a.cxt")
    write_context(context, path)
    theirs = concepts.load_cxt(path)
    assert Context.from_array(theirs.bools, theirs.objects, theirs.properties) == context
    assert len(list(odis.FormalContext.from_file(path).concepts())) == len(theirs.lattice)


def test_result_cells_are_unambiguous_and_never_formulas():
    stream = io.StringIO()
    row = {"a": "=1+1", "b": ["x, y", "z"], "c": {"k": 0.5}, "d": None, "e": -3, "f": True, "=g": "one\rtwo"}
    write_csv([row], list(row), stream)
    assert list(csv.reader(io.StringIO(stream.getvalue(), newline=""))) == [
        ["a", "b", "c", "d", "e", "f", "'=g"],
        ["'=1+1", '["x, y", "z"]', '{"k": 0.5}', "", "-3", "true", "one\rtwo"],
    ]


@given(st.text("'=+-@ 1a\t", max_size=4))
def test_the_guard_against_formulas_can_be_taken_off(text):
    assert unguarded(guarded(text)) == text


def test_writing_results_imports_no_numpy():
    code = "import sys, fcagraph.core.csv_rows; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_latex_is_read_with_spaces_at_the_ends_of_its_lines(read, tmp_path):
    context = Context.from_dict({"oak": ["sheds"], "pine": []})
    fcagraph.write(context, tmp_path / "a.tex")
    assert read((tmp_path / "a.tex").read_text().replace("\n", " \r\n"), "b.tex") == context

import csv
import io
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fcagraph.core.csv_rows import guarded, unguarded, write_csv
from fcagraph.formats import read_context, write_context
from fcagraph.model.context import Context


def names(lines):
    letters = st.characters(exclude_categories=["C", "Z"]) | st.sampled_from(" ,;\t\"'=x01.-#|*\\<" + "\n" * lines)
    texts = st.text(letters, min_size=1, max_size=5).filter(lambda text: text == text.strip())
    return st.lists(texts | st.sampled_from(["object", "Total", "x", "0", "1", "NA", "B"]), unique=True, max_size=5)


@st.composite
def contexts(draw, degrees=(0, 1), lines=False):
    objects, attributes = draw(names(lines)), draw(names(lines))
    size = len(objects) * len(attributes)
    cells = draw(st.lists(st.sampled_from(degrees), min_size=size, max_size=size))
    return Context.from_array(np.reshape(cells, (len(objects), len(attributes))), objects, attributes)


@pytest.mark.parametrize(
    "suffix, strategy",
    [
        (".cxt", contexts()),
        (".cex", contexts(lines=True)),
        (".csv", contexts(lines=True)),
        (".md", contexts((0, 1, 0.25), lines=True)),
        (".csv", contexts((0, 1, 0.1, 1 / 3, 1e-7))),
    ],
)
@settings(max_examples=150)
@given(data=st.data())
def test_a_context_survives_a_round_trip(tmp_path, suffix, strategy, data):
    context = data.draw(strategy)
    write_context(context, tmp_path / f"a{suffix}")
    assert read_context(tmp_path / f"a{suffix}") == context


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

import subprocess
import sys
import unicodedata
from xml.etree import ElementTree

import numpy as np
import pytest

from fcagraph.analysis.topology import topology
from fcagraph.core.errors import InputError, OptionError
from fcagraph.drawing import draw, draw_topology
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context

SUFFIXES = ["svg", "html", "tex", "tikz", "dot"]


def texts_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def names_of(lattice):
    return {*lattice.context.objects, *lattice.context.attributes}


def output_of(*command, **options):
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8", **options).stdout


@pytest.fixture
def typeset(program, tmp_path):
    """The text of a compiled document, without spaces."""

    def compiled(engine, document):
        log = output_of(
            program(engine), "-interaction=nonstopmode", "-no-shell-escape", document, cwd=tmp_path, errors="replace"
        )
        assert "Missing character" not in log + document.with_suffix(".log").read_text("utf-8", "replace")
        text = output_of(program("pdftotext"), "-raw", document.with_suffix(".pdf"), "-")
        # A font may have one glyph for two equivalent characters, such as the semicolon and the Greek question mark.
        return unicodedata.normalize("NFC", "".join(text.split()))

    return compiled


def test_names_are_text_in_svg(awkward, tmp_path):
    draw(awkward, tmp_path / "a.svg", title="<i>&")
    assert set(texts_of((tmp_path / "a.svg").read_bytes())) == names_of(awkward) | {"<i>&"}


def test_names_are_text_in_dot(awkward, tmp_path, program):
    draw(awkward, tmp_path / "a.dot")
    assert {
        text.replace("\xa0", " ") for text in texts_of(output_of(program("dot"), "-Tsvg", tmp_path / "a.dot"))
    } >= names_of(awkward)


def test_names_are_text_in_tex(awkward, tmp_path, typeset):
    draw(awkward, tmp_path / "a.tex")
    page = typeset("xelatex", tmp_path / "a.tex")
    assert [name for name in names_of(awkward) if name.replace(" ", "") not in page] == []


def test_bare_tikz_compiles_in_a_plain_article(examples, tmp_path, typeset):
    context = Context.from_file(examples / "letters.csv")
    draw(mine(context, kind="object-three-way"), tmp_path / "a.tikz", by="stability", count=9, title="Letters")
    draw_topology(topology(context), tmp_path / "b.tikz")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{tikz}\begin{document}\input{a.tikz}\par\input{b.tikz}\end{document}"
    )
    page = typeset("pdflatex", tmp_path / "paper.tex")
    assert "Letters" in page
    assert "{2,4}" in page


def test_control_characters_are_written_as_escapes(tmp_path):
    draw(mine(Context.from_dict({"a\x00\x1b": ["two\nlines"]})), tmp_path / "a.svg", title="\x07")
    assert set(texts_of((tmp_path / "a.svg").read_bytes())) == {r"a\x00\x1b", "two lines", r"\x07"}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_picture_of_nothing_says_so(awkward, tmp_path, suffix):
    draw(awkward, tmp_path / f"a.{suffix}", min_support=99)
    assert "The 0 concepts with a support of 99 or more." in (tmp_path / f"a.{suffix}").read_text("utf-8")


def test_an_unknown_suffix_or_an_input_is_refused_and_nothing_is_written(awkward, tmp_path):
    with pytest.raises(OptionError, match=r"\.svg, \.html"):
        draw(awkward, tmp_path / "a.png")
    (table := tmp_path / "table.svg").write_text("mine")
    with pytest.raises(InputError, match="is the input"):
        draw(awkward, table, inputs=[table])
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("table.svg", "mine")]


def test_a_notebook_shows_the_diagram_and_the_cross_table(awkward):
    assert set(texts_of(awkward._repr_svg_())) == names_of(awkward)
    table = ElementTree.fromstring(awkward.context._repr_html_())
    assert {cell.text for cell in table.iter("th")} == names_of(awkward)
    assert [[cell.text for cell in row.iter("td")] for row in table.find("tbody")] == np.where(
        np.eye(5), "×", None
    ).tolist()


def test_a_large_cross_table_is_cut_short_and_says_so():
    table = ElementTree.fromstring(Context.from_array(np.full((2000, 3), 0.25))._repr_html_())
    assert table.find("caption").text == "The first 30 of 2,000 objects and 3 attributes"
    assert [cell.text for cell in table.find("tbody").iter("td")] == ["0.25"] * 90


def test_the_readmes_picture_shows_the_animals(examples):
    svg = (examples.parent / "docs/images/animals.svg").read_bytes()
    assert sorted(texts_of(svg)) == sorted(texts_of(mine(Context.from_file(examples / "animals.csv"))._repr_svg_()))


def test_drawing_a_small_table_never_loads_the_compiler(examples):
    script = f"""
import sys
import unicodedata
from fcagraph.model.context import Context
from fcagraph.mining.mine import mine
mine(Context.from_file({str(examples / "animals.csv")!r}))._repr_svg_()
print("numba" in sys.modules)"""
    assert output_of(sys.executable, "-c", script) == "False\n"

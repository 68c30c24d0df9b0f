import gzip
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fcagraph.core.errors import FcaError, InputError, LimitError, OptionError
from fcagraph.formats import limits, read_context, stem
from fcagraph.model.context import Context

INPUTS = Path(__file__).with_name("inputs")
TREES = Context.from_dict({"oak": ["leaf", "hard"], "pine": ["cone"], "larch": ["hard", "cone"]})
PLAIN = "tree,leaf,hard,cone\noak,1,1,0\npine,0,0,1\nlarch,0,1,1\n"
CROSSED = "tree,leaf,hard,cone\noak,x,x,\npine,,,x\nlarch,,x,x\n"
CXT = "B\n\n3\n3\n\noak\npine\nlarch\nleaf\nhard\ncone\nXX.\n..X\n.XX\n"
SLF = (
    "[Lattice]\n3\n3\n[Objects]\noak\npine\nlarch\n[Attributes]\nleaf\nhard\ncone\n[relation]\n1 1 0 \n0 0 1 \n0 1 1 \n"
)


@pytest.mark.parametrize("folder", ["public", "data"])
def test_public_files_have_their_known_sizes(datasets, folder):
    for call, case in json.loads((datasets / folder / "expected.json").read_bytes()).items():
        context = read_context(datasets / folder / call.split()[0])
        sizes = len(context.objects), len(context.attributes), context.crosses
        assert sizes == (case["objects"], case["attributes"], case["crosses"])


@pytest.mark.parametrize(
    "content",
    [
        *(PLAIN.replace(",", separator) for separator in (";", "\t", "|", " ", ", ", " ; ")),
        *(PLAIN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", ",\n", "\n\n", "\n,,,\n")),
        *(PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16")),
        *(PLAIN.replace("0", no).replace("1", yes) for yes, no in ("×.", "✓-", "Yn", ("1.0", "0.0"), ("TRUE", "No"))),
        *(
            title + PLAIN
            for title in ("Trees\n", "Trees, north;,,\n\n", "# by: me\n# on: 2020\n", ",kind,,\n", "sep=,\n")
        ),
        *(PLAIN + foot for foot in ("Total,1,2,2\n", "\nSource\n", "Source: a book,,,\n", PLAIN[:20])),
        CROSSED + "\nSource: a book\n",
        "".join(f",,{line}\n" for line in ["", *PLAIN.splitlines()]),
        PLAIN.removeprefix("tree,").replace("\n", ",\n"),
        ",tree,leaf,hard,cone\n0,oak,1,1,0\n1,pine,0,0,1\n2,larch,0,1,1\n",
        '"tree", "leaf", "hard", "cone"\n"oak" ,1,1,0\npine, "0",0,1\nlarch,0,1,1',
        f"```csv\n{CROSSED}```\n",
        "| tree | leaf | hard | cone |\n|---|---|---|---|\n| oak | x | x | |\n| pine | | | x |\n| larch | | x | x |\n",
        gzip.compress(PLAIN.encode(), mtime=0),
        CXT,
        CXT.replace("B\n\n", "B\n2020\n"),
        CXT.replace("\n\n", "\n"),
        SLF,
    ],
)
def test_one_table_reads_alike_however_it_was_saved(read, both_sizes, content):
    assert read(content, "trees.txt") == TREES


@pytest.mark.parametrize(
    "content, name, words",
    [
        (PLAIN.partition("\n")[2], "a.csv", "--no-header"),
        (CROSSED.partition("\n")[2], "a.csv", "--no-header"),
        ("1,0,1\n0,1,1\n", "a.csv", "--no-header"),
        ("oak,x,\npine,,x\n", "a.csv", "--no-header"),
        ("name,a,b\noak,1,0,1\n", "a.csv", "without a name"),
        (PLAIN.replace("hard", ""), "a.csv", "without a name"),
        (PLAIN.replace("pine,0", "pine,2"), "a.csv", 'row "pine", column "leaf": "2"'),
        (PLAIN.replace("pine,0", "pine,-0.5"), "a.csv", "--scale"),
        (PLAIN.replace("pine", '"pine'), "a.csv", "row 3: a quote"),
        (PLAIN.replace("pine", '"pine').replace("oak", '"oak'), "a.csv", "row 2: a quote"),
        (PLAIN.replace(",", ":"), "a.csv", "one column"),
        (PLAIN.replace("1", "✓").replace("0", "×"), "a.csv", "beside ticks"),
        (PLAIN[:-3], "a.csv", 'row "larch" stops'),
        ("a,b\n1,0\n?,1\n0,1\n", "a.csv", 'row 3, column "a"'),
        ("a,b\n0.5,0.2\n1.2,1\n", "a.csv", '"1.2"'),
        ("oak,leaf\noak,hard\npine,cone\n", "a.csv", "--layout pairs"),
        ("1 0 1\n0 1 1\n", "a.dat", "--layout table"),
        ("0.5 0.1\n0.2 1\n", "a.dat", "--layout table"),
        (CXT.replace("..X", ".?X"), "a.cxt", 'row "pine", column "hard": "?"'),
        (CXT.replace("..X", ".X"), "a.cxt", 'row "pine"'),
        (CXT + "XXX\n", "a.cxt", "declares 3 objects"),
        (PLAIN, "a.cxt", "not a Burmeister"),
        (SLF.replace("pine\n", ""), "a.slf", "declares 3 objects"),
        ("<ConceptualSystem><Contexts>", "a.cex", "XML"),
        (PLAIN, "a.xlsx", "not a workbook"),
        (PLAIN, "a.parquet", "not a Parquet"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-12], "a.csv.gz", "cut off"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a.csv", "--encoding"),
    ],
)
def test_what_could_be_misread_is_refused_in_one_line(read, both_sizes, content, name, words):
    with pytest.raises(InputError) as caught:
        read(content, name)
    assert words in str(caught.value) and "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "content", [";a;b\np;0,5;1\nq;0,25;0\n", ',a,b\np,"0,5",1\nq,"0,25",\n', "\ta\tb\np\t50%\tx\nq\t.25\t-\n"]
)
def test_degrees_take_a_point_a_comma_or_a_percent_sign(read, both_sizes, content):
    assert read(content).to_array().tolist() == [[0.5, 1], [0.25, 0]]


def test_encodings_are_found_or_stated(read):
    assert read(",süß,größe\nMüller,x,\nRené,,x\n".encode("cp1252")).objects == ("Müller", "René")
    assert read_context(INPUTS / "chinese-gbk.csv") == read_context(INPUTS / "chinese.csv")
    with pytest.raises(InputError, match="encoding="):
        read_context(INPUTS / "chinese-gbk.csv", encoding="utf-8")
    with pytest.raises(OptionError, match="--encoding"):
        read(PLAIN, encoding="klingon")


@pytest.mark.parametrize(
    "content, options, objects",
    [
        ("a,b\n1,0\n0,1\n", {}, ("1", "2")),
        ("a,b\n0.3,0\n0.7,1\n", {}, ("1", "2")),
        ("a,b\nx,\n,\n,x\n,\n", {}, ("1", "2", "3")),
        ("id,b\n0,0\n1,1\n", {}, ("0", "1")),
        ("pupil,b\n7,0\n3,1\n", {}, ("7", "3")),
        ("point,b\nx,0\ny,1\nz,1\n", {}, ("x", "y", "z")),
        ("age,b\n37,0\n23,1\n", {"scale": "auto"}, ("1", "2")),
        ("patient_id,b\n37,0\n23,1\n", {"scale": "auto"}, ("37", "23")),
        ("hue,b\nred,0\nred,1\nblue,1\nblue,1\n", {"scale": "auto"}, ("1", "2", "3", "4")),
        ("a,who\n1,p\n0,q\n", {"objects": "who"}, ("p", "q")),
        ("a,who\n1,p\n0,q\n", {}, ("p", "q")),
        ("team,name\nred,p\nred,q\nblue,r\n", {"scale": "auto"}, ("p", "q", "r")),
        ("age,name\n31,p\n20,q\n", {"scale": "auto"}, ("p", "q")),
        ("1,p\n0,q\n", {"objects": "2", "header": False}, ("p", "q")),
        (",a\nfrog,x\nfrog,\nfrog (2),x\n,x\n", {}, ("frog", "frog (3)", "frog (2)", "4")),
    ],
)
def test_the_first_column_names_the_objects_if_it_can(read, content, options, objects):
    assert read(content, **options).objects == objects


def test_a_repeated_name_is_noted(caplog):
    with caplog.at_level("INFO"):
        read_context(INPUTS / "repeated-name.csv")
    assert "frog (2)" in caplog.text


@pytest.mark.parametrize("head", ["", "object,attribute\n", "Trees\n\ntree,trait\n"])
def test_pairs_may_have_a_header(read, both_sizes, head):
    assert read(head + "oak,leaf\noak,hard\npine,cone\nlarch,cone\nlarch,hard\noak,leaf\n", layout="pairs") == TREES


def test_pairs_may_have_degrees_that_do_not_clash(read):
    pairs = "p;a;0,5\np;b\nq;a;0\nr\n"
    assert read(pairs, layout="pairs").to_array().tolist() == [[0.5, 1], [0, 0], [0, 0]]
    with pytest.raises(InputError, match=r"row 5.*row 1"):
        read(pairs + "p;a;0,6\n", layout="pairs")


def test_baskets_hold_names(read):
    baskets = read('whole milk, bread,,\n"jam, red",bread,bread\n', layout="transactions")
    assert baskets == Context.from_dict({1: ["whole milk", "bread"], 2: ["jam, red", "bread"]})
    assert read("whole milk\njam\n", layout="transactions").attributes == ("whole milk", "jam")
    assert read("oak leaf hard\npine cone\nlarch hard cone\n", "a.dat", objects="1") == TREES


@given(st.lists(st.lists(st.sampled_from(["0", "1", "7", "07", "12", "999999999999", "-1"]), max_size=40), min_size=1))
def test_fimi_items_stay_as_typed(read, rows):
    text = "".join(" ".join(row) + " \n" for row in rows)
    context = read(text, "a.dat", layout="transactions", header=False, objects="none", scale="nominal")
    assert context == Context.from_dict(dict(enumerate(rows, 1)))


@pytest.mark.parametrize("separator, point", [(",", "."), (";", ",")])
def test_a_large_table_of_distinct_degrees_is_read_exactly(read, both_sizes, separator, point):
    degrees = np.random.default_rng(0).random((5000, 2))
    degrees[::7, 0], degrees[::9, 1] = 0, 1
    spelled = {0: "", 1: " x"}
    lines = [
        [f"g{g}", *(spelled.get(d, repr(d).replace(".", point)) for d in row)] for g, row in enumerate(degrees.tolist())
    ]
    assert np.array_equal(read("\n".join(map(separator.join, [["", "a", "b"], *lines]))).to_array(), degrees)


def test_standard_input_is_recognised_by_its_content(monkeypatch):
    for text, context in ((PLAIN, TREES), (CXT, TREES), ("3 4\n5\n", Context.from_dict({1: [3, 4], 2: [5]}))):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        assert read_context("-") == context


def test_the_stem_leaves_out_the_packing():
    assert [stem("x/a.csv.gz"), stem("a.b.CXT"), stem("-")] == ["a", "a.b", "stdin"]


def test_a_missing_file_or_a_needless_option_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Did you mean .*chinese\.csv"):
        read_context(INPUTS / "chinse.csv")
    with pytest.raises(InputError, match="Cannot read"):
        read_context(tmp_path)
    for option in ({"sheet": "1"}, {"scale": "a=bins"}, {"objects": "a"}, {"layout": "pairs"}, {"layout": "grid"}):
        with pytest.raises(OptionError, match=f"{next(iter(option))}="):
            read_context(INPUTS / "titled.ctx", **option)


def test_a_file_past_a_limit_is_refused(read, monkeypatch):
    with pytest.raises(LimitError, match="cells"):
        read("B\n\n99999999\n99999999\n\n", "a.cxt")
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(LimitError, match="unpacked"):
        read(gzip.compress(PLAIN.encode() * 100), "a.csv.gz")
    monkeypatch.setattr(limits, "MAX_CELLS", 11)
    with pytest.raises(LimitError, match="cells"):
        read(PLAIN)


PIECES = [*',,;\t\n\n"x01.-?# ', "B\n", "0,5", "1e999", "Total", "object", "é", "²", "[Lattice]\n", "[Objects]\n"]


@given(
    st.lists(st.sampled_from(PIECES)).map("".join),
    st.sampled_from(["a.csv", "a.txt", "a.dat", "a.cxt", "a.slf", "a.cex"]),
    st.sampled_from(
        [{}, {"header": False}, {"scale": "auto"}, {"scale": "bins"}, {"layout": "pairs"}, {"layout": "transactions"}]
    ),
)
def test_any_text_ends_in_a_context_or_our_own_error(read, text, name, options):
    try:
        context = read(text, name, **options)
    except FcaError as error:
        assert "\n" not in str(error)
    else:
        assert context == Context.from_array(context.to_array(), context.objects, context.attributes)


@pytest.mark.parametrize("name, options", [("letters", {}), ("survey", {"scale": ["auto", "Gear=split"]})])
def test_a_small_csv_needs_no_heavy_library(examples, name, options):
    heavy = "{'pandas', 'numba', 'chardet'}"
    read = f"import sys, fcagraph.formats as f; f.read_context(sys.argv[1], **{options})"
    code = f"{read}; sys.exit(len({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code, examples / f"{name}.csv"]).returncode == 0

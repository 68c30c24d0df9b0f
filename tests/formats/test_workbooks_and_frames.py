import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from fcagraph.core.errors import InputError, LimitError, NotFoundError
from fcagraph.formats import read_context, read_frame
from fcagraph.model.context import Context

MARKS = [["tree", "leaf", "cone"], ["oak", True, None], ["pine", 0, 0.1 + 0.2]]
TREES = Context.from_dict({"oak": ["leaf"], "pine": {"cone": 0.3}})
PEOPLE = {
    "name": ["Ana", "Bo", "Cy"],
    "eyes": ["brown", None, "blue"],
    "age": [20.0, 31.5, None],
    "tall": [True, False, True],
}


def workbook(path, merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(path / "a.xlsx")
    return path / "a.xlsx"


def test_the_table_is_found_among_sheets_titles_and_margins(tmp_path):
    path = workbook(tmp_path, ["B1:D1"], notes=[["Read me"]], trees=[[None, "Trees"], [], *([None, *r] for r in MARKS)])
    assert read_context(path) == read_context(path, sheet="trees") == read_context(path, sheet="2") == TREES
    with pytest.raises(NotFoundError, match='Did you mean "trees"'):
        read_context(path, sheet="tree")


def test_a_merged_cell_counts_in_each_of_its_rows(tmp_path):
    path = workbook(tmp_path, ["B2:B3"], people=[["name", "team"], ["Ana", "red"], ["Bo"], ["Cy", "blue"]])
    assert read_context(path, scale="auto").extent(["team=red"]) == ("Ana", "Bo")


@pytest.mark.parametrize("content, words", [("#DIV/0!", '"#DIV/0!"'), ("=1-0", "cell B4 is a formula")])
def test_errors_and_uncomputed_formulas_are_not_blanks(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        read_context(workbook(tmp_path, trees=[*MARKS, ["fir", content, 1]]))


def test_a_sheet_with_a_cell_in_the_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(LimitError):
        read_context(tmp_path / "a.xlsx")


def test_workbooks_hold_pairs_and_baskets_too(tmp_path):
    path = workbook(tmp_path, rows=[["oak", "leaf"], ["oak", 7]])
    assert read_context(path, layout="pairs") == Context.from_dict({"oak": ["leaf", 7]})
    assert read_context(path, layout="transactions") == Context.from_dict({1: ["oak", "leaf"], 2: ["oak", 7]})


def ods(path, *rows):
    spaces = {name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in ("office", "table", "text")}
    spaces["calcext"] = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
    declared = " ".join(f'xmlns:{name}="{address}"' for name, address in spaces.items())
    table = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        sheet = f'<table:table table:name="a">{table}</table:table>'
        archive.writestr("content.xml", f"<office:spreadsheet {declared}>{sheet}</office:spreadsheet>")
    return path / "a.ods"


def cell(text, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'


def test_an_ods_sheet_is_read_with_its_merged_cells_and_errors(tmp_path):
    head, covered = [cell("tree"), cell("leaf"), cell("cone")], "<table:covered-table-cell/>"
    rows = [cell("oak"), cell("x", 'table:number-rows-spanned="2"'), cell(0)], [cell("pine"), covered, cell("0,3")]
    assert read_context(ods(tmp_path, head, *rows)).to_array().tolist() == [[1, 0], [1, 0.3]]
    error = cell("#DIV/0!", 'office:string-value="" calcext:value-type="error"')
    with pytest.raises(InputError, match="row 2, column 3"):
        read_context(ods(tmp_path, head, [cell("oak"), cell("x"), error]))


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(PEOPLE),
        pd.DataFrame(PEOPLE).set_index("name"),
        pd.DataFrame(PEOPLE).set_index("name").rename_axis(None).astype({"eyes": "category", "age": "float32"}),
        pl.DataFrame(PEOPLE),
        pl.DataFrame(PEOPLE).cast({"eyes": pl.Categorical}),
        pa.table(PEOPLE),
    ],
)
def test_frames_and_parquet_read_like_the_same_csv(read, tmp_path, frame):
    wanted = read("name,eyes,age,tall\nAna,brown,20,yes\nBo,,31.5,no\nCy,blue,,yes\n", scale="auto")
    assert read_frame(frame, scale="auto") == wanted
    path = tmp_path / "a.parquet"
    frame.to_parquet(path) if isinstance(frame, pd.DataFrame) else pl.DataFrame(frame).write_parquet(path)
    assert read_context(path, scale="auto") == wanted


def test_a_frame_of_numbers_equals_its_array_and_sparse_matrix():
    degrees = np.random.default_rng(0).random((5000, 3)).clip(0.3, 1) - 0.3
    frame = pd.DataFrame(degrees, columns=[1, 2, 3]).replace(0, np.nan)
    assert read_frame(frame) == Context.from_array(degrees) == Context.from_array(sparse.coo_array(degrees))
    assert read_frame(frame > 0) == Context.from_array(sparse.csc_matrix(degrees > 0))


@pytest.mark.parametrize(
    "frame, words", [([[1]], "from_array"), (pa.table({"a": [{"b": 1}]}), "holds struct"), (pa.table(PEOPLE), "scale=")]
)
def test_what_is_no_table_of_marks_is_refused(frame, words):
    with pytest.raises(InputError, match=words):
        read_frame(frame)

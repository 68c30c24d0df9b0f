"""Spreadsheets: `.xlsx`, `.ods` and `.xls`."""

import datetime
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import dropwhile
from typing import Any
from xml.etree import ElementTree

import python_calamine as calamine

from fcagraph.core.errors import InputError, LimitError
from fcagraph.core.keywords import option
from fcagraph.core.notes import progress, warn
from fcagraph.core.text import listed, quoted
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.limits import SMALLER, check_bytes, check_cells
from fcagraph.formats.sheet_xml import Range, check_xlsx_formulas, ods_merges
from fcagraph.formats.tables.grid import Grid, Record, find_column
from fcagraph.formats.tables.sheet import Sheet
from fcagraph.model.context import numbered
from fcagraph.model.scales import number_text

_BYTES_PER_CELL = 100


@dataclass(frozen=True)
class WorkbookSheet(Sheet):
    rows: list[list[Any]]
    """The cells from A1 on."""
    merged: list[Range]

    def records(self) -> Iterator[Record]:
        """The rows as text, from the first that holds any."""
        return dropwhile(lambda record: not any(record[1]), _as_text(self.rows))

    def grid(self, header: Sequence[str] | None, first_line: int, only: Sequence[int] = ()) -> Grid:
        rows = self.rows
        for (top, left), (bottom, right) in self.merged:
            if first_line <= top + 1 <= len(rows) and left < len(rows[top]):
                for row in rows[top : bottom + 1]:
                    row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])
        records = enumerate(_hashable(rows[first_line - 1 :]), first_line)
        return Grid.of_records(self.location, header, records, _text)


def sheet(file: InputFile, name: str | None = None, earlier: str | None = None) -> Sheet:
    """The sheet of this name or position. By default the `earlier` one, if there is such, or else the first table."""
    progress(f"Reading {file.location}")
    try:
        archive = zipfile.ZipFile(BytesIO(file.content)) if file.content.startswith(b"PK") else None
        check_bytes(file.location, sum(member.file_size for member in archive.infolist()) if archive else 0)
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            book = calamine.CalamineWorkbook.from_filelike(BytesIO(file.content))
            if name is None and earlier in (*book.sheet_names, *numbered(len(book.sheet_names))):
                name = earlier
            if name is None:
                sheet = _first_table(file.location, book)
            else:
                sheet = book.get_sheet_by_index(find_column(book.sheet_names, name, file.location, what="sheet"))
        location = f"{file.location}, sheet {quoted(sheet.name)}" if len(book.sheet_names) > 1 else file.location
        if sheet.end is None:
            raise InputError(f"{location} is empty. Choose a sheet that holds a table with {option('sheet')}.")
        check_cells(location, sheet.end[0] + 1, sheet.end[1] + 1, _BYTES_PER_CELL)
        merged = _checked_merges(location, archive, sheet)
        return WorkbookSheet(location, sheet.to_python(skip_empty_area=False, preserve_errors=True), merged)
    except calamine.PasswordError:
        raise InputError(f"{file.location} has a password. Save a copy without one.") from None
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        *(EOFError, KeyError, NotImplementedError, OSError, RuntimeError, ValueError),
    ) as error:
        if "limit exceeded" in str(error):
            raise LimitError(f"{file.location} spans too many cells ({error}). {SMALLER}") from None
        raise InputError(
            f"{file.location} is not a workbook that can be read ({error}). Save it again as .xlsx."
        ) from None


def _first_table(location: str, book: Any) -> Any:
    """The first visible sheet with at least two rows and two columns, or else the first with any cell."""
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in worksheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    chosen = None
    for sheet in map(book.get_sheet_by_name, names):
        if chosen is None or not chosen.height or min(sheet.height, sheet.width) > 1:
            chosen = sheet
        if min(sheet.height, sheet.width) > 1:
            break
    if chosen is None:
        raise InputError(
            f"{location} has no visible sheet. Choose one with {option('sheet')}: {listed(book.sheet_names)}."
        )
    if others := [name for name in names if name != chosen.name]:
        warn(
            f"{location}: reading sheet {quoted(chosen.name)}. It also has {listed(others)}. "
            f"For the next, add {option('sheet', others[0])}."
        )
    return chosen


def _checked_merges(location: str, archive: zipfile.ZipFile | None, sheet: Any) -> list[Range]:
    members = archive.namelist() if archive else []
    if archive and "content.xml" in members:
        return ods_merges(location, archive, sheet.name)
    if archive and "xl/workbook.xml" in members:
        check_xlsx_formulas(location, archive, sheet.name)
    return sheet.merged_cell_ranges


def _hashable(rows: list[list[Any]]) -> Iterator[list[Any]]:
    """The rows with Booleans and errors as text: True would be taken for 1.0 where equal cells are merged."""
    special = {bool, calamine.CellError}
    for row in rows:
        yield (
            row
            if special.isdisjoint(map(type, row))
            else [_text(cell) if type(cell) in special else cell for cell in row]
        )


def _as_text(rows: list[list[Any]]) -> Iterator[Record]:
    return ((number, list(map(_text, row))) for number, row in enumerate(rows, 1))


def _text(cell: Any) -> str:
    """A cell as a spreadsheet shows it without a format: to 15 digits, so that 0.1 + 0.2 is 0.3."""
    if isinstance(cell, float):
        return number_text(cell if cell.is_integer() else float(f"{cell:.15g}"))
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)

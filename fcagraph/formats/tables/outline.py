"""Where the table lies among what people put around it: titles, gaps, totals and footnotes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, islice

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError
from fcagraph.core.notes import warn
from fcagraph.core.text import listed
from fcagraph.formats.tables import cells
from fcagraph.formats.tables.grid import Grid, Record
from fcagraph.formats.tables.headings import CORNERS, NAME_HEADINGS
from fcagraph.formats.tables.sheet import Sheet

Row = Sequence[str]

TITLE_ROWS = 30

_REMARK = re.compile(r"#[ #].*|.*[:：]", re.DOTALL)
_PROSE = re.compile(r"^[#*(]|: |：|\S \S+ \S+ \S")
_FOOTNOTE = re.compile(
    r"(?i)(?:(?:data )?sources?|notes?|legend|key|quelle|hinweis|注|来源) ?[:：]|[#*]+ |\([0-9]+ rows?\)"
)
SURVEY_MONKEY = re.compile(r"(?i)respondent[ _]?id")
TOTALS = frozenset(["total", "totals", "sum", "grand total", "count", "summe", "gesamt", "合计", "总计"])


def top_rows(sheet: Sheet, count: int = TITLE_ROWS + 1) -> list[Record]:
    """The first rows of a sheet, trimmed, from the first that holds any text."""
    records: Iterator[Record] = ((line, list(map(cells.trimmed, row))) for line, row in sheet.records())
    if not (top := list(islice(dropwhile(lambda record: not any(record[1]), records), count))):
        raise InputError(f"{sheet.location} is empty. Give a table with a row for each object.")
    return top


def first_row(top: Sequence[Record], header: bool) -> int:
    """The place among the top rows of the header or, if there is none, of the first row that is no remark."""
    rows = [row for _, row in top[: TITLE_ROWS + 1]]
    return _header_place(rows) if header else _first_without_remark(rows)


def grid_from(sheet: Sheet, top: Sequence[Record], start: int, header: bool, only: Sequence[int] = ()) -> Grid:
    """The sheet from one of its top rows on, which may be a header. The titles above it are left out."""
    if titles := [next(filter(None, row)) for _, row in top[:start] if any(row)]:
        warn(f"{sheet.location}: left out above the table: {listed(titles)}.")
    line, names = top[start]
    return sheet.grid(names, line + 1, only) if header else sheet.grid(None, line, only)


def tidied(grid: Grid) -> Grid:
    """The table with its header over the right columns, less empty columns, footnotes, totals and repeated headers."""
    grid = _with_corner(grid)
    named = grid.names if grid.header is not None else [""] * len(grid.columns)
    used = [place for place, column in enumerate(grid.columns) if named[place] or not column.blanks.all()]
    if grid.header is None and used:
        used = list(range(used[0], used[-1] + 1))
    elif used and used[0] and grid.holding_only([""]).all():
        used.insert(0, used[0] - 1)  # The blank corner of a header without rows.
    grid = grid.with_columns(used)
    if len(grid) and len(grid.columns) > 1:
        for extra_rows in (_footnotes, _repeated_headers, _totals):
            if (rows := extra_rows(grid)).size:
                grid = left_out(grid, rows)
    return grid


def left_out(grid: Grid, rows: Array) -> Grid:
    """The grid less some rows that are no objects, with a warning."""
    firsts = [next(filter(None, grid.row(row))) for row in rows[:6]]
    warn(f"{grid.location}: left out as no object, from row {grid.lines[rows[0]]}: {listed(firsts)}.")
    return grid.without_rows(rows)


def blank_means_no(grid: Grid) -> bool:
    """Whether the table never spells out a no, and holds either marks alone or blanks between its cells."""
    texts = {text for column in grid.columns for text in column.sample} - {""}
    degrees = {cells.degree(text) for text in texts}
    return 0 not in degrees and (
        degrees <= {1}
        or any((c.blanks[c.codes] & (grid.lengths > place)).any() for place, c in enumerate(grid.columns))
    )


def _header_place(rows: Sequence[Row]) -> int:
    """The last row, before any marks, that has nothing but titles above it."""
    if SURVEY_MONKEY.fullmatch(rows[0][0]):  # Its questions span columns, as titles do.
        return 0
    filled = [place for place, row in enumerate(rows) if any(row)]
    left = min(next(place for place, text in enumerate(rows[row]) if text) for row in filled)
    sizes = [sum(map(bool, row)) for row in rows]
    widths = [size + (size > 0 and not row[left]) for size, row in zip(sizes, rows, strict=True)]

    def is_title(place: int, width: int) -> bool:
        set_apart = not sizes[place + 1] and widths[place] + 1 < width
        is_remark = _REMARK.fullmatch(next(filter(None, rows[place])))
        return widths[place] < width and bool(sizes[place] <= max(1, width // 2) or set_apart or is_remark)

    header = 0
    for count, place in enumerate(filled[1:], 1):
        if _holds_marks(rows[place][left:]):
            break
        if all(is_title(above, widths[place]) for above in filled[:count]):
            header = place
    return header


def _holds_marks(row: Row) -> bool:
    """Whether a row is marks or degrees after its first cell. A header such as `name,x,y` is not."""
    rest = [text for text in row[1:] if text]
    if not rest or row[0].lower() in CORNERS or not all(cells.degree(text) >= 0 for text in rest):
        return False
    return not (len(set(rest)) == len(rest) > 1 and all(len(text) == 1 and text.isalpha() for text in rest))


def _first_without_remark(rows: Sequence[Row]) -> int:
    return next((place for place, row in enumerate(rows) if any(row) and not row[0].startswith(("# ", "#TYPE "))), 0)


def _with_corner(grid: Grid) -> Grid:
    """Put back the corner cell that R's `write.table` leaves out."""
    if not grid.header or not len(grid):
        return grid
    named = max(place for place, name in enumerate(grid.header) if name) + 1
    if grid.header[0].lower() in NAME_HEADINGS or named >= len(grid.columns) or grid.columns[named].blanks.all():
        return grid
    lengths = grid.lengths[~grid.holding_only([""])]
    # Hand-typed rows may stop early, so most rows, not all, must be one cell longer than the header.
    is_short = lengths.max() == len(grid.header) + 1 and 2 * np.count_nonzero(lengths == lengths.max()) > len(lengths)
    return replace(grid, header=["", *grid.header]) if is_short else grid


def _footnotes(grid: Grid) -> Array:
    """The last rows with one cell, if they are labelled as notes, or stand apart. Otherwise they are objects."""
    alone = grid.holding_only([""], 1)
    if not alone[-1] or alone.all():
        return np.zeros(0, int)
    start = len(grid) - int(np.argmin(alone[::-1]))
    first = grid.columns[0]
    blank = first.blanks[first.codes]
    if blank[:start][~alone[:start]].any():
        return np.zeros(0, int)
    full = not any((column.blanks[column.codes] & ~alone).any() for column in grid.columns[1:])
    notes: list[int] = []
    for row in (np.flatnonzero(~blank[start:]) + start).tolist():
        prose, cut_short = bool(_PROSE.search(first[row])), full and grid.lengths[row] == 1
        labelled = full and _FOOTNOTE.match(first[row])
        if notes or labelled or (blank[row - 1] and (prose or full)) or (prose and cut_short):
            notes.append(row)
    return np.array(notes, int)


def _repeated_headers(grid: Grid) -> Array:
    rows = np.arange(len(grid))
    if all(cells.degree(name) >= 0 or cells.number(name) >= 0 for name in grid.names[1:]):
        return rows[:0]
    for name, column in zip(reversed(grid.names), reversed(grid.columns), strict=True):
        if rows.size:
            rows = rows[column.among([name])[column.codes[rows]]]
    return rows


def _totals(grid: Grid) -> Array:
    """A last row that is named as a total, and whose numbers are the sums of their columns."""
    rows = np.flatnonzero(~grid.holding_only([""]))[-1:]
    if not rows.size or cells.folded(grid.columns[0][rows[0]]).rstrip(":") not in TOTALS:
        return rows[:0]
    decimal, sums = grid.decimal or ".", []
    for column in grid.columns[1:]:
        if not np.isnan(stated := cells.number(column[rows[0]], decimal)):
            above = np.fmax(column.numbers(decimal), column.degrees(decimal))[column.codes[: rows[0]]]
            sums.append((stated, np.nansum(above)))
    least = 1 if grid.names[0] == "object" else 0  # A table that we wrote may have an object of this name.
    is_total = any(stated > least for stated, _ in sums) and all(np.isclose(a, b, rtol=1e-3) for a, b in sums)
    return rows if is_total else rows[:0]

"""Where the table lies among what people put around it: titles, gaps, totals and footnotes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError
from fcagraph.core.notes import warn
from fcagraph.core.text import listed, quoted
from fcagraph.formats import cells
from fcagraph.formats.table import Record, Table

Row = Sequence[str]

TITLE_ROWS = 30
CORNERS = ("", "object", "objects")
"""First cells of a header that settle that the row is a header, and the column holds names."""
NAME_HEADERS = (*CORNERS, "id", "name")

_REMARK = re.compile(r"#[ #].*|.*[:：]", re.DOTALL)
_PROSE = re.compile(r"^[#*(]|: |：|\S \S+ \S+ \S")
_TOTALS = frozenset(["total", "totals", "sum", "grand total", "count", "summe", "gesamt", "合计", "总计"])


def split_head(place: str, records: Iterable[Record], header: bool) -> tuple[Record | None, Iterator[Record]]:
    """The header of some rows of text, and the rows after it. Titles above it are left out."""
    records = iter(records)
    first = next((record for record in records if any(map(cells.trimmed, record[1]))), None)
    if first is None:
        raise InputError(f"{place} is empty. Give a table with a row for each object and a column for each attribute.")
    head = [first, *islice(records, TITLE_ROWS)]
    rows = [list(map(cells.trimmed, row)) for _, row in head]
    start = _header_place(rows) if header else _first_without_remark(rows)
    if titles := [next(filter(None, row)) for row in rows[:start] if any(row)]:
        warn(f"{place}: left out above the table: {listed(titles)}.")
    if header:
        return (head[start][0], rows[start]), chain(head[start + 1 :], records)
    return None, chain(head[start:], records)


def tidied(table: Table) -> Table:
    """The table with its header over the right columns, less empty columns, footnotes, totals and repeated headers."""
    table = _with_corner(table)
    named = table.names if table.header is not None else [""] * len(table.columns)
    used = [place for place, column in enumerate(table.columns) if named[place] or not column.blanks.all()]
    if table.header is None and used:
        used = list(range(used[0], used[-1] + 1))
    elif used and used[0] and table.rows_of_only([""]).all():
        used.insert(0, used[0] - 1)  # The blank corner of a header without rows.
    table = table.with_columns(used)
    if len(table) and len(table.columns) > 1:
        for extra_rows in (_footnotes, _repeated_headers, _totals):
            if (rows := extra_rows(table)).size:
                firsts = [next(filter(None, table.row(row))) for row in rows[:6]]
                warn(f"{table.place}: left out as no object, from row {table.lines[rows[0]]}: {listed(firsts)}.")
                table = table.with_rows(~np.isin(np.arange(len(table)), rows))
    return table


def check_header(table: Table) -> None:
    """Refuse a header that is more likely the first object."""
    names, columns = table.names[1:], table.columns[1:]
    if not names or table.names[0].lower() in CORNERS or (len(names) > 2 and _counts_up(table.names[-3:])):
        return
    marks = {text for column in columns for text in column.sample[:9] if cells.is_mark(text)}
    fitting = [
        name in marks or name in column.sample or (_is_measurement(name) and _is_number(column.sample[:9]))
        for name, column in zip(names, columns, strict=True)
        if name
    ]
    row = table.names if cells.is_mark(table.names[0]) else names
    repeats_marks = all(map(cells.is_mark, row)) and len(set(row) - {""}) < len(row) and any(row)
    if repeats_marks or (sum(fitting) > 1 and 2 * sum(fitting) > len(fitting)):
        raise InputError(
            f"{table.place}: the first row ({listed(table.names, 4)}) looks like an object, not a header. "
            'Add --no-header or, if it is the header, write "object" in its first cell.'
        )


def check_rows(table: Table) -> None:
    """Refuse cells under no name, and rows that stop early unless a blank is how this table says no."""
    for place, (name, column) in enumerate(zip(table.names, table.columns, strict=True)):
        if not name:
            row = column.first_row(~column.blanks) if len(table) else 0
            cell = f"{table.row_place(row)}: {quoted(column[row])}" if len(table) else f"{table.place}: a column"
            side = f"after {quoted(table.names[place - 1])}" if place else "at the left"
            raise InputError(f"{cell} is in a column without a name, {side}. Name the column, or remove the cell.")
    if (short := np.flatnonzero(table.lengths < len(table.columns))).size and not blank_means_no(table):
        row = short[0]
        raise InputError(
            f"{table.row_place(row)} stops before column {quoted(table.names[table.lengths[row]])}. "
            "Give the row a cell for every column."
        )


def blank_means_no(table: Table) -> bool:
    """Whether the table never spells out a no, and holds either marks alone or blanks between its cells."""
    texts = {text for column in table.columns for text in column.sample} - {""}
    degrees = {cells.degree(text) for text in texts}
    return 0 not in degrees and (
        degrees <= {1}
        or any((c.blanks[c.codes] & (table.lengths > place)).any() for place, c in enumerate(table.columns))
    )


def _header_place(rows: Sequence[Row]) -> int:
    """The last row, before any marks, that has nothing but titles above it."""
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
    return next((place for place, row in enumerate(rows) if any(row) and not row[0].startswith("# ")), 0)


def _with_corner(table: Table) -> Table:
    """Put back the corner cell that R's `write.table` leaves out."""
    if not table.header or not len(table):
        return table
    named = max(place for place, name in enumerate(table.header) if name) + 1
    if table.header[0].lower() in NAME_HEADERS or named >= len(table.columns) or table.columns[named].blanks.all():
        return table
    lengths = table.lengths[~table.rows_of_only([""])]
    # Hand-typed rows may stop early, so most rows, not all, must be one cell longer than the header.
    is_short = lengths.max() == len(table.header) + 1 and 2 * np.count_nonzero(lengths == lengths.max()) > len(lengths)
    return replace(table, header=["", *table.header]) if is_short else table


def _footnotes(table: Table) -> Array:
    """The last rows with one cell, on two of three signs: a gap above, prose, and no blanks in the other rows."""
    alone = table.rows_of_only([""], 1)
    if not alone[-1] or alone.all():
        return np.zeros(0, int)
    start = len(table) - int(np.argmin(alone[::-1]))
    first = table.columns[0]
    blank = first.blanks[first.codes]
    if blank[:start][~alone[:start]].any():
        return np.zeros(0, int)
    full = not any((column.blanks[column.codes] & ~alone).any() for column in table.columns[1:])
    notes: list[int] = []
    for row in (np.flatnonzero(~blank[start:]) + start).tolist():
        if notes or int(blank[row - 1]) + bool(_PROSE.search(first[row])) + full >= 2:
            notes.append(row)
    return np.array(notes, int)


def _repeated_headers(table: Table) -> Array:
    rows = np.arange(len(table))
    if all(cells.degree(name) >= 0 or cells.number(name) >= 0 for name in table.names[1:]):
        return rows[:0]
    for name, column in zip(reversed(table.names), reversed(table.columns), strict=True):
        if rows.size:
            rows = rows[column.among([name])[column.codes[rows]]]
    return rows


def _totals(table: Table) -> Array:
    """A last row that is named as a total, and whose numbers are the sums of their columns."""
    rows = np.flatnonzero(~table.rows_of_only([""]))[-1:]
    if not rows.size or cells.folded(table.columns[0][rows[0]]).rstrip(":") not in _TOTALS:
        return rows[:0]
    decimal, sums = table.decimal or ".", []
    for column in table.columns[1:]:
        if (stated := cells.number(column[rows[0]], decimal)) == stated:
            above = np.fmax(column.numbers(decimal), column.degrees(decimal))[column.codes[: rows[0]]]
            sums.append((stated, np.nansum(above)))
    least = 1 if table.names[0] == "object" else 0  # A table that we wrote may have an object of this name.
    is_total = any(stated > least for stated, _ in sums) and all(np.isclose(a, b, rtol=1e-3) for a, b in sums)
    return rows if is_total else rows[:0]


def _counts_up(names: Row) -> bool:
    return all(name.isdecimal() and len(name) < 19 for name in names) and (np.diff(list(map(int, names))) == 1).all()


def _is_measurement(text: str) -> bool:
    return not text.isdecimal() and not np.isnan(cells.number(text))


def _is_number(texts: Row) -> bool:
    return any(not np.isnan(cells.number(text)) for text in texts)

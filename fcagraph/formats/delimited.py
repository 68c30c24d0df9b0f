"""CSV and its kin: text with commas, semicolons or tabs between the cells. Arrow is its parser."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from fcagraph.core.csv_rows import guarded, write_rows
from fcagraph.core.errors import InputError
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.limits import check_cells
from fcagraph.formats.tables.grid import Grid, Record
from fcagraph.formats.tables.sheet import Sheet
from fcagraph.model.context import Context
from fcagraph.model.scales import number_text

SMALL_BYTES = 5_000

_SAMPLE_BYTES = 20_000
_SEPARATOR_LINE = re.compile(rb'"?sep=([,;\t|])"?[,;\t]*\n', re.IGNORECASE)
_FENCED = re.compile(rb"\s*```[a-z]*(\n.*\n)```\s*", re.DOTALL)
_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
_CELLS_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class DelimitedSheet(Sheet):
    text: bytes
    separator: str

    def records(self) -> Iterator[Record]:
        """The rows, parsed in ever longer pieces, so that a look at the first few costs little."""
        start, size, number = 0, SMALL_BYTES, 1
        while start < len(self.text):
            stop = self._row_end(start, start + size, number)
            rows = _ragged_rows(self.text[start:stop], self.separator)
            yield from enumerate(rows, number)
            start, size, number = stop, min(2 * size, 1 << 22), number + len(rows)

    def grid(self, header: Sequence[str] | None, first_line: int, only: Sequence[int] = ()) -> Grid:
        grid = self._regular_grid(header, first_line, only) or super().grid(header, first_line, only)
        return replace(grid, usual_decimal=None if self.separator in ";\t" else ".")

    def _row_end(self, start: int, least: int, number: int) -> int:
        """The first end of a row from `least` on. Row `number` begins at `start`."""
        stop = self.text.find(b"\n", least) + 1 or len(self.text)
        if self.text.find(b'"', start, stop) < 0:
            return stop
        # Arrow would take an open quote to the end of the file, or to the next one that opens.
        between = re.escape(self.separator).encode()
        cell = rb'%s(?=[\n%s]|\Z)|"[^"\n]*+(?:""[^"\n]*+)*+"[^\n%s]*+|(?!")[^\n%s]*+' % (_QUOTED, *[between] * 3)
        row = re.compile(rb"(?>%s)(?:%s(?>%s))*+(?:\n|\Z)" % (cell, between, cell))
        while start < stop:
            if not (match := row.match(self.text, start)):
                raise InputError(
                    f"{self.place}, row {number}: a quote is not closed. "
                    'Put the cell in quotes, and write each " inside it twice.'
                )
            start, number = match.end(), number + 1
        return start

    def _regular_grid(self, header: Sequence[str] | None, first_line: int, only: Sequence[int]) -> Grid | None:
        """The rows from `first_line` on, in one pass on all cores, if each is one line and all are equally long."""
        text, start, stop = self.text, 0, len(self.text)
        for number in range(1, first_line):
            start = self._row_end(start, start, number)
        while stop > start and text[stop - 1] == ord("\n"):
            stop -= 1
        if stop - start < SMALL_BYTES:
            return None
        first = text[start : self._row_end(start, start, first_line)]
        width = re.sub(_QUOTED, b"", first).count(self.separator.encode()) + 1
        if width < max(2, len(header or ()), max(only, default=0) + 1):
            return None
        body = np.frombuffer(text, np.uint8)[start:stop]
        height = 1 + sum(int(np.count_nonzero(body[at : at + (1 << 20)] == 10)) for at in range(0, len(body), 1 << 20))
        check_cells(self.place, height, width, 0)
        self._row_end(text.rfind(b"\n", 0, stop) + 1, stop, first_line + height - 1)
        try:
            columns = _parsed(body, self.separator, width, only)
        except pa.ArrowInvalid:
            return None
        names = self.chosen_names(header, only)
        return Grid.of_arrow(self.place, names, columns, first_line) if len(columns[0]) == height else None


def sheet(file: InputFile) -> Sheet:
    text, separator = separated(file)
    between = re.escape(separator).encode()
    if separator == " ":
        text = _single_spaced(text)
    elif b'"' in text and b' "' in text:  # A quote opens a cell even after a space.
        text = re.sub(rb"(?<![^\n%s]) *+(%s)" % (between, _QUOTED), rb"\1", text)
    return DelimitedSheet(file.place, text, separator)


def write(context: Context, path: Path) -> None:
    """A cross table of 0 and 1, or of degrees."""
    width = len(context.attributes)
    with path.open("w", encoding="utf-8", newline="") as file:
        write_rows([["object", *map(guarded, context.attributes)]], file)
        step = max(1, _CELLS_AT_ONCE // (width + 1))
        for start in range(0, len(context.objects), step):
            rows = context.rows.span(start, start + step)
            block = np.full((len(rows), width + 1), "0", object)
            block[:, 0] = [guarded(name) for name in context.objects[start : start + step]]
            block[rows.owners, rows.members + 1] = _degree_texts(context, start, len(rows.members))
            write_rows(block.tolist(), file)


def separated(file: InputFile) -> tuple[bytes, str]:
    """The text of the table, and what separates its cells: the sign that most of its first lines have equally often."""
    text = file.utf8
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    if stated := _SEPARATOR_LINE.match(text):
        return text[stated.end() - 1 :], stated[1].decode()
    if text.startswith(b"object,"):  # As `write` opens a file, whatever its names hold.
        return text, ","
    sample = text[: text.find(b"\n", max(_SAMPLE_BYTES, text.find(b"\n") + 1)) + 1 or None]
    lines = [line for line in re.sub(rb"(?<![^\n,;\t| ])" + _QUOTED, b"_", sample).decode().split("\n") if line]

    def regularity(separator: str) -> tuple[int, int]:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        return max(counts.values(), default=0), counts.total()

    rare = [sign for sign in "| " if file.suffix != ".csv" and lines and regularity(sign)[1] == len(lines)]
    # The first wins a tie. A comma comes late, since it also stands in names and numbers.
    found = [sign for sign in "\t;," if regularity(sign)[0]] + [sign for sign in rare if sign == "|"]
    if file.suffix in (".tsv", ".tab") and "\t" in found:
        return text, "\t"
    return text, max(found, key=regularity) if found else [*rare, ","][0]


def _single_spaced(text: bytes) -> bytes:
    """The text with one space between its cells, and none around a line."""
    if b'"' in text:
        return re.sub(rb"(?m)(%s)|^ +| +$| +(?= )" % _QUOTED, rb"\1", text)
    while b"  " in text:
        text = text.replace(b"    ", b" ").replace(b"  ", b" ")
    return text.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")


def _ragged_rows(text: bytes, separator: str) -> list[Sequence[str]]:
    """Rows of any lengths. Arrow wants one length, so it first sets aside the rows of several cells, and counts them.

    Those are then parsed in groups of about one length, each row filled up to the longest of its group.
    """
    if b'"' not in text:  # Without quotes there is nothing to parse.
        return [line.split(separator) if line else [] for line in text.decode().removesuffix("\n").split("\n")]
    longer: dict[int, list[Any]] = defaultdict(list)

    def set_aside(row: Any) -> str:
        longer[1 << (row.actual_columns - 1).bit_length()].append(row)
        return "skip"

    single = _parsed(b"\n" + text, separator, 1, on_other_length=set_aside)[0].to_pylist()[1:]
    rows: dict[int, Sequence[str]] = {}
    for group in longer.values():
        width = max(row.actual_columns for row in group)
        filled = "".join(f"{row.text}{separator * (width - row.actual_columns)}\n" for row in group).encode()
        columns = _parsed(filled, separator, width, on_other_length=set_aside)
        for row, texts in zip(group, zip(*(column.to_pylist() for column in columns), strict=True), strict=True):
            rows[row.number - 2] = texts[: row.actual_columns]
    rest = ([cell] if cell else [] for cell in single)
    return [rows[number] if number in rows else next(rest) for number in range(len(single) + len(rows))]


def _parsed(
    text: Any, separator: str, width: int, only: Sequence[int] = (), on_other_length: Callable[[Any], str] | None = None
) -> list[Any]:
    """Arrow columns of text. With `on_other_length` it is one block: rows keep their numbers, and may span lines."""
    names, whole = list(map(str, range(width))), on_other_length is not None
    block_size = len(text) + 1 if whole else max(1 << 22, min(width << 13, 1 << 28))
    return csv.read_csv(
        pa.py_buffer(text),
        csv.ReadOptions(column_names=names, block_size=block_size, use_threads=not whole),
        csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=whole,
            ignore_empty_lines=not whole,
            invalid_row_handler=on_other_length,
        ),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), include_columns=list(map(str, only)), check_utf8=False
        ),
    ).columns


def _degree_texts(context: Context, row: int, count: int) -> object:
    if context.degrees is None:
        return "1"
    start = context.rows.offsets[row]
    degrees, codes = np.unique(context.degrees[start : start + count], return_inverse=True)
    return np.array([number_text(degree) for degree in degrees.tolist()], object)[codes]

"""CSV and its kin: text with commas, semicolons or tabs between the cells. Arrow is its parser."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from fcagraph.core import arrow
from fcagraph.core.csv_rows import guarded, write_rows
from fcagraph.core.errors import InputError
from fcagraph.core.sets import Sets, from_arrow, offsets_of
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.limits import check_cells
from fcagraph.formats.tables.columns import CellColumn
from fcagraph.formats.tables.grid import Grid, Record
from fcagraph.formats.tables.sheet import Sheet
from fcagraph.model import cross_table
from fcagraph.model.context import Context

SMALL_BYTES = 5_000

_SAMPLE_BYTES = 20_000
_SEPARATOR_LINE = re.compile(rb'"?sep=([,;\t|])"?[,;\t]*\n', re.IGNORECASE)
_FENCED = re.compile(rb"\s*```[a-z]*(\n.*\n)```\s*", re.DOTALL)
_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
_QUOTED_IN_LINE = rb'"[^"\n]*+(?:""[^"\n]*+)*+"'
_LARGEST_BLOCK = 1 << 28
_BYTES_PER_CELL = 12


@dataclass(frozen=True)
class DelimitedSheet(Sheet):
    text: bytes
    separator: str

    def records(self) -> Iterator[Record]:
        """The rows, parsed in ever longer pieces, so that a look at the first few costs little."""
        start, size, number = 0, SMALL_BYTES, 1
        while start < len(self.text):
            stop = self._row_end(start, start + size)
            texts, rows = _ragged_rows(self.text[start:stop], self.separator)
            cells = np.array(texts.to_pylist(), object)[rows.members].tolist()
            yield from enumerate((cells[first:last] for first, last in pairwise(rows.offsets.tolist())), number)
            start, size, number = stop, min(2 * size, 1 << 22), number + len(rows)

    def rows_from(self, start: int) -> tuple[Any, Sets]:
        """The rows from this byte on, as `_ragged_rows` gives them."""
        return _ragged_rows(self.text[start : self._row_end(start, len(self.text))], self.separator)

    def grid(self, header: Sequence[str] | None, first_line: int, only: Sequence[int] = ()) -> Grid:
        start = 0
        for _ in range(1, first_line):
            start = self._row_end(start, start)
        if len(self.text) - start < SMALL_BYTES:
            grid = super().grid(header, first_line)
        else:
            grid = self._regular_grid(header, first_line, start, only) or self._ragged_grid(header, first_line, start)
        return replace(grid, usual_decimal=None if self.separator in ";\t" else ".")

    def _row_end(self, start: int, least: int) -> int:
        """The first end of a row from `least` on. A row begins at `start`.

        An open quote is refused: Arrow would take it to the end of the file, or to the next one that opens.
        """
        text, between = self.text, re.escape(self.separator).encode()
        stop = text.find(b"\n", least) + 1 or len(text)
        if text.find(b'"', start, stop) < 0:
            return stop
        whole_cell, inside_cell = rb"%s(?![^\n%s])" % (_QUOTED, between), rb'(?<=[^\n%s])"' % between
        closed = re.compile(rb'(?:[^"]++|%s|%s|%s)*+' % (inside_cell, whole_cell, _QUOTED_IN_LINE))
        while (match := closed.match(text, start, stop)) and match.end() < stop:
            if not (several_lines := re.compile(whole_cell).match(text, match.end())):
                line = text.count(b"\n", 0, match.end()) + 1
                raise InputError(
                    f"{self.location}, row {line}: a quote is not closed. "
                    'Put the cell in quotes, and write each " inside it twice.'
                )
            start = several_lines.end()
            stop = text.find(b"\n", start) + 1 or len(text)
        return stop

    def _regular_grid(
        self, header: Sequence[str] | None, first_line: int, start: int, only: Sequence[int]
    ) -> Grid | None:
        """The rows from byte `start` on, in one pass on all cores, if each row is one line and all are equally long."""
        text, stop = self.text, len(self.text)
        while stop > start and text[stop - 1] == ord("\n"):
            stop -= 1
        first = text[start : self._row_end(start, start)]
        width = re.sub(_QUOTED, b"", first).count(self.separator.encode()) + 1
        if width < max(2, len(header or ()), max(only, default=0) + 1):
            return None
        body = np.frombuffer(text, np.uint8)[start:stop]
        blocks = (body[at : at + (1 << 20)] for at in range(0, len(body), 1 << 20))
        height = 1 + sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)
        check_cells(self.location, height, width, 0)
        try:
            columns = _parsed(body, self.separator, width, only)
        except pa.ArrowInvalid:
            return None
        if len(columns[0]) != height:
            return None
        self._row_end(text.rfind(b"\n", 0, stop) + 1, stop)  # An open quote in any other row has changed the height.
        grid = Grid.of_arrow(self.location, header, columns, first_line)
        if not only:
            return grid
        read, blank = dict(zip(only, grid.columns, strict=True)), CellColumn(np.zeros(height, np.uint8), [""])
        return replace(grid, columns=[read.get(at, blank) for at in range(width)], lengths=np.full(height, width))

    def _ragged_grid(self, header: Sequence[str] | None, first_line: int, start: int) -> Grid:
        """The rows from byte `start` on, with blanks where a row has ended."""
        texts, rows = self.rows_from(start)
        lengths = rows.sizes
        places = range(max(len(header or ()), lengths.max(), 1))
        check_cells(self.location, len(rows), len(places), _BYTES_PER_CELL)
        cells, columns = np.append(rows.members, np.int32(0)), []
        for place in places:
            codes = cells.take(rows.offsets[:-1] + place, mode="clip") * (place < lengths)
            columns.append(pa.chunked_array([texts.take(arrow.numbers(codes))]))
        return replace(Grid.of_arrow(self.location, header, columns, first_line), lengths=lengths)


def sheet(file: InputFile) -> DelimitedSheet:
    text, separator = separated(file)
    between = re.escape(separator).encode()
    if separator == " ":
        text = _single_spaced(text)
    elif b'"' in text and b' "' in text:  # A quote opens a cell even after a space.
        text = re.sub(rb"(?<![^\n%s]) *+(%s)" % (between, _QUOTED), rb"\1", text)
    return DelimitedSheet(file.location, text, separator)


def write(context: Context, path: Path) -> None:
    """A cross table of 0 and 1, or of degrees."""
    with path.open("w", encoding="utf-8", newline="") as file:
        write_rows([["object", *map(guarded, context.attributes)]], file)
        write_rows(([guarded(name), *row] for name, row in cross_table.text_rows(context, "1", "0")), file)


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


def _ragged_rows(text: bytes, separator: str) -> tuple[Any, Sets]:
    """Rows of any lengths: the distinct texts in an Arrow array, from the blank on, and the numbers of each row's.

    Arrow wants rows of one length, so it is given one column: a cell to a line, and a NUL after each row. The lines
    end in carriage returns. `InputFile.utf8` holds neither sign, so both can be turned back inside quoted cells.
    """
    import pyarrow.compute as pc

    row_end = b"\r\0\r"
    lines = (text.removesuffix(b"\n") + b"\n").replace(separator.encode(), b"\r").replace(b"\n", row_end)
    # The opening gives the blank the number 0, and the end of a row the number 1.
    encoded = _parsed(row_end + lines, separator, 1)[0].combine_chunks().dictionary_encode()
    texts, codes = encoded.dictionary, from_arrow(encoded.indices)[2:]
    if b'"' in text:
        texts = pc.replace_substring(pc.replace_substring(texts, row_end, "\n"), "\r", separator)
    ends = np.flatnonzero(codes == 1)
    sizes = np.diff(ends, prepend=-1) - 1
    empty = (sizes == 1) & (codes[ends - 1] == 0)  # An empty line has no cell, and not a blank one.
    is_cell = codes != 1
    is_cell[ends[empty] - 1] = False
    return texts, Sets(offsets_of(sizes - empty), codes[is_cell])


def _parsed(text: Any, separator: str, width: int, only: Sequence[int] = ()) -> list[Any]:
    """Arrow columns of text. Only the cells of a single column may span lines, or be empty lines."""
    names = list(map(str, range(width)))
    block_size = min(len(text) + 1, _LARGEST_BLOCK) if width == 1 else max(1 << 22, min(width << 13, _LARGEST_BLOCK))
    return csv.read_csv(
        pa.py_buffer(text),
        csv.ReadOptions(column_names=names, block_size=block_size, use_threads=width > 1),
        csv.ParseOptions(delimiter=separator, newlines_in_values=width == 1, ignore_empty_lines=width > 1),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), include_columns=list(map(str, only)), check_utf8=False
        ),
    ).columns

"""CSV and its kin: text with commas, semicolons or tabs between the cells."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np

from fcagraph.core.csv_rows import guarded, write_rows
from fcagraph.core.errors import InputError
from fcagraph.formats.cells import number_text
from fcagraph.formats.outline import split_head
from fcagraph.formats.source import Source, check_cells
from fcagraph.formats.table import Record, Table
from fcagraph.model.context import Context

SEPARATORS = ",;\t"
ARROW_BYTES = 100_000
"""Arrow reads a longer text if its rows are regular. Python's reader takes any text, and starts sooner."""

_SAMPLE_BYTES = 20_000
_SEPARATOR_LINE = re.compile(rb'"?sep=([,;\t|])"?[,;\t]*\n', re.IGNORECASE)
_FENCED = re.compile(rb"\s*```[a-z]*(\n.*\n)```\s*", re.DOTALL)
_QUOTED = re.compile(r'(?<![^\n,;\t| ])"[^"]*(?:""[^"]*)*"')
_CELLS_AT_ONCE = 1 << 22


def read(source: Source, header: bool) -> Table:
    text, separator = separated(source)
    head, body = split_head(source.place, records(source.place, text, separator), header)
    names = None if head is None else head[1]
    first = next(body, None)
    table = None
    if first is not None and len(text) > ARROW_BYTES:
        table = _regular_table(source.place, names, text, separator, first)
    if table is None:
        table = Table.of_records(source.place, names, _chained(first, body))
    return replace(table, usual_decimal=None if separator in ";\t" else ".")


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


def separated(source: Source) -> tuple[bytes, str]:
    """The text of the table, and what separates its cells: a space if nothing else can."""
    text = source.utf8
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    if stated := _SEPARATOR_LINE.match(text):
        return text[stated.end() - 1 :], stated[1].decode()
    sample = text[: text.find(b"\n", max(_SAMPLE_BYTES, text.find(b"\n") + 1)) + 1 or None].decode()
    bare = _QUOTED.sub("", sample)
    found = [separator for separator in SEPARATORS if separator in bare]
    if source.suffix in (".tsv", ".tab") and "\t" in found:
        return text, "\t"
    if len(found) > 1:
        return text, _most_consistent(sample, found)
    lines = [line for line in bare.split("\n") if line]
    rare = [mark for mark in "| " if lines and all(mark in line for line in lines) and source.suffix != ".csv"]
    return text, [*found, *rare, ","][0]


def records(place: str, text: bytes, separator: str) -> Iterator[Record]:
    """The rows of a text, each with the number of its first line."""
    lines: list[str] = []

    def noted() -> Iterator[str]:
        for line in BytesIO(text):
            lines.append(line.decode())
            yield lines[-1]
        lines.append("")  # Only a quote that is still open reads on past the last line and gives a row.

    number = 1
    try:
        for row in csv.reader(noted(), delimiter=separator, skipinitialspace=True):
            if len(lines) > 1:
                next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
            yield number, row
            number += len(lines)
            lines.clear()
    except csv.Error:
        raise InputError(
            f"{place}, row {number}: a quote is not closed, or a cell is longer than {csv.field_size_limit():,} "
            'characters. Put the cell in quotes, and write each " inside it twice.'
        ) from None


def _most_consistent(sample: str, separators: Sequence[str]) -> str:
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    # A comma comes last, so that it loses a tie: it also stands in names and numbers.
    dialects = [SimpleDialect(separator, '"', "") for separator in reversed(separators)]
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample[: 4 * _SAMPLE_BYTES], dialects)
    return max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter or ","


def _regular_table(
    place: str, header: Sequence[str] | None, text: bytes, separator: str, first: Record
) -> Table | None:
    """The rows from `first` on, or None unless each is one line with as many cells as the first."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    start, stop, width = 0, len(text), len(first[1])
    for _ in range(first[0] - 1):
        start = text.index(b"\n", start) + 1
    while stop > start and text[stop - 1] == ord("\n"):
        stop -= 1
    quotes = text.find(b'"', start) >= 0
    if quotes and (text.count(b'"', start) % 2 or text.find(f'{separator} "'.encode(), start) >= 0):
        return None
    if separator == " " or width < max(2, len(header or ())):
        return None
    body = np.frombuffer(text, np.uint8)[start:stop]
    height = 1 + sum(int(np.count_nonzero(body[at : at + (1 << 20)] == 10)) for at in range(0, len(body), 1 << 20))
    check_cells(place, height, width, 0)
    names = list(map(str, range(width)))
    try:
        read = arrow_csv.read_csv(
            pa.py_buffer(body),
            arrow_csv.ReadOptions(column_names=names, block_size=max(1 << 22, min(width << 13, 1 << 28))),
            arrow_csv.ParseOptions(delimiter=separator),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    return Table.of_arrow(place, header, read.columns, first[0]) if len(read) == height else None


def _chained(first: Record | None, rest: Iterable[Record]) -> Iterator[Record]:
    if first is not None:
        yield first
        yield from rest


def _degree_texts(context: Context, row: int, count: int) -> object:
    if context.degrees is None:
        return "1"
    start = context.rows.offsets[row]
    degrees, codes = np.unique(context.degrees[start : start + count], return_inverse=True)
    return np.array([number_text(degree) for degree in degrees.tolist()], object)[codes]

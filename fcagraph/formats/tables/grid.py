"""`Grid`: named columns of cells, from any file, before they are read as marks or values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice, repeat, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError, unknown
from fcagraph.core.notes import progress
from fcagraph.core.text import quoted
from fcagraph.formats.limits import check_cells
from fcagraph.formats.scaling.choices import ScaleChoice
from fcagraph.formats.tables import cells
from fcagraph.formats.tables.columns import CellColumn, Numbering
from fcagraph.model.context import numbered

Record = tuple[int, Sequence[Any]]
"""A row's number in its file or sheet, and its cells."""

_BATCH = 2_000
_BYTES_PER_CELL = 12


@dataclass(frozen=True, eq=False)
class Grid:
    location: str
    """What errors call the table."""
    header: Sequence[str] | None
    """The cells of the header row, which may be fewer than the columns."""
    columns: Sequence[CellColumn]
    lines: Array
    """Each row's number in its file or sheet."""
    lengths: Array
    """How many cells each row was written with. The columns fill the others with blanks."""
    usual_decimal: str | None = "."
    """The decimal mark to assume when no number shows it."""
    labels: CellColumn | None = None
    """The names of the objects, once they are known."""
    labels_heading: str = ""
    index: int | None = None
    """The place of a frame's index among the columns."""
    typed: bool = False
    """Whether a blank stands for a null, as in a frame."""
    declared: Mapping[str, ScaleChoice] = field(default_factory=dict)
    """The scales that the file's own types ask for, by column: a list, ordered categories, or classes."""

    @classmethod
    def of_records(
        cls, location: str, header: Sequence[str] | None, records: Iterable[Record], text: Callable[[Any], str] = str
    ) -> "Grid":
        """From rows of any lengths, whose cells `text` turns into text."""
        numberings = [Numbering() for _ in header or ()]
        parts: list[list[Array]] = [[] for _ in numberings]
        lines: list[int] = []
        lengths: list[int] = []
        records = iter(records)
        while batch := list(islice(records, _BATCH)):
            rows = [row for _, row in batch]
            width = max(len(numberings), *map(len, rows))
            check_cells(location, len(lines) + len(rows), width, _BYTES_PER_CELL)
            while len(numberings) < width:
                numberings.append(Numbering())
                parts.append([numberings[-1].codes([""] * len(lines))])
            columns = chain(zip_longest(*rows, fillvalue=""), [[""] * len(rows)] * width)
            for numbering, part, column in zip(numberings, parts, columns, strict=False):
                part.append(numbering.codes(column))
            lines += [line for line, _ in batch]
            lengths += map(len, rows)
            progress(f"Reading {location}: {len(lines):,} rows")
        whole = [
            CellColumn.of_texts(np.concatenate([np.zeros(0, np.int32), *part]), list(map(text, numbering)))
            for numbering, part in zip(numberings, parts, strict=True)
        ]
        return cls(location, header, whole, np.array(lines, np.int64), np.array(lengths, np.int64))

    @classmethod
    def of_arrow(
        cls,
        location: str,
        header: Sequence[str] | None,
        arrays: Sequence[Any],
        first_line: int = 1,
        verbatim: bool = False,
    ) -> "Grid":
        """From chunked Arrow arrays of one length."""
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            columns = list(pool.map(CellColumn.of_arrow, arrays, repeat(verbatim)))
        height = len(columns[0]) if columns else 0
        return cls(location, header, columns, np.arange(height) + first_line, np.full(height, len(columns)))

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def names(self) -> Sequence[str]:
        """Each column's name, which may be blank. Without a header it is the column's position, from 1."""
        if self.header is None:
            return numbered(len(self.columns))
        return [*self.header, *[""] * len(self.columns)][: len(self.columns)]

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark, if the numbers or the kind of file show it."""
        return cells.decimal_mark({text for c in self.columns for text in c.sample[:100]}) or self.usual_decimal

    def row(self, row: int) -> list[str]:
        return [column[row] for column in self.columns]

    def with_rows(self, keep: Array) -> "Grid":
        if keep.all():
            return self
        rows = np.flatnonzero(keep)
        columns = [column.take(rows) for column in self.columns]
        labels = None if self.labels is None else self.labels.take(rows)
        return replace(self, columns=columns, lines=self.lines[rows], lengths=self.lengths[rows], labels=labels)

    def without_rows(self, rows: Array) -> "Grid":
        keep = np.ones(len(self), bool)
        keep[rows] = False
        return self.with_rows(keep)

    def with_columns(self, places: Sequence[int]) -> "Grid":
        """The same table with only these columns, in rising order. They keep their names."""
        if len(places) == len(self.columns):
            return self
        return replace(
            self,
            header=[self.names[place] for place in places],
            columns=[self.columns[place] for place in places],
            lengths=np.searchsorted(places, np.arange(len(self.columns) + 1)).take(self.lengths),
            index=None,
        )

    def holding_only(self, texts: Iterable[str], start: int = 0) -> Array:
        """Marks the rows that hold nothing but these texts, from column `start` on."""
        if start < len(self.columns) and not self.columns[-1].among(texts).any():
            return np.zeros(len(self), bool)
        marks = np.ones(len(self), bool)
        rows = np.arange(len(self))
        for column in reversed(self.columns[start:]):
            if not len(rows):
                break
            marks[rows] = column.among(texts)[column.codes[rows]]
            rows = rows[marks[rows]]
        return marks

    def find(self, name: str, cure: str = "") -> int:
        return find_column(self.names, name, self.location, cure)

    def row_location(self, row: int) -> str:
        """Where a row is, for a message: by its name if it has one."""
        name = "" if self.labels is None else self.labels[row]
        return f"{self.location}, row {quoted(name) if name else self.lines[row]}"

    def wrong_cell(self, place: int, values: Array, problem: str) -> InputError:
        """The error for the first cell of a column that holds one of the marked values."""
        column = self.columns[place]
        row = column.first_row(values)
        return InputError(
            f"{self.row_location(row)}, column {quoted(self.names[place])}: {quoted(column[row])} {problem}"
        )


def find_column(names: Sequence[str], name: str, location: str, cure: str = "", what: str = "column") -> int:
    """The place of the column, or sheet, that an option gives by name, or else by position from 1."""
    if name in names:
        return names.index(name)
    if name in (positions := numbered(len(names))):
        return positions.index(name)
    raise unknown(what, name, filter(None, names), location, cure)

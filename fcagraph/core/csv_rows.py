"""Rows of results as CSV that is safe to open in a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def write_csv(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], stream: TextIO) -> None:
    """Write a header and the rows. A list or map becomes JSON, and None an empty cell."""
    write_rows([map(guarded, columns)], stream)
    write_rows(([_cell(row.get(column)) for column in columns] for row in rows), stream)


def write_rows(rows: Iterable[Iterable[Any]], stream: TextIO) -> None:
    """Write cells as they are, with line feeds between the rows."""
    # The csv module quotes only those line ends that are in its terminator, so it is given both.
    csv.writer(_LineFeeds(stream), lineterminator="\r\n").writerows(rows)


def guarded(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would run it as a formula.

    >>> guarded("=1+1"), guarded("a=1"), guarded("-5")
    ("'=1+1", 'a=1', '-5')
    """
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    """The inverse of `guarded`."""
    return text[1:] if text.startswith("'") and guarded(text[1:]) == text else text


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict | bool):
        return as_json(value)
    return value if value is None or isinstance(value, int | float) else guarded(str(value))


class _LineFeeds:
    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, line: str) -> None:
        self.stream.write(line[:-2] + "\n")

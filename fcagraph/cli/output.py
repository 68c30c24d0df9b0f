"""Standard output: results as a table, JSON or CSV."""

import io
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from fcagraph.cli.summaries import summary_lines
from fcagraph.cli.terminal import as_json, hush, visible
from fcagraph.core.text import in_list

if TYPE_CHECKING:
    from fcagraph.store.stored import StoredGraph

Row = Mapping[str, Any]

TABLE_ROWS = 100
_LISTED = 40
_PIPE_WIDTH = 120


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def print_rows(
    rows: Iterable[Row], format: Format, columns: Sequence[str] | None = None, *, count: int | None = None
) -> None:
    """JSON and CSV are always whole, and are written row by row. Rows that are no sequence come with their `count`."""
    hush()
    if isinstance(rows, Sequence):
        columns, count = (
            columns or getattr(rows, "columns", None) or list(rows[0] if rows else ()),
            getattr(rows, "total", len(rows)),
        )
    assert columns is not None
    if format == Format.JSON:
        _print_json_list(rows)
    elif format == Format.CSV:
        from fcagraph.core.csv_rows import write_csv

        write_csv(rows, columns, _Visible() if sys.stdout.isatty() else sys.stdout)
    else:
        print_table(columns, [[row.get(column) for column in columns] for row in islice(rows, TABLE_ROWS)])
        if count and count > TABLE_ROWS:
            print(f"The first {TABLE_ROWS} of {count:,} rows. For all, add --format csv or --format json.")
        elif count == 0:
            print("No rows.")


def print_table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    hush()
    table = Table(box=None, pad_edge=False, header_style="bold")
    for i, column in enumerate(columns):
        numeric = bool(rows) and all(type(row[i]) in (int, float, type(None)) for row in rows)
        table.add_column(
            Text(visible(column)), justify="right" if numeric else "left", overflow="fold", no_wrap=numeric
        )
    for row in rows:
        table.add_row(*(Text(visible(_cell(value))) for value in row))
    console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH)
    with console.capture() as captured:
        console.print(table)
    print(re.sub(" +$", "", captured.get(), flags=re.MULTILINE), end="")


def print_written(stored: "StoredGraph", format: Format) -> None:
    """What a write prints: the summary, with what it has changed."""
    print_summary(stored.summary() | {"changes": stored.changes}, format, history=False)


def print_summary(summary: Row, format: Format, *, history: bool = True) -> None:
    """What `mine` and `show` print."""
    hush()
    if format == Format.JSON:
        print(as_json(summary))
    elif format == Format.CSV:
        print_rows([summary], format)
    else:
        for key, text in summary_lines(summary, history):
            print(f"{key:10}{visible(text)}")
        if summary["layers"]:
            print()
            print_rows([{"layer": k, "concepts": count} for k, count in enumerate(summary["layers"])], format)


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        value = [_Entry(key, member) for key, member in value.items()]
    if isinstance(value, list | tuple):
        more = [f"… and {len(value) - _LISTED:,} more"] if len(value) > _LISTED else []
        members = list(map(_member, value[:_LISTED]))
        return ", ".join(members + more) if value else "∅"
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


class _Entry(NamedTuple):
    key: str
    value: Any


def _member(value: Any) -> str:
    if isinstance(value, _Entry):
        return f"{in_list(value.key)}: {_cell(value.value)}"
    if isinstance(value, list | dict):
        return f"({_cell(value)})"
    return in_list(value) if isinstance(value, str) else _cell(value)


def _print_json_list(rows: Iterable[Row]) -> None:
    write, separator = sys.stdout.write, "\n"
    write("[")
    for row in rows:
        write(separator + as_json(row))
        separator = ",\n"
    write("]\n" if separator == "\n" else "\n]\n")


class _Visible(io.StringIO):
    def write(self, line: str) -> int:
        return sys.stdout.write(visible(line.removesuffix("\n")) + "\n")

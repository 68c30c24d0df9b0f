"""Standard output: results as a table, JSON or CSV."""

import io
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import islice
from typing import Any

from fcagraph.cli.terminal import CONTROLS, hush, visible

Row = Mapping[str, Any]

TABLE_ROWS = 100
_LISTED = 40
_PIPE_WIDTH = 120
_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def print_rows(rows: Sequence[Row], format: Format, columns: Sequence[str] | None = None) -> None:
    """JSON and CSV are always whole, and are written row by row."""
    hush()
    columns = columns or getattr(rows, "columns", None) or list(rows[0] if rows else ())
    if format == Format.JSON:
        _print_json_list(rows)
    elif format == Format.CSV:
        from fcagraph.core.csv_rows import write_csv

        write_csv(rows, columns, _Visible() if sys.stdout.isatty() else sys.stdout)
    else:
        print_table(columns, [[row.get(column) for column in columns] for row in islice(rows, TABLE_ROWS)])
        if len(rows) > TABLE_ROWS:
            print(f"The first {TABLE_ROWS} of {len(rows):,} rows. For all, add --format csv or --format json.")
        elif not rows:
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


def print_summary(summary: Row, format: Format) -> None:
    """What `load`, `mine` and `show` print."""
    from fcagraph.store.stored import constraints_of

    hush()
    if format == Format.JSON:
        print(_json(summary))
        return
    if format == Format.CSV:
        print_rows([summary], format)
        return
    lines = {"name": summary.get("name"), "table": _counts(summary, "objects", "attributes", "crosses")}
    lines["kind"] = " ".join([summary["kind"], *constraints_of(summary)])
    lines["lattice"] = _counts(summary, "concepts", "covers") or "not mined"
    lines["topology"] = _counts(summary, "edges")
    lines["reducts"] = f"{'' if summary['all_reducts'] else 'the first '}{summary['reducts']:,}"
    if summary["decisions"]:
        lines["decisions"] = f"{_cell(summary['decisions'])} ({'' if summary['consistent'] else 'in'}consistent)"
    lines["basis"] = _counts(summary, "implications")
    for key, text in lines.items():
        if text:
            print(f"{key:10}{visible(text)}")
    if summary["layers"]:
        print()
        print_rows([{"layer": k, "concepts": count} for k, count in enumerate(summary["layers"])], format)


def _counts(summary: Row, *keys: str) -> str:
    one = {"crosses": "cross"}
    counts = [(summary[key], key) for key in keys if summary.get(key) is not None]
    return ", ".join(f"{count:,} {key if count != 1 else one.get(key, key[:-1])}" for count, key in counts)


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key}: {_cell(member)}" for key, member in value.items()]
    if isinstance(value, list | tuple):
        more = [f"… and {len(value) - _LISTED:,} more"] if len(value) > _LISTED else []
        members = [
            f"({_cell(member)})" if isinstance(member, list | dict) else _cell(member) for member in value[:_LISTED]
        ]
        return ", ".join(members + more) if value else "∅"
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _json(value: Any) -> str:
    text = _encode(value)
    return text if text.isprintable() else CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def _print_json_list(rows: Iterable[Row]) -> None:
    write, separator = sys.stdout.write, "\n"
    write("[")
    for row in rows:
        write(separator + _json(row))
        separator = ",\n"
    write("]\n" if separator == "\n" else "\n]\n")


class _Visible(io.StringIO):
    def write(self, line: str) -> int:
        return sys.stdout.write(visible(line.removesuffix("\n")) + "\n")

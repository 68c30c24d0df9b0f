"""Markdown's tables: cells between bars, and a line of dashes below the header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from fcagraph.core.csv_rows import guarded
from fcagraph.core.errors import InputError
from fcagraph.core.notes import warn
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.tables.grid import Record
from fcagraph.formats.tables.sheet import Sheet
from fcagraph.model import cross_table
from fcagraph.model.context import Context

_DASHES = r"^(?=[^\n]*\|)[ |]*+:?-++:?(?: *+\| *+:?-++:?)*+[ |]*+$"
OPENING = re.compile(rb"(?ms)[^|\x22]*+(?=\|).*?\|[^\n]*+\n(?=[^\n]*(?:--|:))" + _DASHES.encode())

_BAR = re.compile(r"(\\.)|\|")
_STRESSED = re.compile(r"(\*\*|`)(.+)\1")
_MARKUP = re.compile(r"[\\|*_`<>\[\]&~$]")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|<br ?/?>")


@dataclass(frozen=True)
class MarkdownSheet(Sheet):
    rows: Sequence[Record]

    def records(self) -> Iterator[Record]:
        return iter(self.rows)


def sheet(file: InputFile) -> Sheet:
    """The first table of the text."""
    lines = file.utf8.decode().split("\n")
    rules = [at for at, line in enumerate(lines) if at and "|" in lines[at - 1] and re.match(_DASHES, line)]
    if not rules:
        raise InputError(f"{file.location} holds no Markdown table. Put a line such as |---|---| below the header.")
    body = list(takewhile(lambda line: "|" in line, lines[rules[0] + 1 :]))
    if rules[-1] > rules[0] + len(body):
        warn(f"{file.location} holds several tables. The first is read.")
    rows = [(rules[0], lines[rules[0] - 1]), *enumerate(body, rules[0] + 2)]
    return MarkdownSheet(file.location, [(number, _cells(line)) for number, line in rows])


def write(context: Context, path: Path) -> None:
    """A cross table of × and blanks, or of degrees."""
    width = len(context.attributes)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(_line(["object", *map(_escaped, context.attributes)]) + _line(["---", *[":-:"] * width]))
        for name, row in cross_table.text_rows(context, cross_table.CROSS, ""):
            marks = row if name.strip("-") else [mark or "0" for mark in row]  # Dashes beside blanks are a rule.
            file.write(_line([_escaped(name), *marks]))


def _cells(line: str) -> list[str]:
    parts = _BAR.sub(lambda match: match[1] or "\0", line.strip()).removeprefix("\0").removesuffix("\0").split("\0")
    plain = (match[2] if (match := _STRESSED.fullmatch(part.strip())) else part for part in parts)
    return [_ESCAPE.sub(lambda match: match[1] or "\n", part) for part in plain]


def _escaped(name: str) -> str:
    # Reading takes a spreadsheet's guard off every name, so one that looks guarded gets another.
    return re.sub(r"\r\n?|\n", "<br>", _MARKUP.sub(r"\\\g<0>", guarded(name) if name.startswith("'") else name))


def _line(texts: Sequence[str]) -> str:
    return f"| {' | '.join(texts)} |\n"

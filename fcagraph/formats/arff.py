"""Weka's ARFF, and KEEL's variant of it: `@attribute` lines that name and type the columns, then `@data`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from fcagraph.core.errors import InputError
from fcagraph.core.text import counted, quoted
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.scaling.choices import ScaleChoice
from fcagraph.formats.tables.grid import Grid, Record

OPENING = re.compile(rb"(?:\s*%[^\n]*\n)*+\s*@relation\s", re.IGNORECASE)

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_CELL = re.compile(rf"(?:^|[,\t])[ \t]*((?:[0-9]+ +)?(?:{_QUOTED})|[^,\t]*)")
_WEIGHT = re.compile(r",\s*\{[0-9.]+\}$")


def grid(file: InputFile) -> Grid:
    stripped = enumerate(map(str.strip, file.utf8.decode().split("\n")), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    names: list[str] = []
    zeros: list[str] = []
    declared: dict[str, ScaleChoice] = {}
    for number, line in lines:
        if line.lower().startswith("@data"):
            return replace(
                Grid.of_records(file.location, names, _records(file.location, lines, zeros)), declared=declared
            )
        if attribute := _ATTRIBUTE.fullmatch(line):
            name, kind = _unquoted(attribute[1]), attribute[2]
            if kind.lower().startswith("relational"):
                raise InputError(
                    f"{file.location}, line {number}: {quoted(name)} holds whole tables. Flatten it in Weka."
                )
            if classes := kind.startswith("{"):
                declared[name] = ScaleChoice("nominal")
            names.append(name)
            zeros.append(_unquoted(_cells(kind[1:].partition("}")[0])[0]) if classes else "0")
    raise InputError(f"{file.location} has no @data line. An ARFF file has its rows after one.")


def _records(location: str, lines: Iterable[tuple[int, str]], zeros: Sequence[str]) -> Iterator[Record]:
    """The rows. A sparse one, `{0 a, 3 b}`, leaves out each column's zero: 0, or its first class."""
    for number, weighted in lines:
        line = _WEIGHT.sub("", weighted) if weighted.endswith("}") else weighted
        if line.startswith("{") and line.endswith("}"):
            row = list(zeros)
            for entry in filter(None, _cells(line[1:-1])):
                column, _, text = entry.partition(" ")
                if not column.isdecimal() or len(column) > 18 or int(column) >= len(row):
                    raise InputError(
                        f"{location}, line {number}: {quoted(entry)} is in no declared column. Correct it."
                    )
                row[int(column)] = text
        elif len(row := _cells(line)) != len(zeros):
            raise InputError(
                f"{location}, line {number} has {counted(len(row), 'cell')} for {counted(len(zeros), 'column')}. "
                "Give the row a cell for every column."
            )
        yield number, list(map(_unquoted, row))


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in _CELL.findall(line)]


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] in "'\"":
        return re.sub(r"\\(.)", r"\1", cell[1:-1])
    return "?" if cell == "<null>" else cell

"""Whether a table's first row is its header, and the further header rows that surveys and Orange write."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fcagraph.core.notes import warn
from fcagraph.core.text import counted
from fcagraph.formats.scaling.choices import ScaleChoice
from fcagraph.formats.tables import cells
from fcagraph.formats.tables.columns import CellColumn
from fcagraph.formats.tables.grid import Grid
from fcagraph.formats.tables.headings import CORNERS, NAME_HEADINGS
from fcagraph.formats.tables.outline import SURVEY_MONKEY

_QUALTRICS_LABELS = {"StartDate": "Start Date", "ResponseId": "Response ID", "V1": "ResponseID"}
_ORANGE_TYPES = {"d", "discrete", "c", "continuous", "s", "string", "text", "t", "time", "basket"}
_ORANGE_FLAGS = re.compile(r"(?:(?:c|class|m|meta|i|ignore|w|weight|\w+=\S*)(?: +|$))*")
_WHOLE_ANSWER = ("", "Response", "Open-Ended Response")


def with_one_header(grid: Grid) -> Grid:
    """The grid less the rows of labels, types or flags below its header."""
    if grid.header is None or not len(grid) or not grid.columns:
        return grid
    top = [grid.row(row) for row in range(min(len(grid), 4))]
    filled = [row for row, texts in enumerate(top) if any(texts)] or [0]
    if marked := [row for row in filled[:2] if any(text.startswith('{"ImportId"') for text in top[row])]:
        return _without_top(grid, marked[-1] + 1, "Qualtrics")
    second, count = top[filled[0]], filled[0] + 1
    if _QUALTRICS_LABELS.items() & zip(grid.names, second, strict=True):
        return _without_top(grid, count, "Qualtrics")
    if SURVEY_MONKEY.fullmatch(grid.names[0]) and not second[0] and any(second):
        return _with_choices(_without_top(grid, count, "SurveyMonkey"), second)
    # The row of flags may be blank.
    at = next((row for row in filled[1:2] if _is_orange(second, top[row])), count)
    if at < len(top) and _is_orange(second, third := top[at]):
        declared = {
            name: ScaleChoice("nominal")
            for name, kind in zip(grid.names, second, strict=True)
            if kind in ("d", "discrete") or " " in kind
        }
        ignored = [name for name, flags in zip(grid.names, third, strict=True) if {"i", "ignore"} & set(flags.split())]
        return replace(
            _without_top(grid, at + 1, "Orange"), declared=declared | dict.fromkeys(ignored, ScaleChoice("skip"))
        )
    return grid


def header_is_doubtful(grid: Grid) -> bool:
    """Whether the header is more likely the first object: its cells recur below, or look like those below."""
    names, columns = grid.names, grid.columns
    if len(names) < 2 or names[0].lower() in CORNERS or (len(names) > 3 and _counts_up(names[-3:])):
        return False
    words = [(name, column) for name, column in zip(names, columns, strict=True) if not cells.is_mark(name)]
    # A form's checkbox repeats its header, and holds nothing else.
    recurs = any(name in column.sample and len({"", *column.sample}) > 2 for name, column in words)
    if recurs and names[0].lower() not in NAME_HEADINGS:
        return True
    marks = {text for column in columns[1:] for text in column.sample[:9] if cells.is_mark(text)}
    fitting = [
        name in marks or (name in column.sample and len({"", *column.sample}) > 2) or _looks_like(name, column)
        for name, column in zip(names[1:], columns[1:], strict=True)
        if name
    ]
    row = names if cells.is_mark(names[0]) else names[1:]
    repeats_marks = all(map(cells.is_mark, row)) and len(set(row) - {""}) < len(row) and any(row)
    is_dated = "9" in shape(names[0]) and not names[0].isdecimal() and _looks_like(names[0], columns[0])
    return repeats_marks or is_dated or (sum(fitting) > 1 and 2 * sum(fitting) > len(fitting))


def shape(text: str) -> str:
    """The text with every number as a 9: `u17` and `u4` have one shape."""
    return re.sub(r"[0-9]+", "9", text)


def _looks_like(name: str, column: CellColumn) -> bool:
    """Whether a cell is a measurement, date or time, above others."""
    if name.isdecimal() or not any(map(str.isdigit, name)):
        return False
    if not np.isnan(cells.number(name)):
        return any(not np.isnan(cells.number(text)) for text in column.sample[:9])
    return not re.search(r"[^\W\dTZ]", name) and shape(name) in map(shape, column.sample[:9])


def _counts_up(names: Sequence[str]) -> bool:
    return all(name.isdecimal() and len(name) < 19 for name in names) and (np.diff(list(map(int, names))) == 1).all()


def _without_top(grid: Grid, count: int, program: str) -> Grid:
    warn(f"{grid.location}: {counted(count, 'row')} below the first read as the rest of {program}'s header.")
    return grid.without_rows(np.arange(count))


def _is_orange(types: Sequence[str], flags: Sequence[str]) -> bool:
    """Whether two rows are the columns' types or lists of values, and their flags."""
    known = sum(kind in _ORANGE_TYPES for kind in types)
    if 2 * known > len(types) and not {"class", "meta", "ignore"}.isdisjoint(flags):
        return True  # Whatever a column that was added later holds there.
    if not all(map(_ORANGE_FLAGS.fullmatch, flags)) or all(len(flag) == 1 for flag in flags):
        return False
    fitting = all(kind in _ORANGE_TYPES or " " in kind or not kind for kind in types)
    return fitting and (known > 1 or "class" in flags)


def _with_choices(grid: Grid, choices: Sequence[str]) -> Grid:
    """Name SurveyMonkey's columns by question and choice. A checkbox, which holds its own label, becomes marks."""
    names, columns, question = [], [], ""
    for name, choice, column in zip(grid.names, choices, grid.columns, strict=True):
        question = name or question
        if choice in _WHOLE_ANSWER:
            names.append(name)
        elif set(column.sample) <= {"", choice} and "specify" not in choice:
            names.append(f"{question}={choice}")
            column = CellColumn(column.codes, ["x" if text else "" for text in column.texts])
        else:
            names.append(f"{question}: {choice}")
        columns.append(column)
    return replace(grid, header=names, columns=columns)

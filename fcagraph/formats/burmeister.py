"""Burmeister's `.cxt`: B, a title, the numbers of objects and attributes, their names, and rows of X and dots."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fcagraph.core.errors import InputError
from fcagraph.core.notes import warn
from fcagraph.core.sets import Sets
from fcagraph.core.text import counted, quoted
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.limits import check_cells
from fcagraph.formats.names import kept_apart
from fcagraph.formats.tables.cells import trimmed
from fcagraph.model import cross_table
from fcagraph.model.context import Context

OPENING = re.compile(rb"\s*B[ \t]*\n(?:[^\n]*\n)?\s*[0-9]+[ \t]*\n\s*[0-9]+[ \t]*(?:\n|$)")

_HEAD = re.compile(
    r"\s*B[ \t]*\n(?:[^\n]*\n(?=[0-9 \t]+\n[0-9 \t]+\n[ \t]*\n)|[^\n]*[^0-9\s][^\n]*\n)?"
    r"\s*([0-9]{1,18})[ \t]*\n\s*([0-9]{1,18})[ \t]*(?:\n[ \t]*(?=\n))?\n"
)


def read(file: InputFile) -> Context:
    text = file.utf8.decode() + "\n"
    if not (head := _HEAD.match(text)):
        raise InputError(
            f"{file.location} is {'not a Burmeister context' if text.strip() else 'empty'}. It should open with lines "
            "for B, a title or a blank, the number of objects and the number of attributes."
        )
    height, width = int(head[1]), int(head[2])
    check_cells(file.location, height, width, 0)
    if spaced := _with_spaces_for_no(text[head.end() : -1], height, width):
        return from_lines(file.location, spaced[:height], spaced[height : height + width], spaced[height + width :])
    lines = [line for line in map(trimmed, text[head.end() :].split("\n")) if line]
    if len(lines) != (wanted := height + width + (height if width else 0)):
        lines = _with_blank_names(text[head.end() :], wanted) or lines
    if len(lines) != wanted:
        raise InputError(
            f"{file.location} declares {counted(height, 'object')} and {counted(width, 'attribute')}, which take "
            f"{wanted:,} lines of names and rows, but has {len(lines):,}. Correct the numbers, or copy the file again."
        )
    rows = [row.replace(" ", "").replace("\t", "") for row in lines[height + width :]] if width else [""] * height
    return from_lines(file.location, lines[:height], lines[height : height + width], rows)


def from_lines(location: str, objects: Sequence[str], attributes: Sequence[str], rows: Sequence[str]) -> Context:
    """A context from rows with one character for each cell."""
    for name, row in zip(objects, rows, strict=True):
        if len(row) != len(attributes):
            raise InputError(
                f"{location}, row {quoted(name)}: {quoted(row)} has {counted(len(row), 'cell')} for "
                f"{counted(len(attributes), 'attribute')}. Give the row one mark for each."
            )
    marks = "".join(rows).replace("×", "X").encode("ascii", "replace")
    if stray := marks.translate(None, b"Xx1.0-"):
        at, column = divmod(marks.index(stray[0]), len(attributes))
        raise InputError(
            f"{location}, row {quoted(objects[at])}, column {quoted(attributes[column])}: {quoted(rows[at][column])} "
            "is not a mark. Write X or 1 for yes, and a dot or 0 for no."
        )
    matrix = np.frombuffer(marks, np.uint8).reshape(len(objects), len(attributes)) > ord("0")
    return Context(kept_apart(objects, "object"), kept_apart(attributes, "attribute"), Sets.from_matrix(matrix))


def write(context: Context, path: Path) -> None:
    height, width = len(context.objects), len(context.attributes)
    names = [*_on_one_line(context.objects, "object"), *_on_one_line(context.attributes, "attribute")]
    with path.open("wb") as file:
        file.write("".join(f"{line}\n" for line in ["B", "", height, width, "", *names]).encode(errors="replace"))
        for span in cross_table.row_spans(context):
            rows = context.rows.span(*span)
            block = np.full((len(rows), width + 1), ord("."), np.uint8)
            block[rows.owners, rows.members] = ord("X")
            block[:, -1] = ord("\n")
            file.write(block.tobytes())


def _with_spaces_for_no(text: str, height: int, width: int) -> list[str] | None:
    """The names and the rows, with dots, if the rows hold nothing but crosses and spaces in their columns' places."""
    lines = text.lstrip("\n").removesuffix("\n").split("\n")
    names, rest = lines[: height + width], "\n".join(lines[height + width :])
    if " " not in rest or rest.strip("Xx \n"):
        return None
    rows = [row.rstrip() for row in lines[height + width :]]
    if len(rows) < height or any(rows[height:]) or max(map(len, rows)) > width:
        return None
    return [*map(trimmed, names), *(row.ljust(width).replace(" ", ".") for row in rows[:height])]


def _with_blank_names(text: str, wanted: int) -> list[str] | None:
    """The lines with the blank ones too, if only then they are as many as declared."""
    lines = [trimmed(line) for line in text.rstrip().split("\n")]
    return lines if len(lines) == wanted else None


def _on_one_line(names: Sequence[str], what: str) -> Sequence[str]:
    lines = [" ".join(name.splitlines()) for name in names]
    if lines != list(names):
        warn(f"A .cxt file has one line for each name: line breaks in {what} names became spaces.")
    return kept_apart(lines, what)

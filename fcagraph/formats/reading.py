"""Reading a context from a file."""

import csv
from collections.abc import Sequence
from typing import Any

import numpy as np

from fcagraph.context import Context
from fcagraph.files import StrPath
from fcagraph.formats.source import Source


def read_context(path: StrPath, *, encoding: str | None = None, scale: str | Sequence[str] = (), **_: Any) -> Context:
    source = Source.open(path, encoding)
    lines = source.lines
    if source.suffix == ".dat":
        return Context.from_dict({number: line.split() for number, line in enumerate(lines, 1)})
    if source.suffix in (".cxt", ".ctx"):
        height, width = int(lines[2]), int(lines[3])
        names, rows = lines[5 : 5 + height + width], lines[5 + height + width :][:height]
        marks = np.array([[cell in "Xx" for cell in row.strip()] for row in rows], bool).reshape(height, width)
        return Context.from_array(marks, names[:height], names[height:])
    header, *body = csv.reader(lines)
    cells = [[float(cell.lower().replace("x", "1") or 0) for cell in row[1:]] for row in body]
    return Context.from_array(np.reshape(cells, (len(body), len(header) - 1)), [row[0] for row in body], header[1:])

"""One row for each cross: an object, an attribute and, if wanted, a degree."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError
from fcagraph.core.notes import warn
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.core.text import counted, listed, quoted
from fcagraph.formats import cells
from fcagraph.formats.columns import Column, Numbering
from fcagraph.formats.objects import is_naming
from fcagraph.formats.table import Table
from fcagraph.model.context import Context
from fcagraph.model.reading import Reading

_HEADINGS = re.compile(
    r"(?i)(?:attribute|attr|item|product|tag|feature|property|trait|term|keyword|category|value|target"
    r"|user|customer|order|transaction|basket|document|entity|source)s?|对象|属性"
)


def read(table: Table, may_have_header: bool, before: Sequence[str]) -> Context:
    """The context of a table whose first row is still among its rows."""
    table = table.with_columns([place for place, column in enumerate(table.columns) if not column.blanks.all()])
    table = _without_titles(table.with_rows(~table.rows_of_only([""])), may_have_header)
    if len(table.columns) not in (2, 3):
        raise InputError(
            f"{table.place} has {counted(len(table.columns), 'column')}. With --layout pairs, give an object, "
            "an attribute and, if you wish, a degree."
        )
    table = replace(table, header=["object", "attribute", "degree"][: len(table.columns)])
    if table.columns[0].blanks.any():
        raise table.wrong_cell(0, table.columns[0].blanks, "is no name. Name the object in every row.")
    (objects, owners), (attributes, members) = _numbered(table.columns[0]), _numbered(table.columns[1])
    rows, degrees = _rows(table, owners, members, len(objects))
    return Context(objects, attributes, rows, degrees, reading=Reading(layout="pairs"))


def _numbered(column: Column) -> tuple[tuple[str, ...], Array]:
    """The distinct names, and each row's number among them; -1 for a blank."""
    names = Numbering()
    numbers = np.array([names[text] if text else -1 for text in column.texts], np.int64)
    return tuple(names), numbers[column.codes]


def _rows(table: Table, owners: Array, members: Array, height: int) -> tuple[Sets, Array]:
    rows = np.flatnonzero(members >= 0)
    pairs = owners[rows] << 32 | members[rows]
    order = np.argsort(pairs, kind="stable")
    rows, pairs = rows[order], pairs[order]
    degrees, repeated = _degrees(table)[rows], np.diff(pairs, prepend=-1) == 0
    if (clash := np.flatnonzero(repeated & (np.diff(degrees, prepend=0) != 0))).size:
        earlier, row = rows[clash[0] - 1 : clash[0] + 1]
        raise InputError(
            f"{table.row_place(row)}: {listed(table.row(row)[:2])} has another degree in row {table.lines[earlier]}. "
            "Keep one of the two."
        )
    kept = ~repeated & (degrees > 0)
    offsets = offsets_of(np.bincount(pairs[kept] >> 32, minlength=height))
    return Sets(offsets, pairs[kept].astype(np.int32)), degrees[kept]


def _degrees(table: Table) -> Array:
    if len(table.columns) == 2:
        return np.ones(len(table))
    column = table.columns[2]
    degrees = column.degrees(table.decimal or ".")
    if (wrong := np.isnan(degrees)).any():
        raise table.wrong_cell(2, wrong, "is neither a mark nor a degree. Give a number from 0 to 1, or leave it out.")
    # Beside numbers a blank is a degree left out, and so 1. Beside marks such as x it is a no.
    if np.isnan(column.numbers(table.decimal or ".")[~column.blanks]).any():
        return degrees[column.codes]
    return np.where(column.blanks, 1.0, degrees)[column.codes]


def _without_titles(table: Table, may_have_header: bool) -> Table:
    """The table less its header, if it has one, and the rows of one cell above that."""
    if not may_have_header or len(table.columns) < 2:
        return table
    row = int(np.argmin(table.rows_of_only([""], 1)))
    if not _is_header(table, row):
        return table
    warn(f"{table.place}: {listed(table.row(row))} is read as the header. If it is a pair, add --no-header.")
    return table.with_rows(np.arange(len(table)) > row)


def _is_header(table: Table, row: int) -> bool:
    first = table.row(row)
    (_, owners), (_, members) = _numbered(table.columns[0]), _numbered(table.columns[1])
    single = (np.bincount(owners + 1)[owners + 1] == 1) & (np.bincount(members + 1)[members + 1] == 1)
    if not single[row] and (owners == owners[row]).sum() > 1:
        return False
    if any(text and (is_naming(text) or _HEADINGS.fullmatch(text)) for text in first[:2]):
        return True
    if len(first) > 2 and first[2]:
        return bool(np.isnan([cells.degree(first[2]), cells.number(first[2])]).all())
    below = [set(column.sample) - {text} for column, text in zip(table.columns[:2], first, strict=False)]
    if any(
        len(rest) > 1 and all(map(str.isdecimal, rest)) and not text.isdecimal()
        for rest, text in zip(below, first, strict=False)
    ):
        return True
    if single[row] and single.sum() == 1 and len(table) > 4 and not any(map(str.isdecimal, first)):
        raise InputError(
            f"{table.row_place(row)}: {quoted(first[0])} and {quoted(first[1])} occur nowhere else, as a header's "
            'names would. If they are a pair, add --no-header; if not, write the header as "object,attribute".'
        )
    return False

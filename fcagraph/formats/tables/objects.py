"""Which column of a table names the objects."""

import re
from collections.abc import Collection

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.formats.tables import cells
from fcagraph.formats.tables.columns import SAMPLE, CellColumn
from fcagraph.formats.tables.grid import Grid
from fcagraph.formats.tables.headings import CORNERS, NAME_HEADINGS, UNNAMED, is_naming


def has_row_counter(grid: Grid) -> bool:
    """Whether the first column is the unnamed row counter that pandas and R write."""
    return bool(len(grid) and UNNAMED.fullmatch(grid.names[0]) and _counts_rows(grid.columns[0]))


def holds_names(header: str, column: CellColumn, scaled: bool) -> bool:
    """Whether a column is names, and not marks, repeated values or measurements."""
    if header.lower().rstrip("_") in CORNERS or not len(column):
        return True
    texts = [column.sample[code] if code < SAMPLE else "" for code in column.codes[:SAMPLE].tolist()]
    if _mostly_repeats(column):
        return False
    numbers = np.array([cells.number(text) for text in texts if text not in cells.MISSING])
    marks = [cells.degree(text) >= 0 for text in texts]
    if all(marks):
        letters = distinct_letters(column)
        is_mixed = not any(letters <= pair for pair in cells.LETTER_MARKS)
        return is_mixed or (header.lower() in NAME_HEADINGS and (bool(letters) or _counts_rows(column)))
    if is_naming(header) or _counts_rows(column):
        return True
    if 2 * sum(marks) > len(texts) and (len(set(texts)) < len(texts) or not np.isnan(numbers).all()):
        return not scaled and not np.isnan(numbers).any() and _are_identifiers(numbers, texts)
    if 2 * np.isnan(numbers).sum() >= len(numbers):
        return True
    numbers = numbers[~np.isnan(numbers)]
    if (numbers % 1).any() or (numbers < 0).any():
        return False
    # With scaling, whole numbers may as well be ages. Leading zeros mark a code, and so does length without a header.
    is_code = any(re.fullmatch(r"0[0-9]+", text) for text in texts) or (header.isdecimal() and numbers.min() >= 10_000)
    return not scaled or is_code


def distinct_letters(column: CellColumn) -> set[str]:
    """A column's cells in lower case, if each is another letter or digit. Otherwise none."""
    letters = {cells.folded(text) for text in column.sample if len(text) == 1 and text.isalnum()}
    return letters if len(letters) == len(column) else set()


def holds_distinct_words(column: CellColumn) -> bool:
    distinct = len(column.values) == len(column)
    return distinct and all(text not in cells.MISSING and cells.is_word(text) for text in column.sample)


def later_names(grid: Grid, scaled: Collection[str]) -> int | None:
    """A later column whose cells all differ, and that is headed as names or, unscaled, can be nothing else."""
    for place, (name, column) in enumerate(zip(grid.names, grid.columns, strict=True)):
        if place and len(column.values) == len(grid) > 1 and name not in scaled:
            headed = name.lower() in NAME_HEADINGS and holds_names(name, column, scaled=True)
            if headed or (not scaled and holds_distinct_words(column)):
                return place
    return None


def place_as_before(grid: Grid, known: Collection[str], numbered: bool) -> int | None:
    """The column of names in a table that continues one with the `known` columns, if it has one."""
    for place, (name, column) in enumerate(zip(grid.names, grid.columns, strict=True)):
        if name not in known or name in grid.names[place + 1 :]:
            marks = all(cells.degree(text) >= 0 for text in column.sample)
            signs = (not numbered, not place, not marks)
            if grid.header is None or sum(signs) >= 2 or holds_names(name, column, scaled=False):
                return place
    return None


def _mostly_repeats(column: CellColumn) -> bool:
    distinct = len(set(column.texts)) if len(column.values) <= SAMPLE else len(column.values)
    return len(column) > 2 and 2 * distinct <= len(column)


def _are_identifiers(numbers: Array, texts: list[str]) -> bool:
    return len(set(numbers.tolist())) == len(texts) and not (numbers % 1).any()


def _counts_rows(column: CellColumn) -> bool:
    """Whether the cells are whole numbers that go up by one."""
    numbers = np.array([cells.number(text) for text in column.sample])
    return len(column.values) == len(column) and not (numbers % 1 != 0).any() and bool((np.diff(numbers) == 1).all())

"""Why a grid is no cross table, and the options under which it would be read."""

from collections.abc import Mapping, Sequence

import numpy as np

from fcagraph.core.errors import InputError
from fcagraph.core.keywords import option, worded
from fcagraph.core.text import listed, quoted
from fcagraph.formats.tables import cells
from fcagraph.formats.tables.columns import CellColumn
from fcagraph.formats.tables.grid import Grid
from fcagraph.formats.tables.header_rows import header_is_doubtful
from fcagraph.formats.tables.headings import is_heading, likely_pair
from fcagraph.formats.tables.lists import holds_lists
from fcagraph.formats.tables.objects import distinct_letters, holds_distinct_words
from fcagraph.formats.tables.outline import blank_means_no
from fcagraph.model.context import numbered
from fcagraph.model.reading import NO_NAMES

_FEW = 3


def together(*options: str) -> str:
    """Several options, as they are typed one after another."""
    return worded(shell=" ", python=", ").join(options)


def pair_options(headings: Sequence[str], columns: Sequence[CellColumn]) -> dict[str, str]:
    """The values of `objects` and `attributes` that most likely suit a long table."""
    worded = [any(cells.is_word(text) and not text[0].isdigit() for text in column.sample[:9]) for column in columns]
    objects, attributes = likely_pair(headings, worded)
    return {"objects": headings[objects], "attributes": headings[attributes]}


def pair_cure(chosen: Mapping[str, str], *others: str) -> str:
    """A sentence that suggests these columns of objects and attributes."""
    options = together(*others, *(option(role, name) for role, name in chosen.items()))
    return (
        f"If each row is an object in column {quoted(chosen['objects'])} and one of its attributes in column "
        f"{quoted(chosen['attributes'])}, add {options}."
    )


def check_not_baskets(grid: Grid, scaled: bool) -> None:
    """Refuse rows of words that end where they like. With a scale, only if that is not the odd slip."""
    filled = grid.lengths[grid.lengths > 0]
    odd = np.count_nonzero(filled != len(grid.header or grid.columns))
    if not odd or (np.ptp(filled) == 0 and len(filled) > 1):
        return
    texts = {text for column in grid.columns[1:] for text in column.sample[:20]} - {""}
    if 2 * sum(cells.degree(text) >= 0 for text in texts) >= len(texts):
        return
    if 3 * odd > len(filled) and not _has_inner_blanks(grid) and (not scaled or odd > 1):
        raise InputError(
            f"{grid.location} has rows of {filled.min()} to {max(filled.max(), len(grid.header or ()))} cells. If each "
            f"lists an object's items, add {option('layout', 'transactions')}. "
            "If not, give each a cell for every column."
        )


def check_header(grid: Grid, scaled: bool) -> None:
    if header_is_doubtful(grid):
        layouts = "" if scaled else _other_layouts(grid, numbered(len(grid.columns)))
        values = any(np.isnan(cells.degree(text)) for column in grid.columns[1:] for text in column.sample[:9])
        scale = [option("scale", "auto")] if values and not scaled else []
        raise InputError(
            f"{grid.location}: the first row ({listed(grid.names, 4)}) looks like an object, not a header. If it is "
            f"one, add {together(option('header', False), *scale)}. If it is the header, add "
            f"{together(option('header', True), *scale)}."
            f"{layouts}"
        )


def check_first_marks(grid: Grid) -> None:
    """Refuse a first column such as y, n in a table that has other marks: it could be marks or names."""
    first, *others = grid.columns
    if not (letters := distinct_letters(first)):
        return
    alike = set().union(*(pair for pair in cells.LETTER_MARKS if letters <= pair))
    marks = {cells.folded(text) for column in others for text in column.sample} - {""}
    if alike and marks and marks.isdisjoint(alike) and all(map(cells.is_mark, marks)):
        raise InputError(
            f"{grid.location}, column {quoted(grid.names[0])}: {listed(first.sample)} could be names or marks. For "
            f"names, add {option('objects', grid.names[0])}. For marks, add {option('objects', NO_NAMES)}."
        )


def check_rows(grid: Grid) -> None:
    """Refuse cells under no name, and rows that stop early unless a blank is how this table says no."""
    for place, (name, column) in enumerate(zip(grid.names, grid.columns, strict=True)):
        if not name:
            row = column.first_row(~column.blanks) if len(grid) else 0
            cell = f"{grid.row_location(row)}: {quoted(column[row])}" if len(grid) else f"{grid.location}: a column"
            side = f"after {quoted(grid.names[place - 1])}" if place else "at the left"
            raise InputError(f"{cell} is in a column without a name, {side}. Name the column, or remove the cell.")
    if (short := np.flatnonzero(grid.lengths < len(grid.columns))).size and not blank_means_no(grid):
        row = short[0]
        raise InputError(
            f"{grid.row_location(row)} stops before column {quoted(grid.names[grid.lengths[row]])}. "
            "Give the row a cell for every column."
        )


def check_ticks(grid: Grid, places: Sequence[int]) -> None:
    """Refuse ticks and crosses in the columns of marks: each is a yes alone, but together the crosses may mean no."""
    words = {cells.folded(text) for place in places for text in grid.columns[place].sample[:20]}
    if words & cells.TICKS and words & cells.CROSSES:
        for place in places:
            column = grid.columns[place]
            if (crosses := column.among(text for text in column.sample if cells.folded(text) in cells.CROSSES)).any():
                raise grid.wrong_cell(
                    place, crosses, "stands beside ticks. If it means no, replace it by 0; if yes, by a tick."
                )


def not_marks(grid: Grid, places: Sequence[int], continued: bool) -> InputError:
    """The error for unscaled columns that hold more than marks and degrees. Each cure covers all of them."""
    column = grid.columns[places[0]]
    wrong = np.isnan(column.degrees(grid.decimal or "."))
    numbers, text = ~np.isnan(column.numbers(grid.decimal or ".")), column[column.first_row(wrong)]
    is_slip = numbers.sum() >= 3 and (wrong & ~numbers & ~column.missing).sum() == 1 == column.counts[wrong].sum()
    if is_slip or text in cells.SPREADSHEET_ERRORS:
        cure = "Correct or empty the cell."
    elif continued:
        cure = "Correct it or, to treat it as a value, load the whole table again with a scale for this column."
    else:
        cure = _scales_cure(grid, places) + _other_layouts(grid, grid.names)
    return grid.wrong_cell(places[0], wrong, f"is neither a mark nor a degree. {cure}")


def _scales_cure(grid: Grid, places: Sequence[int]) -> str:
    decimal = grid.decimal or "."
    named = {grid.names[place]: grid.columns[place] for place in places}
    gaps = [name for name, column in named.items() if column.missing[np.isnan(column.degrees(decimal))].all()]
    lists = [name for name, column in named.items() if holds_lists(column)]
    values = [name for name in named if name not in gaps and name not in lists]
    if len(gaps) == len(named):
        chosen = [f"{name}=marks" for name in gaps] if len(gaps) <= _FEW else ["*=marks"]
        return f"If it is a missing value, which gives no attribute, add {option('scale', chosen)}."
    # Under auto, the columns of degrees would be cut into thresholds.
    graded = [column for name, column in zip(grid.names, grid.columns, strict=True) if name not in values]
    if any((column.degrees(decimal) % 1 > 0).any() for column in graded) and len(named) <= _FEW:
        chosen = [f"{name}=auto" for name in values] + [f"{name}=marks" for name in gaps]
    else:
        chosen = ["auto"] if values or gaps else []
    cure = f"To treat it as {'a list' if grid.names[places[0]] in lists else 'a value'}, add "
    cure += f"{option('scale', chosen + [f'{name}=split' for name in lists])}."
    if any(cells.degree(text) >= 0 for column in named.values() for text in column.sample if text):
        return cure
    (name, column), *others = named.items()
    if grid.labels is None and not others and len(grid.columns) > 1 and holds_distinct_words(column):
        return f"{cure} To name the objects by this column, add {option('objects', name)}."
    if len(named) <= _FEW and len(named) < len(grid.columns):
        return f"{cure} To leave out {listed(named)}, add {option('scale', [f'{name}=skip' for name in named])}."
    return cure


def _other_layouts(grid: Grid, headings: Sequence[str]) -> str:
    """The layout that the rows suggest, if any: pairs if names recur, and baskets if they are filled from the left."""
    columns, firsts = grid.columns, grid.names[:1]
    if grid.labels is not None:
        columns, headings, firsts = [grid.labels, *columns], [grid.labels_heading, *headings], []
    if len(columns) < 2 or all(cells.is_mark(text) for column in columns[1:] for text in column.sample[:9]):
        return ""
    if columns[-1].missing.any() and _share_words(columns[-2], columns[-1]) and not _has_inner_blanks(grid):
        return f" If each row lists an object's items, add {option('layout', 'transactions')}."
    firsts = [*columns[0].sample, *firsts]
    if len(columns[0].values) == len(grid) and len(set(firsts)) == len(firsts):
        return ""
    if len(columns) > 3 and not any(map(is_heading, grid.names)):
        return ""
    if len(columns) > 2:
        return f" {pair_cure(pair_options(headings, columns), option('layout', 'pairs'))}"
    return f" If each row is an object and one of its attributes, add {option('layout', 'pairs')}."


def _share_words(first: CellColumn, second: CellColumn) -> bool:
    return any(not cells.is_mark(text) for text in set(first.sample) & set(second.sample) - cells.MISSING)


def _has_inner_blanks(grid: Grid) -> bool:
    blank = np.zeros(len(grid), bool)
    for column in grid.columns:
        here = column.blanks[column.codes]
        if (blank & ~here).any():
            return True
        blank = here
    return False

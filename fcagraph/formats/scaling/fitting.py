"""Making a column's scale, from what was chosen for it and from its values."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError
from fcagraph.core.keywords import option
from fcagraph.core.notes import note, warn
from fcagraph.core.text import quoted
from fcagraph.formats.scaling.applying import column_numbers
from fcagraph.formats.scaling.choices import NUMERIC, ScaleChoice
from fcagraph.formats.tables import cells
from fcagraph.formats.tables.columns import CellColumn
from fcagraph.formats.tables.grid import Grid
from fcagraph.formats.tables.lists import holds_lists, list_separator
from fcagraph.model.scales import Scale, number_text, scale_details

AUTO_CUTS = 3
DEFAULT_COUNTS = {"ordinal": 10, "interordinal": 10, "bins": 4, "fuzzy": 1}


def fitted(grid: Grid, place: int, choice: ScaleChoice, named: bool, decision: bool = False) -> Scale:
    """The scale that a choice gives a column. Unless it has `named` the column, it leaves misfits to auto."""
    name, column = grid.names[place], grid.columns[place]
    scale: dict[str, Any] = {"column": name, "method": choice.method}
    declared = grid.declared.get(name)
    if choice.method == "auto":
        return _automatic(grid, place, decision)
    if choice.method.endswith("ordinal") and choice == ScaleChoice(choice.method) and declared:
        choice = choice._replace(order=declared.order)
    if order := list(choice.order):
        at_most = [f"{name}<={word}" for word in order[:-1]] if choice.method == "interordinal" else []
        return scale | {"order": order, "attributes": at_most + [f"{name}>={word}" for word in order[1:]]}
    if choice.method in NUMERIC:
        if named or _holds_numbers(grid, place):
            return scale | dict(_fitted_to_numbers(grid, place, choice))
        return _automatic(grid, place, decision)
    if choice.method == "dichotomic" and _holds_marks(column):
        scale |= {"marks": True, "words": mark_words(column)}
        return scale | {"values": ["yes", "no"], "attributes": [f"{name}=yes", f"{name}=no"]}
    if choice.method == "dichotomic" and not named and len(set(column.sample) - cells.MISSING) > 2:
        return _automatic(grid, place, decision)
    if choice.method == "marks":
        return scale | {"words": mark_words(column), "attributes": [name]}
    if choice.method == "skip":
        return scale | {"attributes": []}
    return scale | {"exact": choice.method == "nominal", "values": [], "attributes": []}


def mark_words(column: CellColumn) -> list[str]:
    """How a column of marks first spells no, and yes. The no is blank if it is never spelled out."""
    no, yes = (next((text for text in column.sample if text and cells.degree(text) == mark), "") for mark in (0, 1))
    return [no, yes or "1"]


def report(scales: Sequence[Scale]) -> None:
    """Say what each column became, in one note for each kind of scale."""
    openings = {"marks": "Kept as marks", "skip": "Skipped", "split": "Split"}
    for method in dict.fromkeys(scale["method"] for scale in scales):
        chosen = [scale for scale in scales if scale["method"] == method]
        rest = f"; and {len(chosen) - 25:,} more" if len(chosen) > 25 else ""
        columns = (quoted(s["column"]) + (f" ({text})" if (text := scale_details(s, 6)) else "") for s in chosen[:25])
        note(f"{openings.get(method, f'Scaled as {method}')}: {'; '.join(columns)}{rest}.")


def _automatic(grid: Grid, place: int, decision: bool) -> Scale:
    name, column = grid.names[place], grid.columns[place]
    nominal = {"column": name, "method": "nominal", "exact": False, "values": [], "attributes": []}
    declared, marks = grid.declared.get(name), _holds_marks(column)
    if declared and declared.method in ("split", "skip") and not (decision and declared.method == "skip"):
        return fitted(grid, place, declared, True)
    # Where a blank is the only no, it is a class of its own, and not a missing value.
    blank_is_no = marks and column.blanks.any() and not any(text and not cells.degree(text) for text in column.sample)
    if decision and not blank_is_no:
        return nominal
    if marks:
        return fitted(grid, place, ScaleChoice("marks"), True)
    if declared:
        return fitted(grid, place, declared, True) if declared.order else nominal
    if holds_lists(column):
        raise lists_error(grid, place, f"To keep each cell whole, add {option('scale', name + '=nominal')}.")
    if not _holds_numbers(grid, place):
        return nominal
    if grid.usual_decimal == "." and _may_list_codes(column):
        warn(
            f"Column {quoted(name)} is read as numbers with decimal commas. If its cells list codes, add "
            f"{option('scale', name + '=split')}."
        )
    return fitted(grid, place, ScaleChoice("ordinal", AUTO_CUTS), True)


def _may_list_codes(column: CellColumn) -> bool:
    """Whether the cells with a comma are such as `1,3`: two small numbers, in rising order."""
    pairs = [re.fullmatch(r"([0-9]{1,2}),([1-9][0-9]?)", text) for text in column.sample if "," in text]
    return bool(pairs) and all(pair and int(pair[1]) < int(pair[2]) for pair in pairs)


def lists_error(grid: Grid, place: int, other_cure: str) -> InputError:
    name, texts = grid.names[place], grid.columns[place].sample
    separator = list_separator(texts) or ""
    example = max(texts[:20], key=lambda text: (separator in text, len(text)))
    return InputError(
        f"{grid.location}, column {quoted(name)} seems to hold several values in a cell, as in "
        f"{quoted(example)}. "
        f"For an attribute of each value, add {option('scale', name + '=split')}. {other_cure}"
    )


def _holds_marks(column: CellColumn) -> bool:
    texts = [text for text in column.sample if text not in cells.MISSING]
    return all(map(cells.is_mark, texts)) and not set(map(cells.folded, texts)) >= {"x", "y"}


def _holds_numbers(grid: Grid, place: int) -> bool:
    """Whether a column is numbers. It is if its words are few enough to be slips, which are then refused."""
    column = grid.columns[place]
    if not any(map(str.isdigit, "".join(column.sample))):
        return False
    numeric = ~np.isnan(column.numbers(grid.decimal or "."))
    if not (words := ~numeric & ~column.among(cells.NO_NUMBER)).any():
        return not any(re.fullmatch(r"0[0-9]{2,}", text) for text in column.sample)
    slips, numbers = column.counts[words].sum(), column.counts[numeric].sum()
    return bool(numeric.sum() >= 3 and (slips == 1 or 3 * slips < numbers))


def _fitted_to_numbers(grid: Grid, place: int, choice: ScaleChoice) -> Scale:
    cure = f"Correct it, or add {option('scale', grid.names[place] + '=nominal')}."
    name, numbers = grid.names[place], column_numbers(grid, place, cure)[grid.columns[place].codes]
    numbers = np.sort(numbers[~np.isnan(numbers)])
    count = DEFAULT_COUNTS[choice.method] if choice.number is None else choice.number
    if choice.method == "fuzzy":
        ends = choice.points or (numbers[[0, -1]].tolist() if len(numbers) else (0.0, 1.0))
        return {"range": list(ends), "digits": count, "attributes": [name]}
    cuts = list(choice.points) or _cuts(numbers, count - (choice.method == "bins"))
    texts = list(map(number_text, cuts))
    at_least = [f"{name}>={text}" for text in texts]
    if choice.method == "bins":
        between = [f"{low}<={name}<{high}" for low, high in pairwise(texts)]
        return {"cuts": cuts, "attributes": [f"{name}<{texts[0]}", *between, at_least[-1]]}
    if choice.method == "ordinal":
        return {"cuts": cuts, "attributes": at_least}
    # Each cut that was not given is paired with the value just below it, so that the two attributes split the objects.
    upper = cuts if choice.points or not len(numbers) else numbers[np.searchsorted(numbers, cuts).clip(1) - 1].tolist()
    return {"cuts": cuts, "upper": upper, "attributes": [f"{name}<={number_text(cut)}" for cut in upper] + at_least}


def _cuts(numbers: Array, count: int) -> list[float]:
    """Up to `count` of the sorted numbers, above the least, that part them into groups as equal as ties allow."""
    above_least = np.flatnonzero(np.diff(numbers)) + 1
    if len(above_least) <= count:
        return numbers[above_least].tolist() or numbers[:1].tolist() or [0.0]
    quantiles = np.arange(1, count + 1) * len(numbers) // (count + 1)
    return sorted(set(numbers[np.maximum(quantiles, above_least[0])].tolist()))

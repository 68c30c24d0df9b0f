"""Reading a column with its scale."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.keywords import option
from fcagraph.core.notes import warn
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.core.text import listed, quoted
from fcagraph.formats.tables import cells
from fcagraph.formats.tables.columns import CellColumn
from fcagraph.formats.tables.grid import Grid
from fcagraph.formats.tables.incidence import Slot, as_sets
from fcagraph.formats.tables.lists import are_lists, items_of, list_separator
from fcagraph.model.scales import Scale, number_text

_GENOTYPE = re.compile(r"(?:(.)\1)+")
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)\.00?")
_RESCALE = "Correct it, or load the whole table with another scale for this column."


class Scaled(NamedTuple):
    """A column under its scale, whose attributes are numbered from 0."""

    scale: Scale
    """The scale, with any values that are new to it."""
    slots: Sequence[Slot] = ()
    missing: Array | None = None
    """Marks the column's values that are missing."""
    lists: Sets | None = None
    """Each row's attributes, where one cell may give any number of them."""


def applied(grid: Grid, place: int, scale: Scale) -> Scaled:
    column, method = grid.columns[place], scale["method"]
    if method == "skip":
        return Scaled(scale)
    if method == "split":
        return _split(grid, place, scale)
    if method == "marks" or scale.get("marks"):
        return _marks(grid, place, scale)
    if "values" in scale:
        return _nominal(grid, place, scale)
    if "order" in scale:
        numbers, cuts = _ranks(grid, place, scale), range(1, len(scale["order"]))
        upper = range(len(cuts) if method == "interordinal" else 0)
    else:
        numbers, cuts, upper = column_numbers(grid, place, _RESCALE), scale.get("cuts", ()), scale.get("upper", ())
    missing = np.isnan(numbers)
    if method == "fuzzy":
        slots = [_graded(column.codes, _degrees(grid.names[place], numbers, scale))]
    elif method == "bins":
        slots = [Slot(column.codes, np.where(missing, -1, np.searchsorted(cuts, numbers, "right")))]
    else:
        tests = [numbers <= cut for cut in upper] + [numbers >= cut for cut in cuts]
        slots = [Slot(column.codes, np.where(test, attribute, -1)) for attribute, test in enumerate(tests)]
    return Scaled(scale, slots, missing)


def marks_slot(column: CellColumn, decimal: str | None) -> Slot | None:
    """A column of marks or degrees as one attribute; None if it holds anything else."""
    degrees = column.degrees(decimal or ".")
    return None if np.isnan(degrees).any() else _graded(column.codes, degrees)


def column_numbers(grid: Grid, place: int, cure: str) -> Array:
    """Each value of a column as a number, or NaN if it is missing."""
    column = grid.columns[place]
    numbers = column.numbers(grid.decimal or ",")
    if (wrong := np.isnan(numbers)).any() and (wrong := wrong & ~column.among(cells.NO_NUMBER)).any():
        raise grid.wrong_cell(place, wrong, f"is not a number. {cure}")
    if grid.decimal is None and (unclear := np.array([cells.reads_both_ways(text) for text in column.texts])).any():
        if (~unclear & (np.abs(numbers) > 0)).any():
            raise grid.wrong_cell(
                place, unclear, "may hold decimals or thousands. Remove the separator, or add a digit such as a last 0."
            )
        return np.where(unclear, np.fmin(np.abs(numbers), np.abs(column.numbers("."))) * np.sign(numbers), numbers)
    return numbers


def _marks(grid: Grid, place: int, scale: Scale) -> Scaled:
    column = grid.columns[place]
    degrees = column.degrees(grid.decimal or ".")
    missing = np.isnan(degrees)
    if missing.any() and (wrong := missing & ~column.missing).any():
        raise grid.wrong_cell(place, wrong, f"is neither a mark nor a degree. {_RESCALE}")
    # Where no is spelled out, here or in the stored rows, a blank does not say it.
    if scale.get("words", [""])[0] or ((degrees == 0) & ~column.blanks).any():
        missing |= column.blanks
    if scale["method"] == "marks":
        return Scaled(scale, [_graded(column.codes, degrees)], missing)
    if (wrong := degrees % 1 > 0).any():
        raise grid.wrong_cell(place, wrong, f"is neither yes nor no. {_RESCALE}")
    return Scaled(scale, [Slot(column.codes, np.where(missing, -1, degrees == 0))], missing)


def _graded(codes: Array, degrees: Array) -> Slot:
    had = degrees > 0
    return Slot(codes, had.view(np.int8) - 1, degrees if (had & (degrees < 1)).any() else None)


def _degrees(name: str, numbers: Array, scale: Scale) -> Array:
    """(x - low) / (high - low), rounded half up. A number outside the range counts as its nearer end."""
    low, high = scale["range"]
    if ((numbers < low) | (numbers > high)).any():
        warn(f"Column {quoted(name)} has values outside {number_text(low)} to {number_text(high)}. They get 0 or 1.")
    if low == high:
        return (numbers >= high).astype(np.float64)
    steps = 10 ** scale["digits"]
    shares = (numbers.clip(low, high) / 2 - low / 2) / (high / 2 - low / 2)  # Halved, no difference overflows.
    # The margin keeps a half that binary fractions put just below itself, as in (0.3 - 0.1) / 0.8, a half.
    return np.floor(shares * steps + (0.5 + min(steps * 1e-12, 1e-3))) / steps


def _ranks(grid: Grid, place: int, scale: Scale) -> Array:
    column, order = grid.columns[place], scale["order"]
    exact = {word: rank for rank, word in enumerate(order)}
    near = {_spelling(word).casefold(): rank for word, rank in exact.items()}
    numbers = np.array([exact.get(text, near.get(_spelling(text).casefold(), np.nan)) for text in column.texts], float)
    if (wrong := np.isnan(numbers) & ~column.missing).any():
        raise grid.wrong_cell(place, wrong, f"is not in the order {listed(order)}. Correct it, or add it to the order.")
    return numbers


def _nominal(grid: Grid, place: int, scale: Scale) -> Scaled:
    column = grid.columns[place]
    grown, attributes = _grown(scale, column.texts)
    if errors := cells.SPREADSHEET_ERRORS.intersection(grown["values"]):
        raise grid.wrong_cell(place, column.among(errors), "is a spreadsheet's error. Correct or empty the cell.")
    if scale["values"] and not scale["exact"] and are_lists(new := grown["values"][len(scale["values"]) :]):
        warn(f"Column {quoted(scale['column'])} keeps its stored scale, so each of {listed(new)} is one value.")
    if scale["method"] == "dichotomic" and len(grown["values"]) > 2:
        raise grid.wrong_cell(
            place, attributes > 1, f"is a third value, after {listed(grown['values'][:2])}. {_RESCALE}"
        )
    return Scaled(grown, [Slot(column.codes, attributes)], attributes < 0)


def _split(grid: Grid, place: int, scale: Scale) -> Scaled:
    column, declared = grid.columns[place], grid.declared.get(grid.names[place])
    if declared and declared.method == "split":
        separator: str | None = cells.ITEM_SEPARATOR
    elif separator := scale.get("separator") or list_separator(column.texts):
        scale = {**scale, "separator": separator}
    elif not scale["values"] and any("/" in text for text in column.sample):
        warn(f"Column {quoted(scale['column'])} has no commas, semicolons or bars, so its cells are kept whole.")
    names, items = items_of(column, separator)
    grown, attributes = _grown(scale, names)
    members = np.append(attributes, np.int32(-1))[items.members]
    lists = as_sets(offsets_of(members >= 0)[items.offsets], members[members >= 0])
    # A blank is an empty list: no box was ticked.
    return Scaled(grown, missing=column.missing & ~column.blanks, lists=lists.take(column.codes))


def _grown(scale: Scale, texts: Iterable[str]) -> tuple[Scale, Array]:
    """The scale with an attribute for each new value, and the attribute of each text; -1 for a missing one."""
    name, key = scale["column"], _composed if scale["exact"] else _spelling
    values = list(scale["values"])
    numbers = {key(value): number for number, value in enumerate(values)}
    stored = {value: number for number, value in enumerate(values)}
    attributes, merged = [], {}
    for text in texts:
        number = -1 if text in cells.MISSING else stored.get(text, numbers.setdefault(key(text), len(values)))
        if number == len(values):
            values.append(text)
        elif number >= 0 and _composed(text) != _composed(values[number]):
            merged[text] = values[number]
        attributes.append(number)
    if merged:
        cure = ""
        if scale["method"] == "nominal":
            cure = f" To keep spellings apart, add {option('scale', name + '=nominal')}."
        warn(f"Column {quoted(name)}: {listed(merged)} read as {listed(merged.values())}.{cure}")
    added = [f"{name}={value}" for value in values[len(scale["values"]) :]]
    return {**scale, "values": values, "attributes": [*scale["attributes"], *added]}, np.array(attributes, np.int32)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _spelling(text: str) -> str:
    """What the spellings of one word share. Case counts in codes such as `Aa`, `AAbb` and `aB3`."""
    plain = " ".join(unicodedata.normalize("NFKC", text).split())
    if whole := _WHOLE_NUMBER.fullmatch(plain):
        return whole[1]
    word = plain.removesuffix(".").casefold()
    is_word = plain.islower() or plain.isupper() or plain.istitle() or plain[1:].islower()
    return word if (len(word) > 2 or word == "no") and is_word and not _GENOTYPE.fullmatch(word) else plain

"""Conceptual scaling (Ganter and Wille, Formal Concept Analysis, section 1.3): columns of values become attributes.

A scale is a plain mapping, which is stored with the context. `fitted` makes one from a column's values, and `applied`
reads a column with one, so that rows appended later are cut at the same places.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.notes import note, warn
from fcagraph.core.text import counted, listed, quoted
from fcagraph.formats import cells
from fcagraph.formats.cells import number_text
from fcagraph.formats.columns import Column
from fcagraph.formats.incidence import Slot
from fcagraph.formats.rules import NUMERIC, Rule
from fcagraph.formats.table import Table

Scale = Mapping[str, Any]

AUTO_CUTS = 3
DEFAULT_COUNTS = {"ordinal": 10, "interordinal": 10, "bins": 4, "fuzzy": 1}

_GENOTYPE = re.compile(r"(?:(.)\1)+")


def fitted(table: Table, place: int, rule: Rule, named: bool) -> Scale:
    """The scale that a rule gives a column. Unless it `named` the column, a rule for numbers leaves words to auto."""
    name, column = table.names[place], table.columns[place]
    scale: dict[str, Any] = {"column": name, "method": rule.method}
    if rule.order:
        return scale | {"order": list(rule.order), "attributes": [f"{name}>={word}" for word in rule.order[1:]]}
    if rule.method == "class":
        return scale | {"method": "nominal", "exact": False, "values": [], "attributes": []}
    if rule.method == "auto" and _holds_marks(column):
        return fitted(table, place, Rule("marks"), named)
    if rule.method == "auto":
        if _holds_numbers(table, place):
            return fitted(table, place, Rule("ordinal", AUTO_CUTS), True)
        return scale | {"method": "nominal", "exact": False, "values": [], "attributes": []}
    if rule.method not in NUMERIC:
        nominal = {"exact": True, "values": []} if rule.method == "nominal" else {}
        return scale | nominal | {"attributes": [name] if rule.method == "marks" else []}
    if not named and not _holds_numbers(table, place):
        return fitted(table, place, Rule("auto"), named)
    return {**scale, **_fitted_to_numbers(table, place, rule)}


def applied(table: Table, place: int, scale: Scale) -> tuple[Scale, list[Slot]]:
    """The scale, with any new nominal values, and the column's slots. These number the scale's attributes from 0."""
    codes, method = table.columns[place].codes, scale["method"]
    if method == "skip":
        return scale, []
    if method == "nominal":
        return _nominal(table, place, scale)
    if method == "marks":
        return scale, [
            marks_slot(table, place, cells.MISSING, "Correct it, or load the whole table with a scale for it.")
        ]
    if "order" in scale:
        numbers, cuts = _ranks(table, place, scale["order"]), range(1, len(scale["order"]))
    else:
        numbers, cuts = _numbers(table, place), scale.get("cuts", ())
    if method == "fuzzy":
        return scale, [_graded(codes, _degrees(table.names[place], numbers, scale))]
    if method == "bins":
        return scale, [Slot(codes, np.where(np.isnan(numbers), -1, np.searchsorted(cuts, numbers, "right")))]
    tests = [numbers <= cut for cut in scale.get("upper", ())] + [numbers >= cut for cut in cuts]
    return scale, [Slot(codes, np.where(test, attribute, -1)) for attribute, test in enumerate(tests)]


def marks_slot(table: Table, place: int, missing: Iterable[str], cure: str) -> Slot:
    """A column of marks or degrees, as one attribute."""
    column = table.columns[place]
    degrees = column.degrees(table.decimal or ".")
    if (wrong := np.isnan(degrees)).any() and (wrong := wrong & ~column.among(missing)).any():
        raise table.wrong_cell(place, wrong, f"is neither a mark nor a degree. {cure}")
    return _graded(column.codes, degrees)


def report(scales: Sequence[Scale]) -> None:
    """Say what each column became, in one note for each kind of scale."""
    openings = {"marks": "Kept as marks", "skip": "Skipped"}
    for method in dict.fromkeys(scale["method"] for scale in scales):
        chosen = [scale for scale in scales if scale["method"] == method]
        rest = f"; and {len(chosen) - 25:,} more" if len(chosen) > 25 else ""
        opening = openings.get(method, f"Scaled as {method}")
        note(f"{opening}: {'; '.join(map(_described, chosen[:25]))}{rest}.")


def _described(scale: Scale) -> str:
    name = quoted(scale["column"])
    if "values" in scale:
        return f"{name} ({counted(len(scale['values']), 'value')})"
    if "range" in scale:
        low, high = map(number_text, scale["range"])
        return f"{name} ({low} to {high}, rounded to {counted(scale['digits'], 'decimal')})"
    if "order" in scale:
        return f"{name} ({listed(scale['order'])})"
    if cuts := scale.get("cuts"):
        return f"{name} (cut at {', '.join(map(number_text, cuts)) if len(cuts) <= 6 else f'{len(cuts)} points'})"
    return name


def _graded(codes: Array, degrees: Array) -> Slot:
    had = degrees > 0
    return Slot(codes, had.view(np.int8) - 1, degrees if (had & (degrees < 1)).any() else None)


def _holds_marks(column: Column) -> bool:
    words = {cells.folded(text) for text in column.sample if text not in cells.MISSING}
    return all(map(cells.is_mark, words)) and not words >= {"x", "y"}


def _holds_numbers(table: Table, place: int) -> bool:
    """Whether a column is numbers. It is if its words are few enough to be slips, which `_numbers` then refuses."""
    column = table.columns[place]
    if not any(character.isdigit() for text in column.sample for character in text):
        return False
    numeric = ~np.isnan(column.numbers(table.decimal or "."))
    if not (words := ~numeric & ~column.among(cells.NO_NUMBER)).any():
        return not any(re.fullmatch(r"0[0-9]{2,}", text) for text in column.sample)
    slips, numbers = column.counts[words].sum(), column.counts[numeric].sum()
    return bool(numeric.sum() >= 3 and (slips == 1 or 3 * slips < numbers))


def _numbers(table: Table, place: int) -> Array:
    """Each value of a column as a number, or NaN if it is missing."""
    column, name = table.columns[place], table.names[place]
    numbers = column.numbers(table.decimal or ",")
    if (wrong := np.isnan(numbers)).any() and (wrong := wrong & ~column.among(cells.NO_NUMBER)).any():
        raise table.wrong_cell(
            place, wrong, f"is not a number. Correct it, or add --scale {quoted(name + '=nominal')}."
        )
    if table.decimal is None and (unclear := np.array([cells.reads_both_ways(text) for text in column.texts])).any():
        if (~unclear & (np.abs(numbers) > 0)).any():
            raise table.wrong_cell(
                place, unclear, "may hold decimals or thousands. Remove the separator, or add a digit such as a last 0."
            )
        return np.where(unclear, np.fmin(np.abs(numbers), np.abs(column.numbers("."))) * np.sign(numbers), numbers)
    return numbers


def _fitted_to_numbers(table: Table, place: int, rule: Rule) -> Scale:
    name, numbers = table.names[place], _numbers(table, place)[table.columns[place].codes]
    numbers = np.sort(numbers[~np.isnan(numbers)])
    count = DEFAULT_COUNTS[rule.method] if rule.number is None else rule.number
    if rule.method == "fuzzy":
        ends = rule.points or (numbers[[0, -1]].tolist() if len(numbers) else (0.0, 1.0))
        return {"range": list(ends), "digits": count, "attributes": [name]}
    cuts = list(rule.points) or _cuts(numbers, count - (rule.method == "bins"))
    texts = list(map(number_text, cuts))
    at_least = [f"{name}>={text}" for text in texts]
    if rule.method == "bins":
        between = [f"{low}<={name}<{high}" for low, high in pairwise(texts)]
        return {"cuts": cuts, "attributes": [f"{name}<{texts[0]}", *between, at_least[-1]]}
    if rule.method == "ordinal":
        return {"cuts": cuts, "attributes": at_least}
    # Each cut that was not given is paired with the value just below it, so that the two attributes split the objects.
    upper = cuts if rule.points or not len(numbers) else numbers[np.searchsorted(numbers, cuts).clip(1) - 1].tolist()
    return {"cuts": cuts, "upper": upper, "attributes": [f"{name}<={number_text(cut)}" for cut in upper] + at_least}


def _cuts(numbers: Array, count: int) -> list[float]:
    """Up to `count` of the sorted numbers, above the least, that part them into groups as equal as ties allow."""
    above_least = np.flatnonzero(np.diff(numbers)) + 1
    if len(above_least) <= count:
        return numbers[above_least].tolist() or numbers[:1].tolist() or [0.0]
    quantiles = np.arange(1, count + 1) * len(numbers) // (count + 1)
    return sorted(set(numbers[np.maximum(quantiles, above_least[0])].tolist()))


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


def _ranks(table: Table, place: int, order: Sequence[str]) -> Array:
    column, ranks = table.columns[place], {_spelling(word).casefold(): rank for rank, word in enumerate(order)}
    numbers = np.array([ranks.get(_spelling(text).casefold(), np.nan) for text in column.texts], np.float64)
    if (wrong := np.isnan(numbers) & ~column.among(cells.MISSING)).any():
        raise table.wrong_cell(place, wrong, f"is not in the order {listed(order)}. Correct it, or add it to --scale.")
    return numbers


def _nominal(table: Table, place: int, scale: Scale) -> tuple[Scale, list[Slot]]:
    column, key = table.columns[place], _composed if scale["exact"] else _spelling
    values = list(scale["values"])
    numbers = {key(value): number for number, value in enumerate(values)}
    attributes, merged = [], {}
    for text in column.texts:
        number = -1 if text in cells.MISSING else numbers.setdefault(key(text), len(values))
        if number == len(values):
            values.append(text)
        elif number >= 0 and _composed(text) != _composed(values[number]):
            merged[text] = values[number]
        attributes.append(number)
    name = scale["column"]
    if errors := list(filter(cells.SPREADSHEET_ERROR.fullmatch, values)):
        raise table.wrong_cell(place, column.among(errors), "is a spreadsheet's error. Correct or empty the cell.")
    if merged:
        warn(
            f"Column {quoted(name)}: {listed(merged)} read as {listed(merged.values())}. "
            f"To keep spellings apart, add --scale {quoted(name + '=nominal')}."
        )
    added = [f"{name}={value}" for value in values[len(scale["values"]) :]]
    grown = {**scale, "values": values, "attributes": [*scale["attributes"], *added]}
    return grown, [Slot(column.codes, np.array(attributes, np.int32))]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _spelling(text: str) -> str:
    """What the spellings of one word share. Case counts in codes such as `Aa`, `AAbb` and `aB3`."""
    plain = " ".join(unicodedata.normalize("NFKC", text).split())
    word = plain.removesuffix(".").casefold()
    is_word = plain.islower() or plain.isupper() or plain.istitle() or plain[1:].islower()
    return word if len(word) > 2 and is_word and not _GENOTYPE.fullmatch(word) else plain

"""A whole grid becomes a context: marks and degrees as they are, values through scales."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import option
from fcagraph.core.notes import warn
from fcagraph.core.sets import Sets
from fcagraph.core.text import counted, listed, quoted
from fcagraph.formats.names import kept_apart
from fcagraph.formats.scaling.applying import Scaled, applied, marks_slot
from fcagraph.formats.scaling.choices import EVERY, ScaleChoice, parse_choices
from fcagraph.formats.scaling.fitting import fitted, mark_words, report
from fcagraph.formats.tables import refusals
from fcagraph.formats.tables.grid import Grid
from fcagraph.formats.tables.incidence import slotted_rows, with_lists
from fcagraph.model.context import Context
from fcagraph.model.reading import Reading
from fcagraph.model.scales import Scale


def scaled_context(
    grid: Grid, objects: tuple[str, ...], choices: Mapping[str, ScaleChoice], reading: Reading, like: Context | None
) -> Context:
    """The context whose attributes come from all the grid's columns. Those that `like` has are read as they were."""
    scales = _scales(grid, choices, reading, like)
    plain = {place: marks_slot(grid.columns[place], grid.decimal) for place, s in enumerate(scales) if s is None}
    if wrong := [place for place, slot in plain.items() if slot is None]:
        raise refusals.not_marks(grid, wrong, like is not None)
    marks = [place for place, s in enumerate(scales) if s is None or s["method"] == "marks" or s.get("marks")]
    refusals.check_ticks(grid, marks)
    parts = [
        applied(grid, place, scale) if scale else Scaled({"attributes": [name]}, list(filter(None, [plain[place]])))
        for place, (name, scale) in enumerate(zip(grid.names, scales, strict=True))
    ]
    known = {scale["column"] for scale in like.scales} if like else set()
    report([part.scale for part in parts if "column" in part.scale and part.scale["column"] not in known])
    stored_scales = [_as_stored(grid, place, part, objects, reading, like) for place, part in enumerate(parts)]
    if gaps := {stored["column"]: stored["gaps"]["cells"] for stored in stored_scales if "gaps" in stored}:
        warn(f"{counted(sum(gaps.values()), 'missing cell')}, in {listed(gaps)}: a missing cell gives no attribute.")
    return _assembled(grid, objects, parts, stored_scales, reading)


def _scales(
    grid: Grid, choices: Mapping[str, ScaleChoice], reading: Reading, like: Context | None
) -> list[Scale | None]:
    """Each column's scale, or None if it is to hold marks and degrees alone."""
    stored = {scale["column"]: scale for scale in like.scales} if like else {}
    plain = set(like.attributes) if like else set()
    before = parse_choices(like.reading.scale) if like else {}
    scales: list[Scale | None] = []
    for place, name in enumerate(grid.names):
        declared = grid.declared.get(name)
        choice = choices.get(name) or choices.get(EVERY) or before.get(EVERY)
        if name in stored or name in plain:
            method = stored[name]["method"] if name in stored else "marks"
            _check_unchanged(name, method, choices.get(name), before.get(name))
            scales.append(stored.get(name) or _marks_with_nulls(grid, place))
        elif choice:
            scales.append(fitted(grid, place, choice, name in choices, name in reading.decisions))
        elif declared and declared.method in ("split", "skip"):
            scales.append(fitted(grid, place, declared, True))
        else:
            scales.append(_marks_with_nulls(grid, place))
    return scales


def _marks_with_nulls(grid: Grid, place: int) -> Scale | None:
    """A frame's marks need a scale, to note the missing cells, if they have nulls beside 0 or False."""
    column = grid.columns[place]
    if grid.typed and column.blanks.any() and mark_words(column)[0] and marks_slot(column, grid.decimal):
        return fitted(grid, place, ScaleChoice("marks"), True)
    return None


def _check_unchanged(name: str, method: str, choice: ScaleChoice | None, before: ScaleChoice | None) -> None:
    if choice and choice.method != "auto" and (choice.method != method or (before and choice != before)):
        raise OptionError(
            f"Column {quoted(name)} keeps its stored scale, {method}. Leave out its {option('scale')}, or load the "
            "whole table again."
        )


def _as_stored(
    grid: Grid, place: int, part: Scaled, objects: Sequence[str], reading: Reading, like: Context | None
) -> dict[str, Any]:
    """A column's scale as it is stored: with its gaps, and with what a prediction needs to know."""
    name, column = grid.names[place], grid.columns[place]
    stored = {key: value for key, value in part.scale.items() if key not in ("gaps", "missing")}
    if name in reading.decisions and like is None and "method" not in stored:
        stored |= {"column": name, "method": "marks", "words": mark_words(column)}
    if part.missing is not None and part.missing.any():
        rows = np.flatnonzero(part.missing[column.codes])
        stored["gaps"] = {"cells": len(rows), "first": objects[rows[0]]}
        if stored["method"] in ("ordinal", *(() if reading.missing else ("marks",))):
            stored["missing"] = [objects[row] for row in rows.tolist()]
    return stored


def _assembled(
    grid: Grid, objects: tuple[str, ...], parts: Sequence[Scaled], stored_scales: Sequence[Scale], reading: Reading
) -> Context:
    attributes = kept_apart([name for stored in stored_scales for name in stored["attributes"]], "attribute")
    slots, lists, scales, rest, start = [], [], [], iter(attributes), 0
    for part, stored in zip(parts, stored_scales, strict=True):
        slots += [
            slot._replace(attributes=(slot.attributes + np.int32(start + 1)) * (slot.attributes >= 0) - 1)
            for slot in part.slots
        ]
        if part.lists is not None:
            lists.append(Sets(part.lists.offsets, part.lists.members + np.int32(start)))
        own = list(islice(rest, len(stored["attributes"])))
        if "column" in stored:
            scales.append({**stored, "attributes": own})
        start += len(own)
    rows, degrees = with_lists(*slotted_rows(grid.location, slots, len(grid)), lists)
    return Context(objects, attributes, rows, degrees, tuple(scales), reading)

"""Reading the objects that are to be classified as the known table was read."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fcagraph.analysis.conditions import Classes, Condition, classes_of
from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import option
from fcagraph.core.notes import warn
from fcagraph.core.text import listed, quoted
from fcagraph.formats.reading import Layout, read_context, read_frame
from fcagraph.model.context import Context, numbered
from fcagraph.model.options import Options
from fcagraph.model.problem import Problem
from fcagraph.model.reading import NO_NAMES
from fcagraph.model.scales import column_names

_CUTS = ("method", "cuts", "upper", "order")


def read_new_objects(
    problem: Problem, table: Context | StrPath | Any, conditions: Sequence[Condition]
) -> tuple[Context, tuple[str, ...]]:
    """The objects of a context, a file or a frame as these conditions see them, and their names."""
    known, columns = problem.table, dict.fromkeys(condition.column for condition in conditions)
    if isinstance(table, Context):
        new, objects = table, table.objects
    else:
        read = read_context if isinstance(table, str | os.PathLike) else read_frame
        decisions = decision_columns(problem)
        like = known if problem.forbidden else _scaling_only(known, {*columns, *decisions})
        new = read(table, like=like, decisions=decisions)
        objects = numbered(len(new.objects)) if new.reading.objects == NO_NAMES else new.objects
    require_marks(new)
    _require_same_cuts(known, new, columns)
    for column, values in _unseen_values(known, new, columns):
        warn(f"Column {quoted(column)} has values that no known object has, and so no rule names: {listed(values)}.")
    if new.reading.layout != Layout.TABLE and not new.scales:
        # Baskets and pairs name only what is had, so an attribute that they leave out is lacked, and not unknown.
        used = [condition.attribute for condition in conditions] + list(known.attributes if problem.forbidden else ())
        new = replace(new, attributes=tuple(dict.fromkeys([*new.attributes, *used])))
    elif absent := columns.keys() - set(column_names(new.attributes, new.scales)):
        warn(f"The new objects have no column {listed(sorted(absent))}, and so fit no rule that uses it.")
    if problem.forbidden:
        new = Problem.of(new, Options(ignore=problem.options.ignore)).table
    return new, objects


def actual_classes(problem: Problem, new: Context) -> Classes | None:
    """The new objects' own classes, unless a decision column is absent. Of a whole column, new values count too."""
    known, columns, decisions = problem.table, decision_columns(problem), set(problem.options.decisions)
    _require_same_cuts(known, new, columns)
    scaled = {scale["column"]: scale["attributes"] for scale in new.scales}
    if not set(columns) <= {*scaled, *new.attributes}:
        return None
    whole = [s["column"] for s in known.scales if s["column"] in columns and decisions.issuperset(s["attributes"])]
    for column, values in _unseen_values(known, new, whole):
        warn(f"Column {quoted(column)} has classes that no known object has, and so no rule gives: {listed(values)}.")
    decisions.update(name for column in whole for name in scaled.get(column, ()))
    present = [name for name in new.attributes if name in decisions]
    return classes_of(new, present) if present else None


def decision_columns(problem: Problem) -> list[str]:
    columns = {name: scale["column"] for scale in problem.table.scales for name in scale["attributes"]}
    return list(dict.fromkeys(columns.get(name, name) for name in problem.options.decisions))


def require_marks(table: Context) -> None:
    if table.degrees is not None:
        name = table.attributes[table.rows.members[np.argmax(table.degrees < 1)]]
        raise OptionError(
            f"Rules need marks, and {quoted(name)} has degrees. Read the table with "
            f"{option('scale', name + '=ordinal')} to cut them at thresholds."
        )


def _scaling_only(known: Context, columns: Collection[str]) -> Context:
    scales = (scale if scale["column"] in columns else {**scale, "method": "skip"} for scale in known.scales)
    return replace(known, scales=tuple(scales))


def _require_same_cuts(known: Context, new: Context, columns: Iterable[str]) -> None:
    """`size>=4` is simply absent from a table that was cut at 5, and its objects would all seem to lack it."""
    before, now = _cuts(known), _cuts(new)
    if wrong := sorted(name for name in columns if name in before and name in now and before[name] != now[name]):
        raise InputError(
            f"Column {quoted(wrong[0])} is scaled differently in the new table. "
            "Give its file or frame, which is then read as the known table was."
        )


def _cuts(context: Context) -> dict[str, list[Any]]:
    return {scale["column"]: [scale.get(key) for key in _CUTS] for scale in context.scales}


def _unseen_values(known: Context, new: Context, columns: Collection[str]) -> Iterator[tuple[str, list[str]]]:
    """Those of these columns that have values beyond the known table's, each with those values."""
    before = {scale["column"]: set(scale["values"]) for scale in known.scales if "values" in scale}
    for scale in new.scales:
        if (column := scale["column"]) in columns and column in before:
            values = [value for value in scale.get("values", ()) if value not in before[column]]
            if values:
                yield column, values

"""The columns of the file that a context was read from, and the classes that its decisions sort the objects into."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.keywords import as_list, option
from fcagraph.core.notes import warn
from fcagraph.core.sets import Sets, from_arrow
from fcagraph.core.text import quoted
from fcagraph.model.context import Context
from fcagraph.model.problem import read_decisions, require_context
from fcagraph.model.scales import Scale


class SourceColumn(NamedTuple):
    """All the attributes that were scaled from one column. An attribute without a scale is a column by itself."""

    name: str
    attributes: tuple[int, ...]
    scale: Scale


def source_columns(context: Context) -> list[SourceColumn]:
    """The columns that have attributes, in the order of the table."""
    scales = {name: scale for scale in context.scales for name in scale["attributes"]}
    numbers: dict[tuple[bool, str], list[int]] = {}
    for number, name in enumerate(context.attributes):
        numbers.setdefault((name in scales, scales[name]["column"] if name in scales else name), []).append(number)
    return [
        SourceColumn(name, tuple(own), scales.get(context.attributes[own[0]], {})) for (_, name), own in numbers.items()
    ]


def condition_columns(context: Context, decisions: Collection[int]) -> list[SourceColumn]:
    """The columns beside the decisions.

    A column that holds a decision is no condition, as `age>=30` gives `age>=40` away. The values of a split column are
    the exception: an object has each regardless of the others.
    """
    decided, columns = set(decisions), []
    for column in source_columns(context):
        others = tuple(number for number in column.attributes if number not in decided)
        if others == column.attributes or (others and column.scale["method"] == "split"):
            columns.append(column._replace(attributes=others))
    return columns


def cure_by_cuts(columns: Iterable[SourceColumn]) -> str:
    """A sentence to add where these columns fail to tell objects apart, if any of them was cut at thresholds."""
    if not (cut := [column.name for column in columns if "cuts" in column.scale]):
        return ""
    more = option("scale", f"{cut[0]}=ordinal:20")
    return f" Numbers between the same two cuts count as equal, so more cuts may help, as with {more}."


def equal_rows(context: Context, attributes: Sequence[int]) -> tuple[Array, Sets]:
    """For each object, the number of what it has of these attributes; and those sets, in the order that they appear."""
    wanted = np.zeros(len(context.attributes), bool)
    wanted[list(attributes)] = True
    rows = context.rows.where(wanted[context.rows.members])
    numbers = from_arrow(rows.to_bytes().dictionary_encode().indices).astype(np.int32)
    return numbers, rows.take(np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1)))


def chosen_decisions(context: Context, names: Iterable[str] | None) -> list[str]:
    """These decisions or, given None, those that the table was read with.

    Classes that are numbers are cut like any numbers, unless the reader was told that they are classes.
    """
    require_context(context)
    if names is None:
        return read_decisions(context)
    decisions = as_list(names)
    for scale in () if context.reading.decisions else context.scales:
        if "cuts" in scale and scale["column"] in decisions:
            warn(
                f"Column {quoted(scale['column'])} was cut at thresholds, so its classes are ranges. "
                f"To make each value a class, read the table with {option('decisions', scale['column'])}."
            )
    return decisions

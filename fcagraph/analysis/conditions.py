"""What a rule for a class may say: the conditions of its premise, and the classes that it can conclude.

A condition is an attribute, or the other side of a mark or a threshold: `no fever`, `size<4`. A missing value is on
neither side.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fcagraph.analysis.source_columns import SourceColumn, condition_columns, equal_rows, source_columns
from fcagraph.core.bits import Array
from fcagraph.core.memory import require_memory
from fcagraph.core.sets import Sets
from fcagraph.model.context import Context
from fcagraph.model.scales import Scale

_TWO_SIDED = ("marks", "ordinal", "split")
"""The other scales have an attribute for every value."""


class Condition(NamedTuple):
    name: str
    column: str
    attribute: str
    lacked: bool
    """Whether this is the attribute's other side."""


@dataclass(frozen=True, eq=False)
class Classes:
    """The classes of a table, in the order that they appear."""

    names: tuple[str, ...]
    """Each in the words of a condition: `class=poisonous`, `no sick`."""
    values: tuple[str, ...]
    """Each as the file writes it: `poisonous`, `no`."""
    numbers: Array
    """For each object, the number of its class, or -1 if its decision is missing (int32)."""


def conditions_of(context: Context, decisions: Iterable[str]) -> list[Condition]:
    """The conditions on the columns beside these decision attributes, in the order of the table.

    >>> people = Context.from_dict({"ann": ["fever", "sick"], "bob": []})
    >>> [condition.name for condition in conditions_of(people, ["sick"])]
    ['fever', 'no fever']
    """
    conditions = []
    for column in condition_columns(context, context.attribute_numbers(decisions)):
        for name in map(context.attributes.__getitem__, column.attributes):
            conditions.append(Condition(name, column.name, name, False))
            if _method(column) in _TWO_SIDED:
                conditions.append(Condition(_other_side(column, name), column.name, name, True))
    return conditions


def meeting(context: Context, conditions: Sequence[Condition]) -> Array:
    """For each condition, the objects that meet it, as a bit set in the form of `Sets.to_words`.

    The context may be another than the one that the conditions are from. Where it lacks a column, none is met.
    """
    count, numbers = len(context.objects), {name: number for number, name in enumerate(context.attributes)}
    require_memory(len(conditions) * count // 4, "A table of both sides of every condition", "Use fewer attributes.")
    present = np.array([condition.attribute in numbers for condition in conditions], bool)
    had = context.columns.take(np.array([numbers[c.attribute] for c in conditions if c.attribute in numbers], np.int64))
    words = np.zeros((len(conditions), (count + 63) // 64), np.int64)
    words[present] = had.to_words(count)
    everyone = _as_words(np.ones(count, bool))
    known = {scale["column"]: scale for scale in context.scales}
    gaps = {name: _as_words(_is_missing(context, scale)) for name, scale in known.items() if scale.get("missing")}
    for place, condition in enumerate(conditions):
        if condition.lacked and (present[place] or condition.column in known):
            words[place] = everyone & ~words[place] & ~gaps.get(condition.column, 0)
    return words


def condition_table(context: Context, conditions: Sequence[Condition]) -> Context:
    """The same as a context whose attributes are the conditions."""
    count, words = len(context.objects), meeting(context, conditions)
    require_memory(count * len(conditions) * 6, "A table of both sides of every condition", "Use fewer attributes.")
    names = tuple(condition.name for condition in conditions)
    return Context(context.objects, names, Sets.from_matrix(as_marks(words, count).T))


def as_marks(words: Array, count: int) -> Array:
    """One or several bit sets of `count` objects as Booleans."""
    return np.unpackbits(words.astype("<i8").view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)


def classes_of(context: Context, decisions: Iterable[str]) -> Classes:
    """The distinct sets of these decision attributes that objects have."""
    decided = set(context.attribute_numbers(decisions))
    columns = [column for column in source_columns(context) if decided.intersection(column.attributes)]
    numbers, rows = equal_rows(context, sorted(decided))
    known = np.ones(len(numbers), bool)
    for column in columns:
        known &= ~_is_missing(context, column.scale) if _method(column) in _TWO_SIDED else _has_any(context, column)
    kept, firsts = np.unique(numbers[known], return_index=True)
    kept = kept[np.argsort(firsts)]
    places = np.full(len(rows), -1, np.int32)
    places[kept] = np.arange(len(kept))
    worded = [[_class_words(context, column, decided, set(row)) for column in columns] for row in rows.take(kept)]
    names = tuple(", ".join(name for name, _ in parts) for parts in worded)
    # Beside each other, the values of several columns would not say which is whose.
    values = tuple(parts[0][1] for parts in worded) if len(columns) == 1 else names
    return Classes(names, values, np.where(known, places[numbers], -1).astype(np.int32))


def _class_words(context: Context, column: SourceColumn, decided: set[int], row: set[int]) -> tuple[str, str]:
    """What a class has of one column: its name, and its value."""
    scale, method = column.scale, _method(column)
    own = [number for number in column.attributes if number in decided]
    had = [context.attributes[m] for m in own if m in row]
    lacked = [context.attributes[m] for m in own if m not in row]
    if method == "marks":
        return had[0] if had else f"no {lacked[0]}", scale.get("words", ("no", "yes"))[bool(had)]
    if "values" in scale:
        values = dict(zip(scale["attributes"], scale["values"], strict=True))
        if had:
            return ", ".join(had), ", ".join(values[name] for name in had)
        return ", ".join(f"no {name}" for name in lacked), ", ".join(f"not {values[name]}" for name in lacked)
    if "order" in scale and len(own) == len(scale["attributes"]):
        order = scale["order"]
        at_least = scale["attributes"][-(len(order) - 1) :]
        value = order[sum(name in had for name in at_least)]
        return f"{column.name}={value}", value
    name = _range_words(column, had, lacked)
    return name, name


def _range_words(column: SourceColumn, had: list[str], lacked: list[str]) -> str:
    """The tightest bounds among the thresholds that a class has and lacks. Attributes `<=` come before those `>=`."""
    scale = column.scale
    if scale["method"] == "ordinal":
        return ", ".join([*had[-1:], *(_other_side(column, name) for name in lacked[:1])])
    at_most = scale["attributes"][: len(scale.get("upper", scale.get("order", ())[1:]))]
    upper, lower = [name for name in had if name in at_most], [name for name in had if name not in at_most]
    return ", ".join([*lower[-1:], *upper[:1]] or [f"no {name}" for name in lacked])


def _method(column: SourceColumn) -> str:
    return column.scale.get("method", "marks")


def _other_side(column: SourceColumn, attribute: str) -> str:
    if _method(column) == "ordinal":
        return f"{column.name}<{attribute.removeprefix(f'{column.name}>=')}"
    return f"no {attribute}"


def _is_missing(context: Context, scale: Scale) -> Array:
    """Marks the objects that a scale records as having no value."""
    missing = set(scale.get("missing", ()))
    return np.fromiter(map(missing.__contains__, context.objects), bool, len(context.objects))


def _has_any(context: Context, column: SourceColumn) -> Array:
    marks = np.zeros(len(context.objects), bool)
    marks[context.columns.take(np.array(column.attributes)).members] = True
    return marks


def _as_words(marks: Array) -> Array:
    return Sets.from_matrix(marks[None]).to_words(len(marks))[0]

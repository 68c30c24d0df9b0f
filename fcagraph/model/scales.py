"""What a context's scales say about it.

A scale is a plain mapping, so that it can be stored as JSON. Each has `column`, `method` and `attributes`. By its
method it also has `values`, `order`, `cuts`, `upper`, `range` or `digits`, and a few more:

- `gaps`: how many `cells` of the column were missing, and the object of the `first`.
- `missing`: the objects of all of them, in the ordinal and marks scales, where a gap looks like a low value or a no.
- `words`: how a column of marks spells no and yes. The no is blank if it is never spelled out.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fcagraph.core.errors import InputError
from fcagraph.core.keywords import option
from fcagraph.core.text import counted, listed, quoted
from fcagraph.model.reading import Reading

Scale = Mapping[str, Any]


def scale_lines(scales: Iterable[Scale]) -> list[str]:
    """Each scale in one line, with all its cuts.

    >>> scale_lines([{"column": "km", "method": "bins", "cuts": [5.0, 10.5], "attributes": []}])
    ['km: bins, cut at 5, 10.5']
    """
    return [
        ", ".join(filter(None, [f"{scale['column']}: {scale['method']}", scale_details(scale)])) for scale in scales
    ]


def scale_details(scale: Scale, most: int | None = None) -> str:
    """A scale's cuts, order, range or number of values. More cuts than `most` are only counted."""
    if "order" in scale:
        return listed(scale["order"], most or len(scale["order"]))
    if "values" in scale:
        return counted(len(scale["values"]), "value")
    if "range" in scale:
        low, high = map(number_text, scale["range"])
        return f"{low} to {high}, rounded to {counted(scale['digits'], 'decimal')}"
    if not (cuts := scale.get("cuts")):
        return ""
    return f"cut at {len(cuts)} points" if most and len(cuts) > most else f"cut at {', '.join(map(number_text, cuts))}"


def attribute_origins(scales: Iterable[Scale]) -> dict[str, tuple[str, str | None]]:
    """For each scaled attribute, its column and its value: `red`, `>=5`, `>=5,<10`, or None for a mark or degree."""
    return {
        attribute: (scale["column"], value)
        for scale in scales
        for attribute, value in zip(scale["attributes"], _values(scale), strict=True)
    }


def column_names(attributes: Iterable[str], scales: Sequence[Scale]) -> list[str]:
    """The columns that a context was read from, less that of the objects. An unscaled attribute is its own column."""
    scaled = {attribute for scale in scales for attribute in scale["attributes"]}
    return [scale["column"] for scale in scales] + [name for name in attributes if name not in scaled]


def require_complete(attributes: Iterable[str], scales: Iterable[Scale], reading: Reading) -> None:
    """Refuse missing cells under these attributes, of which a three-way kind would state "does not have"."""
    used = set(attributes)
    gaps = [scale for scale in scales if "gaps" in scale and not used.isdisjoint(scale["attributes"])]
    if gaps and reading.missing is None:
        count, first = sum(scale["gaps"]["cells"] for scale in gaps), gaps[0]
        row = f"row {quoted(first['gaps']['first'])}, " if first["gaps"]["first"] else ""
        raise InputError(
            f"The table has {counted(count, 'missing cell')}, as in {row}column "
            f'{quoted(first["column"])}. A three-way kind would state a missing cell as "does not have". '
            f"Fill the cells in or, if that is meant, add {option('missing', 'no')}."
        )


def with_gaps_of(scale: Scale, other: Scale) -> dict[str, Any]:
    """A scale that also notes the missing cells of another, for further objects."""
    merged = {key: value for key, value in scale.items() if key != "missing"}
    if gaps := [each["gaps"] for each in (scale, other) if "gaps" in each]:
        merged["gaps"] = {**gaps[0], "cells": sum(gap["cells"] for gap in gaps)}
    if missing := [*scale.get("missing", ()), *other.get("missing", ())]:
        merged["missing"] = missing
    return merged


def without_objects(scales: Iterable[Scale], objects: Iterable[str]) -> tuple[Scale, ...]:
    """The scales, less what they note about these objects."""
    gone, kept = set(objects), []
    for scale in map(dict, scales):
        if "missing" in scale:
            scale["missing"] = [name for name in scale["missing"] if name not in gone]
        if "gaps" in scale and ("missing" in scale or scale["gaps"]["first"] in gone):
            gaps = scale.pop("gaps")
            if left := len(scale["missing"]) if "missing" in scale else gaps["cells"] - 1:
                scale["gaps"] = {"cells": left, "first": scale.get("missing", [""])[0]}
        kept.append({key: value for key, value in scale.items() if key != "missing" or value})
    return tuple(kept)


def missing_by_object(scales: Iterable[Scale]) -> dict[str, list[str]]:
    """For each object that some scales list as `missing`, their columns. A graph stores these with the object."""
    columns: dict[str, list[str]] = defaultdict(list)
    for scale in scales:
        for name in scale.get("missing", ()):
            columns[name].append(scale["column"])
    return dict(columns)


def without_missing(scales: Iterable[Scale]) -> list[Scale]:
    """The scales less their lists of objects, so that their size does not grow with the table's."""
    return [{key: value for key, value in scale.items() if key != "missing"} for scale in scales]


def with_missing(scales: Iterable[Scale], by_object: Mapping[str, Iterable[str]]) -> tuple[Scale, ...]:
    """The scales with their lists of objects again, from what `missing_by_object` gave."""
    objects: dict[str, list[str]] = defaultdict(list)
    for name, columns in by_object.items():
        for column in columns:
            objects[column].append(name)
    return tuple({**s, "missing": objects[s["column"]]} if s["column"] in objects else s for s in scales)


def number_text(value: float) -> str:
    """The shortest text that reads back as this number: 2020, not 2020.0."""
    return repr(float(value) + 0.0).removesuffix(".0")


def _values(scale: Scale) -> Sequence[str | None]:
    if "values" in scale:
        return scale["values"]
    if "order" in scale:
        lower, upper = scale["order"][1:], scale["order"][:-1] if scale["method"] == "interordinal" else []
    elif "cuts" in scale:
        lower, upper = list(map(number_text, scale["cuts"])), list(map(number_text, scale.get("upper", ())))
    else:
        return [None] * len(scale["attributes"])
    at_least = [f">={cut}" for cut in lower]
    if scale["method"] == "bins":
        return [
            f"<{lower[0]}",
            *(f"{low},<{high}" for low, high in zip(at_least, lower[1:], strict=False)),
            at_least[-1],
        ]
    return [f"<={cut}" for cut in upper] + at_least

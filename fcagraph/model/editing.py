"""New contexts from old ones: parts, edits and combinations (Ganter and Wille, Formal Concept Analysis, chapter 1).

A context's scales and reading options say how a file's further rows become objects. They are kept while the columns
keep their meaning. A scale lists all its attributes, in its own order, even after some of them are left out.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import warn
from fcagraph.core.sets import Sets
from fcagraph.core.text import counted, listed, quoted
from fcagraph.model import cross_table
from fcagraph.model.incidence import Incidence, checked_degree
from fcagraph.model.scales import Scale, with_gaps_of, without_objects

AnyContext = TypeVar("AnyContext", bound=Incidence)
Scales = tuple[Scale, ...]


def marked(numbers: Sequence[int], count: int) -> Array:
    marks = np.zeros(count, bool)
    marks[list(numbers)] = True
    return marks


def only_objects(context: AnyContext, kept: Array) -> AnyContext:
    """The rows that `kept` marks."""
    if kept.all():
        return context
    degrees = None if context.degrees is None else context.degrees[np.repeat(kept, context.rows.sizes)]
    objects = tuple(compress(context.objects, kept.tolist()))
    scales = without_objects(context.scales, compress(context.objects, (~kept).tolist()))
    return replace(
        context, objects=objects, rows=context.rows.take(np.flatnonzero(kept)), degrees=degrees, scales=scales
    )


def only_attributes(context: AnyContext, kept: Array) -> AnyContext:
    """The columns that `kept` marks."""
    if kept.all():
        return context
    blanked = context.with_crosses(kept[context.rows.members])
    rows = Sets(blanked.rows.offsets, (np.cumsum(kept, dtype=np.int32) - 1)[blanked.rows.members])
    return replace(blanked, attributes=tuple(compress(context.attributes, kept.tolist())), rows=rows)


def warn_of_gaps(context: Incidence, what: str) -> None:
    """For work that draws conclusions from what objects lack."""
    present = set(context.attributes)
    gaps = [s["gaps"]["cells"] for s in context.scales if "gaps" in s and not present.isdisjoint(s["attributes"])]
    if gaps and context.reading.missing is None:
        warn(f'The table has {counted(sum(gaps), "missing cell")}, which {what} takes for "does not have".')


def complement(context: AnyContext) -> AnyContext:
    height, width = len(context.objects), len(context.attributes)
    size = (height * width - context.crosses) * 8 if context.is_crisp else height * width * 32
    require_memory(size, "The complement", "Take a part of the table first.")
    warn_of_gaps(context, "the complement")
    if context.degrees is not None:
        # In decimals, so that 0.7 becomes 0.3 and not 0.30000000000000004.
        values, codes = np.unique(context.degrees, return_inverse=True)
        cells = np.ones((height, width))
        opposites = np.array([float(1 - Decimal(repr(value))) for value in values.tolist()])
        cells[context.rows.owners, context.rows.members] = opposites[codes]
        return type(context)(context.objects, context.attributes, Sets.from_matrix(cells > 0), cells[cells > 0])
    parts = [Sets.from_matrix(~cross_table.cells(context, *span)) for span in cross_table.row_spans(context)]
    return type(context)(context.objects, context.attributes, Sets.joined(parts))


def apposition(left: AnyContext, right: AnyContext) -> AnyContext:
    _require_same("object", left.objects, right.objects, "side by side")
    _require_new("attribute", left.attributes, right.attributes)
    owners = np.array(left.object_numbers(right.objects), np.int32)[right.rows.owners]
    widened = replace(left, attributes=left.attributes + right.attributes)
    joined = _with_more(widened, owners, right.rows.members + len(left.attributes), _degrees(right))
    own = _not_naming(left.scales, right.attributes)
    taken = {scale["column"] for scale in own}
    others = tuple(scale for scale in _not_naming(right.scales, left.attributes) if scale["column"] not in taken)
    return replace(joined, scales=own + others)


def subposition(upper: AnyContext, lower: AnyContext) -> AnyContext:
    _require_same("attribute", upper.attributes, lower.attributes, "one under the other")
    _require_new("object", upper.objects, lower.objects)
    members = np.array(upper.attribute_numbers(lower.attributes), np.int32)[lower.rows.members]
    lengthened = replace(upper, objects=upper.objects + lower.objects)
    joined = _with_more(lengthened, lower.rows.owners + len(upper.objects), members, _degrees(lower))
    theirs = {scale["column"]: scale for scale in lower.scales}
    pairs = [(scale, theirs.get(scale["column"], _terms(scale))) for scale in upper.scales]
    return replace(joined, scales=tuple(with_gaps_of(a, b) for a, b in pairs if _terms(a) == _terms(b)))


def with_cells(context: AnyContext, cells: Sequence[tuple[str, str, object]]) -> AnyContext:
    """The context with some distinct (object, attribute, degree) set."""
    rows = np.array(context.object_numbers([g for g, _, _ in cells]), np.int64)
    columns = np.array(context.attribute_numbers([m for _, m, _ in cells]), np.int64)
    degrees = np.array([checked_degree(degree, f"Row {quoted(g)}, column {quoted(m)}") for g, m, degree in cells])
    replaced = np.isin(context.rows.owners.astype(np.int64) << 32 | context.rows.members, rows << 32 | columns)
    had = degrees > 0
    filled = tuple(_filled(scale, cells) for scale in context.scales)
    return _with_more(replace(context.with_crosses(~replaced), scales=filled), rows[had], columns[had], degrees[had])


def with_object(context: AnyContext, name: str, attributes: Mapping[str, object]) -> AnyContext:
    longer = subposition(context, type(context)((name,), context.attributes, Sets.of([[]])))
    return with_cells(longer, [(name, m, degree) for m, degree in attributes.items()])


def with_attribute(context: AnyContext, name: str, objects: Mapping[str, object]) -> AnyContext:
    wider = apposition(context, type(context)((name,), context.objects, Sets.of([[]])).transpose())
    return with_cells(wider, [(g, name, degree) for g, degree in objects.items()])


def renamed(context: AnyContext, objects: Mapping[str, str], attributes: Mapping[str, str]) -> AnyContext:
    context.object_numbers(objects)  # These raise for an unknown name.
    context.attribute_numbers(attributes)
    scales = tuple(
        _renamed_scale(scale, objects, attributes)
        for scale in _not_naming(context.scales, set(attributes.values()) - set(context.attributes))
    )
    return replace(
        context,
        objects=_renamed("object", context.objects, objects),
        attributes=_renamed("attribute", context.attributes, attributes),
        scales=scales,
    )


def _filled(scale: Scale, cells: Sequence[tuple[str, str, object]]) -> Scale:
    """A value is no longer missing once the only cell that stands for it is set."""
    (filled,) = without_objects([scale], (g for g, m, _ in cells if scale["attributes"] == [m]))
    return filled


def _renamed_scale(scale: Scale, objects: Mapping[str, str], attributes: Mapping[str, str]) -> Scale:
    new = {**scale, "attributes": [attributes.get(name, name) for name in scale["attributes"]]}
    if "missing" in scale:
        new["missing"] = [objects.get(name, name) for name in scale["missing"]]
    if gaps := scale.get("gaps"):
        new["gaps"] = {**gaps, "first": objects.get(gaps["first"], gaps["first"])}
    return new


def _renamed(what: str, names: Sequence[str], new: Mapping[str, str]) -> tuple[str, ...]:
    _require_new(what, [name for name in names if name not in new], new.values())
    return tuple(new.get(name, name) for name in names)


def _degrees(context: Incidence) -> Array:
    return np.ones(context.crosses) if context.degrees is None else context.degrees


def _with_more(context: AnyContext, owners: Array, members: Array, degrees: Array) -> AnyContext:
    """The context with further cells, in any order. Its names may already list more rows than it has."""
    owners, members = np.concatenate([context.rows.owners, owners]), np.concatenate([context.rows.members, members])
    rows = Sets.from_pairs(owners, members, len(context.objects))
    if context.is_crisp and (degrees == 1).all():
        return replace(context, rows=rows)
    return replace(context, rows=rows, degrees=np.append(_degrees(context), degrees)[np.lexsort((members, owners))])


def _not_naming(scales: Scales, newcomers: Iterable[str]) -> Scales:
    """A scale no longer holds once another column takes the name of an attribute that was left out of it."""
    names = set(newcomers)
    return tuple(scale for scale in scales if names.isdisjoint(scale["attributes"]))


def _terms(scale: Mapping[str, Any]) -> dict[str, Any]:
    """What a scale does, apart from what it noted about the rows that it met."""
    return {
        key: value for key, value in scale.items() if key not in ("values", "attributes", "gaps", "missing", "words")
    }


def _require_same(what: str, first: Sequence[str], second: Sequence[str], how: str) -> None:
    for which, these, others in (("first", first, set(second)), ("second", second, set(first))):
        if extra := [name for name in these if name not in others]:
            raise InputError(
                f"Two tables go {how} only if they have the same {what}s, and the {which} alone has {listed(extra)}. "
                "Take the common ones with subcontext()."
            )


def _require_new(what: str, present: Iterable[str], added: Iterable[str]) -> None:
    taken = set(present)
    for name in added:
        if name in taken:
            raise InputError(f"Two {what}s would be named {quoted(name)}. Give each its own name.")
        taken.add(name)

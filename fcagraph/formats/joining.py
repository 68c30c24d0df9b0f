"""Appending the objects of one context to another."""

import re
from collections.abc import Sequence

import numpy as np

from fcagraph.core.errors import InputError
from fcagraph.core.sets import Sets
from fcagraph.core.text import quoted
from fcagraph.formats.names import is_numbered, kept_apart
from fcagraph.formats.scaling import Scale
from fcagraph.model.context import Context, numbered

_COPY = re.compile(r"(.*) \([0-9]+\)", re.DOTALL)


def join(stored: Context, added: Context) -> Context:
    """The objects of both, with attributes matched by name, as if the two tables had been read as one."""
    scales = _merged_scales(stored.scales, added.scales)
    attributes = _merged_attributes(stored, added, scales)
    numbers = {name: number for number, name in enumerate(attributes)}
    parts, degrees = [], []
    for context in (stored, added):
        places = np.array([numbers[name] for name in context.attributes], np.int32)
        members, moved = places[context.rows.members], (np.diff(places) < 0).any()
        order = np.argsort(context.rows.owners.astype(np.int64) << 32 | members) if moved else slice(None)
        parts.append(Sets(context.rows.offsets, members[order]))
        if not (stored.is_crisp and added.is_crisp):
            degrees.append(np.ones(context.crosses) if context.degrees is None else context.degrees[order])
    objects = stored.objects + _following(added.objects, stored.objects)
    return Context(objects, attributes, Sets.joined(parts), np.concatenate(degrees) if degrees else None, scales)


def _following(names: Sequence[str], before: Sequence[str]) -> tuple[str, ...]:
    if is_numbered(names) and is_numbered(before):
        return numbered(len(names), len(before) + 1)
    stored, own = set(before), set(names)

    def as_typed(name: str) -> str:
        copy = _COPY.fullmatch(name)
        return copy[1] if copy and copy[1] in own and copy[1] in stored else name

    return kept_apart(list(map(as_typed, names)), "object", before)


def _merged_scales(stored: Sequence[Scale], added: Sequence[Scale]) -> tuple[Scale, ...]:
    merged = {scale["column"]: scale for scale in stored}
    for scale in added:
        first = merged.setdefault(scale["column"], scale)
        if "values" in first and "values" in scale:
            values = dict(
                zip([*first["attributes"], *scale["attributes"]], [*first["values"], *scale["values"]], strict=True)
            )
            merged[scale["column"]] = {**first, "values": list(values.values()), "attributes": list(values)}
        elif first != scale:
            raise InputError(
                f"Column {quoted(scale['column'])} is scaled differently in the two tables. "
                "Read the second with like= the first."
            )
    return tuple(merged.values())


def _merged_attributes(stored: Context, added: Context, scales: Sequence[Scale]) -> tuple[str, ...]:
    """The stored attributes, each nominal column's new values after its old ones, and then the other new ones."""
    grown = {scale["column"]: scale["attributes"] for scale in scales}
    present = set(stored.attributes)
    preceding: dict[str | None, list[str]] = {}
    following = {}
    for scale in stored.scales:
        new = grown[scale["column"]][len(scale["attributes"]) :]
        if own := [name for name in scale["attributes"] if name in present]:
            following[own[-1]] = new
        elif new:  # A column that had no value so far is placed by its neighbour in the added table.
            after = added.attributes[added.attributes.index(new[0]) :]
            preceding.setdefault(next(filter(present.__contains__, after), None), []).extend(new)
    placed = (each for name in stored.attributes for each in (*preceding.get(name, ()), name, *following.get(name, ())))
    return tuple(dict.fromkeys([*placed, *added.attributes]))

"""Adding the objects of one context to another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fcagraph.core.errors import InputError
from fcagraph.core.keywords import option, worded
from fcagraph.core.sets import Sets
from fcagraph.core.text import listed, quoted
from fcagraph.formats.names import is_numbered, next_number
from fcagraph.model.context import Context, numbered
from fcagraph.model.reading import NO_NAMES, Reading
from fcagraph.model.scales import Scale, with_gaps_of, without_objects


def join(stored: Context, added: Context) -> Context:
    """The objects of both, with attributes matched by name, as if the two tables had been read as one.

    A name that is stored already is refused. Objects that have only numbers go on counting.
    """
    names = set(stored.objects)
    if again := [name for name in added.objects if name in names]:
        if added.reading.objects != NO_NAMES and not (added.reading == Reading() and is_numbered(added.objects)):
            raise InputError(
                f"{listed(again)} {'is' if len(again) == 1 else 'are'} already stored. Appending adds new objects "
                f"only. To overwrite stored ones, use {worded(shell='fcagraph update', python='update')}."
            )
        added = replace(added, objects=numbered(len(added.objects), next_number(stored.objects)))
    return _stacked(stored, added)


def overwrite(stored: Context, added: Context) -> Context:
    """As `join`, but a row whose name is stored already takes the place of the stored row."""
    if added.reading.objects == NO_NAMES and added.objects:
        raise InputError(
            "The new rows have no names, so they match no stored object. Give the column of names to "
            f"{option('objects')}, or add them with {worded(shell='fcagraph append', python='append')}."
        )
    both = _stacked(replace(stored, scales=without_objects(stored.scales, added.objects)), added)
    last = {name: row for row, name in enumerate(both.objects)}
    rows = np.fromiter(last.values(), np.int64, len(last))
    crosses = Sets(both.rows.offsets, np.arange(both.crosses)).take(rows)
    return replace(
        both,
        objects=tuple(last),
        rows=Sets(crosses.offsets, both.rows.members[crosses.members]),
        degrees=None if both.degrees is None else both.degrees[crosses.members],
    )


def _stacked(stored: Context, added: Context) -> Context:
    scales = _merged_scales(stored, added)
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
    reading = replace(stored.reading, missing=stored.reading.missing or added.reading.missing)
    graded = np.concatenate(degrees) if degrees else None
    return Context(stored.objects + added.objects, attributes, Sets.joined(parts), graded, scales, reading)


def _merged_scales(stored: Context, added: Context) -> tuple[Scale, ...]:
    merged = {scale["column"]: scale for scale in stored.scales}
    present = {*added.attributes, *(scale["column"] for scale in added.scales)}
    for scale in added.scales:
        first = merged.get(scale["column"])
        merged[scale["column"]] = scale if first is None else _merged_scale(first, scale)
    for name, scale in merged.items() if added.objects and added.reading != Reading() else ():
        if name not in present and scale["attributes"] and present.isdisjoint(scale["attributes"]):
            lacking = {"gaps": {"cells": len(added.objects), "first": added.objects[0]}}
            hidden = scale["method"] in ("ordinal", "marks")
            merged[name] = with_gaps_of(scale, {**lacking, "missing": added.objects if hidden else ()})
    return tuple(merged.values())


def _merged_scale(first: Scale, second: Scale) -> Scale:
    merged = {**second, **with_gaps_of(first, second)}
    if "words" in first and "words" in second:
        merged["words"] = [old or new for old, new in zip(first["words"], second["words"], strict=True)]
    if first["method"] == second["method"] and "values" in first:
        names, values = ([*first[key], *second[key]] for key in ("attributes", "values"))
        by_name = dict(zip(names, values, strict=True))
        return merged | {"values": list(by_name.values()), "attributes": list(by_name)}
    if any(first.get(key) != second.get(key) for key in merged.keys() - {"gaps", "missing", "words"}):
        raise InputError(
            f"Column {quoted(first['column'])} is scaled differently in the two tables. "
            "Read the second with like= the first."
        )
    return merged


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

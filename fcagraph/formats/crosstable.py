"""A table with a row for each object becomes a context: marks and degrees as they are, values through scales."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse, islice

import numpy as np

from fcagraph.core.csv_rows import unguarded
from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.notes import warn
from fcagraph.core.text import counted, listed, quoted
from fcagraph.formats import cells, outline, scaling
from fcagraph.formats.incidence import Slot, rows_of
from fcagraph.formats.names import is_numbered, kept_apart, next_number
from fcagraph.formats.objects import has_row_counter, holds_distinct_words, holds_names, later_names, place_as_before
from fcagraph.formats.rules import EVERY, Rule
from fcagraph.formats.scaling import Scale
from fcagraph.formats.table import Table
from fcagraph.model.context import Context, numbered
from fcagraph.model.reading import Reading

Rules = Mapping[str, Rule]

_RULE_LINE = ("", *("-" * length for length in range(1, 40)))


def read_sheet(table: Table, objects: str | None, rules: Rules, like: Context | None) -> Context:
    """The context of a table as people lay it out, with gaps and rows that are no objects."""
    headed = table.header is not None
    table = outline.tidied(table)
    blank = table.rows_of_only([""])
    filled = table.with_rows(~blank)
    if headed and like is None:
        outline.check_header(filled)
    rules, place, columns = _plan(filled, objects, rules, like)
    if not columns and filled.names[0].lower() not in outline.CORNERS:
        raise InputError(
            f"{table.place} has one column, {quoted(filled.names[0])}, and so no attributes. Separate the cells with "
            "commas, semicolons or tabs or, for lists of items, add --layout transactions."
        )
    if place is not None:
        table = filled.with_rows(~filled.rows_of_only(_RULE_LINE)) if columns else filled
    elif blank.any() and len(filled) and not rules and outline.blank_means_no(filled):
        # Without names, a row of blanks inside the table is how an object without attributes is written.
        inside = (table.lines < filled.lines[-1]) & (table.lengths == len(table.columns))
        if count := int((blank & inside).sum()):
            warn(f"{table.place}: {counted(count, 'row')} of blank cells read as objects without attributes.")
        table = table.with_rows(~blank | inside)
    else:
        table = filled
    table = _labelled(table, place, columns)
    outline.check_rows(table)
    return _context(table, rules, like)


def read_columns(table: Table, objects: str | None, rules: Rules, like: Context | None) -> Context:
    """The context of a table in which every row is an object: a frame, or a Parquet file."""
    rules, place, columns = _plan(table, objects, rules, like)
    return _context(_labelled(table, place, columns), rules, like)


def columns_of(context: Context) -> list[str]:
    """The names of the columns that a context was read from, less that of the objects."""
    scaled = {attribute for scale in context.scales for attribute in scale["attributes"]}
    return [scale["column"] for scale in context.scales] + [name for name in context.attributes if name not in scaled]


def with_decisions(table: Table, rules: Rules, decisions: Sequence[str]) -> Rules:
    """The rules, with one for each decision column that has none."""
    method = "class" if rules.get(EVERY) == Rule("auto") else None if EVERY in rules else "marks"
    known = {*table.names, *numbered(len(table.columns))}
    return {**{name: Rule(method) for name in decisions if method == "class" and name in known}, **rules}


def _plan(table: Table, objects: str | None, rules: Rules, like: Context | None) -> tuple[Rules, int | None, list[int]]:
    """The rules under their columns' names, the column of names, and the columns of attributes."""
    if not table.columns:
        return rules, None, []
    rules = {
        name
        if name == EVERY
        else table.names[table.find(name, "Give each column its own --scale." * ("=" in name))]: rule
        for name, rule in rules.items()
    }
    counter = len(table.columns) > 1 and has_row_counter(table)
    if objects is not None:
        place = None if objects.lower() == "none" and objects not in table.names[1:] else table.find(objects)
        if place is not None and table.names[place] in rules:
            raise OptionError(
                f"Column {quoted(table.names[place])} is given to both --objects and --scale. Choose one."
            )
    elif table.indexed and table.names[0] not in rules:
        place = 0
    elif like is not None:
        rest = table.with_columns(range(counter, len(table.columns)))
        found = place_as_before(rest, _known(rest, like), is_numbered(like.objects))
        place = found + counter if found is not None else 0 if counter else None
    else:
        place = _guessed_names(table, rules, counter)
    unnamed = counter or (objects is not None and not table.names[0])
    return rules, place, [other for other in range(unnamed, len(table.columns)) if other != place]


def _guessed_names(table: Table, rules: Rules, counter: bool) -> int | None:
    name = table.names[0]
    if counter:
        later = later_names(table, rules)
        second = table.names[1] not in rules and holds_distinct_words(table.columns[1])
        return 1 if second else later or 0
    first = name not in rules and holds_names(name, table.columns[0], scaled=EVERY in rules)
    place = 0 if first else later_names(table, rules)
    if place is None and EVERY in rules:
        warn("The objects are numbered. To name them by a column, add --objects COLUMN.")
    elif place is not None and (place or EVERY in rules):
        column = quoted(table.names[place]) if table.names[place] else place + 1
        warn(f"Column {column} names the objects. To make attributes of it, add --objects none.")
    return place


def _known(table: Table, like: Context) -> dict[str, str]:
    """For each column that the stored table has too, in any letter case, its name there."""
    stored = columns_of(like)
    absent = {name.casefold(): name for name in set(stored) - set(table.names)}
    near = {name: absent[name.casefold()] for name in table.names if name.casefold() in absent}
    return near | {name: name for name in stored}


def _labelled(table: Table, place: int | None, columns: Sequence[int]) -> Table:
    return replace(table.with_columns(columns), labels=None if place is None else table.columns[place])


def _context(table: Table, rules: Rules, like: Context | None) -> Context:
    names = kept_apart(list(map(unguarded, table.names)), "column")
    table = replace(table, header=names if like is None else _names_as_before(replace(table, header=names), like))
    _check_ticks(table)
    stored = {scale["column"]: scale for scale in like.scales} if like else {}
    plain = set(like.attributes) if like else set()
    scales, parts = [], []
    for place, name in enumerate(table.names):
        scale = stored.get(name)
        if scale is None and name not in plain and (rule := rules.get(name) or rules.get(EVERY)):
            scale = scaling.fitted(table, place, rule, name in rules)
        if scale is None:
            parts.append(([name], [scaling.marks_slot(table, place, (), _cure(table, place, like))]))
        else:
            scale, slots = scaling.applied(table, place, scale)
            parts.append((scale["attributes"], slots))
        scales.append(scale)
    scaling.report([scale for scale in scales if scale and scale["column"] not in stored])
    return _assembled(table, parts, scales, like.objects if like else ())


def _assembled(
    table: Table, parts: Sequence[tuple[list[str], list[Slot]]], scales: Sequence[Scale | None], before: Sequence[str]
) -> Context:
    attributes = kept_apart([name for names, _ in parts for name in names], "attribute")
    slots, records, rest, start = [], [], iter(attributes), 0
    for (names, own), scale in zip(parts, scales, strict=True):
        slots += [
            slot._replace(attributes=(slot.attributes + np.int32(start + 1)) * (slot.attributes >= 0) - 1)
            for slot in own
        ]
        distinct = list(islice(rest, len(names)))
        records += [{**scale, "attributes": distinct}] if scale else []
        start += len(names)
    if table.labels is None:
        objects = numbered(len(table), next_number(before))
    else:
        guards = "'" in "".join(table.labels.texts)
        objects = kept_apart(
            list(map(unguarded, table.labels.cells)) if guards else table.labels.cells, "object", before
        )
    reading = Reading(layout="table", objects="none" if table.labels is None else None)
    return Context(objects, attributes, *rows_of(table.place, slots, len(table)), tuple(records), reading)


def _names_as_before(table: Table, like: Context) -> list[str]:
    known, stored = _known(table, like), columns_of(like)
    names = [known.get(name, name) for name in table.names]
    absent = list(filterfalse(set(names).__contains__, stored))
    if stored and len(absent) == len(stored):
        raise InputError(
            f"{table.place} has none of the stored table's columns ({listed(stored)}). Give it the same header."
        )
    if absent:
        warn(f"{table.place} lacks {listed(absent)}: its objects get no attribute from there.")
    return names


def _cure(table: Table, place: int, like: Context | None) -> str:
    if like is not None:
        return "Correct it or, to treat it as a value, load the whole table with --scale auto."
    cure = "To treat it as a value, add --scale auto."
    name, words = table.names[place], set(table.columns[place].sample) - {""}
    if any(cells.degree(word) >= 0 for word in words):
        return cure
    if table.labels is None:
        cure += f" To name the objects by this column, add --objects {quoted(name)}."
    elif any(np.isnan(cells.number(word)) for word in words):
        cure += f" To leave the column out, add --scale {quoted(name + '=skip')}."
    if len(table.columns) + (table.labels is not None) in (2, 3) and place + (table.labels is not None) < 2:
        cure += " For object,attribute pairs, add --layout pairs."
    return cure


def _check_ticks(table: Table) -> None:
    """Refuse a table of ticks and crosses alone: both are marks, but here the crosses must mean no."""
    words = {cells.folded(text) for column in table.columns for text in column.sample[:9]}
    if words & cells.TICKS and words & cells.CROSSES and not words & cells.NO:
        for place, column in enumerate(table.columns):
            if (crosses := column.among(text for text in column.sample if cells.folded(text) in cells.CROSSES)).any():
                raise table.wrong_cell(place, crosses, "is a mark, as a tick is. If it means no, replace it by 0.")

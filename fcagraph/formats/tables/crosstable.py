"""A table with a row for each object: which rows and columns are its objects and attributes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import NamedTuple

from fcagraph.core.csv_rows import unguarded
from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.keywords import option
from fcagraph.core.notes import note, warn
from fcagraph.core.text import counted, listed, quoted
from fcagraph.formats.names import is_numbered, kept_apart, next_number
from fcagraph.formats.scaling.assembling import scaled_context
from fcagraph.formats.scaling.choices import EVERY, ScaleChoice, parse_choices
from fcagraph.formats.scaling.fitting import lists_error
from fcagraph.formats.tables import outline, refusals
from fcagraph.formats.tables.columns import SAMPLE
from fcagraph.formats.tables.grid import Grid
from fcagraph.formats.tables.header_rows import with_one_header
from fcagraph.formats.tables.headings import CORNERS, is_naming
from fcagraph.formats.tables.lists import holds_lists
from fcagraph.formats.tables.objects import (
    has_row_counter,
    holds_distinct_words,
    holds_names,
    later_names,
    place_as_before,
)
from fcagraph.formats.tables.sheet import Sheet
from fcagraph.model.context import Context, numbered
from fcagraph.model.reading import NO_NAMES, Reading
from fcagraph.model.scales import column_names

_RULE_LINE = ("", *("-" * length for length in range(1, 40)))
_COPY = re.compile(r"(.*) \([0-9]+\)", re.DOTALL)


class ColumnRoles(NamedTuple):
    """What becomes of each column of a grid."""

    names: int | None
    """The place of the column that names the objects."""
    attributes: list[int]
    """The places of the columns that give attributes."""
    choices: Mapping[str, ScaleChoice]
    reading: Reading
    """The options, with the columns of names and of decisions settled."""


def from_sheet(sheet: Sheet, reading: Reading, like: Context | None) -> Context:
    """The context of a table as people lay it out, with gaps and rows that are no objects."""
    top = outline.top_rows(sheet)
    header = reading.header
    if header is None:
        header = like is None or not _had_no_header(like, top[outline.first_row(top, True)][1])
    grid = outline.tidied(with_one_header(outline.grid_from(sheet, top, outline.first_row(top, header), header)))
    if like is not None and not header:
        grid = _without_decisions(grid, reading, like)
    blank = grid.holding_only([""])
    filled = grid.with_rows(~blank)
    if like is None:
        refusals.check_not_baskets(filled, bool(reading.scale))
        if reading.header is None:
            refusals.check_header(filled, bool(reading.scale))
    roles = _roles(filled, replace(reading, header=header), like)
    if not roles.attributes and filled.names[0].lower() not in CORNERS:
        raise InputError(
            f"{grid.location} has one column, {quoted(filled.names[0])}, and so no attributes. Separate the cells with "
            f"commas, semicolons or tabs or, for lists of items, add {option('layout', 'transactions')}."
        )
    if roles.names is not None:
        grid = filled.with_rows(~filled.holding_only(_RULE_LINE)) if roles.attributes else filled
    elif blank.any() and len(filled) and not reading.scale and outline.blank_means_no(filled):
        # Without names, a row of blanks inside the table is how an object without attributes is written.
        inside = (grid.lines < filled.lines[-1]) & (grid.lengths == len(grid.columns))
        if count := int((blank & inside).sum()):
            warn(f"{grid.location}: {counted(count, 'row')} of blank cells read as objects without attributes.")
        grid = grid.with_rows(~blank | inside)
    else:
        grid = filled
    grid = _labelled(grid, roles)
    refusals.check_rows(grid)
    return _context(grid, roles, like)


def from_grid(grid: Grid, reading: Reading, like: Context | None) -> Context:
    """The context of a table in which every row is an object: a frame, or a Parquet or ARFF file."""
    roles = _roles(grid, reading, like)
    return _context(_labelled(grid, roles), roles, like)


def _had_no_header(like: Context, first: Sequence[str]) -> bool:
    """Whether the stored columns are named by their positions, which the first row here does not repeat."""
    stored, positions = set(column_names(like.attributes, like.scales)), set(numbered(len(first)))
    if like.reading.layout == "table" and like.reading.header is not None:
        return not like.reading.header and not (stored and stored <= set(first) and len(set(first)) == len(first) > 2)
    return bool(stored) and stored <= positions and len(positions - stored) <= 1 and not stored <= set(first)


def _without_decisions(grid: Grid, reading: Reading, like: Context) -> Grid:
    """Where rows without a header lack just the decision columns, give the others their stored positions."""
    stored = {*column_names(like.attributes, like.scales), like.reading.objects or NO_NAMES} - {NO_NAMES}
    rest = [name for name in numbered(len(stored)) if name not in reading.decisions]
    return replace(grid, header=rest) if stored >= set(rest) and len(rest) == len(grid.columns) else grid


def _roles(grid: Grid, reading: Reading, like: Context | None) -> ColumnRoles:
    names = _unguarded(grid, grid.names)
    grid = replace(grid, header=names) if grid.header is not None else grid
    choices = {_chosen_column(grid, name): choice for name, choice in parse_choices(reading.scale).items()}
    known = {*names, *numbered(len(names))} if like is None else ()
    decisions = [names[grid.find(name)] if name in known else name for name in reading.decisions]
    counter = len(grid.columns) > 1 and grid.index is None and has_row_counter(grid)
    taken = {**dict.fromkeys([*decisions, *_declared_values(grid)], ScaleChoice("auto")), **choices}
    if reading.objects is not None:
        numbers = reading.objects.lower() == NO_NAMES and reading.objects not in names[1:]
        place = None if numbers else grid.find(reading.objects)
        if place is not None and (names[place] in choices or names[place] in decisions):
            other = option("scale" if names[place] in choices else "decisions")
            raise OptionError(
                f"Column {quoted(names[place])} is given to both {option('objects')} and {other}. Choose one."
            )
    elif not grid.columns:
        place = None
    elif like is not None:
        place = _names_as_before(grid, like, counter)
    elif grid.index is not None and names[grid.index] not in taken:
        place = grid.index
    else:
        place = _guessed_names(grid, taken, counter)
    unnamed = {0} if counter or (reading.objects is not None and names and not names[0]) else set()
    unnamed |= {grid.index} if grid.index is not None and not names[grid.index] else set()
    attributes = [other for other in range(len(names)) if other != place and other not in unnamed]
    objects = NO_NAMES
    if place is not None:
        objects = str(place + 1) if names[place].lower() == NO_NAMES else names[place]
    return ColumnRoles(place, attributes, choices, replace(reading, objects=objects, decisions=decisions))


def _declared_values(grid: Grid) -> list[str]:
    """The columns that the file declares as lists, or as classes that recur, and so are no names."""
    return [
        name
        for name, column in zip(grid.names, grid.columns, strict=True)
        if name in grid.declared and (grid.declared[name].method == "split" or len(column.values) < 0.9 * len(grid))
    ]


def _chosen_column(grid: Grid, name: str) -> str:
    """The name of the column that a scale is chosen for. The second of one name is `a (2)`."""
    if name == EVERY or ((copy := _COPY.fullmatch(name)) and grid.names.count(copy[1]) > 1):
        return name
    return grid.names[grid.find(name, "Give each column its own scale." if "=" in name else "")]


def _guessed_names(grid: Grid, taken: Mapping[str, ScaleChoice], counter: bool) -> int | None:
    scaled = EVERY in taken and taken[EVERY].method != "marks"
    place: int | None
    if counter:
        place = _names_beside_counter(grid, taken)
    elif grid.names[0] not in taken and holds_names(grid.names[0], grid.columns[0], scaled):
        repeats = len(set(grid.columns[0].sample)) < min(len(grid), SAMPLE)
        gives_way = repeats and scaled and not is_naming(grid.names[0])
        place = (later_names(grid, taken) or 0) if gives_way else 0
    else:
        place = later_names(grid, taken)
        if place is None and grid.names[0] not in taken:
            refusals.check_first_marks(grid)
    if place is None:
        if scaled:
            _report_numbering(grid, taken)
        return None
    name = grid.names[place]
    doubtful = (scaled or place) and not is_naming(name) and name not in grid.declared
    if doubtful and holds_lists(grid.columns[place]):
        raise lists_error(grid, place, f"To name the objects by this column, add {option('objects', name)}.")
    if name and (place or scaled):
        warn(f"Column {quoted(name)} names the objects. To make attributes of it, add {option('objects', NO_NAMES)}.")
    return place


def _names_beside_counter(grid: Grid, taken: Mapping[str, ScaleChoice]) -> int:
    """The column of names in a table that opens with row numbers: those, unless a better one follows."""
    if len(grid.columns) <= 2:
        return 0
    if grid.names[1] not in taken and holds_distinct_words(grid.columns[1]):
        return 1
    return later_names(grid, taken) or 0


def _report_numbering(grid: Grid, taken: Mapping[str, ScaleChoice]) -> None:
    for name, column in zip(grid.names, grid.columns, strict=True):
        if name and name not in taken and len(grid) > 2 and holds_distinct_words(column):
            warn(
                f"The objects are numbered, and each gets an attribute of its own from column {quoted(name)}. "
                f"To name them by it, add {option('objects', name)}."
            )
            return
    note(f"The objects are numbered. To name them by a column, give it to {option('objects')}.")


def _names_as_before(grid: Grid, like: Context, counter: bool) -> int | None:
    """The column of names in a table that continues another."""
    before, folded = like.reading.objects, [name.casefold() for name in grid.names]
    if like.reading.layout == "table" and before not in (None, NO_NAMES) and str(before).casefold() in folded:
        return folded.index(str(before).casefold())
    known = _known(grid, like)
    if grid.index is not None and grid.names[grid.index] not in known:
        return grid.index
    rest = grid.with_columns(range(counter, len(grid.columns)))
    found = place_as_before(rest, known, before == NO_NAMES or is_numbered(like.objects))
    if found is not None:
        return found + counter
    return 0 if counter and before != NO_NAMES else None


def _known(grid: Grid, like: Context) -> dict[str, str]:
    """For each column that the stored table has too, in any letter case, its name there."""
    stored = column_names(like.attributes, like.scales)
    absent = {name.casefold(): name for name in set(stored) - set(grid.names)}
    near = {name: absent[name.casefold()] for name in grid.names if name.casefold() in absent}
    return near | {name: name for name in stored}


def _labelled(grid: Grid, roles: ColumnRoles) -> Grid:
    rest = grid.with_columns(roles.attributes)
    if roles.names is None:
        return rest
    return replace(
        rest, labels=grid.columns[roles.names], labels_heading=grid.names[roles.names] or str(roles.names + 1)
    )


def _context(grid: Grid, roles: ColumnRoles, like: Context | None) -> Context:
    grid = replace(grid, header=kept_apart(_unguarded(grid, grid.names), "column"))
    if like is not None:
        grid = replace(grid, header=_stored_names(grid, like, roles.reading.decisions))
    before = like.objects if like else ()
    if grid.labels is None:
        objects = numbered(len(grid), next_number(before))
    else:
        objects = kept_apart(_unguarded(grid, grid.labels.cells), "object", before)
    return scaled_context(grid, objects, roles.choices, roles.reading, like)


def _unguarded(grid: Grid, names: Sequence[str]) -> Sequence[str]:
    """Names less the apostrophe that keeps a spreadsheet from running them. Typed columns never get one."""
    return names if grid.typed or "'" not in "".join(names) else list(map(unguarded, names))


def _stored_names(grid: Grid, like: Context, optional: Sequence[str]) -> list[str]:
    known, stored = _known(grid, like), column_names(like.attributes, like.scales)
    names = [known.get(name, name) for name in grid.names]
    absent = list(filterfalse(set(names).__contains__, stored))
    if stored and len(absent) == len(stored):
        raise InputError(
            f"{grid.location} has none of the stored table's columns ({listed(stored)}). Give it the same header."
        )
    skipped = [scale["column"] for scale in like.scales if scale["method"] == "skip"]
    if absent := [name for name in absent if name not in optional and name not in skipped]:
        warn(f"{grid.location} lacks {listed(absent)}: its objects get no attribute from there.")
    return names

"""One row for each cross: an object, an attribute and perhaps a degree, among any other columns."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.keywords import option
from fcagraph.core.notes import note, warn
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.core.text import counted, listed, quoted
from fcagraph.formats.names import warn_of_near_names
from fcagraph.formats.scaling.choices import EVERY, parse_choices
from fcagraph.formats.tables import cells, outline
from fcagraph.formats.tables.grid import Grid, find_column
from fcagraph.formats.tables.header_rows import shape
from fcagraph.formats.tables.headings import CORNERS, UNNAMED, is_heading
from fcagraph.formats.tables.lists import holds_lists, items_of, list_separator
from fcagraph.formats.tables.refusals import pair_cure, pair_options
from fcagraph.formats.tables.sheet import Sheet
from fcagraph.model.context import Context, numbered
from fcagraph.model.reading import Reading

_HEADINGS = {
    "objects": re.compile(r"(?i)objects?|对象"),
    "attributes": re.compile(r"(?i)attributes?|属性"),
    "degrees": re.compile(r"(?i)degrees?|membership(?:[ _]degree)?|隶属度"),
}
_UNIT = re.compile(r"[-–—]*|\(.*\)|\[.*\]")
_NO_NAMES = cells.MISSING | cells.SPREADSHEET_ERRORS
_TOP_ROWS = 200


def from_sheet(sheet: Sheet, reading: Reading, like: Context | None) -> Context:
    top = outline.top_rows(sheet, _TOP_ROWS)
    start = outline.first_row(top, True)
    header = reading.header
    if header is None:
        header = _is_header(top[start][1], [row for _, row in top[start + 1 :]], reading, like)
    if not header:
        start = outline.first_row(top, False)
        if sum(map(bool, top[start][1])) == 1 and top[start + 1 :] and not any(top[start + 1][1]):  # A title.
            start = next((at for at in range(start + 1, len(top)) if any(top[at][1])), start)
    elif _lacks_corner([row for _, row in top[start:]]):
        top[start] = top[start][0], ["", *top[start][1]]
    width = max(len(row) for _, row in top[start:])
    names = [*top[start][1], *[""] * width][:width] if header else numbered(width)
    roles = _given_roles(sheet.location, names, reading, like)
    chosen = "objects" in roles and "attributes" in roles
    if like and not header and not chosen:
        _check_as_wide_as_stored(sheet.location, width, like.reading)
    named = len(top[start][1]) if header else width
    only = sorted({*roles.values(), *range(named, width)}) if chosen else []
    grid = outline.grid_from(sheet, top, start, bool(header), only)
    if chosen and header:
        _check_no_longer(grid, named)
    grid = _in_roles(grid, roles if chosen else _all_roles(grid, roles))
    if header is None:
        _check_first_pair(grid)
    elif header:
        grid = _without_units(_without_repeated_header(grid))
        guessed = reading.header is None and like is None and not any(getattr(reading, role) for role in _HEADINGS)
        if guessed or any(name in column.sample for name, column in zip(grid.names, grid.columns[:2], strict=False)):
            warn(
                f"{grid.location}: {listed(grid.names)} is read as the header, with the objects first. "
                f"If it is a pair, add {option('header', False)}."
            )
    return _context(grid, replace(reading, header=bool(header)), like, by_heading=bool(header))


def from_grid(grid: Grid, reading: Reading, like: Context | None) -> Context:
    roles = _given_roles(grid.location, grid.names, reading, like)
    if not {"objects", "attributes"} <= set(roles):
        roles = _all_roles(grid, roles)
    return _context(_in_roles(grid, roles), reading, like, by_heading=True)


def _is_header(
    first: Sequence[str], below: Sequence[Sequence[str]], reading: Reading, like: Context | None
) -> bool | None:
    """Whether the first row is a header; None if the top rows do not show it."""
    given = [name for role in _HEADINGS if (name := getattr(reading, role)) is not None]
    if not all(map(str.isdecimal, given)):
        return True
    if like and like.reading.header and {like.reading.objects, like.reading.attributes} <= set(first):
        return True
    columns = [
        [row[place] for row in below if row != first and row[place : place + 1] not in ([], [""])]
        for place in range(len(first))
    ]
    cells_above = [(text, column) for text, column in zip(first, columns, strict=True) if text]
    if len(cells_above) < 2 or any(text in column for text, column in cells_above[:2]):
        return False
    if like and not set(first).isdisjoint(like.attributes):
        return False
    if any(is_heading(text) or _HEADINGS["degrees"].fullmatch(text) for text in first):
        return True
    if any(cells.is_word(text) and column and not any(map(cells.is_word, column)) for text, column in cells_above):
        return True
    if not any(columns) or (like and like.reading.header is False):
        return False
    alike = (any(map(str.isdigit, text)) and shape(text) in map(shape, column) for text, column in cells_above)
    return False if any(alike) else None


def _check_as_wide_as_stored(location: str, width: int, stored: Reading) -> None:
    """Refuse further rows without a header if they have more columns than those that were stored by name."""
    names = [name for role in _HEADINGS if (name := getattr(stored, role))]
    if stored.layout == "pairs" and stored.header and 1 < len(names) < width and names[:2] != ["object", "attribute"]:
        raise InputError(
            f"{location} has no header that shows which of its {width} columns are {listed(names)}. Give it the stored "
            f"table's header, or give their positions to {option('objects')} and {option('attributes')}."
        )


def _lacks_corner(rows: Sequence[Sequence[str]]) -> bool:
    """Whether each row below the header opens with a name of its own, as R's `write.table` writes them."""
    header, *below = (row for row in rows if any(row))
    if not below or any(len(row) != len(header) + 1 or not row[-1] for row in below):
        return False
    return len({row[0] for row in below}) == len(below) and header[0].lower() not in CORNERS


def _check_no_longer(grid: Grid, width: int) -> None:
    """Refuse a row with more cells than the header, in which the chosen columns may have shifted."""
    if (longer := ~grid.holding_only([""], width)).any():
        raise InputError(
            f"{grid.row_location(int(np.argmax(longer)))} has more cells than the header. "
            "Put a cell that holds a separator in quotes, or name every column."
        )


def _check_first_pair(grid: Grid) -> None:
    """Refuse a first row that shares neither name with another row."""
    same = [column.among([column[0]])[column.codes] for column in grid.columns[:2]]
    if not (same[0] != same[1]).any():
        raise InputError(
            f"{grid.row_location(0)}: {listed(grid.row(0)[:2])} occur nowhere else, as a header's names would. If this "
            f"is the header, add {option('header', True)}. If it is a pair, add {option('header', False)}."
        )


def _without_repeated_header(grid: Grid) -> Grid:
    """The grid less the copies of its header that joining files leaves."""
    objects, attributes = grid.columns[:2]
    if not (named := attributes.among([grid.names[1]])).any():
        return grid
    copies = named[attributes.codes] & objects.among([grid.names[0]])[objects.codes]
    if copies.any():
        warn(f"{grid.location}: the header is repeated in {counted(int(copies.sum()), 'row')}, left out.")
    return grid.with_rows(~copies)


def _without_units(grid: Grid) -> Grid:
    """The grid less a row of units below its header, which has dashes or brackets where the names would be."""
    if not len(grid) or not any(names := grid.row(0)[:2]) or not all(map(_UNIT.fullmatch, names)):
        return grid
    if any(name and column.counts[0] > 1 for name, column in zip(names, grid.columns, strict=False)):
        return grid
    return outline.left_out(grid, np.array([0]))


def _without_total(grid: Grid) -> Grid:
    if not len(grid) or grid.columns[0].verbatim:
        return grid
    name, attribute = grid.row(len(grid) - 1)[:2]
    is_count = attribute.isdecimal() and cells.is_word(grid.columns[1][0])
    is_total = (is_count or not attribute) and cells.folded(name) in outline.TOTALS
    return outline.left_out(grid, np.array([len(grid) - 1])) if is_total else grid


def _names(grid: Grid, place: int) -> tuple[tuple[str, ...], Array]:
    """The distinct names in a column, and each row's number among them; -1 where it has none."""
    column = grid.columns[place]
    names, numbers = column.as_names()
    if column.verbatim:
        return names, numbers
    doubtful = _NO_NAMES.intersection(names)
    if errors := doubtful & cells.SPREADSHEET_ERRORS:
        raise grid.wrong_cell(place, column.among(errors), "is a spreadsheet's error. Correct the cell.")
    if kept := doubtful - cells.NO_ITEM:
        warn(f"{grid.location}: {listed(sorted(kept))} is read as a name. If it is a missing value, empty those cells.")
    if lacking := doubtful & cells.NO_ITEM:
        warn(f"{grid.location}: {listed(sorted(lacking))} is read as a blank.")
        named = np.array([name not in lacking for name in names])
        renumbered = np.where(named, np.cumsum(named, dtype=np.int32) - 1, -1)
        return tuple(compress(names, named)), np.where(numbers < 0, -1, renumbered[numbers])
    return names, numbers


def _given_roles(location: str, names: Sequence[str], reading: Reading, like: Context | None) -> dict[str, int]:
    """The places of the columns that an option, the stored table or their own heading gives a role."""
    roles = {
        role: find_column(names, name, location) for role in _HEADINGS if (name := getattr(reading, role)) is not None
    }
    if len(set(roles.values())) < len(roles):
        raise OptionError(f"{' and '.join(map(option, roles))} name one column twice. Give each its own.")
    folded = [name.casefold() for name in names]
    for role, heading in _HEADINGS.items():
        before = getattr(like.reading, role) if like and like.reading.layout == "pairs" else None
        found = [folded.index(before.casefold())] if before and before.casefold() in folded else []
        found += [at for at, name in enumerate(names) if heading.fullmatch(name)]
        if role not in roles and (free := [at for at in found if at not in roles.values()]):
            roles[role] = free[0]
    return roles


def _all_roles(grid: Grid, given: dict[str, int]) -> dict[str, int]:
    """Give the remaining roles to the remaining columns, in order, if there is no more than one way to."""
    headed = grid.header is not None
    used = [
        at for at, column in enumerate(grid.columns) if not column.blanks.all() or (not len(grid) and grid.names[at])
    ]
    if len(used) > 2 and headed:  # A frame's index, or the row numbers that pandas and R write.
        used = [at for at in used if at not in (0, grid.index) or not UNNAMED.fullmatch(grid.names[at])]
    free = [at for at in used if at not in given.values()]
    open_roles = [role for role in ("objects", "attributes") if role not in given]
    roles, extra = given | dict(zip(open_roles, free, strict=False)), free[len(open_roles) :]
    if len(free) < len(open_roles):
        raise InputError(
            f"{grid.location} has {counted(len(used), 'column')} with text. Pairs need an object and an attribute."
        )
    if not extra or (len(used) == 3 and "attributes" in given):
        return roles
    if len(used) > 3:
        headings = {at: grid.names[at] or str(at + 1) for at in used}
        raise InputError(
            f"{grid.location} has {len(used)} columns: {listed(headings.values(), 12)}. Choose two. "
            f"{pair_cure(_suggested(grid, headings, given))}"
        )
    third, graded = grid.names[extra[0]], not np.isnan(grid.columns[extra[0]].degrees(grid.decimal or ".")).any()
    if graded and not headed:
        return roles | {"degrees": extra[0]}
    cure = f" If it holds degrees, add {option('degrees', third or str(extra[0] + 1))}." if graded else ""
    raise InputError(
        f"{grid.location} has a third column, {quoted(third)}. To leave it out, add "
        f"{option('attributes', grid.names[roles['attributes']] or str(roles['attributes'] + 1))}.{cure}"
    )


def _suggested(grid: Grid, headings: dict[int, str], given: dict[str, int]) -> dict[str, str]:
    """The columns of objects and of attributes: one that is given, and else the likeliest."""
    free = [at for at in headings if at not in given.values()]
    likely = pair_options([headings[at] for at in free], [grid.columns[at] for at in free])
    return {
        role: (grid.names[given[role]] or str(given[role] + 1)) if role in given else likely[role] for role in likely
    }


def _in_roles(grid: Grid, roles: dict[str, int]) -> Grid:
    """The grid of the objects, the attributes and any degrees, in this order."""
    places = [roles[role] for role in _HEADINGS if role in roles]
    return replace(grid, header=[grid.names[at] for at in places], columns=[grid.columns[at] for at in places])


def _context(grid: Grid, reading: Reading, like: Context | None, by_heading: bool) -> Context:
    if by_heading and len(set(grid.names)) == len(grid.names):
        names: dict[str, Any] = {role: name for role, name in zip(_HEADINGS, grid.names, strict=False) if name}
        reading = replace(reading, **names)
    grid = _without_total(grid)
    with ThreadPoolExecutor(2) as pool:
        (objects, owners), (attributes, members) = pool.map(_names, [grid, grid], [0, 1])
    if (unnamed := (owners < 0) & (members >= 0)).any():
        if reading.missing is None:
            row = int(np.argmax(unnamed))
            raise InputError(
                f"{grid.row_location(row)}: {quoted(grid.columns[1][row])} has no object in column "
                f"{quoted(grid.names[0])}. Name it or, to leave out such rows, add {option('missing', 'no')}."
            )
        warn(f"{grid.location}: {counted(int(unnamed.sum()), 'row')} without an object, left out.")
        return _context(grid.with_rows(~unnamed), reading, like, by_heading)
    rows = np.flatnonzero(members >= 0)
    if len(rows) < len(members) and (bare := np.flatnonzero((members < 0) & (owners >= 0))).size:
        first = quoted(objects[owners[bare[0]]])
        say = warn if bare[0] == 0 else note  # In the first row it may be a title.
        say(f"{grid.location}: {counted(len(bare), 'row')} with an object and no attribute, such as {first}.")
    warn_of_near_names(objects, "object", like.objects if like else ())
    warn_of_near_names(attributes, "attribute", like.attributes if like else ())
    if like and like.reading.layout == "pairs":
        reading = replace(reading, scale=reading.scale or like.reading.scale)
    if separator := _list_separator(grid, reading):
        attributes, items = items_of(grid.columns[1], separator)
        items = items.take(grid.columns[1].codes)
        items = items.where(items.members >= 0)
        rows, members = items.owners, items.members
    elif len(rows) < len(members):
        members = members[rows]
    owners = owners if len(rows) == len(owners) and not separator else owners[rows]
    shift = len(attributes).bit_length()
    wide: Any = np.uint32 if len(objects) << shift < 1 << 32 else np.uint64
    pairs, degrees = _distinct(grid, rows, owners.astype(wide) << shift | members.astype(wide))
    offsets = offsets_of(np.bincount((pairs >> shift).astype(np.intp), minlength=len(objects)))
    crosses = Sets(offsets, (pairs & ((1 << shift) - 1)).astype(np.int32))
    return Context(objects, attributes, crosses, degrees, reading=reading)


def _list_separator(grid: Grid, reading: Reading) -> str | None:
    """What parts the attributes in one cell, if they are a frame's lists or a scale says that they are to be split."""
    name, column = grid.names[1], grid.columns[1]
    if (declared := grid.declared.get(name)) and declared.method == "split":
        return cells.ITEM_SEPARATOR
    split = {chosen for chosen, choice in parse_choices(reading.scale).items() if choice.method == "split"}
    if split - {name, EVERY}:
        raise OptionError(f"Of pairs, only the attributes can be split: give {option('scale', f'{name}=split')}.")
    if split:
        return list_separator(column.texts) or ","
    if holds_lists(column):
        warn(
            f"{grid.location}, column {quoted(name)} seems to hold several attributes in a cell, which are kept whole. "
            f"For an attribute of each, add {option('scale', f'{name}=split')}."
        )
    return None


def _distinct(grid: Grid, rows: Array, pairs: Array) -> tuple[Array, Array | None]:
    """The pairs in rising order, each once, and their degrees. `rows` gives each pair's row of the grid."""
    repeated = np.zeros(len(pairs), bool)
    if len(grid.columns) == 2:
        pairs.sort()
        np.equal(pairs[1:], pairs[:-1], out=repeated[1:])
        return pairs[~repeated], None
    order = np.argsort(pairs, kind="stable")
    rows, pairs = rows[order], pairs[order]
    degrees = _degrees(grid)[rows]
    np.equal(pairs[1:], pairs[:-1], out=repeated[1:])
    if (clash := np.flatnonzero(repeated & (np.diff(degrees, prepend=0) != 0))).size:
        earlier, row = rows[clash[0] - 1 : clash[0] + 1]
        raise InputError(
            f"{grid.row_location(row)}: {listed(grid.row(row)[:2])} has another degree in row {grid.lines[earlier]}. "
            "Keep one of the two."
        )
    kept = ~repeated & (degrees > 0)
    return pairs[kept], degrees[kept]


def _degrees(grid: Grid) -> Array:
    column = grid.columns[2]
    degrees = column.degrees(grid.decimal or ".")
    if (wrong := np.isnan(degrees)).any():
        raise grid.wrong_cell(2, wrong, "is neither a mark nor a degree. Give a number from 0 to 1, or leave it out.")
    # Beside numbers a blank is a degree left out, and so 1. Beside marks such as x it is a no.
    if np.isnan(column.numbers(grid.decimal or ".")[~column.blanks]).any():
        return degrees[column.codes]
    return np.where(column.blanks, 1.0, degrees)[column.codes]

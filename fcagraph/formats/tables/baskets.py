"""One row for each object, listing its attributes: and the headers, padding and counts that come with such rows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.keywords import option
from fcagraph.core.notes import warn
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.core.text import counted, listed, quoted
from fcagraph.formats.names import kept_apart, next_number, warn_of_near_names
from fcagraph.formats.scaling.choices import EVERY, parse_choices
from fcagraph.formats.tables import cells
from fcagraph.formats.tables.columns import SAMPLE, CellColumn, Numbering, first_seen
from fcagraph.formats.tables.grid import Grid, find_column
from fcagraph.formats.tables.header_rows import shape
from fcagraph.formats.tables.headings import OWNERS, is_heading, is_naming
from fcagraph.formats.tables.incidence import as_sets
from fcagraph.formats.tables.lists import are_lists, items_of, list_separator
from fcagraph.formats.tables.outline import TITLE_ROWS
from fcagraph.model.context import Context, numbered
from fcagraph.model.reading import NO_NAMES, Reading

_PADDING = cells.MISSING - {"?"} | {"None"}
_WITH_COUNT = re.compile(r"(?!\d\d?:\d\d$)(.*\S)(?:: ?| ?\(| [x×*] ?)([0-9]+(?:\.[0-9]+)?)\)?", re.DOTALL)
_ENOUGH_ROWS = 5
"""In fewer rows, that an item occurs only once says nothing."""


class Baskets(NamedTuple):
    names: Sequence[str]
    """The distinct texts of the cells, in order of first appearance. One may be blank."""
    items: Sets
    """The numbers of each row's cells, as written: in any order, and perhaps twice."""

    @classmethod
    def of(cls, rows: Iterable[Sequence[str]], verbatim: bool = False) -> "Baskets":
        sizes: list[int] = []
        typed = Numbering()

        def measured(row: Sequence[str]) -> Sequence[str]:
            sizes.append(len(row))
            return row

        codes = typed.codes(chain.from_iterable(map(measured, rows)))
        baskets = cls(list(typed), Sets(offsets_of(np.array(sizes, np.int64)), codes))
        return baskets if verbatim else baskets.renamed(list(map(cells.trimmed, typed)))

    def renamed(self, names: Sequence[str]) -> "Baskets":
        """The same with a new name for each, of which some may be equal."""
        distinct = Numbering()
        members = distinct.codes(names)[self.items.members]
        return Baskets(list(distinct), Sets(self.items.offsets, members))

    def with_items(self, items: Sets) -> "Baskets":
        used, members = first_seen(items.members, len(self.names))
        return Baskets([self.names[number] for number in used.tolist()], Sets(items.offsets, members))

    def where(self, keep: Array) -> "Baskets":
        return self if keep.all() else self.with_items(self.items.where(keep))

    def among(self, texts: Iterable[str]) -> Array:
        """Marks the cells that are one of these texts."""
        return np.fromiter(map(frozenset(texts).__contains__, self.names), bool, len(self.names))[self.items.members]

    def row(self, row: int) -> list[str]:
        return [self.names[number] for number in self.items[row].tolist()]

    @property
    def counts(self) -> Array:
        """How often each text occurs."""
        return np.bincount(self.items.members, minlength=len(self.names))

    @property
    def filled_rows(self) -> Array:
        """The rows that hold any text."""
        return np.flatnonzero(self.items.where(~self.among([""])).sizes)

    @property
    def positions(self) -> Array:
        """Each cell's place in its row."""
        return np.arange(len(self.items.members)) - np.repeat(self.items.offsets[:-1], self.items.sizes)


def context(
    location: str, baskets: Baskets, reading: Reading, like: Context | None, names: Sequence[str] | None = None
) -> Context:
    """The context of some rows. If the format itself gives the columns' `names`, no row is a header."""
    earlier = like.reading if like and like.reading.layout == "transactions" else Reading()
    reading = replace(reading, objects=reading.objects or earlier.objects, scale=reading.scale or earlier.scale)
    counts = _counts_choice(reading)
    worded = not all(map(str.isdecimal, baskets.names))
    if worded and names is None and any(map(str.isalpha, "".join(baskets.names))):
        baskets = _without_margins(location, baskets, reading)
    header = reading.header
    if names is None and header is None:
        header = worded and _has_header(location, baskets, reading, like)
    if names is None and header:
        names, baskets = _split_header(location, baskets, reading)
        reading = replace(reading, header=True)
    column = (
        None if reading.objects in (None, NO_NAMES) else _names_column(location, names, str(reading.objects), earlier)
    )
    if column is None and names and not names[0]:  # The row numbers that pandas and R write.
        baskets = baskets.where(baskets.positions > 0)
    elif reading.objects is None and worded:
        _check_unnamed(location, baskets, names)
    if column is None:
        objects = numbered(len(baskets.items), next_number(like.objects if like else ()))
    else:
        objects, baskets = _split_names(baskets, column, like)
    if worded:
        baskets = _without_counts(location, _with_lists_split(location, _without_padding(location, baskets)), counts)
        warn_of_near_names(baskets.names, "item", like.attributes if like else ())
    if empty := int((baskets.items.sizes == 0).sum()):
        warn(f"{location}: {counted(empty, 'line')} without items read as objects without attributes.")
    settled = replace(reading, objects=NO_NAMES if column is None else reading.objects)
    rows = as_sets(baskets.items.offsets, baskets.items.members)
    return Context(objects, tuple(baskets.names), rows, reading=settled)


def from_grid(grid: Grid, reading: Reading, like: Context | None) -> Context:
    """The context of a frame whose cells are items, or lists of them. An index names the objects."""
    if grid.index is not None and reading.objects is None:
        reading = replace(reading, objects=str(grid.index + 1))
    places = [at for at, name in enumerate(grid.names) if at != grid.index or reading.objects in (name, str(at + 1))]
    texts = zip(*(grid.columns[at].cells for at in places), strict=True)
    items = (cells.ITEM_SEPARATOR.join(row).split(cells.ITEM_SEPARATOR) for row in texts)
    rows = Baskets.of(items, any(column.verbatim for column in grid.columns))
    return context(grid.location, rows, reading, like, [grid.names[at] or str(at + 1) for at in places])


def _counts_choice(reading: Reading) -> str:
    choices = parse_choices(reading.scale)
    method = choices[EVERY].method if EVERY in choices else "auto"
    if set(choices) - {EVERY} or method not in ("auto", "marks", "nominal"):
        raise OptionError(f"{option('scale', list(reading.scale))} does not apply to transactions. Leave it out.")
    return method


def _first_filled(baskets: Baskets) -> int:
    filled = baskets.filled_rows
    return int(filled[0]) if len(filled) else 0


def _without_margins(location: str, baskets: Baskets, reading: Reading) -> Baskets:
    """The rows less the blank ones around them, and less remarks and titles at the top."""
    filled = baskets.filled_rows.tolist()
    counts = baskets.counts
    top = [[text for text in baskets.row(row) if text] for row in filled[: TITLE_ROWS + 1]]
    start = 0
    for start, (row, below) in enumerate(pairwise([*top, []])):
        alone = len(set(row)) == 1 and counts[baskets.names.index(row[0])] == len(row) and reading.header is not False
        apart = bool(below) and len(row) == 1 and filled[start + 1] > filled[start] + 1 and not _is_headings(row)
        over_header = len(below) > 1 and _is_headings(below) and not row[0][-1].isdigit()
        if not below or not (row[0].startswith("# ") or (alone and (apart or over_header))):
            break
    if start:
        warn(f"{location}: left out above the table: {listed(row[0] for row in top[:start])}.")
    if not filled or (filled[start], filled[-1] + 1) == (0, len(baskets.items)):
        return baskets
    return baskets.with_items(baskets.items.span(filled[start], filled[-1] + 1))


def _is_headings(row: Sequence[str]) -> bool:
    return all(is_heading(text.rstrip("0123456789 _")) for text in row)


def _has_header(location: str, baskets: Baskets, reading: Reading, like: Context | None) -> bool:
    """Whether the first row is a header. One that may be is refused."""
    if reading.objects not in (None, NO_NAMES) and not str(reading.objects).isdecimal():
        return like is None or reading.objects in baskets.row(_first_filled(baskets))
    if len(baskets.items) < 2:
        return len(baskets.names) > 1 and _is_headings(baskets.names)
    row, counts = _first_filled(baskets), baskets.counts
    first = [text for text in baskets.row(row) if text]
    if len(first) > 1 and baskets.row(row) == ["", *map(str, range(len(first)))]:
        return True  # The numbers that pandas gives to columns and rows.
    if not first or any(counts[number] > 1 and baskets.names[number] for number in baskets.items[row].tolist()):
        return False
    if like and not set(first).isdisjoint(like.attributes):
        return False
    if like and like.reading.layout == "transactions" and like.reading.header:
        return True
    below = {shape(name) for name in baskets.names[len(first) + 1 : 1_000]}
    series = [text for text in first if not is_heading(text)]
    steps = np.diff([int(re.sub(r"[^0-9]", "", text)[:18] or -9) for text in series])
    is_series = len(series) > 1 and len(set(map(shape, series))) == 1 and (steps == 1).all()
    if not series or (is_series and shape(series[0]) not in below):
        return True
    shared = np.array([bool(name) for name in baskets.names]) & (counts > 1)
    alone = (baskets.items.where(shared[baskets.items.members]).sizes == 0) & (baskets.items.sizes > 0)
    if len(series) < len(first) or (alone.sum() == 1 and len(alone) >= _ENOUGH_ROWS and like is None):
        raise InputError(
            f"{location}: the first row ({listed(first, 4)}) occurs nowhere else, as a header's names would. "
            f"If it is the header, add {option('header', True)}. If it lists items, add {option('header', False)}."
        )
    return False


def _split_header(location: str, baskets: Baskets, reading: Reading) -> tuple[list[str], Baskets]:
    row = _first_filled(baskets)
    names, rest = baskets.row(row), baskets.with_items(baskets.items.span(row + 1, len(baskets.items)))
    if reading.header is None or not set(filter(None, names)).isdisjoint(rest.names):
        warn(f"{location}: {listed(names)} is read as the header. If it lists items, add {option('header', False)}.")
    return names, rest


def _names_column(location: str, names: Sequence[str] | None, objects: str, earlier: Reading) -> int:
    if not names and not objects.isdecimal() and objects == earlier.objects:
        return 0
    return find_column(
        names or ["1"], objects, location, f"Without a header, {option('objects', '1')} takes the first item."
    )


def _check_unnamed(location: str, baskets: Baskets, names: Sequence[str] | None) -> None:
    """Refuse rows whose first cell is more likely a name than an item."""
    firsts = baskets.items.members[baskets.items.offsets[:-1][baskets.items.sizes > 0]]
    counts = baskets.counts
    recurring = any(count > 1 and name not in _PADDING for name, count in zip(baskets.names, counts, strict=True))
    labelled = all(baskets.names[first].endswith(":") for first in firsts[:_ENOUGH_ROWS].tolist())
    before_lists = baskets.items.sizes.max(initial=0) == 2 and are_lists(_last_cells(baskets))
    single = ((len(firsts) >= _ENOUGH_ROWS and recurring) or labelled or before_lists) and (counts[firsts] == 1).all()
    headed = names and len(names) > 1 and (is_naming(names[0]) or OWNERS.fullmatch(names[0]))
    if len(firsts) and (single or headed):
        raise InputError(
            f"{location}: each row opens with what may be its name, such as {quoted(baskets.names[firsts[0]])}. If so, "
            f"add {option('objects', '1')}. If it is an item, add {option('objects', NO_NAMES)}."
        )


def _last_cells(baskets: Baskets) -> list[str]:
    """The distinct texts that the first rows end in."""
    ends = baskets.items.offsets[1:][baskets.items.sizes > 0][:SAMPLE]
    return [baskets.names[number] for number in np.unique(baskets.items.members[ends - 1]).tolist()]


def _split_names(baskets: Baskets, column: int, like: Context | None) -> tuple[tuple[str, ...], Baskets]:
    filled = baskets.filled_rows
    baskets = Baskets(baskets.names, baskets.items.take(filled))
    is_name = baskets.positions == column
    names = [baskets.names[row[0]] if row else "" for row in baskets.items.where(is_name)]
    return kept_apart(names, "object", like.objects if like else ()), baskets.with_items(baskets.items.where(~is_name))


def _without_padding(location: str, baskets: Baskets) -> Baskets:
    """The rows less blanks and `nan` and, if they are equally long, less the `NA` or `None` that made them so."""
    sizes, keep = baskets.items.sizes, ~baskets.among(cells.NO_ITEM)
    padding = _PADDING.intersection(baskets.names) - {""}
    if padding - cells.NO_ITEM and len(set(sizes[baskets.items.where(keep).sizes > 0].tolist())) == 1:
        words = baskets.positions + 1
        last = baskets.items.maxima(np.where(baskets.among(_PADDING), 0, words))
        keep &= words <= np.repeat(last, sizes)
    kept = baskets.where(keep)
    if padding and (~keep & ~baskets.among([""])).any():
        warn(f"{location}: {listed(sorted(padding))} is read as padding, and left out.")
    return kept


def _with_lists_split(location: str, baskets: Baskets) -> Baskets:
    """Where no row has more than one cell, and those are lists, the items inside them."""
    names = list(baskets.names)
    if baskets.items.sizes.max(initial=0) > 1:
        if are_lists(_last_cells(baskets)):
            warn(
                f"{location}: some cells seem to hold several items, and are kept whole. To split one column, "
                f"read the rows as pairs: give it to {option('attributes')} and, with =split, to {option('scale')}."
            )
        return baskets
    if not (are_lists(names[:SAMPLE]) or list_separator(names)):
        return baskets
    warn(f"{location}: each row's items are in one cell, which is split.")
    items, lists = items_of(CellColumn(np.arange(len(names)), names), list_separator(names))
    lists = lists.where(lists.members >= 0).take(baskets.items.members)
    return Baskets(items, Sets(lists.offsets[baskets.items.offsets], lists.members))


def _without_counts(location: str, baskets: Baskets, method: str) -> Baskets:
    """The rows less their counts: of each item, as in `milk:2` or `milk,2`, or of all items, in the first cell."""
    if method == "nominal" or not baskets.names:
        return baskets
    items = baskets.items
    values = np.array([cells.number(name) if name[0].isdigit() else np.nan for name in baskets.names])
    if not np.isnan(values).all() and np.isnan(values).any():
        numbers, positions = values[items.members], baskets.positions
        if (numbers[positions == 0] == items.sizes[items.sizes > 0] - 1).all():
            warn(f"{location}: the first cell of each row counts its items, and is left out.")
            return _without_counts(location, baskets.where(positions > 0), method)
        if not (items.sizes % 2).any() and (np.isnan(numbers) == (positions % 2 == 0)).all():
            _require_counts_choice(location, ",".join(baskets.row(_first_filled(baskets))[:2]), method)
            return baskets.where(np.append(numbers[1:] > 0, False))
    matches = [_WITH_COUNT.fullmatch(name) for name in baskets.names]
    found = [match for match in matches if match]
    if not found or (2 * len(found) < len(matches) and method != "marks"):
        return baskets
    _require_counts_choice(location, found[0][0], method)
    had = np.array([not match or float(match[2]) > 0 for match in matches])
    bare = [match[1] if match else name for match, name in zip(matches, baskets.names, strict=True)]
    return baskets.renamed(bare).where(had[items.members])


def _require_counts_choice(location: str, example: str, method: str) -> None:
    if method != "marks":
        raise InputError(
            f"{location}: {quoted(example)} may be an item and its count. To leave the counts out, add "
            f"{option('scale', 'marks')}. To keep the items as they are written, add {option('scale', 'nominal')}."
        )

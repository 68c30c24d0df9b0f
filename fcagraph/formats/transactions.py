"""One line for each object, listing its attributes: FIMI's numbers, or baskets of names."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError
from fcagraph.core.notes import warn
from fcagraph.core.sets import offsets_of
from fcagraph.core.text import counted
from fcagraph.formats import delimited
from fcagraph.formats.cells import trimmed
from fcagraph.formats.columns import Numbering, first_seen
from fcagraph.formats.incidence import as_sets
from fcagraph.formats.names import kept_apart, next_number
from fcagraph.formats.source import Source
from fcagraph.model.context import Context, numbered

OPENING = re.compile(rb"\s*[0-9]+ [0-9 \n]*\Z")

Items = tuple[Sequence[str], Array, Array]
"""The names of the items, where each line starts, and the numbers of all items, line after line."""

_ITEM_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")
_TABLE_SIGNS = re.compile(rb"[,;]|[0-9]\.[0-9]")


def read(source: Source, stated: bool, named: bool, before: Sequence[str]) -> Context:
    """Read a text. Unless the layout was `stated`, refuse one that may be a table."""
    if not source.utf8:
        raise InputError(f"{source.place} is empty. Give one line for each object, listing its attributes.")
    if not stated and _TABLE_SIGNS.search(source.utf8, 0, 10_000):
        raise _unclear(source.place)
    items = None if named or len(source.utf8) <= delimited.ARROW_BYTES else _numbered_items(source.utf8)
    if items is None and named:
        return from_baskets(source.place, _baskets(source), named, before)
    items = items or _named_items(_baskets(source))
    context = _context(source.place, items, numbered(len(items[1]) - 1, next_number(before)))
    if not stated and _may_be_matrix(context, np.diff(items[1])):
        raise _unclear(source.place)
    return context


def from_baskets(place: str, baskets: Iterable[Sequence[str]], named: bool, before: Sequence[str]) -> Context:
    """From each object's items. If the objects are `named`, the first item of each basket is its name."""
    if not named:
        items = _named_items(baskets)
        return _context(place, items, numbered(len(items[1]) - 1, next_number(before)))
    rows = [basket for basket in baskets if any(basket)]
    objects = kept_apart([trimmed(row[0]) for row in rows], "object", before)
    return _context(place, _named_items(row[1:] for row in rows), objects)


def write(context: Context, path: Path) -> None:
    """FIMI. Attributes that are named by numbers keep them; others are numbered from 1."""
    items: Sequence[str] = context.attributes
    if not all(map(_ITEM_NUMBER.fullmatch, items)):
        items = numbered(len(items))
        warn("FIMI holds no names: each attribute is written as its position, from 1.")
    with path.open("w", encoding="ascii", newline="") as file:
        file.writelines(" ".join([items[number] for number in row]) + "\n" for row in context.rows)


def _baskets(source: Source) -> Iterable[Sequence[str]]:
    text, separator = delimited.separated(source)
    by_spaces = separator == " " or (separator.encode() not in text and source.suffix not in (".csv", ".tsv"))
    if by_spaces or not re.search(rb"[^0-9\s]", text):
        return (line.split() for line in text.decode().removesuffix("\n").split("\n"))
    return (row for _, row in delimited.records(source.place, text, separator))


def _named_items(baskets: Iterable[Sequence[str]]) -> Items:
    sizes: list[int] = []
    typed, names = Numbering(), Numbering()

    def measured(basket: Sequence[str]) -> Sequence[str]:
        sizes.append(len(basket))
        return basket

    codes = typed.codes(chain.from_iterable(map(measured, baskets)))
    numbers = np.array([names[name] if (name := trimmed(text)) else -1 for text in typed], np.int32)[codes]
    return list(names), offsets_of(numbers >= 0)[offsets_of(np.array(sizes, np.int64))], numbers[numbers >= 0]


def _numbered_items(text: bytes) -> Items | None:
    """The items, if all are small whole numbers without leading zeros. Arrow reads them as a single column."""
    import pyarrow as pa
    from pyarrow import csv

    octets = np.frombuffer(text if text.endswith(b"\n") else text + b"\n", np.uint8)
    digits, line_ends = octets >= ord("0"), octets == ord("\n")
    spaces = octets == ord(" ")
    plain = np.count_nonzero(digits) + np.count_nonzero(line_ends) + np.count_nonzero(spaces) == len(octets)
    starts = digits.copy()
    starts[1:] &= ~digits[:-1]
    if not plain or octets.max() > ord("9") or (starts[:-1] & digits[1:] & (octets[:-1] == ord("0"))).any():
        return None
    one_to_a_line = octets - spaces.view(np.uint8) * np.uint8(ord(" ") - ord("\n"))
    try:
        column = csv.read_csv(
            pa.py_buffer(one_to_a_line),
            csv.ReadOptions(column_names=["item"]),
            csv.ParseOptions(quote_char=False),
            csv.ConvertOptions(column_types={"item": pa.int32()}, null_values=[]),
        ).column(0)
    except pa.ArrowInvalid:
        return None
    if not len(column):
        return None
    numbers = np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks if len(chunk)])
    if (bound := int(numbers.max()) + 1) > 4 * len(text):
        return None
    used, members = first_seen(numbers, bound)
    return (
        list(map(str, used.tolist())),
        np.concatenate([[0], _counts_before(starts, np.flatnonzero(line_ends))]),
        members,
    )


def _counts_before(flags: Array, places: Array) -> Array:
    """For each place, how many flags are set before it. Counting by 64-bit words spares a sum over every flag."""
    words = np.zeros(len(flags) // 64 + 1, "<u8")
    packed = np.packbits(flags, bitorder="little")
    words.view(np.uint8)[: len(packed)] = packed
    below = (np.uint64(1) << (places & 63).astype(np.uint64)) - np.uint64(1)
    return offsets_of(np.bitwise_count(words))[places >> 6] + np.bitwise_count(words[places >> 6] & below)


def _context(place: str, items: Items, objects: tuple[str, ...]) -> Context:
    names, offsets, members = items
    if empty := int((offsets[1:] == offsets[:-1]).sum()):
        warn(f"{place}: {counted(empty, 'line')} without items read as objects without attributes.")
    return Context(objects, tuple(names), as_sets(offsets, members))


def _may_be_matrix(context: Context, sizes: Array) -> bool:
    """Whether the lines below the first are equally long, and most lines repeat an item."""
    return bool(len(sizes) > 1 and not np.ptp(sizes[1:]) and 2 * (context.rows.sizes < sizes).sum() > len(sizes))


def _unclear(place: str) -> InputError:
    return InputError(
        f"{place} may be a table, or a list of items on each line. Add --layout table (with --no-header if it has "
        "none) or --layout transactions."
    )

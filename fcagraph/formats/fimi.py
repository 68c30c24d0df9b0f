"""Text with one line for each object, listing its attributes: FIMI's and SPMF's numbers, or baskets of names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError
from fcagraph.core.keywords import option
from fcagraph.core.notes import warn
from fcagraph.core.sets import Sets, from_arrow, offsets_of
from fcagraph.formats import delimited
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.tables.baskets import Baskets
from fcagraph.formats.tables.cells import degree, trimmed
from fcagraph.formats.tables.columns import first_seen
from fcagraph.formats.tables.refusals import together
from fcagraph.model.context import Context, numbered

SUFFIXES = (".dat", ".fimi", ".basket")
_REMARKS = rb"(?:\s*[#%][^\n]*\n)*+"
_SPMF_SIGN = rb"\s*@(?:CONVERTED_FROM_\w+\s|ITEM=)"
OPENING = re.compile(rb"%s|%s\s*[0-9]+ (?:[0-9 ]++|\n%s)*+\Z" % (_SPMF_SIGN, _REMARKS, _REMARKS))

_ITEM_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")
_TABLE_SIGNS = re.compile(rb"[,;]|[0-9]\.[0-9]")
_COMMENT = re.compile(rb"^[@#%][^\n]*\n?", re.MULTILINE)
_ITEM_NAME = re.compile(r"^@ITEM=([0-9]+)=(.*)", re.MULTILINE)
_UTILITIES = re.compile(rb"[0-9 ]+:[0-9.]+:[0-9. -]+(?:\n|\Z)")
_SEQUENCE = re.compile(rb"[^\n]* -1 -2 *(?:\n|\Z)")
_LONGEST_COINCIDENCE = 9
"""More lines of two items each are pairs, whatever the file is called."""


def baskets(file: InputFile, *, stated: bool, continued: bool = False) -> Baskets:
    """The items of each line. Unless the layout is `stated`, refuse what may be a table or pairs.

    A few lines that have `continued` other baskets may well be equally long.
    """
    text = _without_spmf_additions(file)
    stated = stated or bool(re.match(_SPMF_SIGN, file.utf8))
    if not text:
        raise InputError(f"{file.location} is empty. Give one line for each object, listing its attributes.")
    if not stated and _TABLE_SIGNS.search(text, 0, 10_000):
        raise _unclear(file, "a table", option("layout", "table"))
    found = _numbered_items(text) or _worded_items(replace(file, content=text, encoding="utf-8"))
    if not stated:
        _check_lengths(file, found, file.suffix in SUFFIXES or continued)
    if text is not file.utf8 and (names := dict(_ITEM_NAME.findall(file.utf8.decode()))):
        return found.renamed([names.get(name, name).strip() for name in found.names])
    return found


def write(context: Context, path: Path) -> None:
    """FIMI. Attributes that are named by numbers keep them; others are numbered from 1."""
    items: Sequence[str] = context.attributes
    if not all(map(_ITEM_NUMBER.fullmatch, items)):
        items = numbered(len(items))
        warn("FIMI holds no names: each attribute is written as its position, from 1.")
    with path.open("w", encoding="ascii", newline="") as file:
        file.writelines(" ".join([items[number] for number in row]) + "\n" for row in context.rows)


def _without_spmf_additions(file: InputFile) -> bytes:
    """The text less the comments and utilities that SPMF puts among lines of numbers."""
    text = file.utf8
    if any(sign in text for sign in (b"@", b"#", b"%")):
        bare = _COMMENT.sub(b"", text)
        text = bare if bare.strip() and not re.search(rb"[^0-9\s:.-]", bare) else text
    if _SEQUENCE.match(text):
        raise InputError(f"{file.location} holds SPMF's sequences, which are no sets. Give each line's items alone.")
    if _UTILITIES.match(text):
        warn(f"{file.location}: SPMF's utilities, after the first colon of each line, are left out.")
        text = re.sub(rb":[^\n]*", b"", text)
    return text


def _worded_items(file: InputFile) -> Baskets:
    text, separator = delimited.separated(file)
    lines = text.decode().removesuffix("\n").split("\n")
    if all(line.startswith("[") and line.endswith("]") for line in lines):
        return Baskets.of([line] for line in lines)
    by_spaces = separator == " " or (separator.encode() not in text and file.suffix not in (".csv", ".tsv"))
    if (by_spaces and b'"' not in text) or not re.search(rb"[^0-9\s]", text):
        return Baskets.of(map(str.split, lines))
    texts, rows = delimited.sheet(file).rows_from(0)
    found = Baskets(texts.to_pylist(), rows).with_items(rows)
    return found.renamed(list(map(trimmed, found.names)))


def _numbered_items(text: bytes) -> Baskets | None:
    """The items, if all are small whole numbers without leading zeros. Arrow reads them as a single column."""
    octets = np.frombuffer(text if text.endswith(b"\n") else text + b"\n", np.uint8)
    if octets.max() > ord("9"):
        return None
    # Fresh memory costs more than these comparisons, so one array of flags serves them all.
    digits, flags = octets >= ord("0"), octets == ord("\n")
    line_ends, starts = np.flatnonzero(flags), np.empty_like(digits)
    starts[0] = digits[0]
    np.greater(digits[1:], digits[:-1], out=starts[1:])
    np.equal(octets, ord("0"), out=flags)
    flags &= starts
    flags[:-1] &= digits[1:]
    if flags.any():
        return None
    spaces = np.equal(octets, ord(" "), out=flags)
    if np.count_nonzero(digits) + len(line_ends) + np.count_nonzero(spaces) < len(octets):
        return None
    one_to_a_line = spaces.view(np.uint8)
    one_to_a_line *= np.uint8(ord(" ") - ord("\n"))
    np.subtract(octets, one_to_a_line, out=one_to_a_line)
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
    numbers = np.concatenate([from_arrow(chunk) for chunk in column.chunks])
    if (bound := int(numbers.max()) + 1) > 4 * len(text):
        return None
    used, members = first_seen(numbers, bound)
    offsets = np.concatenate([[0], _counts_before(starts, line_ends)])
    return Baskets(list(map(str, used.tolist())), Sets(offsets, members))


def _counts_before(flags: Array, places: Array) -> Array:
    """For each place, how many flags are set before it. Counting by 64-bit words spares a sum over every flag."""
    words = np.zeros(len(flags) // 64 + 1, "<u8")
    packed = np.packbits(flags, bitorder="little")
    words.view(np.uint8)[: len(packed)] = packed
    below = (np.uint64(1) << (places & 63).astype(np.uint64)) - np.uint64(1)
    return offsets_of(np.bitwise_count(words))[places >> 6] + np.bitwise_count(words[places >> 6] & below)


def _check_lengths(file: InputFile, found: Baskets, expected: bool) -> None:
    """Refuse equally long lines, unless they are `expected` to be baskets or list their items in rising order."""
    sizes = found.items.sizes
    if len(sizes) < 2 or np.ptp(sizes[1:]) or not sizes[1]:
        return
    width = int(sizes[1])
    if width == sizes[0] == 2 and (not expected or len(sizes) > _LONGEST_COINCIDENCE):
        raise _unclear(file, "an object and one of its attributes on each line", option("layout", "pairs"))
    as_table = [option("layout", "table")]
    if all(map(str.isdecimal, found.row(0))):
        as_table.append(option("header", False))
    if any(np.isnan(degree(text)) for text in found.row(1)):
        as_table.append(option("scale", "auto"))
    rows = found.items.members[sizes[0] :].reshape(-1, width)[:1_000]
    if 2 * (np.diff(np.sort(rows)) == 0).any(axis=1).sum() >= len(rows):
        raise _unclear(file, "a table", *as_table)
    if not expected and width == sizes[0] > 1:
        numbers = np.array([float(name) if name.isdecimal() else np.nan for name in found.names])[rows]
        if width == 3 or not (np.diff(numbers) > 0).all():
            raise _unclear(file, "a table", *as_table)


def _unclear(file: InputFile, doubt: str, *cure: str) -> InputError:
    return InputError(
        f"{file.location} may be {doubt}: if so, add {together(*cure)}. If each line lists an object's items, add "
        f"{option('layout', 'transactions')}."
    )

"""Reading a context from a file or a frame: the format gives rows, and the layout says what a row stands for."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from typing import Any, Unpack

from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import keywords_of, option
from fcagraph.core.notes import warn
from fcagraph.core.text import quoted
from fcagraph.formats import fimi, frames, workbook
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.registry import DELIMITED, FIMI, WORKBOOK, format_of
from fcagraph.formats.scaling.choices import EVERY, parse_choices
from fcagraph.formats.tables import baskets, crosstable, pairs
from fcagraph.formats.tables.baskets import Baskets
from fcagraph.formats.tables.cells import is_mark
from fcagraph.formats.tables.grid import Grid
from fcagraph.formats.tables.sheet import Sheet
from fcagraph.model.context import Context
from fcagraph.model.options import choose
from fcagraph.model.reading import NO_NAMES, Reading, ReadingKeywords


class Layout(StrEnum):
    TABLE = "table"
    PAIRS = "pairs"
    TRANSACTIONS = "transactions"


class MissingMeans(StrEnum):
    NO = "no"


@keywords_of(Reading)
def read_context(
    path: StrPath,
    *,
    like: Context | None = None,
    decisions: str | Sequence[str] = (),
    **options: Unpack[ReadingKeywords],
) -> Context:
    """Read a file, or standard input if `path` is "-". The options are those of the command line.

    The columns of `decisions`, by name or position, are classes: they never name the objects, and `auto` makes them
    nominal. With `like`, the file holds further objects for that context. It is read with the same scales and, where
    none are given, the same options, ready for `join` or `overwrite`; and it may lack the columns of `decisions`.
    """
    reading = _checked(Reading(**options, decisions=decisions), like)
    earlier = like.reading if like else Reading()
    file = InputFile.open(path, reading.encoding, earlier.encoding)
    format = format_of(file)
    if reading.layout and format.read is None and file.suffix not in format.suffixes:
        format = DELIMITED
    if format.read is None:
        raise InputError(f"{file.location} is in {format.name} format, which is not read. Save it as CSV or .cxt.")
    if format is not WORKBOOK:
        _refuse(reading, f"{file.location}, which is no workbook", "sheet")
    if format.signatures and reading.encoding:
        warn(f"{option('encoding')} has no effect on {file.location}, which is {format.name}.")
    if format is FIMI and _layout(reading, like) is None:
        return _from_fimi(file, reading, like)
    if format in (FIMI, DELIMITED) and _layout(reading, like) == Layout.TRANSACTIONS:
        found = fimi.baskets(file, stated=True)
        context = baskets.context(file.location, found, _laid_out(reading, like), like)
    else:
        content = workbook.sheet(file, reading.sheet, earlier.sheet) if format is WORKBOOK else format.read(file)
        if isinstance(content, Context):
            return _as_read(content, f"a {format.name} file", reading)
        context = _from_rows(content, _laid_out(reading, like), like)
    if like and reading.layout is None and context.reading.layout != Layout.TABLE:
        _check_not_marks(file.location, context, like)
    return context


@keywords_of(Reading)
def read_frame(
    frame: Any,
    *,
    like: Context | None = None,
    decisions: str | Sequence[str] = (),
    place: str = "The frame",
    verbatim: bool = False,
    **options: Unpack[ReadingKeywords],
) -> Context:
    """The context of a pandas, Polars or Arrow table, which errors call `place`. The rest is as in `read_context`.

    A pandas index names the objects, unless it is the default one. A column of lists is split. `verbatim` is for a
    database's rows, in which every text is a value, outer spaces and all.
    """
    reading = _checked(Reading(**options, decisions=decisions), like)
    _refuse(reading, "a frame", "sheet", "encoding")
    return _from_rows(frames.grid(frame, place, verbatim), _laid_out(reading, like), like)


def _checked(reading: Reading, like: Context | None) -> Reading:
    parse_choices(reading.scale)
    if reading.layout is not None:
        choose(Layout, reading.layout, "layout")
    if reading.missing is not None:
        choose(MissingMeans, reading.missing, "missing")
    return replace(reading, missing=reading.missing or (like.reading.missing if like else None))


def _layout(reading: Reading, like: Context | None) -> str | None:
    """The layout that is given, or remembered. A column of attributes or degrees says that it is pairs."""
    if reading.layout is None and (reading.attributes, reading.degrees) != (None, None):
        return Layout.PAIRS.value
    return reading.layout or (like.reading.layout if like else None)


def _laid_out(reading: Reading, like: Context | None) -> Reading:
    layout = _layout(reading, like) or Layout.TABLE.value
    if layout != Layout.PAIRS:
        _refuse(reading, option("layout", layout), "attributes", "degrees")
    elif reading.objects == NO_NAMES:
        _refuse(reading, option("layout", layout), "objects")
    elif _scale_methods(reading) - {"split"}:
        _refuse(reading, option("layout", layout), "scale")
    return replace(reading, layout=layout)


def _from_rows(rows: Sheet | Grid, reading: Reading, like: Context | None) -> Context:
    if isinstance(rows, Sheet):
        if reading.layout == Layout.TRANSACTIONS:
            return baskets.context(rows.location, Baskets.of(row for _, row in rows.records()), reading, like)
        return (pairs if reading.layout == Layout.PAIRS else crosstable).from_sheet(rows, reading, like)
    if reading.header is False:
        warn(f"{option('header', False)} has no effect: the columns of {rows.location} have names.")
    if reading.layout == Layout.TRANSACTIONS:
        return baskets.from_grid(rows, reading, like)
    return (pairs if reading.layout == Layout.PAIRS else crosstable).from_grid(rows, reading, like)


def _from_fimi(file: InputFile, reading: Reading, like: Context | None) -> Context:
    """Lines of items whose layout is not stated. They have no header."""
    if reading.header:
        warn(f"FIMI has no header. If {file.location} has one, add {option('layout', 'transactions')}.")
    continued = like is not None and like.reading.objects == NO_NAMES and not like.scales
    found = fimi.baskets(file, stated=False, continued=continued)
    return baskets.context(file.location, found, reading, like, names=())


def _check_not_marks(location: str, context: Context, like: Context) -> None:
    """Refuse a cross table that a remembered layout has read as pairs or items: its marks became new attributes."""
    stored = set(like.attributes)
    marks = [name for name in context.attributes if name not in stored and is_mark(name)]
    if marks and 2 * len({name for mark in marks for name in context.extent([mark])}) >= len(context.objects):
        raise InputError(
            f"{location} holds marks such as {quoted(marks[0])}, but the stored table was {context.reading.layout}. If "
            f"this is a cross table, add {option('layout', 'table')}. If not, add "
            f"{option('layout', context.reading.layout)}."
        )


def _as_read(context: Context, what: str, reading: Reading) -> Context:
    """A context from a format that leaves nothing to choose."""
    _refuse(reading, what, "objects", "attributes", "degrees")
    if _scale_methods(reading):
        _refuse(reading, what, "scale")
    if reading.layout != Layout.TABLE:
        _refuse(reading, what, "layout")
    if reading.header is False:
        warn(f"{option('header', False)} has no effect on {what}.")
    return replace(context, reading=replace(reading, header=True))


def _scale_methods(reading: Reading) -> set[str]:
    """The scales that are asked for. A bare `auto` is none: it leaves marks as they are, so it suits any file."""
    choices = parse_choices(reading.scale)
    return {choice.method for name, choice in choices.items() if (name, choice.method) != (EVERY, "auto")}


def _refuse(reading: Reading, what: str, *keywords: str) -> None:
    for keyword in keywords:
        if (value := getattr(reading, keyword)) not in (None, ()):
            given = option(keyword, list(value) if isinstance(value, tuple) else value)
            raise OptionError(f"{given} does not apply to {what}. Leave it out.")

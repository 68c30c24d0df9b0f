"""Every file format: how it is recognised, read and written. To add one, write its module and list it here."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fcagraph.core.errors import InputError
from fcagraph.formats import (
    arff,
    burmeister,
    conexp,
    delimited,
    fimi,
    galicia,
    json_context,
    latex,
    markdown,
    parquet,
    workbook,
)
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.tables.grid import Grid
from fcagraph.formats.tables.sheet import Sheet
from fcagraph.model.context import Context

_OPENING_BYTES = 20_000


@dataclass(frozen=True)
class FileFormat:
    name: str
    suffixes: tuple[str, ...] = ()
    opening: re.Pattern[bytes] | None = None
    """How the text begins."""
    signatures: tuple[bytes, ...] = ()
    """How the bytes begin, in a format that is no text."""
    read: Callable[[InputFile], Context | Grid | Sheet] | None = None
    """Gives a whole context, or named columns, or bare rows. Without it the format is refused by its name."""
    write: Callable[[Context, Path], None] | None = None
    written_as: tuple[str, ...] = ()
    holds_degrees: bool = False


DELIMITED = FileFormat("CSV", read=delimited.sheet, write=delimited.write, written_as=(".csv",), holds_degrees=True)
FIMI = FileFormat("FIMI", fimi.SUFFIXES, fimi.OPENING, (), delimited.sheet, fimi.write, (".dat", ".fimi"))
WORKBOOK = FileFormat(
    "a workbook", (".xlsx", ".xlsm", ".xlsb", ".ods"), None, (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), workbook.sheet
)
FORMATS = (
    DELIMITED,
    WORKBOOK,
    FileFormat("Parquet", (".parquet",), signatures=(b"PAR1\x15",), read=parquet.grid),
    FileFormat(
        "Burmeister", (".cxt", ".ctx"), burmeister.OPENING, (), burmeister.read, burmeister.write, (".cxt", ".ctx")
    ),
    FileFormat("ConExp", (".cex",), conexp.OPENING, (), conexp.read, conexp.write, (".cex",)),
    FileFormat("Galicia", (".slf",), galicia.OPENING, read=galicia.read),
    FileFormat("JSON", (".json",), json_context.OPENING, read=json_context.read),
    FileFormat("ARFF", (".arff",), arff.OPENING, read=arff.grid),
    FileFormat("Markdown", (".md",), markdown.OPENING, (), markdown.sheet, markdown.write, (".md",), True),
    FileFormat("LaTeX", (".tex",), latex.OPENING, (), latex.read, latex.write, (".tex",), True),
    FileFormat(
        "Colibri", (".bri", ".con"), re.compile(rb"(?:\s*[#%][^\n]*\n)*+(?:\s*[^\n:;,]+:[^\n:;,]*; *(?:\n|\Z)){2}")
    ),
    FileFormat("ConExp's object-attribute list", (".oal",)),
    FileFormat("CONSCRIPT", (".csc",), re.compile(rb"(?:[^\n]*+\n){0,50}?\s?FORMAL_CONTEXT\s")),
    FileFormat("conexp-clj's own", (), re.compile(rb"conexp-clj simple\s|A\n[0-9]+\n[0-9]+\n[.X]+\n")),
    FileFormat("Galicia's XML", (), re.compile(rb"\s*(?:<\?xml [^>]*>\s*)?<(?:Galicia_Document|BIN)\b")),
    FileFormat("XML or HTML", (".graphml", ".html"), re.compile(rb"(?i)\s*<(?:\?xml |!DOCTYPE |html\b)")),
    FileFormat("MovieLens' double-colon", (), re.compile(rb"[0-9]+::[^\n]+::")),
    FIMI,
)


def format_of(file: InputFile) -> FileFormat:
    """A file's format: by a sign that it carries, or else by its extension. Lines of numbers are the weakest sign."""
    if not file.content:
        raise InputError(f"{file.location} is empty. Give a table with a row for each object.")
    named = next((known for known in FORMATS if file.suffix in known.suffixes), None)
    if binary := next((known for known in FORMATS if file.content.startswith(known.signatures)), None):
        return binary
    if named and named.signatures:
        return named
    opening = file.utf8[:_OPENING_BYTES]
    signed = next((known for known in FORMATS if known.opening and known.opening.match(opening)), None)
    if named and signed is FIMI:
        return named
    return signed or named or DELIMITED

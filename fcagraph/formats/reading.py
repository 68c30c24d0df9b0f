"""Reading a context from a file: finding its format, and handing it to that format's reader."""

import re
from collections.abc import Sequence
from enum import StrEnum

from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import as_list
from fcagraph.formats import burmeister, crosstable, delimited, galicia, pairs, transactions
from fcagraph.formats.rules import EVERY, Rule, parse_rules
from fcagraph.formats.source import Source
from fcagraph.formats.table import Table
from fcagraph.model.context import Context, numbered
from fcagraph.model.options import choose


class Layout(StrEnum):
    TABLE = "table"
    PAIRS = "pairs"
    TRANSACTIONS = "transactions"


_BY_SIGNATURE = {b"PK\x03\x04": "workbook", b"\xd0\xcf\x11\xe0": "workbook", b"PAR1\x15": "Parquet"}
_BY_SUFFIX = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".ods"], "workbook"),
    **dict.fromkeys([".cxt", ".ctx"], "Burmeister"),
    **dict.fromkeys([".dat", ".fimi", ".basket"], "FIMI"),
    ".parquet": "Parquet",
    ".slf": "Galicia",
    ".cex": "ConExp",
}
_BY_OPENING = {
    "Burmeister": burmeister.OPENING,
    "Galicia": galicia.OPENING,
    "ConExp": re.compile(rb"\s*<(?:\?xml |ConceptualSystem>)"),
    "FIMI": transactions.OPENING,
}


def read_context(
    path: StrPath,
    *,
    layout: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    attributes: str | None = None,
    degrees: str | None = None,
    missing: str | None = None,
    decisions: str | Sequence[str] = (),
    objects: str | None = None,
    scale: str | Sequence[str] = (),
    like: Context | None = None,
) -> Context:
    """Read a file, or standard input if `path` is "-". The options are those of the command line.

    With `like`, the file holds further objects for that context: it is read as the first file was and with the same
    scales, ready for `join`.
    """
    rules, objects = parse_rules(scale), None if objects is None else str(objects)
    header = header is not False
    laid_out = None if layout is None else choose(Layout, layout, "--layout")
    source = Source.open(path, encoding)
    form = _format(source)
    before = like.objects if like else ()
    if sheet is not None and form != "workbook":
        raise OptionError(f"--sheet is for workbooks, and {source.place} is not one. Leave it out.")
    sheet = None if sheet is None else str(sheet)
    if form in ("Burmeister", "Galicia", "ConExp") and not (laid_out and source.suffix not in _BY_SUFFIX):
        _refuse_table_options(f"a {form} file", rules, objects, laid_out not in (None, Layout.TABLE))
        return _context_file(source, form)
    if laid_out == Layout.PAIRS:
        _refuse_table_options("--layout pairs", rules, objects)
        table = _table(source, form, sheet, header=False)
        return pairs.read(table, header and form != "Parquet", before)
    if laid_out == Layout.TRANSACTIONS or (form == "FIMI" and laid_out is None):
        named = objects == "1"
        _refuse_table_options("transactions", rules, None if named or objects == "none" else objects)
        return _transactions(source, form, sheet, laid_out is not None, named, before)
    table = _table(source, form, sheet, header)
    rules = dict(crosstable.with_decisions(table, rules, as_list(decisions)))
    if form == "Parquet":
        return crosstable.read_columns(table, objects, rules, like)
    if like is not None and header and _had_no_header(like, table):
        table = _table(source, form, sheet, header=False)
    return crosstable.read_sheet(table, objects, rules, like)


def _format(source: Source) -> str:
    if not source.content:
        raise InputError(f"{source.place} is empty. Give a table with a row for each object.")
    for signature, form in _BY_SIGNATURE.items():
        if source.content.startswith(signature):
            return form
    if _BY_SUFFIX.get(source.suffix) in ("workbook", "Parquet"):
        return _BY_SUFFIX[source.suffix]
    opening = source.utf8[:10_000]
    if source.suffix in (".json", ".graphml", ".html") or re.match(rb'\s*(?:\[\s*)?\{\s*"', opening):
        raise InputError(f"{source.place} is not in a format that holds a table. Give CSV, a workbook, .cxt or FIMI.")
    by_opening = (form for form, pattern in _BY_OPENING.items() if pattern.match(opening))
    return _BY_SUFFIX.get(source.suffix) or next(by_opening, "text")


def _refuse_table_options(what: str, rules: dict[str, Rule], objects: str | None, layout: bool = False) -> None:
    scales = rules not in ({}, {EVERY: Rule("auto")})
    for option, given in (("--scale", scales), ("--objects", objects is not None), ("--layout", layout)):
        if given:
            raise OptionError(f"{option} does not apply to {what}. Leave it out.")


def _context_file(source: Source, form: str) -> Context:
    if form == "ConExp":
        from fcagraph.formats import conexp

        return conexp.read(source)
    return burmeister.read(source) if form == "Burmeister" else galicia.read(source)


def _table(source: Source, form: str, sheet: str | None, header: bool) -> Table:
    if form == "workbook":
        from fcagraph.formats import workbook

        return workbook.read(source, sheet, header)
    if form == "Parquet":
        from fcagraph.formats.frames import read_parquet

        return read_parquet(source)
    return delimited.read(source, header)


def _transactions(
    source: Source, form: str, sheet: str | None, stated: bool, named: bool, before: Sequence[str]
) -> Context:
    if form == "Parquet":
        raise OptionError("--layout transactions does not apply to Parquet. Give a table, or pairs.")
    if form == "workbook":
        from fcagraph.formats import workbook

        return transactions.from_baskets(
            source.place, (row for _, row in workbook.records(source, sheet)), named, before
        )
    return transactions.read(source, stated, named, before)


def _had_no_header(like: Context, table: Table) -> bool:
    """Whether the stored columns are named by their positions, which the first row here does not repeat."""
    stored, positions = set(crosstable.columns_of(like)), set(numbered(len(table.columns)))
    return bool(stored) and stored <= positions and len(positions - stored) <= 1 and not stored <= set(table.names)

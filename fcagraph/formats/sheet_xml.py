"""What calamine would pass on as a blank cell, looked up in a workbook's own XML."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

from fcagraph.core.errors import InputError

Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and column, from 0, of a first and a last cell."""

_UNCOMPUTED = re.compile(rb"(?:</f>|<f [^<>]*/>)(?:<v ?/>|<v></v>)?</c>")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SHOWN_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"


def check_xlsx_formulas(location: str, archive: ZipFile, name: str) -> None:
    """Refuse a formula whose result was never saved, as scripts leave them."""
    xml = _xlsx_sheet(archive, name)
    for formula in _UNCOMPUTED.finditer(xml) if b"<f" in xml else ():
        cell = xml[xml.rfind(b"<c ", 0, formula.start()) : formula.start()].partition(b">")[0]
        if b't="str"' not in cell and (reference := re.search(rb'r="(\w+)"', cell)):
            raise InputError(
                f"{location}, cell {reference[1].decode()} is a formula without a saved result. "
                "Open the workbook in a spreadsheet program and save it."
            )


def ods_merges(location: str, archive: ZipFile, name: str) -> list[Range]:
    """The merged ranges of a sheet. Refuses a cell that shows an error other than #N/A."""
    xml = archive.read("content.xml")
    if b'value-type="error"' not in xml and b"-spanned=" not in xml:
        return []
    merges = []
    for top, left, cell in _ods_cells(xml, name):
        if cell.get(_SHOWN_TYPE) == "error" and "".join(cell.itertext()).strip() != "#N/A":
            raise InputError(f"{location}, row {top + 1}, column {left + 1} shows an error. Correct or empty the cell.")
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if height * width > 1:
            merges.append(((top, left), (top + height - 1, left + width - 1)))
    return merges


def _xlsx_sheet(archive: ZipFile, name: str) -> bytes:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    ids = {
        value for sheet in sheets if sheet.get("name") == name for key, value in sheet.items() if key.endswith("}id")
    }
    for link in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels")):
        if link.get("Id") in ids:
            target = link.attrib["Target"]
            return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    return b""


def _ods_cells(xml: bytes, name: str) -> Iterator[tuple[int, int, ElementTree.Element]]:
    """Each cell that is written out, with its row and column."""
    for table in ElementTree.fromstring(xml).iter(f"{_TABLE}table"):
        top = 0
        for row in table.iter(f"{_TABLE}table-row") if table.get(f"{_TABLE}name") == name else ():
            left = 0
            for cell in row:
                yield top, left, cell
                left += _count(cell, "columns-repeated")
            top += _count(row, "rows-repeated")


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", "1"))

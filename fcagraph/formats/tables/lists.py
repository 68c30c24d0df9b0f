"""Cells that hold several values: `rope,lamp`, `wifi;eco`, `Action|Comedy`, or a printed list."""

import ast
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from fcagraph.core import arrow
from fcagraph.core.sets import Sets, from_arrow
from fcagraph.formats.tables import cells
from fcagraph.formats.tables.columns import CellColumn

_PRINTED = re.compile(
    r"""\[((?:\s*['"].*|[^\[\]]*))\]|(?:frozenset\()?\{([^{}]*)\}\)?|c?\(\s*(['"].*)\)|(?:set\(|character\(0)()\)""",
    re.DOTALL,
)
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\{[^{}]*\}|\([^()]*\)(?=,|$)|[^,\s][^,]*""")
_SEPARATORS = {"|": 2, ";": 2, "\n": 1, "、": 2, "；": 2, "，": 1, ",": 1}
_TIGHT = re.compile(r"[;|、]|[^\d\s],[^\s]|\d,[^\d\s]")
_INTERVAL = re.compile(r"[(\[][^,]*,[^,]*[)\]]")


def list_separator(texts: Sequence[str]) -> str | None:
    """The sign that most cells have between their values. A comma counts half: it may stand inside a value."""
    counts = {sign: sum(sign in text for text in texts[:100_000]) * weight for sign, weight in _SEPARATORS.items()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def holds_lists(column: CellColumn) -> bool:
    return are_lists([text for text in column.sample if text])


def are_lists(texts: Sequence[str]) -> bool:
    """Whether cells are lists, and not `Smith, John` or `1,5`: by how they are written, or since their parts recur."""
    if not re.search(r"[,;|、；，\[\n]", "".join(texts)):
        return False
    words = [text for text in texts if np.isnan(cells.number(text))]
    printed = sum(bool(_PRINTED.fullmatch(text)) and ("'" in text or '"' in text or text == "[]") for text in words)
    words = [text for text in words if not _INTERVAL.fullmatch(text)]
    if 5 * (printed + sum(bool(_TIGHT.search(text)) for text in words)) >= max(len(texts), 1):
        return True
    if (separator := list_separator(words)) is None:
        return False
    places: dict[str, set[int]] = defaultdict(set)
    for text in texts:
        parts = _printed_items(text) or text.split(separator)
        for place, part in enumerate(parts):
            places[part.strip()].add(place if len(parts) > 1 else -1)
    inside = [found for part, found in places.items() if part and found != {-1}]
    return 4 * sum(len(found) > 1 for found in inside) >= max(len(inside), 1)


def items_of(column: CellColumn, separator: str | None) -> tuple[tuple[str, ...], Sets]:
    """The distinct items, and those of each of the column's values, as written: in any order, and -1 for a blank."""
    import pyarrow.compute as pc

    texts, sign = column.as_arrow(), separator or cells.ITEM_SEPARATOR
    if separator != cells.ITEM_SEPARATOR and _has_brackets(column, sign):
        outside_brackets = re.compile(rf"{re.escape(sign)}(?![^()]*\))")
        parts = (_split(text, outside_brackets) for text in column.texts)
        texts, sign = arrow.texts(map(cells.ITEM_SEPARATOR.join, parts)), cells.ITEM_SEPARATOR
    lists = pc.split_pattern(texts, sign)
    verbatim = column.verbatim and separator == cells.ITEM_SEPARATOR
    names, members = CellColumn.of_arrow(pa.chunked_array([lists.values]), verbatim).as_names()
    return names, Sets(from_arrow(lists.offsets).astype(np.int64), members)


def _has_brackets(column: CellColumn, separator: str) -> bool:
    """Whether some cells are printed lists, or have the separator in brackets, as `Lamp (head, hand)` does."""
    inside = re.compile(rf"\([^()]*{re.escape(separator)}[^()]*\)")
    return any(_PRINTED.fullmatch(text) or inside.search(text) for text in column.sample)


def _split(text: str, separator: re.Pattern[str]) -> list[str]:
    items = _printed_items(text)
    return separator.split(text) if items is None else items


def _printed_items(text: str) -> list[str] | None:
    if not (match := _PRINTED.fullmatch(text)):
        return None
    return [_unquoted(item.strip()) for item in _ITEM.findall(match[match.lastindex or 0]) if item != "None"]


def _unquoted(item: str) -> str:
    if len(item) < 2 or item[0] != item[-1] or item[0] not in "'\"":
        return item
    try:
        return str(ast.literal_eval(item)) if "\\" in item else item[1:-1]
    except (SyntaxError, ValueError):
        return item[1:-1]

"""A context as the table that people read: a block of cells at a time, since a large one is never held whole."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.markup import one_line
from fcagraph.core.memory import require_memory
from fcagraph.core.text import counted
from fcagraph.model.incidence import Incidence
from fcagraph.model.scales import number_text

CROSS = "×"
SHOWN_OBJECTS, SHOWN_ATTRIBUTES, LINE_WIDTH = 100, 60, 120

_BLANK = "·"
_CELLS_AT_ONCE = 1 << 20


class WithSigns(Protocol):
    """A table that has more to show in its cells than crosses, as `Arrows` has."""

    def signs(self, start: int, stop: int) -> Array: ...


def headings(context: Incidence) -> list[str]:
    """One for the objects' names, which no attribute has, and then the attributes."""
    heading = "object"
    while heading in context.attributes:
        heading += "_"
    return [heading, *context.attributes]


def row_spans(context: Incidence) -> Iterator[tuple[int, int]]:
    """(start, stop) of blocks of rows that are small enough to spell out."""
    height, step = len(context.objects), _CELLS_AT_ONCE // (len(context.attributes) + 1) + 1
    return ((start, min(start + step, height)) for start in range(0, height, step))


def cells(context: Incidence, start: int, stop: int) -> Array:
    """Some rows as a matrix of Booleans, or of degrees."""
    rows = context.rows.span(start, stop)
    matrix = rows.to_matrix(len(context.attributes))
    if context.degrees is None:
        return matrix
    degrees, first = np.zeros(matrix.shape), context.rows.offsets[start]
    degrees[matrix] = context.degrees[first : first + len(rows.members)]
    return degrees


def signs(context: Incidence, start: int, stop: int, arrows: WithSigns | None = None) -> Array:
    """The same as text: a cross, an arrow, a degree, or nothing."""
    if arrows is not None:
        return arrows.signs(start, stop)
    block = cells(context, start, stop)
    if context.is_crisp:
        return np.where(block, CROSS, "")
    values, codes = np.unique(block, return_inverse=True)
    return np.array([number_text(value) for value in values.tolist()], str)[codes].reshape(block.shape)


def text_rows(context: Incidence, yes: str, no: str) -> Iterator[tuple[str, list[str]]]:
    """Each object's name and cells, for a file. A fuzzy table has its degrees in place of `yes`."""
    for start, stop in row_spans(context):
        block = cells(context, start, stop)
        codes: Array
        if context.is_crisp:
            texts, codes = [no, yes], block.view(np.uint8)
        else:
            values, codes = np.unique(block, return_inverse=True)
            texts = [number_text(value) if value else no for value in values.tolist()]
        yield from zip(context.objects[start:stop], np.array(texts, object)[codes].tolist(), strict=True)


def to_rows(context: Incidence, arrows: WithSigns | None = None) -> Iterator[dict[str, Any]]:
    """The rows of `to_arrow`, one by one."""
    keys = headings(context)
    for start, stop in row_spans(context):
        block = cells(context, start, stop) if arrows is None else arrows.signs(start, stop)
        for name, row in zip(context.objects[start:stop], block.tolist(), strict=True):
            yield dict(zip(keys, [name, *row], strict=True))


def to_arrow(context: Incidence, arrows: WithSigns | None = None) -> Any:
    import pyarrow as pa

    from fcagraph.core.arrow import numbers, texts

    height, width = len(context.objects), len(context.attributes)
    bits_per_cell = 96 if arrows else 1 if context.is_crisp else 64
    require_memory(height * width * bits_per_cell // 8, "The table with all its empty cells", "Take a part of it.")
    if arrows is not None:
        columns = [texts(column.tolist()) for column in arrows.signs(0, height).T]
    else:
        turned, type = context.transpose(), pa.bool_() if context.is_crisp else pa.float64()
        columns = [numbers(column, type) for span in row_spans(turned) for column in cells(turned, *span)]
    return pa.Table.from_arrays([texts(context.objects), *columns], headings(context))


def to_text(context: Incidence, arrows: WithSigns | None = None, width: int = LINE_WIDTH) -> str:
    """Columns that do not fit in `width` go on below. Of a large table only the first rows and columns are shown."""
    objects, attributes = context.objects[:SHOWN_OBJECTS], context.attributes[:SHOWN_ATTRIBUTES]
    block = signs(context, 0, len(objects), arrows)[:, : len(attributes)]
    names = _aligned(["", *objects], centred=False)
    parts = [names]
    for attribute, column in zip(attributes, block.T.tolist(), strict=True):
        lines = _aligned([attribute, *(sign or _BLANK for sign in column)], centred=True)
        if parts[-1] is not names and _width(parts[-1][0]) + 2 + _width(lines[0]) > width:
            parts.append(names)
        parts[-1] = [f"{left}  {right}" for left, right in zip(parts[-1], lines, strict=True)]
    texts = ["\n".join(line.rstrip() for line in part) for part in parts]
    if is_cut(context):
        sizes = (objects, context.objects, "object"), (attributes, context.attributes, "attribute")
        shown = (f"{len(some):,} of {counted(len(every), what)}" for some, every, what in sizes if some != every)
        texts.append(f"The first {' and '.join(shown)}.")
    return "\n\n".join(texts)


def is_cut(context: Incidence) -> bool:
    """Whether `to_text` leaves something out."""
    return len(context.objects) > SHOWN_OBJECTS or len(context.attributes) > SHOWN_ATTRIBUTES


def _aligned(texts: Sequence[str], centred: bool) -> list[str]:
    lines = list(map(one_line, texts))
    widths = list(map(_width, lines))
    gaps = [max(widths) - width for width in widths]
    lefts = [gap // 2 if centred else 0 for gap in gaps]
    return [" " * left + line + " " * (gap - left) for line, gap, left in zip(lines, gaps, lefts, strict=True)]


def _width(text: str) -> int:
    """In the cells of a terminal."""
    return sum(
        0 if unicodedata.category(c) in ("Mn", "Cf") else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )

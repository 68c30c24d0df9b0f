"""A selection amid its parents and children, each labelled by what it drops or adds.

Three rows need no search for a layout. Each runs by falling support, with its labels on the side away from the lines.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from fcagraph.core.markup import one_line
from fcagraph.core.text import counted
from fcagraph.drawing.diagram import Json, diagram_data
from fcagraph.drawing.figure import Block, Edge, Figure, Label, Line, Node, size_of
from fcagraph.drawing.text import paragraph

Row = Mapping[str, Any]

_MOST_IN_A_ROW, _MOST_LINES, _LONGEST_NAME, _LONGEST_WORD = 10, 4, 44, 18
_RADIUS, _RING, _DROP = 10.0, 14.0, 78.0
_LINE_WIDTH, _LEAST_WIDTH, _GAP, _MARGIN = 112, 44, 18, 30


def neighbours_diagram(selection: Row, width: int) -> Json:
    """The viewer's data for as many as fit this width. The concept is node 0, and the parents come next."""
    # The bottom has every attribute, so each of its parents drops nearly all, and is better told by what it keeps.
    rows = selection["parents"][:_MOST_IN_A_ROW]
    by_kept = _is_empty(selection) and all(0 < _count(row, "intent") < _count(row, "drops") for row in rows)
    parents = _row_of_nodes(rows, *(("intent", "keep") if by_kept else ("drops", "−")), -1, width)
    children = _row_of_nodes(selection["children"], "adds", "+", 1, width)
    block = (Line(f"You are here: {_number(selection).text}", "object"),)
    label = Label(block, _RING + 34 + size_of(block)[0] / 2, 0, -1)
    own = Node(0, 0, label, ringed=True, share=_share(selection), tooltip=f"This group: {_size(selection)}")
    edges = [Edge(1 + i, 0) for i in range(len(parents))]
    edges += [Edge(0, 1 + len(parents) + i) for i in range(len(children))]
    data = diagram_data(Figure((own, *parents, *children), tuple(edges)))
    data["sizes"] |= {"radius": _RADIUS, "ring": _RING}
    tops, bottoms = zip(*(node.labels[0].box[1::2] for node in (own, *parents, *children)), strict=True)
    return data | {"parents": len(parents), "children": len(children), "height": max(bottoms) - min(tops) + _MARGIN}


def _row_of_nodes(rows: Sequence[Row], key: str, sign: str, side: int, room: float) -> list[Node]:
    """`side` is -1 for the row above, and 1 for that below."""
    blocks, middles, end = list[Block](), list[float](), 0.0
    for row in rows[:_MOST_IN_A_ROW]:
        names = _change(row, key, sign) + (_loosened(row) if key == "drops" else ())
        block = (*names, _number(row)) if side < 0 else (_number(row), *names)
        width = max(size_of(block)[0], _LEAST_WIDTH) + _GAP
        if blocks and end + width - _GAP > room - _MARGIN:
            break
        blocks.append(block)
        middles.append(end + width / 2)
        end += width
    nodes, y = [], side * _DROP
    for row, block, middle in zip(rows, blocks, middles, strict=False):
        label = Label(block, x := middle - end / 2, y + side * (_RING + 3 + size_of(block)[1] / 2))
        change = ", ".join(f"{sign} {name}" for name, _ in _members(row, key, 12))
        nodes.append(Node(x, y, label, share=_share(row), tooltip=f"{change}: {_size(row)}"))
    return nodes


def _is_empty(row: Row) -> bool:
    return not row["support"] and not row.get("negative_support")


def _count(row: Row, key: str) -> int:
    return len(row[key]) + len(row.get(f"negative_{key}", ()))


def _members(row: Row, key: str, most: int) -> list[tuple[str, str]]:
    """The first names, each with the role of its text."""
    had = [(one_line(name), "attribute") for name in row[key][:most]]
    lacked = [(f"not {one_line(name)}", "negative-attribute") for name in row.get(f"negative_{key}", ())[:most]]
    return (had + lacked)[:most]


def _change(row: Row, key: str, sign: str) -> Block:
    """As many names as a few lines hold, each starting with the sign, and a count of the rest."""
    lines, left = list[Line](), _count(row, key)
    if _is_empty(row) and left > _MOST_LINES:
        return (Line(f"{sign} all {left:,} others", "attribute"),)
    for name, role in _members(row, key, _MOST_LINES):
        words = (_cut(word, _LONGEST_WORD) for word in _cut(name, _LONGEST_NAME).split())
        first, *rest = paragraph(" ".join(words), _LINE_WIDTH) or [""]
        if lines and len(lines) + 1 + len(rest) + (left > 1) > _MOST_LINES:
            break
        # The marks keep a name that runs from right to left from taking the sign to its other side.
        lines += [Line(text, role) for text in (f"{sign} \u2068{first}\u2069", *rest)]
        left -= 1
    return (*lines, Line(f"and {left:,} more", "number")) if left else tuple(lines)


def _loosened(row: Row) -> Block:
    """A parent that drops a threshold may keep a weaker one of that column."""
    if not (count := _count(row, "loosens_to")):
        return ()
    ((name, _),) = _members(row, "loosens_to", 1)
    return (Line(f"still \u2068{_cut(name, _LONGEST_WORD)}\u2069{', …' if count > 1 else ''}", "number"),)


def _cut(text: str, most: int) -> str:
    """A long text loses its middle, since names often differ only at the end."""
    return text if len(text) <= most else f"{text[: most - 8]}…{text[-7:]}"


def _share(row: Row) -> float | None:
    return row["target_support"] / row["support"] if "target_support" in row and row["support"] else None


def _percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{int(100 * share + 0.5)}%"


def _number(row: Row) -> Line:
    negative = f" / {row['negative_support']:,}" if "negative_support" in row else ""
    share = "" if (part := _share(row)) is None else f" · {_percent(part)}"
    degree = f" × {row['degree_sum'] / row['support']:.2g}" if row.get("degree_sum") else ""
    return Line(f"{row['support']:,}{negative}{degree}{share}", "number")


def _size(row: Row) -> str:
    negative = f", and {row['negative_support']:,} that have none" if "negative_support" in row else ""
    share = "" if (part := _share(row)) is None else f", {_percent(part)} with the target"
    degree = f" of mean degree {row['degree_sum'] / row['support']:.2g}" if row.get("degree_sum") else ""
    return counted(row["support"], "object") + degree + share + negative

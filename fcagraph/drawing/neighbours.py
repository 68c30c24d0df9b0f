"""A selection amid its parents and children, each labelled by what it drops or adds."""

from collections.abc import Mapping, Sequence
from typing import Any

from fcagraph.core.text import counted
from fcagraph.drawing.diagram import Item, Json, small_diagram
from fcagraph.drawing.figure import size_of
from fcagraph.drawing.labels import name_block
from fcagraph.drawing.rows import LABEL_GAP
from fcagraph.drawing.text import text_width

Row = Mapping[str, Any]

_MOST_IN_A_ROW, _MOST_NAMES, _MARGIN = 9, 3, 40


def neighbours_diagram(selection: Row, width: int) -> Json:
    """The viewer's data for as many as fit this width. The concept is node 0, and the parents come next."""
    parents = _fitting([_item(row, "drops", "−") for row in selection["parents"][:_MOST_IN_A_ROW]], width)
    children = _fitting([_item(row, "adds", "+") for row in selection["children"][:_MOST_IN_A_ROW]], width)
    own = Item(number=_number(selection), ringed=True, share=_share(selection), tooltip=f"Here: {_size(selection)}")
    edges = [(1 + i, 0) for i in range(len(parents))] + [(0, 1 + len(parents) + i) for i in range(len(children))]
    return small_diagram([own, *parents, *children], edges) | {"parents": len(parents), "children": len(children)}


def _item(row: Row, key: str, sign: str) -> Item:
    had = [f"{sign} {name}" for name in row[key][:_MOST_NAMES]]
    lacked = [f"{sign} not {name}" for name in row.get(f"negative_{key}", ())[: _MOST_NAMES - len(had)]]
    if more := len(row[key]) + len(row.get(f"negative_{key}", ())) - len(had) - len(lacked):
        (lacked or had).append(f"{more:,} more")
    change = ", ".join([*had, *lacked])
    return Item(had, lacked, number=_number(row), share=_share(row), tooltip=f"{change}: {_size(row)}")


def _fitting(items: Sequence[Item], width: float) -> list[Item]:
    kept, width = list[Item](), width - _MARGIN
    for item in items:
        names = name_block(item.attributes, "attribute") + name_block(item.negative_attributes, "attribute")
        width -= max(size_of(names)[0], text_width(item.number), 40) + 1.5 * LABEL_GAP
        if width < 0 and kept:
            break
        kept.append(item)
    return kept


def _share(row: Row) -> float | None:
    return row["target_support"] / row["support"] if "target_support" in row and row["support"] else None


def _percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{int(100 * share + 0.5)}%"


def _number(row: Row) -> str:
    negative = f" ¬{row['negative_support']:,}" if "negative_support" in row else ""
    return f"{row['support']:,}{negative}" + ("" if (share := _share(row)) is None else f" · {_percent(share)}")


def _size(row: Row) -> str:
    share = _share(row)
    return counted(row["support"], "object") + ("" if share is None else f", {_percent(share)} with the target")

"""What the HTML diagram tells beyond the picture: the facts behind a click, and the names that can be searched."""

from collections.abc import Sequence
from typing import NamedTuple

MOST_LISTED = 1_000
"""A click lists so many objects or attributes."""
MOST_SEARCHED = 100_000
"""So many attributes can be searched, and so many objects."""


class NameList(NamedTuple):
    """A list in a panel. `names` may be only the first of `total`, or none."""

    heading: str
    names: Sequence[str]
    total: int
    remarks: Sequence[str] = ()
    """A degree or a count for each name."""


class Facts(NamedTuple):
    """What a click shows."""

    heading: str
    lists: Sequence[NameList]


class Entry(NamedTuple):
    """A name that can be searched."""

    name: str
    sort: str
    """attribute, object or decision."""
    node: int
    """Its own node, or -1 if that is not drawn."""
    support: int | None = None
    written_at: Sequence[int] = ()
    """The nodes that show the name in place of its own."""


class Details(NamedTuple):
    nodes: Sequence[Facts]
    edges: Sequence[Facts]
    """Empty, if an edge has nothing to tell."""
    entries: Sequence[Entry]
    unsearched: str
    """A sentence on the names that `entries` lacks."""


def unsearched(attributes: int, objects: int | None) -> str:
    """`objects` is None if their names are left out."""
    if objects is None:
        return "This file holds no object's name."
    if max(attributes, objects) > MOST_SEARCHED:
        return f"Only the first {MOST_SEARCHED:,} names of each sort are searched."
    return ""

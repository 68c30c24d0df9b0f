"""Selections of a graph, which come from its whole table whatever its constraints have left out."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from fcagraph.store.result import Row

if TYPE_CHECKING:
    from fcagraph.analysis.selection import Selector
    from fcagraph.store.questions import Questions


def selector(graph: "Questions") -> "Selector":
    """The table as it is now, read once, for many selections. A file is not mined, so its concepts have no ids."""
    from fcagraph.analysis.selection import Selector
    from fcagraph.store.held import HeldGraph

    return Selector(graph.problem()) if graph.path else graph.read(HeldGraph).selector


def selection(
    graph: "Questions",
    attributes: Iterable[str] = (),
    *,
    without: Iterable[str] = (),
    object: str | None = None,
    target: str | None = None,
    limit: int = 1000,
) -> Row:
    """The concept of some attributes, or of an object, with its parents, children and facets. See `Selector`."""
    return selector(graph).selection(attributes, without=without, object=object, target=target, limit=limit)

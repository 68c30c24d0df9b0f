"""The graph that is stored: its schema, and its tables of nodes and relationships."""

from typing import TYPE_CHECKING

from fcagraph.lazy import exports

if TYPE_CHECKING:
    from fcagraph.graph.mined import Graph

__all__ = ["Graph"]
__getattr__ = exports(__name__, {"Graph": "mined"})

"""`OpenGraph`: what writing and drawing need of a stored graph or an opened file."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, runtime_checkable

from fcagraph.core.files import StrPath
from fcagraph.graph.schema import Source

if TYPE_CHECKING:
    from fcagraph.graph.mined import Graph
    from fcagraph.model.context import Context
    from fcagraph.model.lattice import Lattice
    from fcagraph.model.problem import Problem

Answer = TypeVar("Answer")


@runtime_checkable
class OpenGraph(Protocol):
    """A graph whose parts are read or mined when they are asked for."""

    @property
    def name(self) -> str:
        """The stored name, or the file's stem."""

    @property
    def path(self) -> StrPath | None:
        """The table's file; None if the graph is stored."""

    def summary(self) -> Mapping[str, Any]: ...

    def concept(self, *, id: int) -> Mapping[str, Any]: ...

    def context(self) -> "Context": ...

    def problem(self) -> "Problem": ...

    def lattice(self) -> "Lattice": ...

    def graph(self, *, with_lattice: bool = True) -> "Graph": ...

    def read(self, reading: Callable[[Source], Answer]) -> Answer:
        """Call `reading` on the graph's tables; again, if a stored graph is replaced meanwhile."""

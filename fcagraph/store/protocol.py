"""What a store does. `Database` builds everything else on this."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from fcagraph.graph.schema import ATTRIBUTE, OBJECT, Head, Source

if TYPE_CHECKING:
    from fcagraph.graph.revision import Revision

Answer = TypeVar("Answer")

WAIT = 600  # Seconds that a writer waits for another writer of the same name.
NODE_COLUMNS = {"object_node": (OBJECT.label, "objects"), "attribute_node": (ATTRIBUTE.label, "attributes")}
"""The columns in which a user's query gives nodes: our label for each, and the option for the column of its names."""


def seconds_until(deadline: float) -> float:
    """A statement's time limit. It is never 0, which both databases take for none."""
    return max(deadline - time.monotonic(), 0.001)


class Absent(Exception):
    """No graph has this name."""


class Leftover(NamedTuple):
    """A build that is not published."""

    name: str
    in_progress: bool


class Snapshot(Source, Protocol):
    """One build of one graph."""

    head: Head

    def run(self, cypher: str, parameters: Mapping[str, Any]) -> tuple[list[str], Iterator[list[Any]]]:
        """The columns and the rows of a query, which may not write. Nodes and relationships come as plain maps."""


class Writer(Protocol):
    """The right to change one name, which one writer has at a time."""

    def publish(self, revision: "Revision", /) -> None:
        """Store a graph. It takes the old one's place at one stroke, once it is whole."""

    def drop(self) -> None: ...


class Store(Protocol):
    @property
    def place(self) -> str:
        """The folder or the address, without any secret."""

    def heads(self) -> list[Head]:
        """The `:Context` node of every graph."""

    def head(self, name: str) -> Head:
        """The `:Context` node of one. Raises `Absent`."""

    def leftovers(self) -> list[Leftover]: ...

    def read(
        self,
        name: str,
        reading: Callable[[Snapshot], Answer],
        *,
        users_cypher: bool = False,
        deadline: float | None = None,
    ) -> Answer:
        """Call `reading` on one whole build; again if that is replaced meanwhile. Raises `Absent`.

        For `users_cypher`, which need not name the build, no other build of the name is in sight either. A stored query
        that still runs at the `deadline`, a time of `time.monotonic`, fails with a `StoreError`.
        """

    def writing(self, name: str, *, force: bool = False) -> AbstractContextManager[Writer]:
        """Wait for a name, and clear what earlier writers left. `force` lets users' annotations be destroyed."""

    def close(self) -> None: ...

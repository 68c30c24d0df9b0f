"""`StoredGraph`: a name in a store."""

from collections.abc import Callable

from fcagraph.core.errors import NotFoundError, unknown
from fcagraph.core.keywords import option, worded
from fcagraph.graph import versions
from fcagraph.graph.schema import require_known_format
from fcagraph.store.protocol import Absent, Answer, Snapshot, Store
from fcagraph.store.questions import Questions


class StoredGraph(Questions):
    """A name in a store. Each answer comes from one whole build: the one that is current when it is asked."""

    def __init__(self, store: Store, name: str, *, owns_store: bool = False) -> None:
        self.store, self.name, self._owns_store = store, name, owns_store
        self.changes: dict[str, dict[str, int]] | None = None
        """If a write has returned this: how many objects, attributes and concepts it added, removed and changed."""

    def close(self) -> None:
        """Close the store, if it was opened for this graph alone."""
        if self._owns_store:
            self.store.close()

    def read(
        self, reading: Callable[[Snapshot], Answer], *, users_cypher: bool = False, deadline: float | None = None
    ) -> Answer:
        """Ask several things of one build."""

        def checked(snapshot: Snapshot) -> Answer:
            require_known_format(snapshot.head, f'"{self.name}"')
            snapshot.head = versions.completed(snapshot.head)
            return reading(snapshot)

        try:
            return self.store.read(self.name, checked, users_cypher=users_cypher, deadline=deadline)
        except Absent:
            raise no_graph(self.store, self.name) from None

    def require_present(self) -> None:
        self.read(lambda snapshot: None)

    def check(self) -> list[str]:
        """What is wrong with the stored graph, judged by its own table. Empty if nothing is."""
        from fcagraph.graph.check import faults

        return self.read(faults)

    def __repr__(self) -> str:
        return f'<StoredGraph "{self.name}" in {self.store.place}>'


def no_graph(store: Store, name: str) -> NotFoundError:
    names = [head["name"] for head in store.heads()]
    if names:
        cure = f"{worded(shell='`fcagraph list`', python='db.list()', http='/api/graphs')} shows what is there."
    else:
        load = worded(shell="`fcagraph load`", python="db.load()", http="`fcagraph load`")
        other = f", or choose a store with {option('db')}"
        cure = f"Store one with {load}{worded(shell=other, python=other, http='')}."
    return unknown("graph", name, names, store.place, cure)

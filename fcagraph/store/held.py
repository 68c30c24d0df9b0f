"""`HeldGraph`: the table of one revision of a graph, held in memory to answer many selections."""

from collections.abc import Iterable, Sequence

import numpy as np

from fcagraph.analysis.selection import Selector
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets
from fcagraph.graph import schema, versions
from fcagraph.graph.arrow import values, whole
from fcagraph.graph.digests import digests_of
from fcagraph.graph.migration import upgraded
from fcagraph.graph.restored import graph_of
from fcagraph.graph.schema import Head
from fcagraph.store.lookups import by_ids
from fcagraph.store.protocol import Snapshot
from fcagraph.store.result import Row

Version = tuple[str, int]

_KEYS = schema.CONCEPT.only("id", "layer", "support", "digest")


def version_of(head: Head) -> Version:
    """What every write of a graph changes."""
    return head["build"], versions.completed(head)["revision"]


class HeldGraph:
    """Of the concepts it holds only their keys, which give a selection its id and a layer its pages."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.head, self.version = snapshot.head, version_of(snapshot.head)
        self.problem = graph_of(snapshot, with_lattice=False).problem
        keys = whole(upgraded(snapshot), _KEYS)
        order = np.argsort(digests := values(keys["digest"]))
        self._digests, self._ids = digests[order], values(keys["id"])[order]
        self._layers, self._supports = (values(keys[name])[order].astype(np.int32) for name in ("layer", "support"))
        self.selector = Selector(self.problem, self._id_of)

    @property
    def size(self) -> int:
        """About how many bytes it takes."""
        names = len(self.problem.table.objects) + len(self.problem.table.attributes)
        return 24 * len(self._ids) + 32 * len(self.problem.rows.sets.members) + 250 * names

    def layer_page(self, k: int, skip: int, limit: int) -> list[int]:
        """The ids of some concepts of a layer, by falling support."""
        inside = np.flatnonzero(self._layers == k)
        if skip + limit < len(inside):  # Only the best are worth sorting.
            supports = self._supports[inside]
            inside = inside[supports >= -np.partition(-supports, skip + limit)[skip + limit]]
        order = np.lexsort([self._ids[inside], -self._supports[inside]])
        return self._ids[inside[order[skip : skip + limit]]].tolist()

    def concepts(self, snapshot: Snapshot, ids: Sequence[int]) -> list[Row]:
        """These stored concepts, each with a generator. The snapshot must be of this version."""
        found = by_ids(snapshot, ids, ("id", "support", "intent", "negative_intent"))
        return [{"id": id, "support": support, **self.described(*sides)} for id, support, *sides in found]

    def described(self, intent: Iterable[str], negative_intent: Iterable[str] | None) -> Row:
        """An intent with a generator, by which to select it."""
        had, lacked, selector = list(intent), list(negative_intent or ()), self.selector
        return selector.named(intent=selector.columns(had, lacked)) | selector.generator(had, lacked)

    def _id_of(self, intent: Array) -> int | None:
        (digest,) = digests_of(Sets.of([intent.tolist()]), self.problem.context.attributes)
        at = self._digests.searchsorted(digest)
        return self._ids.item(at) if at < len(self._ids) and self._digests[at] == digest else None

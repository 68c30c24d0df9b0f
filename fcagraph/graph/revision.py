"""`Revision`: a graph as it is to be written under a name, where what survives from the last one keeps its id."""

import json
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import numpy as np

from fcagraph.core.arrow import numbers
from fcagraph.core.bits import Array
from fcagraph.graph import schema, versions
from fcagraph.graph.arrow import values, whole, with_column
from fcagraph.graph.digests import CONCEPT_KEYS
from fcagraph.graph.lookups import matches, places_of
from fcagraph.graph.matching import Matching, match_concepts, match_tables
from fcagraph.graph.migration import upgraded
from fcagraph.graph.mined import Graph
from fcagraph.graph.previous import Previous
from fcagraph.graph.renumbering import Numbering, renumbered
from fcagraph.graph.restored import StoredTable, mined_quickly, stored_table
from fcagraph.graph.schema import Batch, Head, Source, Table
from fcagraph.model.scales import missing_by_object

Nodes = Mapping[str, Mapping[str, str]]
"""For the labels of objects and attributes, the element id of the user's node that each name stands for."""

_STEPS = 256
_OF_ONE_WRITE = ("id", "name", "context", "build", "sizes", "revision", "written", "ids")


class Revision:
    """A `Source`. `origin` has the properties of its `:Context` node that say where the table came from.

    With `verify`, the stored graph is not taken on trust, so that writing this mends any damage to it.
    """

    def __init__(
        self,
        source: Source,
        previous: Previous | None = None,
        origin: Head | None = None,
        nodes: Nodes | None = None,
        *,
        verify: bool = False,
    ) -> None:
        self.source, self.previous, self.origin = upgraded(source), previous, origin or {}
        self.nodes, self.verify = nodes, verify
        self.matchings: dict[str, Matching] = {}
        self.numberings: dict[str, Numbering] = {}
        self.removed: dict[str, Array] = {}
        """For each label, the stored ids that do not survive. Of a label that is not here, none does."""
        if previous is not None:
            self._match(previous)

    def _match(self, previous: Previous) -> None:
        keys = whole(self.source, CONCEPT_KEYS)
        found = matches(values(keys["digest"]), values(previous.concepts["digest"]))
        concepts = match_concepts(found, values(previous.concepts["support"]), values(keys["support"]))
        matchings = (*match_tables(previous.stored.context, self.new.context), concepts)
        for table, matching in zip(schema.LASTING, matchings, strict=True):
            given, stored = values(keys["id"]) if table == schema.CONCEPT else self.new.ids(table), previous.ids(table)
            self.matchings[table.label] = matching
            self.numberings[table.label] = Numbering.following(given, matching.found, stored, previous.next_id(table))
            if table.label not in previous.unreadable:
                self.removed[table.label] = stored[matching.removed]

    @cached_property
    def new(self) -> StoredTable:
        """The new table, with the ids that it has in the source."""
        if not isinstance(self.source, Graph):
            return stored_table(self.source)
        context, places = self.source.table, np.arange(len(self.source.table.objects))
        return StoredTable(context, places, np.arange(len(context.attributes)), places)

    @cached_property
    def head(self) -> Head:
        head = versions.completed(self.source.head) | self.origin
        head["written"] = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        if self.previous is not None:
            ids = {label: _described(numbering) for label, numbering in self.numberings.items()}
            head |= {"revision": self.previous.head["revision"] + 1, "ids": json.dumps(ids)}
        return head

    @property
    def changes(self) -> dict[str, dict[str, int]] | None:
        """How many objects, attributes and concepts are added, removed and changed. None for a first write."""
        return {f"{label.lower()}s": matching.counts for label, matching in self.matchings.items()} or None

    @property
    def is_alike(self) -> bool:
        """Whether the table, its order, the options and the origin are those of the previous graph."""
        if self.previous is None or self.previous.damage or any(self.matchings[schema.CONCEPT.label].counts.values()):
            return False
        keys = schema.CONTEXT.properties.keys() - _OF_ONE_WRITE
        new, old = self.new.context, self.previous.context
        return (
            all(self.head[key] == self.previous.head[key] for key in keys)
            and new == old
            and missing_by_object(new.scales) == missing_by_object(old.scales)
        )

    def links(self, stored: set[tuple[str, int, str]]) -> set[tuple[str, int, str]]:
        """The label and id of each node that stands for a user's, with that. Without `nodes`, the `stored` stay."""
        if self.nodes is None:
            gone = {label: set(ids.tolist()) for label, ids in self.removed.items()}
            return {link for link in stored if link[0] in gone and link[1] not in gone[link[0]]}
        links = set[tuple[str, int, str]]()
        for table, names in (
            (schema.OBJECT, self.new.context.objects),
            (schema.ATTRIBUTE, self.new.context.attributes),
        ):
            nodes = self.nodes.get(table.label, {})
            ids = self.numberings[table.label].ids if self.numberings else self.new.ids(table)
            links.update(
                (table.label, id, nodes[name]) for id, name in zip(ids.tolist(), names, strict=True) if name in nodes
            )
        return links

    def batches(self, table: Table) -> Iterator[Batch]:
        for rows in self.source.batches(table):
            if table.name == schema.OBJECT.name and "position" in table.properties and self._positions is not None:
                places = places_of(values(rows["id"]), self.new.object_ids)
                rows = with_column(rows, "position", numbers(self._positions[places]))
            yield renumbered(rows, table, self.numberings)

    @cached_property
    def _positions(self) -> Array | None:
        """The objects' stored positions, if those keep the new order. Else removing one would move all after it."""
        if self.previous is None or self.previous.damage:
            return None
        found, stored = self.matchings[schema.OBJECT.label].found, self.previous.stored.positions
        positions = stored.max(initial=-1) + np.cumsum(found < 0)
        positions[found >= 0] = stored[found[found >= 0]]
        return positions if (np.diff(positions) > 0).all() else None


class Recomputed:
    """A stored graph whose concepts and covers are mined again from its table, since reading them takes far longer."""

    def __init__(self, stored: Source, previous: Previous) -> None:
        self.stored, self.head = stored, previous.head
        self.mined = Revision(mined_quickly(previous.context, previous.head), previous)

    @property
    def is_faithful(self) -> bool:
        """Whether the stored concepts are those of the table, as far as their digests and supports tell."""
        return not any(self.mined.matchings[schema.CONCEPT.label].counts.values())

    def batches(self, table: Table) -> Iterator[Batch]:
        mined = table.name in (schema.CONCEPT.name, schema.SUBCONCEPT_OF.name, schema.HAS.name)
        return (self.mined if mined else self.stored).batches(table)


def _described(numbering: Numbering) -> dict[str, Any]:
    """The next id and, if over half of those before it are unused, the ids at some equal steps, to page by."""
    if numbering.next_id <= 2 * len(numbering.ids):
        return {"next": numbering.next_id}
    return {"next": numbering.next_id, "steps": np.sort(numbering.ids)[:: len(numbering.ids) // _STEPS + 1].tolist()}

"""`Revision`: a graph as it is to be written under a name, where what survives from the last one keeps its id."""

import json
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import DamagedError
from fcagraph.graph import schema, versions
from fcagraph.graph.arrow import schema_of, values, whole
from fcagraph.graph.changes import Matching, match_concepts, match_tables, name_places
from fcagraph.graph.digests import CONCEPT_KEYS, matches
from fcagraph.graph.migration import upgraded
from fcagraph.graph.mined import Graph
from fcagraph.graph.renumbering import Numbering, renumbered
from fcagraph.graph.restored import StoredTable, stored_table, unmined
from fcagraph.graph.schema import Batch, Head, Source, Table

_STEPS = 256
_OF_ONE_WRITE = ("id", "name", "context", "build", "sizes", "revision", "written", "ids")


class Previous:
    """What a write needs to know of the graph that it replaces. All of it is read at once, from one build."""

    def __init__(self, source: Source) -> None:
        self.head = versions.completed(source.head)
        self.names = {table.label: _names(source, table) for table in (schema.OBJECT, schema.ATTRIBUTE)}
        self.damage: DamagedError | None = None
        try:
            self._table = stored_table(source)
            self.concepts = whole(upgraded(source), CONCEPT_KEYS)
        except DamagedError as damage:
            self.damage = damage
            self.concepts = schema_of(CONCEPT_KEYS).empty_table() if self.is_outdated else whole(source, CONCEPT_KEYS)

    @property
    def is_outdated(self) -> bool:
        return versions.is_outdated(self.head)

    @property
    def table(self) -> StoredTable:
        if self.damage:
            raise self.damage
        return self._table

    def ids(self, label: str) -> Array:
        return values(self.concepts["id"]) if label == schema.CONCEPT.label else self.names[label][1]

    def next_id(self, label: str) -> int:
        return max(_next_id(self.head, label), int(self.ids(label).max(initial=-1)) + 1)


class Revision:
    """A `Source`, with further `marks` for its `:Context` node.

    `nodes` has, for objects and attributes, the user's node that each name stands for. With `verify`, the stored graph
    is not taken on trust, so that writing this mends any damage to it.
    """

    def __init__(
        self,
        source: Source,
        previous: Previous | None = None,
        marks: Head | None = None,
        nodes: Mapping[str, Mapping[str, str]] | None = None,
        *,
        verify: bool = False,
    ) -> None:
        self.source, self.previous, self.marks = upgraded(source), previous, marks or {}
        self.nodes, self.verify = nodes, verify
        self.removed: dict[str, Array] = {}
        """For each label, the stored ids that do not survive."""
        self.matchings: dict[str, Matching] = {}
        self.numberings: dict[str, Numbering] = {}
        if previous is not None:
            self._match(previous)

    def _match(self, previous: Previous) -> None:
        keys = whole(self.source, CONCEPT_KEYS)
        found = matches(values(keys["digest"]), values(previous.concepts["digest"]))
        supports = values(previous.concepts["support"]), values(keys["support"])
        new = self.table
        given = {"Object": new.object_ids, "Attribute": new.attribute_ids, "Concept": values(keys["id"])}
        if previous.damage:
            stored = {label: previous.ids(label) for label in given}
            named = [
                _by_name(new.context.objects, previous, "Object"),
                _by_name(new.context.attributes, previous, "Attribute"),
            ]
        else:
            old = previous.table
            stored = {"Object": old.object_ids, "Attribute": old.attribute_ids, "Concept": previous.ids("Concept")}
            named = list(match_tables(old.context, new.context))
        self.matchings = dict(zip(given, [*named, match_concepts(found, *supports)], strict=True))
        self.removed = {label: stored[label][matching.removed] for label, matching in self.matchings.items()}
        self.numberings = {
            label: Numbering.following(given[label], matching.found, stored[label], previous.next_id(label))
            for label, matching in self.matchings.items()
        }

    @cached_property
    def table(self) -> StoredTable:
        """The new table, with the ids that it has in the source."""
        if not isinstance(self.source, Graph):
            return stored_table(self.source)
        context = self.source.table
        return StoredTable(context, np.arange(len(context.objects)), np.arange(len(context.attributes)))

    @cached_property
    def head(self) -> Head:
        head = versions.completed(self.source.head) | self.marks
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
    def links(self) -> set[tuple[str, int, str]]:
        """The label and id of each object and attribute that stands for a node, with that node."""
        context, links = self.table.context, set[tuple[str, int, str]]()
        for label, names in (("Object", context.objects), ("Attribute", context.attributes)):
            nodes = (self.nodes or {}).get(label, {})
            ids = self.numberings[label].ids.tolist() if self.numberings else range(len(names))
            links.update((label, id, nodes[name]) for id, name in zip(ids, names, strict=True) if name in nodes)
        return links

    def keeps(self, label: str, id: int) -> bool:
        return label in self._gone and id not in self._gone[label]

    @cached_property
    def _gone(self) -> dict[str, set[int]]:
        return {label: set(ids.tolist()) for label, ids in self.removed.items()}

    @property
    def is_alike(self) -> bool:
        """Whether the table, its order, the options and the source are those of the previous graph."""
        if self.previous is None or self.previous.damage:
            return False
        same = all(
            self.head[key] == self.previous.head[key] for key in schema.CONTEXT.properties if key not in _OF_ONE_WRITE
        )
        return same and self.table.context == self.previous.table.context

    def batches(self, table: Table) -> Iterator[Batch]:
        return renumbered(self.source, table, self.numberings)


class Recomputed:
    """A stored graph whose concepts and covers are mined again from its table, since reading them takes far longer."""

    def __init__(self, stored: Source, previous: Previous) -> None:
        self.stored, self.head = stored, previous.head
        self.mined = Revision(unmined(previous.table.context, previous.head).with_lattice(), previous)

    @property
    def is_faithful(self) -> bool:
        """Whether the stored concepts are those of the table, as far as their digests and supports tell."""
        return not any(self.mined.matchings[schema.CONCEPT.label].counts.values())

    def batches(self, table: Table) -> Iterator[Batch]:
        mined = table.name in (schema.CONCEPT.name, schema.SUBCONCEPT_OF.name, schema.HAS.name)
        return (self.mined if mined else self.stored).batches(table)


def _names(source: Source, table: Table) -> tuple[list[str], Array]:
    rows = whole(source, table.only("id", "name"))
    return rows["name"].to_pylist(), values(rows["id"])


def _by_name(names: tuple[str, ...], previous: Previous, label: str) -> Matching:
    stored = previous.names[label][0]
    return Matching(name_places(names, stored), len(stored), np.zeros(len(names), bool))


def _next_id(head: Head, label: str) -> int:
    described: Mapping[str, Any] = json.loads(head["ids"]).get(label, {})
    return described.get("next", json.loads(head["sizes"])[label])


def _described(numbering: Numbering) -> dict[str, Any]:
    """The next id and, if over half of those before it are unused, the ids at some equal steps, to page by."""
    if numbering.next_id <= 2 * len(numbering.ids):
        return {"next": numbering.next_id}
    return {"next": numbering.next_id, "steps": np.sort(numbering.ids)[:: len(numbering.ids) // _STEPS + 1].tolist()}

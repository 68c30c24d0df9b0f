"""Changing a graph in place: the rows that differ, written in one transaction."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from fcagraph.core.errors import DamagedError
from fcagraph.core.memory import free_memory
from fcagraph.core.notes import progress
from fcagraph.graph import schema, versions
from fcagraph.graph.arrow import values, whole
from fcagraph.graph.difference import Difference, difference
from fcagraph.graph.revision import Recomputed, Revision
from fcagraph.graph.schema import Source, Table, Type, sizes_of
from fcagraph.store.neo4j import statements
from fcagraph.store.neo4j.annotations import TEMPTING, Run
from fcagraph.store.neo4j.losses import Loss

MOST_WEIGHT = 150_000
"""What one transaction takes within a heap of 512 MB. A changed row weighs 1, and others by their size."""
_RELATIONSHIP_WEIGHT, _NODE_WEIGHT, _NAMES_TO_A_WEIGHT = 2, 4, 8
_BYTES_PER_ROW = 200

_MEMBERS = {schema.REDUCT.label: (schema.INCLUDES,), schema.IMPLICATION.label: (schema.IF, schema.THEN)}


class Patch(NamedTuple):
    differences: dict[str, Difference]
    sizes: dict[str, int]
    """The rows in each table afterwards."""
    weight: int

    @classmethod
    def of(cls, revision: Revision, stored: Source, weight: int) -> "Patch | None":
        """None if the graph has to be written anew: the change is too large, or what is stored cannot be built on.

        `weight` is that of whatever else goes into the same transaction.
        """
        previous, sizes = revision.previous, sizes_of(stored.head)
        if (
            previous is None
            or previous.damage
            or previous.unreadable
            or versions.is_outdated(previous.head)
            or _least_weight(revision) > MOST_WEIGHT
        ):
            return None
        if 2 * _BYTES_PER_ROW * sum(sizes.values()) > free_memory():
            return None
        old = stored
        if not revision.verify and (recomputed := Recomputed(stored, previous)).is_faithful:
            old = recomputed
        patch = cls({}, {}, weight)
        for table in schema.TABLES:
            progress(f"Comparing :{table.label}")
            try:
                before, after = whole(old, table), whole(revision, table)
            except DamagedError:
                return None
            differing = patch.differences[table.name] = difference(table, before, after)
            patch.sizes[table.name] = len(after)
            patch = patch._replace(weight=patch.weight + _weight(table, differing))
            if patch.weight > MOST_WEIGHT or differing.has_repeats or len(before) > sizes[table.name]:
                return None
        return patch

    @property
    def removed(self) -> dict[str, list[int]]:
        """The ids of the nodes that go."""
        return {table.label: values(self.differences[table.name].removed["id"]).tolist() for table in schema.NODES}

    @property
    def overwritten(self) -> dict[str, list[int]]:
        """The ids of the nodes that get a new value for a property which a user may have set."""
        found: dict[str, list[int]] = {}
        for label, keys in TEMPTING.items():
            differing = self.differences[label]
            ids = values(differing.after["id"])
            found[label] = [
                id for key in keys if key in differing.changed for id in ids[differing.changed[key]].tolist()
            ]
        return found

    @property
    def refilled(self) -> dict[str, list[int]]:
        """The ids of the reducts and implications that get other members."""
        return {label: _sources(self.differences[table.name] for table in tables) for label, tables in _MEMBERS.items()}

    def apply(self, run: Run) -> list[Loss]:
        """Gives users' properties that went with a relationship."""
        relationships, lost = (*schema.RELATIONSHIPS, *schema.WAYS_IN), []
        for table in relationships:
            for text, parameters in statements.deleting(table, self.differences[table.name].removed):
                lost += [Loss(f"the property {key} of :{table.label}") for (key,) in run(text, **parameters)]
        for table in (*schema.NODES, *relationships):
            progress(f"Changing :{table.label}")
            differing = self.differences[table.name]
            for text, parameters in (
                *(() if table.ends else statements.deleting(table, differing.removed)),
                *statements.setting(table, differing.after, differing.changed),
                *((one.text, one.parameters) for one in statements.creating(table, differing.added.to_batches())),
            ):
                run(text, **parameters)
        return lost


def doomed_by(revision: Revision, stored: Source, labels: Collection[str]) -> dict[str, set[int] | None]:
    """For each label, the stored ids that do not survive. Reducts and implications are judged only if in `labels`."""
    doomed: dict[str, set[int] | None] = dict.fromkeys(table.label for table in schema.NODES)
    doomed |= {label: set(ids.tolist()) for label, ids in revision.removed.items()}
    return doomed | {label: set(_unlike(label, stored, revision)) for label in _MEMBERS if label in labels}


def _unlike(label: str, stored: Source, revision: Source) -> list[int]:
    """The ids of the stored reducts or implications that a revision lacks, or fills with other members."""
    nodes = schema.BY_NAME[label].only("id")
    gone = np.setdiff1d(values(whole(stored, nodes)["id"]), values(whole(revision, nodes)["id"])).tolist()
    return gone + _sources(difference(t, whole(stored, t), whole(revision, t)) for t in _MEMBERS[label])


def _sources(differences: Iterable[Difference]) -> list[int]:
    ids = [values(rows["source"]) for differing in differences for rows in (differing.removed, differing.added)]
    return np.unique(np.concatenate(ids)).tolist()


def _least_weight(revision: Revision) -> int:
    """Known before any table is compared."""
    counts = [matching.counts for matching in revision.matchings.values()]
    return sum((_NODE_WEIGHT + _RELATIONSHIP_WEIGHT) * (c["added"] + c["removed"]) + c["changed"] for c in counts)


def _weight(table: Table, differing: Difference) -> int:
    rows = (len(differing.added) + len(differing.removed)) * (_RELATIONSHIP_WEIGHT if table.ends else _NODE_WEIGHT)
    names = 0
    for name in [name for name, type in table.properties.items() if type == Type.TEXTS]:
        lengths = [
            values(pc.list_value_length(some[name])).clip(0)
            for some in (differing.added, differing.removed, differing.after)
        ]
        names += lengths[0].sum() + lengths[1].sum() + 2 * lengths[2][differing.changed.get(name, [])].sum()
    return rows + len(differing.after) * max(1, len(differing.changed) // 3) + int(names) // _NAMES_TO_A_WEIGHT

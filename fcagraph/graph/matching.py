"""What differs between two graphs, by names and intents, whatever the order of their rows and columns."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets
from fcagraph.graph.lookups import matches, name_places
from fcagraph.model import negations
from fcagraph.model.context import Context
from fcagraph.model.lattice import Lattice

DIFF_COLUMNS = ("change", "what", "name", "intent", "negative_intent", "old_support", "new_support")


class Matching(NamedTuple):
    """The objects, attributes or concepts of a new graph beside those of an old one."""

    found: Array
    """For each new one, the place of the same among the old, or -1."""
    old_count: int
    changed: Array
    """Marks the new ones that survive with a difference: an object with another row, a concept with another support."""

    @property
    def removed(self) -> Array:
        """Marks the old ones that do not survive."""
        marks = np.ones(self.old_count, bool)
        marks[self.found[self.found >= 0]] = False
        return marks

    @property
    def counts(self) -> dict[str, int]:
        marks = {"added": self.found < 0, "removed": self.removed, "changed": self.changed}
        return {change: int(marked.sum()) for change, marked in marks.items()}


def match_tables(old: Context, new: Context) -> tuple[Matching, Matching]:
    """The objects, and the attributes."""
    objects, attributes = name_places(new.objects, old.objects), name_places(new.attributes, old.attributes)
    owners = new.rows.owners
    # A cross of a new object or attribute gets a negative key, which no old cross has.
    keys = objects[owners] << 32 | attributes[new.rows.members]
    found = matches(keys, old.rows.owners.astype(np.int64) << 32 | old.rows.members)
    same = found >= 0
    if not (old.is_crisp and new.is_crisp):
        before, after = (np.ones(table.crosses) if table.degrees is None else table.degrees for table in (old, new))
        same[same] = before[found[same]] == after[same]
    kept = np.bincount(owners[same], minlength=len(objects))
    changed = (objects >= 0) & ((kept != new.rows.sizes) | (kept != np.append(old.rows.sizes, 0)[objects]))
    return (
        Matching(objects, len(old.objects), changed),
        Matching(attributes, len(old.attributes), np.zeros(len(attributes), bool)),
    )


def match_concepts(found: Array, old_supports: Array, new_supports: Array) -> Matching:
    return Matching(found, len(old_supports), (found >= 0) & (np.append(old_supports, 0)[found] != new_supports))


def name_changes(old: Context, new: Context) -> Iterator[dict[str, Any]]:
    objects, attributes = match_tables(old, new)
    for what, matching, before, after in (
        ("object", objects, old.objects, new.objects),
        ("attribute", attributes, old.attributes, new.attributes),
    ):
        for change, names, marks in (
            ("added", after, matching.found < 0),
            ("removed", before, matching.removed),
            ("changed", after, matching.changed),
        ):
            yield from ({"change": change, "what": what, "name": name} for name in compress(names, marks.tolist()))


def concept_changes(old: Lattice, new: Lattice) -> Iterator[dict[str, Any]]:
    names = list(dict.fromkeys([*old.context.attributes, *new.context.attributes]))
    found = _in_terms_of(old, names).find(_in_terms_of(new, names))
    matching = match_concepts(found, old.supports, new.supports)
    for change, lattice, marks in (
        ("added", new, found < 0),
        ("removed", old, matching.removed),
        ("changed", new, matching.changed),
    ):
        for place in np.flatnonzero(marks).tolist():
            concept = lattice.at(place)
            before = place if change == "removed" else found[place]
            yield {
                "change": change,
                "what": "concept",
                "intent": list(concept.intent),
                "negative_intent": list(concept.negative_intent),
                "old_support": None if change == "added" else old.supports.item(before),
                "new_support": None if change == "removed" else concept.support,
            }


def _in_terms_of(lattice: Lattice, names: Sequence[str]) -> Sets:
    """The intents as columns of a table that has all these attributes."""
    numbers = name_places(lattice.context.attributes, names)
    sides = negations.split(lattice.intents, lattice.context.attributes)
    had, lacked = (Sets(side.offsets, numbers[side.members]) for side in sides)
    return negations.with_negations(had, lacked, names)

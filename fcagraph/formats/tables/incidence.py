"""Putting columns of attributes together into the rows of a context."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.memory import require_memory
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.formats.limits import SMALLER

_BLOCK_CELLS = 1 << 20
_LEAST_BLOCK_ROWS = 8_000  # At a power of two, the cells of one row would all compete for one line of the cache.
_CACHED_CELLS = 1 << 16


class Slot(NamedTuple):
    """At most one attribute for each row: a row with value v has attribute `attributes[v]`, unless that is -1."""

    codes: Array
    attributes: Array
    degrees: Array | None = None


def slotted_rows(location: str, slots: Sequence[Slot], height: int) -> tuple[Sets, Array | None]:
    """The rows and their degrees, from slots in rising order of their attributes."""
    if not slots or not height:
        return Sets(np.zeros(height + 1, np.int64), np.zeros(0, np.int32)), None
    fuzzy = any(slot.degrees is not None for slot in slots)
    require_memory(len(slots) * height * (24 if fuzzy else 8), f"Reading {location}", SMALLER)
    small = np.min_scalar_type(-2 - max(int(slot.attributes.max()) for slot in slots))
    slots = [slot._replace(attributes=slot.attributes.astype(small)) for slot in slots]
    step = max(_LEAST_BLOCK_ROWS, _BLOCK_CELLS // len(slots))
    sizes, members, degrees = [], [], []
    for start in range(0, height, step):
        codes = [slot.codes[start : start + step].astype(np.intp) for slot in slots]
        attributes = np.stack([slot.attributes.take(at) for slot, at in zip(slots, codes, strict=True)])
        if fuzzy:
            ones = np.ones(len(codes[0]))
            graded = np.stack(
                [ones if slot.degrees is None else slot.degrees.take(at) for slot, at in zip(slots, codes, strict=True)]
            )
        few = max(8, _CACHED_CELLS // len(slots))
        for first in range(0, attributes.shape[1], few):
            block = attributes[:, first : first + few].T.ravel()
            crosses = np.flatnonzero(block >= 0)
            sizes.append(np.diff(np.searchsorted(crosses, np.arange(0, len(block) + 1, len(slots)))))
            members.append(block.take(crosses))
            if fuzzy:
                degrees.append(graded[:, first : first + few].T.ravel().take(crosses))
    rows = Sets(offsets_of(np.concatenate(sizes)), np.concatenate(members, dtype=np.int32))
    return rows, np.concatenate(degrees) if fuzzy else None


def with_lists(rows: Sets, degrees: Array | None, lists: Sequence[Sets]) -> tuple[Sets, Array | None]:
    """The rows and their degrees, with the further attributes that each of `lists` gives every row."""
    if not lists:
        return rows, degrees
    owners = np.concatenate([part.owners for part in (rows, *lists)])
    members = np.concatenate([part.members for part in (rows, *lists)])
    if degrees is not None:
        degrees = np.concatenate([degrees, np.ones(len(members) - len(degrees))])[np.lexsort((members, owners))]
    return Sets.from_pairs(owners, members, len(rows)), degrees


def as_sets(offsets: Array, members: Array) -> Sets:
    """Sets from runs of members in any order, in which a member may come twice."""
    runs = Sets(offsets, members)
    rising = np.ones(len(members) + 1, bool)
    np.greater(members[1:], members[:-1], out=rising[1:-1])
    rising[offsets] = True
    if rising.all():
        return runs
    shift = int(members.max()).bit_length()
    wide: Any = np.uint32 if len(runs) << shift <= 1 << 32 else np.uint64
    pairs = np.repeat(np.arange(len(runs), dtype=wide) << shift, runs.sizes) | members.astype(wide)
    pairs.sort()
    distinct = np.concatenate([[True], pairs[1:] != pairs[:-1]])
    ordered = Sets(offsets, (pairs & ((1 << shift) - 1)).astype(np.int32))
    return ordered if distinct.all() else ordered.where(distinct)

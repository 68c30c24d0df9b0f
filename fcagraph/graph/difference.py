"""The rows by which two versions of one of the schema's tables differ. Nodes are matched by id."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fcagraph.core.arrow import Column, numbers, texts
from fcagraph.core.bits import Array
from fcagraph.core.sets import from_arrow
from fcagraph.graph.arrow import values
from fcagraph.graph.lookups import matches
from fcagraph.graph.schema import CONCEPT, Table, Type


class Difference(NamedTuple):
    """The first four are `pyarrow.Table`s with the table's columns."""

    removed: Any
    added: Any
    before: Any
    after: Any
    """The rows that stay with other properties, in the order of `before`."""
    changed: dict[str, Array]
    """For each property that changes anywhere, marks on those rows."""
    has_repeats: bool = False
    """Whether an old row is there twice. It then counts once as removed."""

    def __len__(self) -> int:
        return len(self.removed) + len(self.added) + len(self.after)


def key_columns(table: Table) -> list[str]:
    """The columns that tell one row from another."""
    return [name for name in ("id", "source", "target", "negated") if name in table.columns]


def difference(table: Table, old: Any, new: Any) -> Difference:
    old_keys, new_keys = _keys(table, old), _keys(table, new)
    # A concept's caption stays true whatever else changes in the table, though a fresh one might read otherwise.
    passed_over = [*key_columns(table), *(["name"] if table.name == CONCEPT.name else [])]
    compared = [name for name in table.columns if name not in passed_over]
    if not compared:
        # Covers are by far the most rows, and sorting their keys is several times quicker than ranking them.
        ours, theirs = np.sort(new_keys), np.sort(old_keys)
        if not (theirs[1:] == theirs[:-1]).any():
            return Difference(
                _lacking(old, old_keys, theirs, ours), _lacking(new, new_keys, ours, theirs), new[:0], new[:0], {}
            )
    found = matches(new_keys, old_keys)
    staying, gone = np.flatnonzero(found >= 0), np.ones(len(old), bool)
    gone[found[staying]] = False
    was, now = numbers(found[staying]), numbers(staying)
    unequal = {
        name: _unequal(*(_plain(rows[name], table.columns[name]).take(at) for rows, at in ((old, was), (new, now))))
        for name in compared
    }
    rows = np.flatnonzero(np.logical_or.reduce([np.zeros(len(staying), bool), *unequal.values()]))
    return Difference(
        _taken(old, np.flatnonzero(gone)),
        _taken(new, np.flatnonzero(found < 0)),
        _taken(old, found[staying[rows]]),
        _taken(new, staying[rows]),
        {name: marks[rows] for name, marks in unequal.items() if marks.any()},
        bool((matches(old_keys[gone], new_keys) >= 0).any()) if gone.any() else False,
    )


def _keys(table: Table, rows: Any) -> Array:
    if not table.ends:
        return values(rows["id"])
    keys = values(rows["source"]) << 32 | values(rows["target"]) << 1
    return keys | values(rows["negated"].cast(pa.int64())) & 1 if "negated" in table.columns else keys


def _lacking(rows: Any, keys: Array, in_order: Array, others: Array) -> Any:
    """The rows whose keys are not among the sorted `others`."""
    if not len(others):
        return rows
    lacking = in_order[others.take(np.searchsorted(others, in_order), mode="clip") != in_order]
    return rows.filter(pc.is_in(numbers(keys), value_set=numbers(lacking))) if len(lacking) else rows[:0]


def _taken(rows: Any, places: Array) -> Any:
    return rows.take(numbers(places))


def _plain(column: Column, type: Type) -> Column:
    """Arrow compares no lists, so one of names becomes a text."""
    return pc.binary_join(column, texts(["\x1f"])[0]) if type == Type.TEXTS else column


def _unequal(old: Column, new: Column) -> Array:
    unequal = pc.coalesce(pc.not_equal(old, new), pc.xor(old.is_null(), new.is_null()))
    return from_arrow(unequal.combine_chunks().cast(pa.uint8())).astype(bool)

"""The rows of a user's query as a context, with the nodes that its names stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fcagraph.core.arrow import numbers
from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError
from fcagraph.core.keywords import option
from fcagraph.core.sets import Sets
from fcagraph.core.text import listed, quoted
from fcagraph.formats import read_frame
from fcagraph.graph.lookups import name_places
from fcagraph.graph.revision import Nodes
from fcagraph.model.context import Context
from fcagraph.store.protocol import NODE_COLUMNS

_RESULT = "The query's result"


def table_of_rows(rows: Any, given: Mapping[str, Any], before: Context | None) -> tuple[Context, Nodes]:
    """From an Arrow table. Its rows come in any order, so the names of the table `before` are put in theirs."""
    reading = _with_column_names(given, rows.column_names)
    names, is_long = (
        rows.drop_columns([name for name in NODE_COLUMNS if name in rows.column_names]),
        reading["layout"] == "pairs",
    )
    if before is not None and not is_long and reading.get("objects") in names.column_names:
        names = names.take(numbers(_order(_names(names[reading["objects"]]), before.objects)))
    context = read_frame(names, place=_RESULT, verbatim=True, **reading)
    if before is not None and is_long:
        context = _reordered(
            context, _order(context.objects, before.objects), _order(context.attributes, before.attributes)
        )
    return context, {label: _nodes(rows, reading.get(key), column) for column, (label, key) in NODE_COLUMNS.items()}


def _with_column_names(given: Mapping[str, Any], columns: Sequence[str]) -> dict[str, Any]:
    reading = {key: value for key, value in given.items() if value is not None}
    usual = {"objects": "object"}
    if reading.setdefault("layout", "pairs") == "pairs":
        usual |= {"attributes": "attribute", "degrees": "degree"}
    reading = {key: name for key, name in usual.items() if name in columns} | reading
    if reading["layout"] == "pairs" and not {"objects", "attributes"} <= reading.keys():
        raise InputError(
            f"The query returns {listed(columns)}. Name two columns object and attribute, as in RETURN u.name AS "
            f"object, p.name AS attribute, or add {option('layout', 'table')} for a row for each object."
        )
    if "objects" not in reading:  # Rows come in no fixed order, so their numbers would name other objects next time.
        raise InputError(
            f"The query returns {listed(columns)}, and no column object. Return each row's name or key AS object, "
            f"or give its column with {option('objects')}."
        )
    return reading


def _names(column: Any) -> list[str]:
    """As the reader makes them."""
    return [text or "" for text in column.cast("string").to_pylist()]


def _order(names: Sequence[str], before: Sequence[str]) -> Array:
    places = name_places(names, before)
    return np.argsort(np.where(places < 0, len(before), places), kind="stable")


def _reordered(context: Context, objects: Array, attributes: Array) -> Context:
    owners, members = np.argsort(objects)[context.rows.owners], np.argsort(attributes)[context.rows.members]
    return replace(
        context,
        objects=tuple(context.objects[g] for g in objects.tolist()),
        attributes=tuple(context.attributes[m] for m in attributes.tolist()),
        rows=Sets.from_pairs(owners, members, len(objects)),
        degrees=None if context.degrees is None else context.degrees[np.argsort(owners << 32 | members)],
    )


def _nodes(rows: Any, names: str | None, column: str) -> dict[str, str]:
    if column not in rows.column_names:
        return {}
    if names not in rows.column_names or str(rows[names].type).startswith("list"):
        raise InputError(
            f"The query returns {column}, but no column with one name for that node. Return one, or leave it out."
        )
    distinct = rows.select([names, column]).drop_null().group_by([names, column]).aggregate([])
    nodes: dict[str, str] = {}
    for name, element in zip(_names(distinct[names]), distinct[column].to_pylist(), strict=True):
        if nodes.setdefault(name, element) != element:
            raise InputError(
                f"{_RESULT} has two nodes named {quoted(name)} in {column}, which would be mined as one. "
                f"Return a property that tells them apart AS {names}."
            )
    return nodes

"""The result of a user's query as an Arrow table, which is then read as any other table is."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from neo4j import graph, spatial, time, vector

from fcagraph.core.arrow import Column, numbers, texts
from fcagraph.core.errors import InputError
from fcagraph.core.notes import progress, warn
from fcagraph.core.sets import offsets_of
from fcagraph.core.text import listed, quoted
from fcagraph.store.neo4j.plans import require_graph_only
from fcagraph.store.neo4j.server import Server, retried
from fcagraph.store.protocol import NODE_COLUMNS

_ROWS = 2048  # No more than these are Python objects at any time.
_EXACT = 2**53  # A float holds every integer up to this.
_TEXTS = pa.list_(pa.string())


def query_rows(server: Server, cypher: str, parameters: Mapping[str, Any] | None = None) -> pa.Table:
    """Run a query that only reads the graph, and stream its rows into a table.

    A column of integers, of numbers or of Booleans keeps that type. One with any list becomes lists of text. Any other
    becomes text, with times in ISO 8601. In `NODE_COLUMNS`, a node becomes its `elementId`.
    """
    given = dict(parameters or {})

    def read() -> pa.Table:
        require_graph_only(server, cypher, given)
        with server.session(read_only=True, fetch_size=16 * _ROWS) as session:
            result = session.run(cypher, given)
            columns, records, count = [_Column(name) for name in result.keys()], iter(result), 0  # noqa: SIM118
            while rows := list(islice(records, _ROWS)):
                # A record is a tuple, and its own iterator is written in Python.
                for column, values in zip(columns, zip(*map(tuple.__iter__, rows), strict=True), strict=True):
                    column.extend(values)
                progress(f"Reading the query's rows ({(count := count + len(rows)):,} so far)")
        return pa.Table.from_arrays([column.whole() for column in columns], [column.name for column in columns])

    with server.translating():
        return retried(read)


class _Column:
    """Neo4j's columns have no type. Each part gets the narrowest that suits all so far, and is widened at the end."""

    def __init__(self, name: str) -> None:
        self.name, self.parts = name, list[Column]()
        self.classes: set[type] = set()
        self.long_integers = False
        self.spelled = Counter[str]()
        """The texts that were made of values of other types, with how often."""

    @property
    def type(self) -> pa.DataType:
        if self.classes == {bool}:
            return pa.bool_()
        if self.classes == {int}:
            return pa.int64()
        if float in self.classes and self.classes <= {int, float} and not self.long_integers:
            return pa.float64()
        return _TEXTS if list in self.classes else pa.string()

    def extend(self, values: Sequence[Any]) -> None:
        if self.name in NODE_COLUMNS:
            values = self._element_ids(values)
        self.classes |= set(map(type, values)) - {type(None)}
        if int in self.classes:
            self.long_integers |= any(type(value) is int and abs(value) > _EXACT for value in values)
        self.parts.append(self._array(values))

    def whole(self) -> pa.ChunkedArray:
        parts = [part if part.type == self.type else self._array(part.to_pylist()) for part in self.parts]
        whole = pa.chunked_array(parts, self.type)
        if self.spelled and self.classes & {str, list}:
            texts = pc.list_flatten(whole) if self.type == _TEXTS else whole
            counts = zip(*(part.to_pylist() for part in texts.value_counts().flatten()), strict=True)
            if twins := [text for text, count in counts if 0 < self.spelled[text] < count]:
                warn(
                    f"The query's column {quoted(self.name)} holds {listed(twins)} both as text and as another type, "
                    "and these are read as one value. To keep them apart, return values of one type."
                )
        return whole

    def _array(self, values: Sequence[Any]) -> Column:
        valid = np.array([value is not None for value in values], bool)
        if not valid.all():
            present = self._array([value for value in values if value is not None])
            return present.take(numbers(np.cumsum(valid) - 1, valid=valid))
        if self.type == pa.string():
            return texts(values if self.classes == {str} else map(self._text, values))
        if self.type != _TEXTS:
            return numbers(np.array(values, bool if self.type == pa.bool_() else None), self.type)
        lists = [[one for one in value if one is not None] if type(value) is list else [value] for value in values]
        offsets = numbers(offsets_of(np.array(list(map(len, lists)), np.int64)), pa.int32())
        return pa.ListArray.from_arrays(offsets, texts(map(self._text, chain.from_iterable(lists))))

    def _text(self, value: Any) -> str:
        if type(value) is str:
            return value
        self.spelled[text := self._spelling(value)] += 1
        return text

    def _spelling(self, value: Any) -> str:
        match value:
            case bool():
                return str(value).lower()
            case float() if value.is_integer() and abs(value) <= _EXACT:
                return str(int(value))  # In Cypher, 1.0 and 1 are the same value.
            case int() | float():
                return str(value)
            case time.Date() | time.Time() | time.DateTime() | time.Duration():
                return value.iso_format()
            case spatial.Point():
                return f"POINT({' '.join(map(self._spelling, value))})"
            case vector.Vector():
                return str(value.to_native())
            case bytes() | bytearray():
                return value.hex()
        raise InputError(f"The query's column {quoted(self.name)} holds {_no_cell(value)}")

    def _element_ids(self, values: Sequence[Any]) -> list[str | None]:
        nodes = [value for value in values if value is not None]
        if not all(isinstance(node, graph.Node) for node in nodes):
            raise InputError(
                f"The query's column {quoted(self.name)} holds something other than nodes. Return the node itself, "
                f"as in RETURN n.name AS {self.name.removesuffix('_node')}, n AS {self.name}."
            )
        if nodes:
            nodes[0].graph._nodes.clear()  # The driver would keep every node, with its properties, to the end.
        return [None if node is None else node.element_id for node in values]


def _no_cell(value: Any) -> str:
    """What a value is that no cell can hold, and the cure."""
    match value:
        case graph.Node():
            return f"a node. Return a property of it. To link it, name the column {' or '.join(NODE_COLUMNS)}."
        case graph.Relationship():
            return "a relationship. Return type(r), or a property of it."
        case graph.Path():
            return "a path. Return a property of one of its nodes."
        case dict():
            return "a map. Return each of its entries as a column."
        case list():
            return "a list of lists. UNWIND it."
    return "a value that the driver cannot read. Return it through toString()."

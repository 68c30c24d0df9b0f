"""The schema's tables in Arrow."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from fcagraph.core.arrow import Column, numbers, texts
from fcagraph.core.bits import Array
from fcagraph.core.sets import from_arrow, offsets_of
from fcagraph.graph.schema import Batch, Source, Table, Type

TYPES = {
    Type.INTEGER: pa.int64(),
    Type.FLOAT: pa.float64(),
    Type.BOOLEAN: pa.bool_(),
    Type.TEXT: pa.string(),
    Type.TEXTS: pa.list_(pa.string()),
}


def schema_of(table: Table) -> Any:
    return pa.schema([(name, TYPES[type]) for name, type in table.columns.items()])


def batch(table: Table, *columns: Array | Column | None) -> Batch:
    """Rows of a table, from its columns in order. None stands for a column of nulls."""
    schema, count = schema_of(table), len(columns[0])  # type: ignore[arg-type]
    arrays = [
        pa.nulls(count, type) if column is None else numbers(column, type) if isinstance(column, np.ndarray) else column
        for column, type in zip(columns, schema.types, strict=True)
    ]
    return pa.RecordBatch.from_arrays(arrays, schema=schema)


def optional_texts(names: Sequence[str | None]) -> Column:
    known = np.array([name is not None for name in names], bool)
    return texts(name or "" for name in names).take(numbers(np.arange(len(names)), valid=known))


def text_lists(lists: Sequence[Sequence[str]]) -> Column:
    offsets = offsets_of(np.fromiter(map(len, lists), np.int64, len(lists)))
    return pa.ListArray.from_arrays(numbers(offsets, pa.int32()), texts(chain.from_iterable(lists)))


def whole(source: Source, table: Table) -> Any:
    """All of a table's rows, as a `pyarrow.Table`."""
    return pa.Table.from_batches(source.batches(table), schema_of(table))


def values(column: Column) -> Array:
    """A column of numbers, in which -1 stands for null."""
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    unknown = numbers(np.array([-1]), column.type)[0]
    filled = (chunk.fill_null(unknown) if chunk.null_count else chunk for chunk in chunks)
    return np.concatenate([np.empty(0, np.int64), *map(from_arrow, filled)])


def with_column(rows: Batch, name: str, column: Column) -> Batch:
    """The rows with one column replaced."""
    return rows.set_column(rows.schema.get_field_index(name), name, column)

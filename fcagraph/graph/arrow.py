"""The schema's tables in Arrow."""

from typing import Any

import numpy as np
import pyarrow as pa

from fcagraph.core.arrow import Column, numbers
from fcagraph.core.bits import Array
from fcagraph.graph.schema import Batch, Table, Type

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

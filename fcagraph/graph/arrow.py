"""Arrow columns from NumPy arrays and names.

They are made from buffers: `pyarrow.array` imports pandas if it is installed, which takes longer than a small load.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from fcagraph.bits import Array
from fcagraph.errors import InputError
from fcagraph.graph.schema import Batch, Table, Type
from fcagraph.sets import Sets, offsets_of

Column = Any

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


def numbers(values: Array, type: Any = TYPES[Type.INTEGER], valid: Array | None = None) -> Column:
    dtype = np.float64 if type == pa.float64() else f"i{type.bit_width // 8}"
    content = _bits(values) if type == pa.bool_() else pa.py_buffer(np.ascontiguousarray(values, dtype))
    return pa.Array.from_buffers(type, len(values), [None if valid is None else _bits(valid), content])


def texts(names: Iterable[str]) -> Column:
    try:
        encoded = [name.encode() for name in names]
    except UnicodeEncodeError as error:
        raise InputError(f"The name {error.object!a} is not valid Unicode. Rename it.") from None
    offsets = offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded))).astype(np.int32)
    return pa.Array.from_buffers(
        pa.string(), len(encoded), [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    )


def named(sets: Sets, names: Column) -> Column:
    """Each set as a list of its members' names."""
    return pa.ListArray.from_arrays(numbers(sets.offsets, pa.int32()), names.take(numbers(sets.members, pa.int32())))


def with_constants(rows: Batch, **constants: str) -> Batch:
    """The rows with some more columns, each of one value."""
    for name, value in constants.items():
        rows = rows.append_column(name, pa.repeat(texts([value])[0], len(rows)))
    return rows


def spans(sizes: Array, most: int) -> Sequence[tuple[int, int]]:
    """Cut some things into runs whose sizes add up to about `most`."""
    ends = np.cumsum(sizes)
    cuts = np.searchsorted(ends, np.arange(most, ends[-1] if len(ends) else 0, most), "right").tolist()
    bounds = sorted({0, *cuts, len(sizes)})
    return list(pairwise(bounds))


def _bits(marks: Array) -> Any:
    return pa.py_buffer(np.packbits(marks, bitorder="little"))

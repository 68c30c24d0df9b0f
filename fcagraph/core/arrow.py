"""Arrow columns from NumPy arrays and names.

They are made from buffers: `pyarrow.array` imports pandas if it is installed, which takes longer than a small load.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError
from fcagraph.core.sets import Sets, offsets_of

Column = Any
Batch = Any

_INT64 = pa.int64()


def numbers(values: Array, type: Any = _INT64, valid: Array | None = None) -> Column:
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


def _bits(marks: Array) -> Any:
    return pa.py_buffer(np.packbits(marks, bitorder="little"))

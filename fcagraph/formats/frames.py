"""Tables with typed columns: pandas, Polars and Arrow tables, and Parquet files."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from fcagraph.core.errors import InputError
from fcagraph.core.keywords import as_list
from fcagraph.core.text import quoted
from fcagraph.formats.cells import number_text, trimmed
from fcagraph.formats.crosstable import read_columns, with_decisions
from fcagraph.formats.rules import parse_rules
from fcagraph.formats.source import Source, check_bytes, check_cells
from fcagraph.formats.table import Table
from fcagraph.model.context import Context

_PLACE = "The frame"
_BYTES_PER_CELL = 16


def read_frame(
    frame: Any, *, objects: str | None = None, scale: str | Sequence[str] = (), decisions: str | Sequence[str] = ()
) -> Context:
    """The context of a pandas, Polars or Arrow table. `objects` and `scale` are those of `read_context`.

    A pandas index names the objects, unless it is unnamed and counts from 0.
    """
    rules = parse_rules(scale)
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        names, arrays, index = _from_pandas(frame)
    elif hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "dtype"):
        table = pa.table(frame)
        names, arrays, index = table.column_names, table.columns, None
    else:
        raise InputError(
            f"A {type(frame).__name__} is not a pandas, Polars or Arrow table. For an array use Context.from_array, "
            "and for a dict Context.from_dict."
        )
    cells = _table(_PLACE, names, arrays, index)
    named = None if objects is None else str(objects)
    return read_columns(cells, named, with_decisions(cells, rules, as_list(decisions)), None)


def read_parquet(source: Source) -> Table:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.py_buffer(source.content))
        layout = file.metadata
        check_cells(source.place, layout.num_rows, layout.num_columns, _BYTES_PER_CELL)
        check_bytes(source.place, sum(layout.row_group(g).total_byte_size for g in range(layout.num_row_groups)))
        table = file.read()
        table.validate(full=True)
        saved_index = json.loads((table.schema.metadata or {}).get(b"pandas", "{}")).get("index_columns", [])
        columns = list(zip(table.column_names, table.columns, strict=True))
    except (pa.ArrowException, OSError, ValueError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"{source.place} is not a Parquet file that can be read ({cause}). Write it again.") from None
    index = next(((name, array) for name, array in columns if [name] == saved_index), None)
    columns = [column for column in columns if [column[0]] != saved_index]
    if index and index[0].startswith("__index_level_"):
        index = None if index[1].to_pylist() == list(range(len(table))) else ("", index[1])
    return _table(source.place, [name for name, _ in columns], [array for _, array in columns], index)


def _from_pandas(frame: Any) -> tuple[list[Any], list[Any], tuple[str, Any] | None]:
    arrays = [_series(frame.iloc[:, place]) for place in range(frame.shape[1])]
    index = frame.index
    if index.name is None and index.dtype.kind in "iu" and arrays and (index == range(len(index))).all():
        return list(frame.columns), arrays, None
    return (
        list(frame.columns),
        arrays,
        (str(index.name or ""), pa.chunked_array([list(map(_label, index))], pa.string())),
    )


def _series(series: Any) -> Any:
    dense = series.sparse.to_dense() if hasattr(series, "sparse") else series
    try:
        array = pa.array(dense, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        array = pa.array(["" if gone else _label(cell) for cell, gone in zip(dense, dense.isna(), strict=True)])
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _label(label: Any) -> str:
    if isinstance(label, tuple):
        return " ".join(map(_label, label))
    return number_text(label) if isinstance(label, float) else trimmed(str(label))


def _table(place: str, names: Sequence[Any], arrays: Sequence[Any], index: tuple[str, Any] | None) -> Table:
    """A table whose first column is the index, if there is one."""
    header = list(map(_label, names))
    if index is not None:
        header, arrays = [index[0], *header], [index[1], *arrays]
    check_cells(place, len(arrays[0]) if arrays else 0, len(arrays), _BYTES_PER_CELL)
    plain = [_plain(place, name, array) for name, array in zip(header, arrays, strict=True)]
    return replace(Table.of_arrow(place, header, plain), indexed=index is not None)


def _plain(place: str, name: str, array: Any) -> Any:
    """The column as numbers, Booleans or text."""
    if pa.types.is_dictionary(array.type):
        values = array.type.value_type
        if pa.types.is_string_view(values):
            array = array.cast(pa.dictionary(array.type.index_type, values := pa.large_string()))
        array = array.cast(values)
    if pa.types.is_integer(array.type) or array.type in (pa.float32(), pa.float64(), pa.bool_()):
        return array
    try:
        return array.cast(pa.large_string())
    except pa.ArrowException:
        raise InputError(
            f"{place}, column {quoted(name)} holds {array.type}. Give text, numbers or Booleans."
        ) from None

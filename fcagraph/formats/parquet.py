"""Parquet, with the index that pandas saves in it."""

from typing import Any

import numpy as np
import pyarrow as pa

from fcagraph.core import arrow
from fcagraph.core.errors import InputError
from fcagraph.core.notes import warn
from fcagraph.core.text import listed
from fcagraph.formats.frames import BYTES_PER_CELL, RowLabels, typed_grid
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.limits import check_bytes, check_cells
from fcagraph.formats.tables.grid import Grid


def grid(file: InputFile) -> Grid:
    from pyarrow import parquet

    try:
        opened = parquet.ParquetFile(pa.py_buffer(file.content))
        sizes = opened.metadata
        check_cells(file.location, sizes.num_rows, sizes.num_columns, BYTES_PER_CELL)
        check_bytes(file.location, sum(sizes.row_group(g).total_byte_size for g in range(sizes.num_row_groups)))
        table = opened.read()
        table.validate(full=True)
        pandas = table.schema.pandas_metadata or {}
        _warn_of_lost_orders(file.location, table, pandas.get("columns", []))
        saved = pandas.get("index_columns", [])
        index = _index(table, saved[0]) if len(saved) == 1 else None
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"{file.location} is not a Parquet file that can be read ({cause}). Write it again.") from None
    kept = [place for place, name in enumerate(table.column_names) if [name] != saved]
    return typed_grid(file.location, [table.column_names[at] for at in kept], [table.column(at) for at in kept], index)


def _warn_of_lost_orders(location: str, table: Any, described: list[Any]) -> None:
    """Parquet keeps the order of categories only if they are text."""
    ordered = {column["name"] for column in described if (column.get("metadata") or {}).get("ordered")}
    if lost := [
        field.name for field in table.schema if field.name in ordered and not pa.types.is_dictionary(field.type)
    ]:
        warn(f"{location} has not kept the order of the categories in {listed(lost)}. They are ordered as numbers.")


def _index(table: Any, saved: Any) -> RowLabels | None:
    """The index, saved as a column or as a range. None if it is unnamed and counts from 0."""
    if isinstance(saved, dict):
        steps = range(saved["start"], saved["stop"], saved["step"])
        if len(steps) != len(table):
            return None
        name, labels = saved["name"] or "", _column(steps)
    elif saved in table.column_names:
        name, labels = "" if saved.startswith("__index_level_") else saved, table[saved]
    else:
        return None
    numeric = pa.types.is_integer(labels.type)
    if numeric and not name and labels.cast(pa.int64()).equals(_column(range(len(table)))):
        return None
    return RowLabels(str(name), labels, numeric)


def _column(steps: range) -> Any:
    return pa.chunked_array([arrow.numbers(np.arange(steps.start, steps.stop, steps.step))])

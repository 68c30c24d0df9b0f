"""Tables with typed columns: pandas, Polars and Arrow tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fcagraph.core import arrow
from fcagraph.core.errors import InputError
from fcagraph.core.notes import warn
from fcagraph.core.text import listed, quoted
from fcagraph.formats.limits import check_cells
from fcagraph.formats.scaling.choices import ScaleChoice
from fcagraph.formats.tables.cells import ITEM_SEPARATOR, SPACES, trimmed
from fcagraph.formats.tables.columns import CellColumn
from fcagraph.formats.tables.grid import Grid
from fcagraph.model.scales import number_text

BYTES_PER_CELL = 16


class RowLabels(NamedTuple):
    """The labels of a pandas frame's rows."""

    name: str
    labels: Any
    is_numeric: bool


def grid(frame: Any, location: str, verbatim: bool) -> Grid:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        arrays = [_series(frame.iloc[:, at]) for at in range(frame.shape[1])]
        return typed_grid(location, list(frame.columns), arrays, _index(frame.index, bool(arrays)), verbatim)
    if hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "dtype"):
        table = frame if isinstance(frame, pa.Table) else pa.table(frame)
        return typed_grid(location, table.column_names, table.columns, None, verbatim)
    raise InputError(
        f"A {type(frame).__name__} is not a pandas, Polars or Arrow table. For an array use Context.from_array, "
        "and for a dict Context.from_dict."
    )


def typed_grid(
    location: str, names: Sequence[Any], arrays: Sequence[Any], index: RowLabels | None, verbatim: bool = False
) -> Grid:
    """From chunked Arrow arrays. An index is the first column or, if it is unnamed numbers, the last."""
    header, arrays = list(map(_label, names)), list(arrays)
    at = None if index is None else len(header) if index.is_numeric and not index.name else 0
    if index is not None and at is not None:
        header.insert(at, index.name)
        arrays.insert(at, index.labels)
    check_cells(location, len(arrays[0]) if arrays else 0, len(arrays), BYTES_PER_CELL)
    plain = [_plain(location, name, array) for name, array in zip(header, arrays, strict=True)]
    declared = {name: choice for name, array in zip(header, arrays, strict=True) if (choice := _declared(array))}
    read = Grid.of_arrow(location, header, plain, verbatim=verbatim)
    for name, array, texts, column in zip(header, arrays, plain, read.columns, strict=True):
        if not verbatim and (twins := _spaced_twins(texts, _is_list(array.type), column)):
            warn(f"{location}, column {quoted(name)}: outer spaces do not count, so {listed(twins)} are read alike.")
    return replace(read, index=at, typed=True, declared=declared)


def _spaced_twins(array: Any, of_lists: bool, column: CellColumn) -> list[str]:
    """The values of a column, or the items of its lists, that only outer spaces tell from another."""
    is_distinct = isinstance(column.values, list) and len(set(column.values)) == len(column.values)
    if array.type != pa.large_string() or (is_distinct and not of_lists):
        return []
    import pyarrow.compute as pc

    values = pc.list_flatten(pc.split_pattern(array, ITEM_SEPARATOR)) if of_lists else array
    if pc.utf8_trim(values, SPACES).equals(values):
        return []
    texts = values.drop_null().unique().to_pylist()
    counts = Counter(map(trimmed, texts))
    return sorted((text for text in texts if trimmed(text) and counts[trimmed(text)] > 1), key=trimmed)


def _index(index: Any, has_columns: bool) -> RowLabels | None:
    """None for the index that pandas gives by default, which names nothing."""
    numeric = index.dtype.kind in "iu"
    if index.name is None and numeric and has_columns and (index == np.arange(len(index))).all():
        return None
    return RowLabels(str(index.name or ""), pa.chunked_array([list(map(_label, index))], pa.string()), numeric)


def _series(series: Any) -> Any:
    dense = series.sparse.to_dense() if hasattr(series, "sparse") else series
    if hasattr(dense, "cat") and hasattr(dense.cat.categories, "closed"):  # The intervals of `cut`.
        dense = dense.cat.rename_categories(str)
    try:
        array = pa.array(dense, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        array = pa.array(["" if gone else _label(cell) for cell, gone in zip(dense, dense.isna(), strict=True)])
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _label(label: Any) -> str:
    if isinstance(label, tuple):
        return " ".join(map(_label, label))
    return number_text(label) if isinstance(label, float) else trimmed(str(label))


def _is_list(kind: Any) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def _declared(array: Any) -> ScaleChoice | None:
    if _is_list(array.type):
        return ScaleChoice("split")
    if not pa.types.is_dictionary(array.type) or not array.type.ordered or not array.num_chunks:
        return None
    categories = _plain("", "", pa.chunked_array([chunk.dictionary for chunk in array.chunks]))
    order = CellColumn.of_arrow(categories).as_names()[0]
    return ScaleChoice("ordinal", order=order) if len(order) > 1 else None


def _plain(location: str, name: str, array: Any) -> Any:
    """The column as numbers, Booleans or text."""
    if pa.types.is_dictionary(array.type):
        values = array.type.value_type
        if pa.types.is_string_view(values):
            array = array.cast(pa.dictionary(array.type.index_type, values := pa.large_string()))
        array = array.cast(values)
    if pa.types.is_integer(array.type) or array.type in (pa.float32(), pa.float64(), pa.bool_()):
        return array
    try:
        return _joined(array) if _is_list(array.type) else array.cast(pa.large_string())
    except pa.ArrowException:
        raise InputError(
            f"{location}, column {quoted(name)} holds {array.type}. Give text, numbers, Booleans or lists of them."
        ) from None


def _joined(lists: Any) -> Any:
    """Each list as one text."""
    import pyarrow.compute as pc

    lists = lists.cast(pa.large_list(pa.large_string())).combine_chunks()
    blank, separator = arrow.texts(["", ITEM_SEPARATOR]).cast(pa.large_string())
    filled = pa.LargeListArray.from_arrays(lists.offsets, lists.values.fill_null(blank))
    return pa.chunked_array([pc.binary_join(filled, separator)])

"""The rows of an answer as CSV, JSON or Parquet: a query's result, rules, reducts or any other table."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from fcagraph.core import csv_rows
from fcagraph.core.errors import OptionError
from fcagraph.frames import Tabular, row_of, to_frame
from fcagraph.model.lattice import Concept

Rows = Tabular | Concept | Mapping[str, Any] | Iterable[Any]
"""Whatever `to_frame` takes."""


def write_csv(result: Rows, path: Path) -> None:
    columns, rows = _columns_and_rows(result)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv_rows.write_csv(rows, columns, file)


def write_json(result: Rows, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("[")
        file.writelines(
            f"{',' if number else ''}\n{csv_rows.as_json(row)}"
            for number, row in enumerate(_columns_and_rows(result)[1])
        )
        file.write("\n]\n")


def write_parquet(result: Rows, path: Path) -> None:
    from pyarrow import parquet

    try:
        parquet.write_table(to_frame(result, "pyarrow"), path, compression="zstd")
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
        raise OptionError(f"Parquet cannot hold these rows: {error}. Write them as .json or .csv.") from error


def _columns_and_rows(result: Rows) -> tuple[Sequence[str], Iterable[Mapping[str, Any]]]:
    """A query's result names its columns, and is read as it is written, since it may not fit in memory."""
    if isinstance(result, Sequence) and hasattr(result, "columns"):
        return result.columns, result
    if isinstance(result, Tabular):
        table = result.to_arrow()
        return table.column_names, (row for batch in table.to_batches(1 << 14) for row in batch.to_pylist())
    several = isinstance(result, Iterable) and not isinstance(result, Mapping | str)
    rows = list(map(row_of, result if several else [result]))  # type: ignore[arg-type]
    return list(dict.fromkeys(key for row in rows for key in row)), rows

"""A selection's objects as CSV for a spreadsheet: a row for each, and a column for each of the source's."""

from collections.abc import Iterator
from io import StringIO
from itertools import chain, islice
from typing import Any

from fcagraph.analysis.source_columns import source_columns
from fcagraph.core.csv_rows import as_json, guarded, write_rows
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem
from fcagraph.model.scales import attribute_origins
from fcagraph.store.result import Row

MOST_COLUMNS = 1000
"""With more, nearly all cells would be empty, so one column lists each object's attributes."""
_ROWS_AT_ONCE = 500


def csv_pieces(problem: Problem, target: str | None, objects: Iterator[Row]) -> Iterator[str]:
    rows = _rows(problem, target, objects)
    while first := next(rows, None):
        write_rows(chain([first], islice(rows, _ROWS_AT_ONCE)), piece := StringIO())
        yield piece.getvalue()


def _rows(problem: Problem, target: str | None, objects: Iterator[Row]) -> Iterator[list[Any]]:
    table, is_fuzzy = problem.table, problem.kind == Kind.FUZZY
    columns, origins = source_columns(table), attribute_origins(table.scales)
    places = {table.attributes[m]: place for place, column in enumerate(columns) for m in column.attributes}
    is_listed = len(columns) > MOST_COLUMNS

    def cells(row: Row) -> list[str]:
        marks = dict(zip(row["attributes"], row.get("degrees", ["x"] * len(row["attributes"])), strict=True))
        if is_listed:
            return [as_json(marks if "degrees" in row else list(marks))]
        found = [""] * len(columns)
        for name, mark in marks.items():
            _, value = origins.get(name, (name, None))
            found[places[name]] += f"{'; ' if found[places[name]] else ''}{mark if value is None else value}"
        return found

    header = ["object", *["degree"] * is_fuzzy, *[f"has {target}"] * (target is not None)]
    yield [*header, *(["attributes"] if is_listed else (guarded(column.name) for column in columns))]
    for row in objects:
        extras = [row["degree"]] if is_fuzzy else []
        extras += [] if target is None else ["yes" if row["has_target"] else "no"]
        yield [guarded(row["object"]), *extras, *(cell and guarded(cell) for cell in cells(row))]

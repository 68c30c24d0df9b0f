"""Reading tables, against what pyarrow's CSV reader or calamine needs for the same bytes."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.measure import Comparison, best_of
from fcagraph.formats import read_context, read_frame


def run(datasets: Path | None) -> list[Comparison]:
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        baskets = datasets / "data/retail.dat" if datasets else _baskets(folder / "baskets.dat", random)
        comparisons = [
            *_transactions(baskets),
            _table("100,000 × 200 CSV of 0 and 1", folder, (random.random((100_000, 200)) < 0.3).astype(np.int8)),
            _table("1,000,000 × 20 CSV of 0 and 1", folder, (random.random((1_000_000, 20)) < 0.3).astype(np.int8)),
            _table("100,000 × 200 CSV of degrees", folder, random.random((100_000, 200)).round(2)),
            _table("100,000 × 50 CSV of distinct degrees", folder, random.random((100_000, 50))),
            *_order_lines(folder / "orders.csv", random),
            _workbook(folder / "marks.xlsx", (random.random((10_000, 50)) < 0.3).astype(np.int8)),
        ]
    return comparisons + ([_scaled(datasets / "data/adult.data")] if datasets else [])


def _compared(job: str, ours: Callable[[], Any], peer: str, theirs: Callable[[], Any]) -> tuple[Comparison, Any, Any]:
    (our_time, context), (their_time, table) = best_of(5, ours), best_of(5, theirs)
    return Comparison(f"Read {job}", our_time, peer, their_time), context, table


def _baskets(path: Path, random: np.random.Generator) -> Path:
    rows = (np.unique(random.zipf(1.3, size) % 16_000) for size in random.integers(1, 25, 88_000))
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))
    return path


def _transactions(path: Path) -> list[Comparison]:
    """pyarrow takes no ragged rows: it can keep each line as a string, or read the items once each is on a line."""
    one_column = csv.ReadOptions(column_names=["text"])

    def items() -> Any:
        return csv.read_csv(pa.py_buffer(path.read_bytes().replace(b" ", b"\n")), one_column)

    def ours() -> Any:
        return read_context(path)

    by_line, context, lines = _compared(
        path.name, ours, "pyarrow, lines as strings", lambda: csv.read_csv(path, one_column)
    )
    by_item, _, numbers = _compared(path.name, ours, "pyarrow, items as numbers", items)
    assert (len(context.objects), context.crosses) == (len(lines), len(numbers))
    return [by_line, by_item]


def _table(job: str, folder: Path, cells: np.ndarray) -> Comparison:
    path = folder / "table.csv"
    columns = {"name": [f"g{g}" for g in range(len(cells))]} | {f"m{m}": column for m, column in enumerate(cells.T)}
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))
    comparison, context, _ = _compared(job, lambda: read_context(path), "pyarrow", lambda: csv.read_csv(path))
    assert np.array_equal(context.to_array(), cells)
    return comparison


def _order_lines(path: Path, random: np.random.Generator) -> list[Comparison]:
    """A million lines of 100,000 invoices and 5,000 articles, from a CSV file and from an Arrow table."""
    size = 1_000_000
    invoices, articles = np.sort(random.integers(0, 100_000, size)), random.zipf(1.2, size) % 5_000
    lines = pa.table(
        {
            "invoice": [f"C{500_000 + invoice}" for invoice in invoices.tolist()],
            "article": [f"article {article}" for article in articles.tolist()],
            "quantity": random.integers(1, 20, size),
            "day": [f"2031-04-{day:02}" for day in (invoices // 3_400 + 1).tolist()],
        }
    )
    csv.write_csv(lines, path, csv.WriteOptions(quoting_style="none"))
    from_file, context, _ = _compared(
        "1,000,000 order lines",
        lambda: read_context(path, layout="pairs", objects="invoice", attributes="article"),
        "pyarrow",
        lambda: csv.read_csv(path),
    )
    from_frame, same, distinct = _compared(
        "1,000,000 order lines from an Arrow table",
        lambda: read_frame(lines, layout="pairs", objects="invoice", attributes="article"),
        "pyarrow, distinct pairs",
        lambda: lines.group_by(["invoice", "article"]).aggregate([]),
    )
    assert context == same and context.crosses == len(distinct)
    return [from_file, from_frame]


def _scaled(path: Path) -> Comparison:
    comparison, context, table = _compared(
        f"{path.name} with --scale auto",
        lambda: read_context(path, header=False, scale="auto"),
        "pyarrow, without scaling",
        lambda: csv.read_csv(path, csv.ReadOptions(autogenerate_column_names=True)),
    )
    assert len(context.objects) == len(table)
    return comparison


def _workbook(path: Path, cells: np.ndarray) -> Comparison:
    import openpyxl
    from python_calamine import CalamineWorkbook

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["name", *(f"m{m}" for m in range(cells.shape[1]))])
    for g, row in enumerate(cells.tolist()):
        sheet.append([f"g{g}", *row])
    book.save(path)
    comparison, context, _ = _compared(
        "10,000 × 50 workbook",
        lambda: read_context(path),
        "calamine, as lists",
        lambda: CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python(),
    )
    assert np.array_equal(context.to_array(), cells)
    return comparison

"""`Case`: a sample at one size, as files and as a stored graph, with some things to ask about."""

import gzip
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from string import Formatter
from typing import Any

import openpyxl
import pyarrow as pa
import pyarrow.csv

import fcagraph
from benchmarks.samples import SAMPLES
from fcagraph.core.keywords import in_shell, option


class Case:
    def __init__(self, sample: str, size: float, db: fcagraph.Database, scratch: Path) -> None:
        cells, self.reading, self.mining = SAMPLES[sample](size)
        self.name, self.db, self.place = f"{sample}-{size}", db, db.store.place
        self.folder = scratch / self.name
        self.folder.mkdir(exist_ok=True)
        self.file = self._csv("sample", cells)
        self.further, self.changed = (self._csv(f"new-{start}", _as_one(cells[start:][:4])) for start in (0, 4))
        self.graph = db[self.name] if self.name in db else db.load(self.file, self.name, **self.reading, **self.mining)
        self.table = self.graph.context()
        self.object = self.table.objects[len(self.table.objects) // 2]
        self.a = self.table.attributes[self.table.columns.sizes.argmax()]
        self.b = self.graph.selection(self.a)["facets"][1]["attribute"]
        self.few = self.table.subcontext(self.table.objects[:10], self.table.attributes[:10])
        if sample == "survey":
            _write_in_each_format(self.table, self.folder / "table")
        elif sample == "symptoms":
            fcagraph.write(self.few, self.folder / "few.cxt")
        elif sample == "access":
            fcagraph.write(self.table, self.folder / "table.cxt")
            self.graph.write_implications(self.folder / "basis.txt")

    @cached_property
    def lattice(self) -> fcagraph.Lattice:
        return self.graph.lattice()

    @cached_property
    def high(self) -> int:
        """The id of a concept that has few above it."""
        return self.lattice.layer(2)[0].id

    @cached_property
    def beside(self) -> int:
        return self.lattice.layer(2)[1].id

    @cached_property
    def low(self) -> int:
        """The id of a concept that has few below it."""
        return self.lattice.at(len(self.lattice) - 2).parents[-1].id

    @property
    def implication(self) -> str:
        return f'"{self.a}" -> "{self.b}"'

    @property
    def pairs(self) -> str:
        """A query that gives the table."""
        objects = f"(o:Object {{context: '{self.name}'}})"
        return f"MATCH {objects}-[:HAS]->(a) WHERE o.id >= 0 RETURN o.name AS object, a.name AS attribute"

    def filled(self, text: str, quoted: Callable[[str], str] = str) -> str:
        """A text with this case's values in place of `{a}` and the like."""
        keys = {key for _, key, _, _ in Formatter().parse(text) if key}
        values = {key: getattr(self, key) for key in keys}
        return text.format_map({k: _options(v) if isinstance(v, dict) else quoted(str(v)) for k, v in values.items()})

    def _csv(self, name: str, cells: pa.Table) -> Path:
        pyarrow.csv.write_csv(cells, file := self.folder / f"{name}.csv")
        return file


def _options(options: dict[str, Any]) -> str:
    with in_shell():
        return " ".join(option(key, value) for key, value in options.items())


def _as_one(pairs: pa.Table) -> pa.Table:
    return pairs.set_column(0, pairs.column_names[0], [["a new object"] * len(pairs)])


def _write_in_each_format(table: fcagraph.Context, stem: Path) -> None:
    for suffix in (".cxt", ".cex", ".dat", ".md", ".parquet", ".csv"):
        fcagraph.write(table, stem.with_suffix(suffix))
    stem.with_suffix(".csv.gz").write_bytes(gzip.compress(stem.with_suffix(".csv").read_bytes(), 1))
    marks = table.rows.to_matrix(len(table.attributes)).astype(int).tolist()
    lines = [",".join(map(str, row)) for row in marks]
    declared = [f"@attribute '{name}' {{0,1}}" for name in table.attributes]
    stem.with_suffix(".arff").write_text("\n".join(["@relation table", *declared, "@data", *lines]))
    sizes = ["[Lattice]", str(len(marks)), str(len(declared))]
    names = ["[Objects]", *table.objects, "[Attributes]", *table.attributes]
    stem.with_suffix(".slf").write_text("\n".join([*sizes, *names, "[relation]", "\n".join(lines).replace(",", " ")]))
    sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
    sheet.append(["name", *table.attributes])
    for name, row in zip(table.objects, marks, strict=True):
        sheet.append([name, *(mark or None for mark in row)])
    book.save(stem.with_suffix(".xlsx"))

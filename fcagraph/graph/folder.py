"""A graph as a folder of Parquet files: one subfolder for each table, and a manifest that is written last."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from fcagraph.errors import InputError, OptionError
from fcagraph.files import StrPath
from fcagraph.graph import schema
from fcagraph.graph.parquet import write_batches
from fcagraph.graph.schema import Batch, Head, Source, Table

MANIFEST = "manifest.json"

Part = tuple[str, int]
"""A file's path within the folder, and its number of rows."""


class Folder:
    """A local folder or an fsspec address."""

    def __init__(self, address: StrPath) -> None:
        from pyarrow import fs

        self.address = os.fspath(address)
        if "://" not in self.address:
            self.files, self.root = fs.LocalFileSystem(), os.path.abspath(self.address).replace(os.sep, "/")
            return
        try:
            import fsspec

            system, self.root = fsspec.url_to_fs(self.address)
        except (ImportError, ValueError) as error:
            raise OptionError(
                f"Cannot use that address: {error}. Install the `dask` extra, and fsspec's package for it."
            ) from error
        self.files = fs.PyFileSystem(fs.FSSpecHandler(system))

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def create(self, name: str) -> Any:
        self.files.create_dir(self.path(name).rpartition("/")[0])
        return self.files.open_output_stream(self.path(name), compression=None)

    def write(self, table: Table, part: int, batches: Iterable[Batch]) -> list[Part]:
        """Write one part of a table, unless it has no rows."""
        name = f"{table.name}/part-{part:06}.parquet"
        rows, _ = write_batches(batches, partial(self.create, name), compression="snappy")
        return [(name, rows)] if rows else []

    def finish(self, head: Head, parts: Mapping[str, Sequence[Part]]) -> None:
        """Mark the folder as whole."""
        with self.create(f"{MANIFEST}.part") as file:
            file.write(json.dumps({"head": head, "parts": parts}, indent=1).encode())
        self.files.move(self.path(f"{MANIFEST}.part"), self.path(MANIFEST))

    @cached_property
    def manifest(self) -> dict[str, Any]:
        try:
            with self.files.open_input_stream(self.path(MANIFEST)) as file:
                manifest = json.loads(file.read())
            schema.require_known_format(manifest["head"], self.address)
        except (OSError, ValueError, LookupError, TypeError) as error:
            cure = "Give a table, or a folder that `fcagraph mine -o` has finished."
            raise InputError(
                f"{self.address} has no {MANIFEST} of ours, so it holds no whole result. {cure}"
            ) from error
        return manifest

    @property
    def head(self) -> Head:
        return self.manifest["head"]

    def batches(self, table: Table) -> Iterator[Batch]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        from fcagraph.graph.arrow import schema_of

        for name, rows in self.manifest["parts"][table.name]:
            try:
                with pq.ParquetFile(self.path(name), filesystem=self.files) as file:
                    if file.metadata.num_rows != rows:
                        raise ValueError(f"it has {file.metadata.num_rows:,} rows, not {rows:,}")
                    for group in range(file.num_row_groups):
                        yield from file.read_row_group(group).cast(schema_of(table)).to_batches()
            except (OSError, ValueError, pa.ArrowException) as error:
                raise InputError(f"Cannot read {name} in {self.address}: {error}. Mine the table again.") from error


def write_folder(source: Source, address: StrPath) -> None:
    folder = Folder(address)
    parts = {table.name: folder.write(table, 0, source.batches(table)) for table in schema.TABLES}
    folder.finish(
        {key: value for key, value in source.head.items() if key not in ("id", "name", "sizes", *schema.STAMP)}, parts
    )

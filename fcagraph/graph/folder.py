"""A graph as a folder of Parquet files: one subfolder for each table, and a manifest that is written last."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.files import StrPath
from fcagraph.graph import schema
from fcagraph.graph.parquet import write_batches
from fcagraph.graph.schema import Batch, Head, Source, Table

MANIFEST = "manifest.json"
UNFINISHED = "unfinished"
SHELF = f"{UNFINISHED}/shelf"
IMPORT_NOTES = ("import.txt", "finish.cypher")
_CLAIM = f"{UNFINISHED}/fcagraph"
_OF_A_STORE = {"id", "name", "sizes"}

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

    @property
    def location(self) -> str:
        """An address that means the same in every working directory."""
        return self.address if "://" in self.address else self.root

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def has(self, name: str) -> bool:
        from pyarrow import fs

        return self.files.get_file_info(self.path(name)).type != fs.FileType.NotFound

    def require_free(self, *, replace: bool = False) -> None:
        """Raise unless the folder is new, empty or ours."""
        from pyarrow import fs

        if self.files.get_file_info(self.root).type == fs.FileType.File:
            raise InputError(f"{self.address} is a file, and this result is a folder. Choose another.")
        if self.has(MANIFEST) and self.manifest:
            if not replace:
                raise InputError(f"{self.address} already holds a result. Add --replace, or choose another folder.")
        elif not self.has(_CLAIM) and self.files.get_file_info(fs.FileSelector(self.root, allow_not_found=True)):
            raise InputError(f"{self.address} is not empty. Choose a new or an empty folder.")

    def begin(self, *, replace: bool = False) -> None:
        """Make the folder ready to write. Only what an earlier run of ours put there is ever deleted."""
        self.require_free(replace=replace)
        self.create(_CLAIM).close()
        for name in filter(self.has, (MANIFEST, *IMPORT_NOTES)):
            self.files.delete_file(self.path(name))
        for name in filter(self.has, (SHELF, schema.CONTEXT.name, *(table.name for table in schema.TABLES))):
            self.files.delete_dir(self.path(name))

    def create(self, name: str) -> Any:
        self.files.create_dir(self.path(name).rpartition("/")[0])
        return self.files.open_output_stream(self.path(name), compression=None)

    def write(self, table: Table, part: int, batches: Iterable[Batch]) -> list[Part]:
        """Write one part of a table, unless it has no rows."""
        name = f"{table.name}/part-{part:06}.parquet"
        rows, _ = write_batches(batches, partial(self.create, name), compression="snappy")
        return [(name, rows)] if rows else []

    def write_tables(self, source: Source, tables: Iterable[Table] = schema.TABLES) -> dict[str, list[Part]]:
        return {table.name: self.write(table, 0, source.batches(table)) for table in tables}

    def finish(self, head: Head, parts: Mapping[str, Sequence[Part]]) -> None:
        """Mark the folder as whole."""
        head = {key: value for key, value in head.items() if key in schema.CONTEXT.properties.keys() - _OF_A_STORE}
        with self.create(f"{UNFINISHED}/{MANIFEST}") as file:
            file.write(json.dumps({"head": head, "parts": parts}, indent=1).encode())
        self.files.move(self.path(f"{UNFINISHED}/{MANIFEST}"), self.path(MANIFEST))
        self.files.delete_dir(self.path(UNFINISHED))
        vars(self).pop("manifest", None)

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

        if not self.manifest["parts"]:
            raise InputError(f"{self.address} holds files for neo4j-admin. Run the command in its import.txt.")
        for name, rows in self.manifest["parts"][table.name]:
            try:
                with pq.ParquetFile(self.path(name), filesystem=self.files) as file:
                    if file.metadata.num_rows != rows:
                        raise ValueError(f"it has {file.metadata.num_rows:,} rows, not {rows:,}")
                    for group in range(file.num_row_groups):
                        yield from file.read_row_group(group).cast(schema_of(table)).to_batches()
            except (OSError, ValueError, pa.ArrowException) as error:
                raise InputError(f"Cannot read {name} in {self.address}: {error}. Mine the table again.") from error

"""A graph as a folder of Parquet files: one subfolder for each table, and a manifest.

A result is written under `unfinished/new`, while any earlier one stays as it is. It is whole, and takes over, at the
moment that its manifest appears there. Its files then move up one by one, and a reader looks for each in both places.
If that is cut short, the next writer completes it.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import option
from fcagraph.graph import schema
from fcagraph.graph.parquet import write_batches
from fcagraph.graph.schema import Batch, Head, Source, Table

MANIFEST = "manifest.json"
UNFINISHED = "unfinished"
IMPORT_NOTES = ("import.txt", "finish.cypher")
_NEW = f"{UNFINISHED}/new"
_CLAIM = f"{UNFINISHED}/fcagraph"  # An empty file, by which a later run knows that what it finds is ours.
_OF_A_STORE = {"id", "name", "context", "build", "sizes"}

Part = tuple[str, int]
"""A file's path within the folder, and its number of rows."""
Parts = dict[str, list[Part]]
"""The files of each table."""


class Folder:
    """A local folder or an fsspec address."""

    def __init__(self, address: StrPath) -> None:
        from pyarrow import fs

        self.address = os.fspath(address)
        self._manifest: dict[str, Any] | None = None
        if "://" not in self.address:
            self.files, self.root = fs.LocalFileSystem(), os.path.abspath(self.address).replace(os.sep, "/")
            return
        try:
            import fsspec

            # Workers write files that a cached listing would not show.
            system, self.root = fsspec.url_to_fs(self.address, use_listings_cache=False)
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

        bucket = self.root.partition("/")[0]
        if "://" in self.address and bucket and self.files.get_file_info(bucket).type == fs.FileType.NotFound:
            raise InputError(f'There is no bucket "{bucket}" for {self.address}. Check its name, or create it first.')
        if self.files.get_file_info(self.root).type == fs.FileType.File:
            raise InputError(f"{self.address} is a file, and this result is a folder. Choose another.")
        self._move_in()
        if self.has(MANIFEST) and self.manifest:  # Reading it refuses a file of that name that is not ours.
            if not replace:
                cure = f"Add {option('replace', True)}, or choose another folder."
                raise InputError(f"{self.address} already holds a result. {cure}")
        elif not self.has(_CLAIM) and (set(self._entries("")) - {UNFINISHED} or self._entries(UNFINISHED)):
            raise InputError(f"{self.address} is not empty. Choose a new or an empty folder.")

    def begin(self, *, replace: bool = False) -> None:
        """Make the folder ready to write. Only what an earlier run of ours put there is ever deleted."""
        self.require_free(replace=replace)
        self.open_new(_CLAIM).close()
        self._clear_unfinished()

    def abandon(self) -> None:
        """Delete what was written since `begin`, unless it is whole. An earlier result stays."""
        with suppress(OSError):
            self._move_in()
            self._clear_unfinished()

    def create(self, name: str) -> Any:
        """A file of the new result, which `finish` puts under this name."""
        return self.open_new(f"{_NEW}/{name}")

    def open_new(self, name: str) -> Any:
        self._make_room(name)
        return self.files.open_output_stream(self.path(name), compression=None)

    def write(self, table: Table, part: int, batches: Iterable[Batch]) -> list[Part]:
        """Write one part of a table, unless it has no rows."""
        name = f"{table.name}/part-{part:06}.parquet"
        rows, _ = write_batches(batches, partial(self.create, name), compression="snappy")
        return [(name, rows)] if rows else []

    def write_tables(self, source: Source, tables: Iterable[Table] = schema.TABLES) -> Parts:
        return {table.name: self.write(table, 0, source.batches(table)) for table in tables}

    def finish(self, head: Head, parts: Mapping[str, Sequence[Part]]) -> None:
        """Mark the new result as whole, and put it in the place of any earlier one."""
        head = {key: value for key, value in head.items() if key not in _OF_A_STORE}
        manifest = {"head": head, "parts": parts, "files": self._files(_NEW)}
        with self.open_new(f"{UNFINISHED}/{MANIFEST}") as file:
            file.write(json.dumps(manifest, indent=1).encode())
        self._move(f"{UNFINISHED}/{MANIFEST}", f"{_NEW}/{MANIFEST}")
        self._move_in()

    def _move_in(self) -> None:
        """Move a whole new result up. This may be stopped anywhere and done again.

        The importer's command goes first and comes back last, so that it is never there beside a mix of files.
        """
        if not self.has(f"{_NEW}/{MANIFEST}"):
            return
        self._manifest = None
        new, waiting = set(self.manifest["files"]), set(self._files(_NEW)) - {MANIFEST}
        tables = [table.name for table in (schema.CONTEXT, *schema.TABLES)]
        present = [*filter(self.has, (*IMPORT_NOTES, MANIFEST))]
        present += [f"{table}/{name}" for table in tables for name in self._files(table)]
        for name in present:
            if name not in new or name in waiting:
                self.files.delete_file(self.path(name))
        for table in filter(self.has, set(tables) - {name.partition("/")[0] for name in new}):
            self.files.delete_dir(self.path(table))
        for name in (*sorted(waiting, key=lambda name: (name in IMPORT_NOTES, name)), MANIFEST):
            self._move(f"{_NEW}/{name}", name)
        if self.has(UNFINISHED):
            self.files.delete_dir(self.path(UNFINISHED))

    def _clear_unfinished(self) -> None:
        for name in self._entries(UNFINISHED):
            if (path := f"{UNFINISHED}/{name}") != _CLAIM:
                (self.files.delete_file if name == MANIFEST else self.files.delete_dir)(self.path(path))

    def _move(self, name: str, new_name: str) -> None:
        self._make_room(new_name)
        self.files.move(self.path(name), self.path(new_name))

    def _make_room(self, name: str) -> None:
        self.files.create_dir(self.path(name).rpartition("/")[0])

    def _entries(self, folder: str) -> list[str]:
        return [entry.base_name for entry in self._listing(folder, recursive=False)]

    def _files(self, folder: str) -> list[str]:
        """The paths, from a subfolder on, of all the files below it."""
        entries = self._listing(folder, recursive=True)
        return sorted(entry.path.rpartition(f"/{folder}/")[2] for entry in entries if entry.is_file)

    def _listing(self, folder: str, *, recursive: bool) -> list[Any]:
        from pyarrow import fs

        path = self.path(folder) if folder else self.root
        return self.files.get_file_info(fs.FileSelector(path, allow_not_found=True, recursive=recursive))

    def _current(self, name: str) -> str:
        """Where a file of the current result is."""
        waiting = self.has(f"{_NEW}/{MANIFEST}") and self.has(f"{_NEW}/{name}")
        return self.path(f"{_NEW}/{name}" if waiting else name)

    @property
    def manifest(self) -> dict[str, Any]:
        if self._manifest is None:
            try:
                with self.files.open_input_stream(self._current(MANIFEST)) as file:
                    manifest = json.loads(file.read())
                schema.require_known_format(manifest["head"], self.address)
            except (OSError, ValueError, LookupError, TypeError) as error:
                cure = "Give a table, or a folder that `fcagraph mine -o` has finished."
                raise InputError(
                    f"{self.address} has no {MANIFEST} of ours, so it holds no whole result. {cure}"
                ) from error
            self._manifest = manifest
        return self._manifest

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
                with pq.ParquetFile(self._current(name), filesystem=self.files) as file:
                    if file.metadata.num_rows != rows:
                        raise ValueError(f"it has {file.metadata.num_rows:,} rows, not {rows:,}")
                    for group in range(file.num_row_groups):
                        some = file.read_row_group(group, list(table.columns), use_threads=False)
                        yield from some.cast(schema_of(table)).to_batches()
            except (OSError, ValueError, pa.ArrowException) as error:
                raise InputError(f"Cannot read {name} in {self.address}: {error}. Mine the table again.") from error

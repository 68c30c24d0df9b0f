"""Arrays that pass between tasks, as files in the result's folder. So a lost worker takes no finished work with it."""

import uuid
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fcagraph.core.bits import Array
from fcagraph.core.sets import offsets_of
from fcagraph.graph.folder import UNFINISHED, Folder


class ArrayFile(NamedTuple):
    """A flat array in a file, made of numbered pieces."""

    name: str
    dtype: Any
    offsets: Array

    def piece(self, start: int, stop: int | None = None) -> "ArrayFile":
        """The pieces from `start` up to `stop` as one, which is all that a task need be told."""
        return self._replace(offsets=self.offsets[[start, start + 1 if stop is None else stop]])


class Scratch:
    def __init__(self, address: str) -> None:
        self.folder = Folder(address)

    def put(self, pieces: Iterable[Array], dtype: Any) -> ArrayFile:
        """Each file has a new name, so a task that runs twice never writes over what another is reading."""
        name, sizes = f"{UNFINISHED}/scratch/{uuid.uuid4().hex}", []
        with self.folder.open_new(name) as file:
            for piece in pieces:
                file.write(np.ascontiguousarray(piece, dtype).reshape(-1).data)
                sizes.append(piece.size)
        return ArrayFile(name, np.dtype(dtype), offsets_of(np.array(sizes, np.int64)))

    def get(self, file: ArrayFile) -> Array:
        (whole,) = self.read(file, [(file.offsets[0], file.offsets[-1])])
        return whole

    def read(self, file: ArrayFile, spans: Iterable[tuple[int, int]]) -> Iterator[Array]:
        with self.folder.files.open_input_file(self.folder.path(file.name)) as stream:
            for start, stop in spans:
                array = np.empty(min(stop, file.offsets[-1]) - start, file.dtype)
                stream.seek(int(start) * array.itemsize)
                if array.size and stream.readinto(array.view(np.uint8).data) != array.nbytes:
                    raise OSError(f"{file.name} is cut short")
                yield array

    def put_tables(self, tables: Iterable[Any]) -> ArrayFile:
        """Each Arrow table is a piece."""
        return self.put(map(_serialized, tables), np.uint8)

    def get_table(self, file: ArrayFile) -> Any:
        return pa.ipc.open_stream(pa.py_buffer(self.get(file))).read_all()


def _serialized(table: Any) -> Array:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return np.frombuffer(sink.getvalue(), np.uint8)

"""The embedded store: a folder with one LadybugDB file for each name.

Ladybug gives a reader no protection from a writer. So a file is built aside, checked, and renamed into place, and from
then on is only ever opened read-only.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from fcagraph.core.errors import StoreError
from fcagraph.core.files import StrPath, publish
from fcagraph.core.keywords import worded
from fcagraph.core.notes import note, warn
from fcagraph.graph.schema import FORMAT, Head, Source
from fcagraph.store.embedded.isolated import Children
from fcagraph.store.embedded.reader import DamagedFile, Identity, UnreadableFile, identity, opened
from fcagraph.store.protocol import WAIT, Absent, Answer, Leftover, Snapshot, Writer


class EmbeddedStore:
    def __init__(self, folder: StrPath) -> None:
        self.place = os.fspath(folder)
        self.folder = Path(folder).expanduser().absolute()
        self.work = self.folder / ".work"
        self.children = Children()
        if self.folder.exists() and not self.folder.is_dir():
            cure = worded(shell="Choose another --db.", python="Connect to another place.")
            raise StoreError(f"{folder} is a file, and the embedded store is a folder. {cure}")

    def file_of(self, name: str) -> Path:
        return self.folder / _file_name(name)

    def _holder_of(self, name: str) -> Path:
        """A name's file. A damaged or renamed file has no sure name, and answers to that of the file."""
        file, stray = self.file_of(name), self.folder / name
        if name.endswith(".lbug") and stray.name == name and os.path.isfile(stray) and not os.path.exists(file):
            with suppress(Absent):
                return stray if _head(stray, name, identity(stray)).get("damaged") else file
        return file

    def heads(self) -> list[Head]:
        heads = []
        for file in sorted(self.folder.glob("*.lbug")):
            try:
                with suppress(Absent):
                    heads.append(_head(file, file.name, identity(file)))
            except UnreadableFile as error:
                warn(f"A graph is not listed. {error}")
        return heads

    def head(self, name: str) -> Head:
        return _head(file := self._holder_of(name), name, identity(file))

    def leftovers(self) -> list[Leftover]:
        found = []
        for scratch in self.work.glob("*.part"):
            with suppress(FileNotFoundError), _tried(scratch) as free:
                found.append(Leftover((scratch / "name").read_text(encoding="utf-8"), not free))
        return found

    def read(
        self,
        name: str,
        reading: Callable[[Snapshot], Answer],
        *,
        users_cypher: bool = False,
        deadline: float | None = None,
    ) -> Answer:
        """Users' own Cypher runs in a process of its own."""
        file = self._holder_of(name)
        with self.children.opened(file) if users_cypher else opened(file, deadline) as snapshot:
            _require_in_place(file, snapshot.head)
            return reading(snapshot)

    @contextmanager
    def writing(self, name: str, *, force: bool = False) -> Iterator[Writer]:
        from filelock import Timeout

        writer = _Writer(name, self._holder_of(name), self.work / self.file_of(name).with_suffix(".part").name)
        try:
            self.work.mkdir(parents=True, exist_ok=True)
            self._clear_leftovers()
            lock = _lock(writer.scratch)
            try:
                lock.acquire(timeout=1)
            except Timeout:
                note(f'Waiting for another writer of "{name}".')
                lock.acquire(timeout=WAIT)
            try:
                shutil.rmtree(writer.scratch, ignore_errors=True)
                yield writer
            finally:
                shutil.rmtree(writer.scratch, ignore_errors=True)
                lock.release()
        except Timeout:
            raise StoreError(
                f'Another process has been writing "{name}" for {WAIT} s. Wait for it, or stop it.'
            ) from None
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else error
            raise StoreError(f"Cannot write to {self.place}: {cause}. Check the folder and its free space.") from error

    def _clear_leftovers(self) -> None:
        for scratch in self.work.glob("*.part"):
            with _tried(scratch) as free:
                if free:
                    shutil.rmtree(scratch, ignore_errors=True)

    def close(self) -> None:
        self.children.close()


class _Writer:
    def __init__(self, name: str, file: Path, scratch: Path) -> None:
        self.name, self.file, self.scratch = name, file, scratch

    def publish(self, source: Source) -> None:
        from fcagraph.store.embedded.builder import build

        self.scratch.mkdir()
        (self.scratch / "name").write_text(self.name, encoding="utf-8")
        publish(build(source, self.name, self.scratch), target := self.file.with_name(_file_name(self.name)))
        if self.file != target:
            self.drop()

    def drop(self) -> None:
        self.file.unlink(missing_ok=True)


def _file_name(name: str) -> str:
    """Readable, safe on every file system, and distinct whatever the case."""
    digest = hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:16]
    return f"{re.sub('[^a-z0-9]+', '-', name.lower()).strip('-')[:40] or 'graph'}-{digest}.lbug"


def _require_in_place(file: Path, head: Head) -> None:
    if file.name != (right := _file_name(head["name"])):
        raise DamagedFile(f'{file} holds "{head["name"]}", and has been renamed. Rename it to {right}, or drop it.')


@lru_cache(maxsize=256)
def _head(file: Path, name: str, version: Identity) -> Head:
    """A damaged or renamed file still has a head of sorts, so that it can be listed, replaced and dropped."""
    try:
        with opened(file) as snapshot:
            _require_in_place(file, snapshot.head)
            return snapshot.head
    except DamagedFile:
        return {"name": name, "format": FORMAT, "damaged": True}


def _lock(scratch: Path) -> Any:
    """The system frees it when its holder is killed."""
    from filelock import FileLock

    return FileLock(scratch.with_suffix(".lock"))


@contextmanager
def _tried(scratch: Path) -> Iterator[bool]:
    """Hold a name's lock if it is free, and tell whether it was."""
    lock = _lock(scratch)
    with suppress(OSError):
        lock.acquire(blocking=False)
    try:
        yield lock.is_locked
    finally:
        lock.release()

"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fcagraph.core.errors import InputError

StrPath = str | os.PathLike[str]


def is_folder(path: StrPath) -> bool:
    """Whether a path names a folder: one that is there, an fsspec address, or one that ends in a slash."""
    text = os.fspath(path)
    return os.path.isdir(text) or "://" in text or text.endswith(("/", os.sep))


@contextmanager
def written_whole(path: StrPath, inputs: Iterable[StrPath] = ()) -> Iterator[Path]:
    """Give a temporary path to write to, which becomes `path` if the block ends well. Never replaces an input."""
    target = Path(os.path.realpath(path))
    if any(target.exists() and os.path.exists(source) and target.samefile(source) for source in inputs):
        raise InputError(f"{path} is the input, and would be overwritten. Choose another output file.")
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a plain file. Choose another output file.")
    temporary = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        temporary.touch(mode=target.stat().st_mode if target.exists() else 0o666)
        yield temporary
        publish(temporary, target)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"Cannot write {path}: {cause}. Check the folder and its free space.") from error
    finally:
        if os.path.exists(temporary):
            temporary.unlink()


def publish(temporary: Path, target: Path) -> None:
    """Put a finished file in its place, once its bytes are on the disk."""
    with temporary.open("rb+") as file:
        os.fsync(file)
    os.replace(temporary, target)

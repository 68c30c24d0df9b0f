"""`InputFile`: the bytes of a file or of standard input, unpacked, and their text."""

import os
import re
import sys
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import PurePath
from typing import Any

from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import option
from fcagraph.core.notes import warn
from fcagraph.formats.limits import check_bytes

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252", "cp1251", "cp932", "cp949"]

_CHUNK = 1 << 24


def stem(path: StrPath) -> str:
    """The default name of the graph that a file gives.

    >>> stem("tables/a.csv.gz")
    'a'
    """
    return "stdin" if os.fspath(path) == "-" else _unpacked_name(path).stem


@dataclass(frozen=True)
class InputFile:
    location: str
    """What errors call the file."""
    suffix: str
    """The extension in lower case, less any `.gz`."""
    content: bytes
    encoding: str | None = None
    earlier_encoding: str | None = None
    """That of the file which this one continues. It holds unless this one is Unicode."""

    @classmethod
    def open(cls, path: StrPath, encoding: str | None = None, earlier_encoding: str | None = None) -> "InputFile":
        piped = os.fspath(path) == "-"
        location = "standard input" if piped else os.fspath(path)
        try:
            content = _drained(location, sys.stdin.buffer) if piped else _file_content(location)
        except FileNotFoundError:
            raise InputError(f"There is no file {location}. {_nearest_file(location)}") from None
        except OSError as error:
            raise InputError(f"Cannot read {location}: {error.strerror}. Give a file that you may read.") from error
        if content.startswith(b"\x1f\x8b"):
            content = _gunzipped(location, content)
        return cls(location, _unpacked_name(path).suffix.lower(), content, encoding, earlier_encoding)

    @cached_property
    def utf8(self) -> bytes:
        """The text in UTF-8, without a byte-order mark, and with every line end a line feed."""
        content = self.content
        if self.encoding or not content.isascii() or b"\0" in content:
            content = self._decoded().lstrip("\ufeff").encode(errors="replace")
        if b"\0" in content:
            raise InputError(f"{self.location} is not text. Save it as CSV or .xlsx, or give its {option('encoding')}.")
        if b"\r" in content:
            content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return content.removesuffix(b"\x1a")

    def _decoded(self) -> str:
        encoding = self.encoding or self._detected()
        try:
            return self.content.decode(encoding)
        except LookupError:
            wrong = option("encoding", encoding)
            raise OptionError(f"{wrong} is not known. Give one such as utf-8, cp1252 or gbk.") from None
        except ValueError as error:
            line = self.content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(
                f"{self.location}, line {line}: this is not {encoding} text. Give the file's {option('encoding')}."
            ) from None

    def _detected(self) -> str:
        import chardet

        found = chardet.detect(self.content, include_encodings=ENCODINGS, max_bytes=len(self.content))
        if (encoding := found["encoding"] or "utf-8").lower().startswith("utf"):
            return encoding
        if self.earlier_encoding is None:
            warn(f"{self.location} is read as {encoding}. If its names look wrong, give its {option('encoding')}.")
        return self.earlier_encoding or encoding


def _unpacked_name(path: StrPath) -> PurePath:
    return PurePath(re.sub(r"(?i)(?<=.)\.gz$", "", PurePath(path).name))


def _file_content(path: str) -> bytes:
    with open(path, "rb") as file:
        if not (size := os.fstat(file.fileno()).st_size):
            return _drained(path, file)
        check_bytes(path, size)
        return file.read()


def _drained(location: str, stream: Any) -> bytes:
    content = BytesIO()
    while chunk := stream.read(_CHUNK):
        check_bytes(location, content.tell() + len(chunk))
        content.write(chunk)
    return content.getvalue()


def _gunzipped(location: str, packed: bytes) -> bytes:
    import gzip
    import zlib

    try:
        # The last four bytes give the unpacked size, unless the file is cut off. Deflate packs 1,032 to 1 at best.
        if (declared := int.from_bytes(packed[-4:], "little")) <= 1032 * len(packed):
            check_bytes(location, declared)
        return _drained(location, gzip.GzipFile(fileobj=BytesIO(packed)))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{location} is damaged or cut off ({error}). Copy or pack it again.") from error


def _nearest_file(path: str) -> str:
    from difflib import get_close_matches

    folder, name = os.path.split(path)
    try:
        nearest = get_close_matches(name, os.listdir(folder or "."), n=1, cutoff=0.8)
    except OSError:
        nearest = []
    return f"Did you mean {os.path.join(folder, nearest[0])}?" if nearest else "Check the name and the folder."

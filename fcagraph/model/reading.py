"""How to read a table: the options that `Context.from_file` takes, and that a context remembers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict


class ReadingKeywords(TypedDict, total=False):
    layout: str | None
    encoding: str | None
    sheet: str | None
    header: bool | None
    objects: str | None
    scale: str | Sequence[str]


@dataclass(frozen=True)
class Reading:
    """The reading options. Each has the name of its command-line option, and is a plain JSON value."""

    layout: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    objects: str | None = None
    scale: str | Sequence[str] = ()

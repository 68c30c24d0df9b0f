"""How to read a table: the options that `Context.from_file` takes, and that a context remembers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from fcagraph.core.keywords import as_list

NO_NAMES = "none"
"""The value of `objects` for a table whose objects are numbered."""


class ReadingKeywords(TypedDict, total=False):
    layout: str | None
    encoding: str | None
    sheet: str | None
    header: bool | None
    objects: str | None
    attributes: str | None
    degrees: str | None
    scale: str | Sequence[str]
    missing: str | None


@dataclass(frozen=True)
class Reading:
    """The reading options. Each has the name of its command-line option, and is a plain JSON value."""

    layout: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    """Whether the first row names the columns; None if that is not said."""
    objects: str | None = None
    attributes: str | None = None
    degrees: str | None = None
    scale: str | Sequence[str] = ()
    missing: str | None = None
    decisions: str | Sequence[str] = ()
    """What `--decision` names. Once a table is read, a column's position has become its name."""

    def __post_init__(self) -> None:
        for name in ("sheet", "objects", "attributes", "degrees"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(value))
        for name in ("scale", "decisions"):
            object.__setattr__(self, name, tuple(as_list(getattr(self, name) or ())))

"""`Step`: one table of an explanation."""

from typing import Any, NamedTuple


class Step(NamedTuple):
    """A titled table. A set is a tuple of names, a three-way set a pair of those, and a fuzzy set a dict of degrees."""

    title: str
    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]

"""Looking for a part of a name among many names."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from heapq import nsmallest

import numpy as np

from fcagraph.core.bits import Array


class NameSearch:
    """Case and accents make no difference.

    >>> NameSearch(["Pineapple", "apple pie", "pear", "Apple"]).best("apple", 5)
    [3, 1, 0]
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names

    @cached_property
    def _folded(self) -> list[str]:
        return list(map(_plain, self.names))

    def marks(self, text: str) -> Array:
        """Marks the names that hold the text."""
        if not (wanted := _plain(text)):
            return np.ones(len(self.names), bool)
        return np.array([wanted in name for name in self._folded], bool)

    def best(self, text: str, limit: int) -> list[int]:
        """The places of the names that hold it: the name itself, then those that start with it; shortest first."""
        wanted, names, folded = _plain(text), self.names, self._folded
        found = np.flatnonzero(self.marks(text)).tolist()
        return nsmallest(limit, found, lambda i: (names[i] != text, not folded[i].startswith(wanted), len(folded[i])))


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", text.casefold()) if not "\u0300" <= letter <= "\u036f"
    )

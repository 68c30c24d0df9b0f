"""Looking for a part of a name among many names."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from heapq import nsmallest
from typing import Any

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem

_NEGATION = re.compile(r"¬\s*|not\s+", re.IGNORECASE)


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


class AttributeSearch:
    """Among a table's attributes, its decisions and, for the object three-way kind, its negations."""

    def __init__(self, problem: Problem) -> None:
        self.table, self.kind, self.decisions = problem.table, problem.kind, frozenset(problem.options.decisions)
        self._names, self._supports = NameSearch(problem.table.attributes), problem.table.columns.sizes

    def best(self, text: str, limit: int) -> list[dict[str, Any]]:
        found = [self._row(number, False) for number in self._names.best(text, limit)]
        if self.kind == Kind.OBJECT_THREE_WAY and (sign := _NEGATION.match(text)):
            negated = (self._row(number, True) for number in self._names.best(text[sign.end() :], limit))
            found += [row for row in negated if not row["decision"]]
        return found[:limit]

    def _row(self, number: int, negated: bool) -> dict[str, Any]:
        name, having = self.table.attributes[number], self._supports.item(number)
        support = len(self.table.objects) - having if negated else having
        return {"attribute": name, "negated": negated, "decision": name in self.decisions, "support": support}


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", text.casefold()) if not "\u0300" <= letter <= "\u036f"
    )

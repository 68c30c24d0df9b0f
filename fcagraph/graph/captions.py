"""The short names that Neo4j Browser writes on concepts and implications, such as `swims, eggs +2`.

A caption names up to two attributes, and counts the others. The node's id is put before it when the graph is written.
It has at most one ordinary space, and the rest are no-break spaces: Browser wraps at ordinary ones, and from a text of
more than three words it drops some in the middle.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from fcagraph.core.arrow import Column, numbers, texts
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets
from fcagraph.model.negations import columns_of, signed

_LINE = 14  # About this many letters fit across a node in our style.
_NO_BREAK = "\N{NO-BREAK SPACE}"


class Captions:
    """Given the table's `rows`, the rarest attributes are named, which best tell a concept apart; otherwise the first.

    The rows only decide which are named, so a caption stays true when they change.
    """

    def __init__(self, attributes: Sequence[str], rows: Sets | None = None) -> None:
        supports = np.zeros(2 * len(attributes), np.int64)
        if rows is not None:
            had, every = np.bincount(rows.members, minlength=len(attributes)), range(len(attributes))
            supports[columns_of(every, every, attributes)] = np.concatenate([had, len(rows) - had])
        # A column's rank counts from 1 for the commonest, and 0 stands for none.
        ranked, names = np.argsort(supports, kind="stable")[::-1], signed(attributes, attributes)
        self.ranks = np.argsort(ranked).astype(np.int32) + 1
        self.names = [_on_one_line(names[column]) for column in ranked]
        self.is_long = np.array([False, *(len(name) > _LINE for name in self.names)])
        self.firsts = texts(["∅", *map(_on_two_lines, self.names)])
        self.seconds = texts(["", *(f", {name}" for name in self.names)])

    def of_concepts(self, intents: Sets, own: Sets) -> Column:
        """A concept's own attributes or, if it has none, some of its intent. A long name takes both lines."""
        first, second = np.where(own.sizes > 0, self._rarest_two(own), self._rarest_two(intents))
        second[self.is_long[first]] = 0
        return _listed(self.firsts, self.seconds, first, second, intents.sizes)

    def of_implications(self, premises: Sets, conclusions: Sets) -> Column:
        """Each side has a line."""
        words = texts(["∅", *self.names]), texts(["", *(f",{_NO_BREAK}{name}" for name in self.names)])
        sides = [_listed(*words, *self._rarest_two(side), side.sizes) for side in (premises, conclusions)]
        return pc.binary_join_element_wise(*sides, texts([f" →{_NO_BREAK}"])[0])

    def _rarest_two(self, sets: Sets) -> tuple[Array, Array]:
        ranks = self.ranks.take(sets.members)
        first = sets.maxima(ranks)
        ranks *= ranks != np.repeat(first, sets.sizes)
        return first, sets.maxima(ranks)


def _listed(firsts: Column, seconds: Column, first: Array, second: Array, sizes: Array) -> Column:
    others = sizes - (first > 0) - (second > 0)
    endings = texts(["", *(f"{_NO_BREAK}+{count}" for count in range(1, others.max(initial=0) + 1))])
    parts = (words.take(numbers(chosen)) for words, chosen in ((firsts, first), (seconds, second), (endings, others)))
    return pc.binary_join_element_wise(*parts, texts([""])[0])


def _on_one_line(name: str) -> str:
    return re.sub(r"\s", _NO_BREAK, name if len(name) <= 2 * _LINE else f"{name[: 2 * _LINE - 1]}…")


def _on_two_lines(line: str) -> str:
    """A long name is parted after its column's name if it is scaled, or else between words near its middle."""
    if len(line) <= _LINE:
        return line
    signs = [sign.end() for sign in re.finditer(f"[-_={_NO_BREAK}]", line[:-1]) if sign.start()] or [len(line) // 2]
    place = min(signs, key=lambda place: (line[place - 1] != "=" or place > _LINE, abs(2 * place - len(line))))
    return f"{line[:place].removesuffix(_NO_BREAK)} {line[place:]}"

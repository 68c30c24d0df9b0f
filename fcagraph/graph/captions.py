"""The short names that Neo4j Browser writes on concepts and implications, such as `swims, eggs +2`.

A caption names up to three attributes on two lines, and counts the others. The node's id is put before it when the
graph is written. It has an ordinary space only between the lines, and the rest are no-break spaces: Browser wraps at
ordinary ones, and from a text of more than three words it drops some in the middle.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from unicodedata import east_asian_width

import numpy as np
import pyarrow.compute as pc

from fcagraph.core.arrow import Column, numbers, texts
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets
from fcagraph.model.negations import columns_of, signed

_NAMES = 3
_LINE = 16  # This many small letters fit across a node in our style, and leave room for the count.
_LETTERS = 32
_NO_BREAK = "\N{NO-BREAK SPACE}"


class Captions:
    """Given the table's `rows`, the rarest attributes come first, since they best tell a concept apart.

    The rows only decide which attributes are named, so a caption stays true when they change.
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
        self.widths = np.array([0, *map(_width, self.names)], np.float32)
        firsts = ["∅", *self.names]
        for rank in np.flatnonzero(self.widths > _LINE):
            firsts[rank] = _on_two_lines(firsts[rank])
        self.firsts = texts(firsts)
        # What follows an earlier name: by rank on the same line, and then by rank on the next.
        self.laters = texts(["", *(f",{space}{name}" for space in (_NO_BREAK, " ") for name in self.names)])

    def of_concepts(self, intents: Sets, own: Sets) -> Column:
        """A concept's own attributes or, if it has none, some of its intent. A long first name takes both lines."""
        first, *laters = (
            np.where(own.sizes > 0, one, other)
            for one, other in islice(zip(self._rarest(own), self._rarest(intents), strict=True), _NAMES)
        )
        used = self.widths[first]
        wrapped, room, chosen = np.zeros(len(first), bool), used <= _LINE, []
        for later in laters:
            width = self.widths[later]
            fits = used + 2 + width <= _LINE
            room &= (later > 0) & (fits | ~wrapped)
            chosen.append(room * (later + ~fits * len(self.names)))
            used, wrapped = np.where(fits, used + 2 + width, width), wrapped | ~fits
        return self._listed(self.firsts, first, chosen, intents.sizes)

    def of_implications(self, premises: Sets, conclusions: Sets) -> Column:
        """Each side has a line, with up to two names."""
        firsts, sides = texts(["∅", *self.names]), []
        for side in (premises, conclusions):
            first, second = islice(self._rarest(side), 2)
            sides.append(self._listed(firsts, first, [second], side.sizes))
        return pc.binary_join_element_wise(*sides, texts([f" →{_NO_BREAK}"])[0])

    def _rarest(self, sets: Sets) -> Iterator[Array]:
        """The rank of each set's rarest member, then of its next, and so on without end."""
        ranks, sizes = self.ranks.take(sets.members), sets.sizes
        while True:
            yield (rarest := sets.maxima(ranks))
            ranks *= ranks != np.repeat(rarest, sizes)

    def _listed(self, firsts: Column, first: Array, laters: list[Array], sizes: Array) -> Column:
        others = sizes - sum(chosen > 0 for chosen in (first, *laters))
        endings = texts(["", *(f"{_NO_BREAK}+{count}" for count in range(1, others.max(initial=0) + 1))])
        parts = [(firsts, first), *((self.laters, later) for later in laters), (endings, others)]
        return pc.binary_join_element_wise(*(words.take(numbers(chosen)) for words, chosen in parts), texts([""])[0])


def _width(name: str) -> float:
    """Roughly, in small letters."""
    wide = 0 if name.isascii() else sum(east_asian_width(letter) in "WF" for letter in name)
    return len(name) + wide + sum(map(str.isupper, name)) / 3


def _on_one_line(name: str) -> str:
    return _NO_BREAK.join((name if len(name) <= _LETTERS else f"{name[: _LETTERS - 1]}…").split())


def _on_two_lines(line: str) -> str:
    """A long name is parted after its column's name if it is scaled, or else between words near its middle."""
    signs = [sign.end() for sign in re.finditer(f"[-_={_NO_BREAK}]", line[:-1]) if sign.start()] or [len(line) // 2]
    place = min(signs, key=lambda place: (line[place - 1] != "=" or place > _LINE, abs(2 * place - len(line))))
    return f"{line[:place].removesuffix(_NO_BREAK)} {line[place:]}"

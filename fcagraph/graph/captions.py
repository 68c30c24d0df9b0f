"""The short names that Neo4j Browser writes on concepts and implications."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from fcagraph.core.arrow import Column, named, texts
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets, offsets_of

_NAMES = 4  # Of a longer list, the last of these places says that there are more.
_LETTERS = 24


class Captions:
    def __init__(self, attributes: Sequence[str]) -> None:
        short = [name if len(name) <= _LETTERS else name[: _LETTERS - 1] + "…" for name in attributes]
        self.words = texts([*short, *(f"¬{name}" for name in short), "…", "∅"])

    def of_concepts(self, intents: Sets, own: Sets) -> Column:
        """A concept's own attributes or, if it has none, its intent."""
        has_own = own.sizes > 0
        starts = np.where(has_own, own.offsets[:-1] + len(intents.members), intents.offsets[:-1])
        return self._listed(
            np.concatenate([intents.members, own.members]), starts, np.where(has_own, own.sizes, intents.sizes)
        )

    def of_implications(self, premises: Sets, conclusions: Sets) -> Column:
        sides = [self._listed(side.members, side.offsets[:-1], side.sizes) for side in (premises, conclusions)]
        return pc.binary_join_element_wise(*sides, texts([" → "])[0])

    def _listed(self, members: Array, starts: Array, sizes: Array) -> Column:
        more, empty = len(self.words) - 2, len(self.words) - 1
        counts = np.clip(sizes, 1, _NAMES)
        offsets = offsets_of(counts)
        places = np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])
        words = np.append(members, np.int32(0))[places]
        words[offsets[1:][sizes > _NAMES] - 1] = more
        words[offsets[:-1][sizes == 0]] = empty
        return pc.binary_join(named(Sets(offsets, words), self.words), texts([", "])[0])

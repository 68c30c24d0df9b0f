"""The order of some concepts, read from their intents: on every kind, a lower concept has a larger intent.

The covers would not do. Under `max_layer`, the way between two concepts may lead through one that was left out.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets


class Order:
    """Answers with places among `intents`. An intent is a rising array of columns."""

    def __init__(self, intents: Sets, width: int) -> None:
        self.intents, self.width = intents, width

    def place_of(self, intent: Array | Sequence[int]) -> int | None:
        """Where the concept with this intent is. After the first call, this takes microseconds."""
        hashes, places = self._index
        wanted = self._column_hashes[np.asarray(intent, np.int32)].sum()
        alike = places[hashes.searchsorted(wanted) : hashes.searchsorted(wanted, "right")].tolist()
        return next((place for place in alike if np.array_equal(self.intents[place], intent)), None)

    def above(self, place: int) -> Array:
        shared, sizes = self._shared_with(place), self.intents.sizes
        return np.flatnonzero((shared == sizes) & (sizes < sizes[place]))

    def below(self, place: int) -> Array:
        shared, sizes = self._shared_with(place), self.intents.sizes
        return np.flatnonzero((shared == sizes[place]) & (sizes > sizes[place]))

    def comparable(self, place: int) -> Array:
        """Marks the concept, and all above and below it."""
        sizes = self.intents.sizes
        return self._shared_with(place) == np.minimum(sizes, sizes[place])

    @cached_property
    def greatest(self) -> int | None:
        """The concept that is above all the others: the one whose intent is what they all share."""
        counts = np.bincount(self.intents.members, minlength=self.width)
        return self._only_of_size(int(np.sum(counts == len(self.intents))))

    @cached_property
    def least(self) -> int | None:
        return self._only_of_size(int(np.count_nonzero(np.bincount(self.intents.members))))

    def _only_of_size(self, size: int) -> int | None:
        return next(iter(np.flatnonzero(self.intents.sizes == size).tolist()), None)

    def _shared_with(self, place: int) -> Array:
        """How many columns each intent has in common with one."""
        held = np.zeros(self.width, np.int32)
        held[self.intents[place]] = 1
        return self._sums(held)

    def _sums(self, values: Array) -> Array:
        """For each intent, the sum of its columns' values."""
        filled, sums = self.intents.sizes > 0, np.zeros(len(self.intents), values.dtype)
        sums[filled] = np.add.reduceat(values[self.intents.members], self.intents.offsets[:-1][filled])
        return sums

    @cached_property
    def _column_hashes(self) -> Array:
        return np.random.default_rng(0).integers(1 << 32, size=self.width)

    @cached_property
    def _index(self) -> tuple[Array, Array]:
        hashes = self._sums(self._column_hashes)
        places = np.argsort(hashes)
        return hashes[places], places

"""Counting concepts as they are found, so that a lattice past the limits is stopped before memory runs out."""

import math
import time
from collections.abc import Callable
from functools import cached_property
from threading import Lock

from fcagraph.core.keywords import option
from fcagraph.core.memory import free_memory
from fcagraph.core.notes import progress
from fcagraph.mining.engine.search import FoundConcepts

_ALWAYS_FREE = 1 << 25  # Bytes. A search that needs fewer does not ask the system how many are free.
_USABLE_SHARE = 0.8  # Of the free memory.
_CONCEPT_BYTES = 100  # What building takes for a concept at its peak, besides its intent and its covers.
_SAMPLE_AFTER = 1.0  # Seconds. A search that is done sooner is not held up by a sample.


class TooLarge(Exception):
    """Says why the search stopped, and about how many concepts would have fitted."""

    @classmethod
    def past(cls, max_concepts: int) -> "TooLarge":
        return cls(f"more than {max_concepts:,} concepts ({option('max_concepts')})", max_concepts)


class Budget:
    """The concepts so far, and the memory that building them will take at its peak."""

    def __init__(self, max_concepts: int, bytes_per_concept: int = 0) -> None:
        """`bytes_per_concept` is what the caller will take for each, beyond what the engine does."""
        self.max_concepts, self.concept_bytes = max_concepts, _CONCEPT_BYTES + bytes_per_concept
        self.count_kept: Callable[[FoundConcepts], int] = lambda part: len(part.keys)
        """A concept that is found only to be dropped takes memory, but does not count towards `max_concepts`."""
        self.transposed = False
        """Whether the search finds extents. Each then gets an intent, of as many columns as its `supports` say."""
        self.copies = 1
        """Concepts that do not come in lectic order are sorted, which takes several copies."""
        self.seconds = math.inf
        """How long the search may take, from its first pause."""
        self.is_surely_over: Callable[[int], bool] | None = None
        """Asked once, when the search proves long, whether there are more concepts than some number."""
        self.lock = Lock()
        self.reset()

    def reset(self) -> None:
        self.concepts = self.size = 0

    @cached_property
    def free(self) -> int:
        return int(free_memory() * _USABLE_SHARE)

    @cached_property
    def started(self) -> float:
        return time.monotonic()

    def look_ahead(self) -> None:
        """Stop now if a sample shows that the search would be stopped later."""
        with self.lock:
            is_surely_over, self.is_surely_over = self.is_surely_over, None
        room = min(self.max_concepts, max(self.free, _ALWAYS_FREE) // self.concept_bytes + 1)
        if is_surely_over and is_surely_over(room):
            raise TooLarge.past(room) if room == self.max_concepts else self._out_of_memory(room // 16)

    def charge(self, part: FoundConcepts | None) -> None:
        """Add some concepts, or just look at the time."""
        if (seconds := time.monotonic() - self.started) > self.seconds:
            raise TooLarge("too many concepts to count in time", self.concepts)
        if self.is_surely_over and (seconds > _SAMPLE_AFTER or self.concepts > self.max_concepts // 8):
            self.look_ahead()
        if part is None:
            return
        size = self.concept_bytes * len(part.keys) + (8 * len(part.intents) + 12 * len(part.children)) * self.copies
        if self.transposed:
            size = 4 * (size + 8 * int(part.supports.sum()))
        kept = self.count_kept(part)
        with self.lock:
            self.concepts += kept
            self.size += size
        progress(f"Mining: {self.concepts:,} concepts")
        if self.concepts > self.max_concepts:
            raise TooLarge.past(self.max_concepts)
        if self.size > _ALWAYS_FREE and self.size > self.free:
            raise self._out_of_memory(self.concepts // 4)

    def _out_of_memory(self, room: int) -> TooLarge:
        return TooLarge(f"too many concepts for the {self.free / _USABLE_SHARE / 1e9:.1f} GB of free memory", room)

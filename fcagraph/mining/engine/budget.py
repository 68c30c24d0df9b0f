"""Counting concepts as they are found, so that a lattice past the limits is stopped before memory runs out."""

from functools import cached_property
from threading import Lock

from fcagraph.core.keywords import option
from fcagraph.core.memory import free_memory
from fcagraph.core.notes import progress
from fcagraph.mining.engine.search import FoundConcepts

_ALWAYS_FREE = 1 << 25


class TooLarge(Exception):
    """Says why the search stopped, and about how many concepts would have fitted."""

    @classmethod
    def past(cls, max_concepts: int) -> "TooLarge":
        return cls(f"more than {max_concepts:,} concepts ({option('max_concepts')})", max_concepts)


class Budget:
    """The concepts so far, and the memory that building them will take at its peak."""

    def __init__(self, max_concepts: int, bytes_per_concept: int = 0) -> None:
        self.max_concepts, self.extra = max_concepts, bytes_per_concept
        self.count_supports_as_members = False
        self.copies = 1
        """Concepts that do not come in lectic order are sorted, which takes several copies."""
        self.lock = Lock()
        self.reset()

    def reset(self) -> None:
        self.concepts = self.size = 0

    @cached_property
    def free(self) -> int:
        return free_memory() * 4 // 5

    def charge(self, part: FoundConcepts) -> None:
        size = (100 + self.extra) * len(part.keys) + (8 * len(part.intents) + 12 * len(part.children)) * self.copies
        if self.count_supports_as_members:
            size = 4 * (size + 8 * int(part.supports.sum()))
        with self.lock:
            self.concepts += len(part.keys)
            self.size += size
        progress(f"Mining: {self.concepts:,} concepts")
        if self.concepts > self.max_concepts:
            raise TooLarge.past(self.max_concepts)
        if self.size > _ALWAYS_FREE and self.size > self.free:
            raise TooLarge(f"too many concepts for the {self.free / 0.8e9:.1f} GB of free memory", self.concepts // 4)

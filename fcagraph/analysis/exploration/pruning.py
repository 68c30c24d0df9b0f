"""Ruling out a subtree of the search for the next question, without walking it.

A dense table has millions of intents between two questions, but few examples that lack any one attribute. A set implies
that attribute only if it lies in none of them. So for each such example in turn, the set must take an attribute
which that example lacks. Those choices make a far smaller tree than all the intents do. Sets are `core.bitsets`.
"""

from itertools import islice

from fcagraph.analysis.exploration.examples import Examples
from fcagraph.analysis.inference import Inference
from fcagraph.core.bitsets import members

Candidate = tuple[int, int]
"""The bit of an attribute that may be added to an intent, and all that it is known to bring, itself included."""

_PATIENCE = 50  # Intents walked since the last answer, before a proof is worth trying.
_FEWEST_FREE, _MOST_FREE = 6, 500  # A smaller subtree is walked sooner; a larger one could pass the recursion limit.
_DENSE = 0.7  # The share of a subtree's attributes that some sampled example must have.
_SAMPLE, _MOST_STEPS = 8, 5_000


class Pruner:
    """Its only certain answer is yes. Where it gives up, the subtree is walked."""

    def __init__(self, examples: Examples, known: Inference) -> None:
        self._examples, self._known = examples, known
        self._answers = self._idle = self._steps = 0
        self._open: int | None = None
        """A premise that is known to raise a question."""
        self._closures: dict[int, int] = {}

    def rules_out(self, intent: int, candidates: list[Candidate]) -> bool:
        """Whether no question's premise is this intent with some of the candidates."""
        examples = self._examples
        if (answers := len(examples.rows) + len(self._known.implications)) != self._answers:
            self._answers, self._idle, self._open = answers, 0, None
        self._idle += 1
        if self._idle < _PATIENCE or len(candidates) < _FEWEST_FREE:
            return False
        widest = intent | sum([bit for bit, _ in candidates])
        free = sum([bit for bit, implied in candidates if not implied & ~widest]) & ~intent
        if not _FEWEST_FREE <= (count := free.bit_count()) <= _MOST_FREE:
            return False
        if self._open is not None and self._open & ~free == intent:
            return False
        extent = examples.extent(intent)
        if not any((row & free).bit_count() >= _DENSE * count for row in self._sample(extent)):
            return False
        self._steps, self._closures = min(1 << count, _MOST_STEPS), {}
        return all(
            self._never_implied(intent, free & ~(1 << attribute), extent & ~examples.columns[attribute])
            for attribute in members(examples.everything & ~intent)
        )

    def _never_implied(self, intent: int, free: int, lacking: int) -> bool:
        """Whether one of the `lacking` examples holds each closed set that is the intent with some of `free`."""
        examples = self._examples
        if lacking & examples.extent(free):
            return True
        self._steps -= 1
        if self._steps < 0:
            return False
        for choice in members(min((free & ~row for row in self._sample(lacking)), key=int.bit_count)):
            outside = ~(intent | free)
            if (grown := self._closure(intent | 1 << choice, outside)) is None:
                return False
            if not grown & outside and not self._never_implied(grown, free & ~grown, lacking & examples.extent(grown)):
                return False
            free ^= 1 << choice
        return True

    def _closure(self, held: int, outside: int) -> int | None:
        """An intent, or a part of one that meets `outside`; None if there is a question to ask first."""
        if held not in self._closures:
            shared = self._examples.closure(held)
            if (certain := self._known.closure(held, shared, outside)) != shared:
                if certain & outside:
                    return certain
                self._open = certain
                return None
            self._closures[held] = shared
        return self._closures[held]

    def _sample(self, extent: int) -> list[int]:
        return [self._examples.rows[example] for example in islice(members(extent), _SAMPLE)]

"""The questions of attribute exploration (Ganter and Obiedkov, Conceptual Exploration, 2016, chapter 4).

The sets that the known implications leave unchanged are walked in lectic order. One that is not an intent of the
examples is the premise of the next question. The walk is Close-by-One's tree with the last attribute first, which is
the order of Next Closure, but lets a set inherit what was found out about its parent. Sets are `core.bitsets`.
"""

from collections.abc import Generator, Iterator
from functools import reduce
from itertools import compress
from operator import and_

from fcagraph.analysis.inference import Inference, selector
from fcagraph.core.bitsets import full, members

Question = tuple[int, int]
"""A premise, and all that the examples with that premise share."""
Candidate = tuple[int, int]
"""The bit of an attribute that may be added to an intent, and all that it is known to bring, itself included."""

_WORTH_CHECKING = 8  # With fewer candidates, walking a subtree costs less than trying to rule it out.


class Examples:
    """A table that grows by rows."""

    def __init__(self, rows: list[int], columns: list[int]) -> None:
        self.rows, self.columns = rows, columns
        self.everyone, self.everything = full(len(rows)), full(len(columns))

    def add(self, row: int) -> None:
        number = 1 << len(self.rows)
        self.rows.append(row)
        self.everyone |= number
        for attribute in members(row):
            self.columns[attribute] |= number

    def extent(self, held: int) -> int:
        return reduce(and_, compress(self.columns, selector(held)), self.everyone)

    def closure(self, held: int) -> int:
        """Each attribute in doubt is confirmed, or else an example lacks it and rules out all that it lacks."""
        if not (extent := self.extent(held)):
            return self.everything
        doubted = self.everything & ~held
        while doubted:
            attribute = doubted.bit_length() - 1
            if lacking := extent & ~self.columns[attribute]:
                doubted &= self.rows[lacking.bit_length() - 1]
            else:
                held |= 1 << attribute
                doubted ^= 1 << attribute
        return held


def open_questions(examples: Examples, known: Inference) -> Iterator[Question]:
    """Before asking for the next question, add this one to `known`, or a counterexample to `examples`."""
    top = yield from _settled(examples, known, 0, 0)
    candidates = [(1 << attribute, 1 << attribute) for attribute in reversed(range(len(examples.columns)))]
    path: list[tuple[int, Iterator[Candidate], list[Candidate]]] = [(top, iter(candidates), [])]
    while path:
        intent, waiting, tried = path[-1]
        for bit, implied in waiting:
            if bit & intent:
                continue
            # A set that gains an earlier attribute belongs to that attribute's subtree, later in the order.
            earlier = (bit - 1) & ~intent
            if not implied & earlier:
                implied = yield from _settled(examples, known, intent | implied, earlier)
            later = tried[:] if not implied & earlier else []
            tried.append((bit, implied))
            if later and not (len(later) >= _WORTH_CHECKING and _all_refuted(examples, implied, later)):
                path.append((implied, iter(later), []))
                break
        else:
            path.pop()


def _settled(examples: Examples, known: Inference, held: int, earlier: int) -> Generator[Question, None, int]:
    """What truly follows from `held`, asking if need be. Once that meets `earlier`, a part of it is enough."""
    shared = examples.closure(held)
    held = known.closure(held, shared, earlier)
    while held != shared and not held & earlier:
        count = len(known.implications)
        yield held, shared
        if len(known.implications) > count:
            return shared
        shared = examples.closure(held)
    return held


def _all_refuted(examples: Examples, intent: int, candidates: list[Candidate]) -> bool:
    """Whether a subtree surely has no question. This spares the 2ⁿ intents of n independent attributes.

    A set of the subtree that lacks an attribute holds none of the candidates that imply it. So one example with all the
    other candidates, and without that attribute, shows that no such set implies it.
    """
    reach = intent | sum([bit for bit, _ in candidates])
    live = [(bit, implied) for bit, implied in candidates if not implied & ~reach]
    for attribute in members(examples.everything & ~intent):
        largest = intent | sum([bit for bit, implied in live if not implied >> attribute & 1])
        if not examples.extent(largest) & ~examples.columns[attribute]:
            return False
    return True

"""The questions of attribute exploration (Ganter and Obiedkov, Conceptual Exploration, 2016, chapter 4).

The sets that the known implications leave unchanged are walked in lectic order. One that is not an intent of the
examples is the premise of the next question. The walk is Close-by-One's tree with the last attribute first, which is
the order of Next Closure, but lets a set inherit what was found out about its parent. Sets are `core.bitsets`.
"""

from collections.abc import Generator, Iterator

from fcagraph.analysis.exploration.examples import Examples
from fcagraph.analysis.exploration.pruning import Candidate, Pruner
from fcagraph.analysis.inference import Inference

Question = tuple[int, int]
"""A premise, and all that the examples with that premise share."""


def open_questions(examples: Examples, known: Inference) -> Iterator[Question]:
    """Before asking for the next question, add this one to `known`, or a counterexample to `examples`."""
    top = yield from _settled(examples, known, 0, 0)
    candidates = [(1 << attribute, 1 << attribute) for attribute in reversed(range(len(examples.columns)))]
    path: list[tuple[int, Iterator[Candidate], list[Candidate]]] = [(top, iter(candidates), [])]
    pruner = Pruner(examples, known)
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
            if later and not pruner.rules_out(implied, later):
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

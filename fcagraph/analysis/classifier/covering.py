"""Learning an ordered list of rules by sequential covering.

Clark and Niblett: The CN2 induction algorithm. Machine Learning 3, 1989. The best rule for the objects that are left is
found by a beam search, its objects are set aside, and so on. Rules are judged by the m-estimate of their confidence
(Džeroski, Cestnik and Petrovski: Using the m-estimate in rule induction, 1993). What does not pay is then pruned.
"""

from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from fcagraph.core.batches import even_batches
from fcagraph.core.bits import Array
from fcagraph.core.notes import progress

BEAM = 8
_BATCH_WORDS = 1 << 16

Premise = tuple[int, ...]


class TrainingSet(NamedTuple):
    """Objects as bits, in an order in which each word holds objects of one class and the classes follow each other."""

    meeting: Array
    """The objects that meet each condition: a row for each word, and a column for each condition (uint64)."""
    starts: Array
    """The first word of each class."""
    everyone: Array

    def covered(self, premise: Premise, among: Array) -> Array:
        for condition in premise:
            among = among & self.meeting[:, condition]
        return among

    def counts(self, objects: Array) -> Array:
        """How many of a set of objects each class has; for several sets, a row for each."""
        return np.add.reduceat(np.bitwise_count(objects), self.starts, axis=-1, dtype=np.int64)

    def counts_by_condition(self, objects: Array) -> Array:
        """The same for those that meet each condition: a row for each class."""
        counts = np.zeros((len(self.starts), self.meeting.shape[1]), np.int32)
        words = np.flatnonzero(objects)
        for start, stop in even_batches(len(words), self.meeting.shape[1], _BATCH_WORDS):
            some = words[start:stop]
            classes, starts = np.unique(self.starts.searchsorted(some, "right") - 1, return_index=True)
            bits = np.bitwise_count(self.meeting[some] & objects[some, None])
            counts[classes] += np.add.reduceat(bits, starts, dtype=np.int32)
        return counts


def learn(training: TrainingSet, max_length: int, max_rules: int) -> list[Premise]:
    """The premises of a rule list, of which the last is empty.

    Each rule is meant for the commonest class among the objects that it is the first to cover.
    """
    premises: list[Premise] = []
    left = training.everyone
    # A longer table has more chance patterns, and asks more of a rule.
    weight = sqrt(training.counts(left).sum())
    while len(premises) < 2 * max_rules and (premise := _best_premise(training, left, weight, max_length)):
        premises.append(premise)
        progress(f"Finding rule {len(premises):,}")
        left = left & ~training.covered(premise, left)
    return _pruned(training, [*premises, ()], max_rules)


def decided(training: TrainingSet, premises: Sequence[Premise]) -> Array:
    """For each rule, how many objects of each class it is the first to cover."""
    return _decided(training, np.array([training.covered(premise, training.everyone) for premise in premises]))


def _best_premise(training: TrainingSet, left: Array, weight: float, max_length: int) -> Premise:
    """The premise with the highest confidence once `weight` average objects are added to its own; () if none helps."""
    totals = training.counts(left)
    added = (weight * totals / totals.sum())[:, None]
    best: Premise = ()
    best_merit = totals.max() / totals.sum() + 1e-9
    beam = [(best, left)]
    for _ in range(max_length):
        # A premise whose objects are all of one class only loses by another condition.
        if not (beam := [entry for entry in beam if np.count_nonzero(training.counts(entry[1])) > 1]):
            break
        merits = np.array([_merits(training, objects, added, weight) for _, objects in beam])
        beam = list(_best_narrowings(training, beam, merits))
        if beam and merits.max() > best_merit:
            best, best_merit = beam[0][0], merits.max()
    return best


def _merits(training: TrainingSet, objects: Array, added: Array, weight: float) -> Array:
    """For each condition, the m-estimate of the objects that meet it; 0 if those are all or none."""
    counts = training.counts_by_condition(objects)
    sizes = counts.sum(axis=0)
    narrower = (sizes > 0) & (sizes < np.bitwise_count(objects).sum())
    return np.where(narrower, (counts + added).max(axis=0) / (sizes + weight), 0)


def _best_narrowings(
    training: TrainingSet, beam: Sequence[tuple[Premise, Array]], merits: Array
) -> Iterator[tuple[Premise, Array]]:
    """The premises with one more condition that have the most merit and distinct objects, best first."""
    seen: set[bytes] = set()
    for place in np.argsort(-merits, axis=None, kind="stable"):
        parent, condition = divmod(int(place), merits.shape[1])
        if len(seen) == BEAM or not merits[parent, condition]:
            return
        premise, objects = beam[parent]
        objects = objects & training.meeting[:, condition]
        if (key := objects.tobytes()) not in seen:
            seen.add(key)
            yield (*premise, condition), objects


def _pruned(training: TrainingSet, premises: list[Premise], max_rules: int) -> list[Premise]:
    """Drop the conditions that prevent no error, and the rules that prevent no more than chance would.

    A count of e errors varies by about √e, and a rule must save more than half of that. So a list that makes no errors
    keeps every rule that it needs.
    """
    covers = np.array([training.covered(premise, training.everyone) for premise in premises])
    errors, size = _errors(training, covers), 0
    price = sqrt(errors) / 2
    while sum(map(len, premises)) != size:  # Until a round drops nothing.
        size = sum(map(len, premises))
        for place in reversed(range(len(premises) - 1)):
            if (without := _errors(training, rest := np.delete(covers, place, 0))) <= errors + price:
                covers, errors = rest, without
                del premises[place]
                continue
            for condition in premises[place][::-1]:
                shorter, wider = tuple(other for other in premises[place] if other != condition), covers.copy()
                wider[place] = training.covered(shorter, training.everyone)
                if shorter and (without := _errors(training, wider)) <= errors:
                    premises[place], covers, errors = shorter, wider, without
    if len(premises) <= max_rules:
        return premises
    losses = [_errors(training, np.delete(covers, place, 0)) for place in range(len(premises) - 1)]
    kept = np.sort(np.argsort(np.negative(losses), kind="stable")[: max(max_rules, len(premises) * 3 // 4) - 1])
    return _pruned(training, [*(premises[place] for place in kept), ()], max_rules)


def _decided(training: TrainingSet, covers: Array) -> Array:
    return np.diff(training.counts(np.bitwise_or.accumulate(covers)), axis=0, prepend=0)


def _errors(training: TrainingSet, covers: Array) -> int:
    counts = _decided(training, covers)
    return int(counts.sum() - counts.max(axis=1).sum())

"""One shortest generator of a concept, from its parents alone. It imports nothing heavy, so `concept` stays quick.

A set generates the concept when it lies within no parent's intent: it meets each *face*, the part of the intent that a
parent lacks (Pfaltz and Taylor, 2002).
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import TypeVar

Member = TypeVar("Member", bound=Hashable)

MAX_STEPS = 300_000

_Faces = list[frozenset[int]]


def shortest_generator(intent: Sequence[Member], parents: Iterable[Collection[Member]]) -> list[Member]:
    """A minimal generator, given the intents of all the parents. It is a shortest one unless the steps run out.

    >>> shortest_generator("abcd", ["ab", "ac", "bcd"])
    ['a', 'd']
    """
    faces = [frozenset(i for i, member in enumerate(intent) if member not in parent) for parent in map(set, parents)]
    faces.sort(key=lambda face: (len(face), sorted(face)))
    best, steps = frozenset(range(len(intent))), 0
    stack: list[tuple[frozenset[int], frozenset[int], _Faces]] = [(frozenset(), frozenset(), faces)]
    while stack and steps < MAX_STEPS:
        chosen, barred, before = stack.pop()
        unmet = sorted((face - barred for face in before if face.isdisjoint(chosen)), key=len)
        steps += len(before) + sum(map(len, unmet)) // 4
        if not unmet:
            best = min(best, chosen, key=len)
        elif len(chosen) + _disjoint(unmet) < len(best):
            uses = Counter(member for face in unmet for member in face & unmet[0])
            useful = sorted(uses, key=lambda member: (-uses[member], member))
            stack += [(chosen | {member}, frozenset(useful[:i]), unmet) for i, member in enumerate(useful)][::-1]
    for member in sorted(best, reverse=True):
        if not any(face & best == {member} for face in faces):
            best -= {member}
    return [intent[i] for i in sorted(best)]


def _disjoint(faces: _Faces) -> int:
    """How many of the faces can be seen to share no member. Each needs one of its own."""
    taken, count = set[int](), 0
    for face in faces:
        if taken.isdisjoint(face):
            taken |= face
            count += 1
    return count

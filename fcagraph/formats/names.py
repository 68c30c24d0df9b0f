"""Names of objects and attributes: distinct, and otherwise as typed."""

from collections.abc import Sequence

from fcagraph.core.notes import note
from fcagraph.core.text import counted, listed
from fcagraph.model.context import numbered


def kept_apart(names: Sequence[str], what: str, before: Sequence[str] = ()) -> tuple[str, ...]:
    """Distinct names, none of them among those `before`. A blank name becomes its number.

    >>> kept_apart(["frog", "frog", "", "frog (2)"], "object")
    ('frog', 'frog (3)', '3', 'frog (2)')
    """
    taken = set(names)
    if len(taken) == len(names) and "" not in taken and taken.isdisjoint(before):
        return tuple(names)
    if "" in taken:
        note(f"{counted(names.count(''), what)} without a name: numbered by position.")
        names = [name or str(place) for place, name in enumerate(names, len(before) + 1)]
    taken.update(names, before)
    copies = dict.fromkeys(before, 1)
    distinct, renamed = [], []
    for name in names:
        if name in copies:
            while (copy := f"{name} ({copies[name] + 1})") in taken:
                copies[name] += 1
            taken.add(copy)
            renamed.append(copy)
            distinct.append(copy)
        else:
            copies[name] = 1
            distinct.append(name)
    if renamed:
        note(f"Repeated {what} names are kept apart: {listed(renamed)}.")
    return tuple(distinct)


def numbered_on(count: int, before: Sequence[str] = ()) -> tuple[str, ...]:
    """Numbers for objects that have no names, and that follow those `before`."""
    names = numbered(count, len(before) + 1)
    return kept_apart(names, "object", before) if before else names


def is_numbered(names: Sequence[str]) -> bool:
    return all(name == str(place) for place, name in enumerate(names, 1))

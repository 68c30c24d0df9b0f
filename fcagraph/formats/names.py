"""Names of objects and attributes: distinct, and otherwise as typed."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from fcagraph.core.notes import warn
from fcagraph.core.text import counted, listed


def kept_apart(names: Sequence[str], what: str, before: Sequence[str] = ()) -> tuple[str, ...]:
    """Distinct names. A blank name becomes its number, counted on from the names `before`.

    >>> kept_apart(["frog", "frog", "", "frog (2)"], "object")
    ('frog', 'frog (3)', '3', 'frog (2)')
    """
    taken = set(names)
    if len(taken) == len(names) and "" not in taken:
        return tuple(names)
    if "" in taken:
        warn(f"{counted(names.count(''), what)} without a name: numbered by position.")
        names = [name or str(place) for place, name in enumerate(names, next_number(before))]
    taken.update(names)
    copies: dict[str, int] = {}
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
        warn(f"Repeated {what} names are kept apart: {listed(renamed)}.")
    return tuple(distinct)


def warn_of_near_names(names: Sequence[str], what: str, stored: Sequence[str] = ()) -> None:
    """Point out names that differ from each other, or from `stored` ones, only in their spelling.

    That is letter case, Unicode form, outer spaces, or a last dot or `.0`. They stay apart, as typed.
    """
    every = list(dict.fromkeys([*names, *stored])) if stored else names
    folded = unicodedata.normalize("NFKC", "\0".join([*map(str.strip, every), ""])).casefold()
    keys = folded.replace(".0\0", "\0").replace(".\0", "\0").split("\0")[:-1]
    if len(set(keys)) < len(keys) == len(every):
        counts = Counter(keys)
        # Single letters, such as A and a, are apart on purpose.
        shared = {key for key in keys[: len(names)] if counts[key] > 1 and (len(key) > 1 or key.isdigit())}
        if near := sorted((key, name) for key, name in zip(keys, every, strict=True) if key in shared):
            warn(f"Some {what}s are spelled nearly alike, and are kept apart: {listed(name for _, name in near)}.")


def next_number(names: Sequence[str]) -> int:
    """The number of an unnamed object that follows these. Objects may have been removed, so it is past every number."""
    return 1 + max(len(names), max((int(name) for name in names if name.isdecimal() and len(name) < 19), default=0))


def is_numbered(names: Sequence[str]) -> bool:
    return all(name == str(place) for place, name in enumerate(names, 1))

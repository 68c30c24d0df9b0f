"""An implication as a line of text: `a, b -> c`.

A name is written as it is, unless that could be misread; then it is a JSON string. ¬ before a name negates it.
"""

import json
import re
from collections.abc import Iterable

from fcagraph.analysis.statements import Statement
from fcagraph.core.errors import InputError
from fcagraph.core.text import quoted

_EMPTY = "∅"
_TOKEN = re.compile(
    r'\s*(?:(?P<mark>,|->|→)|(?P<negated>¬\s*)?(?:(?P<string>"(?:[^"\\]|\\.)*")|(?P<bare>[^\s,→"¬](?:(?!->)[^,→])*)))'
)
_MISREAD = re.compile(rf'[,→"]|->|^[¬#\s]|\s$|^{_EMPTY}?$')

Signed = tuple[str, bool]
"""A name, and whether it is negated."""


def implication_text(statement: Statement) -> str:
    """
    >>> print(implication_text(Statement(premise=("size>=3", "red, dark"), conclusion=("a -> b",))))
    size>=3, "red, dark" -> "a -> b"
    """
    premise = names_text(statement.premise, statement.negative_premise)
    return f"{premise} -> {names_text(statement.conclusion, statement.negative_conclusion) or _EMPTY}".lstrip()


def names_text(had: Iterable[str], lacked: Iterable[str] = ()) -> str:
    return ", ".join([*map(_name_text, had), *(f"¬{_name_text(name)}" for name in lacked)])


def parse_implication(text: str, place: str = "") -> Statement:
    place = f"{place}{quoted(text)}"
    sides = _sides(text, place)
    if len(sides) != 2:
        fault = "has no arrow" if len(sides) == 1 else "has several arrows"
        raise InputError(f'{place} {fault}. Write one implication to a line, as a, b -> c. Put odd names in "quotes".')
    if not sides[1] and not text.rstrip().endswith(_EMPTY):
        raise InputError(f"{place} has nothing after its arrow. Name the attributes that follow.")
    (premise, negative_premise), (conclusion, negative_conclusion) = map(_by_sign, sides)
    return Statement(
        premise=premise,
        conclusion=conclusion,
        negative_premise=negative_premise,
        negative_conclusion=negative_conclusion,
    )


def parse_names(text: str) -> tuple[str, ...]:
    """A list such as one side of an implication, without negations."""
    first, *more = _sides(text, quoted(text))
    had, lacked = _by_sign(first)
    if more or lacked:
        raise InputError(f'{quoted(text)} is not a list of names. Put a name with an arrow or ¬ in "quotes".')
    return had


def _name_text(name: str) -> str:
    if name.isprintable() and not _MISREAD.search(name):
        return name
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in json.dumps(name, ensure_ascii=False))


def _sides(text: str, place: str) -> list[list[Signed]]:
    sides: list[list[Signed]] = [[]]
    text, at, after_name = text.rstrip(), 0, False
    while at < len(text):
        token = _TOKEN.match(text, at)
        if token is None or (after_name and not token["mark"]):
            raise InputError(
                f"{place} cannot be read from {quoted(text[at:].strip())} on. Check its quotes and commas."
            )
        if token["mark"] in ("->", "→"):
            sides.append([])
        elif token["string"]:
            sides[-1].append((_unquoted(token["string"], place), bool(token["negated"])))
        elif token["bare"] and token["bare"].rstrip() != _EMPTY:
            sides[-1].append((token["bare"].rstrip(), bool(token["negated"])))
        at, after_name = token.end(), not token["mark"]
    return sides


def _unquoted(string: str, place: str) -> str:
    try:
        return json.loads(string, strict=False)
    except ValueError:
        raise InputError(f"{place} has a stray backslash in quotes. Write it twice.") from None


def _by_sign(names: list[Signed]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    distinct = dict.fromkeys(names)
    return tuple(name for name, no in distinct if not no), tuple(name for name, no in distinct if no)

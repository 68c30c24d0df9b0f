"""What implications, rules and stability share with their stored queries. It imports nothing heavy."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, TypedDict

from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import option
from fcagraph.model.options import Kind

if TYPE_CHECKING:
    from fractions import Fraction

    from fcagraph.model.context import Context

MIN_CONFIDENCE = 0.9

Names = tuple[str, ...]


class Ranking(StrEnum):
    STABILITY = "stability"
    SUPPORT = "support"


@dataclass(frozen=True, kw_only=True)
class Statement:
    """The negative parts name attributes that objects lack. They are empty unless the kind is object three-way."""

    premise: Names
    conclusion: Names
    negative_premise: Names = ()
    negative_conclusion: Names = ()

    def __str__(self) -> str:
        sides = (self.premise, self.negative_premise), (self.conclusion, self.negative_conclusion)
        return " → ".join(", ".join([*had, *(f"¬{name}" for name in lacked)]) or "∅" for had, lacked in sides)


class Sides(TypedDict):
    premise: Names
    conclusion: Names
    negative_premise: Names
    negative_conclusion: Names


def sides(attributes: Sequence[str], premise: list[int], conclusion: list[int]) -> Sides:
    """The fields of a `Statement`, from its columns."""

    def names(columns: list[int], first: int) -> Names:
        return tuple([attributes[m - first] for m in columns if first <= m < first + len(attributes)])

    return Sides(
        premise=names(premise, 0),
        conclusion=names(conclusion, 0),
        negative_premise=names(premise, len(attributes)),
        negative_conclusion=names(conclusion, len(attributes)),
    )


def has_plain_extents(kind: str) -> bool:
    """Whether an extent is a set of objects and no more, so that counting them says all there is to say."""
    return kind in (Kind.CLASSIC, Kind.OBJECT_THREE_WAY)


def require_plain_extents(kind: str, what: str) -> None:
    if not has_plain_extents(kind):
        cure = (
            "Use --kind classic, with --scale for degrees"
            if kind == Kind.FUZZY
            else f"Use --kind {Kind.OBJECT_THREE_WAY}"
        )
        raise OptionError(f"The {kind} kind has no agreed notion of {what}. {cure}.")


def require_negations(kind: str, negated: bool) -> None:
    if negated and kind != Kind.OBJECT_THREE_WAY:
        raise OptionError(f"Negated attributes need --kind {Kind.OBJECT_THREE_WAY}, and the kind here is {kind}.")


def listed(names: Iterable[str]) -> list[str]:
    """One name may stand for a list of one."""
    return [names] if isinstance(names, str) else list(names)


def columns_named(context: "Context", kind: str, had: Iterable[str], lacked: Iterable[str]) -> list[int]:
    negations = [len(context.attributes) + number for number in context.attribute_numbers(lacked)]
    require_negations(kind, bool(negations))
    return context.attribute_numbers(had) + negations


def share(value: float | str, keyword: str) -> "Fraction":
    """A share that is written 0.28 or 28%, as the exact number that those digits say."""
    from fractions import Fraction

    text = str(value).strip()
    if re.fullmatch(r"(\d+\.?\d*|\.\d+)(e-\d\d?)? ?%?", text):
        number = Fraction(text.rstrip(" %")) / (100 if text.endswith("%") else 1)
        if number <= 1:
            return number
    raise OptionError(f"{option(keyword, value)} is no share. Give one from 0 to 1, such as 0.9 or 90%.")


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 0:
        raise OptionError(f"--limit is {limit}. Give a whole number of 0 or more.")


def check_confidence(min_confidence: float) -> None:
    if not 0 <= min_confidence <= 1:
        raise OptionError(f"--min-confidence is {min_confidence:g}. Give a share from 0 to 1, such as 0.9.")


def refuse_decisions(concluded: Sequence[str], decisions: Sequence[str]) -> None:
    """Rules come from the lattice, and that is of the conditions only."""
    for name in concluded:
        if name in decisions:
            raise OptionError(
                f'No rule concludes "{name}": a decision is in no concept. '
                "Mine without --decision, or ask for implications."
            )

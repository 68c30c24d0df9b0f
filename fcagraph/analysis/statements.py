"""Implications and rules by the names of their attributes, and in words. It imports nothing heavy."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, TypedDict

from fcagraph.analysis.requirements import require_negations
from fcagraph.core.keywords import as_list
from fcagraph.core.text import in_list

if TYPE_CHECKING:
    from fcagraph.model.context import Context

Names = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Statement:
    """The negative parts name attributes that objects lack. They are empty unless the kind is object three-way."""

    premise: Names
    conclusion: Names
    negative_premise: Names = ()
    negative_conclusion: Names = ()

    def __str__(self) -> str:
        premise = in_words(self.premise, self.negative_premise)
        return f"{premise} → {in_words(self.conclusion, self.negative_conclusion)}"

    def to_dict(self) -> dict[str, Any]:
        return fields_of(self)


@dataclass(frozen=True, kw_only=True)
class Rule(Statement):
    """Some of the objects that have the premise have the conclusion."""

    support: int
    """The number of objects that have both."""
    confidence: float
    """Their share of the objects that have the premise."""
    lift: float
    """The confidence, over the share of all objects that have the conclusion."""


def fields_of(entry: Any) -> dict[str, Any]:
    """The fields of a dataclass, with lists for its names. Negative parts are left out if all are empty."""
    row = {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(entry).items()}
    negative = {key for key in row if key.startswith("negative_")}
    return row if any(row[key] for key in negative) else {key: row[key] for key in row if key not in negative}


def in_words(had: Iterable[str], lacked: Iterable[str] = ()) -> str:
    """Some attributes, and the negations of others.

    >>> print(in_words(["hammer", "Nails, 2in"], ["glue"]))
    hammer, "Nails, 2in", ¬glue
    """
    return ", ".join([*map(in_list, had), *(f"¬{in_list(name)}" for name in lacked)]) or "∅"


class Sides(TypedDict):
    premise: Names
    conclusion: Names
    negative_premise: Names
    negative_conclusion: Names


def sides(attributes: Sequence[str], premise: list[int], conclusion: list[int]) -> Sides:
    """The fields of a `Statement`, from its columns."""
    from fcagraph.model.negations import names_of

    (given, given_not), (then, then_not) = names_of(premise, attributes), names_of(conclusion, attributes)
    return Sides(premise=given, conclusion=then, negative_premise=given_not, negative_conclusion=then_not)


def columns_named(context: "Context", kind: str, had: Iterable[str], lacked: Iterable[str]) -> list[int]:
    """The distinct columns of some attributes, and of the negations of others."""
    from fcagraph.model.negations import columns_of

    negated = context.attribute_numbers(as_list(lacked))
    require_negations(kind, bool(negated))
    return list(dict.fromkeys(columns_of(context.attribute_numbers(as_list(had)), negated, context.attributes)))

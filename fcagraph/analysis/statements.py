"""What implications, rules and stability share with their stored queries. It imports nothing heavy."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, TypedDict

from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import as_list, option
from fcagraph.core.text import quoted
from fcagraph.model.options import Kind, whole_number

if TYPE_CHECKING:
    from fcagraph.model.context import Context

BASIS_CONFIDENCE = 0.9
MAX_GENERATORS = 10_000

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
        premise = in_words(self.premise, self.negative_premise)
        return f"{premise} → {in_words(self.conclusion, self.negative_conclusion)}"

    def to_dict(self) -> dict[str, Any]:
        return fields_of(self)


def fields_of(entry: Any) -> dict[str, Any]:
    """The fields of a dataclass, with lists for its names. Negative parts are left out if all are empty."""
    row = {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(entry).items()}
    negative = {key for key in row if key.startswith("negative_")}
    return row if any(row[key] for key in negative) else {key: row[key] for key in row if key not in negative}


def in_words(had: Iterable[str], lacked: Iterable[str] = ()) -> str:
    return ", ".join([*had, *(f"¬{name}" for name in lacked)]) or "∅"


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


def has_plain_extents(kind: str) -> bool:
    """Whether an extent is a set of objects and no more, so that counting them says all there is to say."""
    return kind in (Kind.CLASSIC, Kind.OBJECT_THREE_WAY)


def require_plain_extents(kind: str, what: str) -> None:
    if not has_plain_extents(kind):
        if kind == Kind.FUZZY:
            cure = f"Use {option('kind', Kind.CLASSIC.value)}, with {option('scale')} for degrees"
        else:
            cure = f"Use {option('kind', Kind.OBJECT_THREE_WAY.value)}"
        raise OptionError(f"The {kind} kind has no agreed notion of {what}. {cure}.")


def require_negations(kind: str, negated: bool) -> None:
    if negated and kind != Kind.OBJECT_THREE_WAY:
        needed = option("kind", Kind.OBJECT_THREE_WAY.value)
        raise OptionError(f"Negated attributes need {needed}, and the kind here is {kind}.")


def columns_named(context: "Context", kind: str, had: Iterable[str], lacked: Iterable[str]) -> list[int]:
    """The distinct columns of some attributes, and of the negations of others."""
    from fcagraph.model.negations import columns_of

    negated = context.attribute_numbers(as_list(lacked))
    require_negations(kind, bool(negated))
    return list(dict.fromkeys(columns_of(context.attribute_numbers(as_list(had)), negated, context.attributes)))


def checked_limit(limit: int | None) -> int | None:
    return None if limit is None else whole_number(limit, "limit")


def refuse_decisions(concluded: Sequence[str], decisions: Sequence[str]) -> None:
    """The basis of the rules comes from the lattice, and that is of the conditions only."""
    for name in concluded:
        if name in decisions:
            raise OptionError(
                f"No rule of the basis concludes {quoted(name)}: a decision is in no concept. "
                f"Ask for the rules of the table instead, or mine without {option('decisions')}."
            )


def require_lattice_covers(aoc: bool, what: str) -> None:
    if aoc:
        raise OptionError(f"{what} needs the covers that {option('aoc', True)} leaves out. Mine without it.")

"""Which rules are wanted. It imports nothing heavy."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypedDict

from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import as_list, option, worded
from fcagraph.core.text import counted
from fcagraph.model.options import choose, share_of, support_count, whole_number

MIN_CONFIDENCE = 0.5
BASIS_CONFIDENCE = 0.9
MAX_LENGTH = 3
DEFAULT_SUPPORT = "1% of the objects, but from 2 to 100"


class RuleMeasure(StrEnum):
    LIFT = "lift"
    CONFIDENCE = "confidence"
    SUPPORT = "support"


class Thresholds(NamedTuple):
    support: int
    confidence: float
    lift: float
    length: int
    """The most members of a premise."""
    improvement: float = 0.0

    def __str__(self) -> str:
        lift = f", lift ≥ {self.lift:g}" if self.lift > 1 else ""
        improvement = f", improvement ≥ {self.improvement:g}" if self.improvement else ""
        least = f"support ≥ {self.support:,}, confidence ≥ {self.confidence:g}{lift}{improvement}"
        return f"{least} and up to {counted(self.length, 'attribute')} in a premise"


class RuleKeywords(TypedDict, total=False):
    """The fields of `RuleOptions` that the basis of the rules has no use for."""

    given: Iterable[str]
    given_not: Iterable[str]
    min_lift: float
    min_improvement: float | str
    max_length: int
    by: str
    balanced: bool


@dataclass(frozen=True)
class RuleOptions:
    min_confidence: float | str | None = None
    """A share such as 0.9 or "90%". By default, 0.5."""
    min_support: int | float | str | None = None
    """A number of objects, or a share. By default 1% of the objects, but from 2 to 100."""
    then: Iterable[str] = ()
    """The conclusion is one of these attributes or classes. By default any attribute or, with decisions, any class."""
    then_not: Iterable[str] = ()
    """Or the negation of one of these, for the object three-way kind."""
    limit: int | None = None
    """Only the best so many."""
    given: Iterable[str] = ()
    """The premise holds all of these."""
    given_not: Iterable[str] = ()
    min_lift: float = 1
    min_improvement: float | str = 0
    """The confidence is at least this much above that of each shorter premise. A share, such as 0.05."""
    max_length: int = MAX_LENGTH
    """The most attributes in a premise."""
    by: str = RuleMeasure.LIFT
    balanced: bool = False
    """Whether the classes share the `limit` evenly, so that the best rules of each are among those given."""

    def __post_init__(self) -> None:
        for name in ("then", "then_not", "given", "given_not"):
            object.__setattr__(self, name, tuple(as_list(getattr(self, name))))
        object.__setattr__(self, "limit", checked_limit(self.limit))
        choose(RuleMeasure, self.by, "by")
        if not isinstance(self.min_lift, int | float) or not 0 <= self.min_lift < math.inf:
            raise OptionError(f"{option('min_lift', self.min_lift)} is out of range. Give a number such as 1.5.")
        if (count := len({*self.given}) + len({*self.given_not})) > self.thresholds(0).length:
            raise OptionError(f"A premise is to hold {count} attributes. Add {option('max_length', count)}.")

    def thresholds(self, objects: int) -> Thresholds:
        usual = min(max(math.ceil(objects / 100), 2), 100)
        return Thresholds(
            usual if self.min_support is None else max(1, support_count(self.min_support, objects)),
            MIN_CONFIDENCE if self.min_confidence is None else float(share_of(self.min_confidence, "min_confidence")),
            float(self.min_lift),
            whole_number(self.max_length, "max_length", 1),
            float(share_of(self.min_improvement, "min_improvement")),
        )


def checked_limit(limit: int | None) -> int | None:
    return None if limit is None else whole_number(limit, "limit")


def refuse_for_basis(keywords: Mapping[str, object]) -> None:
    if names := keywords.keys() - {"balanced"}:
        cure = worded(shell="Leave out that, or --basis", python="Leave it out, or ask for the rules of the table")
        raise OptionError(f"The basis of the rules takes no {option(min(names))}. {cure}.")

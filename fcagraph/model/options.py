"""What to mine: the kind of lattice, the method, the constraints and the limits."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import TypedDict, TypeVar

from fcagraph.core.errors import OptionError

MAX_CONCEPTS = 10_000_000
MAX_REDUCTS = 100
MAX_IMPLICATIONS = 1_000_000

Choice = TypeVar("Choice", bound=StrEnum)


class Kind(StrEnum):
    CLASSIC = "classic"
    OBJECT_THREE_WAY = "object-three-way"
    ATTRIBUTE_THREE_WAY = "attribute-three-way"
    FUZZY = "fuzzy"


class Method(StrEnum):
    AUTO = "auto"
    MAX_CYCLE = "max-cycle"
    MATRIX = "matrix"
    CCLA = "ccla"
    KL = "kl"


class TableKeywords(TypedDict, total=False):
    """The keywords of `Options` that say how a table is to be understood."""

    kind: str | None
    ignore: str | None
    decisions: Iterable[str]


class LatticeKeywords(TableKeywords, total=False):
    """Those that shape a lattice."""

    method: str
    require: str | None
    min_support: int | str
    max_layer: int | None
    max_concepts: int
    threads: int | None


class MiningKeywords(LatticeKeywords, total=False):
    """All of them, for a whole graph."""

    max_reducts: int
    lattice: bool
    implications: bool
    max_implications: int


@dataclass(frozen=True)
class Options:
    """The mining options. Each has the name of its command-line option."""

    kind: str | None = None
    """One of `Kind`. By default, fuzzy on a table with degrees and classic otherwise."""
    method: str = Method.AUTO
    require: str | None = None
    ignore: str | None = None
    min_support: int | str = 0
    """A number of objects, or a share such as "5%"."""
    max_layer: int | None = None
    max_concepts: int = MAX_CONCEPTS
    decisions: tuple[str, ...] = ()
    max_reducts: int = MAX_REDUCTS
    lattice: bool = True
    implications: bool = False
    max_implications: int = MAX_IMPLICATIONS
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.kind is not None:
            choose(Kind, self.kind, "--kind")
        choose(Method, self.method, "--method")
        count = support_count(self.min_support, 0)
        if "%" not in str(self.min_support):
            object.__setattr__(self, "min_support", count)
        decisions = [self.decisions] if isinstance(self.decisions, str) else self.decisions
        object.__setattr__(self, "decisions", tuple(decisions))
        least = {"max_layer": 0, "max_concepts": 1, "max_reducts": 1, "max_implications": 1, "threads": 1}
        for name, bound in least.items():
            if (value := getattr(self, name)) is not None and value < bound:
                raise OptionError(f"--{name.replace('_', '-')} is {value}. Give a whole number of {bound} or more.")


def choose(choices: type[Choice], value: str, option: str) -> Choice:
    """The member of `choices` that an option names."""
    try:
        return choices(value)
    except ValueError:
        raise OptionError(f'{option} cannot be "{value}". Choose from {", ".join(choices)}.') from None


def support_count(min_support: int | str, objects: int) -> int:
    """`--min-support` as a number of objects. A share is rounded up."""
    from fractions import Fraction

    text = str(min_support).strip()
    number = text.removesuffix("%").strip()
    if number == text and text.isdecimal():
        return int(text)
    if number != text and number.replace(".", "", 1).isdecimal() and Fraction(number) <= 100:
        return math.ceil(Fraction(number) * objects / 100)
    raise OptionError(f'--min-support cannot be "{text}". Give a number of objects such as 20, or a share such as 5%.')

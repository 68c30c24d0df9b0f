"""What to mine: the kind of lattice, the method, the constraints and the limits."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import TypedDict, TypeVar

from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import as_list, option

MAX_CONCEPTS = 10_000_000
MAX_REDUCTS = 100
MAX_IMPLICATIONS = 1_000_000
_LARGEST = 2**62
_SHARE = re.compile(r"([0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(e-[0-9]{1,2})? ?(%?)")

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
    decisions: Sequence[str]


class LatticeKeywords(TableKeywords, total=False):
    """Those that shape a lattice."""

    method: str
    require: str | None
    min_support: int | float | str
    max_layer: int | None
    aoc: bool
    max_concepts: int
    threads: int | None


class MiningKeywords(LatticeKeywords, total=False):
    """All of them, for a whole graph."""

    max_reducts: int
    lattice: bool
    topology: bool
    factors: bool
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
    min_support: int | float | str = 0
    """A number of objects, or a share such as 0.05 or "5%"."""
    max_layer: int | None = None
    aoc: bool = False
    """Only the object and attribute concepts, with the covers of their own order."""
    max_concepts: int = MAX_CONCEPTS
    decisions: Sequence[str] = ()
    max_reducts: int = MAX_REDUCTS
    lattice: bool = True
    topology: bool = True
    factors: bool = False
    implications: bool = False
    max_implications: int = MAX_IMPLICATIONS
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.kind is not None:
            choose(Kind, self.kind, "kind")
        choose(Method, self.method, "method")
        count, text = support_count(self.min_support, 0), str(self.min_support).strip()
        object.__setattr__(self, "min_support", count if text.isdecimal() else text)
        object.__setattr__(self, "decisions", tuple(as_list(self.decisions)))
        least = {"max_layer": 0, "max_concepts": 1, "max_reducts": 1, "max_implications": 1, "threads": 1}
        for name, bound in least.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, whole_number(value, name, bound))


def choose(choices: type[Choice], value: str, keyword: str) -> Choice:
    """The member of `choices` that an option names."""
    try:
        return choices(value)
    except ValueError:
        raise OptionError(f"{option(keyword, value)} is not known. Choose from {', '.join(choices)}.") from None


def whole_number(value: object, keyword: str, least: int = 0) -> int:
    """An option's value, if it is a whole number that the stores can hold."""
    text = str(value).strip().removesuffix(".0")
    if text.isdecimal() and len(text) < 20 and least <= int(text) <= _LARGEST:
        return int(text)
    cure = "up to 18 digits" if text.isdecimal() and len(text) > 18 else f"a whole number of {least} or more"
    raise OptionError(f"{option(keyword, value)} is out of range. Give {cure}.")


def share_of(value: float | str, keyword: str) -> Fraction:
    """A share from 0 to 1, which is written 0.28 or 28%."""
    if (share := _share(value)) is None:
        raise OptionError(f"{option(keyword, value)} is no share. Give one from 0 to 1, such as 0.9 or 90%.")
    return share


def support_count(min_support: int | float | str, objects: int) -> int:
    """A least support as a number of objects. A share is rounded up."""
    text = str(min_support).strip()
    if text.isdecimal():
        return whole_number(text, "min_support")
    # 1.0 could mean one object or all of them.
    if (share := _share(text)) is not None and (share < 1 or text.endswith("%")):
        return math.ceil(share * objects)
    raise OptionError(
        f"{option('min_support', min_support)} is neither a number of objects, such as 20, nor a share, such as 5%."
    )


def _share(value: float | str) -> Fraction | None:
    if match := _SHARE.fullmatch(str(value).strip()):
        share = Fraction(match[1] + (match[2] or "")) / (100 if match[3] else 1)
        return share if share <= 1 else None
    return None

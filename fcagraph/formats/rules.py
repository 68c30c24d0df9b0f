"""The `--scale` option: which scale each column is to get."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from fcagraph.core.errors import OptionError
from fcagraph.core.text import quoted

METHODS = ("auto", "nominal", "ordinal", "interordinal", "bins", "fuzzy", "marks", "skip")
NUMERIC = ("ordinal", "interordinal", "bins", "fuzzy")
EVERY = "*"
MAX_CUTS = 1_000
MAX_DIGITS = 12

_RULE = re.compile(rf"(?:(.*?)\s*=\s*)?((?i:{'|'.join(METHODS)}))\s*(?::(.*))?", re.DOTALL)


class Rule(NamedTuple):
    method: str
    number: int | None = None
    """The number of thresholds or bins or, for the fuzzy scale, of decimals."""
    points: tuple[float, ...] = ()
    """The cut points or, for the fuzzy scale, the ends of the range."""
    order: tuple[str, ...] = ()
    """The words of an ordinal scale, lowest first."""


def parse_rules(scale: str | Sequence[str] | None) -> dict[str, Rule]:
    """The rule for each column that is named, and under `EVERY` for the others.

    >>> parse_rules(["auto", "age=bins:30,50"])["age"]
    Rule(method='bins', number=None, points=(30.0, 50.0), order=())
    """
    rules: dict[str, Rule] = {}
    for text in [scale] if isinstance(scale, str) else scale or ():
        if not (match := _RULE.fullmatch(text.strip())):
            raise OptionError(
                f"--scale cannot be {quoted(text)}. Give auto, or COLUMN=SCALE with one of {', '.join(METHODS[1:])}."
            )
        column, method = EVERY if match[1] is None else match[1], match[2].lower()
        rule = Rule(method) if match[3] is None else _with_arguments(text, method, match[3])
        if column not in rules or method != "auto":
            rules[column] = rule
    return rules


def _with_arguments(text: str, method: str, arguments: str) -> Rule:
    def wrong(cure: str) -> OptionError:
        return OptionError(f"--scale cannot be {quoted(text)}. {cure}")

    words = [word.strip() for word in arguments.removesuffix(",").split(",")]
    numbers = [_finite(word) for word in words]
    count = int(words[0]) if re.fullmatch(r"\s*[0-9]{1,18}\s*", arguments) else None
    if method not in NUMERIC:
        raise wrong(f"The {method} scale takes nothing after its name.")
    if method == "fuzzy":
        digits = numbers[-1] if len(numbers) % 2 else 1
        if (
            len(numbers) > 3
            or digits not in range(MAX_DIGITS + 1)
            or (len(numbers) > 1 and not numbers[0] < numbers[1])
        ):
            raise wrong(f"Give up to {MAX_DIGITS} decimals (fuzzy:2), a range (fuzzy:0,100) or both (fuzzy:0,100,2).")
        return Rule(method, int(digits), tuple(numbers[:2]) if len(numbers) > 1 else ())
    if count is not None:
        if not (least := 2 if method == "bins" else 1) <= count <= MAX_CUTS:
            raise wrong(f"Give a count from {least} to {MAX_CUTS:,}. For one cut point, write {method}:{count}.0")
        return Rule(method, count)
    if not any(map(math.isnan, numbers)):
        return Rule(method, points=tuple(sorted(set(numbers))))
    if method == "ordinal" and all(words) and len({word.casefold() for word in words}) == len(words) > 1:
        return Rule(method, order=tuple(words))
    raise wrong(f"Give a count ({method}:4) or cut points ({method}:30,40,50), and each column its own --scale.")


def _finite(word: str) -> float:
    try:
        return value if math.isfinite(value := float(word)) else math.nan
    except ValueError:
        return math.nan

"""The `--scale` option: which scale each column is to get."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import option

METHODS = ("auto", "nominal", "dichotomic", "ordinal", "interordinal", "bins", "fuzzy", "split", "marks", "skip")
NUMERIC = ("ordinal", "interordinal", "bins", "fuzzy")
EVERY = "*"
MAX_CUTS = 1_000
MAX_DIGITS = 12

_CHOICE = re.compile(rf"(?:(.*?)\s*=\s*)?((?i:{'|'.join(METHODS)}))\s*(?::(.*))?", re.DOTALL)
_ARGUMENT = re.compile(r',\s*(?:"([^"]+)"\s*(?=,|$)|([^,]*))')


class ScaleChoice(NamedTuple):
    method: str
    number: int | None = None
    """The number of thresholds or bins or, for the fuzzy scale, of decimals."""
    points: tuple[float, ...] = ()
    """The cut points or, for the fuzzy scale, the ends of the range."""
    order: tuple[str, ...] = ()
    """The words of an ordinal scale, lowest first."""


def parse_choices(scale: Sequence[str]) -> dict[str, ScaleChoice]:
    """The scale for each column that is named, and under `EVERY` for the others.

    >>> parse_choices(["auto", "age=bins:30,50"])["age"]
    ScaleChoice(method='bins', number=None, points=(30.0, 50.0), order=())
    """
    choices: dict[str, ScaleChoice] = {}
    for text in scale:
        if not (match := _CHOICE.fullmatch(text.strip())):
            raise OptionError(
                f"{option('scale', text)} is not understood. "
                f"Give auto, or COLUMN=SCALE with one of {', '.join(METHODS[1:])}."
            )
        column, method = EVERY if match[1] is None else match[1], match[2].lower()
        choice = ScaleChoice(method) if match[3] is None else _with_arguments(text, method, match[3])
        if column not in choices or method != "auto":
            choices[column] = choice
    return choices


def _with_arguments(text: str, method: str, arguments: str) -> ScaleChoice:
    def wrong(cure: str) -> OptionError:
        return OptionError(f"{option('scale', text)} is not understood. {cure}")

    words = [in_quotes or plain.strip() for in_quotes, plain in _ARGUMENT.findall("," + arguments.removesuffix(","))]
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
        return ScaleChoice(method, int(digits), tuple(numbers[:2]) if len(numbers) > 1 else ())
    if count is not None:
        if not (least := 2 if method == "bins" else 1) <= count <= MAX_CUTS:
            raise wrong(f"Give a count from {least} to {MAX_CUTS:,}. For one cut point, write {method}:{count}.0")
        return ScaleChoice(method, count)
    if not any(map(math.isnan, numbers)) and '"' not in arguments:
        return ScaleChoice(method, points=tuple(sorted(set(numbers))))
    if method.endswith("ordinal") and all(words) and len({word.casefold() for word in words}) == len(words) > 1:
        return ScaleChoice(method, order=tuple(words))
    raise wrong(f"Give a count ({method}:4) or cut points ({method}:30,40,50), and each column its own scale.")


def _finite(word: str) -> float:
    try:
        return value if math.isfinite(value := float(word)) else math.nan
    except ValueError:
        return math.nan

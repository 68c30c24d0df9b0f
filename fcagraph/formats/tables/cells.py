"""What the text of one cell means: a mark, a number, or a missing value."""

import math
import re
import unicodedata
from collections.abc import Iterable

TICKS = frozenset("✓✔☑✅√")
CROSSES = frozenset("x×х")  # The last is Cyrillic.
YES = TICKS | CROSSES | {"1", "+", "true", "yes", "y", "是", "wahr", "vrai", "verdadero"}
NO = frozenset(["", "0", ".", "-", "–", "—", "−", "false", "no", "n", "否", "falsch", "faux", "falso"])
LETTER_MARKS = ({"1", "0"}, {"y", "n"}, {"是", "否"}, *({cross, "0"} for cross in CROSSES))
"""The marks of one letter or digit, which may as well be names, in the pairs in which a column holds them."""
MISSING = frozenset(["", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "\\N"])
NO_NUMBER = MISSING | {".", "-", "–", "—", "−"}
NO_ITEM = frozenset(["", "nan", "NaN", "<NA>"])
"""What pandas writes where an item or attribute is lacking. `NA` and `null` may be names."""
ITEM_SEPARATOR = "\x1f"
"""What stands between the items of a frame's list, once it is text."""
SPREADSHEET_ERRORS = frozenset(["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"])

SPACES = " \t\n\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200C))
)
_UNITS = re.compile(r"([+-]?)[$€£¥]? ?(.*?) ?([$€£¥%]?)", re.DOTALL)
_EITHER_MARK = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{3}})+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
        r"(?:[eE][+-]?[0-9]{1,3})?"
    )
    for mark, group in (".,", ",.")
}


def trimmed(text: str) -> str:
    """The text less its outer spaces, those of no width too."""
    return text.strip(SPACES)


def folded(text: str) -> str:
    """The form in which marks are looked up: lower case, with full-width letters and emoji styles made plain."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold().rstrip("\ufe0f")


def number(text: str, decimal: str = ".") -> float:
    """The number that a cell spells, or NaN. `decimal` settles a number that could be read both ways.

    >>> number("1.234,5"), number("0,5"), number("1,234"), number("1,234", ","), number("50%")
    (1234.5, 0.5, 1234.0, 1.234, 0.5)
    """
    digits, unit = _bare(text)
    for mark in ",." if decimal == "," else ".,":
        if _NUMBER[mark].fullmatch(digits):
            plain = re.sub(f"[^0-9eE+{mark}-]", "", digits).replace(",", ".")
            value = float(f"{plain}e-2" if unit == "%" and "e" not in plain.lower() else plain)
            return value if math.isfinite(value) else math.nan
    return math.nan


def degree(text: str, decimal: str = ".") -> float:
    """1 or 0 for a mark, the number for a degree, and NaN for anything else."""
    if (word := folded(text)) in YES or word in NO:
        return float(word in YES)
    return value if 0 <= (value := number(text, decimal)) <= 1 else math.nan


def is_mark(text: str) -> bool:
    return degree(text) in (0, 1)


def is_word(text: str) -> bool:
    """Whether a cell is neither a mark nor a number."""
    return math.isnan(degree(text)) and math.isnan(number(text))


def reads_both_ways(text: str) -> bool:
    """Whether this is a number such as 1,234, whose separator may mark decimals or thousands."""
    return bool(_EITHER_MARK.fullmatch(_bare(text)[0]))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark of those numbers that can be read in one way only, if they agree."""
    marks = set()
    for digits, _ in (_bare(text) for text in texts if "." in text or "," in text):
        if len(fitting := [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(digits)]) == 1:
            marks.add(fitting[0])
    return marks.pop() if len(marks) == 1 else None


def _bare(text: str) -> tuple[str, str]:
    """A number's sign and digits, and the unit after them."""
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    match = _UNITS.fullmatch(plain) if len(plain) < 400 else None
    return (match[1] + match[2], match[3]) if match else ("", "")

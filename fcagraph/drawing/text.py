"""Measuring and breaking text, with no font at hand. Widths are those of Helvetica and Arial."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from fcagraph.core.markup import one_line

FONT_SIZE = 13.0
LINE_HEIGHT = 15.0
FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
LONGEST_NAME = 80
LONGEST_WORD = 44

_EMS = {
    0.23: "'ijl",
    0.28: " !,./:;I[\\]ft|",
    0.39: '()-`r{}"*',
    0.5: "^Jcksvxyz",
    0.56: "#$0123456789?L_abdeghnopqu",
    0.61: "+<=>~FTZ¬ß≤≥",
    0.67: "&ABEKPSVXY",
    0.78: "CDHNRUwGOQ",
    0.89: "Mm%",
    1.02: "W@…—",
}
_WIDTHS = {character: em for em, characters in _EMS.items() for character in characters}


@lru_cache(4096)
def text_width(text: str) -> float:
    """In pixels, erring on the wide side."""
    return FONT_SIZE * sum(map(_em, unicodedata.normalize("NFD", text)))


def _em(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.3 if unicodedata.category(character) == "So" else 1
    return 0.66 if character.islower() else 0.85


def shortened(name: str) -> str:
    """A name fit for a label. A long one loses its middle, since names often differ only at the end."""
    name = one_line(name)
    most = LONGEST_NAME if max(map(len, name.split()), default=0) <= LONGEST_WORD else LONGEST_WORD
    return name if len(name) <= most else f"{name[: most - 17]}…{name[-16:]}"


def fill(words: Iterable[str], width: float, gap: str) -> list[list[str]]:
    """The words in lines no wider than `width`, but for a word that is wider by itself."""
    lines: list[list[str]] = []
    for word in words:
        if lines and text_width(gap.join([*lines[-1], word])) <= width:
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines


def balanced(words: Sequence[str], width: float, gap: str) -> list[list[str]]:
    """As few lines as `fill` makes, of about equal width."""
    lines = fill(words, width, gap)
    while 1 < len(lines) < 12 and width > 20 and len(narrower := fill(words, width := width * 0.93, gap)) == len(lines):
        lines = narrower
    return lines


def paragraph(text: str, width: float) -> list[str]:
    return [" ".join(line) for line in balanced(one_line(text).split(), width, " ")]


def has_comma(names: Iterable[str]) -> bool:
    """Then semicolons part all such names in the picture, so that no list is taken for one name."""
    return any("," in name for name in names)

"""Users' text in LaTeX, and a document that can typeset it."""

import re
import unicodedata
from collections.abc import Sequence

from fcagraph.core.markup import one_line

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {
        character: f"\\text{name}{{}}"
        for character, name in {
            "\\": "backslash",
            "^": "asciicircum",
            "~": "asciitilde",
            "<": "less",
            ">": "greater",
            "|": "bar",
            '"': "quotedbl",
            "'": "quotesingle",
            "`": "asciigrave",
            "…": "ellipsis",
        }.items()
    }
    | {
        sign: f"\\ensuremath{{\\{name}}}"
        for sign, name in zip("¬≤≥≠Δ", ["neg", "leq", "geq", "neq", "Delta"], strict=True)
    }
)
_UNESCAPES = {command: chr(code) for code, command in _ESCAPES.items()} | {r"\kern0pt": ""}
_COMMAND = re.compile("|".join(map(re.escape, _UNESCAPES)))
_FONTS = r"""\usepackage{iftex}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{helvet}
\else
  \usepackage{fontspec}
  \IfFontExistsTF{Liberation Sans}{\setsansfont{Liberation Sans}}{\IfFontExistsTF{Arial}{\setsansfont{Arial}}{}}
\fi"""


def latex_text(text: str) -> str:
    """Text that TeX prints as it is: on one line, with no commands, and no dashes or quotes made of two characters."""
    return re.sub(r"([-,])(?=\1)", r"\1\\kern0pt", unicodedata.normalize("NFC", one_line(text)).translate(_ESCAPES))


def plain_text(latex: str) -> str:
    """The inverse of `latex_text`, for a text on one line."""
    return _COMMAND.sub(lambda match: _UNESCAPES[match[0]], latex)


def latex_document(body: str, class_options: str = "", packages: Sequence[str] = ()) -> str:
    """A `standalone` document. Its first line names the program that has the letters of the body."""
    latin = all(ord(character) < 0x100 for character in body)
    wide = any(unicodedata.east_asian_width(character) in "WF" for character in set(body))
    return "\n".join(
        [
            f"% !TeX program = {'pdflatex' if latin else 'xelatex'}",
            f"\\documentclass[{class_options}]{{standalone}}",
            *([r"\usepackage[scheme=plain]{ctex}"] if wide else []),
            _FONTS,
            *(f"\\usepackage{{{package}}}" for package in packages),
            r"\begin{document}",
            body.removesuffix("\n"),
            "\\end{document}\n",
        ]
    )

"""A cross table as LaTeX: a document that compiles as it is, around one `tabular` that can be copied out of it."""

import re
from pathlib import Path

import numpy as np

from fcagraph.core.errors import InputError, LimitError
from fcagraph.core.latex import latex_document, latex_text, plain_text
from fcagraph.core.text import counted, quoted
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.names import kept_apart
from fcagraph.formats.tables import cells
from fcagraph.model import cross_table
from fcagraph.model.arrows import BOTH, DOWN, UP, Arrows
from fcagraph.model.context import Context
from fcagraph.model.incidence import Incidence

OPENING = re.compile(rb"% !TeX program = ")
MOST_OBJECTS, MOST_ATTRIBUTES, MOST_CELLS = 1_000, 400, 10_000  # TeX's largest page, and pdfTeX's memory.

_UPRIGHT_LETTERS = 3
_SIGNS = {
    cross_table.CROSS: r"$\times$",
    DOWN: r"$\swarrow$",
    UP: r"$\nearrow$",
    BOTH: r"\rlap{$\swarrow$}$\nearrow$",
}
_DEGREES = {command: float(sign == cross_table.CROSS) for sign, command in _SIGNS.items()}
_ROW_END = r" \\ \hline"
_TABULAR = re.compile(
    r"^\\begin\{tabular\}\{\|l\|\|(?:c\|)*\}\n\\hline\n(.*\\hline)\\hline\n((?:.*\n)*?)\\end\{tabular\}", re.M
)
_TURNED = re.compile(r"\\rotatebox\{90\}\{(.*)\\,\}")


def read(file: InputFile) -> Context:
    """The table as `write` sets it. An arrow stands in an empty cell."""
    if not (table := _TABULAR.search("\n".join(map(str.rstrip, file.utf8.decode().split("\n"))))):
        raise InputError(f"{file.location} holds no LaTeX table as fcagraph writes it. Save the table as CSV or .cxt.")
    (_, *heads), *rows = (line.removesuffix(_ROW_END).split(" & ") for line in [table[1], *table[2].splitlines()])
    degrees = np.zeros((len(rows), len(heads)))
    for place, (name, *signs) in enumerate(rows):
        row = [_DEGREES.get(sign, cells.degree(sign)) for sign in map(str.strip, signs)]
        if len(row) != len(heads) or np.isnan(row).any():
            raise InputError(
                f"{file.location}, row {quoted(plain_text(name))} does not have a cross, a degree or a blank for each "
                f"of {counted(len(heads), 'attribute')}. Correct the row."
            )
        degrees[place] = row
    objects = [plain_text(name) for name, *_ in rows]
    attributes = [plain_text(turned[1] if (turned := _TURNED.fullmatch(head)) else head) for head in heads]
    return Context.from_array(degrees, kept_apart(objects, "object"), kept_apart(attributes, "attribute"))


def write(context: Incidence, path: Path, arrows: Arrows | None = None) -> None:
    height, width = len(context.objects), len(context.attributes)
    if height > MOST_OBJECTS or width > MOST_ATTRIBUTES or height * width > MOST_CELLS:
        raise LimitError(
            f"LaTeX cannot set {counted(height, 'object')} by {counted(width, 'attribute')}: a page holds "
            f"{MOST_OBJECTS:,} rows, {MOST_ATTRIBUTES:,} columns and {MOST_CELLS:,} cells. Write .csv, or a part."
        )
    turned = any(len(name) > _UPRIGHT_LETTERS for name in context.attributes)
    heads = [rf"\rotatebox{{90}}{{{text}\,}}" if turned else text for text in map(latex_text, context.attributes)]
    rows = zip(context.objects, cross_table.signs(context, 0, height, arrows).tolist(), strict=True)
    lines = [
        r"\sffamily%",
        rf"\begin{{tabular}}{{|l||{'c|' * width}}}",
        r"\hline",
        " & ".join(["", *heads]) + _ROW_END + r"\hline",
        *(" & ".join([latex_text(name), *(_SIGNS.get(s, s) for s in row)]) + _ROW_END for name, row in rows),
        r"\end{tabular}",
    ]
    path.write_text(latex_document("\n".join(lines), "border=4pt", ["graphicx"]), encoding="utf-8")

"""A cross table as LaTeX: a document that compiles as it is, around one `tabular` that can be copied out of it."""

from pathlib import Path

from fcagraph.core.errors import LimitError
from fcagraph.core.latex import latex_document, latex_text
from fcagraph.core.text import counted
from fcagraph.model import cross_table
from fcagraph.model.arrows import BOTH, DOWN, UP, Arrows
from fcagraph.model.incidence import Incidence

MOST_OBJECTS, MOST_ATTRIBUTES, MOST_CELLS = 1_000, 400, 10_000  # TeX's largest page, and pdfTeX's memory.

_UPRIGHT_LETTERS = 3
_SIGNS = {
    cross_table.CROSS: r"$\times$",
    DOWN: r"$\swarrow$",
    UP: r"$\nearrow$",
    BOTH: r"\rlap{$\swarrow$}$\nearrow$",
}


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
        " & ".join(["", *heads]) + r" \\ \hline\hline",
        *(" & ".join([latex_text(name), *(_SIGNS.get(s, s) for s in row)]) + r" \\ \hline" for name, row in rows),
        r"\end{tabular}",
    ]
    path.write_text(latex_document("\n".join(lines), "border=4pt", ["graphicx"]), encoding="utf-8")

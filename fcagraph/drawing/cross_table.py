"""A context as an HTML cross table, for notebooks."""

from html import escape

from fcagraph.core.markup import one_line
from fcagraph.core.text import counted
from fcagraph.model.context import Context
from fcagraph.model.scales import number_text

MOST_ROWS, MOST_COLUMNS = 30, 30


def cross_table(context: Context) -> str:
    objects, attributes = context.objects[:MOST_ROWS], context.attributes[:MOST_COLUMNS]
    head = "".join(_heading(name, "col") for name in attributes)
    body = "".join(
        f"<tr>{_heading(name, 'row')}{_cells(context, g, len(attributes))}</tr>" for g, name in enumerate(objects)
    )
    sizes = [
        ("the first " + f"{len(shown)} of " if len(shown) < len(every) else "") + counted(len(every), noun)
        for shown, every, noun in ((objects, context.objects, "object"), (attributes, context.attributes, "attribute"))
    ]
    # The classes keep MathJax from reading names with dollar signs as formulas.
    return (
        '<table class="tex2jax_ignore mathjax_ignore">'
        f'<caption style="caption-side:bottom">{" and ".join(sizes).capitalize()}</caption>'
        f"<thead><tr><td></td>{head}</tr></thead><tbody>{body}</tbody></table>"
    )


def _heading(name: str, scope: str) -> str:
    return f'<th scope="{scope}">{escape(one_line(name))}</th>'


def _cells(context: Context, row: int, width: int) -> str:
    marks = [""] * width
    for at in range(*context.rows.offsets[row : row + 2]):
        if (column := context.rows.members[at]) < width:
            marks[column] = "×" if context.degrees is None else number_text(context.degrees[at])
    return "".join(f'<td style="text-align:center">{mark}</td>' for mark in marks)

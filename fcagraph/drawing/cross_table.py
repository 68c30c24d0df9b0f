"""A context as an HTML cross table, for notebooks."""

from html import escape

from fcagraph.core.markup import one_line
from fcagraph.core.text import counted
from fcagraph.model.context import Context
from fcagraph.model.cross_table import signs

MOST_ROWS, MOST_COLUMNS = 30, 30


def cross_table(context: Context) -> str:
    objects, attributes = context.objects[:MOST_ROWS], context.attributes[:MOST_COLUMNS]
    head = "".join(_heading(name, "col") for name in attributes)
    rows = zip(objects, signs(context, 0, len(objects))[:, : len(attributes)].tolist(), strict=True)
    body = "".join(f"<tr>{_heading(name, 'row')}{''.join(map(_cell, row))}</tr>" for name, row in rows)
    sizes = [
        (f"the first {len(shown)} of " if len(shown) < len(every) else "") + counted(len(every), noun)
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


def _cell(sign: str) -> str:
    return f'<td style="text-align:center">{"" if sign == "0" else sign}</td>'

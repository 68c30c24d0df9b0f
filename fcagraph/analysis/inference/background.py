"""Background knowledge: checking it against a table, and leaving what follows from it out of a basis.

Stumme: Attribute exploration with background implications and exceptions, 1996.
"""

from collections.abc import Iterable

import numpy as np

from fcagraph.analysis.inference import Inference
from fcagraph.analysis.inference.implication_text import implication_text
from fcagraph.analysis.statements import Statement, columns_named
from fcagraph.core.bits import Array
from fcagraph.core.bitsets import bitset, from_sets, to_sets
from fcagraph.core.errors import InputError, NotFoundError
from fcagraph.core.sets import Sets
from fcagraph.core.text import quoted
from fcagraph.model.context import Context
from fcagraph.model.kinds import rows_of
from fcagraph.model.labelling import extents
from fcagraph.model.options import Kind


def checked_background(table: Context, kind: Kind, background: Iterable[Statement]) -> list[tuple[int, int]]:
    """Each premise and conclusion as a bit set of the table's columns. They must all hold in it."""
    if not (statements := list(background)):
        return []
    pairs = [_columns(table, kind, statement) for statement in statements]
    rows = rows_of(table, kind)
    fitting = extents(rows, to_sets([premise for premise, _ in pairs], rows.width))
    keeping = extents(rows, to_sets([premise | conclusion for premise, conclusion in pairs], rows.width))
    if broken := np.flatnonzero(fitting.sizes != keeping.sizes).tolist():
        number = broken[0]
        name = table.objects[np.setdiff1d(fitting[number], keeping[number])[0]]
        raise InputError(
            f"Object {quoted(name)} breaks the background implication {implication_text(statements[number])}. "
            "Correct the table or the background."
        )
    return pairs


def beyond_background(
    premises: Sets, conclusions: Sets, table: Context, kind: Kind, background: Iterable[Statement]
) -> tuple[Sets, Sets, Array]:
    """The fewest implications that give a canonical basis back, together with the background; and their places in it.

    A premise grows by all that the background and the other implications derive from it. If that takes in its
    conclusion, the implication is not needed. The result is what exploration accepts, given the same background.
    """
    known, width = checked_background(table, kind, background), rows_of(table, kind).width
    basis = list(zip(from_sets(premises, width), from_sets(conclusions, width), strict=True))
    alone, together = Inference(width, known), Inference(width, basis + known)
    kept = {}
    for number, (premise, conclusion) in enumerate(basis):
        closure = premise | conclusion
        if alone.closure(premise, closure) != premise:
            together.in_use &= ~(1 << number)
            premise = together.closure(premise, closure)
        if premise != closure:
            together.in_use |= 1 << number
            kept[number] = premise, closure & ~premise
    new_premises, new_conclusions = (to_sets([pair[side] for pair in kept.values()], width) for side in (0, 1))
    return new_premises, new_conclusions, np.fromiter(kept, np.int64)


def _columns(table: Context, kind: Kind, statement: Statement) -> tuple[int, int]:
    try:
        premise = columns_named(table, kind, statement.premise, statement.negative_premise)
        conclusion = columns_named(table, kind, statement.conclusion, statement.negative_conclusion)
    except NotFoundError as error:
        hint = ' Put a name with a comma in "quotes".' if any("," in name for name in table.attributes) else ""
        raise NotFoundError(f"Background implication {implication_text(statement)}: {error}{hint}") from None
    return bitset(set(premise)), bitset(set(conclusion))

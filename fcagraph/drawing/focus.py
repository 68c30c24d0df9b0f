"""The concept that a picture is drawn around, from the names that the user gave."""

from functools import reduce

import numpy as np

from fcagraph.core.errors import NotFoundError, OptionError, unknown
from fcagraph.core.keywords import option
from fcagraph.core.sets import Sets
from fcagraph.core.text import quoted
from fcagraph.drawing.choices import Pick
from fcagraph.model import negations
from fcagraph.model.context import Context
from fcagraph.model.kinds import object_intents
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem


def column_names(context: Context, kind: Kind) -> list[str]:
    """The name of each column of an intent."""
    return negations.signed(context.attributes, context.attributes if kind == Kind.OBJECT_THREE_WAY else ())


def row_names(context: Context, kind: Kind) -> list[str]:
    """The names that have an object concept: the objects, and on the attribute three-way kind their negations."""
    return negations.signed(context.objects, context.objects if kind == Kind.ATTRIBUTE_THREE_WAY else ())


def row_intents(problem: Problem) -> Sets:
    """The intent of the object concept of each of `row_names`."""
    two_sided = problem.kind == Kind.ATTRIBUTE_THREE_WAY
    return problem.rows.sets if two_sided else object_intents(problem.context, problem.kind)


def focus_columns(problem: Problem, pick: Pick) -> list[int]:
    """Columns that generate the concept. A name is an attribute's if it can be, and else an object's."""
    context, kind = problem.context, problem.kind
    if pick.without and kind != Kind.OBJECT_THREE_WAY:
        three_way = option("kind", Kind.OBJECT_THREE_WAY.value)
        raise OptionError(f"Negated attributes need {three_way}; this lattice is {kind}.")
    if decisions := [name for name in pick.around or () if name in problem.options.decisions]:
        raise NotFoundError(f"{quoted(decisions[0])} is a decision, and the lattice is that of the conditions.")
    known = _numbers(column_names(context, kind))
    columns = [known[name] for name in pick.around or () if name in known]
    columns += negations.columns_of((), context.attribute_numbers(pick.without), context.attributes)
    if not (objects := [*(name for name in pick.around or () if name not in known), *pick.around_object]):
        return columns
    rows = _numbers(row_names(context, kind))
    for name in objects:
        if name not in rows and name in pick.around_object:
            raise unknown("object", name, rows)
        if name not in rows:
            raise unknown("attribute or object", name, [*known, *rows])
    if columns:
        raise OptionError(
            f"{quoted(objects[0])} is an object. Give {option('around')} attributes or objects, not both."
        )
    intents = row_intents(problem)
    return reduce(np.intersect1d, (intents[rows[name]] for name in objects)).tolist()


def _numbers(names: list[str]) -> dict[str, int]:
    """Of equal names the first counts, so that one that starts with ¬ is not taken for a negation."""
    return {name: number for number, name in reversed(list(enumerate(names)))}

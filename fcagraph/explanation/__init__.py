"""`explain`: a paper's intermediate steps on a small table, as titled tables of plain values."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Unpack

from fcagraph.core.errors import LimitError, OptionError
from fcagraph.core.keywords import keywords_of, option
from fcagraph.explanation.methods import METHOD_STEPS
from fcagraph.explanation.reducts import reduct_steps
from fcagraph.explanation.step import Step
from fcagraph.mining.methods import check_fit, fitting, kl
from fcagraph.mining.methods.table import BitTable
from fcagraph.mining.mine import solve
from fcagraph.model.context import Context
from fcagraph.model.options import Kind, Method, Options, TableKeywords
from fcagraph.model.problem import Problem, with_decisions

MAX_OBJECTS = 50
MAX_ATTRIBUTES = 30
MAX_CONCEPTS = 300


class ExplainKeywords(TableKeywords, total=False):
    require: str | None
    min_support: int | float | str
    max_layer: int | None
    max_concepts: int
    max_reducts: int
    max_implications: int
    implications: bool
    lattice: bool
    threads: int | None


@keywords_of(Options)
def explain(
    context: Context, method: str | None = None, reduct: bool = False, **options: Unpack[ExplainKeywords]
) -> Iterator[Step]:
    """The steps of a method, of finding the reducts, or of both. The other keywords are those of `mine`.

    If neither is asked for, the steps are those of the paper that the table and the options belong to.

    >>> trees = Context.from_dict({"pine": ["conifer"], "larch": ["conifer", "sheds"]})
    >>> next(explain(trees, "max-cycle")).rows
    [('conifer', 'conifer', 'loop', ('pine', 'larch')), ('conifer', 'sheds', 'doubled edge', ('larch',))]
    """
    return steps_of(Problem.of(context, Options(**with_decisions(context, options))), method, reduct)


def steps_of(problem: Problem, method: str | None = None, reduct: bool = False) -> Iterator[Step]:
    """`explain`, for a table with its options. A `method` goes before theirs."""
    if problem.options.aoc:
        raise OptionError(f"No paper's method builds an AOC-poset. Leave {option('aoc')} out, or use `mine`.")
    problem = replace(problem, options=replace(problem.options, method=method or problem.options.method))
    _refuse_large_table(problem.table)
    if problem.options.method == Method.AUTO and not reduct:
        problem = replace(problem, options=replace(problem.options, method=_usual_method(problem)))
        reduct = problem.options.method == Method.AUTO
    steps: Iterable[Step] = ()
    if problem.options.method != Method.AUTO:
        check_fit(problem)
        kl.diagram(BitTable.of(problem, _refuse_large_lattice))
        steps = METHOD_STEPS[Method(problem.options.method)](solve(problem))
    return chain(steps, reduct_steps(problem) if reduct else ())


def _usual_method(problem: Problem) -> Method:
    """The method of the paper that deals with this problem; `auto` for the paper on reducts, which has none."""
    options = problem.options
    if options.max_layer is not None:
        return Method.KL
    if options.require or options.ignore:
        return Method.CCLA
    return Method.AUTO if options.decisions or problem.kind == Kind.FUZZY else fitting(problem)[0]


def _refuse_large_table(table: Context) -> None:
    if len(table.objects) > MAX_OBJECTS or len(table.attributes) > MAX_ATTRIBUTES:
        raise LimitError(
            f"The steps for {len(table.objects):,} objects and {len(table.attributes):,} attributes are too long to "
            f"read. Explain at most {MAX_OBJECTS} objects and {MAX_ATTRIBUTES} attributes, or use `mine`."
        )


def _refuse_large_lattice(count: int) -> None:
    if count > MAX_CONCEPTS:
        raise LimitError(
            f"The steps for more than {MAX_CONCEPTS} concepts are too long to read. "
            f"Explain fewer objects, add {option('min_support')}, or use `mine`."
        )

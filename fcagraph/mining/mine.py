"""`mine`: the lattice of a context, by the engine or by a paper's method."""

from typing import Unpack

from fcagraph.core.keywords import keywords_of
from fcagraph.mining import engine, methods
from fcagraph.mining.limits import CountAhead, advising
from fcagraph.model.context import Context
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Method, MiningKeywords, Options
from fcagraph.model.problem import Problem, lattice_options, with_decisions


@keywords_of(Options)
def mine(context: Context, **options: Unpack[MiningKeywords]) -> Lattice:
    """The concept lattice of a context. The keywords are the fields of `Options`, and the lattice remembers them."""
    return solve(Problem.of(context, lattice_options(with_decisions(context, options))))


def solve(problem: Problem) -> Lattice:
    """The lattice that a problem asks for."""
    if problem.options.method != Method.AUTO:
        methods.check_fit(problem)
        return methods.build(problem, CountAhead(problem, methods.unfit_constraints(problem)))
    with advising(problem):
        return engine.build(problem)

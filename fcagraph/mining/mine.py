"""`mine`: the lattice of a context, by the engine or by a paper's method."""

from typing import Any

from fcagraph.mining.limits import advising
from fcagraph.model.context import Context
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Method, Options
from fcagraph.model.problem import Problem


def mine(context: Context, **options: Any) -> Lattice:
    """The concept lattice of a context. The keywords are the fields of `Options`."""
    return solve(Problem.of(context, Options(**options)))


def solve(problem: Problem) -> Lattice:
    if problem.options.method == Method.AUTO:
        from fcagraph.mining import engine

        with advising(problem):
            return engine.build(problem)
    from fcagraph.mining import methods

    return methods.build(problem)

"""Mining only what a picture needs, so that a table can be drawn even when its whole lattice is out of reach."""

from dataclasses import replace

from fcagraph.core.errors import NotFoundError
from fcagraph.drawing.choices import WHOLE_CONCEPTS, Measure, Pick
from fcagraph.mining import engine
from fcagraph.mining.limits import TooLarge
from fcagraph.mining.mine import solve
from fcagraph.model.context import Context
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Options
from fcagraph.model.problem import Problem

ICEBERG_BUDGET = 20_000
"""The best-supported concepts are the same in any iceberg that holds them, so a small one will do."""
SEARCH_BUDGET = 300_000
"""Stable concepts and neighbours may lie at any depth, so they are sought among many."""


def lattice_for(context: Context, options: Options, pick: Pick) -> Lattice:
    """The lattice if it has few enough concepts, and else an upper part of it, which the picture will name."""
    problem = Problem.of(context, options)
    deep = pick.has_focus or pick.by == Measure.STABILITY
    budget = SEARCH_BUDGET if deep else ICEBERG_BUDGET
    enough = budget // 4 if deep else max(pick.count or 0, WHOLE_CONCEPTS) + 1
    lattice = _upper_part(problem, budget, enough)
    cut = (lattice.problem.min_support, lattice.options.max_layer) != (problem.min_support, options.max_layer)
    if pick.has_focus and cut:
        try:
            lattice.concept(pick.around or (), pick.without)
        except NotFoundError:
            # The concept lies deeper than that. What is below it may still be within reach.
            columns = problem.context.attribute_numbers(pick.around or ())
            columns += [m + len(problem.context.attributes) for m in problem.context.attribute_numbers(pick.without)]
            required = tuple(tuple(sorted({*term, *columns})) for term in problem.required)
            return _upper_part(replace(problem, required=required), budget, enough)
    return lattice


def _upper_part(problem: Problem, budget: int, enough: int) -> Lattice:
    """Bisect for a least support that keeps from `enough` to `budget` concepts. Where ties allow none, cut by layer."""
    if (lattice := _within(problem, SEARCH_BUDGET)) is not None:
        return lattice
    too_low, too_high = problem.min_support, len(problem.context.objects) + 1
    while too_high - too_low > 1:
        support = (too_low + too_high) // 2
        if (found := _within(replace(problem, min_support=support), budget)) is None:
            too_low = support
        elif len(found) >= enough:
            return found
        else:
            too_high, lattice = support, found
    for layer in range(problem.options.max_layer or len(problem.context.attributes) + 1):
        cut = replace(problem, min_support=too_low, options=replace(problem.options, max_layer=layer))
        if (found := _within(cut, budget)) is None:
            break
        lattice = found if lattice is None or len(found) > len(lattice) else lattice
        if len(found) >= enough:
            break
    return solve(problem) if lattice is None else lattice


def _within(problem: Problem, budget: int) -> Lattice | None:
    try:
        return engine.build(replace(problem, options=replace(problem.options, max_concepts=budget)))
    except TooLarge:
        return None

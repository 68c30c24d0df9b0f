"""Mining only what a picture needs, so that a table can be drawn even when its whole lattice is out of reach."""

from dataclasses import replace

from fcagraph.drawing.choices import WHOLE_CONCEPTS, Measure, Pick
from fcagraph.drawing.focus import focus_columns
from fcagraph.graph.restored import READ_CONCEPTS, graph_of, with_stored_ids
from fcagraph.graph.schema import Source
from fcagraph.mining.engine import Census, build
from fcagraph.mining.engine.budget import TooLarge
from fcagraph.mining.limits import fitting_support
from fcagraph.mining.mine import solve
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Method, support_count
from fcagraph.model.problem import Problem

ICEBERG_BUDGET = 20_000
"""The best-supported concepts are the same in any iceberg that holds them, so a small one will do."""
SEARCH_BUDGET = 300_000
"""Stable concepts and neighbours may lie at any depth, so they are sought among many."""


def lattice_for(problem: Problem, pick: Pick) -> Lattice:
    """The lattice if it has few enough concepts, and else an upper part, which the picture will name."""
    columns = focus_columns(problem, pick) if pick.has_focus else None
    problem = _as_picked(problem, pick)
    if problem.options.aoc:
        return solve(problem)
    if (lattice := _whole(problem)) is not None:
        return lattice
    if pick.has_focus or pick.measure == Measure.STABILITY:
        budget, enough = SEARCH_BUDGET, SEARCH_BUDGET // 4
    else:
        budget, enough = ICEBERG_BUDGET, max(pick.count or 0, WHOLE_CONCEPTS) + 1
    lattice = solve(_fitting(problem, budget, enough))
    if columns is None or lattice.place_generated_by(columns) is not None:
        return lattice
    # The concept lies deeper than that. What is below it may still be within reach.
    required = tuple(tuple(sorted({*term, *columns})) for term in problem.required)
    below = replace(problem, required=required)
    return solve(_fitting(below, budget, enough)) if (lattice := _whole(below)) is None else lattice


def stored_part(source: Source, pick: Pick) -> Lattice | None:
    """The upper part of a large stored lattice, if that is what is asked for and it has few enough concepts."""
    is_upper = pick.max_layer is not None or support_count(pick.min_support, source.head["objects"]) > 0
    if source.head["concepts"] <= READ_CONCEPTS or pick.has_focus or not is_upper:
        return None
    problem = graph_of(source, with_lattice=False).problem
    lattice = None if problem.options.aoc else _whole(_as_picked(problem, pick))
    return None if lattice is None else with_stored_ids(source, lattice)


def _as_picked(problem: Problem, pick: Pick) -> Problem:
    least = max(problem.min_support, support_count(pick.min_support, len(problem.context.objects)))
    layers = [k for k in (pick.max_layer, problem.options.max_layer) if k is not None]
    return _limited(problem, least, min(layers, default=None))


def _whole(problem: Problem) -> Lattice | None:
    try:
        return build(replace(problem, options=replace(problem.options, max_concepts=SEARCH_BUDGET)))
    except TooLarge:
        return None


def _fitting(problem: Problem, budget: int, enough: int) -> Problem:
    """The problem, under a least support that keeps `enough` to `budget` concepts. Where ties allow none, by layer."""
    census, max_layer = Census(problem), problem.options.max_layer
    support, most = fitting_support(
        lambda support: census.count(budget, support, max_layer),
        problem.min_support,
        len(problem.context.objects),
        enough,
    )
    best = _limited(problem, support, max_layer)
    for layer in range(max_layer or len(problem.context.attributes) + 1):
        if most >= enough or (count := census.count(budget, support - 1, layer)) is None:
            break
        if count > most:
            best, most = _limited(problem, support - 1, layer), count
    return best


def _limited(problem: Problem, min_support: int, max_layer: int | None) -> Problem:
    options = replace(problem.options, max_layer=max_layer, method=Method.AUTO)
    return replace(problem, min_support=min_support, options=options)

"""`explain`: a paper's intermediate steps on a small table, as titled tables of plain values."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import chain, compress
from typing import Any, NamedTuple, Unpack

import numpy as np

from fcagraph.analysis.reducts import decision_numbers, granular_matrix, is_by_column, reducts_of, significance
from fcagraph.analysis.reducts.discernibility import DecisionTable
from fcagraph.analysis.reducts.fuzzy_decisions import FuzzyDecisionTable
from fcagraph.core.bitsets import members, minimal_sets
from fcagraph.core.errors import LimitError
from fcagraph.core.keywords import keywords_of, option
from fcagraph.mining.methods import check_fit, fitting, kl, matrix
from fcagraph.mining.methods.incremental import IncrementalLattice
from fcagraph.mining.methods.max_cycle import WeakenedTopology
from fcagraph.mining.methods.table import BitTable, extent_names, intent_names
from fcagraph.mining.mine import solve
from fcagraph.model.context import Context
from fcagraph.model.lattice import Concept, Lattice
from fcagraph.model.negations import signed
from fcagraph.model.options import Kind, Method, Options, TableKeywords
from fcagraph.model.problem import Problem

MAX_OBJECTS = 50
MAX_ATTRIBUTES = 30
MAX_CONCEPTS = 300
_PLACES = 3  # Of similarities and significances; degrees are never rounded.

Names = tuple[str, ...]


class Step(NamedTuple):
    """A titled table. A set is a tuple of names, a three-way set a pair of those, and a fuzzy set a dict of degrees."""

    title: str
    columns: Names
    rows: list[tuple[Any, ...]]


class ExplainKeywords(TableKeywords, total=False):
    require: str | None
    min_support: int | float | str
    max_layer: int | None
    max_concepts: int
    max_reducts: int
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
    problem = Problem.of(context, Options(method=method or Method.AUTO, **options))
    _refuse_large_table(problem.table)
    if problem.options.method == Method.AUTO and not reduct:
        problem = replace(problem, options=replace(problem.options, method=_usual_method(problem)))
        reduct = problem.options.method == Method.AUTO
    steps: Iterable[Step] = ()
    if problem.options.method != Method.AUTO:
        check_fit(problem)
        kl.diagram(BitTable.of(problem, _refuse_large_lattice))
        steps = _METHOD_STEPS[Method(problem.options.method)](solve(problem))
    return chain(steps, _reduct_steps(problem) if reduct else ())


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


def _max_cycle_steps(lattice: Lattice) -> Iterator[Step]:
    problem, names = lattice.problem, lattice.context.attributes
    graph = WeakenedTopology(BitTable.of(problem))
    edges = [
        (
            names[a],
            names[b],
            "loop" if a == b else "doubled edge" if graph.is_doubled(a, b) else "edge",
            extent_names(problem, weight)[0],
        )
        for (a, b), weight in graph.weights.items()
    ]
    yield Step("The weakened topology", ("from", "to", "link", "weight"), edges)
    given = set(graph.weights.values())
    cycles = [
        (
            extent_names(problem, weight)[0],
            "link" if weight in given else "intersection",
            intent_names(problem, cycle)[0],
        )
        for weight, cycle in sorted(graph.cycles().items(), key=lambda item: _largest_first(item[0]))
    ]
    yield Step("The weights closed under intersection, largest first", ("weight", "origin", "maximum cycle"), cycles)
    yield _concepts("The concepts, with the top and the bottom", lattice, lattice)


def _matrix_steps(lattice: Lattice) -> Iterator[Step]:
    problem, table = lattice.problem, BitTable.of(lattice.problem)
    by_attributes = lattice.kind == Kind.ATTRIBUTE_THREE_WAY
    names, named = (
        (lattice.context.attributes, extent_names) if by_attributes else (lattice.context.objects, intent_names)
    )
    triangle = list(matrix.upper_triangle(matrix.diagonal(table, lattice.kind)))
    rows = [(names[i], *[None] * i, *(named(problem, entry) for entry in row)) for i, row in enumerate(triangle)]
    title = "attribute matrix: (objects with both, with neither)"
    yield Step(
        f"The {title if by_attributes else 'object matrix: (attributes of both, of neither)'}", ("", *names), rows
    )
    entries = set(chain.from_iterable(triangle))
    added = sorted(matrix.closed_entries(table, lattice.kind) - entries, key=_largest_first)
    yield Step("What closing under intersection adds", ("pair",), [(named(problem, pair),) for pair in added])
    yield _concepts(f"The concepts, with the {'top' if by_attributes else 'bottom'}", lattice, lattice)


def _ccla_steps(lattice: Lattice) -> Iterator[Step]:
    problem, table = lattice.problem, lattice.problem.table
    options = replace(problem.options, kind=problem.kind, min_support=problem.min_support)
    growing = IncrementalLattice(attributes=table.attributes, **asdict(options))
    before = {_intent(concept): _extent(concept) for concept in growing.lattice()}
    for name, cells in zip(table.objects, table.to_array().astype(float).tolist(), strict=True):
        row = {attribute: degree for attribute, degree in zip(table.attributes, cells, strict=True) if degree}
        growing.insert(name, row)
        grown = growing.lattice()
        after = {_intent(concept): _extent(concept) for concept in grown}
        changes = ["new" if key not in before else "updated" if before[key] != after[key] else "" for key in after]
        title = f"Object {name}, with {', '.join(row) or 'nothing'}{' after blanking' if options.ignore else ''}"
        step = _concepts(title, grown, grown)
        rows = [(*cells, change) for cells, change in zip(step.rows, changes, strict=True)] if any(changes) else []
        yield Step(title if rows else f"{title}, changes nothing", (*step.columns, "change"), rows)
        before = after


def _kl_steps(lattice: Lattice) -> Iterator[Step]:
    groups: list[list[str]] = [[] for _ in lattice.layer_sizes]
    for number in range(len(groups)):
        yield _concepts(f"Layer {number}", lattice, lattice.layer(number))
    for name, place in zip(lattice.context.objects, lattice.object_concepts.tolist(), strict=True):
        if place >= 0:
            groups[lattice.at(place).layer].append(name)
    rows = [(number, tuple(group)) for number, group in enumerate(groups) if group]
    yield Step("The objects, by the layer of their object concept", ("layer", "objects"), rows)


_METHOD_STEPS = {
    Method.MAX_CYCLE: _max_cycle_steps,
    Method.MATRIX: _matrix_steps,
    Method.CCLA: _ccla_steps,
    Method.KL: _kl_steps,
}


def _largest_first(bits: int) -> tuple[int, list[int]]:
    return -bits.bit_count(), list(members(bits))


def _concepts(title: str, lattice: Lattice, concepts: Iterable[Concept]) -> Step:
    rows = [(c.id, _extent(c), _intent(c), [parent.id for parent in c.parents]) for c in concepts]
    return Step(title, ("id", "extent", "intent", "parents"), rows)


def _extent(concept: Concept) -> Any:
    if concept.lattice.kind == Kind.ATTRIBUTE_THREE_WAY:
        return concept.extent, concept.negative_extent
    return concept.degrees if concept.lattice.kind == Kind.FUZZY else concept.extent


def _intent(concept: Concept) -> Any:
    three_way = concept.lattice.kind == Kind.OBJECT_THREE_WAY
    return (concept.intent, concept.negative_intent) if three_way else concept.intent


def _reduct_steps(problem: Problem) -> Iterator[Step]:
    table, found = problem.table, reducts_of(problem)
    roles = dict(zip(table.attributes, found.roles, strict=True))
    if is_by_column(problem):
        by_column = DecisionTable(table, decision_numbers(problem))
        roles = {column.name: found.roles[column.attributes[0]] for column in by_column.columns}
        yield from _rough_set_steps(by_column, found.decisions)
    elif found.decisions:
        yield _granular(table)
        yield from _fuzzy_decision_steps(FuzzyDecisionTable(table, decision_numbers(problem)))
    else:
        ordered = _with_negations(problem)
        yield _granular(ordered)
        below = granular_matrix(ordered)
        uppers = dict(enumerate(row.nonzero()[0].tolist() for row in below & ~below.T))
        yield _minima("Irreducible columns", ("attribute", "strictly above", "irreducible"), ordered, uppers, False)
    losses = significance(table, None, found.decisions, kind=problem.kind if table.is_crisp else None)
    rows = [(name, round(loss, _PLACES), roles[name]) for name, loss in losses.items()]
    yield Step(
        "Significance and role", ("column" if found.by_column else "attribute", "inner significance", "role"), rows
    )
    title = "The reducts" if found.complete else f"The first {len(found.sets):,} reducts"
    yield Step(title, ("reduct", "members"), list(enumerate(found.names, 1)))


def _with_negations(problem: Problem) -> Context:
    """The table whose columns a reduct must keep: for a three-way kind, with negated attributes or objects."""
    objects, attributes = problem.table.objects, problem.table.attributes
    if problem.kind == Kind.OBJECT_THREE_WAY:
        return Context(objects, tuple(signed(attributes, attributes)), problem.rows.sets)
    if problem.kind == Kind.ATTRIBUTE_THREE_WAY:
        return Context(tuple(signed(objects, objects)), attributes, problem.rows.sets)
    return problem.table


def _granular(table: Context) -> Step:
    names, below = table.attributes, granular_matrix(table).astype(int).tolist()
    rows = [(name, *row) for name, row in zip(names, below, strict=True)]
    return Step("The granular matrix: 1 where the row's attribute is nowhere above the column's", ("", *names), rows)


def _rough_set_steps(table: DecisionTable, decisions: Names) -> Iterator[Step]:
    context = table.context
    blocks: dict[int, list[int]] = {}
    for number, first in enumerate(table.alike.firsts.tolist()):
        blocks.setdefault(first, []).append(number)

    def classes(objects: list[int]) -> list[Names]:
        rows = ([context.attributes[m] for m in context.rows[number]] for number in objects)
        return list(dict.fromkeys(tuple(name for name in row if name in decisions) for row in rows))

    rows = [
        (tuple(context.objects[number] for number in block), classes(block), bool(table.positive[first]))
        for first, block in blocks.items()
    ]
    yield Step("The objects that agree on every condition", ("objects", "classes", "in the positive region"), rows)
    ones, others = np.nonzero(np.triu(table.classes[:, None] != table.classes))
    pairs = list(zip(table.differences_of(ones, others), ones.tolist(), others.tolist(), strict=True))
    witnesses = {difference: (context.objects[one], context.objects[other]) for difference, one, other in pairs[::-1]}
    least = [
        (tuple(table.columns[place].name for place in members(difference)), *witnesses[difference])
        for difference in minimal_sets(witnesses)
    ]
    yield Step("A reduct holds one of each of these sets", ("columns", "alone tell", "from"), least)


def _minima(title: str, heads: Names, table: Context, uppers: dict[int, list[int]], when_equal: bool) -> Step:
    """Each column beside the minimum of some others, and a verdict that is `when_equal` if the two are the same."""
    rows = []
    for m, others in uppers.items():
        column, least = table.shared_degrees([m]).tolist(), table.shared_degrees(others).tolist()
        above = tuple(table.attributes[other] for other in others)
        shown = [cells if not table.is_crisp else tuple(compress(table.objects, cells)) for cells in (column, least)]
        rows.append((table.attributes[m], shown[0], above, shown[1], (column == least) == when_equal))
    return Step(title, (heads[0], "column", heads[1], "their minimum", heads[2]), rows)


def _fuzzy_decision_steps(table: FuzzyDecisionTable) -> Iterator[Step]:
    context = table.context

    def named(attributes: int) -> Names:
        return tuple(context.attributes[m] for m in members(attributes))

    uppers = {decision: above.tolist() for decision, above in zip(table.decisions, table.uppers, strict=True)}
    yield _minima("Consistency", ("decision", "conditions above", "consistent"), context, uppers, True)
    yield Step("A reduct holds one of each of these sets", ("conditions",), [(named(d),) for d in table.least_demands])
    rows = []
    for action, attributes, chosen in table.greedy_moves():
        share = table.similarity(chosen)
        others = (m for m in range(table.width) if m not in table.decisions and not chosen >> m & 1)
        outer = {context.attributes[m]: round(table.similarity(chosen | 1 << m) - share, _PLACES) for m in others}
        rows.append((action, named(attributes), named(chosen), round(share, _PLACES), outer))
    yield Step("The greedy reduct", ("step", "attributes", "chosen", "similarity", "outer significance"), rows)

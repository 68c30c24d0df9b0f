"""The steps of each paper's method of building a lattice."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import chain
from typing import Any

from fcagraph.core.bitsets import members
from fcagraph.explanation.step import Step
from fcagraph.mining.methods import matrix
from fcagraph.mining.methods.incremental import IncrementalLattice
from fcagraph.mining.methods.max_cycle import WeakenedTopology
from fcagraph.mining.methods.table import BitTable, extent_names, intent_names
from fcagraph.model.lattice import Concept, Lattice
from fcagraph.model.options import Kind, Method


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


METHOD_STEPS = {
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

"""Results as the node and relationship tables of `schema.py`, in batches of a bounded size."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fcagraph.analysis.stability import deltas
from fcagraph.core.arrow import named, numbers, texts
from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets
from fcagraph.graph import schema
from fcagraph.graph.arrow import batch
from fcagraph.graph.captions import Captions
from fcagraph.graph.schema import Batch, Table
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem

if TYPE_CHECKING:
    from fcagraph.graph.mined import Graph

_ROWS = 1 << 18
_BYTES = 1 << 24


class Concepts(NamedTuple):
    """Some concepts, with all that is stored about each."""

    ids: Array
    layers: Array
    depths: Array
    supports: Array
    deltas: Array
    intents: Sets
    own: Sets
    """The columns that each introduces."""


def concept_batches(lattice: Lattice) -> Iterator[Batch]:
    own = lattice.column_concepts.transposed(len(lattice))
    concepts = Concepts(
        np.arange(len(lattice)), lattice.layers, lattice.depths, lattice.supports, deltas(lattice), lattice.intents, own
    )
    return concept_rows(lattice.problem, concepts)


def concept_rows(problem: Problem, concepts: Concepts) -> Iterator[Batch]:
    attributes = problem.context.attributes
    names, captions = texts(attributes * 2), Captions(attributes)
    for start, stop in batches(64 + concepts.intents.sizes * (names.nbytes // max(len(names), 1)), _BYTES):
        intents = concepts.intents.span(start, stop)
        sides = [named(intents, names), None]
        if problem.kind == Kind.OBJECT_THREE_WAY:
            negated = intents.members >= len(attributes)
            sides = [named(intents.where(side), names) for side in (~negated, negated)]
        ids, *measures = (column[start:stop] for column in concepts[:5])
        yield batch(
            schema.CONCEPT, ids, captions.of_concepts(intents, concepts.own.span(start, stop)), *measures, *sides
        )


def _concepts(graph: "Graph", table: Table) -> Iterator[Batch]:
    if graph.lattice is not None:
        yield from concept_batches(graph.lattice)


def _covers(graph: "Graph", table: Table) -> Iterator[Batch]:
    if graph.lattice is not None:
        for parents, children, _ in _pairs(graph.lattice.children):
            yield batch(table, children, parents)


def _tops(graph: "Graph", table: Table) -> Iterator[Batch]:
    tops = np.arange(sum(graph.outline.layer_sizes[:1]) if graph.outline else 0)
    return in_batches(table, 0 * tops, tops)


def _objects(graph: "Graph", table: Table) -> Iterator[Batch]:
    """An object whose concept is not kept has no layer."""
    names, outline = graph.table.objects, graph.outline
    for start in range(0, len(names), _ROWS):
        some, layers = names[start : start + _ROWS], None
        if outline:
            concepts = outline.object_concepts[start : start + _ROWS]
            layers = numbers(np.searchsorted(np.cumsum(outline.layer_sizes), concepts, "right"), valid=concepts >= 0)
        yield batch(table, np.arange(start, start + len(some)), texts(some), layers)


def _object_concepts(graph: "Graph", table: Table) -> Iterator[Batch]:
    if graph.outline:
        objects = np.flatnonzero(graph.outline.object_concepts >= 0)
        yield from in_batches(table, objects, graph.outline.object_concepts[objects])


def _attributes(graph: "Graph", table: Table) -> Iterator[Batch]:
    names, topology = graph.table.attributes, graph.topology
    yield batch(table, np.arange(len(names)), texts(names), topology.supports, topology.top, texts(graph.reducts.roles))


def _attribute_concepts(graph: "Graph", table: Table) -> Iterator[Batch]:
    if graph.outline:
        conditions = np.array(graph.table.attribute_numbers(graph.problem.context.attributes), np.int64)
        introduced = graph.outline.column_concepts.span(0, len(conditions))
        yield from in_batches(table, conditions[introduced.owners], introduced.members)


def _crosses(graph: "Graph", table: Table) -> Iterator[Batch]:
    degrees = graph.table.degrees
    for objects, attributes, cells in _pairs(graph.table.rows):
        yield batch(table, objects, attributes, np.ones(len(objects)) if degrees is None else degrees[cells])


def _edges(graph: "Graph", table: Table) -> Iterator[Batch]:
    topology = graph.topology
    chosen = topology.kinds == schema.EDGES.index(table)
    return in_batches(table, topology.sources[chosen], topology.targets[chosen], topology.weights[chosen])


def _reducts(graph: "Graph", table: Table) -> Iterator[Batch]:
    sizes = np.array([len(reduct) for reduct in graph.reducts.sets], np.int64)
    ids = np.arange(len(sizes)) + 1
    yield batch(table, ids, texts(f"reduct {id}" for id in ids), sizes)


def _reduct_members(graph: "Graph", table: Table) -> Iterator[Batch]:
    for reducts, attributes, _ in _pairs(Sets.of(graph.reducts.sets)):
        yield batch(table, reducts + 1, attributes)


def _reduct_ways_in(graph: "Graph", table: Table) -> Iterator[Batch]:
    ids = np.arange(len(graph.reducts.sets)) + 1
    return in_batches(table, 0 * ids, ids)


def _implications(graph: "Graph", table: Table) -> Iterator[Batch]:
    if basis := graph.implications:
        captions = Captions(basis.attributes)
        for start in range(0, len(basis), _ROWS):
            supports = basis.supports[start : start + _ROWS]
            sides = (side.span(start, start + _ROWS) for side in (basis.premises, basis.conclusions))
            yield batch(table, np.arange(start, start + len(supports)), captions.of_implications(*sides), supports)


def _implication_sides(graph: "Graph", table: Table) -> Iterator[Batch]:
    if basis := graph.implications:
        for ids, columns, _ in _pairs(basis.premises if table == schema.IF else basis.conclusions):
            negated, attributes = np.divmod(columns, len(basis.attributes))
            yield batch(table, ids, attributes, negated > 0)


def _pairs(sets: Sets) -> Iterator[tuple[Array, Array, slice]]:
    """The (owner, member) pairs in parts, each with its place in `sets.members`."""
    for start, stop in batches(sets.sizes, _ROWS):
        part = sets.span(start, stop)
        yield part.owners + start, part.members, slice(sets.offsets[start], sets.offsets[stop])


def in_batches(table: Table, *columns: Array) -> Iterator[Batch]:
    for start in range(0, len(columns[0]), _ROWS):
        yield batch(table, *(column[start : start + _ROWS] for column in columns))


BATCHES = {
    schema.OBJECT.name: _objects,
    schema.ATTRIBUTE.name: _attributes,
    schema.CONCEPT.name: _concepts,
    schema.REDUCT.name: _reducts,
    schema.IMPLICATION.name: _implications,
    schema.HAS.name: _crosses,
    schema.SUBCONCEPT_OF.name: _covers,
    schema.OBJECT_AT.name: _object_concepts,
    schema.ATTRIBUTE_AT.name: _attribute_concepts,
    **{table.name: _edges for table in schema.EDGES},
    schema.INCLUDES.name: _reduct_members,
    schema.IF.name: _implication_sides,
    schema.THEN.name: _implication_sides,
    schema.TOP.name: _tops,
    schema.HAS_REDUCT.name: _reduct_ways_in,
}

"""Results as the node and relationship tables of `schema.py`, in batches of a bounded size."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from fcagraph.analysis.stability import deltas
from fcagraph.core.arrow import Column, numbers, texts
from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets
from fcagraph.graph import schema
from fcagraph.graph.arrow import batch, optional_texts, text_lists
from fcagraph.graph.captions import Captions
from fcagraph.graph.digests import CONCEPT_KEYS, digests_of
from fcagraph.graph.schema import Batch, Table
from fcagraph.model.column_order import ColumnOrder
from fcagraph.model.lattice import Lattice
from fcagraph.model.negations import decoded, name_lists
from fcagraph.model.problem import Problem
from fcagraph.model.scales import Scale, attribute_origins, missing_by_object

if TYPE_CHECKING:
    from fcagraph.graph.mined import Graph

_ROWS = 1 << 18
_BYTES = 1 << 24


class Concepts(NamedTuple):
    """Some concepts, with all that is stored about each."""

    ids: Array
    layers: Array | None
    depths: Array | None
    supports: Array
    deltas: Array | None
    intents: Sets
    own: Sets
    """The columns that each introduces."""


def concept_batches(lattice: Lattice, ids: Array | None = None) -> Iterator[Batch]:
    own = lattice.column_concepts.transposed(len(lattice))
    measures = lattice.layers, lattice.depths, lattice.supports, deltas(lattice)
    return concept_rows(lattice.problem, Concepts(lattice.ids if ids is None else ids, *measures, lattice.intents, own))


def concept_rows(problem: Problem, concepts: Concepts) -> Iterator[Batch]:
    attributes = problem.context.attributes
    captions, digests = Captions(attributes, problem.context.rows), digests_of(concepts.intents, attributes)
    for start, stop in batches(
        64 + concepts.intents.sizes * (texts(attributes).nbytes // max(len(attributes), 1)), _BYTES
    ):
        intents = concepts.intents.span(start, stop)
        sides = name_lists(attributes, problem.kind, intent=intents)
        ids, *measures = (None if column is None else column[start:stop] for column in concepts[:5])
        names = with_ids(concepts.ids[start:stop], captions.of_concepts(intents, concepts.own.span(start, stop)))
        yield batch(
            schema.CONCEPT, ids, names, *measures, sides["intent"], sides.get("negative_intent"), digests[start:stop]
        )


def with_ids(ids: Array, captions: Column) -> Column:
    """A concept's caption starts with its id, which a write may change after the rest is made."""
    return pc.binary_join_element_wise(numbers(ids).cast("string"), captions, texts([": "])[0])


def without_ids(captions: Column) -> Column:
    return pc.utf8_slice_codeunits(pc.ascii_ltrim(captions, "0123456789"), len(": "))


def batches_of(graph: "Graph", table: Table) -> Iterator[Batch]:
    if table == CONCEPT_KEYS:
        return _concept_keys(graph)
    return (rows.select(list(table.columns)) for rows in _MAKERS[table.name](graph, schema.BY_NAME[table.name]))


def _concepts(graph: "Graph", table: Table) -> Iterator[Batch]:
    if graph.lattice is not None:
        yield from concept_batches(graph.lattice, np.arange(len(graph.lattice)))
    if loose := _loose_factors(graph):
        yield from concept_rows(graph.problem, loose)


def _concept_keys(graph: "Graph") -> Iterator[Batch]:
    attributes = graph.problem.context.attributes
    if (lattice := graph.lattice) is not None:
        yield batch(CONCEPT_KEYS, np.arange(len(lattice)), lattice.supports, digests_of(lattice.intents, attributes))
    if loose := _loose_factors(graph):
        yield batch(CONCEPT_KEYS, loose.ids, loose.supports, digests_of(loose.intents, attributes))


def _loose_factors(graph: "Graph") -> Concepts | None:
    """The factors that are not in the lattice. They have no layer, depth or delta, and no covers."""
    loose = np.flatnonzero(graph.factor_places >= (0 if graph.lattice is None else len(graph.lattice)))
    if graph.factors is None or not len(loose):
        return None
    supports, intents = graph.factors.supports[loose], graph.factors.intents.take(loose)
    return Concepts(graph.factor_places[loose], None, None, supports, None, intents, Sets.of([()] * len(loose)))


def _factors(graph: "Graph", table: Table) -> Iterator[Batch]:
    if graph.factors is not None:
        places = graph.factor_places
        yield from in_batches(table, 0 * places, places, np.arange(len(places)) + 1, graph.factors.covered)


def _needed_factors(graph: "Graph", table: Table) -> Iterator[Batch]:
    if graph.factors is not None:
        for objects, factors, _ in _pairs(graph.factors.needed):
            yield batch(table, objects, graph.factor_places[factors])


def _covers(graph: "Graph", table: Table) -> Iterator[Batch]:
    if graph.lattice is not None:
        for parents, children, _ in _pairs(graph.lattice.children):
            yield batch(table, children, parents)


def _tops(graph: "Graph", table: Table) -> Iterator[Batch]:
    tops = np.arange(sum(graph.outline.layer_sizes[:1]) if graph.outline else 0)
    return in_batches(table, 0 * tops, tops)


def _objects(graph: "Graph", table: Table) -> Iterator[Batch]:
    """An object whose concept is not kept has no layer."""
    names, outline, missing = graph.table.objects, graph.outline, missing_by_object(graph.table.scales)
    for start in range(0, len(names), _ROWS):
        some, layers = names[start : start + _ROWS], None
        if outline:
            concepts = outline.object_concepts[start : start + _ROWS]
            layers = numbers(np.searchsorted(np.cumsum(outline.layer_sizes), concepts, "right"), valid=concepts >= 0)
        places = np.arange(start, start + len(some))
        yield batch(table, places, texts(some), layers, places, text_lists([missing.get(name, ()) for name in some]))


def _object_concepts(graph: "Graph", table: Table) -> Iterator[Batch]:
    if graph.outline:
        objects = np.flatnonzero(graph.outline.object_concepts >= 0)
        yield from in_batches(table, objects, graph.outline.object_concepts[objects])


def _attributes(graph: "Graph", table: Table) -> Iterator[Batch]:
    context, places = graph.table, np.arange(len(graph.table.attributes))
    supports, roles = context.columns.sizes, texts(graph.reducts.roles)
    top = (supports > 0) & ((order := ColumnOrder.of(context)).above.sizes == 0)[order.classes]
    origins = origin_columns(context.attributes, context.scales)
    yield batch(table, places, texts(context.attributes), supports, top, roles, places, *origins)


def origin_columns(attributes: Sequence[str], scales: Iterable[Scale]) -> list[Any]:
    """For each attribute, the column and the value that it was scaled from, or nulls."""
    origins = attribute_origins(scales)
    pairs = [origins.get(name, (None, None)) for name in attributes]
    return [optional_texts([pair[side] for pair in pairs]) for side in (0, 1)]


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
    if graph.options.topology:
        topology = graph.topology
        chosen = topology.kinds == schema.EDGES.index(table)
        yield from in_batches(table, topology.sources[chosen], topology.targets[chosen], topology.weights[chosen])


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
            ids = np.arange(start, start + len(supports))
            yield batch(table, ids, with_ids(ids, captions.of_implications(*sides)), supports)


def _implication_sides(graph: "Graph", table: Table) -> Iterator[Batch]:
    if basis := graph.implications:
        for ids, columns, _ in _pairs(basis.premises if table == schema.IF else basis.conclusions):
            yield batch(table, ids, *decoded(columns, basis.attributes))


def _pairs(sets: Sets) -> Iterator[tuple[Array, Array, slice]]:
    """The (owner, member) pairs in parts, each with its place in `sets.members`."""
    for start, stop in batches(sets.sizes, _ROWS):
        part = sets.span(start, stop)
        yield part.owners + start, part.members, slice(sets.offsets[start], sets.offsets[stop])


def in_batches(table: Table, *columns: Array) -> Iterator[Batch]:
    for start in range(0, len(columns[0]), _ROWS):
        yield batch(table, *(column[start : start + _ROWS] for column in columns))


_MAKERS = {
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
    schema.COVERED_BY.name: _needed_factors,
    schema.TOP.name: _tops,
    schema.HAS_REDUCT.name: _reduct_ways_in,
    schema.HAS_FACTOR.name: _factors,
}

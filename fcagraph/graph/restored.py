"""The way back: from a stored graph's tables, of any format, to a `Context` and a `Graph`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from fcagraph.core.arrow import numbers, texts
from fcagraph.core.bits import Array
from fcagraph.core.errors import DamagedError
from fcagraph.core.keywords import option
from fcagraph.core.memory import require_memory
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.graph import schema, versions
from fcagraph.graph.arrow import values, whole
from fcagraph.graph.digests import CONCEPT_KEYS, digests_of
from fcagraph.graph.lookups import matches, places_of
from fcagraph.graph.mined import Graph
from fcagraph.graph.schema import Batch, Head, Source, Table
from fcagraph.mining.mine import solve
from fcagraph.mining.numbering import lectic_order
from fcagraph.model.context import Context
from fcagraph.model.formula import parse
from fcagraph.model.lattice import Lattice
from fcagraph.model.negations import with_negations
from fcagraph.model.options import Method, Options
from fcagraph.model.problem import Problem
from fcagraph.model.reading import Reading
from fcagraph.model.scales import Scale, with_missing

READ_CONCEPTS = 20_000
"""A larger lattice is mined again from the stored table, which gives the same one far sooner than reading it."""


class StoredTable(NamedTuple):
    """The table that was mined, with the id of each of its objects and attributes."""

    context: Context
    object_ids: Array
    attribute_ids: Array
    positions: Array
    """Those of the objects, which rise but may have gaps."""

    def ids(self, table: Table) -> Array:
        return self.object_ids if table == schema.OBJECT else self.attribute_ids


def given_options(head: Head) -> Options:
    return Options(**json.loads(head["options"]))


def remembered(head: Head) -> tuple[tuple[Scale, ...], Reading]:
    """The table's scales, and the options that it was read with."""
    reading = Reading(**json.loads(versions.completed(head)["reading"]))
    if head["format"] == 1:  # It read a missing cell as a no, on every kind.
        reading = replace(reading, missing="no")
    return tuple(json.loads(head["scales"])), reading


def stored_table(source: Source) -> StoredTable:
    objects, object_ids, positions = _names(source, schema.OBJECT)
    attributes, attribute_ids, _ = _names(source, schema.ATTRIBUTE)
    has = _counted(source, schema.HAS)
    owners, members = places_of(values(has["source"]), object_ids), places_of(values(has["target"]), attribute_ids)
    order = np.argsort(owners << 32 | members, kind="stable")
    rows = Sets(offsets_of(np.bincount(owners, minlength=len(objects))), members[order].astype(np.int32))
    scales, reading = remembered(source.head)
    if any("gaps" in scale for scale in scales):
        scales = with_missing(scales, dict(zip(objects, _missing_columns(source), strict=True)))
    context = Context(objects, attributes, rows, values(has["degree"])[order], scales, reading)
    return StoredTable(context, object_ids, attribute_ids, positions)


def under(table: Context, given: Options) -> Graph:
    """A table under a stored graph's options, not yet mined. What `--ignore` has removed may be missing from it."""
    ignored = {name for term in parse(given.ignore) for name in term} if given.ignore else set()
    return Graph.of(replace(table, attributes=table.attributes + tuple(sorted(ignored - set(table.attributes)))), given)


def mined_quickly(table: Context, head: Head) -> Graph:
    """A stored graph's own table, mined again."""
    graph = under(table, given_options(head))
    return Graph(graph.problem, _by_engine(graph.problem), graph.given) if graph.given.lattice else graph


def graph_of(source: Source, *, with_lattice: bool = True) -> Graph:
    """The graph, with its concepts' stored ids."""
    graph = under(stored_table(source).context, given_options(source.head))
    if not (graph.given.lattice and with_lattice):
        return graph
    lattice = with_stored_ids(source, _by_engine(graph.problem)) if source.head["concepts"] > READ_CONCEPTS else None
    return Graph(graph.problem, _read_lattice(source, graph.problem) if lattice is None else lattice, graph.given)


def with_stored_ids(source: Source, lattice: Lattice) -> Lattice | None:
    """Concepts that were mined again, with their ids. None if that cannot be told for each."""
    if versions.is_outdated(source.head):
        return lattice if len(lattice) == source.head["concepts"] else None
    keys = whole(source, CONCEPT_KEYS)
    found = matches(digests_of(lattice.intents, lattice.context.attributes), values(keys["digest"]))
    return _identified(lattice, values(keys["id"])[found]) if (found >= 0).all() else None


def require_size(head: Head, table: Table, size: int) -> None:
    """Refuse a stored table that has gained or lost rows since it was written."""
    if head.get("sizes") and size != (written := schema.sizes_of(head)[table.name]):
        raise DamagedError(
            f'"{head["name"]}" was stored with {written:,} of :{table.label}, and now has {size:,}. '
            f"Load it again with {option('replace', True)}."
        )


def intents_of(concepts: Batch, attributes: Sequence[str]) -> Sets:
    """The intents of a batch of concepts as sets of columns. A name that is no attribute's is left out."""
    names, sides = texts(attributes), []
    for side in (concepts["intent"], concepts["negative_intent"]):
        found = pc.index_in(side.flatten(), value_set=names)
        owners = values(pc.list_parent_indices(side).filter(found.is_valid()))
        sides.append(Sets.from_pairs(owners, values(found.drop_null()), len(concepts)))
    return with_negations(sides[0], sides[1], attributes)


def _by_engine(problem: Problem) -> Lattice:
    """Every method gives the same lattice, and the engine gives it soonest."""
    return replace(solve(replace(problem, options=replace(problem.options, method=Method.AUTO))), problem=problem)


def _read_lattice(source: Source, problem: Problem) -> Lattice:
    head, attributes = source.head, problem.context.attributes
    require_memory(300 * head["concepts"] + 48 * head["covers"], "Reading this lattice", "Use the stored queries.")
    concepts = _counted(source, schema.CONCEPT.only("id", "layer", "depth", "support", "intent", "negative_intent"))
    intents = Sets.joined([intents_of(rows, attributes) for rows in concepts.to_batches()])
    ids, supports, layers, depths = (values(concepts[name]) for name in ("id", "support", "layer", "depth"))
    order = lectic_order(intents, problem.ranks)
    order = order[np.argsort(layers[order], kind="stable")]
    order = order[layers[order] >= 0]  # The others are factors that the constraints leave out.
    covers = _counted(source, schema.SUBCONCEPT_OF)
    parents, children = (places_of(values(covers[end]), ids[order]) for end in ("target", "source"))
    supports, layers, depths = (column[order].astype(np.int32) for column in (supports, layers, depths))
    lattice = Lattice(
        problem, intents.take(order), supports, layers, depths, Sets.from_pairs(parents, children, len(order))
    )
    return _identified(lattice, ids[order])


def _identified(lattice: Lattice, ids: Array) -> Lattice:
    return lattice if np.array_equal(ids, np.arange(len(ids))) else replace(lattice, stored_ids=ids)


def _names(source: Source, table: Table) -> tuple[tuple[str, ...], Array, Array]:
    """The names, ids and positions, in the order of the table. Format 1 has its ids for positions."""
    key = "id" if source.head["format"] == 1 else "position"
    rows = _counted(source, table.only("id", "name", key))
    rows = rows.take(numbers(np.argsort(values(rows[key]), kind="stable")))
    return tuple(rows["name"].to_pylist()), values(rows["id"]), values(rows[key])


def _missing_columns(source: Source) -> list[list[str]]:
    """For each object, in the order of the table."""
    rows = whole(source, schema.OBJECT.only("id", "position", "missing")).sort_by("position")
    return [columns or [] for columns in rows["missing"].to_pylist()]


def _counted(source: Source, table: Table) -> Any:
    require_size(source.head, table, len(rows := whole(source, table)))
    return rows

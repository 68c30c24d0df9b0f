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
from fcagraph.graph.digests import CONCEPT_KEYS, digests_of, matches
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

READ_CONCEPTS = 20_000
"""A larger lattice is mined again from the stored table, which gives the same one far sooner than reading it."""


class StoredTable(NamedTuple):
    """The table that was mined, with the id of each of its objects and attributes."""

    context: Context
    object_ids: Array
    attribute_ids: Array


def given_options(head: Head) -> Options:
    return Options(**json.loads(head["options"]))


def stored_table(source: Source) -> StoredTable:
    head = versions.completed(source.head)
    (objects, object_ids), (attributes, attribute_ids) = _names(source, schema.OBJECT), _names(source, schema.ATTRIBUTE)
    has = _counted(source, schema.HAS)
    owners, members = (
        places_of(values(has["source"]), object_ids),
        places_of(values(has["target"]), attribute_ids),
    )
    order = np.argsort(owners << 32 | members, kind="stable")
    rows = Sets(offsets_of(np.bincount(owners, minlength=len(objects))), members[order].astype(np.int32))
    scales, reading = tuple(json.loads(head["scales"])), Reading(**json.loads(head["reading"]))
    if head["format"] == 1:  # It read a missing cell as a no, on every kind.
        reading = replace(reading, missing="no")
    context = Context(objects, attributes, rows, values(has["degree"])[order], scales, reading)
    return StoredTable(context, object_ids, attribute_ids)


def with_ignored(table: Context, options: Options) -> Context:
    """The table with an empty column for each that `--ignore` removed, so that the same options apply to it again."""
    ignored = {name for term in parse(options.ignore) for name in term} if options.ignore else set()
    return replace(table, attributes=table.attributes + tuple(sorted(ignored - set(table.attributes))))


def unmined(table: Context, head: Head) -> Graph:
    """A table under a stored graph's options. Every method gives the same lattice, so the quickest will be used."""
    given = given_options(head)
    graph = Graph.of(with_ignored(table, given), given)
    return Graph(replace(graph.problem, options=replace(graph.options, method=Method.AUTO)), None, given)


def graph_of(source: Source, *, with_lattice: bool = True) -> Graph:
    """The graph, with its concepts' stored ids."""
    given = given_options(source.head)
    graph = Graph.of(with_ignored(stored_table(source).context, given), given)
    if not (given.lattice and with_lattice):
        return graph
    lattice = _mined_again(source, graph.problem) if source.head["concepts"] > READ_CONCEPTS else None
    return Graph(graph.problem, _read_lattice(source, graph.problem) if lattice is None else lattice, given)


def intents_of(concepts: Batch, attributes: Sequence[str]) -> Sets:
    """The intents of a batch of concepts as sets of columns. A name that is no attribute's is left out."""
    names, sides = texts(attributes), []
    for side in (concepts["intent"], concepts["negative_intent"]):
        found = pc.index_in(side.flatten(), value_set=names)
        owners = values(pc.list_parent_indices(side).filter(found.is_valid()))
        sides.append(Sets.from_pairs(owners, values(found.drop_null()), len(concepts)))
    return with_negations(sides[0], sides[1], attributes)


def places_of(wanted: Array, ids: Array) -> Array:
    """Where each wanted id stands among some distinct ids."""
    if np.array_equal(ids, np.arange(len(ids))):
        return wanted
    order = np.argsort(ids)
    return order[np.searchsorted(ids[order], wanted).clip(max=len(ids) - 1)]


def _mined_again(source: Source, problem: Problem) -> Lattice | None:
    """None if a concept of the table is not among the stored ones."""
    lattice = replace(solve(replace(problem, options=replace(problem.options, method=Method.AUTO))), problem=problem)
    if versions.is_outdated(source.head):
        return lattice if len(lattice) == source.head["concepts"] else None
    keys = whole(source, CONCEPT_KEYS)
    found = matches(digests_of(lattice.intents, problem.context.attributes), values(keys["digest"]))
    return _with_ids(lattice, values(keys["id"])[found]) if (found >= 0).all() else None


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
    return _with_ids(lattice, ids[order])


def _with_ids(lattice: Lattice, ids: Array) -> Lattice:
    return lattice if np.array_equal(ids, np.arange(len(ids))) else replace(lattice, stored_ids=ids)


def _names(source: Source, table: Table) -> tuple[tuple[str, ...], Array]:
    """The names and the ids, in the order of the table. Format 1 has no positions, and its ids are in that order."""
    key = "id" if source.head["format"] == 1 else "position"
    rows = _counted(source, table.only("id", "name", key))
    rows = rows.take(numbers(np.argsort(values(rows[key]), kind="stable")))
    return tuple(rows["name"].to_pylist()), values(rows["id"])


def _counted(source: Source, table: Table) -> Any:
    rows, sizes = whole(source, table), source.head.get("sizes")
    if sizes and len(rows) != (written := json.loads(sizes)[table.name]):
        raise DamagedError(
            f'"{source.head["name"]}" was stored with {written:,} of :{table.label}, and now has {len(rows):,}. '
            f"Load it again with {option('replace', True)}."
        )
    return rows

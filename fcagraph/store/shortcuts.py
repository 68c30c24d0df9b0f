"""Quicker ways to the answers of some stored queries, on a large lattice.

Their own texts are right for any answer on either store, and pay for that by reading every intent. Each shortcut here
reads only those that it returns. Where it does not apply, or the answer turns out large, it gives None.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

from fcagraph.graph import schema, versions
from fcagraph.model.edge_kinds import EDGE_KINDS
from fcagraph.model.options import Kind
from fcagraph.store.embedded.reader import EmbeddedSnapshot
from fcagraph.store.lookups import (
    COLUMNS,
    Cells,
    by_ids,
    by_intent,
    concepts_where,
    generated,
    intent_of,
    is_small,
    layer_size,
    rows,
)
from fcagraph.store.protocol import Snapshot
from fcagraph.store.queries import Query, query

Found = Iterable[Cells] | None

LARGE = 10_000
"""Fewer concepts are read in a moment."""

_NUMBERS, _SIDES = COLUMNS[:-2], COLUMNS[-2:]
_OTHER_COLUMNS = {"top_concepts": (*_NUMBERS, "delta", "stability_min", "stability_max", *_SIDES)}
_EDGE_KINDS = {table.label: kind for table, kind in zip(schema.EDGES, EDGE_KINDS, strict=True)}
_EDGES = f"""MATCH (a:Attribute {{context: $context, build: $build}})-[e:`{"`|`".join(_EDGE_KINDS)}`]->(b:Attribute)
    WHERE a.id >= $start AND a.id < $stop RETURN a.name, b.name, type(e), e.weight ORDER BY a.id, b.id LIMIT $limit"""


def run_query(
    snapshot: Snapshot, stored: Query, parameters: Mapping[str, Any], most: int | None = None
) -> tuple[Sequence[str], Iterable[Cells]]:
    """The columns and the rows of a stored query, or the first `most` rows."""
    head, end = snapshot.head, "" if most is None else f"\nLIMIT {most}"
    has_shortcut = stored.name in _SHORTCUTS and head["concepts"] >= LARGE and not versions.is_outdated(head)
    if has_shortcut and (found := _SHORTCUTS[stored.name](snapshot, end, **parameters)) is not None:
        return _OTHER_COLUMNS.get(stored.name, COLUMNS), islice(found, most)
    columns, found = snapshot.run(stored.text + end, {**parameters, "context": head["name"]})
    return columns, islice(found, most)  # In a union, LIMIT holds for the last part only.


def first_edges(snapshot: Snapshot, limit: int) -> list[Cells]:
    """The first rows of the query `topology`, from ever longer runs of attributes, so that few edges are sorted."""
    edges: list[Cells] = []
    start, stop, limit = 0, 4, min(limit, snapshot.head["edges"])
    while len(edges) < limit and start < 2**31:  # Ids may have gaps, up to their limit.
        found = rows(snapshot, _EDGES, start=start, stop=stop, limit=limit - len(edges))
        edges += [[a, b, _EDGE_KINDS[type], weight] for a, b, type, weight in found]
        start, stop = stop, 8 * stop
    return edges


def _along_covers(upwards: bool, snapshot: Snapshot, end: str, id: int) -> Found:
    """Not from a factor that the constraints leave out, nor if a way may lead past the last layer."""
    (concept,), last = by_ids(snapshot, [id]), snapshot.head["max_layer"]
    # Each cover adds to the intent, so every ancestor's layer is below the size of this one.
    is_whole = last is None or (upwards and _intent_size(concept) <= last + 1)
    if concept[COLUMNS.index("layer")] is None or not is_whole:
        return None
    if isinstance(snapshot, EmbeddedSnapshot):  # It would follow every path, and without a bound read every intent.
        ((deepest,),) = rows(snapshot, "MATCH (c:Concept) RETURN max(c.depth)")
        covers, ends = f"[:SUBCONCEPT_OF* SHORTEST 1..{deepest + 1}]", ""
    else:  # Asked for distinct ends, it visits each node once. The list keeps a LIMIT from making it start at the ends.
        covers, ends = "[:SUBCONCEPT_OF*]", "WITH DISTINCT d WITH collect(d) AS ends UNWIND ends AS d"
    way = f"-{covers}->" if upwards else f"<-{covers}-"
    text = f"MATCH (c:Concept {{context: $context, build: $build, id: $id}}){way}(d:Concept) {ends}"
    return rows(snapshot, f"{text} RETURN {', '.join(f'd.{c}' for c in COLUMNS)} ORDER BY d.id{end}", id=id)


def _layer(snapshot: Snapshot, end: str, k: int) -> Found:
    may_be_few = bool(end) or is_small(snapshot, layer_size(snapshot.head, k))
    if not isinstance(snapshot, EmbeddedSnapshot) or not may_be_few:
        return None
    ids = [id for (id,) in concepts_where(snapshot, "c.layer = $k", f"RETURN c.id ORDER BY c.id{end}", k=k)]
    return by_ids(snapshot, ids) if is_small(snapshot, len(ids)) else None


def _generated(snapshot: Snapshot, end: str, attributes: list[str], without: list[str]) -> Found:
    """Neo4j has an index on the support, by which the query's own text finds it."""
    if isinstance(snapshot, EmbeddedSnapshot) and attributes:
        return generated(snapshot, set(attributes), set(without))
    return None


def _meet(snapshot: Snapshot, end: str, a: int, b: int) -> Found:
    (had, lacked), (also_had, also_lacked) = map(intent_of, by_ids(snapshot, [a, b]))
    return _generated(snapshot, end, list(had | also_had), list(lacked | also_lacked))


def _join(snapshot: Snapshot, end: str, a: int, b: int) -> Found:
    had, lacked = map(set.intersection, *map(intent_of, by_ids(snapshot, [a, b])))
    if isinstance(snapshot, EmbeddedSnapshot):
        return by_intent(snapshot, had, lacked)
    return rows(snapshot, query("generated_concept").text, attributes=list(had), without=list(lacked))


def _top(snapshot: Snapshot, end: str, by_support: bool, limit: int, min_size: int) -> Found:
    count = 2 * limit + 10  # Some of them will be too short.
    if not is_small(snapshot, count // 4):  # The query's own text reads the intents several times.
        return None
    found = []
    for row in by_ids(snapshot, _best_ids(snapshot, by_support, count), (*_NUMBERS, "delta", *_SIDES)):
        *numbers, delta = row[: -len(_SIDES)]
        if (size := _intent_size(row)) >= min_size:
            found.append([*numbers, delta, *_stability_bounds(snapshot.head, size, delta), *row[-len(_SIDES) :]])
    return found[:limit] if len(found) >= limit else None


def _best_ids(snapshot: Snapshot, by_support: bool, count: int) -> list[int]:
    """No delta is above its support, so the best are sought among ever less supported concepts."""
    score, tie = ("support", "delta") if by_support else ("delta", "support")
    supported = "c.support >= $least AND c.layer IS NOT NULL"
    ranked = f"RETURN c.id, c.{score} ORDER BY c.{score} DESC, c.{tie} DESC, c.id LIMIT $count"
    least, best = snapshot.head["objects"], list[Cells]()
    while least > (bound := best[-1][1] if len(best) == count else 0):
        least = max(bound, least // 4)
        best = list(concepts_where(snapshot, supported, ranked, least=least, count=count))
    return [id for id, _ in best]


def _stability_bounds(head: schema.Head, size: int, delta: int) -> Cells:
    """As in top_concepts.cypher, for an intent of this size."""
    columns_for_each = {Kind.CLASSIC: 1, Kind.OBJECT_THREE_WAY: 2}.get(head["kind"])
    if columns_for_each is None:
        return [None, None]
    outside, lost = columns_for_each * (head["attributes"] - len(head["decisions"])) - size, 0.5**delta
    return [max(0.0, 1 - outside * lost), 1 - lost if outside else 1.0]


def _intent_size(concept: Cells) -> int:
    return sum(map(len, intent_of(concept)))


_SHORTCUTS: dict[str, Callable[..., Found]] = {
    "ancestors": partial(_along_covers, True),
    "descendants": partial(_along_covers, False),
    "layer": _layer,
    "generated_concept": _generated,
    "meet": _meet,
    "join": _join,
    "top_concepts": _top,
}
"""Each takes a snapshot, the text that ends a query after the rows that are wanted, and the query's parameters."""

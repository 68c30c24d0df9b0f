"""Quicker ways to the answers of some stored queries, on a large lattice.

Their own texts are right for any answer on either store, and pay for that by reading every intent. Each shortcut here
reads only those that it returns. Where it does not apply, or the answer turns out large, it gives None.
"""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from fcagraph.graph import schema, versions
from fcagraph.graph.name_hashes import digest_of
from fcagraph.model.edge_kinds import EDGE_KINDS
from fcagraph.model.options import Kind
from fcagraph.store.embedded.reader import EmbeddedSnapshot
from fcagraph.store.protocol import Snapshot
from fcagraph.store.queries import Query, query

Cells = list[Any]

LARGE = 10_000
"""Fewer concepts are read in a moment."""
SMALL_SHARE = 0.005
"""The share of the concepts up to which an answer is small."""
_MOST_STEPS = 30

_COLUMNS = ["id", "layer", "depth", "support", "intent", "negative_intent"]
_RETURN = f"RETURN DISTINCT {', '.join(f'd.{column} AS {column}' for column in _COLUMNS)} ORDER BY id"
_CONCEPTS = "MATCH (c:Concept {context: $context, build: $build})"
_STEPS = {"ancestors": "-[{}]->(d:Concept)", "descendants": "<-[{}]-(d:Concept)"}
_SHARED_ATTRIBUTES = """MATCH (a:Attribute)<-[:HAS]-(o:Object) WHERE a.name IN $names
    WITH o, count(*) AS held WHERE held = $count
    MATCH (o)-[:HAS]->(b:Attribute) RETURN b.name, count(*)"""
_EDGE_KINDS = {table.label: kind for table, kind in zip(schema.EDGES, EDGE_KINDS, strict=True)}
_EDGES = f"""MATCH (a:Attribute {{context: $context, build: $build}})-[e:`{"`|`".join(_EDGE_KINDS)}`]->(b:Attribute)
    WHERE a.id >= $start AND a.id < $stop RETURN a.name, b.name, type(e), e.weight ORDER BY a.id, b.id LIMIT $limit"""


def run_query(
    snapshot: Snapshot, stored: Query, parameters: Mapping[str, Any], most: int | None = None
) -> tuple[list[str], Iterable[Cells]]:
    """The columns and the rows of a stored query, or the first `most` rows."""
    if (snapshot.head["concepts"] or 0) >= LARGE and (rows := _shortcut(snapshot, stored.name, parameters)) is not None:
        return _COLUMNS, islice(rows, most)
    text = stored.text if most is None else f"{stored.text}\nLIMIT {most}"
    columns, rows = snapshot.run(text, {**parameters, "context": snapshot.head["name"]})
    return columns, islice(rows, most)  # In a union, LIMIT holds for the last part only.


def first_edges(snapshot: Snapshot, limit: int) -> list[Cells]:
    """The first rows of the query `topology`, from ever longer runs of attributes, so that few edges are sorted."""
    edges: list[Cells] = []
    start, stop, limit = 0, 4, min(limit, snapshot.head["edges"])
    while len(edges) < limit and start < 2**31:
        rows = _rows(snapshot, _EDGES, start=start, stop=stop, limit=limit - len(edges))
        edges += [[a, b, _EDGE_KINDS[type], weight] for a, b, type, weight in rows]
        start, stop = stop, 8 * stop
    return edges


def _shortcut(snapshot: Snapshot, name: str, parameters: Mapping[str, Any]) -> Iterable[Cells] | None:
    is_embedded = isinstance(snapshot, EmbeddedSnapshot)
    if name in _STEPS and _covers_lead_everywhere(snapshot, id := parameters["id"]):
        if is_embedded:
            return _breadth_first(snapshot, id, _STEPS[name].format(":SUBCONCEPT_OF"))
        # Asked for distinct ends, Neo4j visits each node once. The embedded store would follow every path.
        paths = _STEPS[name].format(":SUBCONCEPT_OF*")
        return _rows(snapshot, f"{_CONCEPTS}{paths} WHERE c.id = $id WITH DISTINCT d {_RETURN}", id=id)
    # Neo4j has indexes for these two. The embedded store can only look an id up, or follow a relationship.
    if name == "layer" and is_embedded:
        return _layer(snapshot, parameters["k"])
    if name == "generated_concept" and is_embedded:
        return _generated(snapshot, parameters["attributes"])
    return None


def _covers_lead_everywhere(snapshot: Snapshot, id: int) -> bool:
    """Not if a way may lead past the last layer, nor from a factor that the constraints leave out."""
    if snapshot.head["max_layer"] is not None:
        return False
    return not snapshot.head["factors"] or _concept(snapshot, id)[_COLUMNS.index("layer")] is not None


def _breadth_first(snapshot: Snapshot, id: int, step: str) -> list[Cells] | None:
    # The bounds spare most concepts a search of the list.
    text = f"{_CONCEPTS}{step} WHERE c.id >= $least AND c.id <= $most AND c.id IN $ids {_RETURN}"
    found: dict[int, Cells] = {}
    ids = [id]
    for _ in range(_MOST_STEPS):
        rows = {row[0]: row for row in _rows(snapshot, text, least=min(ids), most=max(ids), ids=ids)}
        ids, found = list(rows.keys() - found), found | rows
        if not ids:
            return [found[id] for id in sorted(found)]
        if not _is_small(snapshot, len(found)):
            break
    return None


def _layer(snapshot: Snapshot, k: int) -> Iterable[Cells] | None:
    """Each concept of a layer has a parent in the one above."""
    if not _is_small(snapshot, sum(snapshot.head["layers"][k : k + 1])):
        return None
    if k == 0:
        return _looked_up(snapshot, "c.layer = 0")
    text = f"{_CONCEPTS}<-[:SUBCONCEPT_OF]-(d:Concept) WHERE c.layer = $above AND d.layer = $k {_RETURN}"
    return _rows(snapshot, text, above=k - 1, k=k)


def _generated(snapshot: Snapshot, attributes: list[str]) -> list[Cells] | None:
    """The table gives the intent, and its digest the concept."""
    head = snapshot.head
    if head["kind"] != Kind.CLASSIC or versions.is_outdated(head) or not attributes:
        return None
    if not (counts := dict(_rows(snapshot, _SHARED_ATTRIBUTES, names=attributes, count=len(attributes)))):
        return None
    intent = {name for name, count in counts.items() if count == counts[attributes[0]]} - set(head["decisions"])
    found = _looked_up(snapshot, "c.digest = $digest AND c.layer >= 0", digest=digest_of(intent))
    return [row for row in found if set(row[_COLUMNS.index("intent")]) == intent and intent.issuperset(attributes)]


def _looked_up(snapshot: Snapshot, condition: str, **parameters: Any) -> list[Cells]:
    """The few concepts that meet a condition on their numbers."""
    ids = _rows(snapshot, f"{_CONCEPTS} WHERE {condition} RETURN c.id", **parameters)
    return [_concept(snapshot, id) for (id,) in sorted(ids)]


def _concept(snapshot: Snapshot, id: int) -> Cells:
    (row,) = _rows(snapshot, query("concept").text, id=id)
    return row


def _is_small(snapshot: Snapshot, count: int) -> bool:
    return count <= SMALL_SHARE * snapshot.head["concepts"]


def _rows(snapshot: Snapshot, text: str, **parameters: Any) -> Iterable[Cells]:
    return snapshot.run(text, parameters | {"context": snapshot.head["name"], "build": snapshot.head["build"]})[1]

"""Finding a few stored concepts without reading the others' intents.

Neo4j has indexes. The embedded store looks up only an id that is written out, and else reads every value of each
property that a query names, which is quick for numbers alone. So ids are found by numbers, and then looked up.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from fcagraph.analysis.requirements import has_plain_extents
from fcagraph.graph.name_hashes import digest_of
from fcagraph.graph.schema import Head
from fcagraph.model.options import Kind
from fcagraph.store.embedded.reader import EmbeddedSnapshot
from fcagraph.store.protocol import Snapshot

Cells = list[Any]

COLUMNS = ("id", "layer", "depth", "support", "intent", "negative_intent")
SMALL_SHARE = 0.0005
"""The share of the concepts up to which looking each up is quicker than reading all."""

_AT_ONCE = 100
_FITTING = """MATCH (a:Attribute)<-[h:HAS]-(o:Object) WHERE a.name IN $named
    WITH o, count(*) AS held, sum(CASE WHEN a.name IN $had THEN 1 ELSE 0 END) AS wanted, min(h.degree) AS least
    WHERE held = $count AND wanted = $count OR $two_sided"""
_SHARED = f"""{_FITTING} MATCH (o)-[g:HAS]->(b:Attribute) WHERE g.degree >= least
    RETURN b.name, b.support, count(*), count(CASE WHEN held = $count THEN 1 END)"""


def rows(snapshot: Snapshot, text: str, **parameters: Any) -> Iterable[Cells]:
    return snapshot.run(text, parameters | {"context": snapshot.head["name"], "build": snapshot.head["build"]})[1]


def concepts_where(snapshot: Snapshot, condition: str, rest: str, **parameters: Any) -> Iterable[Cells]:
    """The rows of a query about the concepts `c`. An embedded file holds one build, so its texts need not be read."""
    own = "" if isinstance(snapshot, EmbeddedSnapshot) else " {context: $context, build: $build}"
    return rows(snapshot, f"MATCH (c:Concept{own}) WHERE {condition} {rest}", **parameters)


def is_small(snapshot: Snapshot, count: int) -> bool:
    return count <= SMALL_SHARE * snapshot.head["concepts"]


def layer_size(head: Head, k: int) -> int:
    return head["layers"][k] if k < len(head["layers"]) else 0


def by_ids(snapshot: Snapshot, ids: Sequence[int], columns: Sequence[str] = COLUMNS) -> list[Cells]:
    """These concepts, in this order. The first column is the id."""
    returned, found = f"RETURN {', '.join(f'c.{column}' for column in columns)}", list[Cells]()
    if isinstance(snapshot, EmbeddedSnapshot) and is_small(snapshot, len(ids)):
        for start in range(0, len(ids), _AT_ONCE):
            each = (f"MATCH (c:Concept {{id: {id:d}}}) {returned}" for id in ids[start : start + _AT_ONCE])
            found += rows(snapshot, " UNION ALL ".join(each))
    elif ids:
        found += concepts_where(snapshot, "c.id IN $ids", returned, ids=list(ids))
    return list(map({row[0]: row for row in found}.__getitem__, ids))


def by_intent(snapshot: EmbeddedSnapshot, had: set[str], lacked: set[str]) -> list[Cells]:
    ids = concepts_where(snapshot, "c.digest = $digest AND c.layer >= 0", "RETURN c.id", digest=digest_of(had, lacked))
    return [row for row in by_ids(snapshot, [id for (id,) in ids]) if intent_of(row) == (had, lacked)]


def intent_of(concept: Cells) -> tuple[set[str], set[str]]:
    """The attributes of a row of `COLUMNS`, and its negations."""
    return set(concept[-2]), set(concept[-1] or ())


def generated(snapshot: EmbeddedSnapshot, had: set[str], lacked: set[str]) -> list[Cells]:
    """The concept that some attributes, at least one, generate with some negations; if it is stored."""
    kind, count = snapshot.head["kind"], -1 if had & lacked else len(had)  # No object both has and lacks one.
    given = {"named": [*had, *lacked], "had": [*had], "count": count, "two_sided": kind == Kind.ATTRIBUTE_THREE_WAY}
    ids = None
    if has_plain_extents(kind):  # Where its objects' rows are most work to read, few concepts have its support.
        ((support,),) = rows(snapshot, f"{_FITTING} RETURN count(*)", **given)
        ids = [id for (id,) in concepts_where(snapshot, "c.support = $n AND c.layer >= 0", "RETURN c.id", n=support)]
    if ids and is_small(snapshot, len(ids)):
        found = by_ids(snapshot, ids)
    else:
        found = by_intent(snapshot, *_closure(snapshot, given))
    return [row for row in found if all(map(set.issubset, (had, lacked), intent_of(row)))]


def _closure(snapshot: EmbeddedSnapshot, given: dict[str, Any]) -> tuple[set[str], set[str]]:
    """If the kind is `two_sided`, no object that lacks all the given attributes may have any of the intent."""
    kind, decisions, two_sided = snapshot.head["kind"], set(snapshot.head["decisions"]), given["two_sided"]
    counts = {name: (fitting, holders - seen) for name, holders, seen, fitting in rows(snapshot, _SHARED, **given)}
    support = max((fitting for fitting, _ in counts.values()), default=0)
    if kind == Kind.OBJECT_THREE_WAY or not support:
        every = rows(snapshot, "MATCH (a:Attribute) RETURN a.name, a.support")
        counts = {name: (0, holders) for name, holders in every} | counts
    shared = {name for name, (fitting, others) in counts.items() if fitting == support and not (two_sided and others)}
    absent = {name for name, (fitting, _) in counts.items() if not fitting and kind == Kind.OBJECT_THREE_WAY}
    return shared - decisions, absent - decisions

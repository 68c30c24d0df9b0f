"""What users have put on our nodes and relationships: finding it, sparing it, and moving it to a new build."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from fcagraph.core.errors import LossError
from fcagraph.core.keywords import option
from fcagraph.core.notes import progress
from fcagraph.graph import schema, versions
from fcagraph.graph.schema import Head, Table
from fcagraph.store.neo4j.clearing import nodes_of
from fcagraph.store.neo4j.links import LINK, LINK_MARK, LINKED

Run = Callable[..., list[list[Any]]]
"""Runs a statement with keyword parameters, and gives its rows."""
End = tuple[str, int] | None
"""The label and id of a node of the build, or None for any other node."""

_LABELS = (schema.CONTEXT, *schema.NODES)
_BATCH = 10_000
_NAMED = 8


class OnNode(NamedTuple):
    node: tuple[str, int]
    labels: list[str]
    keys: list[str]

    @property
    def names(self) -> list[str]:
        return [f"the label :{label}" for label in self.labels] + [f"the property {key}" for key in self.keys]

    @property
    def ends(self) -> list[End]:
        return [self.node]


class OnRelationship(NamedTuple):
    """A relationship of the user's or, if it `is_ours`, their properties on one of ours."""

    element: str
    type: str
    start: End
    end: End
    is_ours: bool
    keys: list[str]

    @property
    def names(self) -> list[str]:
        return (
            [f"the property {key} of :{self.type}" for key in self.keys]
            if self.is_ours
            else [f"the relationship :{self.type}"]
        )

    @property
    def ends(self) -> list[End]:
        return [self.start, self.end]


Annotation = OnNode | OnRelationship


def annotations(run: Run, head: Head, among: Mapping[str, list[int]] | None = None) -> list[Annotation]:
    """Those of a whole build, or of the nodes with some ids for each label."""
    progress("Looking for labels, properties and relationships of your own")
    found: list[Annotation] = []
    seen = set()
    for table in _LABELS:
        if among is not None and not among.get(table.label):
            continue
        match = nodes_of(table) + ("" if among is None else " AND n.id IN $ids")
        given = {"context": head["context"], "build": head["build"], "start": 0, "ids": among and among[table.label]}
        ours = [*(versions.as_stored(table, head) or table).properties, *schema.STAMP]
        for id, labels, keys in run(f"{match} {_ON_NODES}", **given, ours=ours, label=table.label):
            found.append(OnNode((table.label, id), labels, keys))
        for outgoing in (True, False):
            for element, type, other, is_ours, keys in run(f"{match} {_on_relationships(table, outgoing)}", **given):
                ends: list[End] = [(table.label, other[0]), None if other[1] is None else (other[1], other[2])]
                start, end = ends if outgoing else reversed(ends)
                if element not in seen:
                    seen.add(element)
                    found.append(OnRelationship(element, type, start, end, is_ours, keys))
    return found


def surplus(run: Run, head: Head) -> list[str]:
    """Relationships between our nodes that look like ours, and that were not there when the graph was written."""
    sizes, names = json.loads(head["sizes"]), []
    for table in (*schema.RELATIONSHIPS, *schema.WAYS_IN):
        match = nodes_of(next(nodes for nodes in _LABELS if nodes.label == table.ends[0]))
        given = {"context": head["context"], "build": head["build"], "start": 0}
        # Degrees are quick to add up. Only if there are too many need the other ends be looked at.
        for pattern in ("()", f"(:{table.ends[1]} {{build: $build}})"):
            ((count,),) = run(f"{match} RETURN sum(COUNT {{ (n)-[:{table.label}]->{pattern} }})", **given)
            if count <= sizes.get(table.name, 0):
                break
        else:
            names.append(f"the relationship :{table.label}")
    return names


def parted(
    found: Iterable[Annotation], doomed: Mapping[str, Collection[int] | None]
) -> tuple[list[Annotation], list[str]]:
    """The annotations that can stay, and the names of those that go with a doomed node. None dooms a whole label."""

    def is_doomed(end: End) -> bool:
        return end is not None and ((ids := doomed.get(end[0], ())) is None or end[1] in ids)

    kept, lost = list[Annotation](), list[str]()
    for annotation in found:
        if doomed_ends := [end for end in annotation.ends if end and is_doomed(end)]:
            lost += [f"{name} (at {doomed_ends[0][0]} {doomed_ends[0][1]})" for name in annotation.names]
        else:
            kept.append(annotation)
    return kept, lost


def overwritten(found: Iterable[Annotation]) -> list[str]:
    """Users' properties on a graph of an earlier format, whose names today's format has taken."""
    taken = {table.label: table.properties for table in _LABELS}
    on_nodes = [annotation for annotation in found if isinstance(annotation, OnNode)]
    return [
        f"the property {key} (at {n.node[0]} {n.node[1]})"
        for n in on_nodes
        for key in n.keys
        if key in taken[n.node[0]]
    ]


def require_no_loss(name: str, lost: Iterable[str]) -> None:
    """Each sort of loss is named once, with its first place."""
    sorts: dict[str, str] = {}
    for text in lost:
        sorts.setdefault(text.rpartition(" (at ")[0] or text, text)
    if sorts:
        more = f", and {len(sorts) - _NAMED:,} more" if len(sorts) > _NAMED else ""
        first = ", ".join(list(sorts.values())[:_NAMED])
        raise LossError(
            f'This would destroy what fcagraph did not put on "{name}": {first}{more}. '
            f"Move it elsewhere, or add {option('force', True)} to let it go."
        )


def carrying(kept: Iterable[Annotation], *, move: bool) -> Iterator[tuple[str, list[Any]]]:
    """Statements, each with its `$rows`, that put annotations of the build `$old` on their twins in `$build`.

    To `move` them takes them off the old nodes first, which a user's uniqueness constraint needs.
    """
    groups: dict[str, list[Any]] = defaultdict(list)
    ours = {table.label: table.properties for table in _LABELS}
    for annotation in kept:
        if isinstance(annotation, OnRelationship):
            labels = [end[0] if end and end[0] != schema.CONTEXT.label else None for end in annotation.ends]
            if any(labels):
                groups[_carry_relationship(labels, annotation, move)].append([annotation.element, annotation.keys])
        elif (label := annotation.node[0]) != schema.CONTEXT.label:
            keys = [key for key in annotation.keys if key not in ours[label]]
            groups[_carry_node(label, move)].append([annotation.node[1], annotation.labels, keys])
    for text, rows in groups.items():
        for start in range(0, len(rows), _BATCH):
            yield text, rows[start : start + _BATCH]


def without_twins(run: Run, kept: Iterable[Annotation], stamp: Mapping[str, str]) -> list[str]:
    """The names of users' properties on those of our relationships that the new build lacks."""
    groups: dict[str, list[OnRelationship]] = defaultdict(list)
    for annotation in kept:
        if isinstance(annotation, OnRelationship) and annotation.is_ours:
            labels = [end[0] if end and end[0] != schema.CONTEXT.label else None for end in annotation.ends]
            text = f"{_twins(labels)} WITH row, c, d WHERE NOT EXISTS {{ (c)-[:{annotation.type}]->(d) }} RETURN row[0]"
            groups[text].append(annotation)
    lost = []
    for text, group in groups.items():
        lacking = {element for (element,) in run(text, **stamp, rows=[[one.element] for one in group])}
        lost += [name for one in group if one.element in lacking for name in one.names]
    return lost


_ON_NODES = """AND (size(labels(n)) > 1 OR any(key IN keys(n) WHERE NOT key IN $ours))
    RETURN n.id, [label IN labels(n) WHERE label <> $label], [key IN keys(n) WHERE NOT key IN $ours]"""


def _on_relationships(table: Table, outgoing: bool) -> str:
    """A relationship is ours if its type, its direction and the node at its other end are as the schema has them."""
    near, far = (0, 1) if outgoing else (1, 0)
    own = [t for t in (*schema.RELATIONSHIPS, *schema.WAYS_IN) if t.ends[near] == table.label]
    tests = [f"(r:{t.label} AND m:{t.ends[far]} AND m.build = $build)" for t in own]
    keys = {t.label: list(t.properties) for t in own}
    if outgoing and table in LINKED:
        tests.append(f"(r:{LINK} AND r.{LINK_MARK} = '{schema.TOOL}')")
        keys[LINK] = [LINK_MARK]
    cases = "".join(f"WHEN '{type}' THEN {json.dumps(names)} " for type, names in keys.items() if names)
    our_keys = f"CASE type(r) {cases}ELSE [] END" if cases else "[]"
    labels = json.dumps([nodes.label for nodes in _LABELS])
    return f"""MATCH (n){"-[r]->" if outgoing else "<-[r]-"}(m)
        WITH n, r, m, coalesce({" OR ".join(tests) or "false"}, false) AS ours
        WHERE NOT ours OR any(key IN keys(r) WHERE NOT key IN {our_keys})
        RETURN elementId(r), type(r),
            [n.id, CASE WHEN m.build = $build THEN [label IN labels(m) WHERE label IN {labels}][0] END, m.id],
            ours, [key IN keys(r) WHERE NOT key IN {our_keys}]"""


def _twin(name: str, label: str, id: str, build: str = "$build") -> str:
    return f"""MATCH ({name}:{label} {{context: $context, id: {id}}}) USING INDEX {name}:{label}(context, id)
        WHERE {name}.build = {build}"""


def _twins(labels: list[str | None]) -> str:
    """Finds the relationship `r` of each row, and the ends `c` and `d` that it has in the new build."""
    ends = [
        _twin(new, label, f"{old}.id") if label else f"WITH *, {old} AS {new}"
        for old, new, label in zip("ab", "cd", labels, strict=True)
    ]
    return f"UNWIND $rows AS row MATCH (a)-[r]->(b) WHERE elementId(r) = row[0] WITH * {' WITH * '.join(ends)}"


def _carry_node(label: str, move: bool) -> str:
    return f"""UNWIND $rows AS row {_twin("a", label, "row[0]", "$old")} WITH * {_twin("c", label, "row[0]")}
        WITH a, c, row[1] AS labels, row[2] AS keys, properties(a) AS values
        {"REMOVE a:$(labels) FOREACH (key IN keys | REMOVE a[key])" if move else ""}
        SET c:$(labels) FOREACH (key IN keys | SET c[key] = values[key])"""


def _carry_relationship(labels: list[str | None], annotation: OnRelationship, move: bool) -> str:
    if annotation.is_ours:
        return f"{_twins(labels)} MATCH (c)-[s:{annotation.type}]->(d) FOREACH (key IN row[1] | SET s[key] = r[key])"
    return f"""{_twins(labels)} WITH r, c, d, type(r) AS type, properties(r) AS values {"DELETE r" if move else ""}
        CREATE (c)-[s:$(type)]->(d) SET s = values"""

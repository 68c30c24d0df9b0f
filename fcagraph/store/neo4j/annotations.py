"""What users have put on our nodes and relationships: their *annotations*."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from fcagraph.core.notes import progress
from fcagraph.graph import schema, versions
from fcagraph.graph.schema import Head, Table, sizes_of
from fcagraph.store.neo4j import format_1_names
from fcagraph.store.neo4j.clearing import nodes_of
from fcagraph.store.neo4j.links import LINK, LINK_MARK, LINKED

Run = Callable[..., list[list[Any]]]
"""Runs a statement with keyword parameters, and gives its rows."""
End = tuple[str, int] | None
"""The label and id of a node of the build, or None for any other node."""

NODE_TABLES = (schema.CONTEXT, *schema.NODES)
TEMPTING = {schema.CONCEPT.label: ("name",), schema.ATTRIBUTE.label: ("column", "value")}
"""Properties of ours that people set for ends of their own: a caption, and two that most attributes lack."""
_IS_USERS = {
    schema.CONCEPT.label: "NOT coalesce(n.name STARTS WITH toString(n.id), false)",
    schema.ATTRIBUTE.label: "NOT coalesce(n.column IN $columns, false)",
}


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
    seen, columns = set(), [scale["column"] for scale in json.loads(head["scales"])]
    for table in NODE_TABLES:
        if among is not None and not among.get(table.label):
            continue
        match = nodes_of(table) + ("" if among is None else " AND n.id IN $ids")
        given = {"context": head["context"], "build": head["build"], "start": 0, "ids": among and among[table.label]}
        ours = [*(versions.as_stored(table, head) or table).properties, *schema.STAMP]
        text = f"{match} {_on_nodes(table, head)}"
        if table == schema.CONCEPT and versions.is_outdated(head):
            given |= format_1_names.name_parameters(run, head)
        for id, labels, keys in run(text, **given, ours=ours, label=table.label, columns=columns):
            found.append(OnNode((table.label, id), labels, keys))
        for outgoing in (True, False):
            for element, type, id, label, other, is_ours, keys in run(
                f"{match} {_on_relationships(table, outgoing)}", **given
            ):
                ends: list[End] = [(table.label, id), None if label is None else (label, other)]
                start, end = ends if outgoing else reversed(ends)
                if element not in seen:
                    seen.add(element)
                    found.append(OnRelationship(element, type, start, end, is_ours, keys))
    return found


def surplus(run: Run, head: Head) -> list[str]:
    """The types of which there are more relationships between our nodes than were written."""
    sizes, names = sizes_of(head), []
    for table in (*schema.RELATIONSHIPS, *schema.WAYS_IN):
        match = nodes_of(schema.BY_NAME[table.ends[0]])
        given = {"context": head["context"], "build": head["build"], "start": 0}
        # Degrees are quick to add up. Only if there are too many need the other ends be looked at.
        for pattern in ("()", f"(:{table.ends[1]} {{build: $build}})"):
            ((count,),) = run(f"{match} RETURN sum(COUNT {{ (n)-[:{table.label}]->{pattern} }})", **given)
            if count <= sizes.get(table.name, 0):
                break
        else:
            names.append(table.label)
    return names


def _on_nodes(table: Table, head: Head) -> str:
    is_users = "NOT key IN $ours"
    if table.label in TEMPTING and not versions.is_outdated(head):
        is_users += f" OR (key IN {list(TEMPTING[table.label])} AND {_IS_USERS[table.label]})"
    elif table == schema.CONCEPT:
        is_users += f" OR (key = 'name' AND n.name <> {format_1_names.NAME})"
    return f"""AND (size(labels(n)) > 1 OR any(key IN keys(n) WHERE {is_users}))
        RETURN n.id, [label IN labels(n) WHERE label <> $label], [key IN keys(n) WHERE {is_users}]"""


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
    labels = json.dumps([nodes.label for nodes in NODE_TABLES])
    return f"""MATCH (n){"-[r]->" if outgoing else "<-[r]-"}(m)
        WITH n, r, m, coalesce({" OR ".join(tests) or "false"}, false) AS ours
        WHERE NOT ours OR any(key IN keys(r) WHERE NOT key IN {our_keys})
        RETURN elementId(r), type(r),
            n.id, CASE WHEN m.build = $build THEN [label IN labels(m) WHERE label IN {labels}][0] END, m.id,
            ours, [key IN keys(r) WHERE NOT key IN {our_keys}]"""

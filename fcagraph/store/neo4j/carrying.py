"""Putting users' annotations of an old build on the same nodes and relationships of a new one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fcagraph.graph import schema
from fcagraph.store.neo4j.annotations import NODE_TABLES, Annotation, OnRelationship, Run

_BATCH = 10_000


def carrying(kept: Iterable[Annotation], *, move: bool) -> Iterator[tuple[str, list[Any]]]:
    """Statements, each with its `$rows`, that put annotations of the build `$old` on their twins in `$build`.

    To `move` them takes them off the old nodes first, which a user's uniqueness constraint needs.
    """
    groups: dict[str, list[Any]] = defaultdict(list)
    ours = {table.label: table.properties for table in NODE_TABLES}
    for annotation in kept:
        if not any(_rebuilt_labels(annotation)):
            continue
        if isinstance(annotation, OnRelationship):
            groups[_carry_relationship(annotation, move)].append([annotation.element, annotation.keys])
        else:
            label, id = annotation.node
            keys = [key for key in annotation.keys if key not in ours[label]]
            groups[_carry_node(label, move)].append([id, annotation.labels, keys])
    for text, rows in groups.items():
        for start in range(0, len(rows), _BATCH):
            yield text, rows[start : start + _BATCH]


def without_twins(run: Run, kept: Iterable[Annotation], stamp: Mapping[str, str]) -> list[Annotation]:
    """Users' properties on those of our relationships that the new build lacks."""
    groups: dict[str, list[OnRelationship]] = defaultdict(list)
    for one in kept:
        if isinstance(one, OnRelationship) and one.is_ours:
            groups[f"{_twins(one)} WITH * WHERE NOT EXISTS {{ (c)-[:{one.type}]->(d) }} RETURN row[0]"].append(one)
    lost: list[Annotation] = []
    for text, group in groups.items():
        lacking = {element for (element,) in run(text, **stamp, rows=[[one.element] for one in group])}
        lost += [one for one in group if one.element in lacking]
    return lost


def _rebuilt_labels(annotation: Annotation) -> list[str | None]:
    """For each end, its label if a new build has another node for it. The `:Context` node and users' nodes stay."""
    return [end[0] if end and end[0] != schema.CONTEXT.label else None for end in annotation.ends]


def _twin(name: str, label: str, id: str, build: str = "$build") -> str:
    return f"""WITH *, {id} AS {name}_id CALL ({name}_id) {{
        MATCH ({name}:{label} {{context: $context, id: {name}_id}}) USING INDEX {name}:{label}(context, id)
        WHERE {name}.build = {build} RETURN {name} }}"""


def _twins(annotation: OnRelationship) -> str:
    """Finds the relationship `r` of each row, and the ends `c` and `d` that it has in the new build."""
    ends = [
        _twin(new, label, f"{old}.id") if label else f"WITH *, {old} AS {new}"
        for old, new, label in zip("ab", "cd", _rebuilt_labels(annotation), strict=True)
    ]
    return f"UNWIND $rows AS row MATCH (a)-[r]->(b) WHERE elementId(r) = row[0] {' '.join(ends)}"


def _carry_node(label: str, move: bool) -> str:
    return f"""UNWIND $rows AS row {_twin("a", label, "row[0]", "$old")} {_twin("c", label, "row[0]")}
        WITH a, c, row[1] AS labels, row[2] AS keys, properties(a) AS values
        {"REMOVE a:$(labels) FOREACH (key IN keys | REMOVE a[key])" if move else ""}
        SET c:$(labels) FOREACH (key IN keys | SET c[key] = values[key])"""


def _carry_relationship(annotation: OnRelationship, move: bool) -> str:
    twins = _twins(annotation)
    if annotation.is_ours:
        return f"{twins} MATCH (c)-[s:{annotation.type}]->(d) FOREACH (key IN row[1] | SET s[key] = r[key])"
    return f"""{twins} WITH r, c, d, type(r) AS type, properties(r) AS values {"DELETE r" if move else ""}
        CREATE (c)-[s:$(type)]->(d) SET s = values"""

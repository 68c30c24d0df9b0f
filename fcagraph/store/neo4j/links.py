"""`STANDS_FOR`: from an object or attribute to the user's own node that it was read from."""

from collections.abc import Iterable, Iterator
from typing import Any

from fcagraph.graph import schema
from fcagraph.graph.schema import Head
from fcagraph.store.neo4j.clearing import nodes_of
from fcagraph.store.neo4j.server import Server

LINK = "STANDS_FOR"
LINK_MARK = "tool"
"""The property that tells our links from any that a user makes."""
LINKED = (schema.OBJECT, schema.ATTRIBUTE)

Link = tuple[str, int, str]
"""Our node's label and id, and the element id of the user's."""

_PATTERN = f"{LINK} {{{LINK_MARK}: '{schema.TOOL}'}}"
_BATCH = 10_000


def stored_links(server: Server, head: Head) -> set[Link]:
    links = set[Link]()
    for table in LINKED:
        text = f"{nodes_of(table)} MATCH (n)-[:{_PATTERN}]->(m) RETURN collect(n.id), collect(elementId(m))"
        ((ids, elements),) = server.read(text, context=head["context"], build=head["build"], start=0)
        links.update((table.label, *pair) for pair in zip(ids, elements, strict=True))
    return links


def linking(links: Iterable[Link]) -> Iterator[tuple[str, list[Any]]]:
    """Statements, each with its `$rows`. A node of the user's that has gone meanwhile gets no link."""
    return _statements(links, f"MATCH (m) WHERE elementId(m) = row[1] CREATE (n)-[:{_PATTERN}]->(m)")


def unlinking(links: Iterable[Link]) -> Iterator[tuple[str, list[Any]]]:
    """The same. Each gives the keys of any properties that users had put on those links."""
    return _statements(
        links,
        f"""MATCH (n)-[r:{_PATTERN}]->(m) WHERE elementId(m) = row[1] WITH r, keys(r) AS keys DELETE r
        WITH keys UNWIND keys AS key WITH key WHERE key <> '{LINK_MARK}' RETURN DISTINCT key""",
    )


def _statements(links: Iterable[Link], action: str) -> Iterator[tuple[str, list[Any]]]:
    ordered = sorted(links)
    for table in LINKED:
        rows = [[id, element] for label, id, element in ordered if label == table.label]
        text = f"""UNWIND $rows AS row MATCH (n:{table.label} {{context: $context, id: row[0]}})
            USING INDEX n:{table.label}(context, id) WHERE n.build = $build WITH n, row {action}"""
        for start in range(0, len(rows), _BATCH):
            yield text, rows[start : start + _BATCH]

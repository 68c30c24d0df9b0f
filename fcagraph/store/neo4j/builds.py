"""Which builds of a name are in a Neo4j database.

The published one is named by the `:Context` node. Any other, being written or being deleted, has *markers*: a node for
each connection that writes it. Only nodes of a published or a marked build are ever deleted, so users' own nodes are
safe, whatever their labels.
"""

from typing import NamedTuple

from fcagraph.graph import schema
from fcagraph.graph.schema import Head
from fcagraph.report import note, progress
from fcagraph.store.neo4j.server import Server

MARKER = "FcagraphUnfinished"
LOCK = "FcagraphLock"
IMPORTED = "imported"  # Set on a graph from neo4j-admin, until `FINISH_IMPORT` has run.
OUR_CONTEXT = f"(x:Context {{context: $context, tool: '{schema.TOOL}'}})"

INDEXES = {
    "fcagraph_lock": f"CONSTRAINT fcagraph_lock IF NOT EXISTS FOR (n:{LOCK}) REQUIRE n.context IS UNIQUE",
    "fcagraph_context": "INDEX fcagraph_context IF NOT EXISTS FOR (n:Context) ON (n.context)",
} | {
    (
        name := f"fcagraph_{table.label.lower()}_{key}"
    ): f"INDEX {name} IF NOT EXISTS FOR (n:{table.label}) ON (n.context, n.{key})"
    for table in schema.NODES
    for key in table.indexed
}

# The importer stores no empty list, and in the Community edition creates no index.
_IMPORTED_CONTEXT = f"MATCH (x:Context {{tool: '{schema.TOOL}', {IMPORTED}: true}})"
FINISH_IMPORT = (
    f"""{_IMPORTED_CONTEXT}
WITH x, x.kind = 'object-three-way' AS negated
MATCH (c:Concept {{context: x.context, build: x.build}})
WHERE 0 <= c.layer <= CASE WHEN negated THEN size(x.layers) ELSE 0 END
  AND (c.intent IS NULL OR (negated AND c.negative_intent IS NULL))
CALL (c, negated) {{
  SET c.intent = coalesce(c.intent, []), c.negative_intent = CASE WHEN negated THEN coalesce(c.negative_intent, []) END
}} IN TRANSACTIONS""",
    f"""{_IMPORTED_CONTEXT}
SET x.decisions = coalesce(x.decisions, []), x.layers = CASE x.concepts WHEN 0 THEN [] ELSE x.layers END
REMOVE x.{IMPORTED}""",
)


class Marked(NamedTuple):
    name: str
    build: str
    at_once: bool
    """The build is written and published in one transaction, so none of it is ever left behind."""


def create_indexes(server: Server) -> None:
    """Before any lock is taken, since a new index waits for every open writer."""
    states = dict(map(tuple, server.read("SHOW INDEXES YIELD name, state")))
    if all(states.get(name) == "ONLINE" for name in INDEXES):
        return
    progress("Creating the indexes")
    with server.session() as session:
        session.execute_write(
            lambda tx: [tx.run(f"CREATE {text}").consume() for name, text in INDEXES.items() if name not in states]
        )
    server.write("CALL db.awaitIndexes(86400)")


def finish_import(server: Server) -> None:
    note("Finishing an import: creating its indexes. This happens once.")
    create_indexes(server)
    with server.session() as session:
        for statement in FINISH_IMPORT:
            session.run(statement).consume()


def heads(server: Server, name: str | None = None) -> list[Head]:
    match = f"(x:Context {{tool: '{schema.TOOL}'}})" if name is None else OUR_CONTEXT
    found = server.read(f"MATCH {match} RETURN properties(x)", context=name)
    return [dict.fromkeys(schema.CONTEXT.properties) | properties for (properties,) in found]


def marked(server: Server, name: str | None = None) -> list[Marked]:
    text = f"""MATCH (m:{MARKER}) WHERE m.context = $context OR $context IS NULL
        RETURN DISTINCT m.context, m.build, m.at_once"""
    return [Marked(*row) for row in server.read(text, context=name) if None not in row]


def being_written(server: Server) -> set[str]:
    """The names whose lock a living writer holds or awaits."""
    text = f"SHOW TRANSACTIONS YIELD metaData WHERE metaData.{schema.TOOL} IS NOT NULL RETURN metaData.{schema.TOOL}"
    return {name for (name,) in server.read(text)}

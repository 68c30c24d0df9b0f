"""Which builds of a name are in a Neo4j database.

The published one is named by the `:Context` node. Any other, being written or being deleted, has *markers*: a node for
each connection that writes it. Only nodes of a published or a marked build are ever deleted, so users' own nodes are
safe, whatever their labels.
"""

from typing import NamedTuple

from fcagraph.core.notes import note, progress
from fcagraph.graph import schema
from fcagraph.graph.neo4j_schema import FINISH_IMPORT, INDEXES
from fcagraph.graph.schema import Head
from fcagraph.store.neo4j.server import Server

MARKER = "FcagraphUnfinished"
OUR_CONTEXT = f"(x:Context {{context: $context, tool: '{schema.TOOL}'}})"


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

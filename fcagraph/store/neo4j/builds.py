"""Which builds of a name are in a Neo4j database.

The published one is named by the `:Context` node. Any other, being written or being deleted, has *markers*: a node for
each connection that writes it. Only nodes of a published or a marked build are ever deleted, so users' own nodes are
safe, whatever their labels.
"""

from typing import NamedTuple

from neo4j import exceptions

from fcagraph.core.notes import note
from fcagraph.graph import schema
from fcagraph.graph.neo4j_schema import FINISH_IMPORT
from fcagraph.graph.schema import Head
from fcagraph.store.neo4j.failures import MAY_NOT_WRITE
from fcagraph.store.neo4j.indexes import create_indexes
from fcagraph.store.neo4j.lock import is_locked
from fcagraph.store.neo4j.server import Server

MARKER = "FcagraphUnfinished"
OUR_CONTEXT = f"(x:Context {{context: $context, tool: '{schema.TOOL}'}})"
MARKERS = f"MATCH (m:{MARKER} {{context: $context, build: $build}})"
UNMARK = f"{MARKERS} DETACH DELETE m"

_SILENT_SECONDS = 60


class MarkedBuild(NamedTuple):
    name: str
    build: str
    at_once: bool
    """The build is written and published in one transaction, so none of it is ever left behind."""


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


def marked(server: Server, name: str | None = None) -> list[MarkedBuild]:
    text = f"""MATCH (m:{MARKER}) WHERE m.context = $context OR $context IS NULL
        RETURN DISTINCT m.context, m.build, m.at_once"""
    return [MarkedBuild(*row) for row in server.read(text, context=name) if None not in row]


def is_being_written(server: Server, name: str) -> bool:
    """Whether the writer of a name's marked builds is alive. To say that it is takes up to two seconds.

    A user who may only read cannot try the lock, and goes by when the markers were last touched.
    """
    try:
        return is_locked(server, name)
    except exceptions.Neo4jError as error:
        if error.code not in MAY_NOT_WRITE:
            raise
    text = f"MATCH (m:{MARKER} {{context: $context}}) WHERE m.touched > timestamp() - $silence RETURN 1 LIMIT 1"
    return bool(server.read(text, context=name, silence=1000 * _SILENT_SECONDS))

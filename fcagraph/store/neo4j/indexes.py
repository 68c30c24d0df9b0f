"""Creating our indexes, and waiting for them alone: the state of users' own indexes is none of our business."""

import time
from collections.abc import Iterable

from fcagraph.core.errors import StoreError
from fcagraph.core.notes import note, progress
from fcagraph.graph.neo4j_schema import INDEXES, MAX_NAME_BYTES, Index
from fcagraph.store.neo4j.server import Server

_ONLINE, _POPULATING, _FAILED = "ONLINE", "POPULATING", "FAILED"
_SHOW = """SHOW RANGE INDEXES YIELD name, entityType, labelsOrTypes, properties, state WHERE entityType = 'NODE'
    RETURN labelsOrTypes[0], properties, name, state"""


def create_indexes(server: Server) -> None:
    """Before any lock is taken, since a new index waits for every open writer. One that has failed is built again."""
    found = _found(server)
    if sum(state == _ONLINE for _, state in found.values()) == len(INDEXES):
        return
    progress("Creating the indexes")
    failed = [index for index, (name, state) in found.items() if (name, state) == (index.name, _FAILED)]
    _run(server, (f"DROP {'CONSTRAINT' if index.unique else 'INDEX'} {index.name} IF EXISTS" for index in failed))
    _run(server, (index.creation for index in INDEXES if index in failed or index not in found))
    while any(state == _POPULATING for _, state in _found(server).values()):
        time.sleep(0.05)
    for index, (name, state) in _found(server).items():
        if state == _FAILED:
            cause = (
                f"Neo4j cannot build the index {name}, most likely because a :{index.label} node has over "
                f"{MAX_NAME_BYTES:,} bytes in {' or '.join(index.properties)}; SHOW INDEXES YIELD * tells."
            )
            if index.essential:
                raise StoreError(f"{cause} Shorten that value, or set NEO4J_DATABASE to another database.")
            note(f"{cause} Questions are slower until that node is gone.")


def _found(server: Server) -> dict[Index, tuple[str, str]]:
    """The name and state of each that exists. A user's index on the same properties stands in for ours."""
    there = {(label, tuple(properties)): (name, state) for label, properties, name, state in server.read(_SHOW)}
    return {index: there[key] for index in INDEXES if (key := (index.label, index.properties)) in there}


def _run(server: Server, statements: Iterable[str]) -> None:
    if texts := list(statements):
        with server.session() as session:
            session.execute_write(lambda transaction: [transaction.run(text).consume() for text in texts])

"""Reading a published Ladybug file, so that it answers as Neo4j does."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from fcagraph.core.errors import OptionError, StoreError
from fcagraph.graph.schema import Batch, Head, Table
from fcagraph.store.embedded.connection import Connection
from fcagraph.store.paging import pages
from fcagraph.store.protocol import Absent

_PAGE_CELLS = 1 << 23
_MAX_PATH = 100_000  # Ladybug silently ends a variable-length path at 30 steps unless told otherwise.

_OPENING = re.compile(r"(?:\s+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_READING = re.compile(r"((EXPLAIN|PROFILE)\s+)?(MATCH|OPTIONAL|WITH|UNWIND|RETURN|CALL)\b", re.IGNORECASE)
_PIECE = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|//[^\r\n]*|/\*.*?\*/|\$(\w+)""", re.DOTALL)


class Identity(NamedTuple):
    """Tells one published file from the next under its name."""

    inode: int
    size: int
    changed: int


class Damaged(StoreError):
    """A file cannot be opened as a graph."""


@contextmanager
def opened(file: Path) -> Iterator["EmbeddedSnapshot"]:
    while True:
        before = identity(file)
        try:
            connection = Connection(file, before.size, read_only=True, most_memory=max(1 << 30, 64 * before.size))
            snapshot = EmbeddedSnapshot(connection)
            break
        except (RuntimeError, ValueError, IndexError) as error:
            if identity(file) == before:
                raise Damaged(f"Cannot open {file}: {_cause(error)} Load the table again with --replace.") from error
    with closing(connection):
        yield snapshot


def identity(file: Path) -> Identity:
    try:
        status = file.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise Absent from None
    return Identity(status.st_ino, status.st_size, status.st_ctime_ns)


class EmbeddedSnapshot:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        node = connection.execute("MATCH (x:Context) RETURN x").get_all()[0][0]
        self.head: Head = {key: value for key, value in node.items() if not key.startswith("_")}
        connection.execute(f"CALL var_length_extend_max_depth={_MAX_PATH}")

    def run(self, cypher: str, parameters: Mapping[str, Any]) -> tuple[list[str], Iterator[list[Any]]]:
        result = self._execute(cypher, parameters)
        plain = all(
            re.fullmatch(r"(INT\d\d?|DOUBLE|BOOL|STRING)(\[\])?", type) for type in result.get_column_data_types()
        )
        return result.get_column_names(), iter(result) if plain else (
            [_plain(value) for value in row] for row in result
        )

    def batches(self, table: Table) -> Iterator[Batch]:
        from fcagraph.graph.arrow import schema_of

        for match, columns, parameters in pages(self.head, table, _PAGE_CELLS):
            with self._execute(f"{match} RETURN {', '.join(columns)}", parameters) as result:
                for rows in result.get_as_arrow(1 << 16).to_batches():
                    yield rows.rename_columns(list(table.columns)).cast(schema_of(table))

    def _execute(self, cypher: str, parameters: Mapping[str, Any]) -> Any:
        """A read-only file still lets COPY and EXPORT write files, so only one statement runs, and only a query."""
        text = cypher[_OPENING.match(cypher).end() :]  # type: ignore[union-attr]
        if not _READING.match(text):
            raise OptionError("Only a query that reads can run here. Start it with MATCH, WITH, UNWIND or RETURN.")
        # Several threads would shuffle the ordered parts of a union.
        self.connection.connection.set_max_threads_for_exec(1 if "UNION" in text.upper() else os.cpu_count() or 1)
        try:
            # With parameters the text is prepared, and Ladybug prepares no more than one statement.
            return self.connection.execute(
                _PIECE.sub(lambda piece: _typed(piece, parameters), text), {"context": "", **parameters}
            )
        except RuntimeError as error:
            if "read-only" in str(error):
                raise OptionError("Only a query that reads can run here. Leave out what writes.") from error
            raise StoreError(f"The query failed: {_cause(error)}") from error


def _typed(piece: re.Match[str], parameters: Mapping[str, Any]) -> str:
    """Ladybug finds no rows if a parameter is missing, no type for an empty list, and a key only by a literal."""
    if piece[1] is None:
        return piece[0]
    if piece[1] not in parameters:
        raise OptionError(f"The query needs {piece[0]}. Add --param {piece[1]}=VALUE.")
    value = parameters[piece[1]]
    if type(value) is int and value >= 0:
        return str(value)
    return "CAST([] AS STRING[])" if value == [] else piece[0]


def _plain(value: Any) -> Any:
    """A node or relationship becomes the map of its properties, and a path the list of those, in order."""
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, list):
        return [_plain(member) for member in value]
    if not isinstance(value, dict):
        return value
    if "_NODES" in value:
        steps = [*value["_NODES"], *value["_RELS"]]
        if len(value["_NODES"]) <= len(value["_RELS"]):  # A variable-length relationship lacks its two ends.
            return _plain(value["_RELS"])
        steps[::2], steps[1::2] = value["_NODES"], value["_RELS"]
        return _plain(steps)
    if "_LABEL" in value:
        properties = {key: _plain(member) for key, member in value.items() if key[0] != "_" and member is not None}
        return {"type" if "_SRC" in value else "label": value["_LABEL"], **dict(sorted(properties.items()))}
    return {key: _plain(member) for key, member in value.items()}


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0].rstrip(".") + "."

"""Reading a published Ladybug file, so that it answers as Neo4j does."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from fcagraph.core.errors import DamagedError, OptionError, StoreError
from fcagraph.core.keywords import option, worded
from fcagraph.graph.schema import Batch, Head, Table
from fcagraph.store.embedded.connection import Connection
from fcagraph.store.embedded.own_queries import require_query
from fcagraph.store.paging import pages
from fcagraph.store.protocol import Absent

_PAGE_CELLS = 1 << 23
_MAX_PATH = 100_000  # Ladybug silently ends a variable-length path at 30 steps unless told otherwise.

_PLAIN_TYPE = re.compile(r"(INT\d\d?|DOUBLE|BOOL|STRING)(\[\])?")
# A text, a quoted name and a comment are matched only to be passed over.
_PARAMETER = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|//[^\r\n]*|/\*.*?\*/|\$(\w+)""", re.DOTALL)


class Identity(NamedTuple):
    """Tells one published file from the next under its name."""

    inode: int
    size: int
    changed: int


class DamagedFile(DamagedError):
    """A file can be read, and does not hold the graph that it should."""


class UnreadableFile(StoreError):
    """The system does not let us read a file, which may well be sound."""


@contextmanager
def opened(file: Path, deadline: float | None = None) -> Iterator["EmbeddedSnapshot"]:
    while True:
        before = identity(file)
        with ExitStack() as stack:
            try:
                connection = stack.enter_context(closing(_connect(file, before.size)))
                snapshot = EmbeddedSnapshot(connection)
            except (RuntimeError, ValueError, IndexError, MemoryError) as error:
                stack.close()
                if identity(file) == before:
                    raise _why_not(file, before.size, error) from error
            else:
                connection.deadline = deadline
                yield snapshot
                return


def _connect(file: Path | None, size: int) -> Connection:
    return Connection(file, size, read_only=file is not None, most_memory=max(1 << 30, 64 * size))


def _why_not(file: Path, size: int, error: Exception) -> StoreError:
    """A file is at fault only if it can be read, and an empty database opens under the same settings."""
    try:
        file.open("rb").close()
        _connect(None, size).close()
    except OSError as refusal:
        return _unreadable(file, refusal)
    except (RuntimeError, MemoryError):
        return UnreadableFile(f"Cannot open {file}: {_cause(error)} Free some memory, or raise the limits of `ulimit`.")
    return DamagedFile(
        f"{file} is damaged: {_cause(error)} Load the table again with {option('replace', True)}, or drop it."
    )


def _unreadable(file: Path, error: OSError) -> UnreadableFile:
    return UnreadableFile(f"Cannot open {file}: {error.strerror}. Check its permissions and those of its folder.")


def identity(file: Path) -> Identity:
    try:
        status = file.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise Absent from None
    except OSError as error:
        raise _unreadable(file, error) from error
    return Identity(status.st_ino, status.st_size, status.st_ctime_ns)


class EmbeddedSnapshot:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        node = connection.execute("MATCH (x:Context) RETURN x").get_all()[0][0]
        self.head: Head = {key: value for key, value in node.items() if not key.startswith("_")}
        connection.execute(f"CALL var_length_extend_max_depth={_MAX_PATH}")

    def run(self, cypher: str, parameters: Mapping[str, Any]) -> tuple[list[str], Iterator[list[Any]]]:
        result = self._execute(cypher, parameters, in_order=True)
        is_plain = all(map(_PLAIN_TYPE.fullmatch, result.get_column_data_types()))
        return result.get_column_names(), iter(result) if is_plain else map(_plain, result)

    def batches(self, table: Table) -> Iterator[Batch]:
        from fcagraph.graph.arrow import schema_of

        for match, columns, parameters in pages(self.head, table, _PAGE_CELLS):
            with self._execute(f"{match} RETURN {', '.join(columns)}", parameters) as result:
                for rows in result.get_as_arrow(1 << 16).to_batches():
                    yield rows.rename_columns(list(table.columns)).cast(schema_of(table))

    def run_own(self, cypher: str, parameters: Mapping[str, Any]) -> tuple[list[str], Iterator[list[Any]]]:
        """`run`, for a text that a user wrote."""
        return self.run(
            require_query(cypher, parameters, lambda text, values: self.connection.objection(*_bound(text, values))),
            parameters,
        )

    def _execute(self, cypher: str, parameters: Mapping[str, Any], *, in_order: bool = False) -> Any:
        try:
            return self.connection.execute(*_bound(cypher, parameters), in_order=in_order)
        except RuntimeError as error:
            if "read-only" in str(error):  # Ladybug has one type of error, and no other sign of a query that writes.
                raise OptionError("Only a query that reads can run here. Leave out what writes.") from error
            raise StoreError(f"The query failed: {_cause(error)}") from error


def _bound(cypher: str, parameters: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """With parameters the text is prepared, and Ladybug prepares no more than one statement."""
    return _PARAMETER.sub(lambda piece: _typed(piece, parameters), cypher), {"context": "", **parameters}


def _typed(piece: re.Match[str], parameters: Mapping[str, Any]) -> str:
    """Ladybug finds no rows if a parameter is missing, no type for an empty list, and a key only by a literal."""
    if piece[1] is None:
        return piece[0]
    if piece[1] not in parameters:
        cure = worded(shell=f"--param {piece[1]}=VALUE", python=f"{piece[1]}=VALUE")
        raise OptionError(f"The query needs {piece[0]}. Add {cure}.")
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

"""Filling a new Ladybug file from Parquet files, by bulk copies."""

import glob
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from fcagraph.core.memory import is_limited
from fcagraph.core.notes import progress
from fcagraph.graph import schema
from fcagraph.graph.schema import Head, Table
from fcagraph.store.embedded.connection import Connection

_MOST_MEMORY = 3 << 30
_SMALL = 1 << 26


def fill(file: Path, head: Head, total: int) -> None:
    """The tables lie beside the file, and take `total` bytes in memory."""
    # Ladybug crashes if it outgrows its reserve. While it writes, it can use three times the size of the final file.
    size = (2 if is_limited() else 3) * total + (1 << 26)
    memory = min(_MOST_MEMORY, (1 << 28) + 8 * total)
    with closing(Connection(file, size, read_only=False, most_memory=memory)) as connection:
        _copy(connection, head, file.parent, at_once=total < _SMALL)


def _copy(connection: Connection, head: Head, scratch: Path, *, at_once: bool) -> None:
    """Each commit is written through to the disk. One for all suits a small graph; a large one would not fit."""
    known = {key: value for key, value in head.items() if value is not None}
    values = ", ".join(f"`{key}`: {'[]' if value == [] else '$the_' + key}" for key, value in known.items())
    connection.execute("BEGIN TRANSACTION; " + "; ".join(definitions()))
    connection.execute(f"CREATE (:Context {{{values}}})", {f"the_{key}": value for key, value in known.items()})
    if not at_once:
        connection.execute("COMMIT")
    for table in schema.TABLES:
        if (rows := scratch / f"{table.name}.parquet").exists():
            progress(f"Storing :{table.label}")
            # COPY takes no parameter, and reads its path as a pattern, in which a backslash cannot stand for itself.
            path = glob.escape(rows.as_posix()).replace("\\", "?").replace("'", "\\'")
            ends = " (from='{}', to='{}')".format(*table.ends) if table.ends else ""
            connection.execute(f"COPY `{table.label}` FROM '{path}'{ends}")
            rows.unlink()
    if at_once:
        connection.execute("COMMIT")


def definitions() -> list[str]:
    def columns(table: Table) -> list[str]:
        return [
            f"`{name}` {type}" for name, type in {**table.properties, **({} if table.ends else schema.STAMP)}.items()
        ]

    statements = [
        f"CREATE NODE TABLE {t.label}({', '.join(columns(t))}, PRIMARY KEY(id))"
        for t in (schema.CONTEXT, *schema.NODES)
    ]
    by_type = defaultdict(list)
    for table in (*schema.RELATIONSHIPS, *schema.WAYS_IN):
        by_type[table.label].append(table)
    for label, tables in by_type.items():
        parts = ["FROM {} TO {}".format(*table.ends) for table in tables] + columns(tables[0])
        statements.append(f"CREATE REL TABLE `{label}`({', '.join(parts)})")
    return [*statements, "CREATE MACRO type(r) AS label(r)"]

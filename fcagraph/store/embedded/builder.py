"""Building a Ladybug file by bulk copies. The tables pass through Parquet files, so that memory stays bounded."""

import glob
from collections import defaultdict
from contextlib import closing
from functools import partial
from pathlib import Path

import pyarrow as pa

from fcagraph.core.arrow import with_constants
from fcagraph.core.errors import StoreError
from fcagraph.core.keywords import option
from fcagraph.core.memory import free_address_space
from fcagraph.core.notes import progress
from fcagraph.graph import schema
from fcagraph.graph.parquet import write_batches
from fcagraph.graph.schema import Head, Source, Table
from fcagraph.store.embedded.connection import Connection
from fcagraph.store.embedded.reader import opened

_MOST_MEMORY = 3 << 30
_SMALL = 1 << 26


def build(source: Source, name: str, scratch: Path) -> Path:
    """A whole, checked file in the folder `scratch`."""
    file, stamp = scratch / "graph.lbug", {"context": name, "build": schema.new_build()}
    sizes, total = {}, 0
    for table in schema.TABLES:
        progress(f"Preparing :{table.label}")
        batches = (
            source.batches(table) if table.ends else (with_constants(rows, **stamp) for rows in source.batches(table))
        )
        sizes[table.name], size = write_batches(
            batches, partial(pa.OSFile, str(scratch / f"{table.name}.parquet"), "wb")
        )
        total += size
    # Three times the tables' size is ample for the file. Under a `ulimit`, most of what is left must go to the pool.
    most_size = min(3 * total + (1 << 26), max(total, free_address_space() // 8))
    try:
        with closing(
            Connection(file, most_size, read_only=False, most_memory=min(_MOST_MEMORY, (1 << 28) + 8 * total))
        ) as connection:
            _fill(connection, schema.stamped(source.head, name, stamp["build"], sizes), scratch, at_once=total < _SMALL)
    except RuntimeError as error:
        cure = f"Check the free disk space, the free memory and `ulimit`, or mine less with {option('min_support')}."
        raise StoreError(f'Cannot store "{name}": {str(error).rstrip(".")}. {cure}') from error
    _verify(file, sizes, name)
    return file


def _fill(connection: Connection, head: Head, scratch: Path, *, at_once: bool) -> None:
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


def _verify(file: Path, sizes: dict[str, int], name: str) -> None:
    """On a full disk Ladybug can report a commit that it then loses."""
    progress("Checking the stored graph")
    whole = not list(file.parent.glob(f"{file.name}.*"))
    with opened(file) as snapshot:
        for table in schema.TABLES:
            if whole and sizes[table.name]:
                pattern = (
                    f"(:{table.ends[0]})-[:`{table.label}`]->(:{table.ends[1]})" if table.ends else f"(:{table.label})"
                )
                whole = next(snapshot.run(f"MATCH {pattern} RETURN count(*)", {})[1]) == [sizes[table.name]]
    if not whole:
        raise StoreError(f'"{name}" did not reach the disk whole, so it is not stored. Check the free disk space.')

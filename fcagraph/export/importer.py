"""A graph as the CSV files that `neo4j-admin database import` takes: the quickest way in for the largest lattices."""

import re
import shlex
from collections.abc import Iterable
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fcagraph.core.arrow import with_constants
from fcagraph.core.errors import InputError
from fcagraph.core.notes import progress
from fcagraph.graph import schema
from fcagraph.graph.folder import IMPORT_NOTES, Folder
from fcagraph.graph.neo4j_schema import FINISH_IMPORT, IMPORTED, INDEXES, require_short_names
from fcagraph.graph.schema import Batch, Source, Table, Type

_TYPES = {
    Type.INTEGER: "long",
    Type.FLOAT: "double",
    Type.BOOLEAN: "boolean",
    Type.TEXT: "string",
    Type.TEXTS: "string[]",
    Type.INTEGERS: "long[]",
}
_DELIMITERS = "\x1f\x1e\x1d\x1c"


def write_import_files(source: Source, name: str, folder: Folder) -> str:
    """Write the files, with `finish.cypher` and `import.txt`. Returns the command, which `import.txt` also holds."""
    for table in (schema.ATTRIBUTE, schema.OBJECT):
        for rows in source.batches(table):
            require_short_names(rows["name"])
    attributes, objects = (_letters(source, table) for table in (schema.ATTRIBUTE, schema.OBJECT))
    if (delimiter := next((letter for letter in _DELIMITERS if letter not in attributes), None)) is None:
        raise InputError("The attributes' names hold every control character that could separate them. Rename them.")
    stamp, sizes = {"context": name, "build": schema.new_build()}, {}
    for table in schema.TABLES:
        progress(f"Writing :{table.label}")
        batches = (rows if table.ends else with_constants(rows, **stamp) for rows in source.batches(table))
        sizes[table.name] = _write(folder, table, _header(table), batches, delimiter)
    head = schema.stamped(source.head, name, stamp["build"], sizes)
    _write(
        folder,
        schema.CONTEXT,
        [*_header(schema.CONTEXT), f"{IMPORTED}:boolean"],
        [pa.RecordBatch.from_pylist([head | {IMPORTED: True}])],
        delimiter,
    )

    in_head = "".join(value for value in head.values() if isinstance(value, str))
    multiline = bool({"\n", "\r"} & {*attributes, *objects, *in_head})
    options = ["--id-type=integer", f"--array-delimiter=U+{ord(delimiter):04X}", "--input-encoding=UTF-8"]
    # The bottom's row has every attribute, twice if negated, and must fit the importer's buffer.
    if (widest := 4 * sum(rows["name"].nbytes for rows in source.batches(schema.ATTRIBUTE))) > 1 << 21:
        options.append(f"--read-buffer-size={2 * widest}")
    options += ["--multiline-fields=true"] * multiline
    for table in (schema.CONTEXT, *(table for table in schema.TABLES if sizes[table.name])):
        options.append(f"--{'relationships' if table.ends else 'nodes'}={table.label}={table.name}/import.csv")
    command = f"cd {shlex.quote(folder.location)} && " + " \\\n  ".join(
        ["neo4j-admin database import full neo4j", *options]
    )
    waiting = (f"CALL db.awaitIndex('{index.name}', 86400)" for index in INDEXES)
    finishing = [*(index.creation for index in INDEXES), *waiting, *FINISH_IMPORT]
    for file, text in zip(IMPORT_NOTES, (command + "\n", ";\n".join([*finishing, ""])), strict=True):
        with folder.create(file) as stream:
            stream.write(text.encode())
    return command


def _letters(source: Source, table: Table) -> set[str]:
    """The control characters in a table's names."""
    names = chain.from_iterable(rows["name"].to_pylist() for rows in source.batches(table))
    return {letter for name in names if not name.isprintable() for letter in re.findall("[\0-\x1f]", name)}


def _header(table: Table) -> list[str]:
    fields = [f"{name}:{_TYPES[type]}" for name, type in table.properties.items()]
    if table.ends:
        return [f":START_ID({table.ends[0]})", f":END_ID({table.ends[1]})", *fields]
    return [f"id:ID({table.label})", *fields[1:], *schema.STAMP]


def _write(folder: Folder, table: Table, header: list[str], batches: Iterable[Batch], delimiter: str) -> int:
    count = 0
    with folder.create(f"{table.name}/import.csv") as file:
        file.write(",".join(header).encode() + b"\n")
        for rows in batches:
            flat = pa.record_batch([_flat(column, delimiter) for column in rows.columns], names=rows.schema.names)
            pyarrow.csv.write_csv(flat, file, pyarrow.csv.WriteOptions(include_header=False, batch_size=1 << 14))
            count += len(rows)
    return count


def _flat(column: Any, delimiter: str) -> Any:
    return pc.binary_join(column.cast(pa.list_(pa.string())), delimiter) if pa.types.is_list(column.type) else column

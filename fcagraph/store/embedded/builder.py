"""Building a Ladybug file, and checking it. The tables pass through Parquet files, so that memory stays bounded."""

from functools import partial
from pathlib import Path

import pyarrow as pa

from fcagraph.core.arrow import with_constants
from fcagraph.core.errors import StoreError
from fcagraph.core.keywords import option
from fcagraph.core.memory import is_limited
from fcagraph.core.notes import progress
from fcagraph.graph import schema
from fcagraph.graph.parquet import write_batches
from fcagraph.graph.schema import Source
from fcagraph.store.embedded.filling import fill
from fcagraph.store.embedded.isolated import Crashed, call_isolated
from fcagraph.store.embedded.reader import opened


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
    filling = partial(fill, file, schema.stamped(source.head, name, stamp["build"], sizes), total)
    try:
        # Ladybug crashes where a `ulimit` refuses it memory. Another process contains that, and has a limit of its own.
        call_isolated(filling) if is_limited() else filling()
    except (RuntimeError, Crashed) as error:
        cure = f"Check the free disk space, the free memory and `ulimit`, or mine less with {option('min_support')}."
        raise StoreError(f'Cannot store "{name}": {str(error).rstrip(".")}. {cure}') from error
    _verify(file, sizes, name)
    return file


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

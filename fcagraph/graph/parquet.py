"""A graph's tables as Parquet files."""

from collections.abc import Iterable
from typing import Any

from fcagraph.graph.schema import Batch


def write_batches(batches: Iterable[Batch], open_file: Any, *, compression: str = "none") -> tuple[int, int]:
    """Write rows to the file that `open_file()` gives, if there are any. Returns their number and their bytes."""
    from contextlib import ExitStack

    import pyarrow.parquet as pq

    rows = size = 0
    with ExitStack() as stack:
        writer = None
        for batch in filter(len, batches):
            if writer is None:
                repeating = ["intent.list.element", "negative_intent.list.element", "context", "build"]
                settings = {"compression": compression, "write_statistics": False, "use_dictionary": repeating}
                writer = stack.enter_context(
                    pq.ParquetWriter(stack.enter_context(open_file()), batch.schema, **settings)
                )
            writer.write_batch(batch)
            rows, size = rows + len(batch), size + batch.nbytes
    return rows, size

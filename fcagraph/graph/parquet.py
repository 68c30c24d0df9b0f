"""A graph's tables as Parquet files."""

from collections.abc import Iterable
from typing import Any

from fcagraph.graph.schema import Batch

_GROUP_ROWS = 1 << 16  # A reader shares row groups out among its threads.


def write_batches(batches: Iterable[Batch], open_file: Any, *, compression: str = "none") -> tuple[int, int]:
    """Write rows to the file that `open_file()` gives, if there are any. Returns their number and their bytes."""
    from concurrent.futures import ThreadPoolExecutor
    from contextlib import ExitStack

    import pyarrow.parquet as pq

    rows = size = 0
    with ExitStack() as stack:
        writer = writing = None
        for batch in filter(len, batches):
            if writer is None:
                repeating = ["intent.list.element", "negative_intent.list.element", "context", "build"]
                settings = {"compression": compression, "write_statistics": False, "use_dictionary": repeating}
                writer = stack.enter_context(
                    pq.ParquetWriter(stack.enter_context(open_file()), batch.schema, **settings)
                )
                aside = stack.enter_context(ThreadPoolExecutor(1))  # It writes one batch while the next is made.
            if writing:
                writing.result()
            writing = aside.submit(writer.write_batch, batch, _GROUP_ROWS)
            rows, size = rows + len(batch), size + batch.nbytes
        if writing:
            writing.result()
    return rows, size

"""How large a file and a table may be."""

from fcagraph.core.errors import LimitError
from fcagraph.core.memory import require_memory

MAX_BYTES = 2_000_000_000
MAX_CELLS = 1_000_000_000
SMALLER = "Split the table, or leave out columns."

_MEMORY_PER_BYTE = 8


def check_bytes(location: str, size: int) -> None:
    """Refuse a file that is past the limit, or that would not fit in memory once it is read."""
    if size > MAX_BYTES:
        raise LimitError(f"{location} holds more than the limit of {MAX_BYTES / 1e9:g} GB, unpacked. {SMALLER}")
    require_memory(size * _MEMORY_PER_BYTE, f"Reading {location}", SMALLER)


def check_cells(location: str, rows: int, columns: int, cell_size: int) -> None:
    """The same for a table whose cells take `cell_size` bytes each while it is read."""
    if max(rows, 1) * max(columns, 1) > MAX_CELLS:
        raise LimitError(
            f"{location} has {rows:,} rows and {columns:,} columns, past the limit of {MAX_CELLS:,} cells. {SMALLER}"
        )
    require_memory(rows * columns * cell_size, f"Reading {location} ({rows:,} rows, {columns:,} columns)", SMALLER)

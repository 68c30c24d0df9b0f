"""Three-way concepts from the attribute matrix or the object matrix.

Mao and Wu: A new method for constructing three-way concept. CAAI Transactions on Intelligent Systems 15(3), 2020,
algorithms 1 and 2.

An entry of either matrix is a pair of sets, held as one bit set: the positive part, and above it the negative part. So
one `&` intersects both. The attribute matrix has (objects with both, objects with neither) for each two attributes, and
the object matrix (attributes of both, attributes of neither) for each two objects.
"""

from collections.abc import Iterator, Sequence

from fcagraph.core.errors import LimitError
from fcagraph.core.keywords import option
from fcagraph.mining.methods.table import BitTable, Diagram
from fcagraph.model.options import Kind

MAX_ENTRIES = 10_000_000


def diagonal(table: BitTable, kind: Kind) -> list[int]:
    """The entry of each attribute with itself, or of each object with itself."""
    return table.columns if kind == Kind.ATTRIBUTE_THREE_WAY else table.rows


def upper_triangle(pairs: Sequence[int]) -> Iterator[list[int]]:
    """The rows of the symmetric matrix with this diagonal, each from the diagonal on."""
    return ([pair & other for other in pairs[place:]] for place, pair in enumerate(pairs))


def closed_entries(table: BitTable, kind: Kind) -> set[int]:
    """The entries and all their intersections: the extents, or for the object matrix the intents."""
    keep = table.is_frequent if kind == Kind.ATTRIBUTE_THREE_WAY else lambda _: True
    return table.closed_under_intersection(_distinct_entries(table, diagonal(table, kind)), keep)


def diagram(table: BitTable) -> Diagram:
    """The other half of a concept is the attributes, or the objects, of the entries that contain its pair.

    An entry lies inside the two on the diagonal in its row and column, so those alone decide: that is the derivation.
    """
    pairs = closed_entries(table, table.problem.kind)
    if table.problem.kind == Kind.ATTRIBUTE_THREE_WAY:
        concepts = table.tops() | {extent: table.intent(extent) for extent in pairs}
    else:
        concepts = {table.extent(intent): intent for intent in pairs | {table.all_columns}}
    return Diagram(concepts, table.covers_among(concepts))


def _distinct_entries(table: BitTable, pairs: Sequence[int]) -> set[int]:
    distinct = list(dict.fromkeys(pairs))
    if (count := len(distinct) * (len(distinct) + 1) // 2) > MAX_ENTRIES:
        raise LimitError(
            f"The matrix has {count:,} entries, and the limit is {MAX_ENTRIES:,}. Use {option('method', 'auto')}."
        )
    table.require_memory(count * (max(distinct, default=0).bit_length() // 7 + 100), "The matrix")
    entries: set[int] = set()
    for row in upper_triangle(distinct):
        entries.update(row)
        table.check_size(len(entries))
    return entries

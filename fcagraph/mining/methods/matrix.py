"""Three-way concepts from the attribute matrix or the object matrix.

Mao and Wu: A new method for constructing three-way concept. CAAI Transactions on Intelligent Systems 15(3), 2020,
algorithms 1 and 2.

An entry of either matrix is a pair of sets, held as one bit set: the positive part, and above it the negative part. So
one `&` intersects both. The attribute matrix has (objects with both, objects with neither) for each two attributes, and
the object matrix (attributes of both, attributes of neither) for each two objects.
"""

from collections.abc import Iterator, Sequence

from fcagraph.core.errors import LimitError
from fcagraph.core.memory import require_memory
from fcagraph.mining.methods.table import Table, Watch, closed_under_intersection, covers_among, lattice_of, unwatched
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind
from fcagraph.model.problem import Problem

MAX_ENTRIES = 10_000_000


def diagonal(table: Table, kind: Kind) -> list[int]:
    """The entry of each attribute with itself, or of each object with itself."""
    return table.columns if kind == Kind.ATTRIBUTE_THREE_WAY else table.rows


def upper_triangle(pairs: Sequence[int]) -> Iterator[list[int]]:
    """The rows of the symmetric matrix with this diagonal, each from the diagonal on."""
    return ([pair & other for other in pairs[place:]] for place, pair in enumerate(pairs))


def closed_entries(table: Table, kind: Kind, watch: Watch = unwatched) -> set[int]:
    """The entries and all their intersections: the extents, or for the object matrix the intents."""
    keep = table.is_frequent if kind == Kind.ATTRIBUTE_THREE_WAY else lambda _: True
    return closed_under_intersection(_distinct_entries(diagonal(table, kind), watch), keep, watch)


def build(problem: Problem, watch: Watch) -> Lattice:
    """The other half of a concept is the attributes, or the objects, of the entries that contain its pair.

    An entry lies inside the two on the diagonal in its row and column, so those alone decide: that is the derivation.
    """
    table = Table.of(problem)
    pairs = closed_entries(table, problem.kind, watch)
    if problem.kind == Kind.ATTRIBUTE_THREE_WAY:
        concepts = table.tops() | {extent: table.intent(extent) for extent in pairs}
    else:
        concepts = {table.extent(intent): intent for intent in pairs | {table.all_columns}}
    return lattice_of(problem, table, concepts, covers_among(table, concepts, watch))


def _distinct_entries(pairs: Sequence[int], watch: Watch) -> set[int]:
    distinct = list(dict.fromkeys(pairs))
    if (count := len(distinct) * (len(distinct) + 1) // 2) > MAX_ENTRIES:
        raise LimitError(f"The matrix has {count:,} entries, and the limit is {MAX_ENTRIES:,}. Use --method auto.")
    require_memory(count * (max(distinct, default=0).bit_length() // 7 + 100), "The matrix", "Use --method auto.")
    entries: set[int] = set()
    for row in upper_triangle(distinct):
        entries.update(row)
        watch(len(entries))
    return entries

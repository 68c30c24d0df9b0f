"""Three-way concepts from the attribute matrix or the object matrix.

Mao and Wu: A new method for constructing three-way concept. CAAI Transactions on Intelligent Systems 15(3), 2020,
algorithms 1 and 2.

An entry of either matrix is a pair of sets, held as one bit set: the positive part, and above it the negative part. So
one `&` intersects both. The attribute matrix has (objects with both, objects with neither) for each two attributes, and
the object matrix (attributes of both, attributes of neither) for each two objects.
"""

from collections.abc import Iterator, Sequence

from fcagraph.errors import LimitError
from fcagraph.lattice import Lattice
from fcagraph.memory import require_memory
from fcagraph.mining.methods.table import Table, Watch, closed_under_intersection, covers_among, lattice_of, unwatched
from fcagraph.mining.problem import Problem
from fcagraph.options import Kind

MAX_ENTRIES = 10_000_000


def diagonal(table: Table, kind: Kind) -> list[int]:
    """The entry of each attribute with itself, or of each object with itself."""
    return table.columns if kind == Kind.ATTRIBUTE_THREE_WAY else table.rows


def upper_triangle(pairs: Sequence[int]) -> Iterator[list[int]]:
    """The rows of the symmetric matrix with this diagonal, each from the diagonal on."""
    return ([pair & other for other in pairs[place:]] for place, pair in enumerate(pairs))


def concepts_of(table: Table, kind: Kind, watch: Watch = unwatched) -> dict[int, int]:
    """The intent of each extent. The closed entries are the extents, or for the object matrix the intents.

    The other half of a concept names the entries that contain it. An entry lies inside the two on the diagonal in its
    row and column, so those alone decide: they are the table's derivation.
    """
    entries = _distinct_entries(diagonal(table, kind), watch)
    if kind == Kind.ATTRIBUTE_THREE_WAY:
        extents = closed_under_intersection(entries, table.is_frequent, watch)
        return table.tops() | {extent: table.intent(extent) for extent in extents}
    intents = closed_under_intersection(entries, lambda _: True, watch) | {table.all_columns}
    return {table.extent(intent): intent for intent in intents}


def build(problem: Problem, watch: Watch) -> Lattice:
    table = Table.of(problem)
    concepts = concepts_of(table, problem.kind, watch)
    return lattice_of(problem, table, concepts, covers_among(table, concepts, watch))


def _distinct_entries(pairs: Sequence[int], watch: Watch) -> set[int]:
    distinct = list(dict.fromkeys(pairs))
    if (count := len(distinct) * (len(distinct) + 1) // 2) > MAX_ENTRIES:
        raise LimitError(f"The matrix has {count:,} entries, and the limit is {MAX_ENTRIES:,}. Use --method auto.")
    entries: set[int] = set()
    size = max(distinct, default=0).bit_length() // 7 + 100
    for row in upper_triangle(distinct):
        entries.update(row)
        watch(0)
        require_memory((len(entries) + 4 * len(row)) * size // 4, "The rest of the matrix", "Use --method auto.")
    return entries

"""Deleting a build from Neo4j, in transactions of a bounded size."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

from fcagraph.core.notes import progress
from fcagraph.graph import schema
from fcagraph.graph.schema import Table
from fcagraph.store.neo4j.builds import MARKERS, UNMARK
from fcagraph.store.neo4j.parallel import in_parallel
from fcagraph.store.neo4j.server import Server

_WEIGHT = 6_000  # Relationships, or their like in properties, that one transaction deletes.
_SURVEY = 250_000
_CLOSE = f"{MARKERS} SET m.open = false, m.touched = timestamp()"


class _Range(NamedTuple):
    start: int
    stop: int
    weight: int


def nodes_of(table: Table) -> str:
    """A `MATCH` and `WHERE` for the nodes `n` of `$build`, from the id `$start` on."""
    index = "context" if table == schema.CONTEXT else "context, id"
    return f"""MATCH (n:{table.label} {{context: $context}}) USING INDEX n:{table.label}({index})
        WHERE n.id >= $start AND n.build = $build"""


def clear(server: Server, name: str, build: str) -> None:
    """Delete a marked build. Closing its markers waits for any statement under way, and lets no other in."""
    stamp = {"context": name, "build": build}
    server.write(_CLOSE, **stamp)
    for table in schema.NODES:
        _clear_table(server, table, stamp)
    server.write(UNMARK, **stamp)


def _clear_table(server: Server, table: Table, stamp: dict[str, str]) -> None:
    match = f"{nodes_of(table)} AND n.id < $stop"

    def delete(connection: int, part: _Range) -> None:
        progress(f"Deleting :{table.label} {part.start:,} of the old graph")
        parameters = {**stamp, "start": part.start, "stop": part.stop}
        thinning = f"{match} MATCH (n)-[r]-() WITH DISTINCT r LIMIT {_WEIGHT} DELETE r RETURN count(*)"
        while part.weight > 2 * _WEIGHT and server.write(thinning, **parameters) != [[0]]:
            pass
        server.write(f"{match} DETACH DELETE n", **parameters)

    start = 0
    while parts := list(_ranges(server, table, stamp, start)):
        start = parts[-1].stop
        # Covers join neighbouring layers, so ranges that are far apart seldom meet. Other nodes share attributes.
        middle = (len(parts) + 1) // 2
        alternating = filter(None, chain.from_iterable(zip_longest(parts[:middle], parts[middle:])))
        in_parallel(
            alternating, delete, partial(_clash, parts[middle - 1].stop if table == schema.CONCEPT else 0), len(parts)
        )
        server.write(_CLOSE, **stamp)


def _clash(middle: int, one: _Range, other: _Range) -> bool:
    return (one.start < middle) == (other.start < middle)


def _ranges(server: Server, table: Table, stamp: dict[str, str], start: int) -> Iterator[_Range]:
    """The next nodes, cut into ranges of ids that one transaction can delete. A node that is too heavy stands alone."""
    weight = "1 + COUNT { (n)--() } + (size(coalesce(n.intent, [])) + size(coalesce(n.negative_intent, []))) / 8"
    text = f"{nodes_of(table)} WITH n ORDER BY n.context, n.id LIMIT {_SURVEY} RETURN collect(n.id), collect({weight})"
    ((ids, weights),) = server.read(text, **stamp, start=start)
    total = 0
    for id, weight_of_node in zip(ids, weights, strict=True):
        if total and total + weight_of_node > _WEIGHT:
            yield _Range(start, id, total)
            start, total = id, 0
        total += weight_of_node
    if ids:
        yield _Range(start, ids[-1] + 1, total)

"""Reading a stored table back, a range of ids at a time, in Cypher that both stores accept."""

import json
from collections.abc import Iterator

from fcagraph.graph.schema import CONTEXT, Head, Table


def pages(head: Head, table: Table, cells: int) -> Iterator[tuple[str, list[str], dict[str, object]]]:
    """A `MATCH`, the expressions for the table's columns, and parameters, for each page of about this many cells."""
    sizes = json.loads(head["sizes"]) | {CONTEXT.name: 1}
    label = table.ends[0] if table.ends else table.label
    match = f"MATCH (n:{label} {{context: $context, build: $build}})"
    columns = [f"n.{name}" for name in table.properties]
    if table.ends:
        match += f"-[r:`{table.label}`]->(m:{table.ends[1]} {{build: $build}})"
        columns = ["n.id", "m.id", *(f"r.{name}" for name in table.properties)]
    if table.ends:
        per_node = 1 + 3 * sizes[table.name] // max(sizes[label], 1)
    else:
        per_node = 8 + (2 * head["crosses"] // max(head["objects"], 1) if "intent" in table.properties else 0)
    step = max(1, cells // per_node)
    # The last page has no end, so that `check` sees rows that should not be there.
    for start in range(0, sizes[label] + 1, step):
        stop = start + step if start + step <= sizes[label] else 2**62
        parameters = {"context": head["context"], "build": head["build"], "start": start, "stop": stop}
        yield f"{match} WHERE n.id >= $start AND n.id < $stop", columns, parameters

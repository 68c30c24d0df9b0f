"""Reading a stored table back, a range of ids at a time, in Cypher that both stores accept."""

import json
from collections.abc import Iterator
from itertools import pairwise

from fcagraph.graph.schema import CONTEXT, Head, Table, sizes_of


def pages(head: Head, table: Table, cells: int) -> Iterator[tuple[str, list[str], dict[str, object]]]:
    """A `MATCH`, the expressions for the table's columns, and parameters, for each page of about this many cells."""
    sizes = sizes_of(head) | {CONTEXT.name: 1}
    label = table.ends[0] if table.ends else table.label
    match = f"MATCH (n:{label} {{context: $context, build: $build}})"
    columns = [f"n.`{name}`" for name in table.properties]
    if table.ends:
        match += f"-[r:`{table.label}`]->(m:{table.ends[1]} {{build: $build}})"
        columns = ["n.id", "m.id", *(f"r.`{name}`" for name in table.properties)]
        per_node = 1 + len(columns) * sizes[table.name] // max(sizes[label], 1)
    else:
        per_node = len(columns) + (
            2 * head["crosses"] // max(head["objects"], 1) if "intent" in table.properties else 0
        )
    step, ids = max(1, cells // per_node), json.loads(head.get("ids") or "{}").get(label, {})
    if steps := ids.get("steps"):
        starts = steps[:: max(1, step * len(steps) // sizes[label])]
    else:
        starts = range(0, ids.get("next", sizes[label]) + 1, step)
    # The first page starts at 0 and the last has no end, so that `check` sees rows that should not be there.
    for start, stop in pairwise([0, *starts[1:], 2**62]):
        parameters = {"context": head["context"], "build": head["build"], "start": start, "stop": stop}
        yield f"{match} WHERE n.id >= $start AND n.id < $stop", columns, parameters

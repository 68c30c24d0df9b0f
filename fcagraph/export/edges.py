"""The attribute topology as a list of edges in CSV or Parquet, or as a graph in GraphML."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from fcagraph.analysis.topology import Topology
from fcagraph.core.arrow import numbers, texts
from fcagraph.core.csv_rows import guarded, write_rows
from fcagraph.model.edge_kinds import EDGE_KINDS

_COLUMNS = ["from", "to", "kind", "weight"]
_EDGES_AT_ONCE = 1 << 16


def write_csv(topology: Topology, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_rows([_COLUMNS], file)
        write_rows(_edges(topology, guarded), file)


def write_parquet(topology: Topology, path: Path) -> None:
    from pyarrow import parquet

    names, kinds = texts(topology.context.attributes), texts(EDGE_KINDS).take(numbers(topology.kinds))
    ends = [names.take(numbers(end)) for end in (topology.sources, topology.targets)]
    parquet.write_table(pa.table([*ends, kinds, numbers(topology.weights)], _COLUMNS), path, compression="zstd")


def write_graphml(topology: Topology, path: Path) -> None:
    from fcagraph.export import graphml  # xml.sax imports all of urllib, which slows every start.

    names = list(map(graphml.escaped, topology.context.attributes))
    nodes = zip(names, names, topology.supports.tolist(), map(graphml.escaped, topology.top.tolist()), strict=True)
    node_keys = {"name": "string", "support": "long", "top": "boolean"}
    graphml.write(path, node_keys, nodes, {"kind": "string", "weight": "long"}, _edges(topology, graphml.escaped))


def _edges(topology: Topology, escaped: Callable[[str], str]) -> Iterator[tuple[str, str, str, int]]:
    names, kinds = np.array(list(map(escaped, topology.context.attributes)), object), np.array(EDGE_KINDS, object)
    for start in range(0, len(topology), _EDGES_AT_ONCE):
        part = slice(start, start + _EDGES_AT_ONCE)
        ends = names[topology.sources[part]], names[topology.targets[part]]
        yield from zip(*ends, kinds[topology.kinds[part]], topology.weights[part].tolist(), strict=True)

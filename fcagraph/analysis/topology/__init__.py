"""The attribute topology: a graph in which two attributes are joined when they share an object.

Mao and Liu: An algorithm for concept lattice construction based on maximum cycles of weight values. CAAI Transactions
on Intelligent Systems 11(4), 2016, definition 3.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from fcagraph.analysis.topology.overlaps import AttributePairs, Overlaps
from fcagraph.core.bits import Array
from fcagraph.core.errors import LimitError
from fcagraph.core.keywords import option
from fcagraph.core.memory import free_memory
from fcagraph.model.column_order import ColumnOrder
from fcagraph.model.context import Context
from fcagraph.model.edge_kinds import CONTAINS, EDGE_KINDS, EQUAL, OVERLAPS
from fcagraph.model.options import support_count
from fcagraph.model.problem import require_context

MAX_EDGES = 20_000_000
_EDGE_BYTES = 64  # With the copies that are made on the way to a store.
_FEW_EDGES = 1 << 20
_RECOUNT_STEPS = 1 << 30


class TopologyEdge(NamedTuple):
    """A `contains` edge runs from the larger column to the smaller; the others run in the order of the table."""

    source: str
    target: str
    kind: str
    weight: int


@dataclass(frozen=True, eq=False, repr=False)
class Topology:
    """Edges as arrays, sorted by their smaller and then their larger attribute number. Iterating gives them by name."""

    context: Context
    sources: Array
    targets: Array
    kinds: Array
    """Places in `EDGE_KINDS` (int8)."""
    weights: Array
    """How many objects have both attributes, to a degree above 0."""
    supports: Array
    """For each attribute, how many objects have it."""
    top: Array
    """Marks the attributes that have objects, and that no other strictly contains."""

    @property
    def top_attributes(self) -> tuple[str, ...]:
        return tuple(self.context.attributes[m] for m in np.flatnonzero(self.top))

    def __len__(self) -> int:
        return len(self.weights)

    def __iter__(self) -> Iterator[TopologyEdge]:
        names = self.context.attributes
        for source, target, kind, weight in zip(self.sources, self.targets, self.kinds, self.weights, strict=True):
            yield TopologyEdge(names[source], names[target], EDGE_KINDS[kind], int(weight))

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` of the edges, with `from`, `to`, `kind` and `weight`."""
        import pyarrow as pa

        from fcagraph.core.arrow import numbers, texts

        names = texts(self.context.attributes)
        ends = [names.take(numbers(end, pa.int32())) for end in (self.sources, self.targets)]
        kinds = texts(EDGE_KINDS).take(numbers(self.kinds, pa.int8()))
        return pa.table([*ends, kinds, numbers(self.weights)], ["from", "to", "kind", "weight"])

    def to_networkx(self) -> Any:
        """A `networkx.DiGraph` on the names. Nodes have `support` and `top`; edges have `kind` and `weight`."""
        import networkx

        graph = networkx.DiGraph()
        nodes = zip(self.context.attributes, self.supports.tolist(), self.top.tolist(), strict=True)
        graph.add_nodes_from((name, {"support": support, "top": top}) for name, support, top in nodes)
        graph.add_edges_from((edge.source, edge.target, {"kind": edge.kind, "weight": edge.weight}) for edge in self)
        return graph

    def __repr__(self) -> str:
        return f"<Topology: {len(self.supports):,} attributes, {len(self):,} edges>"


def topology(context: Context, min_support: int | float | str = 0, max_edges: int = MAX_EDGES) -> Topology:
    """The topology, less the edges whose weight is below `min_support`.

    On a fuzzy context, one attribute contains another when no object has it to a lower degree.

    >>> list(topology(Context.from_dict({"pine": ["conifer"], "larch": ["conifer", "sheds"]})))
    [TopologyEdge(source='conifer', target='sheds', kind='contains', weight=1)]
    """
    require_context(context)
    pairs = _limited(Overlaps(context, max(1, support_count(min_support, len(context.objects)))), max_edges)
    order, supports = ColumnOrder.of(context), context.columns.sizes.astype(np.int32)
    down = pairs.weights == supports[pairs.larger]
    up = pairs.weights == supports[pairs.smaller]
    equal = down & up
    if not context.is_crisp:
        equal[equal] = order.classes[pairs.smaller[equal]] == order.classes[pairs.larger[equal]]
        down[down] = order.is_below(pairs.larger[down], pairs.smaller[down])
        up[up] = order.is_below(pairs.smaller[up], pairs.larger[up])
    kinds = np.full(len(equal), OVERLAPS, np.int8)
    kinds[down | up], kinds[equal] = CONTAINS, EQUAL
    up &= ~equal
    sources, targets = np.where(up, pairs.larger, pairs.smaller), np.where(up, pairs.smaller, pairs.larger)
    top = (supports > 0) & (order.above.sizes == 0)[order.classes]
    return Topology(context, sources, targets, kinds, pairs.weights, supports, top)


def _limited(overlaps: Overlaps, max_edges: int) -> AttributePairs:
    """All the pairs, unless they pass the limit or the free memory."""
    room = free_memory() // _EDGE_BYTES if len(overlaps.numbers) ** 2 > 2 * _FEW_EDGES else max_edges
    limit, count = min(max_edges, room), 0
    parts = [AttributePairs(*np.empty((3, 0), np.int32))]
    for pairs in overlaps:
        parts.append(pairs)
        if (count := count + len(pairs.weights)) > limit:
            parts.clear()
            reason = "the limit" if limit == max_edges else "as many as the free memory holds"
            fitting = _fitting_support(overlaps, limit if limit == max_edges else limit * 3 // 4)
            raise LimitError(
                f"The attribute topology has more than {limit:,} edges, which is {reason}. "
                f"Add {option('min_support', fitting)}, which leaves out the lighter ones."
            )
    return AttributePairs(*map(np.concatenate, zip(*parts, strict=True)))


def _fitting_support(overlaps: Overlaps, limit: int) -> int:
    """The least support that leaves `limit` edges or, if counting takes long, too few attributes for more."""
    supports = overlaps.table.columns.sizes
    if overlaps.steps > _RECOUNT_STEPS:
        return int(np.sort(supports)[::-1][isqrt(2 * limit)]) + 1
    counts = np.zeros(supports.max() + 2, np.int64)
    for pairs in overlaps:
        counts += np.bincount(pairs.weights, minlength=len(counts))
    return int(np.argmax(np.cumsum(counts[::-1])[::-1] <= limit))

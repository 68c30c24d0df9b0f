"""The details of a drawn topology. They come from the table, so they also tell of the edges that are not drawn."""

from itertools import combinations

import numpy as np

from fcagraph.analysis.topology import Topology
from fcagraph.core.bits import Array
from fcagraph.core.text import counted
from fcagraph.drawing.details import MOST_LISTED, MOST_SEARCHED, Details, Entry, Facts, NameList, unsearched
from fcagraph.model.context import Context


def shared_objects(context: Context, one: int, other: int) -> Array:
    return np.intersect1d(context.columns[one], context.columns[other], assume_unique=True)


def shared_counts(context: Context, attributes: Array) -> Array:
    """How many objects each two of these attributes share; 0 on the diagonal."""
    bits = np.packbits(context.columns.take(attributes).to_matrix(len(context.objects)), axis=1)
    counts = np.zeros((len(attributes), len(attributes)), int)
    for one, other in combinations(range(len(attributes)), 2):
        counts[one, other] = counts[other, one] = np.bitwise_count(bits[one] & bits[other]).sum()
    return counts


def topology_details(topology: Topology, attributes: Array, ends: Array, shared: Array, private: bool) -> Details:
    """`attributes` has the attribute of each node, and `ends` the two of each edge. `private` names no object."""
    context, names = topology.context, topology.context.attributes

    def objects(heading: str, some: Array) -> NameList:
        shown = [] if private else some[:MOST_LISTED].tolist()
        return NameList(heading, [context.objects[g] for g in shown], len(some))

    def of_node(attribute: int, counts: Array) -> Facts:
        others = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        remarks = [f"{count:,}" for count in counts[others]]
        near = NameList("Drawn ones that share objects", [names[m] for m in attributes[others]], len(others), remarks)
        top = ", a top attribute" if topology.top[attribute] else ""
        return Facts(f"{names[attribute]}{top}", [near, objects("Objects", context.columns[attribute])])

    def of_edge(one: int, other: int) -> Facts:
        both = shared_objects(context, one, other)
        heading = f"{names[one]} and {names[other]} share {counted(len(both), 'object')}"
        return Facts(heading, [objects("Objects", both)])

    nodes = np.full(len(names), -1)
    nodes[attributes] = np.arange(len(attributes))
    entries = [
        Entry(name, "attribute", nodes.item(m), topology.supports.item(m))
        for m, name in enumerate(names[:MOST_SEARCHED])
    ]
    facts = list(map(of_node, attributes.tolist(), shared)), [of_edge(*pair) for pair in ends.tolist()]
    lacking = unsearched(len(names), None if private else 0)
    return Details(*facts, entries, lacking or "Only attributes are searched. For objects, click a node or an edge.")

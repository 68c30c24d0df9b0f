"""The Hasse diagram of a lattice, or of a part of it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.text import counted, listed
from fcagraph.drawing.choices import Look, Pick
from fcagraph.drawing.concept_details import concept_details
from fcagraph.drawing.figure import RING, Block, Edge, Figure, Label, Node, size_of
from fcagraph.drawing.label_placement import arrange, spots
from fcagraph.drawing.labels import NodeLabels
from fcagraph.drawing.layout import lay_out
from fcagraph.drawing.picked_concepts import picked_concepts, signed_names
from fcagraph.drawing.positions import concept_key, moved, warn_if_crowded
from fcagraph.model.lattice import Lattice


def hasse_figure(lattice: Lattice, pick: Pick | None = None, look: Look | None = None) -> Figure:
    picked, look = picked_concepts(lattice, pick or Pick()), look or Look()
    labels = NodeLabels(picked, look)
    nodes = laid_out([_node(labels, node) for node in range(len(picked.drawn))], picked.edges, look)
    width = float(np.interp(len(picked.edges), [60, 400], [1.2, 0.9]).round(1))
    edges = tuple(
        Edge(upper, lower, "solid" if cover else "dashed", width)
        for (upper, lower), cover in zip(picked.edges.tolist(), picked.covers, strict=True)
    )
    details = partial(concept_details, labels)
    what = "AOC-poset" if lattice.options.aoc else "concept lattice"
    return Figure(nodes, edges, True, picked.summary, labels.legend, look.layers, what, details=details)


def laid_out(nodes: Sequence[Node], edges: Array, look: Look) -> tuple[Node, ...]:
    """The nodes of an order, and their labels, moved to their places. Each edge is an (upper, lower) row."""
    blocks = {
        (i, side): label.block for i, n in enumerate(nodes) for side, label in ((-1, n.above), (1, n.below)) if label
    }
    sizes = (np.array([size_of(blocks.get((i, side), ())) for i in range(len(nodes))]) for side in (-1, 1))
    keys = [node.key for node in nodes]
    points = moved(keys, look, edges, partial(lay_out, edges, *sizes))
    radii = [RING if look.layers else node.radius for node in nodes]
    choices = [spots(block, points[i], side, radii[i]) for (i, side), block in blocks.items()]
    placed = dict(zip(blocks, arrange(choices, [i for i, _ in blocks], points, points[edges]), strict=True))
    if look.positions is not None:
        warn_if_crowded(keys, points, edges, list(placed.values()))
    return tuple(
        node._replace(x=x, y=y, above=placed.get((i, -1)), below=placed.get((i, 1)))
        for i, (node, (x, y)) in enumerate(zip(nodes, points.tolist(), strict=True))
    )


def unplaced(block: Block) -> Label | None:
    return Label(block, 0, 0) if block else None


def _node(labels: NodeLabels, node: int) -> Node:
    drawn = labels.drawn
    intent = signed_names(drawn, drawn.intents[node])
    return Node(
        0,
        0,
        unplaced(labels.above(node)),
        unplaced(labels.below(node)),
        upper_half=node in labels.column_nodes,
        lower_half=node in labels.row_nodes[: len(drawn.context.objects)],
        ringed=node == labels.picked.focus,
        tooltip=f"{{{listed(intent, 60)}}}: {counted(drawn.supports.item(node), 'object')}",
        key=concept_key(intent),
        layer=drawn.layers.item(node),
    )

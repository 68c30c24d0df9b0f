"""The Hasse diagram of a lattice, or of a part of it."""

import numpy as np

from fcagraph.core.notes import note
from fcagraph.drawing.choices import Labels, Pick
from fcagraph.drawing.figure import RADIUS, RING, Edge, Figure, Node, size_of
from fcagraph.drawing.layout import place
from fcagraph.drawing.lettering import arrange, spots
from fcagraph.drawing.part import Part, part_of
from fcagraph.drawing.wording import word
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import choose


def hasse_figure(
    lattice: Lattice, pick: Pick | None = None, labels: str = Labels.REDUCED, title: str | None = None
) -> Figure:
    pick, labels = pick or Pick(), choose(Labels, labels, "--labels")
    part = part_of(lattice, pick)
    if part.summary:
        note(f"Drawn: {part.summary[0].lower()}{part.summary[1:]}")
    wording = word(part, labels, pick.by)
    blocks = {-1: wording.above, 1: wording.below}
    points = place(part.ranks, part.edges, *(np.array([size_of(block) for block in blocks[side]]) for side in blocks))

    ringed = [concept == part.focus for concept in part.concepts]
    written = [(node, side) for side in blocks for node, block in enumerate(blocks[side]) if block]
    choices = [
        spots(blocks[side][node], points[node], side, RING if ringed[node] else RADIUS) for node, side in written
    ]
    placed = dict(
        zip(written, arrange(choices, [node for node, _ in written], points, points[part.edges]), strict=True)
    )
    nodes = tuple(
        Node(x, y, placed.get((i, -1)), placed.get((i, 1)), *halves, ringed[i], wording.tooltips[i])
        for i, ((x, y), halves) in enumerate(zip(points.tolist(), _halves(part), strict=True))
    )
    width = float(np.interp(len(part.edges), [60, 400], [1.2, 0.9]).round(1))
    edges = tuple(
        Edge(upper, lower, "solid" if cover else "dashed", width)
        for (upper, lower), cover in zip(part.edges.tolist(), part.covers, strict=True)
    )
    caption = " ".join([part.summary, *wording.legend]).strip()
    return Figure(nodes, edges, True, title or "", caption, tuple(wording.facts))


def _halves(part: Part) -> list[tuple[bool, bool]]:
    """Whether each concept is an attribute concept, and whether an object concept, in the lattice and not the part."""
    ids = [concept.id for concept in part.concepts]
    filled = (
        np.isin(ids, some).tolist() for some in (part.lattice.column_concepts.members, part.lattice.object_concepts)
    )
    return list(zip(*filled, strict=True))

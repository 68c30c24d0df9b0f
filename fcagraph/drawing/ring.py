"""The attribute topology, with its attributes on a circle."""

from typing import TYPE_CHECKING

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.markup import one_line
from fcagraph.core.notes import note
from fcagraph.drawing.choices import PICKED_EDGES, Labels, Pick
from fcagraph.drawing.figure import RADIUS, RING, Edge, Facts, Figure, Label, Line, Names, Node, size_of
from fcagraph.drawing.geometry import chord_crossings, clearances
from fcagraph.drawing.lettering import arrange, collide
from fcagraph.drawing.text import counted, listed, paragraph, shortened, text_width
from fcagraph.drawing.wording import MOST_LISTED
from fcagraph.model.options import choose, support_count

if TYPE_CHECKING:
    from fcagraph.analysis.topology import Topology

_STYLES = {"contains": "arrow", "equal": "double", "overlaps": "solid"}
_LEGEND = {
    "arrow": "An arrow leads from an attribute to one that it contains.",
    "double": "A double line joins equal attributes.",
}
_MOST_ATTRIBUTES = 40
_WIDEST_SET = 75


def topology_figure(
    topology: "Topology", pick: Pick | None = None, labels: str = Labels.REDUCED, title: str | None = None
) -> Figure:
    from fcagraph.analysis.topology import EDGE_KINDS

    kept, attributes, summary = _picked(topology, pick or Pick())
    if summary:
        note(f"Drawn: {summary[0].lower()}{summary[1:]}")
    pairs = np.searchsorted(attributes, np.column_stack([topology.sources[kept], topology.targets[kept]]))
    weights, named = _weights(topology, kept, choose(Labels, labels, "--labels"))
    angles = 2 * np.pi * (_places(len(attributes), pairs) + 0.5 * (1 - len(attributes) % 2)) / max(len(attributes), 1)
    outward = np.column_stack([np.sin(angles), -np.cos(angles)])
    # The circle grows until its labels are clear of each other, and its short chords of the nodes they pass.
    for radius in max(70, 11 * len(attributes), (48 if named else 44) * len(kept) ** 0.5) * 1.25 ** np.arange(8):
        points = radius * outward
        nodes = [_node(topology, m, point, away) for m, point, away in zip(attributes, points, outward, strict=True)]
        choices = [node.labels for node in nodes]
        choices += [_along(weight, *points[pair]) for weight, pair in zip(weights, pairs, strict=True)]
        placed = arrange(choices, [*range(len(nodes)), *[-1] * len(pairs)], points, points[pairs])
        if not collide(placed, points) and clearances(points, pairs).min(initial=np.inf) > RING + 2:
            break
    styles = [_STYLES[EDGE_KINDS[kind]] for kind in topology.kinds[kept]]
    heaviest = topology.weights[kept].max(initial=1)
    widths = (0.8 + 1.4 * (topology.weights[kept] / heaviest) ** 2).round(1).tolist()
    edges = [
        Edge(*pair, *look) for pair, *look in zip(pairs.tolist(), styles, widths, placed[len(nodes) :], strict=True)
    ]

    legend = [f"An edge {'lists' if named else 'counts'} the objects that its ends share."] if edges else []
    legend += [sentence for style, sentence in _LEGEND.items() if style in styles]
    legend += ["Top attributes are ringed."] if any(node.ringed for node in nodes) else []
    facts = tuple(_facts(topology, m) for m in attributes)
    return Figure(tuple(nodes), tuple(edges), False, title or "", " ".join([summary, *legend]).strip(), facts)


def _picked(topology: "Topology", pick: Pick) -> tuple[Array, Array, str]:
    """The numbers of the edges and of the attributes to draw, and a sentence if they are not all."""
    context = topology.context
    ends = np.column_stack([topology.sources, topology.targets])
    least = support_count(pick.min_support, len(context.objects))
    focus = context.attribute_numbers(pick.around or ())
    wanted = np.flatnonzero((topology.weights >= least) & (np.isin(ends, focus).any(axis=1) if focus else True))
    kept = wanted[np.argsort(-topology.weights[wanted], kind="stable")[: pick.count or PICKED_EDGES]]
    # A circle has room for only so many, so the list also ends at the edge that would bring one more.
    firsts = np.sort(np.unique(ends[kept], return_index=True)[1])
    kept = np.sort(kept[: firsts[_MOST_ATTRIBUTES] // 2] if len(firsts) > _MOST_ATTRIBUTES else kept)
    attributes = np.union1d(ends[kept], focus).astype(np.intp)
    if len(kept) == len(wanted) and not focus and len(context.attributes) <= _MOST_ATTRIBUTES:
        attributes = np.arange(len(context.attributes))

    among = counted(len(wanted), "edge")
    among += f" at {listed([context.attributes[m] for m in focus])}" if focus else ""
    if topology.weights.sum() < (context.rows.sizes * (context.rows.sizes - 1) // 2).sum():  # Light edges are gone.
        least = max(least, topology.weights.min(initial=len(context.objects) + 1))
    among += f" with a weight of {least:,} or more" if least > 1 else ""
    if len(kept) == len(ends) and len(attributes) == len(context.attributes) and least <= 1:
        return kept, attributes, ""
    heaviest = f"{len(kept):,} heaviest of the " if len(kept) < len(wanted) else ""
    return kept, attributes, f"The {heaviest}{among}, on {len(attributes):,} of {len(context.attributes):,} attributes."


def _weights(topology: "Topology", kept: Array, labels: Labels) -> tuple[list[str], bool]:
    """Each edge's shared objects by name, if all are short or names are asked for; else their number."""
    context, counts = topology.context, topology.weights[kept]
    if labels != Labels.COUNTS and counts.max(initial=0) <= 12:
        ends = zip(topology.sources[kept], topology.targets[kept], strict=True)
        shared = (np.intersect1d(context.columns[a], context.columns[b]) for a, b in ends)
        sets = [f"{{{', '.join(shortened(context.objects[g]) for g in objects)}}}" for objects in shared]
        if labels == Labels.FULL or max(map(text_width, sets), default=0) <= _WIDEST_SET:
            return sets, True
    return [f"{count:,}" for count in counts.tolist()], False


def _places(count: int, pairs: Array) -> Array:
    """Each node's place on the circle. A node moves to wherever it makes fewest crossings, until none gains by it."""
    order = list(range(count))
    pairs = pairs[:150]

    def cost(order: list[int]) -> tuple[int, int]:
        chords = np.argsort(order)[pairs]
        spans = np.abs(chords[:, 0] - chords[:, 1])
        return chord_crossings(chords), int(np.minimum(spans, count - spans).sum())

    for _ in range(4):
        before = order
        for node in before:
            others = [other for other in order if other != node]
            order = min([order, *([*others[:at], node, *others[at:]] for at in range(count - 1))], key=cost)
        if order == before:
            break
    return np.argsort(order)


def _node(topology: "Topology", attribute: int, point: Array, away: Array) -> Node:
    name, top = topology.context.attributes[attribute], bool(topology.top[attribute])
    block = tuple(Line(text, "attribute") for text in paragraph(shortened(name), 160) or [""])
    side = np.where(np.abs(away) < 0.01, 0, np.sign(away)) * [1, abs(away[1])]
    x, y = (point + away * ((RING if top else RADIUS) + 5) + side * size_of(block) / 2).tolist()
    tooltip = f"{one_line(name)}: {counted(int(topology.supports[attribute]), 'object')}"
    return Node(
        point.item(0), point.item(1), Label(block, x, y, -int(side[0])), upper_half=True, ringed=top, tooltip=tooltip
    )


def _along(text: str, start: Array, stop: Array) -> list[Label]:
    """Places for a weight on its edge, from the middle outwards."""
    shares = 0.5 + np.array([0, *(hand * step for step in range(1, 16) for hand in (1, -1))]) * 0.025
    return [Label((Line(text, "number"),), *(start + share * (stop - start)).tolist()) for share in shares]


def _facts(topology: "Topology", attribute: int) -> Facts:
    context = topology.context
    objects = context.columns[attribute]
    extent = Names("Objects", tuple(context.objects[g] for g in objects[:MOST_LISTED]), len(objects))
    heading = "Top attribute" if topology.top[attribute] else "Attribute"
    return Facts(f"{heading}, support {len(objects):,}", (Names("Name", (context.attributes[attribute],), 1), extent))

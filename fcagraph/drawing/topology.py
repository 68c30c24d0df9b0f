"""The attribute topology, with its attributes on a circle."""

from functools import partial

import numpy as np

from fcagraph.analysis.topology import Topology
from fcagraph.core.bits import Array
from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import option
from fcagraph.core.sets import Sets
from fcagraph.core.text import counted
from fcagraph.drawing.choices import Labelling, Look, Pick
from fcagraph.drawing.circle import circle_places
from fcagraph.drawing.figure import LOOP, RADIUS, RING, Block, Edge, Figure, Label, Line, Node, size_of
from fcagraph.drawing.geometry import clearances
from fcagraph.drawing.label_placement import arrange, collide
from fcagraph.drawing.picked_edges import picked_edges
from fcagraph.drawing.positions import moved, warn_if_crowded
from fcagraph.drawing.text import balanced, has_comma, paragraph, shortened
from fcagraph.drawing.topology_details import shared_counts, shared_objects, topology_details
from fcagraph.model.context import Context
from fcagraph.model.edge_kinds import EDGE_KINDS
from fcagraph.model.labelling import closures
from fcagraph.model.options import Options
from fcagraph.model.problem import Problem

_STYLES = {"contains": "arrow", "equal": "double", "overlaps": "solid"}
_MOST_NAMED = 12
_MOST_LINES = 3
_WIDEST_SHORT_SET = 75


def topology_figure(topology: Topology, pick: Pick | None = None, look: Look | None = None) -> Figure:
    context, look = topology.context, look or Look()
    kept, attributes, summary = picked_edges(topology, pick or Pick())
    ends = np.column_stack([topology.sources[kept], topology.targets[kept]])
    pairs = np.searchsorted(attributes, ends)
    comma = ";" if has_comma(context.objects) else ","
    named = _names_objects(context, ends, look.labels, comma)
    weights = [_weight(context, one, other, named, comma) for one, other in ends.tolist()]
    loops = {m: _weight(context, m, m, named, comma) for m in attributes.tolist() if look.weakened and topology.top[m]}
    nodes, labels = _laid_out([_node(topology, m, loops.get(m)) for m in attributes.tolist()], pairs, weights, look)

    styles = _weakened(context, ends) if look.weakened else [_STYLES[EDGE_KINDS[k]] for k in topology.kinds[kept]]
    widths = (0.8 + 1.4 * (topology.weights[kept] / topology.weights[kept].max(initial=1)) ** 2).round(1).tolist()
    edges = tuple(Edge(*pair, *rest) for pair, *rest in zip(pairs.tolist(), styles, widths, labels, strict=True))
    shared = shared_counts(context, attributes)
    undrawn = np.triu(shared, 1) > 0
    undrawn[pairs.min(axis=1), pairs.max(axis=1)] = False
    legend = {
        f"An edge {'lists' if named else 'counts'} the objects that its ends share.": edges,
        "Attributes with no line between them may share objects too.": undrawn.any(),
        "An arrow leads from an attribute to one that it contains.": "arrow" in styles,
        "A double line joins equal attributes.": "double" in styles and not look.weakened,
        "An edge is doubled if no other edge has all its objects.": "double" in styles and look.weakened,
        "Top attributes are ringed.": any(node.ringed for node in nodes),
        "A top attribute has a loop, whose weight is all its objects.": loops,
    }
    return Figure(
        nodes,
        edges,
        False,
        f"The weakened topology. {summary}".strip() if look.weakened else summary,
        tuple(sentence for sentence, applies in legend.items() if applies),
        what="weakened topology" if look.weakened else "attribute topology",
        unshown=tuple(map(tuple, np.argwhere(undrawn).tolist())),
        details=partial(topology_details, topology, attributes, ends, shared, look.labels == Labelling.COUNTS),
    )


def _weakened(context: Context, ends: Array) -> list[str]:
    """An edge is doubled if its weight lies in that of no other: if no third attribute has all its objects."""
    if not context.is_crisp:
        raise OptionError(
            f"The weakened topology needs marks, and this table has degrees. Draw {option('topology', True)}."
        )
    sizes = closures(Problem.of(context, Options()).rows, Sets.of(map(set, ends.tolist()))).sizes
    return ["double" if size == 2 else "solid" for size in sizes]


def _names_objects(context: Context, ends: Array, labels: str, comma: str) -> bool:
    """Whether the weights list their objects: if that is asked for, or if all the lists are short."""
    if labels != Labelling.REDUCED:
        return labels == Labelling.FULL
    blocks = (_weight(context, one, other, True, comma) for one, other in ends.tolist())
    return all(len(block) == 1 and size_of(block)[0] <= _WIDEST_SHORT_SET for block in blocks)


def _weight(context: Context, one: int, other: int, named: bool, comma: str) -> Block:
    """The objects that two attributes share, as many as a few lines hold, or else their number."""
    objects = shared_objects(context, one, other)
    if not named:
        return (Line(f"{len(objects):,}", "number"),)
    names = [shortened(context.objects[g]) for g in objects[:_MOST_NAMED].tolist()]
    lines = balanced(names, 170, f"{comma} ")[:_MOST_LINES]
    if left := len(objects) - sum(map(len, lines)):
        lines.append([f"and {left:,} more"])
    text = f"{comma}\n".join(f"{comma} ".join(line) for line in lines)
    return tuple(Line(line, "number") for line in f"{{{text}}}".split("\n"))


def _node(topology: Topology, attribute: int, loop_weight: Block | None) -> Node:
    name = topology.context.attributes[attribute]
    block = tuple(Line(text, "attribute") for text in paragraph(shortened(name), 160) or [""])
    return Node(
        0,
        0,
        Label(block + (loop_weight or ()), 0, 0),
        upper_half=True,
        ringed=bool(topology.top[attribute]) and not loop_weight,
        tooltip=f"{name}: {counted(int(topology.supports[attribute]), 'object')}",
        key=name,
        loop=(0, 0) if loop_weight else None,
    )


def _laid_out(
    nodes: list[Node], pairs: Array, weights: list[Block], look: Look
) -> tuple[tuple[Node, ...], list[Label]]:
    """The nodes in their places, and the edges' labels."""
    count, keys = len(nodes), [node.key for node in nodes]
    angles = 2 * np.pi * (circle_places(count, pairs) + 0.5 * (1 - count % 2)) / max(count, 1)
    outward = np.column_stack([np.sin(angles), -np.cos(angles)])

    def at(points: Array, outward: Array) -> tuple[tuple[Node, ...], list[Label]]:
        placed = tuple(map(_placed, nodes, points, outward))
        choices = [node.labels for node in placed]
        choices += [_along(weight, *points[pair]) for weight, pair in zip(weights, pairs, strict=True)]
        return placed, arrange(choices, [*range(count), *[-1] * len(pairs)], points, points[pairs])

    # The circle grows until its labels are clear of each other, and its short chords of the nodes they pass.
    room = sum((width + 12) * (height + 12) for width, height in map(size_of, weights))
    for radius in max(70, 11 * count, 44 * len(pairs) ** 0.5, room**0.5) * 1.25 ** np.arange(9):
        placed, labels = at(points := radius * outward, outward)
        if not collide(labels, points) and clearances(points, pairs).min(initial=np.inf) > RING + 2:
            break
    if look.positions is not None and count:
        points = moved(keys, look, pairs[:0], points.copy)
        angles = np.arctan2(*(points - points.mean(axis=0)).T)
        placed, labels = at(points, np.column_stack([np.sin(angles), np.cos(angles)]))
        warn_if_crowded(keys, points, pairs, labels)
    return placed, labels[count:]


def _placed(node: Node, point: Array, away: Array) -> Node:
    """The node at this point, with its loop and then its label on the side that `away` points to."""
    (label,), loop = node.labels, away * (LOOP + RADIUS / 2)
    side = np.where(np.abs(away) < 0.01, 0, np.sign(away)) * [1, abs(away[1])]
    outline = 2 * LOOP + RADIUS / 2 if node.loop else node.radius
    x, y = (point + away * (outline + 5) + side * size_of(label.block) / 2).tolist()
    return node._replace(
        x=point.item(0),
        y=point.item(1),
        above=Label(label.block, x, y, -int(side[0])),
        loop=node.loop and (round(loop.item(0), 1), round(loop.item(1), 1)),
    )


def _along(weight: Block, start: Array, stop: Array) -> list[Label]:
    """Places for a weight on its edge, from the middle outwards."""
    shares = 0.5 + np.array([0, *(hand * step for step in range(1, 16) for hand in (1, -1))]) * 0.025
    return [Label(weight, *point) for point in (start + shares[:, None] * (stop - start)).tolist()]

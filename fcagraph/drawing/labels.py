"""What is written at each node of a Hasse diagram.

Reduced labelling is taken within what is drawn: a node gets the attributes that no drawn node above it has, and the
objects that no drawn node below it has to the same degree. So reading upwards gives each intent exactly, and reading
downwards each extent, whatever was left out. On a whole lattice this is the usual labelling.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fcagraph.analysis.stability import direct_deltas
from fcagraph.core.bits import Array
from fcagraph.drawing.choices import Labelling, Look
from fcagraph.drawing.details import MOST_LISTED
from fcagraph.drawing.figure import Block, Line
from fcagraph.drawing.focus import row_intents
from fcagraph.drawing.picked_concepts import PickedConcepts
from fcagraph.drawing.text import balanced, has_comma, paragraph, shortened, text_width
from fcagraph.model import negations
from fcagraph.model.labelling import extents
from fcagraph.model.options import Kind
from fcagraph.model.scales import number_text

MOST_NAMED_OBJECTS = {Labelling.REDUCED: 80, Labelling.FULL: 40, Labelling.COUNTS: -1}
"""With more objects than this in the picture, each node shows its support."""
_MOST_LINES = 9
_MOST_NAMES = 150  # More than those lines can hold.
_WIDEST_NAME = 130


class Extent(NamedTuple):
    """The degree of each object's number, and the objects of a negative extent. Each is cut at `MOST_LISTED`."""

    degrees: dict[int, float]
    negative: list[int]
    negative_support: int


class NodeLabels:
    """The labels of each node of the picked concepts, and the facts behind them."""

    def __init__(self, picked: PickedConcepts, look: Look) -> None:
        self.picked, self.drawn, self.look = picked, picked.drawn, look
        self.reduced = look.labels != Labelling.FULL

    @cached_property
    def extents(self) -> list[Extent]:
        found = []
        for batch in self.drawn.extent_batches():
            degrees = np.ones(len(batch.objects.members)) if batch.degrees is None else batch.degrees
            for i, (start, stop) in enumerate(pairwise(batch.objects.offsets.tolist())):
                first = slice(start, min(stop, start + MOST_LISTED))
                held = dict(zip(batch.objects.members[first].tolist(), degrees[first].tolist(), strict=True))
                negative = np.empty(0, int) if batch.negative is None else batch.negative[i]
                found.append(Extent(held, negative[:MOST_LISTED].tolist(), len(negative)))
        return found

    @cached_property
    def names_objects(self) -> bool:
        most = MOST_NAMED_OBJECTS[Labelling(self.look.labels)]
        if self.drawn.supports.max(initial=0) > most:
            return False
        return len({g for extent in self.extents for g in (*extent.degrees, *extent.negative)}) <= most

    @cached_property
    def deltas(self) -> Array:
        return direct_deltas(self.drawn.problem, self.drawn.intents, self.drawn.supports)

    @cached_property
    def new_columns(self) -> list[Array]:
        """For each node, the columns that no drawn node above it has."""
        intents, new = self.drawn.intents, []
        for node, parents in enumerate(self.drawn.parents):
            inherited = np.zeros(self.drawn.problem.rows.width, bool)
            for parent in parents:
                inherited[intents[parent]] = True
            new.append(intents[node][~inherited[intents[node]]])
        return new

    @cached_property
    def column_nodes(self) -> Array:
        """For each column, the node of its attribute concept, or -1. There, no other row of the table has it."""
        rows = self.drawn.problem.rows
        holders, nodes = np.bincount(rows.sets.members, minlength=rows.width), np.full(rows.width, -1)
        for node, size in enumerate(extents(rows, self.drawn.intents).sizes.tolist()):
            nodes[self.new_columns[node][holders[self.new_columns[node]] == size]] = node
        return nodes

    @cached_property
    def row_nodes(self) -> Array:
        """For each of `row_names`, the node of its object concept, or -1."""
        return self.drawn.intents.find(row_intents(self.drawn.problem))

    @cached_property
    def _commas_in_attributes(self) -> bool:
        return has_comma(self.drawn.context.attributes)

    @cached_property
    def _commas_in_objects(self) -> bool:
        return has_comma(self.drawn.context.objects)

    def above(self, node: int) -> Block:
        columns = self.new_columns[node] if self.reduced else self.drawn.intents[node]
        attributes = self.drawn.context.attributes
        numbers, negated = negations.decoded(columns, attributes)
        had, lacked = numbers[~negated], numbers[negated]
        positive = [attributes[m] for m in had[:_MOST_NAMES].tolist()]
        negative = negations.signed((), (attributes[m] for m in lacked[:_MOST_NAMES].tolist()))
        block = partial(name_block, commas=self._commas_in_attributes)
        return block(positive, "attribute", len(had)) + block(negative, "negative-attribute", len(lacked))

    def below(self, node: int) -> Block:
        numbers = [] if self.names_objects else [f"{self.drawn.supports[node]:,}"]
        if numbers and self.drawn.kind == Kind.ATTRIBUTE_THREE_WAY:
            numbers.append(f"| ¬{self.extents[node].negative_support:,}")
        if self.picked.by_stability:
            numbers.append(f"Δ{self.deltas[node]:,}")
        if self.look.layers:
            numbers.append(f"L{self.drawn.layers[node]}")
        names = self._objects(node) if self.names_objects else ()
        return (*names, Line(" ".join(numbers), "number")) if numbers else names

    def _objects(self, node: int) -> Block:
        names, extent = self.drawn.context.objects, self.extents[node]
        lower = [self.extents[child] for child in self.drawn.children[node].tolist()] if self.reduced else []
        held = [
            names[g] + (f"/{number_text(degree)}" if degree < 1 else "")
            for g, degree in extent.degrees.items()
            if not any(other.degrees.get(g) == degree for other in lower)
        ]
        lacking = [names[g] for g in extent.negative if not any(g in other.negative for other in lower)]
        block = partial(name_block, commas=self._commas_in_objects)
        return block(held, "object") + block(negations.signed((), lacking), "negative-object")

    @property
    def legend(self) -> tuple[str, ...]:
        """Sentences on how to read the labels."""
        picked, kind, named = self.picked, self.drawn.kind, self.names_objects
        open_above = picked.focus is not None or picked.by_stability or any(self.drawn.problem.required)
        moved = bool(picked.summary) and self.reduced and (named or open_above)
        if self.drawn.options.aoc:
            moved = moved and bool((self.row_nodes < 0).any() or (self.column_nodes < 0).any())
        sentences = {
            "A dashed line passes over concepts that are not drawn.": not picked.covers.all(),
            "A line may pass over concepts that introduce no name.": self.drawn.options.aoc,
            "An attribute is written at the highest drawn concepts that have it.": moved and not named,
            "Attributes are written at the highest, and objects at the lowest, drawn concepts that have them.": moved
            and named,
            "The number under a concept is its support.": not named,
            "Δ is the least drop in support to a child.": picked.by_stability,
            "L is the layer: the fewest covers up to the top.": self.look.layers,
            "¬m: no object of the extent has m.": kind == Kind.OBJECT_THREE_WAY,
            "¬g: g has no attribute of the intent.": kind == Kind.ATTRIBUTE_THREE_WAY and named,
            "After ¬ is the number of objects with none of the intent.": kind == Kind.ATTRIBUTE_THREE_WAY and not named,
            "g/d: g is in the extent to degree d.": kind == Kind.FUZZY and named and not self.reduced,
            "g/d: g has degree d here, and at least d above.": kind == Kind.FUZZY and named and self.reduced,
        }
        return tuple(sentence for sentence, applies in sentences.items() if applies and len(self.drawn))


def name_block(names: Sequence[str], role: str, total: int = 0, commas: bool = False) -> Block:
    """The first of `total` names, in a box about three times as wide as high. Those past the last line are counted.

    `commas` says that a name elsewhere in the picture has a comma.
    """
    left, names = max(total, len(names)), [shortened(name) for name in names[:_MOST_NAMES]]
    wrapped = any(" " in name and text_width(name) > _WIDEST_NAME for name in names)
    if names and (commas or wrapped or has_comma(names)):
        # A comma or the end of a line could be inside a name, so semicolons part them.
        ended = [f"{name};" for name in names[:-1]] + [names[-1]]
        groups = [(paragraph(name, _WIDEST_NAME), 1) for name in ended]
    else:
        width = min(max((50 * sum(text_width(f"{name}, ") for name in names)) ** 0.5, 80), 220)
        groups = [([", ".join(line)], len(line)) for line in balanced(names, width, ", ")]
    lines: list[Line] = []
    for texts, count in groups:
        if len(lines) >= _MOST_LINES and left > count:
            break
        lines += [Line(text, role) for text in texts]
        left -= count
    return (*lines, Line(f"and {left:,} more", "number")) if left else tuple(lines)

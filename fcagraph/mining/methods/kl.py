"""Knowledge layers: a lattice from the top, one layer after another.

The knowledge-layering (KL) algorithm, doi:10.13245/j.hust.241105. Its layers and its top-down order are kept. Its steps
intersect extents within one row of a table only, which can miss concepts; here each extent of a layer is intersected
with every attribute's, and the largest results are its children.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from fcagraph.core.bitsets import bitset, to_sets
from fcagraph.mining.methods.growth import Growth
from fcagraph.mining.methods.table import Table, Watch, extent_names, intent_names, lattice_of
from fcagraph.mining.numbering import lectic_order
from fcagraph.model.context import Context
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Method, Options
from fcagraph.model.problem import Problem


class LayerConcept(NamedTuple):
    """A concept as it is known once its layer is complete. Its id is the one that it has in the whole lattice."""

    id: int
    layer: int
    support: int
    intent: tuple[str, ...]
    negative_intent: tuple[str, ...]
    extent: tuple[str, ...]
    negative_extent: tuple[str, ...]


def layers(context: Context, **options: Any) -> Iterator[list[LayerConcept]]:
    """The concepts of layer 0, 1, 2, … A layer is not built until it is asked for. The keywords are those of `mine`.

    >>> trees = Context.from_dict({"oak": ["sheds"], "pine": ["conifer"], "larch": ["conifer", "sheds"]})
    >>> [[concept.intent for concept in layer] for layer in layers(trees)]
    [[()], [('conifer',), ('sheds',)], [('sheds', 'conifer')]]
    """
    problem = Problem.of(context, replace(Options(**options), method=Method.KL))
    descent = Descent(problem, Growth(problem, "Stop at an earlier layer, or raise --min-support."))
    ids = count()
    for number, layer in enumerate(descent):
        found = list(layer.items())
        order = lectic_order(to_sets(list(layer.values()), problem.rows.width), problem.ranks)
        yield [_named(problem, descent.table, next(ids), number, *found[place]) for place in order.tolist()]


def build(problem: Problem, watch: Watch) -> Lattice:
    descent = Descent(problem, watch)
    for _ in descent:
        pass
    return lattice_of(problem, descent.table, descent.concepts, descent.covers)


class Descent:
    """A breadth-first walk down the covers, which reaches each concept first by its shortest way."""

    def __init__(self, problem: Problem, watch: Watch) -> None:
        self.table, self.watch, self.max_layer = Table.of(problem), watch, problem.options.max_layer
        self.forbidden = list(map(bitset, problem.forbidden))
        self.concepts: dict[int, int] = {}
        """The intent of each extent so far."""
        self.covers: list[tuple[int, int]] = []
        self.live: dict[int, int] = {}

    def __iter__(self) -> Iterator[dict[int, int]]:
        """The intent of each extent, a layer at a time."""
        layer = {extent: intent for extent, intent in self.table.tops().items() if self.allows(intent)}
        self.concepts |= layer
        for number in count():
            if not layer:
                return
            self.watch(len(self.concepts))
            yield layer
            layer = self.below(layer, last=number == self.max_layer)

    def below(self, layer: dict[int, int], last: bool) -> dict[int, int]:
        """Record the covers under a layer, and give the concepts that are new. Under the last layer, none are."""
        table, following = self.table, {}
        for extent, intent in layer.items():
            cuts = table.candidates(extent, intent, self.live.pop(intent, table.all_columns))
            live = sum(cuts.values())
            for cut, adding in cuts.items():
                child = intent | adding
                is_new = not last and cut not in self.concepts
                if is_new and table.holds_none(cut, live & ~adding) and self.allows(child):
                    self.concepts[cut] = following[cut] = child
                    self.live[child] = live
                if self.concepts.get(cut) == child:
                    self.covers.append((self.concepts[cut], intent))
            self.watch(len(self.concepts))
        return following

    def allows(self, intent: int) -> bool:
        return not any(term & intent == term for term in self.forbidden)


def _named(problem: Problem, table: Table, id: int, layer: int, extent: int, intent: int) -> LayerConcept:
    return LayerConcept(
        id, layer, table.support(extent), *intent_names(problem, intent), *extent_names(problem, extent)
    )

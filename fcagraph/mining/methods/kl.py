"""Knowledge layers: a lattice from the top, one layer after another.

The knowledge-layering (KL) algorithm, doi:10.13245/j.hust.241105. Its layers and its top-down order are kept. Its steps
intersect extents within one row of a table only, which can miss concepts; here each extent of a layer is intersected
with every attribute's, and the largest results are its children.
"""

from collections.abc import Iterator
from itertools import count
from typing import Unpack

from fcagraph.core.keywords import keywords_of
from fcagraph.mining.methods.table import BitTable, Diagram, LayerConcept
from fcagraph.model.context import Context
from fcagraph.model.options import MiningKeywords, Options


@keywords_of(Options)
def layers(context: Context, **options: Unpack[MiningKeywords]) -> Iterator[list[LayerConcept]]:
    """The concepts of layer 0, 1, 2, … A layer is not built until it is asked for. The keywords are those of `mine`.

    >>> trees = Context.from_dict({"oak": ["sheds"], "pine": ["conifer"], "larch": ["conifer", "sheds"]})
    >>> [[concept.intent for concept in layer] for layer in layers(trees)]
    [[()], [('conifer',), ('sheds',)], [('sheds', 'conifer')]]
    """
    table = BitTable.for_layers(context, options)
    return table.named_layers(Descent(table))


def diagram(table: BitTable) -> Diagram:
    """Walk down until a layer is empty."""
    descent = Descent(table)
    for _ in descent:
        pass
    return Diagram(descent.concepts, descent.covers)


class Descent:
    """A breadth-first walk down the covers, which reaches each concept first by its shortest way."""

    def __init__(self, table: BitTable) -> None:
        self.table = table
        self.concepts: dict[int, int] = {}
        """The intent of each extent so far."""
        self.covers: list[tuple[int, int]] = []
        self.live: dict[int, int] = {}
        """For each intent of the last layer, the columns that cut a parent's extent. No others can cut its own."""

    def __iter__(self) -> Iterator[dict[int, int]]:
        """The intent of each extent, a layer at a time."""
        layer = {extent: intent for extent, intent in self.table.tops().items() if self.allows(intent)}
        self.concepts |= layer
        for number in count():
            if not layer:
                return
            self.table.check_size(len(self.concepts))
            yield layer
            layer = self.below(layer, last=number == self.table.problem.options.max_layer)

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
            self.table.check_size(len(self.concepts))
        return following

    def allows(self, intent: int) -> bool:
        return not any(term & intent == term for term in self.table.forbidden)

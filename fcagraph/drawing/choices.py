"""The choices and limits of drawing, apart from the code so that a command line can list them at no cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import option
from fcagraph.model.options import Options, choose

WHOLE_CONCEPTS = 200
"""So many concepts are drawn in full."""
MOST_CONCEPTS = 1_000
MOST_LINES = 2_500
PICKED_EDGES = 60
"""So many of the attribute topology's edges are drawn, unless `count` says otherwise."""

Positions = Mapping[str, tuple[float, float]]
"""The x and y of nodes, by their keys."""


class Labelling(StrEnum):
    REDUCED = "reduced"
    FULL = "full"
    COUNTS = "counts"


class Measure(StrEnum):
    STABILITY = "stability"
    SUPPORT = "support"


PICKED_CONCEPTS = {Measure.STABILITY: 20, Measure.SUPPORT: 100}
"""Of a lattice that is too large, so many are drawn, unless `count` says otherwise."""


@dataclass(frozen=True)
class Pick:
    """The keywords of `draw` that say which part is drawn."""

    around: Sequence[str] | None = None
    without: Sequence[str] = ()
    around_object: Sequence[str] = ()
    id: int | None = None
    max_layer: int | None = None
    min_support: int | str = 0
    by: str | None = None
    count: int | None = None

    def __post_init__(self) -> None:
        Options(max_layer=self.max_layer, min_support=self.min_support)  # It checks the two as mining does.
        choose(Measure, self.by or Measure.STABILITY, "by")
        if self.count is not None and not 1 <= self.count <= MOST_CONCEPTS:
            raise OptionError(f"{option('count', self.count)} is out of range. Give 1 to {MOST_CONCEPTS:,}.")
        if self.id is not None and self.has_focus:
            raise OptionError(f"A concept is named by {option('around')} or by {option('id')}. Give one of the two.")

    @property
    def has_focus(self) -> bool:
        return self.around is not None or bool(self.without or self.around_object)

    @property
    def measure(self) -> Measure:
        return Measure(self.by or Measure.STABILITY)

    def room(self, candidates: int) -> int:
        """How many of so many concepts are drawn."""
        default = candidates if candidates <= WHOLE_CONCEPTS else PICKED_CONCEPTS[self.measure]
        return min(candidates, self.count or default)


@dataclass(frozen=True)
class Look:
    """The keywords of `draw` that say how it is drawn."""

    labels: str = Labelling.REDUCED
    layers: bool = False
    weakened: bool = False
    positions: Positions | None = None
    movable: bool = False
    """Whether the reader can drag the nodes. Faulty positions are then mended, since this is where to correct them."""

    def __post_init__(self) -> None:
        choose(Labelling, self.labels, "labels")

"""The choices and limits of drawing, apart from the code so that a command line can list them at no cost."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from fcagraph.core.errors import OptionError
from fcagraph.model.options import Options, choose

WHOLE_CONCEPTS = 200
"""So many concepts are drawn in full."""
PICKED_CONCEPTS = 100
"""Of more, so many are picked, unless `count` says otherwise."""
MOST_CONCEPTS = 1_000
MOST_LINES = 2_500
PICKED_EDGES = 60
"""So many of the attribute topology's edges are drawn, unless `count` says otherwise."""


class Labels(StrEnum):
    REDUCED = "reduced"
    FULL = "full"
    COUNTS = "counts"


class Measure(StrEnum):
    SUPPORT = "support"
    STABILITY = "stability"


@dataclass(frozen=True)
class Pick:
    """The options that pick a part. Each has the name of its command-line option."""

    around: Iterable[str] | None = None
    without: Iterable[str] = ()
    max_layer: int | None = None
    min_support: int | str = 0
    by: str = Measure.SUPPORT
    count: int | None = None

    def __post_init__(self) -> None:
        Options(max_layer=self.max_layer, min_support=self.min_support)
        choose(Measure, self.by, "--by")
        if self.count is not None and not 1 <= self.count <= MOST_CONCEPTS:
            raise OptionError(f"--count is {self.count}. Give a whole number from 1 to {MOST_CONCEPTS:,}.")

    @property
    def has_focus(self) -> bool:
        return self.around is not None or bool(self.without)

    def room(self, candidates: int) -> int:
        """How many of so many concepts are drawn."""
        return min(candidates, self.count or (candidates if candidates <= WHOLE_CONCEPTS else PICKED_CONCEPTS))

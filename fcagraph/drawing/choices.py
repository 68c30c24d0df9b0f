"""The choices and limits of drawing, apart from the code so that a command line can list them at no cost."""

from enum import StrEnum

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

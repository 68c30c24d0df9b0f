"""What the best concepts are chosen by. It stands apart from `stability`, so that a query imports no NumPy."""

from enum import StrEnum


class Ranking(StrEnum):
    STABILITY = "stability"
    SUPPORT = "support"

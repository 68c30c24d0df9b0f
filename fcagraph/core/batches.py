"""Long work cut into batches, between which Ctrl-C is heard and limits are checked."""

from collections.abc import Iterator

import numpy as np

from fcagraph.core.bits import Array

BATCH_STEPS = 1 << 27


def even_batches(count: int, cost: int, budget: int = BATCH_STEPS) -> Iterator[tuple[int, int]]:
    """`batches` for `count` jobs that each cost the same."""
    return batches(np.broadcast_to(cost, count), budget)


def batches(costs: Array, budget: int = BATCH_STEPS) -> Iterator[tuple[int, int]]:
    """(start, stop) of consecutive runs that each cost at most `budget`, or hold one job alone."""
    spent = np.cumsum(costs)
    start = 0
    while start < len(spent):
        stop = max(start + 1, int(np.searchsorted(spent, spent[start] - costs[start] + budget, "right")))
        yield start, stop
        start = stop

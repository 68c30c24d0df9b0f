"""An order of nodes around a circle in which few chords cross."""

import numpy as np

from fcagraph.core.bits import Array

_MOST_CHORDS = 150


def circle_places(count: int, pairs: Array) -> Array:
    """Each node's place on the circle. A node moves to wherever it makes fewest crossings, until none gains by it."""
    places, pairs = np.arange(count), pairs[:_MOST_CHORDS]
    for _ in range(4):
        before = places
        for node in np.argsort(before).tolist():
            # Staying comes first, so that it wins a tie.
            targets = np.array([places[node], *range(count - 1)])
            others = places - (places > places[node])
            trials = others + (others >= targets[:, None])
            trials[:, node] = targets
            chords = trials[:, pairs]
            low, high = chords.min(axis=2), chords.max(axis=2)
            lengths = np.minimum(high - low, count - high + low).sum(axis=1)
            own = (pairs == node).any(axis=1)
            places = trials[np.lexsort([lengths, _crossings(low, high, own)])[0]]
        if np.array_equal(places, before):
            break
    return places


def _crossings(low: Array, high: Array, own: Array) -> Array:
    """For each trial, how often the chords that `own` marks cross the others."""
    first, last, other_first, other_last = low[:, own, None], high[:, own, None], low[:, None], high[:, None]
    ahead = (first < other_first) & (other_first < last) & (last < other_last)
    behind = (other_first < first) & (first < other_last) & (other_last < last)
    return (ahead | behind).sum(axis=(1, 2))

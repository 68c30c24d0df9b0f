"""Covering crosses greedily, after GreConD (Belohlavek and Vychodil, 2010), and dropping the factors not needed."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from fcagraph.analysis.factors.crosses import Crosses, Rectangle
from fcagraph.core.bits import Array
from fcagraph.core.notes import progress

_NARROWING_STEPS = 1 << 27
_STEPS_OF_A_CALL = 1 << 14  # What NumPy's calls cost, in crosses read.


def by_gain(crosses: Crosses, rectangles: Sequence[Rectangle], worth: Array) -> Iterator[Rectangle]:
    """Yield the rectangle whose crosses are worth most, while any is worth something. The caller lowers `worth`.

    Gains only fall, so a rectangle is counted again only when its old gain would put it first.
    """
    queue = [(-int(worth[crosses.inside(rectangle)].sum()), i) for i, rectangle in enumerate(rectangles)]
    heapq.heapify(queue)
    while queue and queue[0][0] < 0:
        loss, i = queue[0]
        if (now := -int(worth[crosses.inside(rectangles[i])].sum())) == loss:
            yield rectangles[i]
        else:
            heapq.heapreplace(queue, (now, i))


def greedy_cover(crosses: Crosses, worth: Array, needed: int) -> list[Rectangle]:
    """Concepts whose crosses are worth `needed`. Each is the best attribute concept, narrowed while that pays."""
    worth, steps, cover = worth.astype(np.int64), 0, list[Rectangle]()
    for rectangle in by_gain(crosses, crosses.attribute_concepts, worth):
        while steps < _NARROWING_STEPS:
            steps += _STEPS_OF_A_CALL + len(rectangle.extent) * len(crosses) // len(crosses.rows)
            if (narrower := _narrowed(crosses, rectangle, worth)) is None:
                break
            rectangle = narrower
        cover.append(rectangle)
        progress(f"Covering: {len(cover):,} factors")
        inside = crosses.inside(rectangle)
        if (needed := needed - int(worth[inside].sum())) <= 0:
            break
        worth[inside] = 0
    return cover


def _narrowed(crosses: Crosses, rectangle: Rectangle, worth: Array) -> Rectangle | None:
    """The concept with the one further column that adds most, if any adds something."""
    held, places = worth[crosses.inside(rectangle)].sum(axis=1), crosses.in_rows(rectangle.extent)
    owners, columns = places.owners, crosses.rows.members[places.members]
    gains = np.bincount(columns, held[owners] + worth[places.members], crosses.width)
    gains[rectangle.intent] = 0
    if gains.max() <= held.sum():
        return None
    extent = rectangle.extent[owners[columns == gains.argmax()]]
    return Rectangle(extent, np.flatnonzero(np.bincount(crosses.rows.take(extent).members) == len(extent)))


def pruned(crosses: Crosses, cover: Sequence[Rectangle]) -> list[Rectangle]:
    """The cover without the rectangles that the others make needless. Small ones go first."""
    times, kept = _times_covered(crosses, cover), []
    for rectangle in sorted(cover, key=lambda rectangle: len(rectangle.extent) * len(rectangle.intent)):
        inside = crosses.inside(rectangle)
        if times[inside].min() > 1:
            times[inside] -= 1
        else:
            kept.append(rectangle)
    return kept


def rows_in_need(crosses: Crosses, cover: Sequence[Rectangle]) -> list[Array]:
    """For each rectangle, the rows that keep it when each row drops those it can do without, narrow ones first."""
    times, needing = _times_covered(crosses, cover), {}
    for i in sorted(range(len(cover)), key=lambda i: (len(cover[i].intent), -i)):
        inside = crosses.inside(cover[i])
        spare = times[inside].min(axis=1) > 1
        times[inside[spare]] -= 1
        needing[i] = cover[i].extent[~spare]
    return [needing[i] for i in range(len(cover))]


def _times_covered(crosses: Crosses, cover: Sequence[Rectangle]) -> Array:
    times = np.zeros(len(crosses), np.int32)
    for rectangle in cover:
        times[crosses.inside(rectangle)] += 1
    return times

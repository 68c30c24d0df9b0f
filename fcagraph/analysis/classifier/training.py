"""From a table with classes to what the rules are learnt from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from fcagraph.analysis.classifier.covering import TrainingSet
from fcagraph.analysis.conditions import Classes, Condition, meeting
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.model.context import Context


def most_telling(table: Context, conditions: Sequence[Condition], classes: Classes, count: int) -> list[Condition]:
    """The conditions on those `count` of their attributes that have the highest χ² against the classes."""
    offered = {condition.attribute for condition in conditions}
    telling = set(islice((name for name in _by_chi_squared(table, classes) if name in offered), count))
    return [condition for condition in conditions if condition.attribute in telling]


def _by_chi_squared(table: Context, classes: Classes) -> Iterator[str]:
    totals, width = np.bincount(classes.numbers[classes.numbers >= 0]), len(table.attributes)
    theirs, count = classes.numbers[table.rows.owners], totals.sum()
    cells, counts = np.unique((table.rows.members.astype(np.int64) << 32 | theirs)[theirs >= 0], return_counts=True)
    sizes = np.bincount(cells >> 32, counts, width)
    spread = np.bincount(cells >> 32, counts**2 / totals[cells.astype(np.int32)], width) - sizes**2 / count
    order = np.argsort(-spread / (sizes * (count - sizes)).clip(1), kind="stable")
    return map(table.attributes.__getitem__, order.tolist())


def training_set(table: Context, conditions: Sequence[Condition], classes: Classes) -> TrainingSet:
    """The objects class by class. Each class fills its last word with copies of the first object, which never count."""
    order = np.argsort(classes.numbers, kind="stable")[(classes.numbers < 0).sum() :]
    sizes = np.bincount(classes.numbers[order])
    starts = offsets_of((sizes + 63) // 64)
    places = np.arange(len(order)) + np.repeat(64 * starts[:-1] - offsets_of(sizes)[:-1], sizes)
    padded = np.zeros(64 * starts[-1], np.int64)
    padded[places] = order
    arranged = replace(
        table, objects=tuple(map(table.objects.__getitem__, padded.tolist())), rows=table.rows.take(padded)
    )
    everyone = Sets(np.array([0, len(places)]), places.astype(np.int32)).to_words(len(padded))[0]
    words = np.ascontiguousarray(meeting(arranged, conditions).T)
    return TrainingSet(words.view(np.uint64), starts[:-1], everyone.view(np.uint64))

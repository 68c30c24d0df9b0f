"""Which rules come first, and which of them a limit keeps."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fcagraph.analysis.rules.found import FoundRules
from fcagraph.analysis.rules.options import RuleMeasure
from fcagraph.core.bits import Array


class RuleOrder(NamedTuple):
    by: str
    limit: int | None
    balanced: bool
    objects: int
    counts: Array
    """The support of each column."""

    def measures(self, found: FoundRules) -> tuple[Array, Array, Array]:
        """Each is one division of whole numbers, so that equal fractions tie."""
        supports, bases = found.supports.astype(np.int64), found.premise_supports.astype(np.int64)
        return supports, supports / bases, supports * self.objects / (bases * self.counts[found.conclusions])

    def best(self, found: FoundRules) -> FoundRules:
        """The rules in order, as far as the limit allows. What ties in all stays as it came."""
        supports, confidences, lifts = self.measures(found)
        keys = {
            RuleMeasure.LIFT: (lifts, supports, confidences),
            RuleMeasure.CONFIDENCE: (confidences, supports, lifts),
            RuleMeasure.SUPPORT: (supports, lifts, confidences),
        }
        lengths = np.count_nonzero(found.premises >= 0, axis=1)
        order = _falling([*keys[RuleMeasure(self.by)], -lengths])
        if self.balanced and self.limit is not None:
            conclusions, turns = found.conclusions[order], np.empty(len(order), np.int64)
            grouped = np.argsort(conclusions, kind="stable")
            turns[grouped] = np.arange(len(order)) - conclusions[grouped].searchsorted(conclusions[grouped])
            order = order[np.sort(np.argsort(turns, kind="stable")[: self.limit])]
        return found.take(order[: self.limit])

    def shortlist(self, batches: Iterable[FoundRules]) -> FoundRules:
        """Rules among which the best are, in memory that follows the limit. What ties in all stays as it came."""
        parts, held = list[FoundRules](), 0
        for found in batches:
            parts.append(found)
            held += len(found.supports)
            if self.limit is not None and held > 2 * self.limit:
                parts, held = [self.best(FoundRules.joined(parts))], self.limit
        return FoundRules.joined(parts)


def _falling(keys: Sequence[Array]) -> Array:
    """The stable order by several falling keys. Sorting their ranks as one number is much quicker than `lexsort`."""
    count = len(keys[0])
    ranks = np.zeros(count, np.int64)
    for key in [*keys, -np.arange(count)]:
        rising = key.max(initial=0) - key if key.dtype.kind == "i" else np.unique(-key, return_inverse=True)[1]
        size = int(rising.max(initial=0)) + 1
        if (int(ranks.max(initial=0)) + 1) * size >= 1 << 63:
            ranks = np.unique(ranks, return_inverse=True)[1]
        ranks = ranks * size + rising
    return np.sort(ranks) % size  # The last key was each rule's own place.

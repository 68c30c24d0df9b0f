"""What goes into a search for rules, and what comes out, as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets, offsets_of


class RuleColumns(NamedTuple):
    """What rules are made of."""

    rows: Sets
    counts: Array
    """The support of each column."""
    origins: Array
    """A rule's conclusion has another origin than each member of its premise."""


class FoundRules(NamedTuple):
    """Some rules."""

    premises: Array
    """A row of columns for each rule, in no order and filled up with -1."""
    conclusions: Array
    supports: Array
    premise_supports: Array

    @classmethod
    def joined(cls, parts: Sequence["FoundRules"]) -> "FoundRules":
        if not parts:
            return cls(np.empty((0, 1), np.int32), *np.empty((3, 0), np.int32))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, places: Array) -> "FoundRules":
        return FoundRules(*(values.take(places, axis=0) for values in self))

    def premise_sets(self) -> Sets:
        rising = np.sort(self.premises, axis=1)
        return Sets(offsets_of(np.count_nonzero(rising >= 0, axis=1)), rising[rising >= 0])

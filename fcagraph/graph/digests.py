"""A concept's digest: one number for its intent as a set of names. A write finds the concepts that survive by it.

It is the sum of a hash for each name, so it depends on no order, and on nothing else in the table.
"""

from collections.abc import Sequence

import numpy as np

from fcagraph.core.batches import batches
from fcagraph.core.bits import Array
from fcagraph.core.sets import Sets
from fcagraph.graph import schema
from fcagraph.graph.name_hashes import name_hash
from fcagraph.model.negations import decoded

CONCEPT_KEYS = schema.CONCEPT.only("id", "support", "digest")

_MEMBERS = 1 << 20


def digests_of(intents: Sets, attributes: Sequence[str]) -> Array:
    numbers, negated = decoded(np.arange(int(intents.members.max(initial=-1)) + 1), attributes)
    signed = zip(numbers.tolist(), negated.tolist(), strict=True)
    hashes = np.array([name_hash(attributes[number], sign) for number, sign in signed], np.int64)
    digests = np.zeros(len(intents), np.int64)
    for start, stop in batches(intents.sizes, _MEMBERS):
        some = intents.span(start, stop)
        filled = some.sizes > 0
        digests[start:stop][filled] = np.add.reduceat(hashes[some.members], some.offsets[:-1][filled])
    return digests

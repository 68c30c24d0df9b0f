"""Closures, and with them the reduced labelling: where each object and each attribute is introduced."""

from functools import cached_property

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.bitsets import bitset, minimal_sets
from fcagraph.core.intersections import intersections
from fcagraph.core.sets import Sets
from fcagraph.model.kinds import Rows, object_intents
from fcagraph.model.problem import Problem


def extents(rows: Rows, intents: Sets) -> Sets:
    """For each set of columns, the rows that hold it."""
    return intersections(rows.sets.transposed(rows.width), len(rows.sets), intents)


def closures(rows: Rows, generators: Sets) -> Sets:
    """For each set of columns, the intent that it generates."""
    return intersections(rows.sets, rows.width, extents(rows, generators))


class Labels:
    """The intents at which names are introduced, to be looked for among any concepts of a lattice."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @cached_property
    def of_objects(self) -> Sets:
        return object_intents(self.problem.context, self.problem.kind)

    @cached_property
    def of_columns(self) -> tuple[Array, Array, Sets]:
        """Pairs of a column and the number of an intent, and those intents.

        Under `--require` a column is introduced where it meets each term, unless another term meets it higher up.
        """
        rows, terms = self.problem.rows, self.problem.required
        supports = np.bincount(rows.sets.members, np.repeat(rows.weights, rows.sets.sizes), rows.width)
        occurs = np.bincount(rows.sets.members, minlength=rows.width) > 0
        columns = np.flatnonzero((supports >= self.problem.min_support) & occurs)
        intents = closures(rows, Sets.of({column, *term} for column in columns.tolist() for term in terms))
        kept = np.arange(len(intents))
        if len(terms) > 1:
            starts = range(0, len(intents), len(terms))
            kept = np.array([at + i for at in starts for i in highest(intents.span(at, at + len(terms)))], np.int64)
        # The columns that no row has share one copy of the bottom's intent.
        unused = np.flatnonzero(~occurs)
        return (
            np.concatenate([columns[kept // len(terms)], unused]),
            np.concatenate([kept, np.full(len(unused), len(intents))]),
            Sets.joined([intents, Sets.of([range(rows.width)])]),
        )

    def object_concepts(self, intents: Sets) -> Array:
        """For each object, the place of its object concept among `intents`, or -1."""
        return intents.find(self.of_objects)

    def column_concepts(self, intents: Sets) -> Sets:
        """For each column, the places among `intents` of the highest concepts that hold it."""
        columns, numbers, wanted = self.of_columns
        places = intents.find(wanted)[numbers]
        return Sets.from_pairs(columns[places >= 0], places[places >= 0], self.problem.rows.width)


def highest(intents: Sets) -> list[int]:
    """The places of the intents that contain no other; of equal ones, the first."""
    family = [bitset(intent) for intent in intents]
    return [family.index(intent) for intent in minimal_sets(family)]

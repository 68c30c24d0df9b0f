"""The Luxenburger basis of the association rules, which has one rule for each cover (Luxenburger, 1991).

The parent's intent suggests what the child's adds to it. With the canonical basis these give every association rule,
since confidences multiply along a chain of covers.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from fcagraph.analysis.listing import Listing
from fcagraph.analysis.requirements import refuse_decisions, require_lattice_covers, require_plain_extents
from fcagraph.analysis.rules.options import BASIS_CONFIDENCE, checked_limit
from fcagraph.analysis.statements import Rule, columns_named, sides
from fcagraph.core.arrow import numbers
from fcagraph.core.batches import batches
from fcagraph.core.bits import Array, popcount
from fcagraph.core.kernel import kernel
from fcagraph.core.keywords import as_list, option
from fcagraph.core.memory import require_memory
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.model.kinds import Rows
from fcagraph.model.lattice import Lattice
from fcagraph.model.negations import name_lists
from fcagraph.model.options import share_of, support_count


@dataclass(frozen=True, kw_only=True)
class CoverRule(Rule):
    """The rule of a cover, with the ids of its two concepts."""

    parent: int
    child: int


@dataclass(frozen=True, repr=False, eq=False)
class CoverRules(Listing[CoverRule]):
    """Rules by falling support, then falling confidence, then the ids of the cover's two concepts."""

    lattice: Lattice
    parents: Array
    """The places of the concepts whose intents are the premises."""
    children: Array
    conclusions: Sets
    supports: Array
    confidences: Array
    lifts: Array

    def __len__(self) -> int:
        return len(self.supports)

    def at(self, place: int) -> CoverRule:
        premise = self.lattice.intents[self.parents[place]]
        named = sides(self.lattice.context.attributes, premise.tolist(), self.conclusions[place].tolist())
        return CoverRule(**named, **{name: values.item(place) for name, values in self._numbers.items()})

    def to_arrow(self) -> Any:
        lattice, premises = self.lattice, self.lattice.intents.take(self.parents)
        names = name_lists(lattice.context.attributes, lattice.kind, premise=premises, conclusion=self.conclusions)
        types = {"confidence": pa.float64(), "lift": pa.float64()}
        return pa.table({key: numbers(of, types.get(key, pa.int64())) for key, of in self._numbers.items()} | names)

    @cached_property
    def _numbers(self) -> dict[str, Array]:
        measures = {"support": self.supports, "confidence": self.confidences, "lift": self.lifts}
        return {"parent": self.lattice.ids[self.parents], "child": self.lattice.ids[self.children]} | measures

    def __repr__(self) -> str:
        return f"<CoverRules: {len(self):,}>"


def cover_rules(
    lattice: Lattice,
    min_confidence: float | str = BASIS_CONFIDENCE,
    min_support: int | float | str = 1,
    then: Iterable[str] = (),
    then_not: Iterable[str] = (),
    limit: int | None = None,
) -> CoverRules:
    """The rules of the kept covers. A rule that no object bears out is left out.

    Each conclusion holds all of `then` and, for the object three-way kind, the negations of all of `then_not`.
    """
    require_plain_extents(lattice.kind, "association rules")
    require_lattice_covers(lattice.options.aoc, "The basis of the rules")
    least = float(share_of(min_confidence, "min_confidence"))
    then, then_not, context = as_list(then), as_list(then_not), lattice.context
    refuse_decisions(then + then_not, lattice.options.decisions)
    wanted = columns_named(context, lattice.kind, then, then_not)
    objects, supports = len(context.objects), lattice.supports
    parents, children = lattice.children.owners, lattice.children.members
    confidences = supports[children] / supports[parents]
    keep = (confidences >= least) & (supports[children] >= max(1, support_count(min_support, objects)))
    for column in wanted:
        holds = lattice.intents.holding([column])
        keep &= holds[children] & ~holds[parents]
    parents, children, confidences = parents[keep], children[keep], confidences[keep]
    order = np.lexsort((lattice.ids[children], lattice.ids[parents], -confidences, -supports[children]))
    order = order[: checked_limit(limit)]
    parents, children, confidences = parents[order], children[order], confidences[order]
    conclusions = _added(lattice.intents, parents, children)
    lifts = confidences * objects / _supports(lattice.problem.rows, conclusions)
    return CoverRules(lattice, parents, children, conclusions, supports[children], confidences, lifts)


def _cure() -> str:
    return f"Raise {option('min_confidence')} or {option('min_support')}."


def _added(intents: Sets, parents: Array, children: Array) -> Sets:
    offsets = offsets_of(intents.sizes[children] - intents.sizes[parents])
    require_memory(16 * int(offsets[-1]), "The list of rules", _cure())
    added = Sets(offsets, np.empty(offsets[-1], np.int32))
    steps = intents.sizes[children]
    for start, stop in batches(steps):
        out = added.members[offsets[start] : offsets[stop]]
        _subtract.sized(steps.sum())(intents.offsets, intents.members, parents[start:stop], children[start:stop], out)
    return added


def _supports(rows: Rows, sets: Sets) -> Array:
    """How many rows hold each set. Equal sets are counted once, and single columns by their size."""
    supports = np.bincount(rows.sets.members, minlength=rows.width)[sets.members[sets.offsets[:-1]]]
    longer = np.flatnonzero(sets.sizes > 1)
    if len(longer):
        several = sets.take(longer)
        firsts, copies = several.distinct()
        distinct = several.take(firsts)
        used, members = np.unique(distinct.members, return_inverse=True)
        require_memory(len(used) * len(rows.sets) // 8, "Finding the lifts", _cure())
        words = rows.sets.transposed(rows.width).take(used).to_words(len(rows.sets))
        counts, steps = np.zeros(len(distinct), np.int64), distinct.sizes * words.shape[1]
        for start, stop in batches(steps):
            _count_common.sized(steps.sum())(words, distinct.offsets[start : stop + 1], members, counts[start:stop])
        supports[longer] = counts[copies]
    return supports


@kernel
def _subtract(offsets: Array, members: Array, parents: Array, children: Array, out: Array) -> None:
    written = 0
    for cover in range(len(parents)):
        at, stop = offsets[parents[cover]], offsets[parents[cover] + 1]
        for column in members[offsets[children[cover]] : offsets[children[cover] + 1]]:
            if at < stop and members[at] == column:
                at += 1
            else:
                out[written] = column
                written += 1


@kernel
def _count_common(words: Array, offsets: Array, members: Array, counts: Array) -> None:
    for index in range(len(counts)):
        first, others = words[members[offsets[index]]], members[offsets[index] + 1 : offsets[index + 1]]
        for i in range(len(first)):
            word = first[i]
            if word:
                for column in others:
                    word &= words[column, i]
                counts[index] += popcount(word)

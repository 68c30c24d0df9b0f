"""CCLA: a constrained lattice, built by inserting one object after another.

Zhang, Zhang and Hu: Constrained concept lattice and its construction method. CAAI Transactions on Intelligent Systems
1(2), 2006. The paper has no minimum support; `Insertion.promote` adds it.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from heapq import heappop, heappush

from fcagraph.core.bitsets import full, members
from fcagraph.mining.methods.table import BitTable, Diagram


def diagram(table: BitTable) -> Diagram:
    return Insertion.of(table).diagram(table.min_support)


class Insertion:
    """The kept concepts of the rows so far. A concept is known by its intent, which no insertion changes."""

    def __init__(self, table: BitTable) -> None:
        self.table = table
        self.extents: dict[int, int] = {}
        self.parents: dict[int, list[int]] = {}
        self.by_size: defaultdict[int, list[int]] = defaultdict(list)
        self.frequent: dict[int, int] = {}
        """For some concepts, columns that are known to cut a frequent extent out of theirs."""

    @classmethod
    def of(cls, table: BitTable) -> "Insertion":
        """Start with the bottom alone, if it is kept, and insert every row. `--ignore` has blanked them already."""
        insertion = cls(replace(table, rows=[], columns=[0] * len(table.columns), counted=0))
        if not table.min_support:
            insertion.add(table.all_columns, 0, [])
        for number, row in enumerate(table.rows):
            insertion.insert(row, table.counted >> number & 1)
        return insertion

    @classmethod
    def resuming(cls, table: BitTable, intents: list[int], parents: Iterable[list[int]]) -> "Insertion":
        """Go on from a table's lattice, from which neither `--max-layer` nor `--ignore` has dropped concepts."""
        insertion = cls(table)
        for intent, places in zip(intents, parents, strict=True):
            insertion.add(intent, table.extent(intent), [intents[place] for place in places])
            table.check_size(len(insertion.extents))
        return insertion

    def insert(self, row: int, weight: int = 1) -> None:
        """Add a row to the extents of the concepts whose intent it has, and make a concept of each new intersection."""
        table, newcomer = self.table, 1 << len(self.table.rows)
        table.rows.append(row)
        table.counted |= newcomer * weight
        for column in members(row):
            table.columns[column] |= newcomer
        if not self.is_wanted(row):
            return
        generators = self.generators(row)
        for meet, generator in generators.items():
            if meet == generator:
                self.extents[meet] |= newcomer
            else:
                self.split(generator, row, self.extents[generator] | newcomer)
        if table.min_support and weight:
            self.promote(row, generators)
        table.check_size(len(self.extents))

    def is_wanted(self, intent: int) -> bool:
        return any(term & intent == term for term in self.table.required)

    def generators(self, row: int) -> dict[int, int]:
        """Each wanted intersection of the row with an intent, and the smallest intent that gives it."""
        sizes = sorted(self.by_size, reverse=True)
        smallest = {intent & row: intent for size in sizes for intent in self.by_size[size]}
        if self.table.required == [0]:
            return smallest
        return {meet: intent for meet, intent in smallest.items() if self.is_wanted(meet)}

    def split(self, generator: int, row: int, extent: int) -> None:
        """Put the new concept directly above its generator, and mend the covers.

        Its parents are the lowest intersections of the row with the generator's parents. It comes between the generator
        and those of its parents that the row has.
        """
        above = self.parents[generator]
        parents: list[int] = []
        for meet in sorted({parent & row for parent in above}, key=int.bit_count, reverse=True):
            if not any(meet & lower == meet for lower in parents) and self.is_wanted(meet):
                parents.append(meet)
        self.add(generator & row, extent, parents)
        self.parents[generator] = [generator & row, *(parent for parent in above if parent & row != parent)]

    def promote(self, row: int, marked: Iterable[int]) -> None:
        """Add the concepts that the row has just made frequent: tops, or children of the `marked`, which have the row.

        Parents go first, since a column can cut a frequent extent out of a concept only if it does out of each parent.
        """
        table = self.table
        waiting = sorted((intent.bit_count(), intent) for intent in [*marked, *self.promoted_tops(row)])
        while waiting:
            intent = heappop(waiting)[1]
            known = self.frequent.get(intent, intent)
            doubtful = row & ~known
            for parent in self.parents[intent]:
                doubtful &= self.frequent[parent]
            cuts = table.cuts(self.extents[intent], doubtful) if doubtful else {}
            self.frequent[intent] = known = known | sum(cuts.values())
            for cut, adding in cuts.items():
                child = intent | adding
                if table.support(cut) == table.min_support and table.holds_none(cut, known & ~child):
                    if child not in self.extents:
                        self.add(child, cut, [])
                        heappush(waiting, (child.bit_count(), child))
                        table.check_size(len(self.extents))
                    self.parents[child].append(intent)

    def promoted_tops(self, row: int) -> list[int]:
        """Add the highest concepts that the row has just made frequent."""
        table = self.table
        terms = (term for term in table.required if term & row == term)
        if all(table.support(table.extent(term)) != table.min_support for term in terms):
            return []
        tops = {intent: extent for extent, intent in table.tops().items() if intent not in self.extents}
        for intent, extent in tops.items():
            self.add(intent, extent, [])
        return list(tops)

    def widen(self, width: int) -> None:
        """Add columns that no row so far has. Only the bottom changes."""
        bottom = self.table.all_columns
        self.table.columns += [0] * (width - len(self.table.columns))
        if self.table.min_support or bottom == full(width):
            return
        if self.extents[bottom]:
            self.add(full(width), 0, [bottom])
        else:
            self.by_size[bottom.bit_count()].remove(bottom)
            self.add(full(width), self.extents.pop(bottom), self.parents.pop(bottom))

    def add(self, intent: int, extent: int, parents: list[int]) -> None:
        self.extents[intent], self.parents[intent] = extent, parents
        self.by_size[intent.bit_count()].append(intent)

    def diagram(self, min_support: int) -> Diagram:
        """The concepts so far. The minimum support may have risen, if it is a share of the objects."""
        kept = {extent: intent for intent, extent in self.extents.items() if self.table.support(extent) >= min_support}
        return Diagram(kept, ((intent, parent) for intent in kept.values() for parent in self.parents[intent]))

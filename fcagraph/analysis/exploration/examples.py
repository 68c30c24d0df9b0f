"""The examples of an exploration, as `core.bitsets`."""

from functools import reduce
from itertools import compress
from operator import and_

from fcagraph.analysis.inference import selector
from fcagraph.core.bitsets import full, members


class Examples:
    """A table that grows by rows."""

    def __init__(self, rows: list[int], columns: list[int]) -> None:
        self.rows, self.columns = rows, columns
        self.everyone, self.everything = full(len(rows)), full(len(columns))

    def add(self, row: int) -> None:
        number = 1 << len(self.rows)
        self.rows.append(row)
        self.everyone |= number
        for attribute in members(row):
            self.columns[attribute] |= number

    def extent(self, held: int) -> int:
        return reduce(and_, compress(self.columns, selector(held)), self.everyone)

    def closure(self, held: int) -> int:
        """Each attribute in doubt is confirmed, or else an example lacks it and rules out all that it lacks."""
        if not (extent := self.extent(held)):
            return self.everything
        if extent.bit_count() == 1:
            return self.rows[extent.bit_length() - 1]
        doubted = self.everything & ~held
        while doubted:
            attribute = doubted.bit_length() - 1
            if lacking := extent & ~self.columns[attribute]:
                doubted &= self.rows[lacking.bit_length() - 1]
            else:
                held |= 1 << attribute
                doubted ^= 1 << attribute
        return held

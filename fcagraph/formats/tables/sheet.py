"""`Sheet`: the rows of a file, before it is known where the header is or what a row stands for."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fcagraph.formats.tables.grid import Grid, Record


@dataclass(frozen=True)
class Sheet(ABC):
    place: str
    """What errors call the sheet."""

    @abstractmethod
    def records(self) -> Iterator[Record]:
        """The rows as text, each with its number."""

    def grid(self, header: Sequence[str] | None, first_line: int, only: Sequence[int] = ()) -> Grid:
        """The rows from number `first_line` on, as columns. If `only` gives any, just those columns."""
        records = (record for record in self.records() if record[0] >= first_line)
        return Grid.of_records(self.place, self.chosen_names(header, only), self.chosen_cells(records, only))

    @staticmethod
    def chosen_names(header: Sequence[str] | None, only: Sequence[int]) -> Sequence[str] | None:
        if not only:
            return header
        return [header[place] if header and place < len(header) else str(place + 1) for place in only]

    @staticmethod
    def chosen_cells(records: Iterable[Record], only: Sequence[int]) -> Iterable[Record]:
        if not only:
            return records
        return ((line, [row[place] if place < len(row) else "" for place in only]) for line, row in records)

"""`Sheet`: the rows of a file, before it is known where the header is or what a row stands for."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fcagraph.formats.tables.grid import Grid, Record


@dataclass(frozen=True)
class Sheet(ABC):
    location: str
    """What errors call the sheet."""

    @abstractmethod
    def records(self) -> Iterator[Record]:
        """The rows as text, each with its number."""

    def grid(self, header: Sequence[str] | None, first_line: int, only: Sequence[int] = ()) -> Grid:
        """The rows from number `first_line` on, as columns. If `only` gives any, the others may be left blank."""
        return Grid.of_records(self.location, header, (record for record in self.records() if record[0] >= first_line))

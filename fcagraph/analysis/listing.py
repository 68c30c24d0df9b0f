"""`Listing`: a result that is held in arrays, and read as a sequence or a data frame."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar, overload

from fcagraph.core.frames import Library, as_frame

Entry = TypeVar("Entry")


class Listing(Sequence[Entry]):
    @abstractmethod
    def at(self, place: int) -> Entry:
        """The entry at a place of the arrays."""

    @abstractmethod
    def to_arrow(self) -> Any:
        """A `pyarrow.Table`, with its columns named as in the JSON of the same result."""

    def to_frame(self, library: Library = "pandas") -> Any:
        return as_frame(self.to_arrow(), library)

    @overload
    def __getitem__(self, index: int) -> Entry: ...
    @overload
    def __getitem__(self, index: slice) -> list[Entry]: ...
    def __getitem__(self, index: int | slice) -> Entry | list[Entry]:
        places = range(len(self))[index]
        return list(map(self.at, places)) if isinstance(places, range) else self.at(places)

    def __iter__(self) -> Iterator[Entry]:
        return map(self.at, range(len(self)))

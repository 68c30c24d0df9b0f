"""`Result`: the rows of a query."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from threading import Lock
from typing import IO, Any, overload

Row = dict[str, Any]

_PAGE = 2_000


class Result(Sequence[Row]):
    """A sequence of dicts. All but the first page wait in a temporary file, so memory does not grow with the result.

    Nothing is handed out until the store has confirmed that every row comes from one build.
    """

    def __init__(self, columns: Sequence[str], rows: Iterable[Sequence[Any]], total: int | None = None) -> None:
        self.columns = list(columns)
        waiting = iter(rows)
        self._first = list(islice(waiting, _PAGE))
        self._count, self._offsets = len(self._first), [0]
        self._seeking = Lock()
        self._file: IO[bytes] | None = None
        while page := list(islice(waiting, _PAGE)):
            self._spill(page)
        self.total = self._count if total is None else total
        """How many rows there would be without a limit."""

    def _spill(self, page: list[Sequence[Any]]) -> None:
        import pickle
        import tempfile
        import weakref

        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._offsets.append(self._file.tell())
        pickle.dump(page, self._file)
        self._count += len(page)

    def _page(self, number: int) -> list[Sequence[Any]]:
        if self._file is None or number == 0:
            return self._first
        import pickle

        with self._seeking:
            self._file.seek(self._offsets[number])
            return pickle.load(self._file)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Row]:
        return (dict(zip(self.columns, row, strict=True)) for row in self._rows())

    def _rows(self) -> Iterator[Sequence[Any]]:
        return (row for start in range(0, len(self), _PAGE) for row in self._page(start // _PAGE))

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            start, stop, step = index.indices(len(self))
            return list(islice(self, start, stop, step)) if step > 0 else list(self)[index]
        page, place = divmod(range(len(self))[index], _PAGE)
        return dict(zip(self.columns, self._page(page)[place], strict=True))

    def to_arrow(self) -> Any:
        import pyarrow as pa

        rows = list(self._rows())
        return pa.table({name: [_tabular(row[i]) for row in rows] for i, name in enumerate(self.columns)})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self)) if len(self) <= 100 else f"<Result: {len(self):,} rows of {', '.join(self.columns)}>"


class ArrowResult(Result):
    """The rows of a table that is in memory already. Only those that are read become Python's values."""

    def __init__(self, table: Any) -> None:
        super().__init__(table.column_names, ())
        self._table, self._count, self.total = table, len(table), len(table)
        self._last: tuple[int, list[Sequence[Any]]] = (-1, [])

    def _page(self, number: int) -> list[Sequence[Any]]:
        if (last := self._last)[0] != number:
            columns = self._table[number * _PAGE : (number + 1) * _PAGE].columns
            self._last = last = number, list(zip(*(column.to_pylist() for column in columns), strict=True))
        return last[1]

    def to_arrow(self) -> Any:
        return self._table


def _tabular(value: Any) -> Any:
    """Arrow would make a column of each key of a map, such as a fuzzy extent."""
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict) else value

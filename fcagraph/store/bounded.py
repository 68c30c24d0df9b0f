"""A stored query whose answer, and with it the work of receiving it, has a bound."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from fcagraph.core.errors import LimitError
from fcagraph.graph.schema import Batch, Table
from fcagraph.store.answers import ask
from fcagraph.store.protocol import Snapshot
from fcagraph.store.queries import Parameter, query
from fcagraph.store.result import Row

MOST_ROWS = 10_000
MOST_SKIPPED = 100_000

_SIZES = ("limit", "edges")


def ask_bounded(snapshot: Snapshot, name: str, given: Mapping[str, Any]) -> list[Row]:
    """The rows of a stored query. One without a `limit` of its own takes `limit` and `skip` too.

    If no limit is given, too many rows are an error, so that a part is never taken for the whole.
    """
    stored, given = query(name), dict(given)
    for size in filter(given.__contains__, _SIZES):
        _require_at_most(given[size], size, MOST_ROWS)
    if any(parameter.name == "limit" for parameter in stored.parameters):
        return list(ask(snapshot, name, **given))
    skip = _require_at_most(given.pop("skip", 0), "skip", MOST_SKIPPED)
    limit = int(given.pop("limit")) if "limit" in given else MOST_ROWS + 1
    rows = ask(_Limited(snapshot, stored.text, skip + limit), name, **given)[skip : skip + limit]
    if len(rows) > MOST_ROWS:
        raise LimitError(f"The query {name} has more than {MOST_ROWS:,} rows. Ask for a page, with limit and skip.")
    return rows


def _require_at_most(value: Any, name: str, most: int) -> int:
    if (number := Parameter(name, "integer", "", "").value(value)) > most:
        raise LimitError(f"Here {name} is at most {most:,}. For more rows, use `fcagraph query`.")
    return number


class _Limited:
    """A snapshot on which one query ends after so many rows. In a union, LIMIT holds for the last part only."""

    def __init__(self, snapshot: Snapshot, text: str, rows: int) -> None:
        self.snapshot, self.head, self.text, self.rows = snapshot, snapshot.head, text, rows

    def run(self, cypher: str, parameters: Mapping[str, Any]) -> tuple[list[str], Iterator[list[Any]]]:
        if cypher is not self.text:
            return self.snapshot.run(cypher, parameters)
        columns, rows = self.snapshot.run(f"{cypher}\nLIMIT {self.rows}", parameters)
        return columns, islice(rows, self.rows)

    def batches(self, table: Table) -> Iterator[Batch]:
        return self.snapshot.batches(table)

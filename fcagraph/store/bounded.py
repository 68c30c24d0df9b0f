"""A stored query with a bound on its rows and on its time."""

import time
from collections.abc import Mapping
from typing import Any

from fcagraph.core.errors import LimitError, StoreError
from fcagraph.store.answers import ask
from fcagraph.store.protocol import Snapshot
from fcagraph.store.queries import Parameter, query
from fcagraph.store.result import Row
from fcagraph.store.stored import StoredGraph

MOST_ROWS = 10_000
MOST_SKIPPED = 100_000
SECONDS = 30

_SIZES = ("limit", "edges")


def ask_bounded(graph: StoredGraph, name: str, given: Mapping[str, Any]) -> list[Row]:
    """The rows of a stored query. One without a `limit` of its own takes `limit` and `skip` too.

    If no limit is given, too many rows are an error, so that a part is never taken for the whole.
    """
    deadline = time.monotonic() + SECONDS
    try:
        return graph.read(lambda snapshot: _page(snapshot, name, given), deadline=deadline)
    except StoreError:
        if time.monotonic() < deadline:
            raise
    raise LimitError(
        f"The query {name} takes more than the {SECONDS} seconds that a request may. `fcagraph query` has no limit."
    )


def _page(snapshot: Snapshot, name: str, given: Mapping[str, Any]) -> list[Row]:
    stored, given = query(name), dict(given)
    for size in filter(given.__contains__, _SIZES):
        _require_at_most(given[size], size, MOST_ROWS)
    if any(parameter.name == "limit" for parameter in stored.parameters):
        return list(ask(snapshot, name, **given))
    skip = _require_at_most(given.pop("skip", 0), "skip", MOST_SKIPPED)
    limit = int(given.pop("limit")) if "limit" in given else MOST_ROWS + 1
    rows = ask(snapshot, name, skip + limit, **given)[skip : skip + limit]
    if len(rows) > MOST_ROWS:
        raise LimitError(f"The query {name} has more than {MOST_ROWS:,} rows. Ask for a page, with limit and skip.")
    return rows


def _require_at_most(value: Any, name: str, most: int) -> int:
    if (number := Parameter(name, "integer", "", "").value(value)) > most:
        raise LimitError(f"Here {name} is at most {most:,}. For more rows, use `fcagraph query`.")
    return number

"""Implications, rules and the best concepts of a stored graph: by its stored queries, or else from its table."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

from fcagraph.analysis.statements import (
    MIN_CONFIDENCE,
    Ranking,
    Statement,
    check_confidence,
    check_limit,
    listed,
    require_negations,
    require_plain_extents,
)
from fcagraph.graph.schema import Head
from fcagraph.model.options import Kind, choose, support_count
from fcagraph.store.guards import require_answerable
from fcagraph.store.protocol import Snapshot
from fcagraph.store.result import Result, Row
from fcagraph.store.stored import StoredGraph, ask

QUERIED_RULES = 1_000  # For more, reading the lattice back is quicker, and spares the server's memory.


def implications(graph: StoredGraph, min_support: int | str | None = None, **limits: int) -> Result:
    """The canonical basis, by default at the support that the graph was loaded with.

    A stored basis is read. Otherwise, or for a lower support, it is computed from the stored table; `limits` are then
    `max_implications` and `max_concepts`.
    """

    def answer(snapshot: Snapshot) -> Result:
        least, is_stored = _support(snapshot.head, min_support)
        if is_stored:
            return ask(snapshot, "implications", min_support=least)
        return basis_rows(_computed(snapshot, least, limits), snapshot.head["kind"])

    return graph.read(answer)


def leads_to(
    graph: StoredGraph, attribute: str, negated: bool = False, min_support: int | str | None = None, **limits: int
) -> Result:
    """The premises of the basis that some object has, and that lead to an attribute or its negation."""

    def answer(snapshot: Snapshot) -> Result:
        least, is_stored = _support(snapshot.head, min_support)
        require_negations(snapshot.head["kind"], negated)
        if is_stored:
            return ask(snapshot, "leads_to", attribute=attribute, negated=negated, min_support=max(least, 1))
        leading = _computed(snapshot, max(least, 1), limits).leading_to(attribute, negated)
        return basis_rows(leading, snapshot.head["kind"], ["premise"])

    return graph.read(answer)


def follows_from(graph: StoredGraph, attributes: Iterable[str] = (), without: Iterable[str] = ()) -> Result:
    """A row for each attribute, or negation, that these imply."""
    had, lacked = listed(attributes), listed(without)

    def answer(snapshot: Snapshot) -> Result:
        require_negations(snapshot.head["kind"], bool(lacked))
        return ask(snapshot, "follows_from", attributes=had, without=lacked)

    return graph.read(answer)


def rules(
    graph: StoredGraph,
    min_confidence: float = MIN_CONFIDENCE,
    min_support: int | str = 1,
    then: Iterable[str] = (),
    then_not: Iterable[str] = (),
    limit: int | None = None,
) -> Result:
    """The association rules of the covers, as `analysis.rules.rules` gives them; all, or the first `limit`."""
    check_confidence(min_confidence)
    check_limit(limit)
    filters = {"conclusion": listed(then), "negative_conclusion": listed(then_not)}

    def answer(snapshot: Snapshot) -> Result:
        head = snapshot.head
        require_answerable(head, "rules", filters)
        least, covers = support_count(min_support, head["objects"]), head["covers"] or 0
        if (most := covers if limit is None else min(limit, covers)) <= QUERIED_RULES:
            return ask(snapshot, "rules", min_confidence=min_confidence, min_support=least, limit=most, **filters)
        from fcagraph.analysis.rules import rules

        found = rules(_lattice(snapshot), min_confidence, least, *filters.values())
        return _rows(islice(found, limit), head["kind"], ["parent", "child", "support", "confidence", "lift"])

    return graph.read(answer)


def top(graph: StoredGraph, by: str = Ranking.STABILITY, limit: int = 10, exactly: bool = False) -> Sequence[Row]:
    """The concepts worth reading, as `analysis.stability.top` gives them. `exactly` reads the whole lattice back."""
    by_support = choose(Ranking, by, "--by") == Ranking.SUPPORT
    check_limit(limit)

    def answer(snapshot: Snapshot) -> Sequence[Row]:
        head = snapshot.head
        if not exactly or head["concepts"] is None:
            return ask(snapshot, "top_concepts", by_support=by_support, limit=min(limit, head["concepts"] or 0))
        from fcagraph.analysis import stability

        stability.require_exact(head["kind"], head["min_support"], head["max_layer"], head["layers"])
        return stability.top(_lattice(snapshot), by, limit, exactly)

    return graph.read(answer)


def basis_rows(basis: Iterable[Statement], kind: str, sides: Sequence[str] = ("premise", "conclusion")) -> Result:
    """Implications as the stored queries give them."""
    return _rows(basis, kind, ["id", "support"], sides)


def _rows(
    statements: Iterable[Statement], kind: str, numbers: list[str], sides: Sequence[str] = ("premise", "conclusion")
) -> Result:
    signs = ("", "negative_") if kind == Kind.OBJECT_THREE_WAY else ("",)
    lists = [sign + side for side in sides for sign in signs]
    fields = map(vars, statements)
    return Result(numbers + lists, ([of[key] for key in numbers] + [list(of[key]) for key in lists] for of in fields))


def _support(head: Head, min_support: int | str | None) -> tuple[int, bool]:
    """The support that is asked for, and whether the graph holds the basis down to it."""
    require_plain_extents(head["kind"], "implications")
    least = head["min_support"] if min_support is None else support_count(min_support, head["objects"])
    return least, head["implications"] is not None and least >= head["min_support"]


def _computed(snapshot: Snapshot, min_support: int, limits: dict[str, int]) -> Any:
    from fcagraph.analysis.implications import implications
    from fcagraph.graph.restored import given_options, table_of

    given = asdict(given_options(snapshot))
    limits = {key: given[key] for key in ("max_implications", "max_concepts")} | limits
    return implications(table_of(snapshot), kind=snapshot.head["kind"], min_support=min_support, **limits)


def _lattice(snapshot: Snapshot) -> Any:
    from fcagraph.graph.restored import graph_of

    return graph_of(snapshot).lattice

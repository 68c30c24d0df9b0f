"""Implications, rules and the best concepts of a graph: by its stored queries, or else from its table."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from fcagraph.analysis.ranking import Ranking
from fcagraph.analysis.requirements import require_lattice_covers, require_negations, require_plain_extents
from fcagraph.analysis.rules.options import BASIS_CONFIDENCE, RuleKeywords, RuleOptions, checked_limit, refuse_for_basis
from fcagraph.core.errors import OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import as_list, keywords_of, option
from fcagraph.core.notes import note
from fcagraph.core.text import counted, quoted
from fcagraph.graph.schema import Head
from fcagraph.model.options import Kind, choose, share_of, support_count, whole_number
from fcagraph.store.answers import ask
from fcagraph.store.guards import require_answerable
from fcagraph.store.protocol import Snapshot
from fcagraph.store.result import ArrowResult, Result, Row

if TYPE_CHECKING:
    from fcagraph.analysis.inference.implication_set import Background
    from fcagraph.frames import Tabular
    from fcagraph.model.lattice import Lattice
    from fcagraph.model.problem import Problem
    from fcagraph.store.questions import Questions

QUERIED_RULES = 1_000  # For more, reading the lattice back is quicker, and spares the server's memory.

Support = int | float | str | None


def implications(
    graph: "Questions",
    min_support: Support = None,
    *,
    background: "Background" = (),
    max_implications: int | None = None,
    max_concepts: int | None = None,
) -> Result:
    """The canonical basis, by default at the support that the graph was loaded with.

    A stored basis is read. Otherwise, or for a lower support or beyond a `background`, it is computed from the table.
    """

    def stored(snapshot: Snapshot) -> Result | None:
        least = _stored_support(snapshot.head, min_support)
        return None if least is None else ask(snapshot, "implications", min_support=least)

    if graph.path is None and not background and (found := graph.read(stored)) is not None:
        return found
    from fcagraph.analysis.implications import canonical_basis

    return result_of(canonical_basis(_problem(graph, min_support, max_implications, max_concepts), background))


def write_implications(
    graph: "Questions",
    path: StrPath,
    min_support: Support = None,
    *,
    background: "Background" = (),
    max_implications: int | None = None,
    max_concepts: int | None = None,
) -> None:
    """Write the same to a text file, an implication to a line, which can serve as a `background`."""
    from fcagraph.analysis.implications import canonical_basis
    from fcagraph.analysis.inference.implication_set import ImplicationSet

    if Path(path).suffix.lower() != ".txt":
        raise OptionError(f"Implications are written as text, so {quoted(os.fspath(path))} should end in .txt.")
    basis = canonical_basis(_problem(graph, min_support, max_implications, max_concepts), background)
    ImplicationSet(basis).write(
        path, [file for file in (graph.path, background) if isinstance(file, str | os.PathLike)]
    )


def leads_to(
    graph: "Questions",
    attribute: str,
    negated: bool = False,
    min_support: Support = None,
    *,
    max_implications: int | None = None,
    max_concepts: int | None = None,
) -> Result:
    """The premises of the basis that some object has, and that lead to an attribute or its negation."""

    def stored(snapshot: Snapshot) -> Result | None:
        if (least := _stored_support(snapshot.head, min_support)) is None:
            return None
        return ask(snapshot, "leads_to", attribute=attribute, negated=negated, min_support=max(least, 1))

    if graph.path is None and (found := graph.read(stored)) is not None:
        return found
    from fcagraph.analysis.implications import canonical_basis

    problem = _problem(graph, min_support, max_implications, max_concepts)
    require_negations(problem.kind, negated)
    leading = canonical_basis(replace(problem, min_support=max(problem.min_support, 1))).leading_to(attribute, negated)
    columns = ["id", "support", "premise", *(["negative_premise"] if problem.kind == Kind.OBJECT_THREE_WAY else [])]
    rows = ([found.id, found.support, list(found.premise), list(found.negative_premise)] for found in leading)
    return Result(columns, (row[: len(columns)] for row in rows))


def premises(
    graph: "Questions",
    attribute: str,
    negated: bool = False,
    min_support: Support = None,
    *,
    max_implications: int | None = None,
) -> Result:
    """The minimal premises of an attribute or its negation, shortest first. A note says if there may be more."""
    from fcagraph.analysis.implications.premises import premises_of

    found = premises_of(_problem(graph, min_support, max_implications), attribute, negated)
    if found.up_to is not None:
        note(
            f"These are the premises of up to {counted(found.up_to, 'attribute')}, and there may be longer ones. "
            f"The search goes further with a higher {option('min_support')}."
        )
    return result_of(found)


def follows_from(graph: "Questions", attributes: Iterable[str] = (), without: Iterable[str] = ()) -> Result:
    """A row for each attribute, or negation, that these imply."""
    had, lacked = as_list(attributes), as_list(without)

    def stored(snapshot: Snapshot) -> Result:
        require_negations(snapshot.head["kind"], bool(lacked))
        return ask(snapshot, "follows_from", attributes=had, without=lacked)

    if graph.path is None:
        found = graph.read(stored)
    else:
        from fcagraph.analysis.implications import follows_from

        problem = graph.problem()
        rows = follows_from(problem.table, had, lacked, kind=problem.kind)
        found = Result(["attribute", "negated", "support"], (list(row.values()) for row in rows))
    if found and found[0]["support"] == 0:
        note("No object fits these attributes, so everything follows from them.")
    return found


@keywords_of(RuleOptions)
def rules(
    graph: "Questions",
    min_confidence: float | str | None = None,
    min_support: Support = None,
    then: Iterable[str] = (),
    then_not: Iterable[str] = (),
    limit: int | None = None,
    *,
    basis: bool = False,
    **options: Unpack[RuleKeywords],
) -> Result:
    """The productive rules of the table, or with `basis` the rules of the covers, as `fcagraph.rules` gives them."""
    if basis:
        refuse_for_basis(options)
        least = BASIS_CONFIDENCE if min_confidence is None else float(share_of(min_confidence, "min_confidence"))
        return _basis(graph, least, min_support or 1, as_list(then), as_list(then_not), checked_limit(limit))
    asked = RuleOptions(min_confidence, min_support, then, then_not, limit, **options)
    from fcagraph.analysis.rules.productive import productive_rules

    found = productive_rules(graph.problem(), asked)
    cure = "" if found.total else f" For some, lower {option('min_support')} or {option('min_confidence')}."
    note(f"{counted(found.total, 'rule')} with {found.thresholds}.{cure}")
    return result_of(found)


def _basis(
    graph: "Questions",
    min_confidence: float,
    min_support: int | float | str,
    then: list[str],
    then_not: list[str],
    limit: int | None,
) -> Result:
    def stored(snapshot: Snapshot) -> Result | None:
        head, filters = snapshot.head, {"conclusion": then, "negative_conclusion": then_not}
        require_lattice_covers(head["aoc"], "The basis of the rules")
        require_answerable(head, "rules", filters)
        least, covers = support_count(min_support, head["objects"]), head["covers"] or 0
        if (most := covers if limit is None else min(limit, covers)) > QUERIED_RULES:
            return None
        return ask(snapshot, "rules", min_confidence=min_confidence, min_support=least, limit=most, **filters)

    if graph.path is None and (found := graph.read(stored)) is not None:
        return found
    from fcagraph.analysis.rules.luxenburger import cover_rules

    lattice = graph.lattice() if graph.path is None else _frequent_lattice(graph, min_support)
    return result_of(cover_rules(lattice, min_confidence, min_support, then, then_not, limit))


def _frequent_lattice(graph: "Questions", min_support: Support) -> "Lattice":
    """A file's lattice, mined no further down than that support."""
    from fcagraph.mining.mine import solve

    problem = _problem(graph, min_support)
    return solve(problem) if problem.min_support > max(graph.problem().min_support, 1) else graph.lattice()


def top(
    graph: "Questions", by: str = Ranking.STABILITY, limit: int = 10, exactly: bool = False, *, min_size: int = 1
) -> Sequence[Row]:
    """The concepts worth reading, as `analysis.stability.top` gives them. `exactly` reads the whole lattice back."""
    by_support = choose(Ranking, by, "by") == Ranking.SUPPORT
    limit, min_size = whole_number(limit, "limit"), whole_number(min_size, "min_size")

    def stored(snapshot: Snapshot) -> Result | None:
        head = snapshot.head
        if not exactly or head["concepts"] is None:
            most = min(limit, head["concepts"] or 0)
            return ask(snapshot, "top_concepts", by_support=by_support, limit=most, min_size=min_size)
        from fcagraph.analysis.stability import require_exact

        require_exact(head["kind"], head["min_support"], head["max_layer"], head["aoc"], head["layers"])
        return None

    if graph.path is None and (found := graph.read(stored)) is not None:
        return found
    from fcagraph.analysis import stability

    return stability.top(graph.lattice(), by, limit, exactly, min_size=min_size)


def result_of(result: "Tabular") -> Result:
    """A result that is in memory, as the rows that a stored query would give."""
    return ArrowResult(result.to_arrow())


def _stored_support(head: Head, min_support: Support) -> int | None:
    """The support that is asked for, if the graph holds the basis down to it."""
    require_plain_extents(head["kind"], "implications")
    least = head["min_support"] if min_support is None else support_count(min_support, head["objects"])
    return least if head["implications"] is not None and least >= head["min_support"] else None


def _problem(
    graph: "Questions", min_support: Support, max_implications: int | None = None, max_concepts: int | None = None
) -> "Problem":
    """The graph's problem, with whichever of these are given in place of its own."""
    problem = graph.problem()
    changes: dict[str, Any] = {
        "min_support": min_support,
        "max_implications": max_implications,
        "max_concepts": max_concepts,
    }
    options = replace(problem.options, **{name: value for name, value in changes.items() if value is not None})
    return replace(problem, options=options, min_support=support_count(options.min_support, len(problem.table.objects)))

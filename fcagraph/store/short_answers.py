"""The reducts and factors of a graph's table, and the minimal generators of its concepts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from fcagraph.analysis.generators import MAX_GENERATORS
from fcagraph.analysis.generators.shortest import shortest_generator
from fcagraph.analysis.requirements import has_plain_extents
from fcagraph.core.keywords import as_list, option
from fcagraph.core.notes import note
from fcagraph.core.text import counted, listed
from fcagraph.graph import versions
from fcagraph.model.options import Kind, share_of, whole_number
from fcagraph.store.answers import ask, find_concept, require_one_way
from fcagraph.store.insights import result_of
from fcagraph.store.protocol import Snapshot
from fcagraph.store.result import Result, Row

if TYPE_CHECKING:
    from fcagraph.model.problem import Problem
    from fcagraph.store.questions import Questions

_NAMED_CORE = 20


class _NamedReducts(NamedTuple):
    members: list[list[str]]
    core: list[str]
    complete: bool


def reducts(graph: "Questions", *, all: bool = True, max_reducts: int | None = None) -> Result:
    """A row for each reduct, or for the first alone, with its number and its members. A note names their core.

    With `max_reducts`, up to so many are worked out from the table.
    """
    stored = None if graph.path or max_reducts else graph.read(lambda snapshot: _stored_reducts(snapshot, all))
    members, core, complete = stored or _reducts_of(graph.problem(), max_reducts)
    every = all or max_reducts
    if every and not complete:
        more = f"To look further, raise {option('max_reducts')}, which also raises the bound of work."
        note(f"There may be more reducts than these {len(members):,}. {more}")
    if len(members) > 1 or not complete:
        count = f"{'' if complete else 'at least '}{len(members):,}"
        others = "" if every else f"This is the first of {count}; {option('all', True)} lists them. "
        note(f"{others}The core, which is in every reduct: {listed(core, _NAMED_CORE) or 'nothing'}.")
    return Result(["reduct", "members"], enumerate(members if every else members[:1], 1))


def _stored_reducts(snapshot: Snapshot, all: bool) -> _NamedReducts | None:
    """None if the graph's format is not to be trusted on them."""
    head = snapshot.head
    if versions.is_outdated(head):
        return None
    if not head["consistent"]:
        note(
            "The table is inconsistent: the conditions do not settle every object's decision. "
            "The reducts settle as much as all the conditions do."
        )
    members: list[list[str]] = [[] for _ in range(head["reducts"])]
    core = []
    for row in ask(snapshot, "reduct_members", reduct=None if all else 1):
        members[row["reduct"] - 1].append(row["member"])
        if row["reduct"] == 1 and row["role"] == "core":
            core.append(row["member"])
    return _NamedReducts(members, core, head["all_reducts"])


def _reducts_of(problem: "Problem", max_reducts: int | None) -> _NamedReducts:
    from fcagraph.analysis.reducts import reducts_of

    if max_reducts is not None:
        problem = replace(problem, options=replace(problem.options, max_reducts=max_reducts))
    found = reducts_of(problem)
    return _NamedReducts(list(map(list, found.names)), list(found.core), found.complete)


def factors(graph: "Questions", coverage: float | str = 1, *, per_object: bool = False) -> Result:
    """The fewest concepts that cover the table, or that share of it; or for each object those that it needs."""
    share_of(coverage, "coverage")
    from fcagraph.analysis.factors import factors_of

    found = factors_of(graph.problem(), coverage)
    if not found.fewest:
        bound = f" It takes at least {found.lower_bound:,}." if found.lower_bound > 1 else ""
        note(f"These {len(found):,} factors are the fewest that were found, but fewer may do.{bound}")
    if not per_object:
        return result_of(found)
    ranks = ([place + 1 for place in places] for places in found.needed)
    return Result(["object", "factors"], zip(found.problem.context.objects, ranks, strict=True))


def generators(
    graph: "Questions",
    attributes: Iterable[str] = (),
    *,
    without: Iterable[str] = (),
    id: int | None = None,
    limit: int = MAX_GENERATORS,
) -> Result:
    """The minimal generators of the concept that has the id, or that the attributes generate; shortest first."""
    from fcagraph.analysis.generators.minimal import generators_of

    had, lacked, limit = as_list(attributes), as_list(without), whole_number(limit, "limit")
    require_one_way(had, lacked, id)
    if id is not None:
        stored = graph.path is None
        row = graph.read(lambda build: find_concept(build, [], [], id)) if stored else graph.lattice()[id].to_dict()
        had, lacked = row["intent"], row.get("negative_intent", [])
    found = generators_of(graph.problem(), had, lacked, limit)
    if not found.complete:
        more = f"For more, raise {option('limit')}" if len(found) == limit else "A search for more would take too long"
        note(f"The list ends after {counted(len(found), 'generator')}. {more}.")
    return result_of(found)


def stored_generator(snapshot: Snapshot, concept: Row) -> Row:
    """The keys that name a shortest generator of a stored concept; none if the kind has no notion of one.

    It takes one query for the parents. The table is read only under the constraints that may hide a parent.
    """
    head = snapshot.head
    if not has_plain_extents(head["kind"]):
        return {}
    if head["require"] or head["max_layer"] is not None or head["aoc"]:
        from fcagraph.graph.restored import graph_of

        return table_generator(graph_of(snapshot, with_lattice=False).problem, concept)
    found = shortest_generator(_signed(concept), map(_signed, ask(snapshot, "parents", id=concept["id"])))
    had, lacked = [name for name, negated in found if not negated], [name for name, negated in found if negated]
    return _keys(head["kind"], had, lacked)


def table_generator(problem: "Problem", concept: Row) -> Row:
    """The same from the table."""
    from fcagraph.analysis.generators.minimal import shortest_in_table

    if not has_plain_extents(problem.kind):
        return {}
    found = shortest_in_table(problem, concept["intent"], concept.get("negative_intent", ()))
    return _keys(problem.kind, list(found.generator), list(found.negative_generator))


def _signed(concept: Row) -> list[tuple[str, bool]]:
    return [(name, False) for name in concept["intent"]] + [(name, True) for name in concept.get("negative_intent", ())]


def _keys(kind: str, had: list[str], lacked: list[str]) -> Row:
    return {"generator": had} | ({"negative_generator": lacked} if kind == Kind.OBJECT_THREE_WAY else {})

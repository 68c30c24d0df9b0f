"""Minimal generators: the least that it takes to pick out a concept's objects."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from fcagraph.analysis.generators import MAX_GENERATORS
from fcagraph.analysis.generators.shortest import shortest_generator
from fcagraph.analysis.hitting_sets import HittingSets
from fcagraph.analysis.listing import Listing
from fcagraph.analysis.requirements import require_plain_extents
from fcagraph.analysis.statements import columns_named, fields_of, in_words
from fcagraph.core.bits import Array
from fcagraph.core.bitsets import from_sets, full, members, minimal_sets
from fcagraph.core.errors import NotFoundError
from fcagraph.core.keywords import as_list, keywords_of
from fcagraph.core.sets import Sets
from fcagraph.core.text import quoted
from fcagraph.model.context import Context
from fcagraph.model.negations import Names, name_lists, names_of
from fcagraph.model.options import Kind, Options, TableKeywords, whole_number
from fcagraph.model.problem import Problem, with_decisions

MAX_CELLS = 1 << 24


@dataclass(frozen=True)
class MinimalGenerator:
    generator: Names
    negative_generator: Names = ()
    """The attributes that it negates. Empty unless the kind is object three-way."""

    def __str__(self) -> str:
        return in_words(self.generator, self.negative_generator)

    def to_dict(self) -> dict[str, Any]:
        return fields_of(self)


@dataclass(frozen=True, repr=False, eq=False)
class Generators(Listing[MinimalGenerator]):
    """Shortest first, and then in the order of the table."""

    columns: Sets
    attributes: tuple[str, ...]
    kind: Kind
    complete: bool
    """Whether these are all. If not, the limit or the bound on the work was reached."""

    def __len__(self) -> int:
        return len(self.columns)

    def at(self, place: int) -> MinimalGenerator:
        return MinimalGenerator(*names_of(self.columns[place].tolist(), self.attributes))

    def to_arrow(self) -> Any:
        return pa.table(name_lists(self.attributes, self.kind, generator=self.columns))

    def __repr__(self) -> str:
        return f"<Generators: {'' if self.complete else 'the first '}{len(self):,}>"


@keywords_of(Options)
def generators(
    context: Context,
    attributes: Iterable[str] = (),
    without: Iterable[str] = (),
    *,
    limit: int = MAX_GENERATORS,
    **options: Unpack[TableKeywords],
) -> Generators:
    """The minimal sets with the same extent as these attributes, and the negations of those of `without`.

    >>> birds = Context.from_dict({"owl": ["flies", "eggs", "bird"], "bat": ["flies"], "frog": ["eggs"]})
    >>> [found.generator for found in generators(birds, ["bird"])]
    [('bird',), ('flies', 'eggs')]
    """
    return generators_of(Problem.of(context, Options(**with_decisions(context, options))), attributes, without, limit)


def generators_of(
    problem: Problem, attributes: Iterable[str], without: Iterable[str] = (), limit: int = MAX_GENERATORS
) -> Generators:
    """The concept is one of the table after `ignore` and without its decisions, whether or not constraints keep it."""
    limit = whole_number(limit, "limit")
    intent, others = _outside(problem, attributes, without)
    found, complete = list[list[int]](), False
    if (faces := _faces(others, len(intent))) is not None:
        search = HittingSets(faces, len(intent))
        found = [list(members(bits)) for bits in islice(search.shortest_first(), limit + 1)]
        complete = search.finished and len(found) <= limit
    found = sorted(found or [_shortest(others, len(intent))], key=lambda places: (len(places), places))
    columns = Sets.of(intent[places].tolist() for places in found[:limit])
    return Generators(columns, problem.context.attributes, problem.kind, complete)


def shortest_in_table(problem: Problem, attributes: Iterable[str], without: Iterable[str] = ()) -> MinimalGenerator:
    """What `shortest_generator` gives, where the concept's parents are not at hand."""
    intent, others = _outside(problem, attributes, without)
    return MinimalGenerator(*names_of(intent[_shortest(others, len(intent))].tolist(), problem.context.attributes))


def _shortest(others: Sets, width: int) -> list[int]:
    faces = _faces(others, width)
    return shortest_generator(range(width), others if faces is None else (members(full(width) ^ f) for f in faces))


def _faces(others: Sets, width: int) -> list[int] | None:
    """What each parent lacks of the intent: a generator meets all of these. None if they are too large to write out."""
    if len(others) * width > MAX_CELLS:
        return None
    return minimal_sets(full(width) ^ bits for bits in from_sets(others, width))


def _outside(problem: Problem, attributes: Iterable[str], without: Iterable[str]) -> tuple[Array, Sets]:
    """The intent, and the distinct parts of it that objects outside the extent have, as places in it."""
    require_plain_extents(problem.kind, "minimal generators")
    had, lacked, (rows, _, width) = as_list(attributes), as_list(without), problem.rows
    for name in had + lacked:
        if name in problem.options.decisions:
            raise NotFoundError(f"{quoted(name)} is a decision, which is in no concept. Ask for its premises instead.")
    inside = rows.holding(columns_named(problem.context, problem.kind, had, lacked))
    shared = np.bincount(rows.take(np.flatnonzero(inside)).members, minlength=width) == inside.sum()
    others = rows.where(shared[rows.members]).take(np.flatnonzero(~inside))
    others = others.take(others.distinct()[0])
    intent, places = np.flatnonzero(shared), np.cumsum(shared, dtype=np.int32) - 1
    return intent, Sets(others.offsets, places[others.members])

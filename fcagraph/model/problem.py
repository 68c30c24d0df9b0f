"""`Problem`: a table and its options, turned into the rows to intersect and the concepts to keep."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from os import PathLike, fspath
from typing import Any

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import NotFoundError, OptionError
from fcagraph.core.keywords import option
from fcagraph.core.sets import Sets, inverse
from fcagraph.core.text import quoted
from fcagraph.model.context import Context
from fcagraph.model.formula import parse
from fcagraph.model.kinds import Rows, kind_of, rows_of
from fcagraph.model.options import Kind, Method, Options, support_count
from fcagraph.model.scales import require_complete

Terms = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Problem:
    """What the engine and every method start from."""

    table: Context
    """The table after `--ignore`, with its decision attributes."""
    context: Context
    """The same without them: the context whose lattice is wanted."""
    options: Options
    """The options, with `decisions` as attribute names."""
    kind: Kind
    required: Terms
    """A kept intent holds all the columns of one of these. Without `--require` there is one, and it is empty."""
    forbidden: Terms
    """A kept intent holds all the columns of none of these."""
    min_support: int

    @classmethod
    def of(cls, context: Context, options: Options) -> "Problem":
        require_context(context)
        _check_aoc(options)
        options = replace(options, decisions=_decision_attributes(context, options.decisions))
        ignored = [] if options.ignore is None else parse(options.ignore, option("ignore"))
        _check_ignored(context, ignored)
        table = _blanked(context, [sorted(term) for term in ignored])
        conditions = table.without(options.decisions)
        required = [frozenset()] if options.require is None else parse(options.require, option("require"))
        removed = {*options.decisions, *(name for term in ignored if len(term) == 1 for name in term)}
        if gone := frozenset().union(*required) & removed:
            raise OptionError(
                f"{option('require')} needs {quoted(min(gone))}, which {option('ignore')} or {option('decisions')} "
                "removes. Leave one out."
            )
        forbidden = [term for term in ignored if term.isdisjoint(removed)]
        kind = kind_of(conditions, options.kind or (None if context.is_crisp else Kind.FUZZY))
        if kind in (Kind.OBJECT_THREE_WAY, Kind.ATTRIBUTE_THREE_WAY):
            require_complete(conditions.attributes, context.scales, context.reading)
        return cls(
            table,
            conditions,
            options,
            kind,
            _numbered(conditions, required),
            _numbered(conditions, forbidden),
            support_count(options.min_support, len(context.objects)),
        )

    @cached_property
    def rows(self) -> Rows:
        return rows_of(self.context, self.kind)

    @cached_property
    def ranks(self) -> Array:
        """Each column's place in the order that the search and the concept ids follow.

        Rare columns come first, which keeps the tables under each concept small. The columns of `--require` come before
        them, so the search settles the formula before it does anything else.
        """
        counts = np.bincount(self.rows.sets.members, minlength=self.rows.width)
        counts[[column for term in self.required for column in term]] = -1
        return inverse(np.argsort(counts, kind="stable"))


def require_context(table: object) -> None:
    """Refuse a path, a frame or the like where a `Context` is needed, and say how to make one of it."""
    if isinstance(table, Context):
        return
    if isinstance(table, str | PathLike):
        cure = f"Read the file first, with fcagraph.Context.from_file({fspath(table)!r})."
    else:
        cure = "Make one with Context.from_file, from_frame, from_array or from_dict."
    raise OptionError(f"This needs a Context, and was given a value of type {type(table).__name__}. {cure}")


def read_decisions(context: Context) -> list[str]:
    """The decisions that a table was read with, as far as it still has them."""
    require_context(context)
    columns = [scale["column"] for scale in context.scales]
    return [name for name in context.reading.decisions if name in columns or name in context.attributes]


def with_decisions(context: Context, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """A caller's keywords. Unless they name the decisions, those are the ones that the table was read with."""
    return {"decisions": read_decisions(context), **keywords}


def lattice_options(keywords: Mapping[str, Any]) -> Options:
    """The options of a function whose whole result is a lattice, which therefore cannot be left out."""
    options = Options(**keywords)
    if not options.lattice:
        raise OptionError(
            "lattice=False would leave nothing to return. For the topology and the reducts alone, "
            "call Graph.mine(context, lattice=False)."
        )
    return options


def satisfying(intents: Sets, terms: Terms) -> Array:
    """Marks the intents that hold all the columns of some term."""
    marks = np.zeros(len(intents), bool)
    for term in terms:
        marks |= intents.holding(term) if term else True
    return marks


def _check_aoc(options: Options) -> None:
    aoc, method, require = option("aoc", True), option("method", options.method), option("require")
    if options.aoc and options.method != Method.AUTO:
        raise OptionError(f"{method} builds a lattice, and no AOC-poset. Leave out {method} or {aoc}.")
    if options.aoc and options.require is not None:
        raise OptionError(f"{require} selects concepts that an AOC-poset seldom has. Leave out {require} or {aoc}.")


def _check_ignored(context: Context, terms: Iterable[Iterable[str]]) -> None:
    """A formula names attributes. A whole scaled column is left out when the table is read."""
    columns = {scale["column"] for scale in context.scales if scale["attributes"]}
    if named := columns.intersection(chain.from_iterable(terms)).difference(context.attributes):
        column = min(named)
        raise NotFoundError(
            f"{option('ignore')} takes attributes, and {quoted(column)} is a scaled column. "
            f"To leave it out, read the table with {option('scale', f'{column}=skip')}."
        )


def _numbered(context: Context, terms: Iterable[Iterable[str]]) -> Terms:
    return tuple(tuple(sorted(context.attribute_numbers(sorted(term)))) for term in terms)


def _blanked(context: Context, terms: Sequence[Sequence[str]]) -> Context:
    """Blank each term in the rows that satisfy it. A term of one attribute removes its column."""
    if not terms:
        return context
    rows = context.rows
    keep = np.ones(context.crosses, bool)
    for term in _numbered(context, (term for term in terms if len(term) > 1)):
        keep &= ~(np.isin(rows.members, term) & np.repeat(rows.holding(term), rows.sizes))
    return context.with_crosses(keep).without([term[0] for term in terms if len(term) == 1])


def _decision_attributes(context: Context, names: Iterable[str]) -> tuple[str, ...]:
    """A name is an attribute's, or that of a scaled column, and then stands for all its attributes."""
    present = set(context.attributes if context.scales else ())
    scaled = {scale["column"]: [name for name in scale["attributes"] if name in present] for scale in context.scales}
    numbers = context.attribute_numbers([attribute for name in names for attribute in scaled.get(name, [name])])
    return tuple(context.attributes[number] for number in sorted(set(numbers)))

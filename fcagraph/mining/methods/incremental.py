"""`IncrementalLattice`: named objects go in one by one, by the method `ccla`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Unpack

import numpy as np

from fcagraph.core.bitsets import from_sets
from fcagraph.core.errors import InputError, OptionError
from fcagraph.core.keywords import keywords_of, option
from fcagraph.core.sets import Sets
from fcagraph.mining.methods import check_fit
from fcagraph.mining.methods.ccla import Insertion
from fcagraph.mining.methods.size_limit import SizeLimit
from fcagraph.mining.methods.table import BitTable
from fcagraph.model.context import Context
from fcagraph.model.formula import parse
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import Kind, Method, MiningKeywords, Options
from fcagraph.model.problem import Problem, lattice_options


class IncrementalLattice:
    """A lattice that grows with each object, from nothing or from a `Lattice`, whose options it keeps.

    The keywords are those of `mine`. The columns are `attributes`, then any others that the options name, then new ones
    as objects bring them.

    >>> trees = IncrementalLattice()
    >>> trees.insert("oak", ["broadleaf", "sheds"])
    >>> trees.insert("larch", ["conifer", "sheds"])
    >>> trees.lattice().concept(["sheds"]).extent
    ('oak', 'larch')
    """

    @keywords_of(Options)
    def __init__(
        self, start: Lattice | None = None, *, attributes: Iterable[str] = (), **options: Unpack[MiningKeywords]
    ) -> None:
        if start is not None and options:
            raise OptionError("A lattice keeps the options that it was mined with. Mine it again to change them.")
        self._options = replace(lattice_options(options) if start is None else start.options, method=Method.CCLA)
        table = Context((), (), Sets.of([])) if start is None else start.problem.table
        names = dict.fromkeys([*table.attributes, *map(str, attributes), *_named_in(self._options)])
        self._parts = [replace(table, attributes=tuple(names))]
        self._objects = set(table.objects)
        problem = self._problem()
        check_fit(problem)
        self._insertion: Insertion | None = None
        if start is not None and not problem.forbidden and problem.context.attributes == start.context.attributes:
            self._insertion = Insertion.resuming(
                _limited(problem), from_sets(start.intents, problem.rows.width), start.parents
            )

    def insert(self, name: str, attributes: Iterable[str] | Mapping[str, float]) -> None:
        """Add an object with its attributes, or with the degree of each. If this fails, nothing has changed."""
        row = _in_columns(Context.from_dict({name: attributes}), self._parts[-1].attributes)
        if row.objects[0] in self._objects:
            raise InputError(f'There is an object "{name}" already. Give the new one another name.')
        problem = Problem.of(row, self._options)
        if (
            problem.kind in (Kind.OBJECT_THREE_WAY, Kind.ATTRIBUTE_THREE_WAY)
            and row.attributes != self._parts[-1].attributes
        ):
            # Every earlier object gains the new attribute's negation, so their rows go in afresh.
            insertion = Insertion.of(_limited(self._problem(row.attributes)))
        else:
            insertion = self._current()
        self._insertion = None  # Were the next lines cut short, the lattice would be built again from the table.
        insertion.widen(problem.rows.width)
        for bits, weight in zip(
            from_sets(problem.rows.sets, problem.rows.width), problem.rows.weights.tolist(), strict=True
        ):
            insertion.insert(bits, weight)
        self._parts.append(row)
        self._objects.update(row.objects)
        self._insertion = insertion

    def lattice(self) -> Lattice:
        """The lattice of the objects so far, as `mine` would give it."""
        insertion, problem = self._current(), self._problem()
        return replace(insertion.table, problem=problem).lattice(insertion.diagram(problem.min_support))

    def _current(self) -> Insertion:
        if self._insertion is None:
            self._insertion = Insertion.of(_limited(self._problem()))
        return self._insertion

    def _problem(self, attributes: tuple[str, ...] = ()) -> Problem:
        parts = self._parts
        degrees = [np.ones(part.crosses) if part.degrees is None else part.degrees for part in parts]
        objects = tuple(name for part in parts for name in part.objects)
        rows = Sets.joined([part.rows for part in parts])
        self._parts = [
            replace(
                parts[0], objects=objects, attributes=parts[-1].attributes, rows=rows, degrees=np.concatenate(degrees)
            )
        ]
        return Problem.of(replace(self._parts[0], attributes=attributes or parts[-1].attributes), self._options)


def _limited(problem: Problem) -> BitTable:
    return BitTable.of(problem, SizeLimit(problem, f"Use {option('require')} or a higher {option('min_support')}."))


def _named_in(options: Options) -> list[str]:
    formulas = {"require": options.require, "ignore": options.ignore}
    terms = [term for name, text in formulas.items() if text is not None for term in parse(text, option(name))]
    return [*sorted({name for term in terms for name in term}), *options.decisions]


def _in_columns(row: Context, known: tuple[str, ...]) -> Context:
    """A table of one object, with the known attributes first."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys([*known, *row.attributes]))}
    had = np.array([numbers[row.attributes[m]] for m in row.rows.members], np.int32)
    degrees = None if row.degrees is None else row.degrees[np.argsort(had)]
    return Context(
        row.objects, known if len(numbers) == len(known) else tuple(numbers), Sets.of([had.tolist()]), degrees
    )

"""From the rows of a table to its canonical basis as sets of columns, in order and within the limits."""

from dataclasses import replace
from math import comb

import numpy as np

from fcagraph.analysis.implications.outlook import Outlook
from fcagraph.analysis.implications.pseudo_intents import BasisTooLarge, check_size, cure, pseudo_intents
from fcagraph.core.bits import Array
from fcagraph.core.errors import LimitError
from fcagraph.core.intersections import intersections
from fcagraph.core.keywords import option
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import progress
from fcagraph.core.sets import Sets, from_arrow
from fcagraph.core.text import counted
from fcagraph.mining.limits import fitting_support
from fcagraph.model.options import Options
from fcagraph.model.problem import Problem

_TRIAL_IMPLICATIONS, _TRIAL_CONCEPTS = 20_000, 100_000  # A suggestion is tried out, so it has to be quick to try.


def ordered_basis(rows: Sets, width: int, problem: Problem) -> tuple[Sets, Sets, Array]:
    """Premises, conclusions and supports: by falling support, then by the premise's size and columns."""
    premises, conclusions, supports = _within_limits(rows, width, problem)
    order = _sorted(premises)
    order = order[np.lexsort((premises.sizes[order], -supports[order]))]
    return premises.take(order), conclusions.take(order), supports[order]


def _within_limits(rows: Sets, width: int, problem: Problem) -> tuple[Sets, Sets, Array]:
    """The basis, or an error that names a support under which it fits."""
    given = problem.options
    try:
        return _basis(rows, width, problem, problem.min_support, given)
    except BasisTooLarge as stop:
        reason = str(stop)
    progress("Looking for a support that fits")
    most = min(given.max_implications, _TRIAL_IMPLICATIONS), min(given.max_concepts, _TRIAL_CONCEPTS)
    trial = replace(given, max_implications=most[0], max_concepts=most[1])

    def count(support: int) -> int | None:
        try:
            return len(_basis(rows, width, problem, support, trial)[2])
        except BasisTooLarge:
            return None

    support, size = fitting_support(count, problem.min_support, len(rows))
    fit = f"It fits with {option('min_support', support)} ({counted(size, 'implication')})."
    raise LimitError(f"{reason} {fit if size else cure()}")


def _basis(rows: Sets, width: int, problem: Problem, min_support: int, options: Options) -> tuple[Sets, Sets, Array]:
    """The search sees rare columns first. It is spared those of every row, which the empty premise implies."""
    counts = np.bincount(rows.members, minlength=width)
    by_count = np.argsort(counts, kind="stable").astype(np.int32)
    frequent = by_count[counts[by_count] >= min_support]
    searched, universal = frequent[counts[frequent] < len(rows)], frequent[counts[frequent] == len(rows)]
    narrowed = _renumbered(rows, searched, width)
    if min_support == 0:
        check_size(_exclusions(narrowed, len(searched), options.max_implications), options)
    outlook = Outlook(problem, min_support, options.max_concepts)
    premises, conclusions, supports = pseudo_intents(narrowed, len(searched), min_support, options, outlook)
    check_size(len(supports) + (len(universal) > 0), options)
    require_memory(32 * int(np.sum(supports == 0) * width + len(supports) * len(universal)), "The basis", cure())
    conclusions = _with_impossible(conclusions, premises, supports == 0, len(searched))
    premises, conclusions = _restored(premises, searched, universal), _restored(conclusions, searched, universal[:0])
    if len(universal) == 0:
        return premises, conclusions, supports
    return (
        Sets.joined([premises, Sets.of([[]])]),
        Sets.joined([conclusions, Sets.of([universal.tolist()])]),
        np.append(supports, np.int32(len(rows))),
    )


def _exclusions(rows: Sets, width: int, limit: int) -> int:
    """Two columns that each imply nothing, and never meet, are a pseudo-intent. A wide sparse table has millions.

    This is a lower bound on their number, and 0 if that cannot pass the limit.
    """
    meetings = int(np.sum(rows.sizes * (rows.sizes - 1) // 2))
    if width < 3 or comb(width, 2) - meetings <= limit:
        return 0
    columns = rows.transposed(width)
    alone = intersections(rows, width, columns.take(np.flatnonzero(columns.sizes))).sizes == 1
    return comb(int(alone.sum()), 2) - meetings


def _renumbered(rows: Sets, columns: Array, width: int) -> Sets:
    """The rows within these columns, numbered by their places. Sorting them puts an extent into few words."""
    places = np.full(width, -1, np.int32)
    places[columns] = np.arange(len(columns))
    rows = rows.where(places[rows.members] >= 0).renumbered(places)
    return rows.take(_sorted(rows))


def _restored(sets: Sets, columns: Array, universal: Array) -> Sets:
    """The sets with the table's own numbers, each joined by the `universal` columns."""
    owners = np.concatenate([sets.owners, np.arange(len(sets), dtype=np.int32).repeat(len(universal))])
    return Sets.from_pairs(owners, np.concatenate([columns[sets.members], np.tile(universal, len(sets))]), len(sets))


def _with_impossible(conclusions: Sets, premises: Sets, impossible: Array, width: int) -> Sets:
    """A premise that no object has implies every other column."""
    rest = Sets.from_matrix(~premises.take(np.flatnonzero(impossible)).to_matrix(width))
    places = np.where(impossible, len(conclusions) + np.cumsum(impossible) - 1, np.arange(len(conclusions)))
    return Sets.joined([conclusions, rest]).take(places)


def _sorted(sets: Sets) -> Array:
    """The order of the sets as words in a dictionary."""
    import pyarrow.compute as pc

    big_endian = Sets(sets.offsets, sets.members.astype(">i4").view(np.int32))
    return from_arrow(pc.sort_indices(big_endian.to_bytes())).astype(np.int64)

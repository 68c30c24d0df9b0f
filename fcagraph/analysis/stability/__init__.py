"""Stability: how little a concept depends on any few of its objects.

The stability of a concept is the share of the subsets of its extent that generate its intent (Kuznetsov, On stability
of a formal concept, 2007). Its delta is the least drop in support to a child, which bounds stability from both sides
(Buzmakov, Kuznetsov, Napoli: Scalable estimates of concept stability, 2014).
"""

from typing import Any, NamedTuple

import numpy as np

from fcagraph.analysis.ranking import Ranking
from fcagraph.analysis.requirements import has_plain_extents, require_lattice_covers, require_plain_extents
from fcagraph.analysis.stability.best_child import best_child_supports
from fcagraph.analysis.stability.subsets import count_subsets
from fcagraph.core.bits import Array
from fcagraph.core.errors import LimitError, OptionError
from fcagraph.core.keywords import option
from fcagraph.core.sets import Sets
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import choose, whole_number
from fcagraph.model.problem import Problem

MAX_EXACT_CONCEPTS = 1_000_000


class Stability(NamedTuple):
    """Arrays by the concepts' places."""

    values: Array
    logarithmic: Array
    """-log2(1 - value), which still tells concepts apart where the value rounds to 1. Infinite for the bottom."""


def deltas(lattice: Lattice) -> Array:
    """For each concept, the least drop in support to a child, whether or not the constraints keep that child (int32).

    The bottom has no child, and can only drop to nothing: its delta is its support.
    """
    children = lattice.children
    counts, best = children.sizes, children.maxima(lattice.supports[children.members])
    return from_covers(lattice.problem, lattice.intents, lattice.supports, lattice.layers, counts, best)


def from_covers(
    problem: Problem, intents: Sets, supports: Array, layers: Array, child_counts: Array, best_kept_supports: Array
) -> Array:
    """The deltas of any batch of kept concepts, given how many kept children each has and their largest support.

    The table is read only where the best child may be hidden. `--require` hides no child of a kept concept, and
    `--ignore` only those of support 0. `--min-support` hides the best child only with all the others. That leaves the
    last layer under `--max-layer`, and every concept under `--aoc`.
    """
    found = (supports - np.where(child_counts > 0, best_kept_supports, 0)).astype(np.int32)
    hidden = ((child_counts == 0) & (problem.min_support > 1)) | problem.options.aoc
    if problem.options.max_layer is not None:
        hidden |= layers >= problem.options.max_layer
    if (unknown := np.flatnonzero(hidden & (supports > 0))).size:
        found[unknown] = direct_deltas(problem, intents.take(unknown), supports[unknown])
    return found


def direct_deltas(problem: Problem, intents: Sets, supports: Array) -> Array:
    """The deltas of any concepts, from the table alone."""
    return (supports - best_child_supports(problem, intents, supports)).astype(np.int32)


def bounds(lattice: Lattice) -> tuple[Array, Array]:
    """The least and the greatest stability that each concept's delta allows: 1 - k / 2^delta and 1 - 1 / 2^delta.

    k is the number of columns outside the intent, and so at least the number of children, hidden ones included.
    """
    require_plain_extents(lattice.kind, "stability")
    return _bounds(_outside(lattice), deltas(lattice))


def exact(lattice: Lattice) -> Stability:
    """The stability of every concept. No concept with objects may be hidden below a kept one."""
    problem = lattice.problem
    require_exact(
        problem.kind, problem.min_support, problem.options.max_layer, problem.options.aoc, lattice.layer_sizes
    )
    drops, bottom = deltas(lattice), _outside(lattice) == 0
    kept, lost = count_subsets(lattice, drops)
    return Stability(np.where(bottom, 1.0, kept), np.where(bottom, np.inf, drops - np.log2(lost)))


def require_exact(kind: str, min_support: int, max_layer: int | None, aoc: bool, layer_sizes: list[int]) -> None:
    """Refuse a lattice whose exact stability cannot be had."""
    require_plain_extents(kind, "stability")
    require_lattice_covers(aoc, "Exact stability")
    if min_support > 1 or (max_layer is not None and max_layer < len(layer_sizes)):
        hiding = option("min_support" if min_support > 1 else "max_layer")
        raise OptionError(
            f"Exact stability needs the concepts that {hiding} hides. Mine without it, or use the bounds."
        )
    if sum(layer_sizes) > MAX_EXACT_CONCEPTS:
        raise LimitError(
            f"Exact stability takes up to {MAX_EXACT_CONCEPTS:,} concepts, and this lattice has {sum(layer_sizes):,}. "
            f"Use the bounds, or narrow the lattice with {option('require')} or {option('ignore')}."
        )


def top(
    lattice: Lattice, by: str = Ranking.STABILITY, limit: int = 10, exactly: bool = False, *, min_size: int = 1
) -> list[dict[str, Any]]:
    """The concepts worth reading, best first, as the rows that the stored queries give.

    Their intents have at least `min_size` members. By stability they go by delta, or with `exactly` by the exact value,
    which the rows then hold too. The bottom always ranks by its delta. Kinds that have no notion of stability have None
    for its bounds.
    """
    ranking, limit = choose(Ranking, by, "by"), whole_number(limit, "limit")
    large = lattice.intents.sizes >= whole_number(min_size, "min_size")
    measured = exact(lattice) if exactly else None
    drops = scores = deltas(lattice)
    if measured is not None:  # Rounded, so that the order of summing breaks no tie.
        scores = np.where(np.isinf(measured.logarithmic), drops, measured.logarithmic.round(9))
    keys = (-lattice.supports, -scores) if ranking == Ranking.STABILITY else (-scores, -lattice.supports)
    least, most = _bounds(_outside(lattice), drops)
    order, rows = np.lexsort((lattice.ids, *keys)), []
    for place in order[large[order]][:limit].tolist():
        row = lattice.at(place).to_dict()
        intent = {key: row.pop(key) for key in ("intent", "negative_intent") if key in row}
        row |= {"delta": drops.item(place), "stability_min": None, "stability_max": None}
        if has_plain_extents(lattice.kind):
            row |= {"stability_min": least.item(place), "stability_max": most.item(place)}
        if measured is not None:
            logarithm = measured.logarithmic.item(place)
            row["stability"] = measured.values.item(place)
            row["log_stability"] = None if np.isinf(logarithm) else logarithm
        rows.append(row | intent)
    return rows


def _outside(lattice: Lattice) -> Array:
    """How many columns each intent lacks. Only the bottom lacks none."""
    return lattice.problem.rows.width - lattice.intents.sizes


def _bounds(outside: Array, drops: Array) -> tuple[Array, Array]:
    lost = np.ldexp(1.0, -drops)
    return np.maximum(0, 1 - outside * lost), np.where(outside > 0, 1 - lost, 1.0)

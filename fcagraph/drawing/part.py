"""Which concepts of a lattice to draw, the order between them, and the sentence that says what was picked."""

from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import LimitError, OptionError
from fcagraph.drawing.choices import MOST_LINES, Measure, Pick
from fcagraph.drawing.text import counted, listed
from fcagraph.model.lattice import Concept, Lattice
from fcagraph.model.options import support_count


class Part(NamedTuple):
    """Some concepts of a lattice. Edges and ranks refer to places in `concepts`."""

    lattice: Lattice
    concepts: list[Concept]
    edges: Array
    """An (upper, lower) row for each two drawn concepts with no drawn one between them."""
    covers: Array
    """Marks the edges that have no concept at all between their ends."""
    ranks: Array
    focus: Concept | None
    summary: str
    """Empty if this is the whole lattice of the table."""


def part_of(lattice: Lattice, pick: Pick) -> Part:
    focus = lattice.concept(pick.around or (), pick.without) if pick.has_focus else None
    min_support = support_count(pick.min_support, len(lattice.context.objects))
    wanted = lattice.supports >= min_support
    if pick.max_layer is not None:
        wanted &= lattice.layers <= pick.max_layer
    if focus:
        if not wanted[focus.id]:
            raise OptionError(
                f"The concept of --around has support {focus.support:,} and is in layer {focus.layer}, "
                "so --min-support or --max-layer leaves it out. Loosen them."
            )
        wanted &= _comparable(focus)
    ids = candidates = np.flatnonzero(wanted)
    if (room := pick.room(len(ids))) < len(ids):
        ids = np.sort(ids[_preference(lattice, ids, pick.by, focus)[:room]])
    edges, ranks = _order(lattice, ids)
    covers = np.array([lower in lattice.children[upper] for upper, lower in ids[edges]], bool)
    summary = _summary(lattice, pick, min_support, focus, len(ids), len(candidates))
    return Part(lattice, [lattice[id] for id in ids.tolist()], edges, covers, ranks, focus, summary)


def _comparable(focus: Concept) -> Array:
    """Marks the concept, and all above and below it."""
    intents = focus.lattice.intents
    shared = intents.where(np.isin(intents.members, intents[focus.id])).sizes
    return (shared == intents.sizes) | (shared == len(intents[focus.id]))


def _preference(lattice: Lattice, ids: Array, by: str, focus: Concept | None) -> Array:
    """The places in `ids`, the most wanted first. By support, no concept comes before one that is above it."""
    keys = [-lattice.supports[ids], lattice.depths[ids]]
    if by == Measure.STABILITY:
        from fcagraph.analysis.stability import deltas

        # The focus or the top ties the picture together, however unstable it is.
        keys = [ids != (focus.id if focus else 0), -deltas(lattice)[ids], *keys]
    elif focus:
        distances = np.abs(lattice.depths - focus.depth)
        distances[[concept.id for concept in focus.parents + focus.children]] = 1
        keys = [distances[ids], *keys]
    return np.lexsort(keys[::-1])


def _order(lattice: Lattice, ids: Array) -> tuple[Array, Array]:
    """The Hasse diagram of these concepts by inclusion of intents, and each one's longest way up in it."""
    intents = lattice.intents.take(ids)
    holds = intents.to_matrix(lattice.problem.rows.width).astype(np.float32)
    over = (holds @ holds.T == intents.sizes[:, None]) & ~np.eye(len(ids), dtype=bool)
    joined = over & (over.astype(np.float32) @ over.astype(np.float32) == 0)
    if joined.sum() > MOST_LINES:
        raise LimitError(
            f"The diagram has {joined.sum():,} lines, and at most {MOST_LINES:,} are drawn. Lower --count."
        )
    ranks = np.zeros(len(ids), np.intp)
    for place in np.argsort(intents.sizes):
        ranks[place] = ranks[joined[:, place]].max(initial=-1) + 1
    return np.argwhere(joined), ranks


def _summary(lattice: Lattice, pick: Pick, min_support: int, focus: Concept | None, drawn: int, total: int) -> str:
    problem, names = lattice.problem, lattice.context.attributes
    layers = [k for k in (pick.max_layer, lattice.options.max_layer) if k is not None]
    terms = [" & ".join(column_name(names, column) for column in term) for term in problem.required if term]
    limits = {
        f"at, above or below {{{listed(intent_names(focus)) if focus else ''}}}": focus,
        f"that have {' | '.join(terms)}": terms,
        f"in layers 0 to {min(layers, default=0)}": layers,
        f"with a support of {max(min_support, problem.min_support):,} or more": min_support or problem.min_support,
    }
    which = ", ".join(text for text, applies in limits.items() if applies)
    ignored = f", ignoring {lattice.options.ignore}" if lattice.options.ignore else ""
    among = f"{counted(total, 'concept')} {which}".strip() + ignored
    if drawn < total:
        best = "most stable" if pick.by == Measure.STABILITY else "nearest" if focus else "best-supported"
        top = pick.by == Measure.STABILITY and (focus or drawn > 1)
        start = f"The {'ringed concept' if focus else 'top'} and the {drawn - 1:,}" if top else f"The {drawn:,}"
        return f"{start} {best} of the {among}."
    return f"The {among}." if which or ignored or not total else ""


def column_name(attributes: tuple[str, ...], column: int) -> str:
    return attributes[column] if column < len(attributes) else f"¬{attributes[column - len(attributes)]}"


def intent_names(concept: Concept) -> list[str]:
    return [column_name(concept.lattice.context.attributes, column) for column in concept.lattice.intents[concept.id]]

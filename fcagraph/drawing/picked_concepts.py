"""Which concepts of a lattice to draw, the order between them, and the sentence that says what was picked."""

from typing import NamedTuple

import numpy as np

from fcagraph.analysis.stability import deltas, direct_deltas
from fcagraph.core.bits import Array
from fcagraph.core.errors import LimitError, NotFoundError, OptionError
from fcagraph.core.keywords import option
from fcagraph.core.sets import Sets
from fcagraph.core.text import counted, listed
from fcagraph.drawing.choices import MOST_LINES, Measure, Pick
from fcagraph.drawing.focus import focus_columns
from fcagraph.model import negations
from fcagraph.model.lattice import Lattice
from fcagraph.model.options import support_count


class PickedConcepts(NamedTuple):
    """Some concepts of a lattice. A *node* is a place in `drawn`."""

    drawn: Lattice
    """Those concepts alone, with the covers of their own order."""
    edges: Array
    """An (upper, lower) row of nodes for each of those covers."""
    covers: Array
    """Marks the edges that are covers in the lattice too."""
    focus: int | None
    """The node that the picture is drawn around."""
    by_stability: bool
    summary: str
    """Empty if this is the whole lattice of the table."""


def picked_concepts(lattice: Lattice, pick: Pick) -> PickedConcepts:
    min_support = support_count(pick.min_support, len(lattice.context.objects))
    wanted = lattice.supports >= min_support
    if pick.max_layer is not None:
        wanted &= lattice.layers <= pick.max_layer
    if (focus := _focus(lattice, pick, wanted)) is not None:
        wanted &= lattice.order.comparable(focus)
    places = np.flatnonzero(wanted)
    total, room = len(places), pick.room(len(places))
    among = _described(lattice, pick, min_support, focus, total)
    if room < total:
        top = 0 if lattice.layer_sizes[0] == 1 else None
        anchor = top if focus is None else focus
        places = np.sort(places[_preference(lattice, places, pick, anchor)[:room]])
        summary = f"The {_best(pick, room, anchor is not None)} of the {among}."
    else:
        summary = "" if total and among == counted(total, "concept") else f"The {among}."

    intents = lattice.intents.take(places)
    edges = _hasse_edges(intents)
    measures = lattice.supports[places], lattice.layers[places], lattice.depths[places]
    children = Sets.from_pairs(edges[:, 0], edges[:, 1], len(places))
    drawn = Lattice(lattice.problem, intents, *measures, children, lattice.ids[places])
    covers = np.array([lower in lattice.children[upper] for upper, lower in places[edges].tolist()], bool)
    node = None if focus is None else int(places.searchsorted(focus))
    by_stability = pick.measure == Measure.STABILITY and (room < total or pick.by is not None)
    return PickedConcepts(drawn, edges, covers, node, by_stability, summary)


def signed_names(lattice: Lattice, columns: Array) -> list[str]:
    return negations.signed(*negations.names_of(columns.tolist(), lattice.context.attributes))


def _focus(lattice: Lattice, pick: Pick, wanted: Array) -> int | None:
    if not pick.has_focus:
        return None
    if (place := lattice.place_generated_by(focus_columns(lattice.problem, pick))) is None:
        cause = f"{option('aoc', True)} leaves" if lattice.options.aoc else "The constraints leave"
        raise NotFoundError(f"{cause} out the concept of {option('around')}. Draw from the table, with fewer of them.")
    if not wanted[place]:
        raise OptionError(
            f"The concept of {option('around')} has support {lattice.supports[place]:,} and is in layer "
            f"{lattice.layers[place]}, so {option('min_support')} or {option('max_layer')} leaves it out. Loosen them."
        )
    return place


def _preference(lattice: Lattice, places: Array, pick: Pick, anchor: int | None) -> Array:
    """An order of `places`, the most wanted first. By support, no concept comes before one that is above it."""
    keys = [-lattice.supports[places], lattice.depths[places]]
    if pick.measure == Measure.STABILITY:
        # The focus or the top ties the picture together, however unstable it is.
        keys = [places != anchor, -_deltas(lattice, places), *keys]
    elif pick.has_focus and anchor is not None:
        distances = np.abs(lattice.depths - lattice.depths[anchor])
        distances[np.concatenate([lattice.parents[anchor], lattice.children[anchor]])] = 1
        keys = [distances[places], *keys]
    return np.lexsort(keys[::-1])


def _deltas(lattice: Lattice, places: Array) -> Array:
    if lattice.options.aoc:
        return direct_deltas(lattice.problem, lattice.intents.take(places), lattice.supports[places])
    return deltas(lattice)[places]


def _hasse_edges(intents: Sets) -> Array:
    """The Hasse diagram of these intents by inclusion. Their overlaps are counted a band of columns at a time."""
    shared, band = np.zeros((len(intents), len(intents))), 1 << 12
    for first in range(0, intents.members.max(initial=0) + 1, band):
        some = intents.where((first <= intents.members) & (intents.members < first + band))
        holds = Sets(some.offsets, some.members - first).to_matrix(some.members.max(initial=first) - first + 1)
        shared += holds.astype(np.float32) @ holds.astype(np.float32).T
    over = (shared == intents.sizes[:, None]) & ~np.eye(len(intents), dtype=bool)
    edges = np.argwhere(over & (over.astype(np.float32) @ over.astype(np.float32) == 0))
    if len(edges) > MOST_LINES:
        raise LimitError(
            f"The diagram has {len(edges):,} lines, and at most {MOST_LINES:,} are drawn. Lower {option('count')}."
        )
    return edges


def _described(lattice: Lattice, pick: Pick, min_support: int, focus: int | None, total: int) -> str:
    """The concepts that are picked from, with every limit on them."""
    problem, options = lattice.problem, lattice.options
    layers = [k for k in (pick.max_layer, options.max_layer) if k is not None]
    terms = [_conjunction(signed_names(lattice, np.array(term))) for term in problem.required if term]
    around = "" if focus is None else listed(signed_names(lattice, lattice.intents[focus][:5]), 4)
    limits = {
        f"at, above or below {{{around}}}": focus is not None,
        f"that have {' | '.join(terms)}": terms,
        f"in layers 0 to {min(layers, default=0)}": layers,
        f"with a support of {max(min_support, problem.min_support):,} or more": min_support or problem.min_support,
    }
    what = f"{total:,} object and attribute concepts (the AOC-poset)" if options.aoc else counted(total, "concept")
    which = ", ".join(text for text, applies in limits.items() if applies)
    return f"{what} {which}".strip() + (f", ignoring {options.ignore}" if options.ignore else "")


def _conjunction(names: list[str]) -> str:
    return " & ".join(names[:8] + ["…"] * (len(names) > 8))


def _best(pick: Pick, count: int, anchored: bool) -> str:
    if pick.measure == Measure.SUPPORT:
        return f"{count:,} {'nearest' if pick.has_focus else 'best-supported'}"
    if not anchored:
        return f"{count:,} most stable"
    anchor = "ringed concept" if pick.has_focus else "top"
    return f"{anchor} and the {count - 1:,} most stable" if count > 1 else anchor

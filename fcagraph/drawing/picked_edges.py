"""Which edges and attributes of a topology to draw, and the sentence that says what was picked."""

import numpy as np

from fcagraph.analysis.topology import Topology
from fcagraph.core.bits import Array
from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import option
from fcagraph.core.text import counted, listed
from fcagraph.drawing.choices import PICKED_EDGES, Pick
from fcagraph.drawing.focus import focus_columns
from fcagraph.model.options import Options, support_count
from fcagraph.model.problem import Problem

_MOST_ATTRIBUTES = 40


def picked_edges(topology: Topology, pick: Pick) -> tuple[Array, Array, str]:
    """The numbers of the edges and of the attributes to draw, and a sentence if they are not all."""
    context, sides = topology.context, (topology.sources, topology.targets)
    least = support_count(pick.min_support, len(context.objects))
    focus = focus_columns(Problem.of(context, Options()), pick) if pick.has_focus else []
    if len(focus) > _MOST_ATTRIBUTES:
        raise OptionError(
            f"A circle holds {_MOST_ATTRIBUTES} attributes, not {len(focus):,}. Give {option('around')} fewer."
        )
    near = np.isin(sides[0], focus) | np.isin(sides[1], focus) if pick.has_focus else True
    wanted = np.flatnonzero((topology.weights >= least) & near)
    kept = wanted[np.argsort(-topology.weights[wanted], kind="stable")[: pick.count or PICKED_EDGES]]
    # A circle has room for only so many, so the list also ends at the edge that would bring one more.
    firsts = np.sort(np.unique(np.column_stack([side[kept] for side in sides]), return_index=True)[1])
    kept = np.sort(kept[: firsts[_MOST_ATTRIBUTES] // 2] if len(firsts) > _MOST_ATTRIBUTES else kept)
    attributes = np.union1d([side[kept] for side in sides], focus).astype(np.intp)
    if len(kept) == len(wanted) and not pick.has_focus and len(context.attributes) <= _MOST_ATTRIBUTES:
        attributes = np.arange(len(context.attributes))

    among = counted(len(wanted), "edge")
    among += f" at {listed(context.attributes[m] for m in focus)}" if focus else ""
    if topology.weights.sum() < (context.rows.sizes * (context.rows.sizes - 1) // 2).sum():  # Light edges are gone.
        least = max(least, topology.weights.min(initial=len(context.objects) + 1))
    among += f" with a weight of {least:,} or more" if least > 1 else ""
    if len(kept) == len(topology) and len(attributes) == len(context.attributes) and least <= 1:
        return kept, attributes, ""
    heaviest = f"{len(kept):,} heaviest of the " if len(kept) < len(wanted) else ""
    return kept, attributes, f"The {heaviest}{among}, on {len(attributes):,} of {len(context.attributes):,} attributes."

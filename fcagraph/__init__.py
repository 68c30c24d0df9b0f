"""Formal concept analysis into a graph database.

>>> import fcagraph
>>> trees = fcagraph.Context.from_dict({"oak": ["broadleaf", "sheds"], "larch": ["conifer", "sheds"]})
>>> [concept.intent for concept in fcagraph.mine(trees).layer(0)]
[('sheds',)]
"""

from typing import TYPE_CHECKING

from fcagraph.errors import FcaError, InputError, LimitError, NotFoundError, OptionError, StoreError
from fcagraph.lazy import exports

if TYPE_CHECKING:
    from fcagraph.analysis.implications import follows_from, implications
    from fcagraph.analysis.reducts import reducts
    from fcagraph.analysis.rules import rules
    from fcagraph.analysis.topology import topology
    from fcagraph.cluster import mine_on_cluster
    from fcagraph.context import Context
    from fcagraph.drawing import draw
    from fcagraph.explanation import explain
    from fcagraph.formats import write
    from fcagraph.frames import to_frame
    from fcagraph.graph import Graph
    from fcagraph.lattice import Concept, Lattice
    from fcagraph.mining.methods.incremental import IncrementalLattice
    from fcagraph.mining.methods.kl import layers
    from fcagraph.mining.mine import mine
    from fcagraph.options import Options
    from fcagraph.store.database import Database, connect
    from fcagraph.store.stored import StoredGraph

__all__ = [
    "Concept",
    "Context",
    "Database",
    "FcaError",
    "Graph",
    "IncrementalLattice",
    "InputError",
    "Lattice",
    "LimitError",
    "NotFoundError",
    "OptionError",
    "Options",
    "StoreError",
    "StoredGraph",
    "connect",
    "draw",
    "explain",
    "follows_from",
    "implications",
    "layers",
    "mine",
    "mine_on_cluster",
    "reducts",
    "rules",
    "to_frame",
    "topology",
    "write",
]

__getattr__ = exports(
    __name__,
    {
        "Concept": "lattice",
        "Context": "context",
        "Database": "store.database",
        "Graph": "graph",
        "Lattice": "lattice",
        "Options": "options",
        "StoredGraph": "store.stored",
        "connect": "store.database",
        "draw": "drawing",
        "implications": "analysis.implications",
        "mine": "mining.mine",
        "mine_on_cluster": "cluster",
        "reducts": "analysis.reducts",
        "topology": "analysis.topology",
        "write": "formats",
        "explain": "explanation",
        "layers": "mining.methods.kl",
        "IncrementalLattice": "mining.methods.incremental",
        "rules": "analysis.rules",
        "follows_from": "analysis.implications",
        "to_frame": "frames",
    },
)

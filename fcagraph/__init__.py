"""Formal concept analysis into a graph database.

>>> import fcagraph
>>> trees = fcagraph.Context.from_dict({"oak": ["broadleaf", "sheds"], "larch": ["conifer", "sheds"]})
>>> [concept.intent for concept in fcagraph.mine(trees).layer(0)]
[('sheds',)]
"""

import lazy_loader

from fcagraph.core.memory import reserve_little as _reserve_little

_reserve_little()  # Before NumPy and Arrow are loaded.

# The names are listed in `__init__.pyi`. Each loads its module on first use, so that a query never imports NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""The kinds of edge in the attribute topology. `schema.EDGES` has a type of relationship for each, in this order."""

EDGE_KINDS = ("contains", "equal", "overlaps")
CONTAINS, EQUAL, OVERLAPS = range(len(EDGE_KINDS))

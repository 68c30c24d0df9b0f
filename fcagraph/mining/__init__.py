"""From a context to its lattice."""

"""What follows from a context or its lattice: topology, reducts, implications, rules and stability."""

"""The values of concept analysis: contexts, lattices, options, kinds, formulas and labelling."""

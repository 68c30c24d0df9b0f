"""Lattices, topologies and whole graphs as files for other tools."""

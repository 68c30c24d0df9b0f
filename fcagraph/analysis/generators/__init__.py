"""Minimal generators: all those of a concept, from the table, or a shortest one, from its parents."""

MAX_GENERATORS = 10_000

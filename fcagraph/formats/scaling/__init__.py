"""Conceptual scaling (Ganter and Wille, Formal Concept Analysis, section 1.3): columns of values become attributes.

`fitting` makes a scale from a column's values, and `applying` reads a column with one. The scale is stored with the
context, so that rows appended later are cut at the same places.
"""

"""Kernels, bits, sets, batching, Arrow, errors, notes and files. Nothing here knows of concept analysis."""

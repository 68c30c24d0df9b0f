"""Where each of some ids, keys or names stands among others."""

from collections.abc import Sequence

import numpy as np

from fcagraph.core.bits import Array


def matches(wanted: Array, among: Array) -> Array:
    """For each wanted number, the place of an equal one, or -1. No place is given twice."""
    if not len(among):
        return np.full(len(wanted), -1)
    ours, theirs = np.argsort(wanted), np.argsort(among)
    asked, known = wanted[ours], among[theirs]
    at = np.searchsorted(known, asked).clip(max=len(known) - 1)
    found = known[at] == asked
    found[1:] &= asked[1:] != asked[:-1]
    places = np.empty(len(wanted), np.int64)
    places[ours] = np.where(found, theirs[at], -1)
    return places


def places_of(wanted: Array, ids: Array) -> Array:
    """Where each wanted id stands among some distinct ids."""
    if np.array_equal(ids, np.arange(len(ids))):
        return wanted
    order = np.argsort(ids)
    return order[np.searchsorted(ids[order], wanted).clip(max=len(ids) - 1)]


def name_places(new: Sequence[str], old: Sequence[str]) -> Array:
    places = {name: place for place, name in enumerate(old)}
    return np.fromiter((places.get(name, -1) for name in new), np.int64, len(new))

"""Measures of a straight-line drawing. `points` has an (x, y) row for each node, and `edges` a pair of nodes."""

import numpy as np

from fcagraph.core.bits import Array


def crossings(starts: Array, stops: Array) -> int:
    """The number of pairs of segments that cross at a point inside both."""
    along = (stops - starts)[:, None]

    def side(points: Array) -> Array:
        offsets = points[None] - starts[:, None]
        return np.sign((along[..., 0] * offsets[..., 1] - along[..., 1] * offsets[..., 0]).round(6))

    parted = side(starts) * side(stops) < 0
    return int((parted & parted.T).sum()) // 2


def clearances(points: Array, edges: Array) -> Array:
    """For each edge and node, their distance; infinite where the edge joins that node."""
    places = points @ [1, 1j]
    starts = places[edges[:, 0], None]
    along = places[edges[:, 1], None] - starts
    # Turned so that each edge runs along the x axis.
    turned = (places - starts) * (along.conj() / np.abs(along))
    distances = np.sqrt((turned.real - turned.real.clip(0, np.abs(along))) ** 2 + turned.imag**2)
    np.put_along_axis(distances, edges, np.inf, axis=1)
    return distances


def lengths_inside(boxes: Array, starts: Array, stops: Array) -> Array:
    """For each (left, top, right, bottom) box and each segment, the length of the segment inside the box."""
    along = stops - starts
    along = np.where(along == 0, 1e-9, along)
    near, far = (boxes[:, None, :2] - starts) / along, (boxes[:, None, 2:] - starts) / along
    enter, leave = np.minimum(near, far).max(axis=2).clip(0, 1), np.maximum(near, far).min(axis=2).clip(0, 1)
    return (leave - enter).clip(0) * np.linalg.norm(along, axis=1)


def box_gaps(boxes: Array, others: Array) -> Array:
    """For each box and each other box, the larger of the gaps across and down. Below 0, they overlap."""
    return np.maximum(boxes[:, None, :2] - others[None, :, 2:], others[None, :, :2] - boxes[:, None, 2:]).max(axis=2)

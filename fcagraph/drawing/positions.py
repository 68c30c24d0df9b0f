"""Positions that an author has given to the nodes, in the file that the HTML diagram saves.

The file is `{"positions": {KEY: [x, y]}}`. A key is made of names, so it outlives a change of the table or the part.
"""

import json
import re
from collections.abc import Callable, Sequence
from hashlib import blake2b
from pathlib import Path

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.errors import InputError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import option
from fcagraph.core.notes import warn
from fcagraph.core.text import counted, listed, quoted
from fcagraph.drawing.choices import Look, Positions
from fcagraph.drawing.figure import RADIUS, Label
from fcagraph.drawing.geometry import clearances
from fcagraph.drawing.label_placement import collide

_LONGEST_KEY = 100
_FARTHEST = 1e6
_STEP = 6 * RADIUS


def concept_key(intent: Sequence[str]) -> str:
    """The intent as text, with a digest where the text is cut short or could be read in two ways."""
    names = sorted(intent)
    parted = "; " if any("," in name for name in names) else ", "
    if len(text := parted.join(names)) > _LONGEST_KEY:
        text = f"{text[:_LONGEST_KEY]}…"
    elif parted == ", ":
        return f"{{{text}}}"
    return f"{{{text}}} {blake2b(json.dumps(names).encode(), digest_size=6).hexdigest()}"


def read_positions(path: StrPath) -> Positions:
    try:
        saved = json.loads(Path(path).read_bytes())["positions"]
        positions = {key: (float(x), float(y)) for key, (x, y) in saved.items()}
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give the file that the HTML diagram saved.") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f'{path} holds no positions. Make it with "Save positions" in the HTML diagram.') from error
    for key, point in positions.items():
        if not all(abs(number) <= _FARTHEST for number in point):
            raise InputError(f"In {path}, {quoted(key)} is off the page. Keep x and y within {_FARTHEST:,.0f}.")
    return positions


def moved(keys: Sequence[str], look: Look, order: Array, lay_out: Callable[[], Array]) -> Array:
    """An (x, y) row for each node: the saved one, or else that of the layout. `order` has (upper, lower) rows."""
    if (positions := look.positions) is None or not keys:
        return lay_out()
    missing = [_shown(key) for key in keys if key not in positions]
    if len(missing) == len(keys):
        raise InputError(f"No node of this picture is in {option('positions')}. Save them from the same diagram.")
    if missing:
        warn(f"No position is saved for {counted(len(missing), 'node')}, so the layout's is used: {listed(missing)}.")
    points = lay_out() if missing else np.zeros((len(keys), 2))
    points = np.array([positions.get(key, point) for key, point in zip(keys, points.tolist(), strict=True)])
    if fault := _fault([quoted(_shown(key)) for key in keys], points, order):
        if not look.movable:
            raise InputError(f"{fault}. Draw the HTML diagram with these positions, move it, and save them again.")
        warn(f"{fault}, so it is moved.")
        _set_apart(points, order)
    return points


def _fault(names: Sequence[str], points: Array, order: Array) -> str | None:
    """A Hasse diagram has no arrows: it is true only if each concept is lower than its parents."""
    if len(together := np.argwhere(np.triu(np.linalg.norm(points[:, None] - points, axis=2) < 1, 1))):
        first, second = together[0]
        return f"{names[second]} is in the same place as {names[first]}"
    if len(upside_down := _upside_down(points, order)):
        upper, lower = upside_down[0]
        return f"{names[lower]} would not be lower than its parent {names[upper]}"
    return None


def _upside_down(points: Array, order: Array) -> Array:
    return order[points[order[:, 0], 1] >= points[order[:, 1], 1]]


def _set_apart(points: Array, order: Array) -> None:
    """Move nodes down below their parents, and then to the right of those that they hide."""
    while len(edges := _upside_down(points, order)):
        np.maximum.at(points[:, 1], edges[:, 1], points[edges[:, 0], 1] + _STEP)
    for node in range(len(points)):
        while (np.linalg.norm(points[:node] - points[node], axis=1) < 1).any():
            points[node, 0] += _STEP


def _shown(key: str) -> str:
    """A key without its digest."""
    return re.sub(r"\} [0-9a-f]{12}$", "}", key)


def warn_if_crowded(keys: Sequence[str], points: Array, edges: Array, labels: Sequence[Label]) -> None:
    if len(touched := np.flatnonzero((clearances(points, edges) < RADIUS + 1).any(axis=0))):
        names = listed(_shown(keys[i]) for i in touched.tolist())
        warn(f"At these positions a line seems to join a node that it passes: {names}.")
    if collide(labels, points):
        warn("At these positions some labels overlap. Move their nodes apart.")

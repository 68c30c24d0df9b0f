"""Generated tables of the sorts that users bring, with their options. `size` multiplies the usual rows."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa


class Sample(NamedTuple):
    """The first column names the objects."""

    cells: pa.Table
    reading: dict[str, Any]
    mining: dict[str, Any]


def orders(size: float) -> Sample:
    """Order lines with long names. An order takes most of its articles from one aisle."""
    chance, count, aisles = np.random.default_rng(1), round(4_000 * size), 40
    order = np.repeat(np.arange(count), 1 + chance.geometric(0.17, count))
    home = chance.integers(aisles, size=count)[order]
    aisle = np.where(chance.random(len(order)) < 0.8, home, chance.integers(aisles, size=len(order)))
    article = 25 * aisle + (26 ** chance.random(len(order))).astype(int) - 1
    articles = _names("Hand-finished stoneware jug with a cork lid, 750 ml, pattern {}", 25 * aisles)
    cells = {"invoice": _names("INV-2031-{:08}", count)[order], "article": articles[article]}
    reading = {"layout": "pairs", "objects": "invoice", "attributes": "article"}
    return Sample(pa.table(cells | {"quantity": chance.integers(1, 9, len(order))}), reading, {"min_support": 6})


def survey(size: float) -> Sample:
    """Graded answers that follow two attitudes, single choices, and a question with checkboxes."""
    chance, count, levels = (
        np.random.default_rng(2),
        round(2_000 * size),
        np.array(["never", "seldom", "often", "always"]),
    )
    attitudes, cells = chance.normal(size=(2, count)), {"id": _names("respondent {}", count)}
    for number in range(4):
        cells[f"habit {number}"] = levels[np.digitize(chance.normal(attitudes[number % 2]), [-0.5, 0.5, 1.5])]
        cells[f"choice {number}"] = _names("option {}", 6)[np.minimum(chance.geometric(0.35, count), 6) - 1]
    cells["gear"] = [", ".join(_names("tool {}", 6)[row]) for row in chance.random((count, 6)) < 0.25]
    scale = ["auto", "gear=split", *(f"habit {number}=ordinal:{','.join(levels)}" for number in range(4))]
    return Sample(pa.table(cells), {"scale": scale}, {"min_support": "1%"})


def sensors(size: float) -> Sample:
    """Measurements, three of which mostly settle a decision."""
    chance, count = np.random.default_rng(3), round(3_000 * size)
    values = chance.normal(50, 10, (12, count)).round(2)
    state = np.digitize(values[0] + values[1] - values[2] + chance.normal(0, 4, count), [45, 65])
    cells = {"id": _names("pump {}", count)} | {f"sensor {number}": column for number, column in enumerate(values)}
    cells["state"] = np.array(["sound", "worn", "failed"])[state]
    return Sample(pa.table(cells), {"scale": "auto"}, {"decisions": "state", "lattice": False})


def access(size: float) -> Sample:
    """Users and permissions: a few roles each, and now and then a permission more."""
    chance, count, width = np.random.default_rng(4), round(1_000 * size), 400
    roles = chance.random((25, width)) < 0.02
    held = roles[(26 ** chance.random((count, 3))).astype(int) - 1].any(axis=1)
    held[np.arange(0, count, 50), chance.integers(width, size=count // 50)] = True
    users, permissions = held.nonzero()
    cells = {"user": _names("user{}@example.org", count)[users]}
    cells["permission"] = _names("arn:storage:bucket-{}:read", width)[permissions]
    reading = {"layout": "pairs", "objects": "user", "attributes": "permission"}
    return Sample(
        pa.table(cells), reading, {"factors": True, "implications": True, "topology": False, "min_support": 3}
    )


def ratings(size: float) -> Sample:
    """A fuzzy table."""
    chance, count = np.random.default_rng(5), round(300 * size)
    degrees = chance.integers(1, 5, (24, count)) / 4 * (chance.random((24, count)) < 0.2)
    cells = {"name": _names("viewer {}", count)} | {f"film {number}": column for number, column in enumerate(degrees)}
    return Sample(pa.table(cells), {}, {})


def symptoms(size: float) -> Sample:
    """Marks, with their negations."""
    chance, count = np.random.default_rng(6), round(150 * size)
    marks = (chance.random((11, count)) < 0.2).astype(int)
    cells = {"name": _names("patient {}", count)} | {f"symptom {number}": column for number, column in enumerate(marks)}
    return Sample(pa.table(cells), {}, {"kind": "object-three-way"})


def layers(size: float) -> Sample:
    """The order lines, down to a layer."""
    return orders(size)._replace(mining={"min_support": 6, "max_layer": 4, "topology": False})


SAMPLES = {make.__name__: make for make in (orders, survey, sensors, access, ratings, symptoms, layers)}


def _names(pattern: str, count: int) -> np.ndarray:
    return np.array([pattern.format(number) for number in range(count)], object)

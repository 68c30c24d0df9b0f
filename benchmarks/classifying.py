"""`classifier` against scikit-learn's decision tree, in five folds by row number; and decision reducts as rows grow."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from benchmarks.measure import Comparison, best_of
from fcagraph.analysis.classifier import classifier
from fcagraph.analysis.reducts import reducts
from fcagraph.core.bits import Array
from fcagraph.model.context import Context

FOLDS = 5
TABLES = [
    "iris",
    "wine",
    "heart",
    "australian",
    "dermatology",
    "breast-cancer-wisconsin",
    "tic-tac-toe",
    "agaricus-lepiota",
]
_CLASS_FIRST = ("wine", "agaricus-lepiota")
_PEER = "scikit-learn's tree"


class Score(NamedTuple):
    seconds: float
    accuracy: float
    size: float


def run(datasets: Path | None) -> Iterator[Comparison]:
    if datasets is not None:
        scores = [scored(cells_of(datasets, name)) for name in TABLES]
        yield from map(_compared, TABLES, scores)
        yield _compared("mean of those eight", tuple(map(_mean, zip(*scores, strict=True))))
        yield _compared("adult", scored(cells_of(datasets, "adult")))
    yield _compared("30,000 random rows, a fifth of their classes wrong", scored(_noisy(30_000)))
    yield _growth()


def cells_of(datasets: Path, name: str) -> Array:
    """A table as text, with the class last and without ids."""
    with (datasets / f"data/{name}.data").open(newline="") as file:
        cells = np.array([row for row in csv.reader(file, skipinitialspace=True) if row])
    return np.roll(cells, -1, axis=1) if name in _CLASS_FIRST else cells[:, name.startswith("breast") :]


def scored(cells: Array) -> tuple[Score, Score]:
    """Ours and the tree's. Each is timed on learning alone, from a table in its own form."""
    numbers, folds = _numeric(cells[:, :-1]), [np.arange(len(cells)) % FOLDS == fold for fold in range(FOLDS)]
    return _mean([_rules(cells, held) for held in folds]), _mean([_tree(numbers, cells[:, -1], held) for held in folds])


def _rules(cells: Array, held: Array) -> Score:
    with TemporaryDirectory() as folder:
        known, new = _written(cells[~held], Path(folder, "known.csv")), _written(cells[held], Path(folder, "new.csv"))
        context = Context.from_file(known, scale="auto", objects="none", decisions="class")
        seconds, learnt = best_of(1, lambda: classifier(context, "class"))
        return Score(seconds, learnt.evaluate(new).accuracy, len(learnt))


def _tree(numbers: Array, classes: Array, held: Array) -> Score:
    from sklearn.tree import DecisionTreeClassifier

    known = numbers[~held], np.unique(classes, return_inverse=True)[1][~held]
    seconds, tree = best_of(1, lambda: DecisionTreeClassifier(random_state=0).fit(*known))
    accuracy = np.mean(np.unique(classes)[tree.predict(numbers[held])] == classes[held])
    return Score(seconds, float(accuracy), tree.get_n_leaves())


def _numeric(cells: Array) -> Array:
    """Numbers as they are, with NaN for a gap, and a column of 0 and 1 for each word."""
    columns = []
    for column in cells.T:
        try:
            columns.append(np.where(column == "?", "nan", column).astype(np.float32))
        except ValueError:
            columns += [column == word for word in np.unique(column)]
    return np.column_stack(columns).astype(np.float32)


def _written(cells: Array, path: Path) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([[*(f"c{i}" for i in range(1, cells.shape[1])), "class"], *cells.tolist()])
    return path


def _noisy(count: int) -> Array:
    random = np.random.default_rng(0)
    cells = random.integers(0, 4, (count, 20))
    classes = ((cells[:, 0] > 1) & (cells[:, 1] > 0) | (cells[:, 2] == 3) & (cells[:, 3] < 2)) ^ (
        random.random(count) < 0.2
    )
    return np.column_stack([cells, classes]).astype(str)


def _growth() -> Comparison:
    def seconds(count: int) -> float:
        with TemporaryDirectory() as folder:
            path = _written(_noisy(count), Path(folder, "rows.csv"))
            context = Context.from_file(path, scale="auto", objects="none", decisions="class")
        return best_of(2, lambda: reducts(replace(context), "class"))[0]

    return Comparison(
        "Decision reducts, 325,000 rows of 20 columns", seconds(325_000), "a tenth of the rows", seconds(32_500)
    )


def _mean(scores: Any) -> Score:
    return Score(*map(mean, zip(*scores, strict=True)))


def _compared(name: str, scores: tuple[Score, ...]) -> Comparison:
    ours, tree = scores
    remark = f"{ours.accuracy:.1%} with {ours.size:.0f} rules, against {tree.accuracy:.1%} with {tree.size:,.0f} leaves"
    return Comparison(f"Classifying, {name}", ours.seconds, _PEER, tree.seconds, remark)

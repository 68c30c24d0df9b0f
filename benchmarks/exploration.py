"""Attribute exploration from nothing against odis (Rust), with the same expert, who answers from a hidden table."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import Comparison, best_of
from fcagraph.analysis.exploration import Exploration
from fcagraph.core.bitsets import from_sets
from fcagraph.model.context import Context


class Expert:
    """Gives the first counterexample of a table, and notes the longest wait for a question."""

    def __init__(self, hidden: Context) -> None:
        self.hidden = hidden
        self.columns = dict(zip(hidden.attributes, from_sets(hidden.columns, len(hidden.objects)), strict=True))
        # As sets: odis takes an answer with a list in it for a yes.
        self.rows = [{hidden.attributes[m] for m in row} for row in hidden.rows]
        self.questions, self.longest_wait, self.answered = 0, 0.0, time.perf_counter()

    def __call__(self, premise: Any, conclusion: Any) -> Any:
        self.questions += 1
        self.longest_wait = max(self.longest_wait, time.perf_counter() - self.answered)
        fitting = keeping = (1 << len(self.rows)) - 1
        for name in premise:
            fitting &= self.columns[name]
        for name in conclusion if fitting else ():
            keeping &= self.columns[name]
        breaking = fitting & ~keeping
        first = (breaking & -breaking).bit_length() - 1
        self.answered = time.perf_counter()
        return (self.hidden.objects[first], self.rows[first]) if breaking else True


def run(datasets: Path | None) -> list[Comparison]:
    return [_compare(name, hidden) for name, hidden in _tables(datasets)]


def _tables(datasets: Path | None) -> Iterator[tuple[str, Context]]:
    random = np.random.default_rng(0)
    for height, width, density in (40, 20, 0.3), (60, 40, 0.1), (100, 40, 0.2), (40, 40, 0.4):
        yield (
            f"random {height} × {width} at {density:.0%}",
            Context.from_array(random.random((height, width)) < density),
        )
    if datasets is not None:
        boards = (datasets / "data" / "tic-tac-toe.data").read_text().split()
        nominal = [[f"{place}={value}" for place, value in enumerate(board.split(","))] for board in boards]
        yield "tic-tac-toe", Context.from_dict(dict(enumerate(nominal)))


def _ours(hidden: Context) -> tuple[Any, Expert]:
    exploration, expert = Exploration(hidden.attributes), Expert(hidden)
    exploration.run(lambda question: expert(question.premise, question.conclusion))
    return exploration.implications, expert


def _theirs(hidden: Context) -> Any:
    import odis

    peer = odis.FormalContext()
    for attribute in hidden.attributes:
        peer.add_attribute(attribute)
    return peer.attribute_exploration(Expert(hidden))


def _compare(name: str, hidden: Context) -> Comparison:
    ours, (accepted, expert) = best_of(3, partial(_ours, hidden))
    theirs, reference = best_of(3, partial(_theirs, hidden))
    if _pairs(accepted) != _pairs(reference):
        raise AssertionError(f"The explorations of {name} differ.")
    remark = f"{expert.questions:,} questions; the longest wait is {expert.longest_wait * 1000:.0f} ms"
    return Comparison(f"exploration, {name}", ours, "odis", theirs, remark)


def _pairs(implications: Any) -> set[tuple[frozenset[str], frozenset[str]]]:
    return {(frozenset(i.premise), frozenset(i.conclusion) | frozenset(i.premise)) for i in implications}

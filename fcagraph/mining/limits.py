"""Refusing a lattice that is too large, with a constraint under which it fits."""

import gc
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from fcagraph.core.errors import LimitError
from fcagraph.core.keywords import option
from fcagraph.core.notes import progress
from fcagraph.core.text import counted
from fcagraph.mining.engine import Census
from fcagraph.mining.engine.budget import Budget, TooLarge
from fcagraph.mining.methods.size_limit import bytes_per_concept
from fcagraph.model.problem import Problem

_TRIAL_CONCEPTS = 250_000  # A suggestion is tried out, so it is kept small enough to try in a moment.
_TRIAL_SECONDS = 0.4
_PATIENCE = 1.0  # Seconds before the engine counts ahead. A small lattice is done by then, and never waits for it.
_SMALL_BYTES = 1 << 26


class Fit(NamedTuple):
    """A least support, and how many results it leaves. The count is 0 if every support leaves too many or none."""

    support: int
    results: int


def fitting_support(count: Callable[[int], int | None], too_low: int, objects: int, enough: int | None = None) -> Fit:
    """Bisect for a low support that fits. `count` gives the results under a support, or None if they are too many.

    The search ends within a few percent of the lowest such support. Given `enough`, it ends instead at any support that
    leaves so many results, or else at the very lowest.

    >>> fitting_support(lambda support: 100 - support if support >= 10 else None, 0, 99)
    Fit(support=10, results=90)
    """
    fit = Fit(objects + 1, 0)
    while fit.support - too_low > (1 if enough or not fit.results else max(1, fit.support // 16)):
        near = fit.support < 4 * (too_low + 1)
        middle = (too_low + fit.support) // 2 if near else int(((too_low + 1) * fit.support) ** 0.5)
        if (results := count(middle)) is None:
            too_low = middle
        else:
            fit = Fit(middle, results)
            if enough and results >= enough:
                break
    return fit


@contextmanager
def advising(problem: Problem, unfit: Collection[str] = ()) -> Iterator[None]:
    """Turn `TooLarge` into an error that names a constraint under which the lattice fits.

    `unfit` has the keywords of the constraints that the problem's method does not take.
    """
    try:
        yield
    except TooLarge as stop:
        reason, room = stop.args
        _release(stop)
    else:
        return
    progress("Looking for a constraint that fits")
    cures = _cures(problem, min(room, _TRIAL_CONCEPTS))
    advice = f"It fits with {' or '.join(cures.values())}."
    if not cures:
        advice = f"Narrow it with {option('require')} or {option('ignore')}."
    if others := [option(keyword) for keyword in cures if keyword in unfit]:
        advice += f" For {' or '.join(others)}, use {option('method', 'auto')} or kl."
    raise LimitError(f"The {'AOC-poset' if problem.options.aoc else 'lattice'} has {reason}. {advice}")


def _release(stop: BaseException) -> None:
    """Free what the search had found, which the traceback would keep alive."""
    traceback.clear_frames(stop.__traceback__)
    stop.__traceback__ = None
    gc.collect()


def _cures(problem: Problem, room: int) -> dict[str, str]:
    """For the keyword of each constraint that would do, the option with its value and the concepts that it leaves."""
    census, cures = Census(problem), {}

    def count(room: int, min_support: int, max_layer: int | None) -> int | None:
        return census.count(room, min_support, max_layer, _TRIAL_SECONDS)

    support, concepts = fitting_support(
        lambda support: count(room, support, problem.options.max_layer),
        problem.min_support,
        len(problem.context.objects),
    )
    if concepts:
        cures["min_support"] = f"{option('min_support', support)} ({counted(concepts, 'concept')})"
    layers: list[int] = []
    while len(layers) < 8 and (kept := count(room // 4, problem.min_support, len(layers))) is not None:
        layers.append(kept)
        if len(layers) > 1 and layers[-1] ** 2 > layers[-2] * room:
            break
    if layers:
        cures["max_layer"] = f"{option('max_layer', len(layers) - 1)} ({counted(layers[-1], 'concept')})"
    return cures


class CountAhead:
    """A `SizeCheck` for a whole lattice. Once the work proves large, the far quicker engine counts its concepts."""

    def __init__(self, problem: Problem, unfit: Collection[str]) -> None:
        self.unfit = unfit
        self.problem, self.size, self.counted = problem, bytes_per_concept(problem), False
        self.small = min(problem.options.max_concepts, _SMALL_BYTES // self.size)
        self.due = time.monotonic() + _PATIENCE

    def __call__(self, count: int) -> None:
        late = time.monotonic() > self.due
        if not self.counted and (late or count > self.small):
            problem, options = self.problem, self.problem.options
            with advising(problem, self.unfit):
                Census(problem).charge(Budget(options.max_concepts, self.size), problem.min_support, options.max_layer)
            self.counted = True
        if late:
            progress(f"Mining by {self.problem.options.method}: {count:,} concepts")
            self.due = time.monotonic() + _PATIENCE / 4

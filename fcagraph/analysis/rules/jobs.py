"""The searches for one list of rules, within bounds of work and memory; past those, thresholds that would do.

A job starts at once. Only if it proves long are equal columns merged, and later its work foreseen.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import NamedTuple

from fcagraph.analysis.rules.options import Thresholds
from fcagraph.analysis.rules.order import RuleOrder
from fcagraph.analysis.rules.search import (
    MAX_MEMBERS,
    FoundRules,
    RuleColumns,
    find_rules,
    foreseen_steps,
    in_search_order,
)
from fcagraph.analysis.rules.twins import Twins, twins_of
from fcagraph.core.errors import LimitError
from fcagraph.core.keywords import option
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import progress
from fcagraph.core.text import counted
from fcagraph.mining.limits import fitting_support

MAX_STEPS = 1 << 36
"""About a minute's work."""
MERGING_STEPS = 1 << 28

_RULE_STEPS = 128  # What ranking a rule takes.
_FORESIGHT = 32  # The work is foreseen once one part in so many of its bound is spent.
_PROBES, _PROBED_GOALS = 400, 8
_SUPPORT_TRIAL, _LENGTH_TRIAL = 256, 32  # A suggestion is tried out, within one part in so many of the bound.
_TRIAL_RULES = 2_000_000


class RuleJob(NamedTuple):
    columns: RuleColumns
    least: Thresholds
    given: Sequence[int]
    goals: Sequence[int | None]
    """The conclusion of each search. None stands for any."""
    order: RuleOrder

    def twins(self) -> Twins | None:
        named = [*self.given, *(goal for goal in self.goals if goal is not None)]
        return twins_of(self.columns, self.least.support, named)


class _HasTwins(Exception):
    """The job is better started again, with the twins that this carries."""


class _TooLong(LimitError):
    """The job would pass its bound of steps."""


class _Run:
    """One attempt at a job. It raises a `LimitError` without a cure if it would pass `most` steps, or the memory."""

    def __init__(self, job: RuleJob, twins: Twins | None, most: int) -> None:
        self.job, self.twins, self.most = job, twins, most
        self.columns = twins.merged if twins else job.columns
        self.spent, self.foreseen = 0, False
        self.has_pairs = twins is not None and not job.given and None in job.goals
        groups = twins.mutual(job.least) if twins and self.has_pairs else []
        self.total = sum(len(group) * (len(group) - 1) for group in groups)

    @property
    def held(self) -> int:
        limit = self.job.order.limit
        return self.total if limit is None else min(self.total, 2 * limit)

    def batches(self, goal: int | None) -> Iterator[FoundRules]:
        for found, steps, _ in find_rules(self.columns, self.job.least, self.job.given, goal):
            self.spent += steps + _RULE_STEPS * len(found.supports)
            self.total += self.twins.count(found) if self.twins else len(found.supports)
            if self.spent > self.most or self._is_hopeless():
                raise _TooLong
            require_memory(self.held * (100 + 8 * found.premises.shape[1]), "The list of rules", "")
            yield found

    def _is_hopeless(self) -> bool:
        if self.foreseen or self.spent < self.most // _FORESIGHT:
            return False
        self.foreseen, (_, least, given, goals, _) = True, self.job
        goals = sorted(goals, key=lambda goal: 0 if goal is None else -self.columns.counts[goal])[:_PROBED_GOALS]
        effort = _PROBES // len(goals), self.spent // (4 * len(goals))
        return sum(foreseen_steps(self.columns, least, given, goal, *effort) for goal in goals) > self.most


def best_rules(job: RuleJob) -> tuple[FoundRules, int]:
    """The rules in order as far as the limit allows, and how many there are in all."""
    try:
        try:
            return _finished(_Run(job, None, MAX_STEPS))
        except _HasTwins as stop:
            (twins,) = stop.args
        return _finished(_Run(job, twins, MAX_STEPS))
    except _TooLong:
        reason, other_cure = "The search for rules would take too long.", ""
    except LimitError as error:
        reason, other_cure = str(error).strip(), f" Or keep only the best, with {option('limit', 1000)}."
    raise LimitError(f"{reason} {_advice(job)}{other_cure if job.order.limit is None else ''}")


def _finished(run: _Run) -> tuple[FoundRules, int]:
    job, order, may_merge = run.job, run.job.order, run.twins is None

    def searched(goal: int | None) -> Iterator[FoundRules]:
        nonlocal may_merge
        for found in run.batches(goal):
            progress(f"Searching: {counted(run.total, 'rule')} so far")
            if may_merge and run.spent > MERGING_STEPS:
                may_merge = False
                if twins := job.twins():
                    raise _HasTwins(twins)
            yield found

    def concluding(goal: int | None) -> Iterator[FoundRules]:
        if not run.twins:
            yield from searched(goal)
        elif (first := next(batches := searched(goal), None)) is not None:
            found = order.shortlist(chain([first], batches))
            progress(f"Ranking {counted(run.total, 'rule')}")
            arranged = partial(in_search_order, columns=job.columns, given=job.given, conclusion=goal)
            pairs = run.twins.pairs(job.least, order.limit, found.premises.shape[1]) if run.has_pairs else ()
            yield arranged(FoundRules.joined([run.twins.expanded(found, order, arranged), *pairs]))

    return order.best(order.shortlist(found for goal in job.goals for found in concluding(goal))), run.total


def _advice(job: RuleJob) -> str:
    progress("Looking for thresholds that fit")
    twins, cures = job.twins(), []

    def count(least: Thresholds, most: int) -> int | None:
        run = _Run(job._replace(least=least), twins, most)
        with suppress(LimitError):
            if all(run.held <= _TRIAL_RULES for goal in job.goals for _ in run.batches(goal)):
                return run.total
        return None

    support, rules = fitting_support(
        lambda support: count(job.least._replace(support=support), MAX_STEPS // _SUPPORT_TRIAL),
        job.least.support,
        len(job.columns.rows),
    )
    if rules:
        cures.append(f"{option('min_support', support)} ({counted(rules, 'rule')})")
    shorter = []
    for length in range(max(len(job.given), 1), min(job.least.length, MAX_MEMBERS)):
        if (kept := count(job.least._replace(length=length), MAX_STEPS // _LENGTH_TRIAL)) is None:
            break
        shorter = [f"{option('max_length', length)} ({counted(kept, 'rule')})"] if kept else []
    if cures := cures + shorter:
        return f"It fits with {' or '.join(cures)}."
    return f"Raise {option('min_support')}, lower {option('max_length')}, or add {option('then')}."

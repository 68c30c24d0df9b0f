"""The searches for one list of rules, within bounds of work and memory; past those, thresholds that would do.

A job starts at once. Only if it proves long are equal columns merged, and later its work foreseen.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from fcagraph.analysis.rules.found import FoundRules, RuleColumns
from fcagraph.analysis.rules.options import Thresholds
from fcagraph.analysis.rules.order import RuleOrder
from fcagraph.analysis.rules.search import MAX_MEMBERS, find_rules, foreseen_steps
from fcagraph.analysis.rules.twins import Twins, twins_of
from fcagraph.core.errors import LimitError
from fcagraph.core.keywords import option
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import progress
from fcagraph.core.text import counted
from fcagraph.mining.limits import fitting_support

MAX_STEPS = 1 << 35
"""About a minute's work."""
MERGING_STEPS = 1 << 28
"""A job that ends within so many steps would gain less from merging than it costs."""

_RULE_STEPS = 128  # What ranking a rule takes.
_RULE_BYTES = 100  # Besides its premise.
_FORESIGHT = 32  # The work is foreseen once one part in so many of its bound is spent.
_PROBES, _PROBED_GOALS = 400, 8
_PROBING_SHARE = 0.25  # Of what is spent by then.
_SURELY_OVER = 1.5  # An estimate may be a third too high.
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
    """The job is better started again, with its equal columns merged."""

    def __init__(self, twins: Twins) -> None:
        self.twins = twins


class _TooLong(LimitError):
    """The job would pass its bound of steps."""


class _Run:
    """One attempt at a job. It raises a `LimitError` without a cure if it would pass `most` steps, or the memory."""

    def __init__(self, job: RuleJob, twins: Twins | None, most: int) -> None:
        self.job, self.twins, self.most = job, twins, most
        self.columns = twins.merged if twins else job.columns
        self.spent = self.total = 0
        self.foreseen, self.may_merge = False, twins is None

    @property
    def held(self) -> int:
        limit = self.job.order.limit
        return self.total if limit is None else min(self.total, 2 * limit)

    def best(self) -> tuple[FoundRules, int]:
        order = self.job.order
        return order.best(order.shortlist(found for goal in self.job.goals for found in self._rules(goal))), self.total

    def batches(self, goal: int | None) -> Iterator[FoundRules]:
        """The rules of the search, each of which may stand for several."""
        job, twins = self.job, self.twins
        for turn, (found, steps, _) in enumerate(find_rules(self.columns, job.least, job.given, goal)):
            if twins and turn == 0 and goal is None and not job.given:
                found = FoundRules.joined([twins.mutual(job.least, found.premises.shape[1]), found])
            self.spent += steps + _RULE_STEPS * len(found.supports)
            self.total += twins.count(found) if twins else len(found.supports)
            if self.spent > self.most or self._is_hopeless():
                raise _TooLong
            require_memory(self.held * (_RULE_BYTES + 8 * found.premises.shape[1]), "The list of rules", "")
            yield found

    def _rules(self, goal: int | None) -> Iterator[FoundRules]:
        order, batches = self.job.order, map(self._noted, self.batches(goal))
        if not self.twins:
            yield from batches
        elif len((best := order.best(order.shortlist(batches))).supports):
            yield self.twins.expanded(best, order.limit)

    def _noted(self, found: FoundRules) -> FoundRules:
        progress(f"Searching: {counted(self.total, 'rule')} so far")
        if self.may_merge and self.spent > MERGING_STEPS:
            self.may_merge = False
            if twins := self.job.twins():
                raise _HasTwins(twins)
        return found

    def _is_hopeless(self) -> bool:
        if self.foreseen or self.spent < self.most // _FORESIGHT:
            return False
        self.foreseen = True
        job, counts = self.job, self.columns.counts
        goals = sorted(job.goals, key=lambda goal: 0 if goal is None else -counts[goal])[:_PROBED_GOALS]
        probes, budget = _PROBES // len(goals), int(self.spent * _PROBING_SHARE) // len(goals)
        steps = sum(foreseen_steps(self.columns, job.least, job.given, goal, probes, budget) for goal in goals)
        return steps > _SURELY_OVER * self.most


def best_rules(job: RuleJob) -> tuple[FoundRules, int]:
    """The rules in order as far as the limit allows, and how many there are in all."""
    try:
        return _merged_if_long(job)
    except _TooLong:
        reason, other_cure = "The search for rules would take too long.", ""
    except LimitError as error:
        reason, other_cure = str(error).strip(), f" Or keep only the best, with {option('limit', 1000)}."
    raise LimitError(f"{reason} {_advice(job)}{other_cure if job.order.limit is None else ''}")


def _merged_if_long(job: RuleJob) -> tuple[FoundRules, int]:
    try:
        return _Run(job, None, MAX_STEPS).best()
    except _HasTwins as stop:
        twins = stop.twins
    return _Run(job, twins, MAX_STEPS).best()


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

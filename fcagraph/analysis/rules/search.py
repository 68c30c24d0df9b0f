"""The search for productive rules (Bayardo, Agrawal and Gunopulos, 1999), in memory that does not grow with its work.

It visits the frequent sets of columns depth first, as Eclat does, and tries each member as the conclusion of the
others. Columns are renumbered so that the most frequent is 0, and a set grows by ever lower ones. So its subsets come
before it, and their supports are mostly still in the cache. Its first and rarest member is the *pivot*: all the sets
under one pivot share bit sets over that pivot's objects only. Columns that every rule must hold come before the pivot,
and the objects that lack them are left out.

An *exception* to a rule has its premise and lacks its conclusion. If dropping a member of the premise adds no
exception, the rule is no better than the shorter one, and nor is any rule that extends it. That is what ends a branch.
"""

from collections.abc import Iterator, Sequence
from math import log
from random import Random
from typing import NamedTuple

import numpy as np

from fcagraph.analysis.rules.found import FoundRules, RuleColumns
from fcagraph.analysis.rules.options import Thresholds
from fcagraph.analysis.rules.pivots import Pivots, pivots_of, project, transposed, word_count
from fcagraph.analysis.rules.supports import LONG, Supports, column_size, remember, support, supports_of, with_room
from fcagraph.core.bits import Array, Word, below, bit, by_reference, lowest, popcount, span
from fcagraph.core.kernel import inline_kernel, kernel

MAX_MEMBERS = 60
"""The longest premise that is sought, since a set's members are the bits of a word."""

_DEPTH, _RULES, _CUT = range(3)  # The places of `_Path.counts`.
_FIRST_STEPS, _BATCH_STEPS = 20_000, 1 << 22  # Between two batches, Ctrl-C is heard.
_BATCH_RULES = 1 << 16
_MOST_POWER = 3
_MEANS = 5
_VISIT_STEPS, _SUBSET_STEPS = 64, 16


class RuleBatch(NamedTuple):
    found: FoundRules
    steps: int
    cut: bool
    """Whether the bound on the length has ended a branch so far, so that there may be longer rules."""


class _Goal(NamedTuple):
    least: Thresholds
    origins: Array
    required: int
    """How many columns every rule holds. They have the highest numbers."""
    any_conclusion: bool
    """Whether each column but the required ones may be the conclusion. If not, the last required one is."""


class _Path(NamedTuple):
    """The current set. The arrays from `open` on have a row for each size that it has had."""

    counts: Array
    columns: Array
    open: Array
    """Whether a column that is added may be the conclusion."""
    live: Array
    """The members that may still be the conclusion of a larger set, as bits."""
    extents: Array
    candidates: Array
    """What may be added: columns up to the pivot, and slots after it. Of the first `listed`, `tried` are done."""
    supports: Array
    listed: Array
    tried: Array


def find_rules(
    columns: RuleColumns, least: Thresholds, given: Sequence[int], conclusion: int | None
) -> Iterator[RuleBatch]:
    """The productive rules whose premise holds the `given` columns; with this conclusion, or any."""
    if search := _prepared(columns, least, given, conclusion):
        yield from _batches(*search)


def foreseen_steps(
    columns: RuleColumns, least: Thresholds, given: Sequence[int], conclusion: int | None, probes: int, budget: int
) -> float:
    """An estimate of the steps of `find_rules`, from random ways down its tree (Knuth, 1975).

    Each set is visited twice and the second visit counts, as if the cache never missed. The median of several means
    keeps a rare large branch from deciding.
    """
    if not (search := _prepared(columns, least, given, conclusion)):
        return 0
    goal, pivots, supports, path, _ = search
    chance, top, totals = Random(0), path.counts.item(_DEPTH), list[float]()
    found, advance = np.empty((MAX_MEMBERS + 1, goal.least.length + 3), np.int32), _advance.sized(budget)
    while len(totals) < probes and supports.steps[0] < budget:
        depth, sets, total = top, 1.0, 0.0
        while listed := path.listed.item(depth):
            turn, sets = chance.randrange(listed), sets * listed
            for _ in range(2):
                path.counts[_DEPTH], path.counts[_RULES], path.tried[depth] = depth, 0, turn
                before = supports.steps.item()
                advance(goal, pivots, supports, path, found, before + 1)
            total += sets * (supports.steps.item() - before)
            if path.counts[_DEPTH] == depth:
                break
            depth += 1
        totals.append(total)
    shares = [totals[start::_MEANS] for start in range(_MEANS)]
    return sorted(sum(share) / max(len(share), 1) for share in shares)[_MEANS // 2]


def _prepared(
    columns: RuleColumns, least: Thresholds, given: Sequence[int], conclusion: int | None
) -> tuple[_Goal, Pivots, Supports, _Path, Array] | None:
    """A search at its start, and the table's number for each of its columns. None if there can be no rule."""
    least = least._replace(length=min(least.length, MAX_MEMBERS, len(columns.counts)))
    required = [*given, *([] if conclusion is None else [conclusion])]
    rows = columns.rows.take(np.flatnonzero(columns.rows.holding(required))) if required else columns.rows
    if len(rows) < least.support or len(given) > least.length or len(set(required)) < len(required):
        return None
    counts = np.bincount(rows.members, minlength=len(columns.counts)) if required else columns.counts
    useful = (counts >= least.support) & (columns.counts < len(columns.rows))
    useful[required] = False
    if conclusion is not None:
        useful &= columns.origins != columns.origins[conclusion]
    free = np.flatnonzero(useful)[np.argsort(-counts[useful], kind="stable")]
    original = np.concatenate([free, required[::-1]]).astype(np.int32)
    whole = transposed(columns.rows, original, columns.counts)
    pivots = pivots_of(transposed(rows, free, counts) if required else whole, len(rows))
    goal = _Goal(least, columns.origins[original].astype(np.int64), len(required), conclusion is None)
    path = _start(counts[free], len(required), len(rows), least.length + 2, goal.any_conclusion)
    return goal, pivots, supports_of(whole, len(columns.rows)), path, np.append(original, np.int32(-1))


def _start(supports: Array, required: int, objects: int, depths: int, any_conclusion: bool) -> _Path:
    """The required columns are on the path, and the last of them is about to be visited."""
    width, depth = len(supports), max(required - 1, 0)
    live, listed, tried = np.zeros((3, depths), np.int64)
    path = _Path(
        counts=np.array([depth, 0, 0], np.int64),
        columns=width + required - 1 - np.arange(depths, dtype=np.int64),
        open=np.arange(depths) == (required if any_conclusion else depth),
        live=live,
        extents=np.zeros((depths, int(supports.max(initial=0)) // 64 + 1), np.int64),
        candidates=np.zeros((depths, width + 1), np.int32),
        supports=np.zeros((depths, width + 1), np.int32),
        listed=listed,
        tried=tried,
    )
    path.candidates[depth, 0], path.supports[depth, 0], listed[depth] = width, objects, 1
    path.candidates[required, :width], path.supports[required, :width] = np.arange(width), supports
    listed[required] = width
    return path


def _batches(goal: _Goal, pivots: Pivots, supports: Supports, path: _Path, original: Array) -> Iterator[RuleBatch]:
    found = np.empty((_BATCH_RULES + MAX_MEMBERS + 1, goal.least.length + 3), np.int32)
    pace: list[tuple[int, float]] = []
    began = _advance.spent
    while path.counts[_DEPTH] >= 0:
        supports = with_room(supports)
        spent, path.counts[_RULES] = int(supports.steps[0]), 0
        last_step = spent + min(spent + _FIRST_STEPS, _BATCH_STEPS)
        pace.append((spent, (path.tried.item(goal.required) + 1) / (path.listed.item(goal.required) + 1)))
        advance = _advance.resumed(2 * len(pivots.members), began, lambda: _share_done(pace))
        advance(goal, pivots, supports, path, found, last_step)
        rules = found[: path.counts[_RULES]]
        batch = FoundRules(original[rules[:, 3:]], original[rules[:, 0]], rules[:, 1].copy(), rules[:, 2].copy())
        yield RuleBatch(batch, supports.steps.item() - spent, bool(path.counts[_CUT]))


def _share_done(pace: list[tuple[int, float]]) -> float:
    """A guess from the steps and the share of the pivots before each batch. The steps grow as a power of that share."""
    (steps_before, before), (steps, share) = pace[max(len(pace) - 3, 0)], pace[-1]
    power = log((steps + 1) / (steps_before + 1)) / log(share / before) if share > before else _MOST_POWER
    return share ** min(max(power, 1), _MOST_POWER)


@kernel
def _advance(goal: _Goal, pivots: Pivots, supports: Supports, path: _Path, found: Array, last_step: int) -> None:
    _visit(by_reference(goal), by_reference(pivots), by_reference(supports), by_reference(path), found, last_step)


@inline_kernel
def _visit(goal: _Goal, pivots: Pivots, supports: Supports, path: _Path, found: Array, last_step: int) -> None:
    """Go on until the search is over, the steps are spent or `found` is full."""
    counts = path.counts
    while counts[_DEPTH] >= 0 and supports.steps[0] < last_step and counts[_RULES] + MAX_MEMBERS < len(found):
        depth = counts[_DEPTH]
        turn = path.tried[depth]
        if turn == path.listed[depth]:
            counts[_DEPTH] -= 1
            continue
        path.tried[depth] += 1
        candidate, count, size = path.candidates[depth, turn], int(path.supports[depth, turn]), depth + 1
        path.columns[depth] = candidate if depth <= goal.required else pivots.columns[candidate]
        live = path.live[depth] | (bit(depth) if path.open[depth] else 0)
        supports.steps[0] += _VISIT_STEPS
        _try_conclusions(goal, supports, path, found, size, count, live)
        further = turn > 0 or size <= goal.required
        if size > goal.least.length:
            counts[_CUT] |= further
            continue
        remember(supports, path.columns, below(size), count)
        if further and _may_grow(goal, supports, path, size, count, live):
            if size == goal.required + 1:
                _list_slots(goal, pivots, supports, path, size)
            elif size > goal.required:
                supports.steps[0] += _intersect(goal, pivots, path, size, turn)
                if size == goal.least.length and not goal.any_conclusion:
                    _sift(goal, pivots, supports, path, size, count)
            counts[_DEPTH], path.tried[size] = size, 0


@inline_kernel
def _try_conclusions(
    goal: _Goal, supports: Supports, path: _Path, found: Array, size: int, count: int, live: Word
) -> None:
    least = goal.least
    while live and size > 1:
        place, live = lowest(live), live & (live - 1)
        premise, conclusion = below(size) ^ bit(place), path.columns[place]
        base = support(supports, path.columns, premise)
        if count / base < least.confidence or _shares_origin(goal, path, size, conclusion):
            continue
        lift = count * supports.objects / (base * column_size(supports, conclusion))
        if lift >= least.lift and _improves(least, supports, path.columns, premise, bit(place), count, base):
            rule = found[path.counts[_RULES]]
            rule[0], rule[1], rule[2] = conclusion, count, base
            for i in range(least.length):
                rule[3 + i] = path.columns[i + (i >= place)] if i < size - 1 else -1
            path.counts[_RULES] += 1


@inline_kernel
def _shares_origin(goal: _Goal, path: _Path, size: int, conclusion: int) -> bool:
    same = 0
    for column in span(path.columns, 0, size):
        same += goal.origins[column] == goal.origins[conclusion]
    return same > 1


@inline_kernel
def _improves(
    least: Thresholds, supports: Supports, columns: Array, premise: Word, conclusion: Word, count: int, base: int
) -> bool:
    """Whether each proper subset of the premise has a lower confidence, and by the least improvement.

    If any improvement will do, an exact rule need only beat the largest subsets.
    """
    part, rest, only_largest = premise, premise, count == base and least.improvement == 0
    while rest:
        if only_largest:
            part, rest = premise ^ (rest & -rest), rest & (rest - 1)
        else:
            part = rest = (part - 1) & premise
        supports.steps[0] += _SUBSET_STEPS
        part_base = support(supports, columns, part)
        gain = count * part_base - support(supports, columns, part | conclusion) * base
        if gain <= 0 or gain / (base * part_base) < least.improvement:
            return False
    return True


@kernel
def _may_grow(goal: _Goal, supports: Supports, path: _Path, size: int, count: int, live: Word) -> bool:
    """Whether a larger set may give a productive rule. Notes which of its members may then be the conclusion."""
    everything, columns = below(size), path.columns
    is_open = goal.any_conclusion and (path.open[size - 1] or size == goal.required)
    for place in range(size):
        exceptions = support(supports, columns, everything ^ bit(place)) - count
        if exceptions == 0:  # The others imply it, so the set is no minimal generator.
            is_open, live = False, live & ~bit(place)
        for other in range(size):
            if live >> place & 1 and other != place:
                shorter = everything ^ bit(other)
                if support(supports, columns, shorter ^ bit(place)) - support(supports, columns, shorter) == exceptions:
                    live &= ~bit(place)
    supports.steps[0] += _SUBSET_STEPS * size * (1 + popcount(live))
    path.open[size], path.live[size] = is_open, live
    return is_open or live != 0


@kernel
def _list_slots(goal: _Goal, pivots: Pivots, supports: Supports, path: _Path, size: int) -> None:
    """The column just added is the pivot."""
    pivot = path.columns[size - 1]
    path.listed[size] = project(pivots, supports, pivot, goal.least.support, path.supports[size])
    for place in range(path.listed[size]):
        path.candidates[size, place] = place + 1
    span(path.extents[size], 0, word_count(pivots, pivot))[:] = -1


@kernel
def _intersect(goal: _Goal, pivots: Pivots, path: _Path, size: int, turn: int) -> int:
    """List the candidates before the one just added that are still frequent. Returns the steps."""
    length, listed, min_support = word_count(pivots, path.columns[goal.required]), 0, goal.least.support
    before, extent = path.extents[size - 1], path.extents[size]
    added = span(pivots.words, path.candidates[size - 1, turn] * length, length)
    for i in range(length):
        extent[i] = before[i] & added[i]
    for slot in span(path.candidates[size - 1], 0, turn):
        other, count = span(pivots.words, slot * length, length), 0
        for i in range(length):
            count += popcount(extent[i] & other[i])
        path.candidates[size, listed], path.supports[size, listed] = slot, count
        listed += count >= min_support
    path.listed[size] = listed
    return (turn + 1) * (length + 8)


@kernel
def _sift(goal: _Goal, pivots: Pivots, supports: Supports, path: _Path, size: int, count: int) -> None:
    """Of the last members of a premise, keep those that raise its confidence, and to the least that is asked for.

    Most do not, and one pass over a bit set tells so far sooner than a visit. The pivot must be long among the
    rows that are searched, for then every column of the premise has a bit set.
    """
    pivot = path.columns[goal.required]
    if path.listed[size] == 0 or (pivots.offsets[pivot + 1] - pivots.offsets[pivot]) * LONG < supports.objects:
        return
    extent, base, kept = supports.words[len(supports.words) - 1], 0, 0
    for i in range(len(extent)):
        word = np.int64(-1)
        for place in range(size):
            if place != goal.required - 1:
                word &= supports.words[supports.word_rows[path.columns[place]], i]
        extent[i] = word
        base += popcount(word)
    for turn in range(path.listed[size]):
        slot, both, fitting = path.candidates[size, turn], path.supports[size, turn], 0
        other = supports.words[supports.word_rows[pivots.columns[slot]]]
        for i in range(len(extent)):
            fitting += popcount(extent[i] & other[i])
        path.candidates[size, kept], path.supports[size, kept] = slot, both
        kept += (int(both) * base > count * fitting) & (both / fitting >= goal.least.confidence)
    supports.steps[0] += (path.listed[size] + size) * (len(extent) // 2 + 8)
    path.counts[_CUT] |= path.listed[size] > 1
    path.listed[size] = kept

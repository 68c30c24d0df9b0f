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
from typing import NamedTuple

import numpy as np

from fcagraph.analysis.rule_options import Thresholds
from fcagraph.analysis.supports import LONG, Supports, remember, support, supports_of, with_room
from fcagraph.core.bits import Array, Word, below, bit, extract, lowest, popcount, shift_down, span
from fcagraph.core.kernel import inline_kernel, kernel, view_kernel
from fcagraph.core.sets import Sets, offsets_of

MAX_MEMBERS = 60
"""The longest premise that is sought, since a set's members are the bits of a word."""

_DEPTH, _RULES, _CUT = range(3)  # The places of `_Path.counts`.
_FIRST_STEPS, _BATCH_STEPS = 100_000, 1 << 22  # Between two batches, Ctrl-C is heard.
_BATCH_RULES = 1 << 16
_VISIT_STEPS, _SUBSET_STEPS = 64, 16


class Columns(NamedTuple):
    """What rules are made of."""

    rows: Sets
    counts: Array
    """The support of each column."""
    origins: Array
    """A rule's conclusion has another origin than each member of its premise."""


class Found(NamedTuple):
    """Some rules."""

    premises: Array
    """A row of columns for each rule, in no order and filled up with -1."""
    conclusions: Array
    supports: Array
    premise_supports: Array

    @classmethod
    def joined(cls, parts: Sequence["Found"]) -> "Found":
        if not parts:
            return cls(np.empty((0, 1), np.int32), *np.empty((3, 0), np.int32))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, places: Array) -> "Found":
        return Found(*(values.take(places, axis=0) for values in self))

    def premise_sets(self) -> Sets:
        rising = np.sort(self.premises, axis=1)
        return Sets(offsets_of(np.count_nonzero(rising >= 0, axis=1)), rising[rising >= 0])


class Batch(NamedTuple):
    found: Found
    steps: int
    cut: bool
    """Whether the bound on the length has ended a branch so far, so that there may be longer rules."""


class _Lists(NamedTuple):
    """The objects that have the required columns, by row and by column. The required ones have the highest numbers."""

    row_offsets: Array
    row_members: Array
    offsets: Array
    members: Array
    origins: Array
    required: int
    any_conclusion: bool
    """Whether each column but the required ones may be the conclusion. If not, the last required one is."""


class _Pivot(NamedTuple):
    """The columns that are frequent among the pivot's objects. Each has a *slot*, in rising order."""

    columns: Array
    words: Array
    """A bit set for each slot, one after another."""
    tally: Array
    marks: Array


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


def search(columns: Columns, least: Thresholds, given: Sequence[int], conclusion: int | None) -> Iterator[Batch]:
    """The productive rules whose premise holds the `given` columns; with this conclusion, or any."""
    required = [*given, *([] if conclusion is None else [conclusion])]
    rows = columns.rows.take(np.flatnonzero(columns.rows.holding(required))) if required else columns.rows
    if len(rows) < least.support or len(given) > least.length or len(set(required)) < len(required):
        return
    counts = np.bincount(rows.members, minlength=len(columns.counts)) if required else columns.counts
    useful = (counts >= least.support) & (columns.counts < len(columns.rows))
    useful[required] = False
    if conclusion is not None:
        useful &= columns.origins != columns.origins[conclusion]
    free = np.flatnonzero(useful)[np.argsort(-counts[useful], kind="stable")]
    original = np.concatenate([free, required[::-1]]).astype(np.int32)
    whole = _transposed(columns.rows, original, columns.counts)
    extents = _transposed(rows, free, counts) if required else whole
    rows = _transposed(extents, np.arange(len(rows)), np.bincount(extents.members, minlength=len(rows)))
    lists = rows.offsets, rows.members, extents.offsets, extents.members
    table = _Lists(*lists, columns.origins[original].astype(np.int64), len(required), conclusion is None)
    least = least._replace(length=min(least.length, MAX_MEMBERS, len(counts)))
    path = _start(counts[free], len(required), len(rows), least.length + 2, conclusion is None)
    yield from _batches(table, supports_of(whole, len(columns.rows)), least, path, np.append(original, np.int32(-1)))


def _transposed(sets: Sets, kept: Array, counts: Array) -> Sets:
    """For each member of `kept`, in that order, the sets that hold it. `counts` says how many hold each member."""
    offsets, ends = offsets_of(counts[kept]), np.full(len(counts), -1, np.int64)
    ends[kept] = offsets[:-1]
    holders = np.empty(offsets[-1], np.int32)
    _deal.sized(10 * len(sets.members))(sets.offsets, sets.members, ends, holders)
    return Sets(offsets, holders)


@kernel
def _deal(offsets: Array, members: Array, ends: Array, holders: Array) -> None:
    for holder in range(len(offsets) - 1):
        for member in span(members, offsets[holder], offsets[holder + 1] - offsets[holder]):
            if ends[member] >= 0:
                holders[ends[member]] = holder
                ends[member] += 1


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


def _batches(table: _Lists, supports: Supports, least: Thresholds, path: _Path, original: Array) -> Iterator[Batch]:
    width, crosses = len(original), len(table.members)
    # The columns before a pivot are no rarer, so their number times its support is within the table's crosses.
    words, marks = np.zeros(crosses // 64 + width, np.int64), np.zeros(width // 64 + 1, np.int64)
    pivot = _Pivot(np.zeros(width, np.int32), words, np.zeros(width, np.int32), marks)
    found = np.empty((_BATCH_RULES + MAX_MEMBERS + 1, least.length + 3), np.int32)
    while path.counts[_DEPTH] >= 0:
        supports = with_room(supports)
        spent, path.counts[_RULES] = int(supports.steps[0]), 0
        last_step = spent + min(spent + _FIRST_STEPS, _BATCH_STEPS)
        _advance.sized(spent / 16 + 10 * crosses)(table, supports, least, pivot, path, found, last_step)
        rules = found[: path.counts[_RULES]]
        batch = Found(original[rules[:, 3:]], original[rules[:, 0]], rules[:, 1].copy(), rules[:, 2].copy())
        yield Batch(batch, supports.steps.item() - spent, bool(path.counts[_CUT]))


@kernel
def _advance(
    table: _Lists, supports: Supports, least: Thresholds, pivot: _Pivot, path: _Path, found: Array, last_step: int
) -> None:
    """Go on until the search is over, the steps are spent or `found` is full."""
    counts = path.counts
    while counts[_DEPTH] >= 0 and supports.steps[0] < last_step and counts[_RULES] + MAX_MEMBERS < len(found):
        depth = counts[_DEPTH]
        turn = path.tried[depth]
        if turn == path.listed[depth]:
            counts[_DEPTH] -= 1
            continue
        path.tried[depth] += 1
        candidate, count, size = path.candidates[depth, turn], np.int64(path.supports[depth, turn]), depth + 1
        path.columns[depth] = candidate if depth <= table.required else pivot.columns[candidate]
        live = path.live[depth] | (bit(depth) if path.open[depth] else 0)
        supports.steps[0] += _VISIT_STEPS
        _try_conclusions(table, supports, least, path, found, size, count, live)
        further = turn > 0 or size <= table.required
        if size > least.length:
            counts[_CUT] |= further
            continue
        remember(supports, path.columns, below(size), count)
        if further and _may_grow(table, supports, path, size, count, live):
            if size == table.required + 1:
                supports.steps[0] += _project(table, supports, pivot, path, size, least.support)
            elif size > table.required:
                supports.steps[0] += _intersect(table, pivot, path, size, turn, least.support)
            counts[_DEPTH], path.tried[size] = size, 0


@inline_kernel
def _try_conclusions(
    table: _Lists, supports: Supports, least: Thresholds, path: _Path, found: Array, size: int, count: int, live: Word
) -> None:
    while live and size > 1:
        place, live = lowest(live), live & (live - 1)
        premise, conclusion = below(size) ^ bit(place), path.columns[place]
        base = support(supports, path.columns, premise)
        if count / base < least.confidence:
            continue
        lift = count * supports.objects / (base * support(supports, path.columns, bit(place)))
        same = 0
        for column in span(path.columns, 0, size):
            same += table.origins[column] == table.origins[conclusion]
        if (
            lift >= least.lift
            and same == 1
            and _is_productive(supports, path.columns, premise, bit(place), count, base)
        ):
            rule = found[path.counts[_RULES]]
            rule[0], rule[1], rule[2] = conclusion, count, base
            for i in range(least.length):
                rule[3 + i] = path.columns[i + (i >= place)] if i < size - 1 else -1
            path.counts[_RULES] += 1


@inline_kernel
def _is_productive(supports: Supports, columns: Array, premise: Word, conclusion: Word, count: int, base: int) -> bool:
    """Whether each proper subset of the premise has a lower confidence. An exact rule need only beat the largest."""
    part, rest = premise, premise
    while rest:
        if count == base:
            part, rest = premise ^ (rest & -rest), rest & (rest - 1)
        else:
            part = rest = (part - 1) & premise
        supports.steps[0] += _SUBSET_STEPS
        if support(supports, columns, part | conclusion) * base >= count * support(supports, columns, part):
            return False
    return True


@kernel
def _may_grow(table: _Lists, supports: Supports, path: _Path, size: int, count: int, live: Word) -> bool:
    """Whether a larger set may give a productive rule. Notes which of its members may then be the conclusion."""
    everything, columns = below(size), path.columns
    is_open = table.any_conclusion and (path.open[size - 1] or size == table.required)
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
def _project(table: _Lists, supports: Supports, pivot: _Pivot, path: _Path, size: int, min_support: int) -> int:
    """Give a slot and a bit set to each column before the pivot that is frequent with it. Returns the steps."""
    own = path.columns[size - 1]
    objects = span(table.members, table.offsets[own], table.offsets[own + 1] - table.offsets[own])
    span(path.extents[size], 0, (len(objects) + 63) >> 6)[:] = -1
    in_words, in_rows = own * supports.words.shape[1], table.offsets[own] * len(objects) // supports.objects
    if table.required == 0 and len(objects) * LONG >= supports.objects and in_words < 2 * in_rows:
        _project_words(supports, pivot, path, size, objects, min_support)
        return 4 * in_words + len(objects)
    return _project_rows(table, pivot, path, size, objects, min_support)


@kernel
def _project_words(supports: Supports, pivot: _Pivot, path: _Path, size: int, objects: Array, min_support: int) -> None:
    """Squeeze the other objects out of the whole table's bit sets, which every column up to a long pivot has."""
    mask, length, slots = supports.words[len(supports.words) - 1], (len(objects) + 63) >> 6, 0
    mask[:] = 0
    for g in objects:
        mask[g >> 6] |= bit(g)
    for column in range(path.columns[size - 1]):
        whole, count = supports.words[supports.word_rows[column]], 0
        for i in range(len(mask)):
            count += popcount(whole[i] & mask[i])
        if count >= min_support:
            path.candidates[size, slots], path.supports[size, slots] = slots + 1, count
            slots += 1
            pivot.columns[slots] = column
            _squeeze(whole, mask, span(pivot.words, slots * length, length))
    path.listed[size] = slots


@inline_kernel
def _squeeze(whole: Array, mask: Array, out: Array) -> None:
    word, filled, written = np.int64(0), 0, 0
    for i in range(len(mask)):
        bits, count = extract(whole[i], mask[i]), popcount(mask[i])
        word |= bits << filled
        if filled + count >= 64:
            out[written] = word
            word, written = shift_down(shift_down(bits, 1), 63 - filled), written + 1
        filled = (filled + count) & 63
    if filled:
        out[written] = word


@kernel
def _project_rows(table: _Lists, pivot: _Pivot, path: _Path, size: int, objects: Array, min_support: int) -> int:
    """Read the pivot's rows twice: to count their columns, and to set the bits."""
    own, tally, seen, steps = path.columns[size - 1], pivot.tally, 0, 0
    for g in objects:
        for column in _row(table, g):
            steps += 8
            if column == own:
                break
            pivot.columns[seen] = column
            seen += tally[column] == 0
            tally[column] += 1
    slots, length = _give_slots(pivot, path, size, seen, min_support), (len(objects) + 63) >> 6
    span(pivot.words, 0, (slots + 1) * length)[:] = 0
    for place in range(len(objects)):
        for column in _row(table, objects[place]):
            if column == own:
                break
            pivot.words[tally[column] * length + (place >> 6)] |= bit(place)
    for column in span(pivot.columns, 1, slots):
        tally[column] = 0
    return steps + own // 64


@view_kernel
def _row(table: _Lists, g: int) -> Array:
    return span(table.row_members, table.row_offsets[g], table.row_offsets[g + 1] - table.row_offsets[g])


@kernel
def _give_slots(pivot: _Pivot, path: _Path, size: int, seen: int, min_support: int) -> int:
    """Turn the tally of each frequent column into its slot, from 1. Slot 0 takes all the others, and is never read."""
    for column in span(pivot.columns, 0, seen):
        if pivot.tally[column] >= min_support:
            pivot.marks[column >> 6] |= bit(column)
        else:
            pivot.tally[column] = 0
    slots = 0
    for i in range(path.columns[size - 1] // 64 + 1):
        while pivot.marks[i]:
            column = 64 * i + lowest(pivot.marks[i])
            pivot.marks[i] &= pivot.marks[i] - 1
            path.candidates[size, slots], path.supports[size, slots] = slots + 1, pivot.tally[column]
            slots += 1
            pivot.columns[slots], pivot.tally[column] = column, slots
    path.listed[size] = slots
    return slots


@kernel
def _intersect(table: _Lists, pivot: _Pivot, path: _Path, size: int, turn: int, min_support: int) -> int:
    """List the candidates before the one just added that are still frequent. Returns the steps."""
    own = path.columns[table.required]
    length, listed = (table.offsets[own + 1] - table.offsets[own] + 63) >> 6, 0
    before, extent = path.extents[size - 1], path.extents[size]
    added = span(pivot.words, path.candidates[size - 1, turn] * length, length)
    for i in range(length):
        extent[i] = before[i] & added[i]
    for slot in span(path.candidates[size - 1], 0, turn):
        other, count = span(pivot.words, slot * length, length), 0
        for i in range(length):
            count += popcount(extent[i] & other[i])
        path.candidates[size, listed], path.supports[size, listed] = slot, count
        listed += count >= min_support
    path.listed[size] = listed
    return (turn + 1) * (length + 8)

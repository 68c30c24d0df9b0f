"""The search for pseudo-intents: LinCbO (Janostik, Konecny, Krajča, 2021), with watches in place of counters.

Close-by-One lists the sets that the implications found so far leave unchanged, each after all its subsets. Such a set
is either an intent, or a pseudo-intent, and then gives the next implication.

Each implication watches one column of its premise that the current set lacks, as a clause does in a SAT solver, and is
read only when that column is added. It then fires, or watches the lowest column that is still missing, which the
subtree can seldom add. Going back up leaves every watch valid, so nothing is copied or undone.
"""

from typing import NamedTuple

import numpy as np

from fcagraph.analysis.implications.outlook import Outlook
from fcagraph.core.bits import Array, by_reference, lowest, popcount
from fcagraph.core.kernel import inline_kernel, kernel
from fcagraph.core.keywords import option
from fcagraph.core.memory import require_memory
from fcagraph.core.notes import note, progress
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.model.options import Options

_NONE = -1
_DEPTH, _SIZE, _IMPLICATIONS, _INTENTS, _STEPS = range(5)  # The places of `_Path.counts`.
_FIRST_STEPS, _BATCH_STEPS = 10_000, 1 << 25  # Between two batches, Ctrl-C is heard.
_SAMPLING_STEPS = 1 << 25  # A shorter search is not held up by a sample.
_LONG_STEPS = 1 << 30


class BasisTooLarge(Exception):
    """Says which limit the search has passed."""


class _Incidence(NamedTuple):
    offsets: Array
    members: Array
    columns: Array
    """Each column as a bit set of objects."""
    min_support: int


class _Path(NamedTuple):
    """The intents from the top down to the current one. The arrays from `sizes` on have a row for each depth."""

    counts: Array
    held: Array
    """Marks the columns of the current set."""
    trail: Array
    """The same columns in the order in which they came."""
    heads: Array
    """For each column, the first implication that watches it."""
    tally: Array
    sizes: Array
    words: Array
    """The extent's words that are not empty; `places` has their numbers, and `lengths` says how many they are."""
    places: Array
    lengths: Array
    candidates: Array
    """The columns to try, falling. Of the first `listed`, `tried` are done, and the first `kept` serve the children."""
    witnesses: Array
    """For each candidate, a lower column that it is known to imply, if any. It fails until the set holds that one."""
    listed: Array
    tried: Array
    kept: Array


class _Found(NamedTuple):
    """Implication i is sets 2i and 2i + 1. One of support 0 implies every column, and lists no conclusion."""

    offsets: Array
    members: Array
    supports: Array
    links: Array
    """The next implication that watches the same column."""


def pseudo_intents(
    rows: Sets, width: int, min_support: int, options: Options, outlook: Outlook
) -> tuple[Sets, Sets, Array]:
    """Premises, conclusions and supports. No column may be in every row. A conclusion of support 0 is left empty."""
    path = _start(rows, width)
    table = _Incidence(rows.offsets, rows.members, rows.transposed(width).to_words(len(rows)), min_support)
    found = _Found(np.zeros(1, np.int64), *np.zeros((3, 0), np.int32))
    counts, began = path.counts, _advance.spent
    while counts[_DEPTH] >= 0:
        found = _with_room(found, int(counts[_IMPLICATIONS]), width)
        spent = int(counts[_STEPS])
        last_step = spent + min(spent + _FIRST_STEPS, _BATCH_STEPS)
        advance = _advance.resumed(
            10 * len(rows.members), began, lambda: (counts[_INTENTS] + 1) / (outlook.intents + 1)
        )
        advance(table, path, found, last_step)
        check_size(int(counts[_IMPLICATIONS]), options)
        if counts[_INTENTS] > options.max_concepts or (counts[_STEPS] > _SAMPLING_STEPS and outlook.is_hopeless):
            most = f"{options.max_concepts:,} concepts ({option('max_concepts')})"
            raise BasisTooLarge(f"Finding the basis means visiting more than {most}.")
        if spent <= _LONG_STEPS < counts[_STEPS]:
            note(f"This basis is taking long. A higher {option('min_support')} gives a part of it sooner.")
        progress(f"{counts[_IMPLICATIONS]:,} implications, among {counts[_INTENTS]:,} concepts")
    count = int(counts[_IMPLICATIONS])
    sides = Sets(found.offsets, found.members)
    return sides.take(2 * np.arange(count)), sides.take(2 * np.arange(count) + 1), found.supports[:count]


def _start(rows: Sets, width: int) -> _Path:
    objects = Sets(offsets_of(np.array([len(rows)])), np.arange(len(rows), dtype=np.int32)).to_words(len(rows))[0]
    depths, length = int(rows.sizes.max(initial=0)) + 2, len(objects)
    require_memory(8 * width * (length + depths) + 12 * depths * length, "The search for implications", cure())
    sizes, lengths, listed, tried, kept = np.zeros((5, depths), np.int64)
    path = _Path(
        counts=np.zeros(5, np.int64),
        held=np.zeros(width, bool),
        trail=np.zeros(width, np.int32),
        heads=np.full(width, _NONE, np.int32),
        tally=np.zeros(width, np.int32),
        sizes=sizes,
        words=np.zeros((depths, length), np.int64),
        places=np.zeros((depths, length), np.int32),
        lengths=lengths,
        candidates=np.zeros((depths, width), np.int32),
        witnesses=np.zeros((depths, width), np.int32),
        listed=listed,
        tried=tried,
        kept=kept,
    )
    path.words[0], path.places[0], lengths[0] = objects, np.arange(length), length
    path.candidates[0], path.witnesses[0], listed[0] = np.arange(width)[::-1], _NONE, width
    return path


def _with_room(found: _Found, count: int, width: int) -> _Found:
    """The same implications, in arrays that can take at least one more."""
    if count == len(found.supports):
        more = count + 64
        supports, links = np.pad(found.supports, (0, more)), np.pad(found.links, (0, more))
        found = _Found(np.pad(found.offsets, (0, 2 * more)), found.members, supports, links)
    if found.offsets[2 * count] + width > len(found.members):
        require_memory(8 * found.members.nbytes, "The basis", cure())
        found = found._replace(members=np.pad(found.members, (0, len(found.members) + 64 * width)))
    return found


def check_size(count: int, options: Options) -> None:
    if count > options.max_implications:
        most = f"{options.max_implications:,} implications ({option('max_implications')})"
        raise BasisTooLarge(f"The basis has more than {most}.")


def cure() -> str:
    return f"Raise {option('min_support')}, or leave out attributes with {option('ignore')}."


@kernel
def _advance(table: _Incidence, path: _Path, found: _Found, last_step: int) -> None:
    _visit(by_reference(table), by_reference(path), by_reference(found), last_step)


@inline_kernel
def _visit(table: _Incidence, path: _Path, found: _Found, last_step: int) -> None:
    """Go on until the search is over, the steps are spent, or `found` may be too small for another implication."""
    counts = path.counts
    while counts[_DEPTH] >= 0 and counts[_STEPS] < last_step:
        depth, count = counts[_DEPTH], counts[_IMPLICATIONS]
        if count == len(found.supports) or found.offsets[2 * count] + len(path.held) > len(found.members):
            return
        while counts[_SIZE] > path.sizes[depth]:
            counts[_SIZE] -= 1
            path.held[path.trail[counts[_SIZE]]] = False
        counts[_STEPS] += 4
        turn = path.tried[depth]
        if turn == path.listed[depth]:
            counts[_DEPTH] -= 1
            continue
        path.tried[depth] += 1
        column, witness = path.candidates[depth, turn], path.witnesses[depth, turn]
        if witness == _NONE or path.held[witness]:
            support = _narrow(table, path, depth, column) if table.min_support else 0
            if support < table.min_support:
                continue
            witness = _try(table, path, found, depth, column, support)
        path.candidates[depth, path.kept[depth]], path.witnesses[depth, path.kept[depth]] = column, witness
        path.kept[depth] += 1


@inline_kernel
def _try(table: _Incidence, path: _Path, found: _Found, depth: int, column: int, support: int) -> int:
    """Add a column, and go down if that leads to a new intent. Return a witness if it implies a lower column."""
    _add(path, column)
    witness = _propagate(path, found, path.sizes[depth], column)
    if witness != _NONE:
        return witness if witness < column else _NONE
    if not table.min_support:
        support = _narrow(table, path, depth, column)
    size = path.counts[_SIZE]
    if support == 0:
        if size < len(path.held):
            _record(path, found, column, size, support)
        witness = _lowest_missing(path)
        return witness if witness < column else _NONE
    _close(table, path, depth + 1)
    if path.counts[_SIZE] > size:
        _record(path, found, column, size, support)
        if path.trail[size] < column:
            return path.trail[size]
        _propagate(path, found, size, column)  # Adds nothing to an intent, but moves the watches off its columns.
    _descend(table, path, depth, column, support)
    return _NONE


@inline_kernel
def _add(path: _Path, column: int) -> None:
    path.held[column] = True
    path.trail[path.counts[_SIZE]] = column
    path.counts[_SIZE] += 1


@inline_kernel
def _lowest_missing(path: _Path) -> int:
    """The lowest column outside the current set, or the width."""
    column = 0
    while column < len(path.held) and path.held[column]:
        column += 1
    return column


@inline_kernel
def _propagate(path: _Path, found: _Found, start: int, floor: int) -> int:
    """Apply the implications that the trail sets off from `start` on.

    Stop at an implied column below `floor` and return it. If every column is implied, return the lowest missing one.
    """
    while start < path.counts[_SIZE]:
        column = path.trail[start]
        start += 1
        previous, implication = _NONE, path.heads[column]
        while implication != _NONE:
            path.counts[_STEPS] += 2
            following = found.links[implication]
            at, stop = found.offsets[2 * implication], found.offsets[2 * implication + 1]
            while at < stop and path.held[found.members[at]]:
                at += 1
            if at < stop:
                if previous == _NONE:
                    path.heads[column] = following
                else:
                    found.links[previous] = following
                _watch(path, found, implication, found.members[at])
            elif found.supports[implication] == 0:
                return _lowest_missing(path)
            else:
                for implied in found.members[stop : found.offsets[2 * implication + 2]]:
                    if not path.held[implied]:
                        if implied < floor:
                            return implied
                        _add(path, implied)
                previous = implication
            implication = following
    return _NONE


@inline_kernel
def _watch(path: _Path, found: _Found, implication: int, column: int) -> None:
    found.links[implication] = path.heads[column]
    path.heads[column] = implication


@inline_kernel
def _narrow(table: _Incidence, path: _Path, depth: int, column: int) -> int:
    """Write the part of the extent that has a column one level down, and return its size."""
    support, length = 0, 0
    for i in range(path.lengths[depth]):
        place = path.places[depth, i]
        word = path.words[depth, i] & table.columns[column, place]
        path.words[depth + 1, length], path.places[depth + 1, length] = word, place
        length += word != 0
        support += popcount(word)
    path.lengths[depth + 1] = length
    path.counts[_STEPS] += path.lengths[depth]
    return support


@inline_kernel
def _close(table: _Incidence, path: _Path, depth: int) -> None:
    """Add the columns that the whole extent has, lowest first. They are among those of its first object."""
    first = 64 * path.places[depth, 0] + lowest(path.words[depth, 0])
    for column in table.members[table.offsets[first] : table.offsets[first + 1]]:
        if not path.held[column]:
            i = path.lengths[depth] - 1
            while i >= 0 and not path.words[depth, i] & ~table.columns[column, path.places[depth, i]]:
                i -= 1
            if i < 0:
                _add(path, column)
    path.counts[_STEPS] += table.offsets[first + 1] - table.offsets[first]


@kernel
def _record(path: _Path, found: _Found, column: int, size: int, support: int) -> None:
    """The first `size` columns of the trail imply the others. `column`, the last one tried, is the first to go."""
    implication = path.counts[_IMPLICATIONS]
    start = found.offsets[2 * implication]
    for i in range(path.counts[_SIZE]):
        at = start + i
        while i < size and at > start and found.members[at - 1] > path.trail[i]:
            found.members[at] = found.members[at - 1]
            at -= 1
        found.members[at] = path.trail[i]
    found.offsets[2 * implication + 1], found.offsets[2 * implication + 2] = start + size, start + path.counts[_SIZE]
    found.supports[implication] = support
    _watch(path, found, implication, column)
    path.counts[_IMPLICATIONS] += 1
    path.counts[_STEPS] += path.counts[_SIZE]


@inline_kernel
def _descend(table: _Incidence, path: _Path, depth: int, column: int, support: int) -> None:
    """Make the current set the next level, with the candidates above `column` that can still succeed below it."""
    below, inherited = depth + 1, path.kept[depth]
    cells = support * len(table.members) // (len(table.offsets) - 1)
    counted = table.min_support > 0 and 3 * cells < inherited * path.lengths[below]
    if counted:
        _count_columns(table, path, below, 1)
    listed = 0
    for i in range(inherited):
        candidate, witness = path.candidates[depth, i], path.witnesses[depth, i]
        hopeless = _NONE < witness < column and not path.held[witness]
        if not (path.held[candidate] or hopeless or (counted and path.tally[candidate] < table.min_support)):
            path.candidates[below, listed], path.witnesses[below, listed] = candidate, witness
            listed += 1
    if counted:
        _count_columns(table, path, below, -1)
    path.sizes[below], path.listed[below], path.tried[below], path.kept[below] = path.counts[_SIZE], listed, 0, 0
    path.counts[_DEPTH] = below
    path.counts[_INTENTS] += 1
    path.counts[_STEPS] += inherited + counted * cells


@kernel
def _count_columns(table: _Incidence, path: _Path, depth: int, change: int) -> None:
    """On a sparse table, one pass over the extent's rows finds the rare candidates sooner than trying each."""
    for i in range(path.lengths[depth]):
        word = path.words[depth, i]
        while word:
            row = 64 * path.places[depth, i] + lowest(word)
            for column in table.members[table.offsets[row] : table.offsets[row + 1]]:
                path.tally[column] += change
            word &= word - 1

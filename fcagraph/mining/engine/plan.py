"""`Plan`: what every thread or worker of a search starts from. It holds the top concept, with its table."""

from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import Array
from fcagraph.core.kernel import Kernel
from fcagraph.core.memory import require_memory
from fcagraph.core.sets import Sets, inverse
from fcagraph.mining.engine import search
from fcagraph.mining.engine.keys import random_keys
from fcagraph.mining.engine.sparse import DENSE_FROM, SparseTable, project_top
from fcagraph.mining.engine.stack import (
    SLACK,
    TOP_LEVEL,
    Settings,
    Stack,
    copied,
    new_stack,
    stride_for,
    with_shared_top,
)
from fcagraph.model.kinds import Rows


class Plan(NamedTuple):
    settings: Settings
    top: Stack
    has_top: bool
    """False if there are no rows, or too few."""
    has_bottom: bool
    """Whether there is a concept with no row, and it is kept."""
    dense: bool
    steps: float
    """The least that the search is expected to take."""

    @classmethod
    def of(cls, rows: Rows, ranks: Array, min_support: int, attempt: int, steps: float = 0) -> "Plan":
        sets, weights, width = rows
        keys = random_keys(width, attempt)
        settings = Settings(keys, int(keys.sum()), min_support, int(weights.all()), bool((weights != 1).any()))
        steps = max(steps, 4 * len(sets.members) + len(sets))
        dense = is_dense(sets, width)
        top = _dense_top(settings, rows, ranks) if dense else _sparse_top(settings, rows, ranks, steps)
        has_top = len(sets) > 0 and int(weights.sum()) >= min_support
        has_bottom = min_support == 0 and not (sets.sizes == width).any()
        return cls(settings, with_shared_top(top), has_top, has_bottom, dense, steps)


def search_kernel(dense: bool) -> Kernel[..., int]:
    return search.advance_dense if dense else search.advance_sparse


def is_dense(sets: Sets, width: int) -> bool:
    return len(sets) <= 64 or len(sets.members) * DENSE_FROM >= len(sets) * width


def _sparse_top(settings: Settings, rows: Rows, ranks: Array, steps: float) -> Stack:
    sets, weights, width = rows
    require_memory(32 * len(sets.members), "Searching this table", "Use fewer objects.")
    cells = np.empty(len(sets.members) + SLACK, np.int32)
    ranks.take(sets.members, out=cells[:-SLACK], mode="clip")
    table = SparseTable(sets.offsets.astype(np.int32), cells, weights, inverse(ranks))
    stack = new_stack(len(sets), width, lists=4 * (width + len(cells) + len(sets)), crosses=len(cells))
    # The search goes on to need the same callees compiled, so it pays to compile them sooner.
    project, every_row = project_top.sized(3 * steps), np.arange(len(sets), dtype=np.int32)
    while not project(settings, stack, table, every_row):
        stack = copied(stack, TOP_LEVEL - 1)
    return stack


def _dense_top(settings: Settings, rows: Rows, ranks: Array) -> Stack:
    """What `project_dense` makes of a child, for all the rows. NumPy does it, so that there is nothing to compile."""
    sets, weights, width = rows
    words = sets.to_column_words(width)
    count = int(weights.max(initial=0) | 1).bit_length() * settings.weighted
    planes = Sets.from_matrix(weights >> np.arange(count)[:, None] & 1 == 1).to_words(len(sets))
    sizes = _sizes(words)
    supports = sum(_sizes(words & plane) << p for p, plane in enumerate(planes))
    frequent = (sizes > 0) & ((supports if count else sizes) >= settings.min_support)
    intent, by_rank = np.flatnonzero(sizes == len(sets)), inverse(ranks)
    live = by_rank[(frequent & (sizes < len(sets)))[by_rank]]
    stride = stride_for(len(sets))
    table = np.pad(np.concatenate([words[live], planes]), [(0, 0), (0, stride - words.shape[1])]).reshape(-1)

    stack = new_stack(len(sets), width, words=len(table), lists=width)
    stack.words[: len(table)], stack.lists[: len(intent)] = table, intent
    stack.columns[: len(live)], stack.sizes[: len(live)] = live, sizes[live]
    stack.marks[: len(live)] = np.bitwise_or.reduce(words, axis=1)[live]
    top = stack.nodes[TOP_LEVEL]
    top["key"], top["support"], top["intent_size"] = settings.keys[intent].sum(), weights.sum(), len(intent)
    top["width"], top["stride"], top["planes"], top["words_end"] = len(live), stride, count, len(table)
    return stack


def _sizes(words: Array) -> Array:
    """NumPy counts the bits of a signed word's absolute value."""
    return np.bitwise_count(words.view(np.uint64)).sum(axis=1, dtype=np.int64)

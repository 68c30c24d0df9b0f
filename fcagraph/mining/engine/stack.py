"""The search's state: the concepts on the way from the top to the current one, each with its own small table.

A node's table has the rows of its extent and its *live* columns: those that are frequent there and not in its intent.
It is dense (a bit set for each column) or sparse (lists of rows and of occurrences). Each node takes the next free part
of the arrays, so going back up frees it.
"""

from typing import Any, NamedTuple

import numpy as np

from fcagraph.core.bits import LANES, Array, bit, lowest, span
from fcagraph.core.kernel import inline_kernel, kernel

TOP_LEVEL = 1  # Level 0 is a stand-in parent with an empty intent.
NO_STEP = -1  # The step to the top, and the padding of a path.

Node = Any
NODE = np.dtype(
    [
        (field, np.int64)
        for field in (
            "step",  # Which of its parent's live columns led here.
            "key",  # The sum of the keys of the intent's columns.
            "support",
            "intent",  # Where the intent is in `lists`.
            "intent_size",
            "live",  # Where the live columns are in the arrays that describe them.
            "width",  # How many there are.
            "first",  # The first of them that ranks after `step`. Only those from here on lead to new concepts.
            "kept",  # Dense: which of its parent's live columns they are, as a bit set; 0 if it has over 64.
            "covers",  # How many of them lead to covers; -1 until they are classified.
            "next",  # The search has yet to visit the children from `stop` up to `next`. It goes downwards.
            "stop",
            "stride",  # Words in a dense column; 0 if the table is sparse.
            "planes",  # Dense: how many bit sets, after the columns, spell out the rows' weights. 0 if all are 1.
            "folded",  # Dense: whether `folds` has its columns. That holds only until another node is made.
            "hidden",  # Dense: how many rows are left out of the table, because they have every live column.
            "rows",  # Sparse: the numbers of rows and of crosses.
            "crosses",
            "table",  # Where the table is in `words` or `lists`.
            "words_end",
            "lists_end",
        )
    ]
)


class Settings(NamedTuple):
    """What stays the same throughout a search."""

    keys: Array
    """A random word for each column."""
    whole_key: int
    """Their sum."""
    min_support: int
    least_weight: int
    """0 if some rows count for nothing, else 1."""
    weighted: bool


class Stack(NamedTuple):
    nodes: Array
    words: Array
    lists: Array
    shared: Array
    """The top's table if it is sparse. It is the largest by far, and all threads read this one copy."""

    # For each live column of each node.
    columns: Array
    sizes: Array
    """How many rows have it, whatever their weights."""
    marks: Array
    """Its rows folded into one word, which refutes most inclusions at once."""
    holders: Array
    """Some columns that are known to hold it, as a bit set. Dense: if there are at most 64. Sparse: of the last 64."""
    starts: Array
    """Sparse: where its occurrences are."""
    covers: Array
    class_keys: Array
    class_sizes: Array
    """For each cover: a live column that leads to it, and the sum of the keys and the number of those that it adds."""
    canonical: Array
    """From `first` on: whether no earlier column holds it, so that the search first meets its concept here."""

    # Scratch space, one place for each column of the context.
    added: Array
    tallies: Array
    """Left as zeros."""
    touched: Array
    """A word for each 64 columns, left as zeros."""
    renamed: Array
    """Left as zeros."""
    spare: Array
    folds: Array
    """The newest node's columns, each folded into one vector: a mark that is far finer, and slower to try."""
    lanes: Array
    """Room to look into a few vectors."""

    # Scratch space for a sparse table, which is never copied.
    cells: Array
    owners: Array
    """The crosses of some rows in one run: each one's column, and the place of its row among those rows."""
    row_words: Array
    """A word for each of those rows."""


_PER_LIVE_COLUMN = (
    "columns",
    "sizes",
    "marks",
    "holders",
    "starts",
    "covers",
    "class_keys",
    "class_sizes",
    "canonical",
)


_SCRATCH = ("cells", "owners", "row_words")

FOLDS = 32
SLACK = 4 * LANES  # Vectors may read and write this far past the end of what is used.


def padded(size: int, dtype: Any, *, blank: bool = True) -> Array:
    """An array that starts a cache line, and shares none with another array, which another thread may be writing."""
    size *= np.dtype(dtype).itemsize
    space = (np.zeros if blank else np.empty)(size + 256, np.uint8)
    return space[64 + -space.ctypes.data % 64 :][:size].view(dtype)


def new_stack(rows: int, width: int, *, words: int = 0, lists: int = 0, crosses: int = 0) -> Stack:
    """A stack with room for the top. Room that is never used is never touched, and so costs no memory."""
    live, nodes = 4 * width + 256, padded(32, NODE)
    nodes[TOP_LEVEL]["step"], nodes[TOP_LEVEL]["covers"] = NO_STEP, -1
    return Stack(
        nodes=nodes,
        words=padded(words + (1 << 12), np.int64),
        lists=(both := padded(lists + (1 << 12), np.int32, blank=False)),
        shared=both,
        columns=padded(live, np.int32),
        sizes=padded(live, np.int64),
        marks=padded(live, np.int64),
        holders=padded(live, np.int64),
        starts=padded(live, np.int64),
        covers=padded(live, np.int32),
        class_keys=padded(live, np.int64),
        class_sizes=padded(live, np.int32),
        canonical=padded(live, np.int8),
        added=padded(width + SLACK, np.int32),
        tallies=padded(width + 64, np.int64),
        touched=padded(width // 64 + SLACK, np.int64),
        renamed=padded(width + 1, np.int32),
        spare=padded(width + 1, np.int32),
        folds=padded((FOLDS + 1) * LANES, np.int64),
        lanes=padded(2 * LANES, np.int64),
        cells=padded(crosses + SLACK, np.int32, blank=False),
        owners=padded(crosses + SLACK, np.int32, blank=False),
        row_words=padded(rows if crosses else 0, np.int64, blank=False),
    )


def copied(stack: Stack, level: int) -> Stack:
    """A copy of the stack down to a level, with twice the room that the next node asks for."""
    node, asking = stack.nodes[level], stack.nodes[level + 1]
    room = dict.fromkeys(_PER_LIVE_COLUMN, asking["live"] + asking["width"] + SLACK)
    room |= {"nodes": level + 3, "words": asking["words_end"] + SLACK, "lists": asking["lists_end"] + SLACK}
    used = dict.fromkeys(_PER_LIVE_COLUMN, node["live"] + node["width"]) | dict.fromkeys(_SCRATCH, 0)
    used |= {"words": node["words_end"], "lists": node["lists_end"]}
    arrays = {}
    for name, array in stack._replace(shared=stack.shared[:0])._asdict().items():
        size = len(array) if room.get(name, 0) <= len(array) else 2 * room[name]
        arrays[name] = padded(size, array.dtype, blank=name not in used)
        arrays[name][: used.get(name, len(array))] = array[: used.get(name)]
    return Stack(**arrays)._replace(shared=stack.shared if level >= TOP_LEVEL else arrays["lists"])


def with_shared_top(stack: Stack) -> Stack:
    """Once the top is made, leave its sparse table in `shared` alone."""
    top = stack.nodes[TOP_LEVEL]
    top["lists_end"] = top["intent_size"]
    lists = padded(top["intent_size"] + 2 * top["crosses"] + (1 << 12), np.int32, blank=False)
    lists[: top["intent_size"]] = stack.lists[: top["intent_size"]]
    return stack._replace(lists=lists)


@inline_kernel
def whole_lanes(words: int) -> int:
    """A number of words, rounded up to whole vectors."""
    return (words + LANES - 1) & -LANES


@inline_kernel
def stride_for(rows: int) -> int:
    """The words of a dense column. A long one takes whole vectors, so that each vector lies in one cache line."""
    words = max((rows + 63) >> 6, 1)
    return words if words < LANES else whole_lanes(words)


@inline_kernel
def has_room(stack: Stack, node: Node) -> bool:
    """Whether the arrays reach as far as a node asks. If not, its fields tell the caller how far they must."""
    return (
        node["words_end"] + SLACK <= len(stack.words)
        and node["lists_end"] + SLACK <= len(stack.lists)
        and node["live"] + node["width"] + SLACK <= len(stack.columns)
    )


@inline_kernel
def extend_intent(settings: Settings, stack: Stack, parent: Node, child: Node, count: int) -> None:
    """Give the child its parent's intent and the first `count` columns of `added`, in rising order."""
    size = parent["intent_size"]
    old, new = span(stack.lists, parent["intent"], size), span(stack.lists, child["intent"], size + count)
    added = span(stack.added, 0, count)
    key = parent["key"]
    for column in added:
        key += settings.keys[column]
    child["key"], child["intent_size"] = key, size + count
    if count * size > 8 * (size + len(stack.touched)) or count > 16 or count == 0:
        _sort_together(old, added, stack.touched, new)
        return
    for column in added:
        lower = column
        for i in range(len(old)):
            member = old[i]
            new[i] = min(member, lower)
            lower = max(member, column)
        new[len(old)] = lower
        old = span(new, 0, len(old) + 1)


@kernel
def _sort_together(some: Array, others: Array, touched: Array, out: Array) -> None:
    for column in some:
        touched[column >> 6] |= bit(column)
    for column in others:
        touched[column >> 6] |= bit(column)
    count = 0
    for i in range(len(touched)):
        word = touched[i]
        while word:
            out[count] = 64 * i + lowest(word)
            count += 1
            word &= word - 1
        touched[i] = 0

"""Driving the search kernel: a `Searcher` works through tasks under the top concept of a `Plan`."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fcagraph.core.bits import LANES, Array
from fcagraph.core.sets import Sets
from fcagraph.mining.engine import search
from fcagraph.mining.engine.plan import Plan, search_kernel
from fcagraph.mining.engine.search import BASE, BOTTOM, LEVEL, VISITED, FoundConcepts
from fcagraph.mining.engine.stack import (
    NO_STEP,
    TOP_LEVEL,
    Node,
    copied,
    padded,
)
from fcagraph.model.labelling import highest
from fcagraph.model.problem import Terms

Path = tuple[int, ...]

_QUOTA = 1 << 19  # Steps between two looks at the other threads.
_INTERPRETED_QUOTA = 1 << 12
_PART_CONCEPTS = 1 << 15
_SLAB = 1 << 22


class Task(NamedTuple):
    """The concepts under the children `stop` to `next - 1` of the node at `path`; with no children, that node."""

    path: Path
    stop: int = 0
    next: int = 0

    @property
    def place(self) -> Path:
        """Sorts tasks into the lectic order of their concepts."""
        return tuple(-step for step in ((*self.path, self.next - 1) if self.next else self.path))


class Searcher:
    """One thread's stack and output."""

    def __init__(self, plan: Plan, *, with_leads: bool = False, part_size: int = _PART_CONCEPTS) -> None:
        self.plan, self.with_leads, self.part_size = plan, with_leads, min(part_size, _PART_CONCEPTS)
        self.kernel, self.stack = search_kernel(plan.dense), copied(plan.top, TOP_LEVEL)
        self.cursor = padded(search.CURSOR_SIZE, np.int64)
        self.cursor[LEVEL] = TOP_LEVEL
        self.paths = np.empty((0, 0), np.int32)
        self.slab_size = 1 << 10
        self.free = self._slabs(0)
        self._renew_output()

    def run(self, task: Task) -> Iterator[FoundConcepts | None]:
        """Yield the task's concepts in lectic order, in parts. None marks a moment at which to `give_away` work."""
        if not task.next:
            return self.visit(np.array([task.path], np.int32))
        node = self.enter(task.path)
        node["stop"], node["next"] = task.stop, task.next
        return chain([None], self._parts())

    def visit(self, paths: Array) -> Iterator[FoundConcepts | None]:
        """Yield the concept at the end of each path, in parts."""
        self.paths, self.cursor[BASE], self.cursor[VISITED] = paths, 0, 0
        return self._parts()

    def enter(self, path: Path) -> Node:
        """Bring the stack to the end of a path."""
        self.paths, self.cursor[BASE], self.cursor[VISITED] = np.array([path], np.int32), TOP_LEVEL + len(path), 0
        while not self.cursor[VISITED]:
            self._advance()
        return self.stack.nodes[self.cursor[BASE]]

    def give_away(self, *, halve: bool = True) -> Task | None:
        """Give up the last part of the task at hand: half of what is left at the highest node, or all of it."""
        base, nodes = int(self.cursor[BASE]), self.stack.nodes
        for level in range(base, self.cursor[LEVEL] + 1 if base else 0):
            node = nodes[level]
            stop = int(node["stop"])
            waiting = np.flatnonzero(self.stack.canonical[node["live"] + stop : node["live"] + node["next"]])
            kept = 1 if halve and level == self.cursor[LEVEL] else 0  # A thread keeps something to do.
            if len(waiting) > kept:
                node["stop"] = stop + waiting[(len(waiting) - 1) // 2 if halve else -1] + 1
                return Task(tuple(nodes["step"][TOP_LEVEL + 1 : level + 1].tolist()), stop, int(node["stop"]))
        return None

    def tasks(self, required: Terms) -> list[Task]:
        """Tasks that together give each concept that satisfies a term, once, in lectic order.

        The terms' columns rank first, so each path has settled the formula before it takes any other column.
        """
        tasks = [Task((BOTTOM,))] if self.plan.has_bottom else []
        waiting: list[tuple[Path, Sequence[set[int]]]] = (
            [((), [set(term) for term in required])] if self.plan.has_top else []
        )
        while waiting:
            path, terms = waiting.pop()
            node = self.enter(path)
            intent, live = set(self._intent(node)), self._live(node)
            first, width = int(node["first"]), len(live)
            terms = [term - intent for term in terms]
            if not all(terms):
                tasks += [Task(path), Task(path, first, width)] if first < width else [Task(path)]
                continue
            steps = {column: step for step, column in enumerate(live) if step >= first}
            terms = [term for term in terms if term <= steps.keys()]
            last = max((min(steps[column] for column in term) for term in terms), default=-1)
            waiting += [
                ((*path, step), terms) for step in range(first, last + 1) if self.stack.canonical[node["live"] + step]
            ]
        return sorted(tasks, key=lambda task: task.place)

    def highest(self, required: Terms) -> Array:
        """Paths to the highest concepts that satisfy a term."""
        paths = [path for term in required if self.plan.has_top and (path := self._path_to(term)) is not None]
        paths = [paths[i] for i in highest(Sets.of(self._intent(self.enter(path)) for path in paths))]
        if not paths and self.plan.has_bottom:
            paths = [(BOTTOM,)]
        length = max(map(len, paths), default=0)
        return np.array([path + (NO_STEP,) * (length - len(path)) for path in paths], np.int32).reshape(
            len(paths), length
        )

    def _path_to(self, columns: Sequence[int]) -> Path | None:
        path: Path = ()
        for column in columns:
            node = self.enter(path)
            if column in (live := self._live(node)):
                path = (*path, live.index(column))
            elif column not in self._intent(node):
                return None
        return path

    def _intent(self, node: Node) -> list[int]:
        return self.stack.lists[node["intent"] :][: node["intent_size"]].tolist()

    def _live(self, node: Node) -> list[int]:
        return self.stack.columns[node["live"] :][: node["width"]].tolist()

    def _parts(self) -> Iterator[FoundConcepts | None]:
        while (status := self._advance()) != search.DONE:
            yield self._take_output() if status == search.OUTPUT_FULL else None
        yield self._take_output()

    def _advance(self) -> int:
        advance = self.kernel.sized(self.plan.steps)
        quota = _QUOTA if self.kernel.chosen else min(_QUOTA, _INTERPRETED_QUOTA)
        status = advance(self.plan.settings, self.stack, self.cursor, self.paths, self.out, quota)
        if status == search.STACK_FULL:
            self.stack = copied(self.stack, self.cursor[LEVEL])
        return status

    def _take_output(self) -> FoundConcepts | None:
        concepts, members, covers = self.cursor[search.CONCEPTS : search.CHILDREN + 1].tolist()
        used = [concepts] * 4 + [members, covers, covers]
        found = FoundConcepts(*(array[:size] for array, size in zip(self.free, used, strict=True)))
        self.free = FoundConcepts(*(array[size:] for array, size in zip(self.free, used, strict=True)))
        self._renew_output()
        return found if concepts else None

    def _renew_output(self) -> None:
        """Parts are cut from large slabs, which the system maps with far fewer page faults."""
        width = len(self.plan.settings.keys) + LANES
        short = [len(array) < least for array, least in zip(self.free, [1] * 4 + [width] * 2, strict=False)]
        if any(short):
            self.slab_size = min(_SLAB, 32 * self.slab_size)
            fresh = self._slabs(self.slab_size + width)
            self.free = FoundConcepts(
                *(new if lacks else old for old, new, lacks in zip(self.free, fresh, [*short, short[-1]], strict=True))
            )
        self.out = self.free._replace(keys=self.free.keys[: self.part_size])
        self.cursor[search.CONCEPTS : search.CHILDREN + 1] = 0

    def _slabs(self, size: int) -> FoundConcepts:
        return FoundConcepts(
            keys=np.empty(size // 16, np.int64),
            supports=np.empty(size // 16, np.int32),
            intent_sizes=np.empty(size // 16, np.int32),
            child_counts=np.empty(size // 16, np.int32),
            intents=np.empty(size, np.uint16 if len(self.plan.settings.keys) <= 1 << 16 else np.int32),
            children=np.empty(size, np.int64),
            leads=np.empty((size * self.with_leads, 3), np.int32),
        )

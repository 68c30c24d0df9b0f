"""The fewest concepts that cover some crosses: reductions, then an integer program (Ene et al., SACMAT 2008).

Two crosses are *neighbours* when one concept can hold both, and crosses that are all neighbours lie in one concept. So
a cover by concepts is a cover of that graph by cliques. Sets of crosses are Python ints here.

Work is counted in steps and nodes, and never in seconds, so that a table always gets the same answer.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fcagraph.analysis.factors.crosses import Crosses, Rectangle
from fcagraph.core.bits import Array
from fcagraph.core.bitsets import bitset, from_marks, full, members, to_sets
from fcagraph.core.notes import progress
from fcagraph.core.sets import Sets

MAX_CROSSES = 20_000
MAX_STEPS = 3_000_000
"""How many times the neighbours of a cross are looked at."""
MAX_ENTRIES = 200_000
"""The size of an integer program: the crosses in all its cliques."""
MAX_NODE_ENTRIES = 1_000_000
"""The nodes of its search, times its size."""

_TRIAL, _FAR_TOO_SLOW = 0.05, 3
"""After this share of the steps, a search ends if at its pace it would need so many times all of them."""
_SETTINGS = {
    "output_flag": False,
    "mip_rel_gap": 0.0,
    # These would solve further programs, whose work the count of nodes leaves out.
    "mip_pscost_minreliable": 0,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_allow_restart": False,
}


class Solution(NamedTuple):
    cover: list[Rectangle]
    """Where the work ran out, it leaves some crosses uncovered."""
    lower_bound: int


class _CrossGraph:
    def __init__(self, crosses: Crosses, places: Array) -> None:
        self.crosses, self.steps = crosses, 0
        self.rows, self.columns = crosses.owners[places].tolist(), crosses.rows.members[places].tolist()
        self.fitting_row = _among(crosses.rows, crosses.width, self.rows, self.columns)
        self.fitting_column = _among(crosses.columns, len(crosses.rows), self.columns, self.rows)

    def neighbours(self, cross: int) -> int:
        """A cross is among its own."""
        self.steps += 1
        return self.fitting_row[self.rows[cross]] & self.fitting_column[self.columns[cross]]

    def concepts(self, cliques: list[int]) -> list[Rectangle]:
        return self.crosses.concepts(Sets.of({self.columns[cross] for cross in members(c)} for c in cliques))


def _among(lines: Sets, length: int, own: list[int], across: list[int]) -> dict[int, int]:
    """For each row, the crosses in the columns that it has; or the same with rows and columns swapped."""
    found, positions = {}, np.array(across, int)
    for line in set(own):
        has = np.zeros(length, bool)
        has[lines[line]] = True
        found[line] = from_marks(has[positions])
    return found


def cover_all(crosses: Crosses, essential: Array) -> Solution:
    """The fewest concepts that cover the marked crosses."""
    if (count := int(essential.sum())) > MAX_CROSSES:
        return Solution([], 0)
    graph = _CrossGraph(crosses, np.flatnonzero(essential))
    left, followers = _reduced(graph, full(count))
    chosen, listed, unlisted = list[int](), list[int](), 0
    for component in sorted(_components(graph, left), key=int.bit_count):
        if component.bit_count() == 1:
            chosen.append(component)
        elif cliques := _maximal_cliques(graph, component, MAX_ENTRIES - sum(map(int.bit_count, listed))):
            listed += cliques
        else:
            unlisted += 1
    picked, bound = _solved(listed, count) if listed else ([], 0)
    cover = [_with_followers(clique, followers) for clique in chosen + picked]
    return Solution(graph.concepts(cover), len(chosen) + bound + unlisted)


def cover_some(crosses: Crosses, needed: int) -> Solution:
    """The fewest concepts whose crosses weigh `needed`. No cross is essential here, so only small tables are solved."""
    if len(crosses) > MAX_CROSSES // 20:
        return Solution([], 0)
    graph = _CrossGraph(crosses, np.arange(len(crosses)))
    cliques = _maximal_cliques(graph, full(len(crosses)), MAX_ENTRIES // 20)
    picked, bound = _solved(cliques, len(crosses), crosses.weights, needed) if cliques else ([], 0)
    return Solution(graph.concepts(picked), bound)


def _reduced(graph: _CrossGraph, left: int) -> tuple[int, list[tuple[int, int]]]:
    """The crosses that are left, and for each removal the cross that stayed and those that follow it.

    A cross that neighbours all the neighbours of another can join whichever clique that one gets.
    """
    followers, before = [], None
    while before != left and graph.steps < MAX_STEPS:
        before = left
        for cross in members(before):
            if not left >> cross & 1 or graph.steps > MAX_STEPS:
                continue
            following = graph.neighbours(cross) & left & ~(1 << cross)
            for other in members(following):
                if not (following := following & graph.neighbours(other)):
                    break
            else:
                followers.append((cross, following))
                left ^= following
    return left, [pair for pair in followers if pair[1]]


def _with_followers(clique: int, followers: list[tuple[int, int]]) -> int:
    for cross, following in reversed(followers):
        if clique >> cross & 1:
            clique |= following
    return clique


def _components(graph: _CrossGraph, left: int) -> Iterator[int]:
    while left:
        component = fresh = left & -left
        while fresh:
            reached = 0
            for cross in members(fresh):
                reached |= graph.neighbours(cross)
            fresh = reached & left & ~component
            component |= fresh
        yield component
        left ^= component


def _maximal_cliques(graph: _CrossGraph, among: int, room: int) -> list[int]:
    """Bron and Kerbosch's search with a pivot. It gives none if they hold over `room` crosses, or the steps run out.

    Each branch counts as an equal share of its parent, so that a search can end once it is far too slow to finish.
    """
    cliques, stack, start = [], [(0, among, 0, 0.0, 1.0)], graph.steps
    while stack:
        clique, open_, closed, done, share = stack.pop()
        is_hopeless = graph.steps - start > max(_TRIAL, _FAR_TOO_SLOW * done) * MAX_STEPS
        if graph.steps > MAX_STEPS or room < 0 or is_hopeless:
            return []
        reach = {cross: graph.neighbours(cross) & open_ for cross in members(open_ | closed)}
        certain = bitset(cross for cross, near in reach.items() if near == open_)
        if certain & closed:
            continue
        if certain == open_:
            cliques.append(clique | open_)
            room -= cliques[-1].bit_count()
            continue
        clique, open_ = clique | certain, open_ ^ certain
        closed = bitset(cross for cross in members(closed) if reach[cross] & certain == certain)
        pivot = max(members(open_ | closed), key=lambda cross: reach[cross].bit_count())
        branches = open_ & ~(reach[pivot] & ~(1 << pivot))
        done, share = done + share, share / max(branches.bit_count(), 1)
        for cross in members(branches):
            open_ ^= 1 << cross
            done -= share
            stack.append((clique | 1 << cross, open_ & reach[cross], closed & graph.neighbours(cross), done, share))
            closed |= 1 << cross
    return cliques


def _solved(cliques: list[int], width: int, weights: Array | None = None, needed: int = 0) -> tuple[list[int], int]:
    """The fewest cliques that hold all their crosses, or crosses that weigh `needed`; and a lower bound."""
    import highspy

    holding = to_sets(cliques, width).transposed(width)
    holding = holding.take(np.flatnonzero(holding.sizes))
    count, each, ones = len(cliques), np.arange(len(cliques)), np.ones(len(holding))
    solver, entries = highspy.Highs(), len(holding.members)
    for name, value in (_SETTINGS | {"mip_max_nodes": MAX_NODE_ENTRIES // entries}).items():
        solver.setOptionValue(name, value)
    progress(f"Choosing among {count:,} concepts")
    solver.addVars(count, np.zeros(count), np.ones(count))
    solver.changeColsCost(count, each, np.ones(count))
    solver.changeColsIntegrality(count, each, np.full(count, highspy.HighsVarType.kInteger))
    solver.addRows(len(holding), ones, ones * np.inf, entries, holding.offsets[:-1], holding.members, np.ones(entries))
    if weights is not None:  # A further variable for each cross excuses it, and the excused may only weigh so much.
        solver.addCols(width, 0 * ones, 0 * ones, ones, width, np.arange(width), np.arange(width), ones)
        solver.addRow(0, int(weights.sum()) - needed, width, count + np.arange(width), weights.astype(float))
    solver.run()
    values, bound = solver.getSolution().col_value, solver.getInfo().mip_dual_bound
    picked = [clique for clique, value in zip(cliques, values, strict=False) if value > 0.5]
    return picked, math.ceil(max(bound, 0) - 1e-6)

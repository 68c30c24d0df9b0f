"""The explorer's diagram of a selection."""

from itertools import pairwise

import numpy as np
import pytest

from fcagraph import Context, Options
from fcagraph.analysis.selection import Selector
from fcagraph.drawing.neighbours import neighbours_diagram
from fcagraph.model.problem import Problem


def texts(node):
    return [line["text"].replace("\u2068", "").replace("\u2069", "") for line in node["lines"]]


@pytest.mark.parametrize("width", [340, 700, 1400])
def test_the_largest_neighbours_fit_the_width_in_order_and_no_labels_overlap(width):
    names = ["a", "a long name of several words that goes on and on", "w" * 90, "需要水", *"bcdefghi"]
    table = Context.from_array(np.random.default_rng(0).random((60, 12)) < 0.6, attributes=names)
    selection = Selector(Problem.of(table, Options(kind="object-three-way"))).selection(names[:4])
    data = neighbours_diagram(selection, width)
    rows = {"parents": data["nodes"][1 : 1 + data["parents"]], "children": data["nodes"][1 + data["parents"] :]}
    for side, nodes in rows.items():
        assert nodes and all(
            str(row["support"]) in texts(node) for row, node in zip(selection[side], nodes, strict=False)
        )
        halves = [max(line["width"] for line in node["lines"]) / 2 for node in nodes]
        ends = [node["x"] + hand * half for node, half in zip(nodes, halves, strict=True) for hand in (-1, 1)]
        assert all(left < right for left, right in pairwise(ends)) and ends[-1] - ends[0] <= width


def test_the_bottom_and_its_parents_are_not_told_by_endless_lists():
    selector = Selector(Problem.of(Context.from_array(np.eye(30, dtype=bool)), Options()))
    assert texts(neighbours_diagram(selector.selection(1), 700)["nodes"][-1]) == ["0", "+ all 29 others"]
    assert texts(neighbours_diagram(selector.selection([1, 2]), 700)["nodes"][1]) == ["keep 1", "1"]

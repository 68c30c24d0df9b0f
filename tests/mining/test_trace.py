"""The traced example of docs/engine.md is what the engine does."""

from pathlib import Path

import numpy as np

from fcagraph import Context, Options, mine
from fcagraph.mining.engine import plan_of
from fcagraph.mining.engine.searcher import Searcher
from fcagraph.model.problem import Problem

PAGE = (Path(__file__).parents[2] / "docs/engine.md").read_text(encoding="utf-8")
TABLE = Context.from_dict({"1": list("ab"), "2": list("abc"), "3": list("cd"), "4": list("bcd")})


def letters(columns):
    return "".join(TABLE.attributes[m] for m in columns)


def trace(searcher, lattice, path=(), taken=""):
    """A row of the page's table for the node at a path, and then for each node under it."""
    node, stack = searcher.enter(path), searcher.stack
    live, intent = stack.columns[node["live"] :][: node["width"]], stack.lists[node["intent"] :][: node["intent_size"]]
    concept = lattice.concept(list(letters(intent)))
    steps = [step for step in range(node["first"], len(live))[::-1] if stack.canonical[node["live"] + step]]
    children = [child.intent for child in concept.children]
    found = next(filter(None, Searcher(searcher.plan).visit(np.array([path], np.int32))))
    keys = searcher.plan.settings.keys
    assert sorted(found.children) == sorted(keys[TABLE.attribute_numbers(child)].sum() for child in children)
    cells = [
        ", ".join(taken),
        letters(intent),
        "".join(concept.extent),
        ", ".join(f"{letters([m])}: {''.join(TABLE.extent(list(letters([*intent, m]))))}" for m in live),
        ", ".join(sorted(map("".join, children))),
        ", ".join(letters(live[steps])),
        str(concept.id),
    ]
    below = [((*path, step), taken + letters([live[step]])) for step in steps]
    yield "| " + " | ".join(cell or "–" for cell in cells) + " |"
    for child in below:
        yield from trace(searcher, lattice, *child)


def test_the_page_shows_each_node_of_the_search():
    rows = "\n".join(trace(Searcher(plan_of(Problem.of(TABLE, Options()), 0)), mine(TABLE)))
    assert rows in PAGE, rows

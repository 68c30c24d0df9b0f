"""The names that concepts and implications get for Browser."""

import numpy as np
import pytest

from fcagraph import Context, mine
from fcagraph.core.sets import Sets
from fcagraph.graph.captions import Captions
from fcagraph.model.negations import signed


def plain(column):
    return [caption.replace("\N{NO-BREAK SPACE}", " ") for caption in column.to_pylist()]


@pytest.mark.parametrize("kind", ["classic", "object-three-way"])
def test_a_caption_names_own_or_rarest_attributes_and_counts_the_others(kind):
    cells = np.random.default_rng(0).random((12, 6)) < np.linspace(0.2, 0.9, 6)
    context = Context.from_array(cells, attributes=list("abcdef"))
    lattice, names = mine(context, kind=kind), signed("abcdef", "abcdef")
    supports = [*cells.sum(axis=0), *(~cells).sum(axis=0)]
    owns = lattice.column_concepts.transposed(len(lattice))
    captions = plain(Captions(context.attributes, context.rows).of_concepts(lattice.intents, owns))
    for caption, intent, own in zip(captions, lattice.intents, owns, strict=True):
        rarest = ", ".join(names[column] for column in sorted(own or intent, key=supports.__getitem__)[:3])
        others = len(intent) - len((own or intent)[:3])
        assert caption == (rarest or "∅") + (f" +{others}" if others else "")


def test_a_long_name_takes_both_lines_and_no_caption_has_a_third():
    names = ["cap-surface=fibrous", "needs water to live", "x" * 40, "a b\nc", "d e"]
    sets = Sets.of([[0, 1], [1], [2], [3, 4], []])
    captions = Captions(names)
    assert plain(concepts := captions.of_concepts(sets, sets)) == [
        "cap-surface= fibrous +1",
        "needs water to live",
        f"{'x' * 16} {'x' * 15}…",
        "a b c, d e",
        "∅",
    ]
    implications = captions.of_implications(Sets.of([[], [3, 4]]), Sets.of([[4], [0, 1, 2]]))
    assert plain(implications) == ["∅ → d e", "a b c, d e → cap-surface=fibrous, needs water to live +1"]
    assert max(caption.count(" ") for caption in concepts.to_pylist() + implications.to_pylist()) == 1


def test_names_fill_two_lines_and_the_rest_are_counted():
    sets = Sets.of([[0, 1, 3], [0, 1, 2, 3], [2, 3]])
    captions = Captions(["CABIN", "SNOW", "MOUNTAINS", "TREE"]).of_concepts(sets, sets).to_pylist()
    assert [caption.replace(" ", "|").replace("\N{NO-BREAK SPACE}", " ") for caption in captions] == [
        "CABIN, SNOW,|TREE",
        "CABIN, SNOW,|MOUNTAINS +1",
        "MOUNTAINS,|TREE",
    ]

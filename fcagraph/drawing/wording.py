"""What is written at each node of a Hasse diagram.

Reduced labelling is taken within what is drawn: a node gets the attributes that no drawn node above it has, and the
objects that no drawn node below it has to the same degree. So reading upwards gives each intent exactly, and reading
downwards each extent, whatever was left out. On a whole lattice this is the usual labelling.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fcagraph.drawing.choices import Labels, Measure
from fcagraph.drawing.figure import Block, Facts, Line, Names
from fcagraph.drawing.part import Part, intent_names
from fcagraph.drawing.text import balanced, counted, degree_text, listed, paragraph, shortened, text_width
from fcagraph.model.lattice import Concept
from fcagraph.model.options import Kind

MOST_NAMED_OBJECTS = {Labels.REDUCED: 80, Labels.FULL: 40, Labels.COUNTS: -1}
"""With more objects than this in the picture, each node shows its support."""
MOST_LISTED = 1_000
"""A click on a concept lists so many of its objects."""
_MOST_LABEL_LINES = 9
_WIDEST_NAME = 130


class Content(NamedTuple):
    """A concept in names. An extent is cut at `MOST_LISTED`."""

    intent: dict[str, float]
    negative_intent: dict[str, float]
    extent: dict[str, float]
    negative_extent: dict[str, float]
    negative_support: int


class Wording(NamedTuple):
    above: list[Block]
    below: list[Block]
    tooltips: list[str]
    facts: list[Facts]
    legend: list[str]
    """Sentences on how to read the labels."""


def word(part: Part, labels: Labels, by: str) -> Wording:
    contents = [_content(concept) for concept in part.concepts]
    objects = {name for content in contents for name in (*content.extent, *content.negative_extent)}
    named = len(objects) <= MOST_NAMED_OBJECTS[labels]
    deltas = _deltas(part) if by == Measure.STABILITY else [""] * len(contents)
    above, below = [], []
    for place, (concept, content) in enumerate(zip(part.concepts, contents, strict=True)):
        if labels != Labels.FULL:
            uppers, lowers = part.edges[part.edges[:, 1] == place, 0], part.edges[part.edges[:, 0] == place, 1]
            content = _own(content, [contents[i] for i in uppers], [contents[i] for i in lowers])
        above.append(_block(content.intent, content.negative_intent, "attribute"))
        numbers = " ".join(filter(None, ["" if named else _supports(concept, content), deltas[place]]))
        names = _block(content.extent, content.negative_extent, "object") if named else ()
        below.append((*names, Line(numbers, "number")) if numbers else names)
    facts = [_facts(*arguments) for arguments in zip(part.concepts, contents, deltas, strict=True)]
    tooltips = [f"{{{listed(intent_names(c), 60)}}}: {counted(c.support, 'object')}" for c in part.concepts]
    return Wording(above, below, tooltips, facts, _legend(part, labels, named, by))


def _content(concept: Concept) -> Content:
    negative = concept.negative_extent
    return Content(
        dict.fromkeys(concept.intent, 1),
        dict.fromkeys(concept.negative_intent, 1),
        dict(list(concept.degrees.items())[:MOST_LISTED]),
        dict.fromkeys(negative[:MOST_LISTED], 1),
        len(negative),
    )


def _own(content: Content, uppers: list[Content], lowers: list[Content]) -> Content:
    """What a concept does not inherit from its neighbours in the picture."""

    def own(side: str, others: list[Content]) -> Any:
        inherited = {pair for other in others for pair in getattr(other, side).items()}
        return dict(pair for pair in getattr(content, side).items() if pair not in inherited)

    sides = {"intent": uppers, "negative_intent": uppers, "extent": lowers, "negative_extent": lowers}
    return content._replace(**{side: own(side, others) for side, others in sides.items()})


def _deltas(part: Part) -> list[str]:
    from fcagraph.analysis.stability import direct_deltas

    lattice, ids = part.lattice, np.array([concept.id for concept in part.concepts], np.intp)
    return [f"Δ{delta:,}" for delta in direct_deltas(lattice.problem, lattice.intents.take(ids), lattice.supports[ids])]


def _supports(concept: Concept, content: Content) -> str:
    negative = f" | ¬{content.negative_support:,}" if concept.lattice.kind == Kind.ATTRIBUTE_THREE_WAY else ""
    return f"{concept.support:,}{negative}"


def _block(positive: dict[str, float], negative: dict[str, float], role: str) -> Block:
    names = [shortened(name) + (f"/{degree_text(degree)}" if degree < 1 else "") for name, degree in positive.items()]
    return _lines(names, role) + _lines([f"¬{shortened(name)}" for name in negative], f"negative-{role}")


def _lines(names: Sequence[str], role: str) -> Block:
    """Names in a box about three times as wide as high. Those past the last line are counted."""
    if any("," in name or (" " in name and text_width(name) > _WIDEST_NAME) for name in names):
        # A comma or the end of a line could be inside a name, so semicolons part them.
        ended = [f"{name};" for name in names[:-1]] + [names[-1]]
        groups = [(paragraph(name, _WIDEST_NAME), 1) for name in ended]
    else:
        width = np.clip(np.sqrt(50 * sum(text_width(f"{name}, ") for name in names)), 80, 220)
        groups = [([", ".join(line)], len(line)) for line in balanced(names, width, ", ")]
    lines: list[Line] = []
    left = len(names)
    for texts, count in groups:
        if len(lines) >= _MOST_LABEL_LINES and left > count:
            return (*lines, Line(f"and {left:,} more", "number"))
        lines += [Line(text, role) for text in texts]
        left -= count
    return tuple(lines)


def _facts(concept: Concept, content: Content, delta: str) -> Facts:
    kind = concept.lattice.kind
    degrees = tuple(map(degree_text, content.extent.values())) if kind == Kind.FUZZY else ()
    lists = [Names("Intent", tuple(content.intent), len(content.intent))]
    if kind == Kind.OBJECT_THREE_WAY:
        lists.append(Names("Negative intent", tuple(content.negative_intent), len(content.negative_intent)))
    lists.append(Names("Extent", tuple(content.extent), concept.support, degrees))
    if kind == Kind.ATTRIBUTE_THREE_WAY:
        lists.append(Names("Negative extent", tuple(content.negative_extent), content.negative_support))
    heading = f"Support {concept.support:,}, layer {concept.layer}" + (f", {delta}" if delta else "")
    return Facts(heading, tuple(lists), concept.layer)


def _legend(part: Part, labels: Labels, named: bool, by: str) -> list[str]:
    kind = part.lattice.kind
    open_above = part.focus or by == Measure.STABILITY or any(part.lattice.problem.required)
    moved = bool(part.summary) and labels != Labels.FULL and (named or open_above)
    sentences = {
        "A dashed line passes over concepts that are not drawn.": not part.covers.all(),
        "An attribute is written at the highest drawn concepts that have it.": moved and not named,
        "Attributes are written at the highest, and objects at the lowest, drawn concepts that have them.": moved
        and named,
        "The number under a concept is its support.": not named,
        "Δ is the least drop in support to a child.": by == Measure.STABILITY,
        "¬m: no object of the extent has m.": kind == Kind.OBJECT_THREE_WAY,
        "¬g: g has no attribute of the intent.": kind == Kind.ATTRIBUTE_THREE_WAY and named,
        "After ¬ is the number of objects with none of the intent.": kind == Kind.ATTRIBUTE_THREE_WAY and not named,
        "g/d: g is in the extent to degree d.": kind == Kind.FUZZY and named and labels == Labels.FULL,
        "g/d: g has degree d here, and at least d above.": kind == Kind.FUZZY and named and labels != Labels.FULL,
    }
    return [sentence for sentence, applies in sentences.items() if applies and part.concepts]

"""The definitions, by brute force, on plain lists of degrees. Slow, and meant to be obviously right."""

from functools import reduce
from itertools import chain, combinations
from operator import and_

import numpy as np
from hypothesis import strategies as st

from fcagraph.model.context import Context

KINDS = ["classic", "object-three-way", "attribute-three-way", "fuzzy"]


def subsets(items):
    items = list(items)
    return map(frozenset, chain.from_iterable(combinations(items, k) for k in range(len(items) + 1)))


def table_of(context):
    """{object: {attribute: degree}}, with every cell."""
    cells = context.to_array().astype(float).tolist()
    return {g: dict(zip(context.attributes, row, strict=True)) for g, row in zip(context.objects, cells, strict=True)}


def extent_of(table, kind, intent, negative=()):
    """({object: degree above 0}, negative extent)."""
    degrees = {g: min([row[m] for m in intent] + [1 - row[m] for m in negative] + [1]) for g, row in table.items()}
    lacking = [g for g, row in table.items() if kind == "attribute-three-way" and not any(row[m] for m in intent)]
    return {g: degree for g, degree in degrees.items() if degree}, lacking


def closure(table, attributes, kind, intent, negative=()):
    extent, lacking = extent_of(table, kind, intent, negative)
    had = (
        m
        for m in attributes
        if all(table[g][m] >= d for g, d in extent.items()) and not any(table[g][m] for g in lacking)
    )
    lacked = (m for m in attributes if kind == "object-three-way" and not any(table[g][m] for g in extent))
    return frozenset(had), frozenset(lacked)


def below(lower, upper):
    return lower != upper and lower[0] >= upper[0] and lower[1] >= upper[1]


def blanked(table, attributes, terms):
    """The table and the attributes after ignoring some terms."""
    terms = [term for term in terms if not any(other < term for other in terms)]
    attributes = [m for m in attributes if {m} not in terms]
    gone = {g: {m for term in terms if all(row[m] for m in term) for m in term} for g, row in table.items()}
    return {g: {m: 0 if m in gone[g] else row[m] for m in attributes} for g, row in table.items()}, attributes


def object_and_attribute_concepts(table, attributes, kind):
    negating = kind == "object-three-way"
    rows = [({m for m in row if row[m] == 1}, {m for m in row if negating and not row[m]}) for row in table.values()]
    singles = [({m}, ()) for m in attributes] + [((), {m}) for m in attributes if negating]
    return {closure(table, attributes, kind, intent, negative) for intent, negative in rows + singles}


def lattice(context, kind="classic", require=None, ignore=None, min_support=0, max_layer=None, aoc=False):
    """({(intent, negative intent): (support, layer, depth)}, {(child, parent)}). Formulas are lists of sets."""
    table, attributes = blanked(table_of(context), context.attributes, ignore or [])
    negatives = list(subsets(attributes)) if kind == "object-three-way" else [()]
    every = {
        closure(table, attributes, kind, intent, negative) for intent in subsets(attributes) for negative in negatives
    }
    if aoc:
        every = object_and_attribute_concepts(table, attributes, kind)
    support = {c: len(extent_of(table, kind, *c)[0]) for c in every}
    above = {c: [d for d in every if below(c, d)] for c in every}
    parents = {c: [d for d in above[c] if not any(below(e, d) for e in above[c])] for c in every}
    kept = [
        c
        for c in sorted(every, key=lambda c: len(c[0]) + len(c[1]))
        if support[c] >= min_support
        and (require is None or any(term <= c[0] for term in require))
        and not any(term <= c[0] for term in ignore or [])
    ]
    layer, depth = {}, {}
    for c in kept:
        layer[c] = min((layer[p] + 1 for p in parents[c] if p in layer), default=0)
    for c in kept:
        if max_layer is None or layer[c] <= max_layer:
            depth[c] = max((depth[p] + 1 for p in parents[c] if p in depth), default=0)
    return {c: (support[c], layer[c], depth[c]) for c in depth}, {
        (c, p) for c in depth for p in parents[c] if p in depth
    }


def key_of(concept):
    return frozenset(concept.intent), frozenset(concept.negative_intent)


def described(found):
    """A `Lattice` in the shape that `lattice` gives."""
    keys = [key_of(concept) for concept in found]
    concepts = {keys[c.id]: (c.support, c.layer, c.depth) for c in found}
    covers = {(keys[child], keys[parent]) for child, parent in found.covers.tolist()}
    assert (len(concepts), len(covers)) == (len(found), len(found.covers))
    return concepts, covers


def lattice_by_bits(problem):
    """What `lattice` gives, for tables past its reach: an intent is a bit set of columns, and intersects some rows."""
    sets, weights, width = problem.rows
    rows, required = [bits_of(row) for row in sets], [bits_of(term) for term in problem.required]
    holders = [bits_of(column) for column in sets.transposed(width)]
    counted, extents = bits_of(np.flatnonzero(weights).tolist()), {}

    def closed(extent):
        intent = reduce(and_, (rows[g] for g in members_of(extent)), (1 << width) - 1)
        extents[intent] = extent
        return intent

    def support(extent):
        return (extent & counted).bit_count()

    def highest(some):
        frequent = {extent for extent in some if support(extent) >= problem.min_support}
        return [closed(e) for e in frequent if not any(e & other == e != other for other in frequent)]

    distinct = set(holders)
    level = highest(reduce(and_, (holders[m] for m in members_of(t)), (1 << len(rows)) - 1) for t in required)
    layers, covers = dict.fromkeys(level, 0), set()
    while level:
        parents, level = level, []
        for parent in parents:
            for child in highest({extents[parent] & column for column in distinct} - {extents[parent]}):
                if child not in layers and layers[parent] != problem.options.max_layer:
                    layers[child] = layers[parent] + 1
                    level.append(child)
                if child in layers:
                    covers.add((child, parent))
    depths = dict.fromkeys(layers, 0)
    for child, parent in sorted(covers, key=lambda cover: cover[1].bit_count()):
        depths[child] = max(depths[child], depths[parent] + 1)
    return {intent: (support(extents[intent]), layers[intent], depths[intent]) for intent in layers}, covers


def described_by_bits(found):
    """A `Lattice` in the shape that `lattice_by_bits` gives."""
    intents = [bits_of(intent) for intent in found.intents]
    concepts = {intents[c.place]: (c.support, c.layer, c.depth) for c in found}
    covers = {(intents[child], intents[parent]) for child, parent in found.covers.tolist()}
    assert (len(concepts), len(covers)) == (len(found), len(found.covers))
    return concepts, covers


def bits_of(members):
    return sum(1 << member for member in members)


def members_of(bits):
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def formula(terms):
    return None if terms is None else " | ".join(" & ".join(sorted(term)) for term in terms)


def as_options(case):
    """A case of `problems` as keyword options for `mine`."""
    return case | {"require": formula(case["require"]), "ignore": formula(case["ignore"])}


@st.composite
def contexts(draw, fuzzy=False, max_objects=7, max_attributes=6):
    """Small tables, often with empty, full and repeated rows and columns."""
    count, width = draw(st.integers(0, max_objects)), draw(st.integers(0, max_attributes))
    degrees = st.sampled_from([0, 0.25, 0.5, 0.75, 1] if fuzzy else [0, 1])
    cells = np.array(draw(st.lists(degrees, min_size=count * width, max_size=count * width)), float).reshape(
        count, width
    )
    if count and width and draw(st.booleans()):
        cells[draw(st.integers(0, count - 1))] = draw(st.sampled_from([0, 1, cells[0].copy()]))
        cells[:, draw(st.integers(0, width - 1))] = draw(st.sampled_from([0, 1, cells[:, 0].copy()]))
    return Context.from_array(cells, [f"g{g}" for g in range(count)], [f"m{m}" for m in range(width)])


@st.composite
def problems(draw, kinds=KINDS):
    """(context, keyword arguments for `lattice`), with any mix of constraints."""
    kind = draw(st.sampled_from(kinds))
    context = draw(contexts(fuzzy=kind == "fuzzy", max_attributes=4 if kind == "object-three-way" else 6))

    def terms(names):
        some = (
            st.lists(st.frozensets(st.sampled_from(names), min_size=1, max_size=3), min_size=1, max_size=3)
            if names
            else None
        )
        return draw(some) if names and draw(st.integers(0, 2)) == 0 else None

    ignore = terms(context.attributes)
    require = terms([m for m in context.attributes if {m} not in (ignore or [])])
    min_support, max_layer = (
        draw(st.sampled_from([0, 0, 0, 1, 2, 3])),
        draw(st.sampled_from([None, None, None, 0, 1, 2])),
    )
    return context, {
        "kind": kind,
        "require": require,
        "ignore": ignore,
        "min_support": min_support,
        "max_layer": max_layer,
    }

"""The details of a Hasse diagram. Under the labelling `counts` they hold no object's name."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from fcagraph.core.text import counted
from fcagraph.drawing.choices import Labelling
from fcagraph.drawing.details import MOST_LISTED, MOST_SEARCHED, Details, Entry, Facts, NameList, unsearched
from fcagraph.drawing.focus import column_names, row_names
from fcagraph.drawing.labels import NodeLabels
from fcagraph.model import negations
from fcagraph.model.options import Kind
from fcagraph.model.scales import number_text


def concept_details(labels: NodeLabels) -> Details:
    drawn, private = labels.drawn, labels.look.labels == Labelling.COUNTS
    objects = [] if private else row_names(drawn.context, drawn.kind)
    entries = [
        *_attribute_entries(labels),
        *(Entry(name, "decision", -1) for name in drawn.options.decisions),
        *(
            Entry(name, "object", node)
            for name, node in zip(objects, labels.row_nodes[:MOST_SEARCHED].tolist(), strict=False)
        ),
    ]
    facts = [_facts(labels, node, private) for node in range(len(drawn))]
    return Details(facts, (), entries, unsearched(drawn.problem.rows.width, None if private else len(objects)))


def _attribute_entries(labels: NodeLabels) -> Iterator[Entry]:
    drawn, rows, written_at = labels.drawn, labels.drawn.problem.rows, defaultdict(list)
    supports = np.bincount(rows.sets.members, np.repeat(rows.weights, rows.sets.sizes), rows.width).astype(int)
    for node, columns in enumerate(labels.new_columns):
        for column in columns[labels.column_nodes[columns] < 0].tolist():
            written_at[column].append(node)
    for column, name in enumerate(column_names(drawn.context, drawn.kind)[:MOST_SEARCHED]):
        yield Entry(name, "attribute", labels.column_nodes.item(column), supports.item(column), written_at[column])


def _facts(labels: NodeLabels, node: int, private: bool) -> Facts:
    drawn, context, extent = labels.drawn, labels.drawn.context, labels.extents[node]
    numbers, negated = negations.decoded(drawn.intents[node], context.attributes)

    def attributes(heading: str, some: np.ndarray) -> NameList:
        return NameList(heading, [context.attributes[m] for m in some[:MOST_LISTED].tolist()], len(some))

    def objects(heading: str, some: list[int], total: int) -> NameList:
        return NameList(heading, [] if private else [context.objects[g] for g in some], total)

    support = drawn.supports.item(node)
    lists = [attributes("All have (intent)", numbers[~negated])]
    if drawn.kind == Kind.OBJECT_THREE_WAY:
        lists.append(attributes("None has (negative intent)", numbers[negated]))
    lists.append(objects("Objects (extent)", list(extent.degrees), support))
    if drawn.kind == Kind.FUZZY and not private:
        lists[-1] = lists[-1]._replace(remarks=list(map(number_text, extent.degrees.values())))
    if drawn.kind == Kind.ATTRIBUTE_THREE_WAY:
        lists.append(objects("With none of these (negative extent)", extent.negative, extent.negative_support))
    delta = f", Δ{labels.deltas[node]:,}" if labels.picked.by_stability else ""
    return Facts(f"{counted(support, 'object')}, layer {drawn.layers[node]}{delta}", lists)

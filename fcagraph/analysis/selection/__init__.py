"""A selection: the concept that some attributes generate, with its neighbours, facets and objects, all by name."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from fcagraph.analysis.selection.finding import AttributeSearch, NameSearch
from fcagraph.analysis.selection.measures import RowMeasures
from fcagraph.analysis.selection.neighbourhood import IndexedTable, Neighbour, Neighbourhood, counts_of
from fcagraph.analysis.selection.premises import meeting_all
from fcagraph.analysis.selection.thresholds import ThresholdOrder
from fcagraph.analysis.statements import columns_named
from fcagraph.core.bits import Array
from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import as_list, option
from fcagraph.core.sets import Sets
from fcagraph.core.text import quoted
from fcagraph.model import negations
from fcagraph.model.kinds import object_intents
from fcagraph.model.options import Kind, whole_number
from fcagraph.model.problem import Problem
from fcagraph.model.scales import attribute_origins

Row = dict[str, Any]

MOST_NAMES = 100_000
"""A list of parents, children or objects ends early once it holds so many names of attributes."""


class Selector:
    """Answers from the whole table, after `ignore`. The constraints that choose concepts change nothing here.

    >>> from fcagraph import Context, Options
    >>> trees = Context.from_dict({"oak": ["broadleaf", "sheds"], "pine": ["conifer"], "larch": ["conifer", "sheds"]})
    >>> found = Selector(Problem.of(trees, Options())).selection("sheds")
    >>> found["support"], [(child["adds"], child["support"]) for child in found["children"]]
    (2, [(['broadleaf'], 1), (['conifer'], 1)])
    """

    def __init__(self, problem: Problem, id_of: Callable[[Array], int | None] = lambda intent: None) -> None:
        """`id_of` gives the stored id of an intent."""
        self.problem, self.context, self.id_of = problem, problem.context, id_of
        self._indexed, self._measures = IndexedTable(problem.rows), RowMeasures(problem)
        self._origins, self._thresholds = attribute_origins(problem.table.scales), ThresholdOrder(problem.table.scales)
        self._numbers, self._negated = negations.decoded(np.arange(problem.rows.width), self.context.attributes)
        self._sides = ("", "negative_") if problem.kind == Kind.OBJECT_THREE_WAY else ("",)
        self._object_names, self._attribute_names = map(NameSearch, (self.context.objects, self.context.attributes))

    def selection(
        self,
        attributes: Iterable[str] = (),
        *,
        without: Iterable[str] = (),
        object: str | None = None,
        target: str | None = None,
        search: str = "",
        limit: int = 1000,
        facet_limit: int | None = None,
    ) -> Row:
        """The concept of some attributes, or of an object, with its best-supported parents, children and facets.

        With a `target`, each count comes with that of the objects that have it. `search` sifts the facets by name.
        """
        chosen, limit = self.columns(attributes, without, object), whole_number(limit, "limit")
        facet_limit = limit if facet_limit is None else whole_number(facet_limit, "facet_limit")
        concept = Neighbourhood(self._indexed, chosen, self._measures.with_target(target))
        parents, children = concept.parents(limit), concept.children(limit)
        facets = self._facets(concept, chosen, search)
        return {
            "id": self.id_of(concept.intent),
            **concept.counts,
            **({} if target is None else {"target_total": int(concept.measures["target_support"].sum())}),
            **self.named(intent=concept.intent),
            **self._implied(concept.intent, chosen),
            "chosen": [self._facet(concept, column) for column in chosen],
            "parents": within_budget(self._parent(parent, chosen) for parent in parents.each),
            "children": within_budget(self._child(child, chosen) for child in children.each),
            "facets": [self._facet(concept, column) for column in facets[:facet_limit].tolist()],
            "totals": {"parents": parents.total, "children": children.total, "facets": len(facets)},
        }

    def objects(
        self,
        attributes: Iterable[str] = (),
        *,
        without: Iterable[str] = (),
        object: str | None = None,
        target: str | None = None,
        negative: bool = False,
        conditions: Iterable[str] = (),
        search: str = "",
        tightest: bool = False,
        skip: int = 0,
        limit: int | None = None,
    ) -> tuple[int, Iterator[Row]]:
        """How many objects of a selection have `search` in their names, and a row for each of a page of them.

        They come in the order of the table, or by falling degree. `negative` asks for the negative extent.
        `conditions` keeps those that meet these parts of a rule's premise, such as `age<40`, which need not be
        attributes. `tightest` leaves out of each row the thresholds that its others imply.
        """
        chosen, count = self.columns(attributes, without, object), len(self.context.objects)
        if negative and self.problem.kind != Kind.ATTRIBUTE_THREE_WAY:
            raise OptionError(f"Only {option('kind', Kind.ATTRIBUTE_THREE_WAY.value)} has a negative extent.")
        extent = self._indexed.extent(chosen)
        wanted = self._object_names.marks(search) & meeting_all(self.problem, as_list(conditions))
        found = np.flatnonzero((extent[count:] if negative else extent[:count]) & wanted)
        extras = {} if target is None else {"has_target": self._measures.having(target)}
        if self.problem.kind == Kind.FUZZY:
            extras["degree"] = self.context.shared_degrees(chosen)
            found = found[np.argsort(-extras["degree"][found], kind="stable")]
        page = found[whole_number(skip, "skip") :][: None if limit is None else whole_number(limit, "limit")]
        return len(found), (self._object(g, extras, tightest) for g in page.tolist())

    def counts(self, attributes: Iterable[str], without: Iterable[str] = (), target: str | None = None) -> Row:
        """The counts of a selection alone."""
        extent = self._indexed.extent(self.columns(attributes, without))
        return counts_of(extent, self._measures.with_target(target))

    def find(self, text: str, limit: int = 10) -> dict[str, list[Row]]:
        """The attributes and the objects whose names hold a text, best first. `¬a` or `not a` finds a negation."""
        limit = whole_number(limit, "limit")
        objects = [{"object": self.context.objects[g]} for g in self._object_names.best(text, limit)]
        return {"attributes": self._attribute_search.best(text, limit), "objects": objects}

    def columns(self, attributes: Iterable[str], without: Iterable[str], object: str | None = None) -> list[int]:
        """The columns of some names, or a few that generate an object's concept."""
        had, lacked = as_list(attributes), as_list(without)
        if object is not None:
            if had or lacked:
                raise OptionError("A selection is named by attributes or by an object. Give one of the two.")
            return self._indexed.generator(self._object_intents[self.context.object_numbers(object)[0]])
        for name in filter(self._decisions.__contains__, had + lacked):
            raise OptionError(
                f"{quoted(name)} is a decision, and the lattice is that of the conditions. Make it the target instead."
            )
        return columns_named(self.context, self.problem.kind, had, lacked)

    def generator(self, attributes: Iterable[str], without: Iterable[str] = ()) -> Row:
        """As few of these names as select the same concept."""
        return self.named(generator=self._indexed.generator(np.array(self.columns(attributes, without), np.int64)))

    def named(self, **sides: Array | list[int]) -> Row:
        """Sets of columns as lists of names. For the object three-way kind each has a `negative_` twin."""
        row = {}
        for key, columns in sides.items():
            had, lacked = negations.names_of(np.asarray(columns).tolist(), self.context.attributes)
            row[key] = list(had)
            if self.problem.kind == Kind.OBJECT_THREE_WAY:
                row[f"negative_{key}"] = list(lacked)
        return row

    def _implied(self, intent: Array, chosen: list[int]) -> Row:
        """What the intent adds to the chosen, beyond what follows by scaling."""
        names, row = self.named(intent=intent, chosen=chosen), {}
        for side in self._sides:
            tightest, known = self._thresholds.tightest(names[f"{side}intent"], bool(side)), {*names[f"{side}chosen"]}
            row[f"{side}implied"] = [name for name in tightest if name not in known]
        return row

    def _parent(self, parent: Neighbour, chosen: list[int]) -> Row:
        generator = self._indexed.generator(parent.intent, chosen)
        row = self.named(intent=parent.intent, drops=parent.change, generator=generator)
        for side in self._sides:
            row[f"{side}loosens_to"] = self._thresholds.loosened(row[f"{side}drops"], row[f"{side}intent"], bool(side))
        return parent.counts | row

    def _child(self, child: Neighbour, chosen: list[int]) -> Row:
        generator = [*chosen, child.change.item(0)]
        return child.counts | self.named(intent=child.intent, adds=child.change, generator=generator)

    def _facets(self, concept: Neighbourhood, chosen: list[int], search: str) -> Array:
        """The other columns that some object of the extent has, by falling support and then by name."""
        supports = concept.column_counts["support"]
        wanted = (supports > 0) & self._attribute_names.marks(search)[self._numbers]
        wanted[chosen] = False
        found = self._by_name[wanted[self._by_name]]
        return found[np.argsort(-supports[found], kind="stable")]

    def _facet(self, concept: Neighbourhood, column: int) -> Row:
        name = self.context.attributes[number := self._numbers.item(column)]
        source, value = self._origins.get(name, (None, None))
        sign = {"negated": self._negated.item(column)} if self.problem.kind == Kind.OBJECT_THREE_WAY else {}
        counts = {measure: counts.item(column) for measure, counts in concept.column_counts.items()}
        return {"attribute": name, **sign, **counts, "column": source, "value": value, "position": number}

    def _object(self, number: int, extras: dict[str, Array], tightest: bool) -> Row:
        table = self.problem.table
        row = {"object": table.objects[number]} | {key: values.item(number) for key, values in extras.items()}
        names = [table.attributes[m] for m in table.rows[number].tolist()]
        row["attributes"] = self._thresholds.tightest(names) if tightest else names
        if table.degrees is not None:
            own = table.degrees[slice(*table.rows.offsets[number : number + 2])].tolist()
            row["degrees"] = list(map(dict(zip(names, own, strict=True)).get, row["attributes"]))
        return row

    @cached_property
    def _decisions(self) -> frozenset[str]:
        return frozenset(self.problem.options.decisions)

    @cached_property
    def _attribute_search(self) -> AttributeSearch:
        return AttributeSearch(self.problem)

    @cached_property
    def _object_intents(self) -> Sets:
        return object_intents(self.context, self.problem.kind)

    @cached_property
    def _by_name(self) -> Array:
        names = [self.context.attributes[number] for number in self._numbers.tolist()]
        return np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)


def within_budget(rows: Iterable[Row]) -> list[Row]:
    """The first rows, up to the one that takes their lists past `MOST_NAMES` in all."""
    kept, names = [], 0
    for row in rows:
        kept.append(row)
        if (names := names + sum(len(value) for value in row.values() if isinstance(value, list))) > MOST_NAMES:
            break
    return kept

"""A classifier that explains itself: a short list of rules, of which the first that fits an object decides."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from fcagraph.analysis.classifier.covering import Examples, decided, learn
from fcagraph.analysis.classifier.predictions import ClassRule, Evaluation, Predictions, rule_table
from fcagraph.analysis.conditions import Classes, Condition, as_marks, classes_of, conditions_of, meeting
from fcagraph.analysis.source_columns import warn_of_cut_decisions
from fcagraph.core.errors import InputError, LimitError, OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import as_list, option
from fcagraph.core.notes import note, warn
from fcagraph.core.sets import Sets, offsets_of
from fcagraph.core.text import counted, listed, quoted
from fcagraph.formats.reading import Layout, read_context, read_frame
from fcagraph.model.context import Context, numbered
from fcagraph.model.options import Options, whole_number
from fcagraph.model.problem import Problem
from fcagraph.model.reading import NO_NAMES
from fcagraph.model.scales import column_names

MAX_RULES = 99
MAX_LENGTH = 4
MAX_CLASSES = 1_000
MAX_ATTRIBUTES = 500

_CUTS = ("method", "cuts", "upper", "order")


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """An ordered list of rules for the decision of a table. The last has no conditions, and so fits every object."""

    problem: Problem
    rules: tuple[ClassRule, ...]

    def predict(self, table: Context | StrPath | Any) -> Predictions:
        """A class for each object of a context, or of a file or data frame, which is read as the known table was."""
        conditions = list(dict.fromkeys(condition for rule in self.rules for condition in rule.conditions))
        new, objects = self._read(table, conditions)
        met = dict(zip(conditions, meeting(new, conditions), strict=True))
        deciding = np.full(len(objects), len(self.rules) - 1)
        for place, rule in reversed(list(enumerate(self.rules[:-1]))):
            words = np.bitwise_and.reduce([met[condition] for condition in rule.conditions])
            deciding[as_marks(words, len(objects))] = place
        decisions = _decisions_in(self.problem, new)
        return Predictions(objects, self.rules, deciding, classes_of(new, decisions) if decisions else None)

    def evaluate(self, table: Context | StrPath | Any) -> Evaluation:
        """The accuracy and the confusion table on objects whose classes are known."""
        if (evaluation := self.predict(table).evaluation) is None:
            names = listed(_decision_columns(self.problem))
            raise InputError(f"No row of the table has a value for {names}. Add that column, or only predict.")
        return evaluation

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` of the rules, in order."""
        return rule_table(self.rules)

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[ClassRule]:
        return iter(self.rules)

    def __str__(self) -> str:
        return "\n".join(map(str, self.rules))

    def __repr__(self) -> str:
        return f"<Classifier: {counted(len(self), 'rule')} for {listed(_decision_columns(self.problem))}>"

    def _read(self, table: Context | StrPath | Any, conditions: list[Condition]) -> tuple[Context, tuple[str, ...]]:
        """The new objects as these conditions see them, and their names."""
        known, columns = self.problem.table, dict.fromkeys(condition.column for condition in conditions)
        if isinstance(table, Context):
            new, objects = table, table.objects
        else:
            read = read_context if isinstance(table, str | os.PathLike) else read_frame
            new = read(table, like=known, decisions=_decision_columns(self.problem))
            objects = numbered(len(new.objects)) if new.reading.objects == NO_NAMES else new.objects
        _require_marks(new)
        _require_same_cuts(known, new, columns)
        if new.reading.layout != Layout.TABLE and not new.scales:
            # Baskets and pairs name only what is had, so an attribute that they leave out is lacked, and not unknown.
            used = [
                *(condition.attribute for condition in conditions),
                *(known.attributes if self.problem.forbidden else ()),
            ]
            new = replace(new, attributes=tuple(dict.fromkeys([*new.attributes, *used])))
        elif new is table and (absent := columns.keys() - set(column_names(new.attributes, new.scales))):
            warn(f"The new objects have no column {listed(sorted(absent))}, and so meet no condition on it.")
        if self.problem.forbidden:
            new = Problem.of(new, Options(ignore=self.problem.options.ignore)).table
        return new, objects


def classifier(
    context: Context, decisions: Iterable[str], *, max_rules: int = MAX_RULES, max_length: int = MAX_LENGTH
) -> Classifier:
    """Learn up to `max_rules` rules, of up to `max_length` conditions, for a decision attribute or scaled column.

    >>> patients = {"ann": ["fever", "sick"], "bob": ["rash", "tall", "sick"], "cy": ["tall"], "di": []}
    >>> learnt = classifier(Context.from_dict(patients), "sick")
    >>> print(learnt)
    no fever and no rash → no sick
    otherwise → sick
    >>> learnt.predict(Context.from_dict({"eve": ["tall", "fever"]}))[0]
    Prediction(object='eve', prediction='yes', premise=(), confidence=1.0)
    """
    warn_of_cut_decisions(context, names := as_list(decisions))
    problem = Problem.of(context, Options(decisions=names))
    return classifier_of(problem, max_rules=max_rules, max_length=max_length)


def classifier_of(problem: Problem, *, max_rules: int = MAX_RULES, max_length: int = MAX_LENGTH) -> Classifier:
    """The same for a problem's table and decisions."""
    max_rules, max_length = whole_number(max_rules, "max_rules", 1), whole_number(max_length, "max_length", 1)
    table, decisions = problem.table, problem.options.decisions
    if not decisions:
        raise OptionError(f"There is no decision to predict. Read the table with {option('decisions', 'COLUMN')}.")
    _require_marks(table)
    classes, names = classes_of(table, decisions), listed(_decision_columns(problem))
    if not classes.names:
        raise InputError(f"No object has a value for {names}. Give a table in which some do.")
    if len(classes.names) > MAX_CLASSES:
        raise LimitError(
            f"There are {len(classes.names):,} classes in {names}, and the limit is {MAX_CLASSES:,}. If it holds "
            f"numbers, group them, as with {option('scale', _decision_columns(problem)[0] + '=bins')}."
        )
    if unknown := int((classes.numbers < 0).sum()):
        warn(f"The rules are learnt without {counted(unknown, 'object')} with no value for {names}.")
    conditions = conditions_of(table, decisions)
    if len(attributes := {condition.attribute for condition in conditions}) > MAX_ATTRIBUTES:
        note(f"The rules use the {MAX_ATTRIBUTES} of {len(attributes):,} attributes that tell most about {names}.")
        telling = set(islice(filter(attributes.__contains__, _most_telling(table, classes)), MAX_ATTRIBUTES))
        conditions = [condition for condition in conditions if condition.attribute in telling]
    examples = _examples(table, conditions, classes)
    premises = learn(examples, max_length, max_rules)
    rules = []
    for premise, counts in zip(premises, decided(examples, premises).tolist(), strict=True):
        own, best = tuple(conditions[number] for number in sorted(premise)), counts.index(support := max(counts))
        rules.append(ClassRule(own, classes.values[best], classes.names[best], support, support / sum(counts)))
    return Classifier(problem, tuple(rules))


def _most_telling(table: Context, classes: Classes) -> Iterator[str]:
    """The attributes by χ² against the classes, highest first."""
    totals, width = np.bincount(classes.numbers[classes.numbers >= 0]), len(table.attributes)
    theirs, count = classes.numbers[table.rows.owners], totals.sum()
    cells, counts = np.unique((table.rows.members.astype(np.int64) << 32 | theirs)[theirs >= 0], return_counts=True)
    sizes = np.bincount(cells >> 32, counts, width)
    spread = np.bincount(cells >> 32, counts**2 / totals[cells.astype(np.int32)], width) - sizes**2 / count
    order = np.argsort(-spread / (sizes * (count - sizes)).clip(1), kind="stable")
    return map(table.attributes.__getitem__, order.tolist())


def _examples(table: Context, conditions: Sequence[Condition], classes: Classes) -> Examples:
    """The objects class by class. Each class fills its last word with copies of the first object, which never count."""
    order = np.argsort(classes.numbers, kind="stable")[(classes.numbers < 0).sum() :]
    sizes = np.bincount(classes.numbers[order])
    starts = offsets_of((sizes + 63) // 64)
    places = np.arange(len(order)) + np.repeat(64 * starts[:-1] - offsets_of(sizes)[:-1], sizes)
    padded = np.zeros(64 * starts[-1], np.int64)
    padded[places] = order
    arranged = replace(
        table, objects=tuple(map(table.objects.__getitem__, padded.tolist())), rows=table.rows.take(padded)
    )
    everyone = Sets(np.array([0, len(places)]), places.astype(np.int32)).to_words(len(padded))[0]
    words = np.ascontiguousarray(meeting(arranged, conditions).T)
    return Examples(words.view(np.uint64), starts[:-1], everyone.view(np.uint64))


def _decision_columns(problem: Problem) -> list[str]:
    columns = {name: scale["column"] for scale in problem.table.scales for name in scale["attributes"]}
    return list(dict.fromkeys(columns.get(name, name) for name in problem.options.decisions))


def _decisions_in(problem: Problem, new: Context) -> list[str]:
    """The decision attributes of new objects, with any new values of a decision column; none if a column is absent."""
    decisions = set(problem.options.decisions)
    _require_same_cuts(problem.table, new, _decision_columns(problem))
    whole = {scale["column"] for scale in problem.table.scales if decisions.issuperset(scale["attributes"])}
    scaled = {scale["column"]: scale["attributes"] for scale in new.scales}
    if not set(_decision_columns(problem)) <= {*scaled, *new.attributes}:
        return []
    decisions.update(
        name for column in whole.intersection(_decision_columns(problem)) for name in scaled.get(column, ())
    )
    return [name for name in new.attributes if name in decisions]


def _require_marks(table: Context) -> None:
    if table.degrees is not None:
        name = table.attributes[table.rows.members[np.argmax(table.degrees < 1)]]
        raise OptionError(
            f"Rules need marks, and {quoted(name)} has degrees. Read the table with "
            f"{option('scale', name + '=ordinal')} to cut them at thresholds."
        )


def _require_same_cuts(known: Context, new: Context, columns: Iterable[str]) -> None:
    """`size>=4` is simply absent from a table that was cut at 5, and its objects would all seem to lack it."""
    before, now = ({scale["column"]: [scale.get(key) for key in _CUTS] for scale in c.scales} for c in (known, new))
    if wrong := sorted(name for name in columns if name in before and now.get(name, before[name]) != before[name]):
        raise InputError(
            f"Column {quoted(wrong[0])} is scaled differently in the new table. "
            "Give its file or frame, which is then read as the known table was."
        )

"""A classifier that explains itself: a short list of rules, of which the first that fits an object decides."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fcagraph.analysis.classifier.covering import decided, learn
from fcagraph.analysis.classifier.new_objects import actual_classes, decision_columns, read_new_objects, require_marks
from fcagraph.analysis.classifier.predictions import ClassRule, Evaluation, Predictions, rules_to_arrow
from fcagraph.analysis.classifier.training import most_telling, training_set
from fcagraph.analysis.conditions import as_marks, classes_of, conditions_of, meeting
from fcagraph.analysis.source_columns import chosen_decisions, condition_columns, cure_by_cuts
from fcagraph.core.errors import InputError, LimitError, OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import option
from fcagraph.core.notes import note, warn
from fcagraph.core.text import counted, listed
from fcagraph.model.context import Context
from fcagraph.model.options import Options, whole_number
from fcagraph.model.problem import Problem

MAX_RULES = 99
MAX_LENGTH = 4
MAX_CLASSES = 1_000
MAX_ATTRIBUTES = 500


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """An ordered list of rules for the decision of a table. The last has no conditions, and so fits every object."""

    problem: Problem
    rules: tuple[ClassRule, ...]

    def predict(self, table: Context | StrPath | Any) -> Predictions:
        """A class for each object of a context, or of a file or data frame, which is read as the known table was."""
        conditions = list(dict.fromkeys(condition for rule in self.rules for condition in rule.conditions))
        new, objects = read_new_objects(self.problem, table, conditions)
        met = dict(zip(conditions, meeting(new, conditions), strict=True))
        deciding = np.full(len(objects), len(self.rules) - 1)
        for place, rule in reversed(list(enumerate(self.rules[:-1]))):
            words = np.bitwise_and.reduce([met[condition] for condition in rule.conditions])
            deciding[as_marks(words, len(objects))] = place
        return Predictions(objects, self.rules, deciding, actual_classes(self.problem, new))

    def evaluate(self, table: Context | StrPath | Any) -> Evaluation:
        """The accuracy and the confusion table on objects whose classes are known."""
        if (evaluation := self.predict(table).evaluation) is None:
            names = listed(decision_columns(self.problem))
            raise InputError(f"No row of the table has a value for {names}. Add that column, or only predict.")
        return evaluation

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` of the rules, in order."""
        return rules_to_arrow(self.rules)

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[ClassRule]:
        return iter(self.rules)

    def __str__(self) -> str:
        return "\n".join(map(str, self.rules))

    def __repr__(self) -> str:
        return f"<Classifier: {counted(len(self), 'rule')} for {listed(decision_columns(self.problem))}>"


def classifier(
    context: Context,
    decisions: Iterable[str] | None = None,
    *,
    max_rules: int = MAX_RULES,
    max_length: int = MAX_LENGTH,
) -> Classifier:
    """Learn up to `max_rules` rules, of up to `max_length` conditions, for a decision attribute or scaled column.

    By default the decision is the one that the table was read with.

    >>> patients = {"ann": ["fever", "sick"], "bob": ["rash", "tall", "sick"], "cy": ["tall"], "di": []}
    >>> learnt = classifier(Context.from_dict(patients), "sick")
    >>> print(learnt)
    no fever and no rash → no sick
    otherwise → sick
    >>> learnt.predict(Context.from_dict({"eve": ["tall", "fever"]}))[0]
    Prediction(object='eve', prediction='yes', premise=(), confidence=1.0)
    """
    problem = Problem.of(context, Options(decisions=chosen_decisions(context, decisions)))
    return classifier_of(problem, max_rules=max_rules, max_length=max_length)


def classifier_of(problem: Problem, *, max_rules: int = MAX_RULES, max_length: int = MAX_LENGTH) -> Classifier:
    """The same for a problem's table and decisions."""
    max_rules, max_length = whole_number(max_rules, "max_rules", 1), whole_number(max_length, "max_length", 1)
    table, decisions = problem.table, problem.options.decisions
    if not decisions:
        raise OptionError(f"There is no decision to predict. Read the table with {option('decisions', 'COLUMN')}.")
    require_marks(table)
    classes, names = classes_of(table, decisions), listed(decision_columns(problem))
    if not classes.names:
        raise InputError(f"No object has a value for {names}. Give a table in which some do.")
    if len(classes.names) > MAX_CLASSES:
        raise LimitError(
            f"There are {len(classes.names):,} classes in {names}, and the limit is {MAX_CLASSES:,}. If it holds "
            f"numbers, group them, as with {option('scale', decision_columns(problem)[0] + '=bins')}."
        )
    if unknown := int((classes.numbers < 0).sum()):
        warn(f"The rules are learnt without {counted(unknown, 'object')} with no value for {names}.")
    conditions = conditions_of(table, decisions)
    if (count := len({condition.attribute for condition in conditions})) > MAX_ATTRIBUTES:
        note(f"The rules use the {MAX_ATTRIBUTES} of {count:,} attributes that tell most about {names}.")
        conditions = most_telling(table, conditions, classes, MAX_ATTRIBUTES)
    training = training_set(table, conditions, classes)
    premises = learn(training, max_length, max_rules)
    rules = []
    for premise, counts in zip(premises, decided(training, premises).tolist(), strict=True):
        own, support = tuple(conditions[number] for number in sorted(premise)), max(counts)
        best = counts.index(support)
        rules.append(ClassRule(own, classes.values[best], classes.names[best], support, support / sum(counts)))
    given = {rule.conclusion for rule in rules}
    if missed := [name for name in classes.names if name not in given]:
        cure = cure_by_cuts(condition_columns(table, table.attribute_numbers(decisions)))
        note(f"No rule gives {listed(missed)}, as none would prevent enough errors.{cure}")
    return Classifier(problem, tuple(rules))

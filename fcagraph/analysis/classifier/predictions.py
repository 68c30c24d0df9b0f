"""What a classifier gives: its rules, a prediction for each object, and how those compare with the truth."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fcagraph.analysis.conditions import Classes, Condition
from fcagraph.analysis.listing import Listing
from fcagraph.core.bits import Array
from fcagraph.core.text import counted, in_list


@dataclass(frozen=True)
class ClassRule:
    """One line of a rule list. Its figures count the known objects that no earlier rule took."""

    conditions: tuple[Condition, ...]
    prediction: str
    """The class, as the file writes it."""
    conclusion: str
    """The class, in the words of a condition."""
    support: int
    """How many of those objects meet the conditions and have the class."""
    confidence: float
    """Their share of those that meet the conditions."""

    @property
    def premise(self) -> tuple[str, ...]:
        return tuple(condition.name for condition in self.conditions)

    def to_dict(self) -> dict[str, Any]:
        figures = {"support": self.support, "confidence": self.confidence}
        return {"premise": list(self.premise), "prediction": self.prediction} | figures

    def __str__(self) -> str:
        return f"{premise_in_words(self.premise)} → {self.conclusion}"

    def __repr__(self) -> str:
        return f"<ClassRule: {self}>"


def premise_in_words(conditions: Sequence[str]) -> str:
    """Conditions as a rule reads. One that might be taken for several is quoted.

    >>> print(premise_in_words(["salt and pepper", "no oil"]))
    "salt and pepper" and no oil
    """
    words = (json.dumps(name, ensure_ascii=False) if " and " in name else in_list(name) for name in conditions)
    return " and ".join(words) or "otherwise"


class Prediction(NamedTuple):
    """An object's class, with the premise and the confidence of the rule that decided."""

    object: str
    prediction: str
    premise: tuple[str, ...]
    confidence: float


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Predictions beside the classes that the objects really have."""

    confusion: dict[str, dict[str, int]]
    """For each actual class, how many of its objects were given each class."""

    @property
    def count(self) -> int:
        """How many objects have a class."""
        return sum(sum(row.values()) for row in self.confusion.values())

    @property
    def correct(self) -> int:
        return sum(row.get(actual, 0) for actual, row in self.confusion.items())

    @property
    def accuracy(self) -> float:
        return self.correct / self.count

    def to_dict(self) -> dict[str, Any]:
        return {"accuracy": self.accuracy, "correct": self.correct, "count": self.count, "confusion": self.confusion}

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with `actual`, `prediction` and `count`."""
        import pyarrow as pa

        cells = [(actual, *cell) for actual, row in self.confusion.items() for cell in row.items()]
        return pa.table(list(zip(*cells, strict=True)), ["actual", "prediction", "count"])

    def __repr__(self) -> str:
        return f"<Evaluation: {self.correct:,} of {self.count:,} right, {self.accuracy:.1%}>"


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Listing[Prediction]):
    """A prediction for each object of a table."""

    objects: tuple[str, ...]
    rules: tuple[ClassRule, ...]
    deciding: Array
    """For each object, the place of the rule that decided."""
    actual: Classes | None
    """The objects' own classes, if their table has the decision."""

    @property
    def evaluation(self) -> Evaluation | None:
        """The accuracy and the confusion table, if any object has a class of its own."""
        if self.actual is None or not self.actual.names:
            return None
        # Classes are matched by name, since one file may write "yes" where another writes "TRUE".
        values = {rule.conclusion: rule.prediction for rule in self.rules}
        values = dict(zip(self.actual.names, self.actual.values, strict=True)) | values
        predicted = sorted({rule.prediction for rule in self.rules})
        confusion = {value: dict.fromkeys(predicted, 0) for value in sorted(values[name] for name in self.actual.names)}
        pairs = Counter(zip(self.actual.numbers.tolist(), self.deciding.tolist(), strict=True))
        for (number, place), count in pairs.items():
            if number >= 0:
                confusion[values[self.actual.names[number]]][self.rules[place].prediction] += count
        return Evaluation(confusion)

    def __len__(self) -> int:
        return len(self.objects)

    def at(self, place: int) -> Prediction:
        rule = self.rules[self.deciding[place]]
        return Prediction(self.objects[place], rule.prediction, rule.premise, rule.confidence)

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with the fields of `Prediction`."""
        import pyarrow as pa

        rules = rules_to_arrow(self.rules).select(Prediction._fields[1:]).take(self.deciding)
        return rules.add_column(0, "object", pa.array(self.objects, pa.string()))

    def __repr__(self) -> str:
        return f"<Predictions: {counted(len(self), 'object')}>"


def rules_to_arrow(rules: Sequence[ClassRule]) -> Any:
    """A `pyarrow.Table` with a row for each rule."""
    import pyarrow as pa

    types = {
        "premise": pa.list_(pa.string()),
        "prediction": pa.string(),
        "support": pa.int64(),
        "confidence": pa.float64(),
    }
    return pa.Table.from_pylist([rule.to_dict() for rule in rules], pa.schema(types))

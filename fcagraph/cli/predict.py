"""`predict`: a list of rules for the decision, and the classes that it gives new rows."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from fcagraph.cli.options import OutputFormat
from fcagraph.cli.output import Format, print_rows, print_table
from fcagraph.cli.rounding import rounded
from fcagraph.cli.source import Source
from fcagraph.core.notes import note

if TYPE_CHECKING:
    from fcagraph.analysis.classifier.predictions import Evaluation


def predict(
    source: Source,
    file: Annotated[str | None, Argument(metavar="[FILE]", help="New rows, with the same columns.")] = None,
    max_rules: Annotated[int | None, Option(metavar="N", help="The most rules in the list. By default, 99.")] = None,
    max_length: Annotated[int | None, Option(metavar="N", help="The most conditions in a rule. By default, 4.")] = None,
    evaluate: Annotated[bool, Option("--evaluate", help="Print only the accuracy and the confusion table.")] = False,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Learn a short list of rules for the --decision, and give each row of FILE a class by it."""
    with source as graph:
        learnt = graph.classifier(max_rules=max_rules, max_length=max_length)
    if evaluate:
        if file is None:
            note("These are the rows that the rules were learnt from. New rows usually fare worse.")
        _print_evaluation(learnt.evaluate(learnt.problem.table if file is None else file), format)
    elif file is None:
        print_rows([_shown({"rule": n} | rule.to_dict(), format) for n, rule in enumerate(learnt, 1)], format)
    else:
        found = learnt.predict(file)
        print_rows(
            [_shown(row._asdict(), format) for row in found], format, ["object", "prediction", "premise", "confidence"]
        )
        if (evaluation := found.evaluation) and format == Format.TABLE:
            print()
            _print_evaluation(evaluation, format)
        elif evaluation:
            note(f"{_accuracy(evaluation)} For the confusion table, add --evaluate.")


def _shown(row: dict[str, Any], format: Format) -> dict[str, Any]:
    """In a table or CSV, a rule reads as words, with a rounded confidence."""
    from fcagraph.analysis.classifier.predictions import premise_in_words

    if format == Format.JSON:
        return row
    prediction = _visible(row["prediction"]) if format == Format.TABLE else row["prediction"]
    return {**rounded(row, 3), "premise": premise_in_words(row["premise"]), "prediction": prediction}


def _visible(value: str) -> str:
    return value or "(blank)"


def _accuracy(evaluation: "Evaluation") -> str:
    return f"Accuracy: {evaluation.accuracy:.1%}, {evaluation.correct:,} of {evaluation.count:,}."


def _print_evaluation(evaluation: "Evaluation", format: Format) -> None:
    if format == Format.JSON:
        print_rows([evaluation.to_dict()], format)
    elif format == Format.CSV:
        print_rows(evaluation.to_arrow().to_pylist(), format)
    else:
        print(_accuracy(evaluation))
        predicted = next(iter(evaluation.confusion.values()))
        rows = [[_visible(actual), *row.values()] for actual, row in evaluation.confusion.items()]
        print_table(["actual", *(f"predicted {_visible(value)}" for value in predicted)], rows)

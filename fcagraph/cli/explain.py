"""`explain`: a paper's steps for a small table."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from fcagraph.cli.options import Db, Mining, OutputFormat
from fcagraph.cli.output import Format, print_rows, print_table
from fcagraph.cli.reading import Reading
from fcagraph.cli.source import NameOrFile
from fcagraph.cli.terminal import visible
from fcagraph.store import opening

if TYPE_CHECKING:
    from fcagraph.explanation.step import Step

_MATRIX_WIDTH = 100


def explain(
    source: NameOrFile,
    reading: Reading,
    options: Mining,
    reduct: Annotated[bool, Option("--reduct", help="Show how the reducts are found.")] = False,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Show the steps of a paper's --method, or of finding a --reduct, on a small table."""
    from fcagraph.explanation import steps_of

    method = options.pop("method", None)
    with opening.open(source, db, **reading, **options) as graph:
        problem = graph.problem()
    steps = list(steps_of(problem, method, reduct))
    if format == Format.JSON:
        print_rows([step._asdict() for step in steps], format)
    elif format == Format.CSV:
        print_rows(list(_cells(steps)), format, ["step", "row", "column", "value"])
    else:
        # The papers write {1, 2, 4} as 124, which is clear when every name is one character.
        short = all(len(name) == 1 and name.isalnum() for name in (*problem.table.objects, *problem.table.attributes))
        for number, step in enumerate(steps):
            if number:
                print()
            print(visible(step.title))
            _print_step(step, short)


def _cells(steps: Sequence["Step"]) -> Iterator[dict[str, Any]]:
    """The steps differ in their columns, so CSV has a line for each cell."""
    for step in steps:
        for number, row in enumerate(step.rows, 1):
            for column, value in zip(step.columns, row, strict=True):
                yield {"step": step.title, "row": number, "column": column, "value": _text(value, False)}


def _print_step(step: "Step", short: bool) -> None:
    """A matrix, which has no heading over its first column, is printed in blocks of columns that fit the screen."""
    if not step.rows:
        return
    lines = [step.columns, *([_text(value, short) for value in row] for row in step.rows)]
    widths = [max(len(str(line[i])) for line in lines) + 2 for i in range(len(step.columns))]
    blocks = [[0]]
    for i in range(1, len(widths)):
        if not step.columns[0] and len(blocks[-1]) > 1 and sum(widths[j] for j in [*blocks[-1], i]) > _MATRIX_WIDTH:
            blocks.append([0])
        blocks[-1].append(i)
    for block in blocks:
        head, *rows = ([line[i] for i in block] for line in lines)
        print_table(head, [row for row in rows if len(row) == 1 or any(cell != "" for cell in row[1:])])


def _text(value: Any, short: bool) -> Any:
    """A cell in the papers' notation. Whole numbers stay numbers, so that they line up."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_text(degree, short)}" for name, degree in value.items()) or "∅"
    if isinstance(value, list):
        return ", ".join(str(_text(member, short)) for member in value)
    if not isinstance(value, tuple):
        return "" if value is None else value
    if value and isinstance(value[0], tuple):
        return f"({_text(value[0], short)}, {_text(value[1], short)})"
    return "∅" if not value else "".join(value) if short else f"{{{', '.join(value)}}}"

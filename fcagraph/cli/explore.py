"""Commands for implications that are not read off a table: asking a person for them, and asking what follows."""

from typing import Annotated
from urllib.parse import quote

from typer import Argument, Option

import fcagraph
from fcagraph.cli.options import Db, OutputFormat
from fcagraph.cli.output import Format, print_rows
from fcagraph.cli.reading import Reading
from fcagraph.cli.terminal import say, visible
from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import option
from fcagraph.core.notes import warn
from fcagraph.core.text import listed
from fcagraph.store import opening

ANSWERS = ".answers.jsonl"

Background = Annotated[
    str | None,
    Option(metavar="FILE", help="Implications that are already known, one to a line, such as: a, b -> c"),
]


def explore(
    source: Annotated[str, Argument(metavar="NAME|FILE", help="The examples. A table may be a header and no more.")],
    reading: Reading,
    background: Background = None,
    answers: Annotated[
        str | None, Option(metavar="FILE", help=f"Where your answers are saved. By default, in NAME|FILE{ANSWERS}.")
    ] = None,
    output: Annotated[
        list[str] | None,
        Option("--output", "-o", metavar="OUT", help="Write the implications (.txt) or the grown table. Repeatable."),
    ] = None,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Attribute exploration: answer questions until the examples and the accepted implications say it all."""
    from fcagraph.cli.interview import interview
    from fcagraph.export.parts import CONTEXT, IMPLICATIONS
    from fcagraph.export.writing import check_file

    if source == "-":
        raise OptionError("The answers come from standard input, so the table cannot. Give a file.")
    with opening.open(source, db, **reading) as graph:
        examples = graph.context()
    answers = answers or (graph.path or quote(graph.name, safe=" ")) + ANSWERS
    inputs = [path for path in (graph.path, answers, background) if path]
    for path in output or ():
        check_file(path, [IMPLICATIONS, CONTEXT], inputs)
    if graph.path and not examples.objects and reading.get("objects") is None:
        warn(
            f"The attributes are {listed(examples.attributes)}. A header's first cell stands over the objects' names; "
            f"if it is an attribute too, add {option('objects', 'none')}."
        )
    exploration = fcagraph.Exploration(examples, background=background or (), answers=answers)
    try:
        interview(exploration)
    finally:
        if exploration.answers:
            say(f"Your answers are saved in {answers}. The same command takes them up again.")
    for path in output or ():
        _write(exploration, path, inputs, background)
    if format != Format.TABLE:
        print_rows(exploration.implications.to_rows(), format, exploration.implications.columns)
    elif exploration.implications:
        print("\n".join(map(visible, str(exploration.implications).split("\n"))))


def _write(exploration: "fcagraph.Exploration", path: str, inputs: list[str], background: str | None) -> None:
    complete = exploration.question is None
    if not complete and not exploration.answers:
        say(f"Nothing was answered, so {path} is not written.")
        return
    if path.lower().endswith(".txt"):
        comments = [] if complete else ["The exploration is not complete."]
        if background:
            comments.append(f"These add to the background in {background}.")
        exploration.implications.write(path, inputs, comments)
    else:
        fcagraph.write(exploration.context, path, inputs=inputs)
    say(f"Wrote {path}.")


def implies(
    file: Annotated[str, Argument(metavar="FILE", help="Implications, one to a line, such as: a, b -> c")],
    implication: Annotated[str, Argument(metavar="IMPLICATION", help="In quotes: 'a, b -> c'.")],
    background: Background = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Whether an implication follows from a file of them. It needs no table."""
    files = [file, background] if background else [file]
    known = fcagraph.ImplicationSet(line for path in files for line in fcagraph.ImplicationSet.from_file(path))
    missing = known.missing(implication)
    if format == Format.TABLE:
        print(visible(f"No. The premise does not give {', '.join(missing)}.") if missing else "Yes, it follows.")
    else:
        print_rows([{"follows": not missing, "missing": missing}], format)

"""`diff`: what differs between two graphs, stored or in files."""

from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Unpack

from fcagraph.core.errors import OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import keywords_of, option
from fcagraph.model.options import Kind, Options
from fcagraph.model.reading import Reading
from fcagraph.store import opening
from fcagraph.store.keywords import FileKeywords, parted
from fcagraph.store.questions import Questions
from fcagraph.store.result import Result

if TYPE_CHECKING:
    from fcagraph.graph.mined import Graph
    from fcagraph.model.context import Context


@keywords_of(Reading, Options)
def diff(
    old: "Questions | Context | StrPath",
    new: "Questions | Context | StrPath",
    db: StrPath | None = None,
    **options: Unpack[FileKeywords],
) -> Result:
    """A row for each object, attribute and concept that is added, removed or changed, by names and intents.

    Each side is a stored name, a file, a context or an opened graph. Beside a stored graph, a table is read and mined
    as that was, unless the options say otherwise. A changed object has another row, and a concept another support.
    """
    from fcagraph.graph.matching import DIFF_COLUMNS, concept_changes, name_changes
    from fcagraph.model.context import Context

    with ExitStack() as stack:
        sides = [
            side if isinstance(side, Questions | Context) else stack.enter_context(opening.open(side, db))
            for side in (old, new)
        ]
        stored = {i: side.graph() for i, side in enumerate(sides) if isinstance(side, Questions) and side.path is None}
        if options and all(i in stored or isinstance(side, Questions) for i, side in enumerate((old, new))):
            raise OptionError(
                f"Both graphs have their options already. Leave out {option(*next(iter(options.items())))}."
            )
        model = next(iter(stored.values()), None)
        before, after = (
            stored.get(i) or (given.graph() if isinstance(given, Questions) else _mined(sides[i], model, options))
            for i, given in enumerate((old, new))
        )
    rows = name_changes(before.table, after.table)
    if before.lattice is not None and after.lattice is not None:
        rows = chain(rows, concept_changes(before.lattice, after.lattice))
    negated = Kind.OBJECT_THREE_WAY in (before.problem.kind, after.problem.kind)
    columns = [column for column in DIFF_COLUMNS if negated or column != "negative_intent"]
    return Result(columns, ([row.get(column) for column in columns] for row in rows))


def _mined(table: "Questions | Context", model: "Graph | None", options: FileKeywords) -> "Graph":
    from fcagraph.graph.restored import under
    from fcagraph.store import origins

    reading, mining = parted(options)
    given = replace(Options() if model is None else model.given, **mining)
    if not isinstance(table, Questions):
        fetched = origins.Fetched(table)
    elif model is None:
        fetched = origins.from_file(table.path or "", reading, given.decisions)
    else:
        fetched = origins.from_file_as(model.table, table.path or "", reading)
    return (fetched.graph(given) if model is None else under(fetched.context, given)).with_lattice()

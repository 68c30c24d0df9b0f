"""Commands for what follows from what, and for which concepts matter."""

from collections.abc import Sequence
from typing import Annotated, Any

from typer import Argument, Option

from fcagraph.analysis.statements import MIN_CONFIDENCE, Ranking
from fcagraph.cli.asking import names_a_file, stored
from fcagraph.cli.options import Db, Name, OutputFormat
from fcagraph.cli.output import TABLE_ROWS, Format, Row, print_rows
from fcagraph.cli.reading import Reading, any_given
from fcagraph.core.errors import OptionError
from fcagraph.core.notes import note
from fcagraph.model.options import Kind
from fcagraph.store import insights

_NEGATED = "for the object three-way kind"


def _names(option: str, help: str) -> Any:
    return Option(option, metavar="A", help=help)


def implications(
    source: Annotated[str, Argument(metavar="NAME|FILE", help="A stored graph, or a table.")],
    reading: Reading,
    had: Annotated[list[str] | None, _names("--if", "Show all that follows from this attribute. Repeatable.")] = None,
    lacked: Annotated[list[str] | None, _names("--if-not", f"The same for a negation, {_NEGATED}.")] = None,
    then: Annotated[list[str] | None, _names("--then", "Show the premises that lead to this attribute.")] = None,
    then_not: Annotated[list[str] | None, _names("--then-not", f"The same for a negation, {_NEGATED}.")] = None,
    min_support: Annotated[
        str | None, Option(metavar="N|N%", help="The fewest objects with the premise. By default, as loaded.")
    ] = None,
    max_implications: Annotated[int | None, Option(metavar="N", help="Refuse a larger basis.")] = None,
    max_concepts: Annotated[int | None, Option(metavar="N", help="Refuse a search through more concepts.")] = None,
    kind: Annotated[str | None, Option(metavar="K", help="For a file: classic or object-three-way.")] = None,
    ignore: Annotated[
        str | None, Option(metavar="FORMULA", help="For a file: blank these attributes in the rows that satisfy this.")
    ] = None,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """The canonical basis of implications, what follows from some attributes, or what leads to one."""
    given = (had or [], lacked or []) if had or lacked else None
    goals = [(name, False) for name in then or []] + [(name, True) for name in then_not or []]
    if len(goals) + bool(given) > 1:
        raise OptionError("Ask one thing: what follows from some attributes (--if), or what leads to one (one --then).")
    options = _given(min_support=min_support, max_implications=max_implications, max_concepts=max_concepts)
    if given and options:
        raise OptionError(
            f"--if needs no basis, so --{next(iter(options)).replace('_', '-')} has no effect. Leave it out."
        )
    if names_a_file(source, db):
        rows = _of_file(source, reading, given, goals, options | _given(kind=kind, ignore=ignore))
    elif kind or ignore or any_given(reading):
        raise OptionError(
            f'"{source}" is no file, and a stored graph keeps the options that it was loaded with. Leave them out.'
        )
    else:
        with stored(db, source) as graph:
            if given:
                rows = insights.follows_from(graph, *given)
            else:
                rows = (
                    insights.leads_to(graph, *goals[0], **options) if goals else insights.implications(graph, **options)
                )
    if given and rows and rows[0]["support"] == 0:
        note("No object fits these attributes, so everything follows from them.")
    print_rows(rows, format, ["attribute", "negated", "support"] if given else None)


def _of_file(
    file: str,
    reading: dict[str, Any],
    given: tuple[list[str], list[str]] | None,
    goals: list[tuple[str, bool]],
    options: dict[str, Any],
) -> Sequence[Row]:
    from fcagraph.analysis.implications import follows_from, implications
    from fcagraph.formats import read_context
    from fcagraph.model.options import Options, support_count

    Options(**options)  # A wrong value is reported before the file is read.
    context = read_context(file, **reading)
    if given:
        return follows_from(context, *given, **options)
    if not goals:
        return insights.basis_rows(implications(context, **options), options.get("kind", Kind.CLASSIC))
    least = max(1, support_count(options.get("min_support", 1), len(context.objects)))
    basis = implications(context, **options | {"min_support": least})
    return insights.basis_rows(basis.leading_to(*goals[0]), basis.kind, ["premise"])


def rules(
    name: Name,
    min_confidence: Annotated[
        float, Option(metavar="C", help="The least share of the premise's objects that have the conclusion.")
    ] = MIN_CONFIDENCE,
    min_support: Annotated[str, Option(metavar="N|N%", help="The fewest objects with premise and conclusion.")] = "1",
    then: Annotated[
        list[str] | None, _names("--then", "Keep the rules that conclude this attribute. Repeatable.")
    ] = None,
    then_not: Annotated[list[str] | None, _names("--then-not", f"The same for a negation, {_NEGATED}.")] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Only the first N rules.")] = None,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Association rules from the covers, with support, confidence and lift."""
    screenful = format == Format.TABLE and (limit is None or limit > TABLE_ROWS)
    with stored(db, name) as graph:
        found = insights.rules(
            graph, min_confidence, min_support, then or (), then_not or (), TABLE_ROWS + 1 if screenful else limit
        )
    print_rows(_rounded(found[:TABLE_ROWS]) if format == Format.TABLE else found, format, found.columns)
    if screenful and len(found) > TABLE_ROWS:
        print(f"The first {TABLE_ROWS} rows. For more, add --format csv or --format json.")


def top(
    name: Name,
    by: Annotated[
        Ranking, Option(help="Stability goes by delta, the least drop in support to a child.")
    ] = Ranking.STABILITY,
    limit: Annotated[int, Option(metavar="N", help="How many concepts.")] = 10,
    exact: Annotated[
        bool, Option("--exact", help="Compute exact stability, and rank by that. Reads the whole lattice.")
    ] = False,
    db: Db = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """The concepts worth reading: the most stable, or the largest."""
    with stored(db, name) as graph:
        found = insights.top(graph, by, limit, exact)
    if format == Format.TABLE and found:
        hidden = ["depth", *(["stability_min", "stability_max"] if exact or found[0]["stability_min"] is None else [])]
        print_rows(_rounded(found), format, [column for column in found[0] if column not in hidden])
    else:
        print_rows(found, format)


def _given(**options: Any) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


def _rounded(rows: Sequence[Row]) -> list[Row]:
    return [{key: round(value, 4) if isinstance(value, float) else value for key, value in row.items()} for row in rows]

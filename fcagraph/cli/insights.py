"""Commands for what follows from what, and for which concepts matter."""

from typing import Annotated, Any

from typer import Option

from fcagraph.analysis.ranking import Ranking
from fcagraph.analysis.rules.options import BASIS_CONFIDENCE, DEFAULT_SUPPORT, MAX_LENGTH, MIN_CONFIDENCE, RuleMeasure
from fcagraph.analysis.statements import in_words
from fcagraph.cli.explore import Background
from fcagraph.cli.options import OutputFormat, given
from fcagraph.cli.output import TABLE_ROWS, Format, Row, print_rows
from fcagraph.cli.rounding import rounded
from fcagraph.cli.source import LatticeSource, Source
from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import option
from fcagraph.store.result import Result

_NEGATED = "The same for a negation, for the object three-way kind."
_WORDED = ["premise", "conclusion", "support", "confidence", "lift"]


def _names(option: str, help: str) -> Any:
    return Option(option, metavar="A", help=help)


IfNot = Annotated[list[str] | None, _names("--if-not", _NEGATED)]
ThenNot = Annotated[list[str] | None, _names("--then-not", _NEGATED)]


def implications(
    source: Source,
    had: Annotated[list[str] | None, _names("--if", "Show all that follows from this attribute. Repeatable.")] = None,
    lacked: IfNot = None,
    then: Annotated[list[str] | None, _names("--then", "Show the minimal premises of this attribute.")] = None,
    then_not: ThenNot = None,
    min_support: Annotated[
        str | None, Option(metavar="N|N%", help="The fewest objects with the premise. By default, as loaded.")
    ] = None,
    background: Background = None,
    max_implications: Annotated[int | None, Option(metavar="N", help="Refuse a larger basis.")] = None,
    max_concepts: Annotated[int | None, Option(metavar="N", help="Refuse a search through more concepts.")] = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="OUT", help="Write the basis as text, an implication to a line.")
    ] = None,
    format: OutputFormat = Format.TABLE,
) -> None:
    """The canonical basis of implications, what follows from some attributes, or what leads to one."""
    goals = [(name, False) for name in then or []] + [(name, True) for name in then_not or []]
    limits = given(min_support=min_support, max_implications=max_implications)
    for_basis = given(background=background, max_concepts=max_concepts)
    with source as graph:
        if len(goals) + bool(had or lacked) > 1:
            raise OptionError("Ask one thing: what follows from some attributes (--if), or what leads to one (--then).")
        if had or lacked:
            _refuse("--if", limits | for_basis | given(output=output))
            print_rows(graph.follows_from(had or (), lacked or ()), format)
        elif goals:
            # No concept is visited, so any --max-concepts is kept to.
            _refuse("--then", given(background=background, output=output))
            print_rows(graph.premises(*goals[0], **limits), format)
        elif output is not None:
            graph.write_implications(output, **limits, **for_basis)
        else:
            print_rows(graph.implications(**limits, **for_basis), format)


def _refuse(question: str, options: dict[str, Any]) -> None:
    if options:
        raise OptionError(f"{question} needs no basis, so {option(next(iter(options)))} has no effect. Leave it out.")


def rules(
    source: Source,
    had: Annotated[list[str] | None, _names("--if", "Keep the rules with this in their premise. Repeatable.")] = None,
    lacked: IfNot = None,
    then: Annotated[
        list[str] | None, _names("--then", "Keep the rules that conclude this attribute or class. Repeatable.")
    ] = None,
    then_not: ThenNot = None,
    min_support: Annotated[
        str | None,
        Option(metavar="N|N%", help=f"The fewest objects with premise and conclusion. By default, {DEFAULT_SUPPORT}."),
    ] = None,
    min_confidence: Annotated[
        str | None,
        Option(
            metavar="SHARE",
            help=f"The least share of the premise's objects that have the conclusion. By default, {MIN_CONFIDENCE}.",
        ),
    ] = None,
    min_lift: Annotated[
        float | None, Option(metavar="X", help="The premise makes the conclusion at least this many times as likely.")
    ] = None,
    min_improvement: Annotated[
        str | None, Option(metavar="SHARE", help="The confidence is at least this much above any shorter premise's.")
    ] = None,
    max_length: Annotated[
        int | None, Option(metavar="N", help=f"The most attributes in a premise. By default, {MAX_LENGTH}.")
    ] = None,
    by: Annotated[
        RuleMeasure | None, Option(metavar="MEASURE", help="lift (the default), confidence or support.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Only the first N rules.")] = None,
    balanced: Annotated[bool, Option("--balanced", help="The classes share the --limit evenly.")] = False,
    basis: Annotated[
        bool,
        Option(
            "--basis",
            help=f"The Luxenburger basis: a rule for each cover, by default from support 1 and confidence "
            f"{BASIS_CONFIDENCE}.",
        ),
    ] = False,
    format: OutputFormat = Format.TABLE,
) -> None:
    """Short association rules, each more confident than any part of it, with support, confidence and lift."""
    screenful = format == Format.TABLE and (limit is None or limit > TABLE_ROWS)
    options = given(given=had, given_not=lacked, by=by, balanced=balanced or screenful)
    options |= given(min_lift=min_lift, min_improvement=min_improvement, max_length=max_length)
    most = TABLE_ROWS + 1 if screenful else limit
    with source as graph:
        found = graph.rules(min_confidence, min_support, then or (), then_not or (), most, basis=basis, **options)
    if not basis and format != Format.JSON:
        found = Result(_WORDED, map(_worded, found))
    print_rows(list(map(rounded, found[:TABLE_ROWS])) if format == Format.TABLE else found, format, found.columns)
    if screenful and len(found) > TABLE_ROWS:
        print(f"The first {TABLE_ROWS} rows. For more, add --format csv or --format json.")


def _worded(rule: Row) -> list[Any]:
    figures = rounded(rule, 3)
    sides = [in_words(rule[side], rule.get(f"negative_{side}", ())) for side in _WORDED[:2]]
    return sides + [figures[measure] for measure in _WORDED[2:]]


def top(
    source: LatticeSource,
    by: Annotated[
        Ranking, Option(help="Stability goes by delta, the least drop in support to a child.")
    ] = Ranking.STABILITY,
    limit: Annotated[int, Option(metavar="N", help="How many concepts.")] = 10,
    min_size: Annotated[int, Option(metavar="N", help="The fewest attributes in an intent.")] = 1,
    exact: Annotated[
        bool, Option("--exact", help="Compute exact stability, and rank by that. Reads the whole lattice.")
    ] = False,
    format: OutputFormat = Format.TABLE,
) -> None:
    """The concepts worth reading: the most stable, or the largest."""
    with source as graph:
        found = graph.top(by, limit, exact, min_size=min_size)
    if format == Format.TABLE and found:
        hidden = ["depth", *(["stability_min", "stability_max"] if exact or found[0]["stability_min"] is None else [])]
        print_rows(list(map(rounded, found)), format, [column for column in found[0] if column not in hidden])
    else:
        print_rows(found, format)

"""`rules`: what mostly follows from what, from a table or from the covers of a lattice.

Commands read `options` as they start, so the modules that need NumPy are imported by the call.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack, overload

from fcagraph.analysis.rules.options import BASIS_CONFIDENCE, RuleKeywords, RuleOptions, refuse_for_basis
from fcagraph.core.keywords import keywords_of
from fcagraph.model.options import Options, TableKeywords

if TYPE_CHECKING:
    from fcagraph.analysis.rules.luxenburger import CoverRules
    from fcagraph.analysis.rules.productive import Rules
    from fcagraph.model.context import Context
    from fcagraph.model.lattice import Lattice


class TableRuleKeywords(RuleKeywords, TableKeywords, total=False):
    """All that only the rules of a table take."""


@overload
def rules(
    source: "Context",
    min_confidence: float | str | None = None,
    min_support: int | float | str | None = None,
    then: Iterable[str] = (),
    then_not: Iterable[str] = (),
    limit: int | None = None,
    **options: Unpack[TableRuleKeywords],
) -> "Rules": ...
@overload
def rules(
    source: "Lattice",
    min_confidence: float | str | None = None,
    min_support: int | float | str | None = None,
    then: Iterable[str] = (),
    then_not: Iterable[str] = (),
    limit: int | None = None,
) -> "CoverRules": ...
@keywords_of(RuleOptions, Options)
def rules(
    source: "Context | Lattice",
    min_confidence: float | str | None = None,
    min_support: int | float | str | None = None,
    then: Iterable[str] = (),
    then_not: Iterable[str] = (),
    limit: int | None = None,
    **options: Unpack[TableRuleKeywords],
) -> "Rules | CoverRules":
    """The productive rules of a context, best lift first; or the Luxenburger basis of a lattice, by falling support.

    A rule is productive when its confidence is above that of each shorter premise. `RuleOptions` explains the keywords.
    For a lattice the least confidence is 0.9 and the least support 1, unless others are given. A context's
    `decisions` are by default those that it was read with.

    >>> from fcagraph import Context
    >>> shop = Context.from_dict({1: ["gin", "tonic"], 2: ["gin", "tonic", "ice"], 3: ["tonic"], 4: ["ice"]})
    >>> [(str(rule), rule.confidence) for rule in rules(shop, min_confidence=0.9)]
    [('gin → tonic', 1.0)]
    """
    from fcagraph.analysis.rules.luxenburger import cover_rules
    from fcagraph.analysis.rules.productive import productive_rules
    from fcagraph.analysis.source_columns import chosen_decisions
    from fcagraph.model.lattice import Lattice
    from fcagraph.model.problem import Problem

    if isinstance(source, Lattice):
        refuse_for_basis(options)
        confidence = BASIS_CONFIDENCE if min_confidence is None else min_confidence
        return cover_rules(source, confidence, min_support or 1, then, then_not, limit)
    kind, ignore = options.pop("kind", None), options.pop("ignore", None)
    decisions = chosen_decisions(source, options.pop("decisions", None))
    asked = RuleOptions(min_confidence, min_support, then, then_not, limit, **options)  # type: ignore[misc]
    return productive_rules(Problem.of(source, Options(kind, ignore=ignore, decisions=decisions)), asked)

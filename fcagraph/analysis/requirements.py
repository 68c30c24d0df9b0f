"""What an analysis asks of the kind and the options, whether it is computed or queried. It imports nothing heavy."""

from collections.abc import Sequence

from fcagraph.core.errors import OptionError
from fcagraph.core.keywords import option
from fcagraph.core.text import quoted
from fcagraph.model.options import Kind


def has_plain_extents(kind: str) -> bool:
    """Whether an extent is a set of objects and no more, so that counting them says all there is to say."""
    return kind in (Kind.CLASSIC, Kind.OBJECT_THREE_WAY)


def require_plain_extents(kind: str, what: str) -> None:
    if not has_plain_extents(kind):
        if kind == Kind.FUZZY:
            cure = f"Use {option('kind', Kind.CLASSIC.value)}, with {option('scale')} for degrees"
        else:
            cure = f"Use {option('kind', Kind.OBJECT_THREE_WAY.value)}"
        raise OptionError(f"The {kind} kind has no agreed notion of {what}. {cure}.")


def require_negations(kind: str, negated: bool) -> None:
    if negated and kind != Kind.OBJECT_THREE_WAY:
        needed = option("kind", Kind.OBJECT_THREE_WAY.value)
        raise OptionError(f"Negated attributes need {needed}, and the kind here is {kind}.")


def refuse_decisions(concluded: Sequence[str], decisions: Sequence[str]) -> None:
    """The basis of the rules comes from the lattice, and that is of the conditions only."""
    for name in concluded:
        if name in decisions:
            raise OptionError(
                f"No rule of the basis concludes {quoted(name)}: a decision is in no concept. "
                f"Ask for the rules of the table instead, or mine without {option('decisions')}."
            )


def require_lattice_covers(aoc: bool, what: str) -> None:
    if aoc:
        raise OptionError(f"{what} needs the covers that {option('aoc', True)} leaves out. Mine without it.")

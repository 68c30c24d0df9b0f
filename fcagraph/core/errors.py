"""The errors that fcagraph raises. Each message gives the cause, the place and the cure."""

from collections.abc import Iterable


class FcaError(Exception):
    """The root of every error that fcagraph raises on purpose. `code` names its sort, for scripts."""

    code = "error"


class InputError(FcaError):
    """A file or table cannot be read or written."""

    code = "input"


class OptionError(FcaError):
    """A call is wrong: a bad value, or options that do not go together."""

    code = "option"


class NotFoundError(FcaError):
    """No such graph, attribute, object, concept or query."""

    code = "not_found"


class LimitError(FcaError):
    """The work would pass a stated limit, or the memory that is free."""

    code = "limit"


class StoreError(FcaError):
    """A store cannot be reached, read or written."""

    code = "store"


class ExistsError(StoreError):
    """A name is taken, and replacing it was not asked for."""

    code = "exists"


class DamagedError(StoreError):
    """A stored graph is not as it was written."""

    code = "damaged"


class LossError(StoreError):
    """A write would destroy something that only `force` may."""

    code = "needs_force"


def unknown(what: str, name: str, known: Iterable[str], place: str = "", cure: str = "") -> NotFoundError:
    """The error for a mistyped name, with the nearest known one, or else the first few."""
    from difflib import get_close_matches
    from unicodedata import normalize

    names = list(known)
    folded = {other.casefold(): other for other in names}
    if twin := next((other for other in names if normalize("NFC", other) == normalize("NFC", name)), None):
        cure = f"One looks the same, but its accents are encoded otherwise: {twin!a}. Copy it from the table."
    elif nearest := get_close_matches(name.casefold(), folded, n=1):
        cure = f'Did you mean "{folded[nearest[0]]}"?'
    elif not cure:
        listed = ", ".join(f'"{other}"' for other in names[:6]) + (", …" if len(names) > 6 else "")
        cure = f"Choose from {listed}." if names else "There are none."
    return NotFoundError(f'There is no {what} "{name}"{f" in {place}" if place else ""}. {cure}')

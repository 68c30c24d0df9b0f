"""Users' names and counts within our own sentences."""

import json
from collections.abc import Iterable
from itertools import islice


def quoted(text: str) -> str:
    """A user's text for a one-line message."""
    line = " ".join(text[:61].splitlines())
    return f'"{line[:59]}…"' if len(text) > 60 else f'"{line}"'


def listed(names: Iterable[str], most: int = 5) -> str:
    first = list(islice(names, most + 1))
    return ", ".join(map(quoted, first[:most])) + (", …" if len(first) > most else "")


def counted(count: int, what: str) -> str:
    return f"{count:,} {what}{'' if count == 1 else 's'}"


def in_list(name: str) -> str:
    """A name as it stands among others between commas: in JSON's quotes, if it holds a comma itself."""
    return json.dumps(name, ensure_ascii=False) if "," in name else name

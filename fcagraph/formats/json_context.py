"""The JSON contexts of conexp-clj and FCApy."""

import json
import re
from collections.abc import Iterable
from typing import Any

from fcagraph.core.errors import InputError
from fcagraph.core.sets import Sets
from fcagraph.core.text import quoted
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.names import kept_apart
from fcagraph.model.context import Context

OPENING = re.compile(rb'\s*(?:\[\s*)?\{\s*"')


def read(file: InputFile) -> Context:
    try:
        document = json.loads(file.utf8)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.location} is not well-formed JSON ({error}). Save the table as CSV.") from None
    match document["context"] if isinstance(document, dict) and "context" in document else document:
        case {"objects": list(objects), "attributes": list(attributes), "incidence": list(pairs)}:
            return _from_pairs(file.location, objects, attributes, pairs)
        case {"attributes": list(attributes), "adjacency-list": list(rows)} if _all_have(rows, "attributes", "object"):
            pairs = [[row["object"], attribute] for row in rows for attribute in row["attributes"]]
            return _from_pairs(file.location, [row["object"] for row in rows], attributes, pairs)
        case [{"ObjNames": list(objects), "Params": {"AttrNames": list(attributes)}}, {"Data": list(rows)}] if (
            _all_have(rows, "Inds")
        ):
            pairs = [[number, attribute] for number, row in enumerate(rows) for attribute in row["Inds"]]
            if len(rows) == len(objects):
                numbered = _from_pairs(file.location, range(len(objects)), range(len(attributes)), pairs)
                return Context(_names(objects, "object"), _names(attributes, "attribute"), numbered.rows)
    raise InputError(f"{file.location} holds no context as conexp-clj or FCApy writes it. Save the table as CSV.")


def _all_have(rows: list[Any], listing: str, *others: str) -> bool:
    return all(isinstance(row, dict) and isinstance(row.get(listing), list) and row.keys() >= {*others} for row in rows)


def _from_pairs(location: str, objects: Iterable[Any], attributes: Iterable[Any], pairs: Iterable[Any]) -> Context:
    """A name may be any JSON value, and 1 is another name than "1"."""
    objects, attributes = list(objects), list(attributes)
    owners, members = ({repr(name): at for at, name in enumerate(names)} for names in (objects, attributes))
    if len(owners) < len(objects) or len(members) < len(attributes):
        raise InputError(f"{location} declares a name twice, so its crosses could belong to either. Rename one.")
    rows: list[set[int]] = [set() for _ in objects]
    for pair in pairs:
        if not isinstance(pair, list) or len(pair) != 2 or repr(pair[0]) not in owners or repr(pair[1]) not in members:
            raise InputError(
                f"{location}: {quoted(_text(pair))} is no pair of a declared object and attribute. Correct it."
            )
        rows[owners[repr(pair[0])]].add(members[repr(pair[1])])
    return Context(_names(objects, "object"), _names(attributes, "attribute"), Sets.of(rows))


def _names(values: Iterable[Any], what: str) -> tuple[str, ...]:
    return kept_apart([_text(value).encode(errors="replace").decode().strip() for value in values], what)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

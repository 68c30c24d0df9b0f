"""The JSON contexts of fcagraph, conexp-clj and FCApy."""

import json
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from fcagraph.core.errors import InputError
from fcagraph.core.keywords import option
from fcagraph.core.sets import Sets
from fcagraph.core.text import quoted
from fcagraph.formats.input_file import InputFile
from fcagraph.formats.names import kept_apart
from fcagraph.model.context import Context
from fcagraph.model.incidence import checked_degree

OPENING = re.compile(rb'\s*(?:\[\s*)?\{\s*"')


def read(file: InputFile) -> Context:
    try:
        document = json.loads(file.utf8)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.location} is not well-formed JSON ({error}). Save the table as CSV.") from None
    match document["context"] if isinstance(document, dict) and "context" in document else document:
        case {"objects": list(objects), "attributes": list(attributes), "rows": list(rows)}:
            return _from_rows(file.location, objects, attributes, rows)
        case {"objects": list(), "attributes": list(), "scales": list()}:
            raise InputError(
                f"{file.location} holds results, not their table. Write that with {option('what', 'context')}."
            )
        case [dict(first), *_] as rows if (heading := next(iter(first), "")).rstrip("_") == "object" and all(
            isinstance(row, dict) and row.keys() == first.keys() for row in rows
        ):
            objects = [row.pop(heading) for row in rows]
            return _from_rows(file.location, objects, list(first), rows)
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
    raise InputError(
        f"{file.location} holds no context as fcagraph, conexp-clj or FCApy writes it. Save the table as CSV."
    )


def _all_have(rows: list[Any], listing: str, *others: str) -> bool:
    return all(isinstance(row, dict) and isinstance(row.get(listing), list) and row.keys() >= {*others} for row in rows)


def _from_rows(location: str, objects: list[Any], attributes: list[Any], rows: list[Any]) -> Context:
    """Our own: for each object a list of its attributes, or a map from them to degrees. Names are taken as they are."""
    if len(rows) != len(objects) or not all(isinstance(row, list | dict) for row in rows):
        raise InputError(f'{location}: "rows" does not have a list or a map for each object. Correct it.')
    numbers, had = _numbered(location, [_text(name) for name in attributes]), []
    for name, row in zip(objects, rows, strict=True):
        place = f"{location}, row {quoted(_text(name))}"
        if isinstance(row, list):
            degrees = dict.fromkeys(map(_text, row), 1.0)
        else:
            degrees = {key: checked_degree(value, f"{place}, column {quoted(key)}") for key, value in row.items()}
        if undeclared := degrees.keys() - numbers.keys():
            raise InputError(f'{place}: {quoted(min(undeclared))} is not among the "attributes". Correct it.')
        had.append(sorted((numbers[key], degree) for key, degree in degrees.items() if degree))
    return Context(
        _names(objects, "object", trim=False),
        _names(attributes, "attribute", trim=False),
        Sets.of([number for number, _ in row] for row in had),
        np.array([degree for row in had for _, degree in row], np.float64),
    )


def _from_pairs(location: str, objects: Iterable[Any], attributes: Iterable[Any], pairs: Iterable[Any]) -> Context:
    """A name may be any JSON value, and 1 is another name than "1"."""
    objects, attributes = list(objects), list(attributes)
    owners, members = (_numbered(location, [repr(name) for name in names]) for names in (objects, attributes))
    rows: list[set[int]] = [set() for _ in objects]
    for pair in pairs:
        if not isinstance(pair, list) or len(pair) != 2 or repr(pair[0]) not in owners or repr(pair[1]) not in members:
            raise InputError(
                f"{location}: {quoted(_text(pair))} is no pair of a declared object and attribute. Correct it."
            )
        rows[owners[repr(pair[0])]].add(members[repr(pair[1])])
    return Context(_names(objects, "object"), _names(attributes, "attribute"), Sets.of(rows))


def _numbered(location: str, names: list[str]) -> dict[str, int]:
    if len(numbers := {name: at for at, name in enumerate(names)}) < len(names):
        raise InputError(f"{location} declares a name twice, so its crosses could belong to either. Rename one.")
    return numbers


def _names(values: Iterable[Any], what: str, trim: bool = True) -> tuple[str, ...]:
    texts = [_text(value).encode(errors="replace").decode() for value in values]
    return kept_apart([text.strip() for text in texts] if trim else texts, what)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

"""The stored queries: the files of `cypher/`, and the parameters that their opening comments declare.

// The purpose.
// Needs: lattice, implications, topology, reducts or factors
// $name (type): what it means
// $other (type, default JSON): what it means
"""

import json
import math
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from fcagraph.core.errors import OptionError, unknown
from fcagraph.core.keywords import as_list, worded

_DECLARATION = re.compile(r"^// \$(\w+) \((\w+)(?:, default (.+?))?\): (.*)$", re.MULTILINE)
_NEEDS = re.compile(r"^// Needs: (.*)$", re.MULTILINE)
_FOLDER = files("fcagraph.cypher")

# A parameter of the type `attribute`, `attributes`, `object` or `concept` must name something in the graph.
_TEXTS, _INTEGERS = ("text", "attribute", "object"), ("integer", "concept")
LISTS = ("attributes",)


class Parameter(NamedTuple):
    name: str
    type: str
    default: str
    """As JSON; empty if there is none."""
    meaning: str

    def value(self, given: Any) -> Any:
        """The value to bind. Text, as a command line gives it, is read by the declared type."""
        try:
            if given is None and self.default == "null":
                return None
            if self.type in _TEXTS:
                return str(given)
            if self.type in LISTS:
                return list(dict.fromkeys(as_list(given)))
            if self.type == "boolean":
                return {"true": True, "false": False}[str(given).lower()]
            number = int(str(given)) if self.type in _INTEGERS else float(given)
            if 0 <= number < 2**62 and math.isfinite(number):
                return number
        except (KeyError, TypeError, ValueError):
            pass
        wanted = {"boolean": "true or false", "number": "a number of 0 or more", "attributes": "a list of names"}
        cure = wanted.get(self.type, "a whole number of 0 or more")
        raise OptionError(f'The parameter {self.name} cannot be "{given}". Give {cure}.')


class Query(NamedTuple):
    name: str
    text: str

    @property
    def purpose(self) -> str:
        return self.text.partition("\n")[0].removeprefix("// ")

    @property
    def needs(self) -> list[str]:
        """The parts of a graph that it reads, beside the table."""
        return [part for line in _NEEDS.findall(self.text) for part in line.split(", ")]

    @property
    def parameters(self) -> list[Parameter]:
        """All but `$context`, which is always the stored name."""
        return [Parameter(*fields) for fields in _DECLARATION.findall(self.text) if fields[0] != "context"]

    def bind(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A value for each parameter. The embedded store would answer a missing one with no rows, and no error."""
        declared = {parameter.name: parameter for parameter in self.parameters}
        for name in given.keys() - declared:
            raise OptionError(str(unknown("parameter", name, declared, f"the query {self.name}")))
        for name, parameter in declared.items():
            if name not in given and not parameter.default:
                cure = worded(shell=f"--param {name}=VALUE", python=f"{name}=")
                raise OptionError(f"The query {self.name} needs {name} ({parameter.meaning}). Add {cure}.")
        return {name: p.value(given[name] if name in given else json.loads(p.default)) for name, p in declared.items()}


def queries() -> list[Query]:
    return [query(name) for name in _names()]


@cache
def query(name: str) -> Query:
    stem = name.removesuffix(".cypher").replace("-", "_")
    if stem not in _names():
        raise unknown(
            "stored query",
            name,
            _names(),
            cure=worded(shell="`fcagraph query` lists them.", python="", http="/api/queries lists them."),
        )
    return Query(stem, (_FOLDER / f"{stem}.cypher").read_text(encoding="utf-8"))


def _names() -> list[str]:
    return sorted(file.name.removesuffix(".cypher") for file in _FOLDER.iterdir() if file.name.endswith(".cypher"))

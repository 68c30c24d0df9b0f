"""What is checked before a stored query runs, so that a mistake gets an error and not an empty answer."""

from typing import Any

from fcagraph.analysis.requirements import (
    refuse_decisions,
    require_lattice_covers,
    require_negations,
    require_plain_extents,
)
from fcagraph.core.errors import LimitError, NotFoundError, unknown
from fcagraph.core.keywords import as_list, option, worded
from fcagraph.graph.schema import Head
from fcagraph.store.protocol import Snapshot
from fcagraph.store.queries import Query

_NODES_OF = (
    "MATCH (x:Context {{context: $context}}) MATCH (n:{} {{context: $context, build: x.build}}) WHERE {} RETURN n.name"
)
_COUNTS = {"lattice": "concepts", "topology": "edges", "implications": "implications", "factors": "factors"}
_MOST_CONCLUDED = 2_000  # A longer list would crash the embedded engine.
_NOTIONS = {
    "implications": "implications",
    "leads_to": "implications",
    "follows_from": "implications",
    "rules": "association rules",
}


def require_meaningful(snapshot: Snapshot, stored: Query, parameters: dict[str, Any]) -> None:
    head = snapshot.head
    require_answerable(head, stored.name, parameters)
    for part in stored.needs:
        require_part(head, part)
    if "lattice" in stored.needs or stored.name == "follows_from":
        require_negations(head["kind"], bool(parameters.get("without")))
    for parameter in stored.parameters:
        if (value := parameters[parameter.name]) not in (None, []):
            _require_known(snapshot, parameter.type, value)


def require_part(head: Head, part: str) -> None:
    """Refuse to answer from a part of the graph that its options left out."""
    if part in _COUNTS and head[_COUNTS[part]] is None:
        raise no_part(head["name"], part)


def no_part(name: str, part: str) -> NotFoundError:
    if part in ("lattice", "topology"):
        return NotFoundError(
            f'"{name}" was loaded with {option(part, False)}, so it has no {part}. '
            f"Load it again without that, and with {option('replace', True)}."
        )
    ask = worded(shell=f"`fcagraph {part}`", python=f"{part}()")
    return NotFoundError(f'"{name}" has no stored {part}. Load it again with {option(part, True)}, or use {ask}.')


def require_answerable(head: Head, query: str, parameters: dict[str, Any]) -> None:
    """Refuse a stored query that would give no rows only because it has no meaning for this graph."""
    if query not in _NOTIONS:
        return
    require_plain_extents(head["kind"], _NOTIONS[query])
    negated = parameters.get("negative_conclusion", [])
    require_negations(head["kind"], bool(negated or parameters.get("negated")))
    refuse_decisions(parameters.get("conclusion", []) + negated, head["decisions"])
    if max(len(negated), len(parameters.get("conclusion", []))) > _MOST_CONCLUDED:
        raise LimitError(f"The query rules takes up to {_MOST_CONCLUDED:,} names for a conclusion. Give fewer.")
    if query == "rules":
        require_lattice_covers(head["aoc"], "The basis of the rules")


def _require_known(snapshot: Snapshot, type: str, value: Any) -> None:
    head = snapshot.head

    def stored(label: str, condition: str, **given: Any) -> list[str]:
        return [
            name for (name,) in snapshot.run(_NODES_OF.format(label, condition), {"context": head["name"], **given})[1]
        ]

    if type == "concept":
        is_first = head["revision"] == 1  # Then the ids have no gaps.
        if not (is_first and value < (head["concepts"] or 0)) and not stored("Concept", "n.id = $id", id=value):
            which = f"It has {head['concepts']:,}, with ids from 0" if is_first else "A change may have removed it"
            raise NotFoundError(f'There is no concept {value} in "{head["name"]}". {which}.')
    elif type in ("attribute", "attributes", "object"):
        what, names = type.removesuffix("s"), as_list(value)
        found = set(stored(what.title(), "n.name IN $names", names=names))
        for name in names:
            if name not in found:
                if stored(
                    (other := "object" if what == "attribute" else "attribute").title(), "n.name = $name", name=name
                ):
                    raise NotFoundError(f'"{name}" is an {other} of "{head["name"]}", and an {what} is wanted here.')
                some = stored(what.title(), "n.id >= 0 WITH n ORDER BY n.id LIMIT 100000")
                raise unknown(what, name, some, f'"{head["name"]}"')

"""What is checked before a stored query runs, so that a mistake gets an error and not an empty answer."""

from typing import Any

from fcagraph.analysis.statements import listed, refuse_decisions, require_negations, require_plain_extents
from fcagraph.core.errors import NotFoundError, OptionError, unknown
from fcagraph.graph.schema import Head
from fcagraph.model.options import Kind
from fcagraph.store.protocol import Snapshot
from fcagraph.store.queries import Query

_NODES_OF = (
    "MATCH (x:Context {{context: $context}}) MATCH (n:{} {{context: $context, build: x.build}}) WHERE {} RETURN n.name"
)
_NOTIONS = {
    "implications": "implications",
    "leads_to": "implications",
    "follows_from": "implications",
    "rules": "association rules",
}


def require_meaningful(snapshot: Snapshot, stored: Query, parameters: dict[str, Any]) -> None:
    head = snapshot.head
    require_answerable(head, stored.name, parameters)
    if head["concepts"] is None and "MATCH (c:Concept" in stored.text:
        raise no_lattice(head["name"])
    if parameters.get("without") and head["kind"] != Kind.OBJECT_THREE_WAY:
        raise OptionError(
            f'--not needs a lattice of --kind {Kind.OBJECT_THREE_WAY}, and "{head["name"]}" is {head["kind"]}.'
        )
    for parameter in stored.parameters:
        if (value := parameters[parameter.name]) not in (None, []):
            _require_known(snapshot, parameter.type, value)


def require_answerable(head: Head, query: str, parameters: dict[str, Any]) -> None:
    """Refuse a stored query that would give no rows only because it has no meaning for this graph."""
    if query not in _NOTIONS:
        return
    require_plain_extents(head["kind"], _NOTIONS[query])
    negated = parameters.get("negative_conclusion", [])
    require_negations(head["kind"], bool(negated or parameters.get("negated")))
    refuse_decisions(parameters.get("conclusion", []) + negated, head["decisions"])
    if query in ("implications", "leads_to") and head["implications"] is None:
        raise NotFoundError(
            f'"{head["name"]}" has no stored basis. Load it with --implications, or use `fcagraph implications`.'
        )


def _require_known(snapshot: Snapshot, type: str, value: Any) -> None:
    head = snapshot.head
    if type == "concept" and value >= (head["concepts"] or 0):
        raise NotFoundError(
            f'There is no concept {value} in "{head["name"]}". It has {head["concepts"]:,}, with ids from 0.'
        )
    if type not in ("attribute", "attributes", "object"):
        return
    what, names = type.removesuffix("s"), listed(value)

    def stored(condition: str) -> list[str]:
        text = _NODES_OF.format(what.title(), condition)
        return [name for (name,) in snapshot.run(text, {"context": head["name"], "names": names})[1]]

    found = set(stored("n.name IN $names"))
    for name in names:
        if name not in found:
            raise unknown(what, name, stored("n.id >= 0 AND n.id < 100000"), f'"{head["name"]}"')


def no_lattice(name: str) -> NotFoundError:
    return NotFoundError(f'"{name}" was loaded with --no-lattice, so it has no concepts. Load it again without that.')

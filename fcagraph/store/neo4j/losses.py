"""Which of users' annotations a write would destroy, and refusing it unless it is forced."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from fcagraph.core.errors import LossError
from fcagraph.core.keywords import option
from fcagraph.store.neo4j.annotations import NODE_TABLES, Annotation, End, OnNode

Doomed = Mapping[str, Collection[int] | None]
"""For each label, the ids of the nodes that go; None if all of them do."""

_NAMED = 8


class Loss(NamedTuple):
    what: str
    place: End = None

    def __str__(self) -> str:
        return self.what + (f" (at {self.place[0]} {self.place[1]})" if self.place else "")


class Guard(NamedTuple):
    name: str
    force: bool

    def refuse(self, losses: Iterable[Loss]) -> None:
        """Each sort of loss is named once, with one of its places."""
        sorts = list({loss.what: loss for loss in losses}.values())
        if sorts and not self.force:
            more = f", and {len(sorts) - _NAMED:,} more" if len(sorts) > _NAMED else ""
            raise LossError(
                f'This would destroy what fcagraph did not put on "{self.name}": {", ".join(map(str, sorts[:_NAMED]))}'
                f"{more}. Move it elsewhere, or add {option('force', True)} to let it go."
            )

    def refuse_all(self, lost: Iterable[Annotation]) -> None:
        self.refuse(Loss(name, next(filter(None, one.ends))) for one in lost for name in one.names)

    def surviving(self, found: Iterable[Annotation], doomed: Doomed) -> list[Annotation]:
        """The annotations that stay. The others go with a node, or have a name that today's format has taken."""

        def is_doomed(end: End) -> bool:
            return end is not None and ((ids := doomed.get(end[0], ())) is None or end[1] in ids)

        taken = {table.label: table.properties for table in NODE_TABLES}
        kept, losses = list[Annotation](), list[Loss]()
        for one in found:
            if place := next(filter(is_doomed, one.ends), None):
                losses += [Loss(name, place) for name in one.names]
                continue
            kept.append(one)
            if isinstance(one, OnNode):
                losses += [Loss(f"the property {key}", one.node) for key in one.keys if key in taken[one.node[0]]]
        self.refuse(losses)
        return kept

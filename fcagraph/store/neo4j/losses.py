"""Which of users' annotations a write would destroy, and refusing it unless it is forced."""

from collections import defaultdict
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

    def in_words(self, others: int) -> str:
        more = f" and {others:,} more" if others else ""
        return self.what + (f" (at {self.place[0]} {self.place[1]}{more})" if self.place else "")


class Guard(NamedTuple):
    name: str
    force: bool

    def refuse(self, losses: Iterable[Loss]) -> None:
        """Each sort of loss is named once, with the first of its places and the number of the others."""
        by_sort: dict[str, list[Loss]] = defaultdict(list)
        for loss in losses:
            by_sort[loss.what].append(loss)
        sorts = [first.in_words(len(others)) for first, *others in by_sort.values()]
        if sorts and not self.force:
            more = f", and {len(sorts) - _NAMED:,} more" if len(sorts) > _NAMED else ""
            raise LossError(
                f'This would destroy what fcagraph did not put on "{self.name}": {", ".join(sorts[:_NAMED])}'
                f"{more}. Move it elsewhere, or add {option('force', True)} to let it go."
            )

    def refuse_all(self, lost: Iterable[Annotation]) -> None:
        self.refuse(Loss(name, next(filter(None, one.ends))) for one in lost for name in one.names)

    def surviving(self, found: Iterable[Annotation], doomed: Doomed) -> list[Annotation]:
        """The annotations that stay. The others go with a node, or have the name of a property of ours."""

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

"""What requests share: the store, the tables that are held in memory, the threads and the jobs."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, TypeVar
from urllib.parse import unquote

from fastapi import Depends, Path, Request

from fcagraph.server.jobs import Jobs
from fcagraph.server.pool import Pool
from fcagraph.store.database import Database
from fcagraph.store.held import HeldGraph, Version, version_of
from fcagraph.store.protocol import Absent, Snapshot

Answer = TypeVar("Answer")

MOST_HELD = 16
MOST_BYTES = 1 << 30
"""The graph that was used last is held whatever its size."""


class State:
    """Each sort of work has threads of its own, so a slow query or a large table keeps no step waiting."""

    def __init__(self, database: Database) -> None:
        self.database, self.jobs = database, Jobs()
        self.selection_pool, self.head_pool = Pool(4), Pool(8)
        self.query_pool, self.table_pool = Pool(3), Pool(3)
        self._held: OrderedDict[str, HeldGraph] = OrderedDict()
        self._loading: dict[str, asyncio.Task[HeldGraph]] = {}

    async def held(self, name: str) -> HeldGraph:
        """The graph as it is now, or as it has been at some time since this call began."""
        version = await self.version(name)
        if (graph := self._held.get(name)) is not None and graph.version == version:
            self._held.move_to_end(name)
            return graph
        # A read that is under way may have begun before the last write. The one after it cannot have.
        if name in self._loading and (loaded := await self._load(name)).version == version:
            return loaded
        return await self._load(name)

    async def read(self, name: str, reading: Callable[[HeldGraph, Snapshot], Answer]) -> Answer:
        """Ask the held table and the store, both of one version."""
        while True:
            graph = await self.held(name)

            def if_current(snapshot: Snapshot, graph: HeldGraph = graph) -> list[Answer]:
                return [reading(graph, snapshot)] if version_of(snapshot.head) == graph.version else []

            for answer in await self.query_pool.run(lambda: self.database[name].read(if_current)):
                return answer

    async def version(self, name: str) -> Version | None:
        """None if the store has no whole graph of this name just now."""
        return await self.head_pool.run(lambda: self._version(name))

    def _version(self, name: str) -> Version | None:
        with suppress(Absent):
            if not (head := self.database.store.head(name)).get("damaged"):
                return version_of(head)
        return None

    async def _load(self, name: str) -> HeldGraph:
        if name not in self._loading:
            self._loading[name] = asyncio.create_task(self._hold(name))
        return await asyncio.shield(self._loading[name])

    async def _hold(self, name: str) -> HeldGraph:
        self._held.pop(name, None)
        try:
            self._held[name] = graph = await self.table_pool.run(lambda: self.database[name].read(HeldGraph))
        finally:
            del self._loading[name]
        while len(self._held) > (MOST_HELD if sum(each.size for each in self._held.values()) <= MOST_BYTES else 1):
            self._held.popitem(last=False)
        return graph


async def _state(request: Request) -> State:
    return request.app.state.fcagraph


async def _name(name: Annotated[str, Path(description="A stored name. Write a slash in it as %2F.")]) -> str:
    return unquote(name)


AppState = Annotated[State, Depends(_state)]
Name = Annotated[str, Depends(_name)]

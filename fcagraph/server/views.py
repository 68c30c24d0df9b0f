"""The routes of the further views: layers, topology, reducts, rules and factors. Each leads back to selections."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from fcagraph.analysis.rules.options import MAX_LENGTH, RuleMeasure, RuleOptions
from fcagraph.analysis.selection import Row, within_budget
from fcagraph.model.options import share_of
from fcagraph.server import openapi, view_answers
from fcagraph.server.parameters import Limit, Parameters, Skip
from fcagraph.server.state import AppState, Name, State
from fcagraph.store.answers import ask
from fcagraph.store.guards import require_part
from fcagraph.store.held import HeldGraph
from fcagraph.store.protocol import Snapshot

router = APIRouter(prefix="/api/graphs/{name}", responses=openapi.FAILURES)


class RulesAsked(Parameters):
    then: list[str] = Field([])
    """The conclusion is one of these. By default any attribute or, with decisions, any class."""
    given: list[str] = Field([])
    """The premise holds all of these."""
    min_confidence: str | None = None
    min_support: str | None = None
    max_length: int = Field(MAX_LENGTH, ge=1, le=10)
    by: RuleMeasure = RuleMeasure.LIFT
    limit: int = Field(100, ge=1, le=1000)


@router.get("/layers/{k}", response_model=openapi.Layer)
async def layer(
    state: AppState,
    name: Name,
    k: Annotated[int, Path(ge=0, le=1 << 30)],
    target: str | None = None,
    skip: Skip = 0,
    limit: Limit = 100,
) -> Response:
    """A page of a stored layer, by falling support. With a `target`, the objects that have it are counted too."""

    def page(graph: HeldGraph, snapshot: Snapshot) -> Row:
        require_part(graph.head, "lattice")
        concepts = within_budget(graph.concepts(snapshot, graph.layer_page(k, skip, limit)))
        for row in concepts:
            row |= graph.selector.counts(row["generator"], row.get("negative_generator", ()), target)
        return {"total": sum(graph.head["layers"][k : k + 1]), "concepts": concepts, "revision": graph.head["revision"]}

    return JSONResponse(await state.read(name, page))


@router.get("/topology", response_model=openapi.Topology)
async def topology(
    state: AppState,
    name: Name,
    request: Request,
    around: str | None = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 30,
) -> Response:
    """The heaviest edges of the attribute topology, or of those at one attribute, with their diagram."""
    cure = "Load the table with a least support."
    graph = await state.held(name)
    return JSONResponse(await _from_job(state, request, graph, cure, view_answers.topology_answer, around, limit))


@router.get("/reducts", response_model=openapi.Reducts)
async def reducts(state: AppState, name: Name, request: Request) -> Response:
    """The members by their roles, and the first reducts by what each adds to the core."""
    cure = "`fcagraph reduct` prints the stored ones."
    return JSONResponse(await _from_job(state, request, await state.held(name), cure, view_answers.reducts_answer))


@router.get("/rules", response_model=openapi.Rules)
async def rules(state: AppState, name: Name, request: Request, asked: Annotated[RulesAsked, Query()]) -> Response:
    """The best productive rules of the table, as `fcagraph rules` gives them."""
    options = RuleOptions(**asked.model_dump(), balanced=not asked.then)
    cure = "Ask for more objects to a rule, or for one conclusion. `fcagraph rules` has no such limit."
    graph = await state.held(name)
    return JSONResponse(await _from_job(state, request, graph, cure, view_answers.rules_answer, options))


@router.get("/factors", response_model=openapi.Factors)
async def factors(
    state: AppState, name: Name, request: Request, coverage: str = "100%", skip: Skip = 0, limit: Limit = 100
) -> Response:
    """A page of the fewest concepts that cover the table, or a share of it. Stored factors are read."""

    def page(graph: HeldGraph, found: Row) -> Row:
        described = (
            row | graph.described(row["intent"], row.get("negative_intent")) for row in found["factors"][skip:][:limit]
        )
        return found | {"factors": within_budget(described)}

    def stored(graph: HeldGraph, snapshot: Snapshot) -> Row | None:
        if graph.head["factors"] is None:
            return None
        found = view_answers.factor_rows(ask(snapshot, "factors"), graph.head["fewest"])
        return page(graph, found | {"notes": [], "revision": graph.head["revision"]})

    if share_of(coverage, "coverage") == 1 and (answer := await state.read(name, stored)):
        return JSONResponse(answer)
    graph, cure = await state.held(name), "Load the table with its factors, or use `fcagraph factors`."
    found = await _from_job(state, request, graph, cure, view_answers.factors_answer, coverage)
    return JSONResponse(await state.query_pool.run(lambda: page(graph, found)))


async def _from_job(
    state: State, request: Request, graph: HeldGraph, cure: str, work_out: Callable[..., Row], *arguments: Any
) -> Row:
    """Whoever has left for another view no longer waits, so their job keeps no other from its turn."""
    key, work = (graph.head["name"], graph.version, work_out, arguments), partial(work_out, graph.problem, *arguments)
    answer, left = asyncio.create_task(state.jobs.run(key, work, cure)), asyncio.create_task(_disconnected(request))
    left.add_done_callback(lambda _: answer.cancel())
    try:
        return await answer | {"revision": graph.head["revision"]}
    finally:
        left.cancel()


async def _disconnected(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass

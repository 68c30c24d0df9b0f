"""The routes that answer from the store: the graphs, and their stored queries."""

from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import APIRouter, Path, Request, Response
from fastapi.responses import JSONResponse

from fcagraph.core.errors import OptionError
from fcagraph.server.openapi import FAILURES, Version
from fcagraph.server.state import AppState, Name
from fcagraph.store import queries
from fcagraph.store.bounded import ask_bounded

router = APIRouter(prefix="/api", responses=FAILURES)

Rows = list[dict[str, Any]]


@router.get("/graphs", response_model=Rows)
async def graphs(state: AppState) -> Response:
    """What `fcagraph list` gives."""
    return JSONResponse(await state.head_pool.run(state.database.list))


@router.get("/graphs/{name}", response_model=dict[str, Any])
async def graph(state: AppState, name: Name) -> Response:
    """What `fcagraph show` gives."""
    return JSONResponse(await state.head_pool.run(state.database[name].summary))


@router.get("/graphs/{name}/version", response_model=Version)
async def version(state: AppState, name: Name) -> Response:
    """What every write of the graph changes. It is cheap to ask often."""
    build, revision = await state.version(name) or (await state.held(name)).version
    return JSONResponse({"build": build, "revision": revision})


@router.get("/queries", response_model=Rows)
async def stored_queries() -> Response:
    """The stored queries, each with its purpose and its parameters."""
    return JSONResponse(
        [
            {"query": each.name, "purpose": each.purpose, "parameters": [p._asdict() for p in each.parameters]}
            for each in queries.queries()
        ]
    )


@router.get("/graphs/{name}/queries/{query}", response_model=Rows)
async def stored_query(
    state: AppState, name: Name, query: Annotated[str, Path(description="One of /api/queries.")], request: Request
) -> Response:
    """The rows of a stored query. Give its parameters by name, as in `?k=2`, and repeat one that is a list.

    Every query takes a `limit` of up to 10,000. One that has no limit of its own also takes `skip`, and is refused if
    it has more rows than that and no `limit` is given.
    """
    stored, given = queries.query(unquote(query)), dict[str, Any]()
    lists = {parameter.name for parameter in stored.parameters if parameter.type in queries.LISTS}
    for key in request.query_params:
        if len(values := request.query_params.getlist(key)) > 1 and key not in lists:
            raise OptionError(f"The parameter {key} is given {len(values)} times. Give it once.")
        given[key] = values if key in lists else values[0]
    for needed in stored.parameters:
        if not needed.default and needed.name not in given:
            raise OptionError(f"The query {stored.name} needs {needed.name} ({needed.meaning}). Add ?{needed.name}=…")

    def answer() -> Response:
        return JSONResponse(ask_bounded(state.database[name], stored.name, given))

    return await state.query_pool.run(answer)

"""The ASGI application: the guard, the API, the page's files, and how an error becomes JSON."""

from asyncio import CancelledError
from collections.abc import Mapping
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fcagraph.core.errors import FcaError, NotFoundError
from fcagraph.drawing.html import VIEWER
from fcagraph.server import graphs, selections, views
from fcagraph.server.guard import Guard
from fcagraph.server.state import State
from fcagraph.store.database import Database

_STATUSES = {"option": 400, "needs_token": 401, "foreign_host": 403, "not_found": 404, "limit": 422}
_STATUSES |= {"input": 400, "busy": 503, "store": 503}
_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_SHARED = ("diagram.js", "camera.js", "gestures.js", "shapes.js", "diagram.css")
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
}


def application(database: Database, guard: Guard | None = None) -> ASGIApp:
    api = FastAPI(
        title="fcagraph",
        version=version("fcagraph"),
        description="The graphs of one store. Every request only reads, and every answer has a bound.",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={
            FcaError: _on_error,
            RequestValidationError: _on_invalid,
            HTTPException: _on_unrouted,
            Exception: _on_fault,
        },
    )
    api.state.shared = State(database)
    for module in (graphs, selections, views):
        api.include_router(module.router)
    own = [file for file in (files("fcagraph.server") / "page").iterdir() if file.name.rpartition(".")[2] in _TYPES]
    page = {file.name: file for file in (*own, *(VIEWER / name for name in _SHARED))}

    @api.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    @api.get("/page/{file}", include_in_schema=False)
    async def page_file(request: Request) -> Response:
        if (name := request.path_params.get("file", "index.html")) not in page:
            raise NotFoundError("The page has no such file.")
        return Response(page[name].read_bytes(), media_type=_TYPES[name.rpartition(".")[2]])

    return _guarded(api, guard or Guard())


def _guarded(api: ASGIApp, guard: Guard) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await api(scope, receive, send)

        started = False

        async def with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                message["headers"] = [*message["headers"], *Headers(_HEADERS).raw]
            await send(message)

        # Routes are matched before the path is decoded, since a name may hold a slash.
        path, headers = scope["raw_path"].decode("latin-1"), Headers(scope=scope)
        try:
            guard.require_own_host(headers)
            if path != "/" and not path.startswith("/page/"):  # The page holds no data, and asks for the token.
                guard.require_token(headers)
        except FcaError as error:
            return await _failure(error.code, str(error))(scope, receive, with_headers)
        try:
            return await api({**scope, "path": path}, receive, with_headers)
        except CancelledError:  # Ctrl-C, of which uvicorn would print a traceback for each request.
            return None if started else await _failure("busy", "The server is stopping.")(scope, receive, with_headers)

    return guarded


def _failure(code: str, message: str, status: int | None = None, headers: Mapping[str, str] | None = None) -> Response:
    headers = {"www-authenticate": "Bearer"} if code == "needs_token" else headers
    return JSONResponse({"code": code, "message": message}, status or _STATUSES.get(code, 500), headers)


async def _on_error(request: Request, error: Any) -> Response:
    return _failure(error.code, str(error))


async def _on_invalid(request: Request, error: Any) -> Response:
    first = error.errors()[0]
    return _failure("option", f"The parameter {first['loc'][1]} is wrong. {first['msg']}.")


async def _on_unrouted(request: Request, error: Any) -> Response:
    if error.status_code == 405:
        return _failure("read_only", "This server only reads. Use GET.", 405, error.headers)
    return _failure("not_found", "There is no such address. /openapi.json lists them; write a slash in a name as %2F.")


async def _on_fault(request: Request, error: Any) -> Response:
    if isinstance(error, MemoryError):
        return _failure("limit", "The server ran out of memory. Free some, and try again.")
    return _failure("error", "The server failed to answer. Its terminal has the cause.")

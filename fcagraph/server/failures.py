"""How an error becomes a status, and JSON with a code and a message."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from fcagraph.core.errors import FcaError

_STATUSES = {"option": 400, "input": 400, "needs_token": 401, "foreign_host": 403, "not_found": 404, "read_only": 405}
_STATUSES |= {"limit": 422, "busy": 503, "store": 503}


class BusyError(FcaError):
    code = "busy"


def failure(code: str, message: str, headers: Mapping[str, str] | None = None) -> Response:
    headers = {"www-authenticate": "Bearer"} if code == "needs_token" else headers
    return JSONResponse({"code": code, "message": message}, _STATUSES.get(code, 500), headers)


async def _on_error(request: Request, error: Any) -> Response:
    return failure(error.code, str(error))


async def _on_invalid(request: Request, error: Any) -> Response:
    first = error.errors()[0]
    return failure("option", f"The parameter {first['loc'][1]} is wrong. {first['msg']}.")


async def _on_unrouted(request: Request, error: Any) -> Response:
    if error.status_code == 405:
        return failure("read_only", "This server only reads. Use GET.", error.headers)
    return failure("not_found", "There is no such address. /openapi.json lists them; write a slash in a name as %2F.")


async def _on_fault(request: Request, error: Any) -> Response:
    if isinstance(error, MemoryError):
        return failure("limit", "The server ran out of memory. Free some, and try again.")
    return failure("error", "The server failed to answer. Its terminal has the cause.")


HANDLERS: dict[int | type[Exception], Any] = {
    FcaError: _on_error,
    RequestValidationError: _on_invalid,
    HTTPException: _on_unrouted,
    Exception: _on_fault,
}

"""What every request passes through: the check of access before it, and the browser's restrictions after it."""

from asyncio import CancelledError

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fcagraph.core.errors import FcaError
from fcagraph.core.keywords import over_http
from fcagraph.server.access import Access
from fcagraph.server.failures import failure

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
}


def protected(api: ASGIApp, access: Access) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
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
            access.require_own_host(headers)
            if path != "/" and not path.startswith("/page/"):  # The page holds no data, and asks for the token.
                access.require_token(headers)
        except FcaError as error:
            return await failure(error.code, str(error))(scope, receive, with_headers)
        try:
            with over_http():
                return await api({**scope, "path": path}, receive, with_headers)
        except CancelledError:  # Ctrl-C, or a client that has left. Uvicorn would print a traceback for each.
            return None if started else await failure("busy", "The server is stopping.")(scope, receive, with_headers)

    return answer

"""The ASGI application: the API's routes and the page's files."""

from importlib.metadata import version
from importlib.resources import files

from fastapi import FastAPI, Request, Response
from starlette.types import ASGIApp

from fcagraph.core.errors import NotFoundError
from fcagraph.drawing.html import VIEWER
from fcagraph.server import graphs, selections, views
from fcagraph.server.access import Access
from fcagraph.server.failures import HANDLERS
from fcagraph.server.middleware import protected
from fcagraph.server.state import State
from fcagraph.store.database import Database

_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_VIEWER_FILES = ("diagram.js", "camera.js", "gestures.js", "shapes.js", "diagram.css")


def application(database: Database, access: Access) -> ASGIApp:
    api = FastAPI(
        title="fcagraph",
        version=version("fcagraph"),
        description="The graphs of one store. Every request only reads, and every answer has a bound.",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=HANDLERS,
    )
    api.state.fcagraph = State(database)
    for module in (graphs, selections, views):
        api.include_router(module.router)
    own = [file for file in (files("fcagraph.server") / "page").iterdir() if file.name.rpartition(".")[2] in _TYPES]
    page = {file.name: file for file in (*own, *(VIEWER / name for name in _VIEWER_FILES))}

    @api.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    @api.get("/page/{file}", include_in_schema=False)
    async def page_file(request: Request) -> Response:
        if (name := request.path_params.get("file", "index.html")) not in page:
            raise NotFoundError("The page has no such file.")
        return Response(page[name].read_bytes(), media_type=_TYPES[name.rpartition(".")[2]])

    return protected(api, access)

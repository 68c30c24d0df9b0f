"""The routes that answer from a held table: a selection, its objects, and a search for a name."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import Field

from fcagraph.analysis.selection import within_budget
from fcagraph.drawing.neighbours import neighbours_diagram
from fcagraph.server import openapi
from fcagraph.server.object_csv import csv_pieces
from fcagraph.server.parameters import Limit, Parameters, Skip
from fcagraph.server.state import AppState, Name

router = APIRouter(prefix="/api/graphs/{name}", responses=openapi.FAILURES)


class Selected(Parameters):
    attribute: list[str] = Field([])
    """The objects have each of these."""
    without: list[str] = Field([])
    """On the object three-way kind, they lack each of these."""
    object: str | None = None
    """Instead, the concept of this object."""
    target: str | None = None
    """A decision or any attribute. The objects that have it are counted too."""

    @property
    def keywords(self) -> dict[str, Any]:
        return {"attributes": self.attribute, "without": self.without, "object": self.object, "target": self.target}


class SelectionAsked(Selected):
    search: str = ""
    """Only the facets with this in their names."""
    limit: int = Field(1000, ge=0, le=10_000)
    """The most parents, children and facets."""
    facet_limit: int | None = Field(None, ge=0, le=10_000)
    """Another limit for the facets."""
    diagram: int | None = Field(None, ge=100, le=10_000)
    """Add a diagram of the first parents and children that is about so many pixels wide."""


class ObjectsAsked(Selected):
    negative: bool = False
    """On the attribute three-way kind, the objects with none of the intent."""
    search: str = ""
    """Only the objects with this in their names."""
    condition: list[str] = Field([])
    """Only those that meet these parts of a rule's premise, such as `age<40`."""

    @property
    def keywords(self) -> dict[str, Any]:
        return super().keywords | {"negative": self.negative, "search": self.search, "conditions": self.condition}


class PageAsked(ObjectsAsked):
    tightest: bool = False
    """Leave out each threshold that a tighter one of the object implies."""
    skip: Skip = 0
    limit: Limit = 100


@router.get("/selection", response_model=openapi.Selection)
async def selection(state: AppState, name: Name, asked: Annotated[SelectionAsked, Query()]) -> Response:
    """The concept that some attributes generate, from the whole table, with its parents, children and facets."""
    graph = await state.held(name)

    def answer() -> Response:
        found = graph.selector.selection(
            **asked.keywords, search=asked.search, limit=asked.limit, facet_limit=asked.facet_limit
        )
        drawn = {"diagram": neighbours_diagram(found, asked.diagram)} if asked.diagram else {}
        return JSONResponse(found | drawn | {"revision": graph.head["revision"]})

    return await state.selection_pool.run(answer)


@router.get("/objects", response_model=openapi.Objects)
async def objects(state: AppState, name: Name, asked: Annotated[PageAsked, Query()]) -> Response:
    """A page of a selection's objects, each with all its attributes. A page of very long rows ends early."""
    graph = await state.held(name)

    def answer() -> Response:
        total, rows = graph.selector.objects(
            **asked.keywords, tightest=asked.tightest, skip=asked.skip, limit=asked.limit
        )
        return JSONResponse({"total": total, "objects": within_budget(rows), "revision": graph.head["revision"]})

    return await state.selection_pool.run(answer)


@router.get("/objects.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
async def objects_as_csv(state: AppState, name: Name, asked: Annotated[ObjectsAsked, Query()]) -> Response:
    """All of a selection's objects, as a stream of CSV that is safe to open in a spreadsheet."""
    selector = (await state.held(name)).selector
    _, rows = await state.selection_pool.run(lambda: selector.objects(**asked.keywords, tightest=True))
    headers = {"content-disposition": 'attachment; filename="objects.csv"'}
    return StreamingResponse(csv_pieces(selector.problem, asked.target, rows), media_type="text/csv", headers=headers)


@router.get("/find", response_model=openapi.Found)
async def find(state: AppState, name: Name, text: str = "", limit: Limit = 10) -> Response:
    """The attributes and the objects whose names hold a text, best first."""
    selector = (await state.held(name)).selector
    return JSONResponse(await state.selection_pool.run(lambda: selector.find(text, limit)))

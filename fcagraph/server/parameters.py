"""What the routes' parameters have in common."""

from typing import Annotated, Any

from fastapi import Query
from pydantic import model_validator

from fcagraph.core.errors import OptionError, unknown
from fcagraph.server.openapi import Shape

Skip = Annotated[int, Query(ge=0, le=1 << 40)]
Limit = Annotated[int, Query(ge=0, le=1000)]


class Parameters(Shape):
    """One that is not known is refused, since a mistyped `attribute` would select everything."""

    @model_validator(mode="before")
    @classmethod
    def _all_known(cls, given: dict[str, Any]) -> dict[str, Any]:
        if wrong := given.keys() - cls.model_fields.keys():
            cure = f"Choose from {', '.join(cls.model_fields)}."
            raise OptionError(str(unknown("parameter", min(wrong), cls.model_fields, cure=cure)))
        return given

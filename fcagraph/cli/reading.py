"""The options that say how to read a table."""

from typing import Annotated, Any

from typer import Option

from fcagraph.cli.app import Group


def _read(metavar: str | None, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel="Reading")


def _reading(
    layout: Annotated[
        str | None, _read("LAYOUT", "table, pairs or transactions. By default, by the extension.")
    ] = None,
    encoding: Annotated[
        str | None, _read("NAME", "The text encoding, such as gbk, if it is not found rightly.", "--encoding")
    ] = None,
    sheet: Annotated[str | None, _read("NAME", "The sheet of a workbook.", "--sheet")] = None,
    no_header: Annotated[bool, _read(None, "The first row is data.", "--no-header")] = False,
    objects: Annotated[str | None, _read("COLUMN|none", "The column with the objects' names.")] = None,
    scale: Annotated[
        list[str] | None, _read("auto|COLUMN=SCALE", "Turn many-valued columns into attributes. Repeatable.")
    ] = None,
) -> dict[str, Any]:
    return {
        "layout": layout,
        "encoding": encoding,
        "sheet": sheet,
        "header": not no_header,
        "objects": objects,
        "scale": scale or (),
    }


def any_given(reading: dict[str, Any]) -> bool:
    return reading != _reading()


Reading = Annotated[dict[str, Any], Group(_reading)]
"""Keywords for `Context.from_file`."""

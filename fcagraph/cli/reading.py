"""The options that say how to read a table."""

from typing import Annotated, Any

from typer import Option

from fcagraph.cli.app import Group


def _read(names: str, metavar: str | None, help: str) -> Any:
    return Option(names, metavar=metavar, help=help, rich_help_panel="Reading", show_default=False)


def _reading(
    table_layout: Annotated[
        str | None, _read("--layout", "LAYOUT", "What a row holds: table, pairs or transactions.")
    ] = None,
    text_encoding: Annotated[
        str | None, _read("--encoding", "NAME", "The text encoding, such as gbk, if it is not found rightly.")
    ] = None,
    sheet_name: Annotated[str | None, _read("--sheet", "NAME", "The sheet of a workbook.")] = None,
    has_header: Annotated[
        bool | None, _read("--header/--no-header", None, "Whether the first row names the columns.")
    ] = None,
    object_column: Annotated[
        str | None, _read("--objects", "COLUMN|none", "The column with the objects' names.")
    ] = None,
    attribute_column: Annotated[
        str | None, _read("--attributes", "COLUMN", "For pairs: the column with the attributes.")
    ] = None,
    degree_column: Annotated[
        str | None, _read("--degrees", "COLUMN", "For pairs: the column with the degrees.")
    ] = None,
    scale_choices: Annotated[
        list[str] | None,
        _read("--scale", "auto|COLUMN=SCALE", "Turn many-valued columns into attributes. Repeatable."),
    ] = None,
    missing_means: Annotated[
        str | None, _read("--missing", "no", 'Let a three-way kind take a missing cell for "does not have".')
    ] = None,
) -> dict[str, Any]:
    options = {
        "layout": table_layout,
        "encoding": text_encoding,
        "sheet": sheet_name,
        "header": has_header,
        "objects": object_column,
        "attributes": attribute_column,
        "degrees": degree_column,
        "scale": scale_choices or None,
        "missing": missing_means,
    }
    return {name: value for name, value in options.items() if value is not None}


Reading = Annotated[dict[str, Any], Group(_reading)]
"""Keywords for `Context.from_file`: only those that were given."""

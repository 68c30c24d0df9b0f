"""The command that draws a stored graph, or a table."""

from typing import Annotated, Any

from typer import Option

from fcagraph import drawing
from fcagraph.cli.source import ShapeSource
from fcagraph.drawing.choices import Labelling, Measure


def _part(metavar: str | None, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel="Picking a part")


def _look(metavar: str | None, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel="The look")


def draw(
    source: ShapeSource,
    output: Annotated[
        str, Option("--output", "-o", metavar="OUT", help="A file to write: .svg, .html, .tex, .tikz or .dot.")
    ],
    topology: Annotated[bool, Option("--topology", help="Draw the attribute topology.")] = False,
    weakened: Annotated[bool, Option("--weakened", help="Draw the weakened topology.")] = False,
    around: Annotated[
        list[str] | None,
        _part("NAME", "The concept of these attributes or objects, and all above and below. Repeatable."),
    ] = None,
    around_object: Annotated[
        list[str] | None, _part("G", "The same, for an object that has the name of an attribute.")
    ] = None,
    without: Annotated[
        list[str] | None, _part("A", "A negated attribute of that concept, for the object three-way kind.", "--not")
    ] = None,
    id: Annotated[int | None, _part("N", "A concept's id, in place of --around.")] = None,
    max_layer: Annotated[int | None, _part("K", "Layers 0 to K.")] = None,
    min_support: Annotated[str, _part("N|N%", "The concepts with at least this many objects.")] = "0",
    by: Annotated[
        Measure | None, _part(None, "Which to prefer, when there are too many. By default, stability.")
    ] = None,
    count: Annotated[
        int | None, _part("N", "How many to draw. By default, all of up to 200; of more, 20, or 100 by support.")
    ] = None,
    labels: Annotated[
        Labelling, _look(None, "What to write at each node. counts names no object.")
    ] = Labelling.REDUCED,
    layers: Annotated[bool, _look(None, "Mark the layer of each concept.", "--layers")] = False,
    positions: Annotated[str | None, _look("FILE", "Put the nodes where the HTML diagram has saved them.")] = None,
    width: Annotated[str | None, _look("LENGTH", "The width in print, such as 12cm.")] = None,
    title: Annotated[str | None, _look("TEXT", "A heading.")] = None,
) -> None:
    """Draw a Hasse diagram, or the attribute topology."""
    with source as graph:
        drawing.draw(
            graph,
            output,
            labels=labels,
            around=around or None,
            around_object=around_object or (),
            without=without or (),
            id=id,
            max_layer=max_layer,
            min_support=min_support,
            by=by,
            count=count,
            topology=topology,
            weakened=weakened,
            layers=layers,
            positions=positions,
            width=width,
            title=title,
        )

"""Diagrams of lattices and of the attribute topology. A layout is a `Figure`; SVG, TikZ, DOT and HTML draw it.

Every command imports this package for its choices, so the code that needs NumPy is imported when it is called.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from fcagraph.core.files import StrPath, written_whole
from fcagraph.core.keywords import as_list
from fcagraph.drawing.choices import Look, Pick

if TYPE_CHECKING:
    from fcagraph.analysis.topology import Topology
    from fcagraph.drawing.subjects import Subject
    from fcagraph.model.context import Context
    from fcagraph.model.lattice import Lattice


def draw(
    subject: "Subject",
    path: StrPath,
    *,
    labels: str = "reduced",
    around: Iterable[str] | None = None,
    around_object: Iterable[str] = (),
    without: Iterable[str] = (),
    id: int | None = None,
    max_layer: int | None = None,
    min_support: int | str = 0,
    by: str | None = None,
    count: int | None = None,
    topology: bool = False,
    weakened: bool = False,
    layers: bool = False,
    positions: StrPath | None = None,
    width: str | None = None,
    title: str | None = None,
    inputs: Iterable[StrPath] = (),
) -> None:
    """Draw a context, a lattice, a topology or a graph, in the format that the extension of `path` names.

    `around` keeps the concept of some attributes or objects, and all above and below it. `without` adds negated
    attributes, `around_object` is for an object that has an attribute's name, and `id` names the concept directly.
    `max_layer` and `min_support` keep the upper part. Of what is kept, the `count` best `by` "stability" or "support"
    are drawn: by default all of up to 200, and the 20 most stable of more.

    `topology` draws the attribute topology in place of the lattice, and `weakened` its weakened form. `layers` marks
    each concept's layer, `positions` is a file that the HTML diagram has saved, and `width` is a length such as "12cm".
    No file of `inputs` is overwritten.
    """
    from fcagraph.drawing.html import to_html
    from fcagraph.drawing.positions import read_positions
    from fcagraph.drawing.subjects import figure_of, inputs_of
    from fcagraph.drawing.writing import writer_for

    around = None if around is None else as_list(around)
    pick = Pick(around, as_list(without), as_list(around_object), id, max_layer, min_support, by, count)
    writer = writer_for(path, width)
    saved = None if positions is None else read_positions(positions)
    look = Look(labels, layers, weakened, saved, movable=writer is to_html)
    with written_whole(path, [*inputs, *inputs_of(subject), *filter(None, [positions])]) as temporary:
        figure = replace(figure_of(subject, pick, look, topology), title=title or "")
        temporary.write_text(writer(figure), "utf-8", newline="\n")


def draw_topology(
    topology: "Topology",
    path: StrPath,
    *,
    labels: str = "reduced",
    around: Iterable[str] | None = None,
    min_support: int | str = 0,
    count: int | None = None,
    title: str | None = None,
    inputs: Iterable[StrPath] = (),
) -> None:
    """Write the attribute topology: the `count` heaviest edges (60), of all or of those at the attributes `around`."""
    draw(topology, path, labels=labels, around=around, min_support=min_support, count=count, title=title, inputs=inputs)


def lattice_svg(lattice: "Lattice") -> str:
    """The diagram that `draw` makes by default."""
    from fcagraph.drawing.hasse import hasse_figure
    from fcagraph.drawing.svg import to_svg

    return to_svg(hasse_figure(lattice))


def cross_table_html(context: "Context") -> str:
    """The table, or its upper left corner."""
    from fcagraph.drawing.cross_table import cross_table

    return cross_table(context)

"""Diagrams of lattices and of the attribute topology. A layout is a `Figure`; SVG, TikZ, DOT and HTML draw it."""

from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from fcagraph.core.errors import OptionError
from fcagraph.core.files import StrPath, written_whole

if TYPE_CHECKING:
    from fcagraph.analysis.topology import Topology
    from fcagraph.drawing.figure import Figure
    from fcagraph.model.context import Context
    from fcagraph.model.lattice import Lattice

_WRITERS = {
    ".svg": ("svg", "to_svg"),
    ".html": ("page", "to_html"),
    ".tex": ("tikz", "to_tex"),
    ".tikz": ("tikz", "to_tikz"),
    ".dot": ("dot", "to_dot"),
    ".gv": ("dot", "to_dot"),
}


def draw(
    lattice: "Lattice",
    path: StrPath,
    *,
    labels: str = "reduced",
    around: Iterable[str] | None = None,
    without: Iterable[str] = (),
    max_layer: int | None = None,
    min_support: int | str = 0,
    by: str = "support",
    count: int | None = None,
    title: str | None = None,
    inputs: Iterable[StrPath] = (),
) -> None:
    """Write a Hasse diagram, in the format that the suffix of `path` names. No file of `inputs` is overwritten.

    `around` (with `without` for negations) keeps the concept of some attributes and all above and below it; `max_layer`
    and `min_support` keep the upper part. Of what is kept, the `count` best `by` support or stability are drawn: by
    default all of up to 200, and 100 of more.
    """
    from fcagraph.drawing.choices import Pick
    from fcagraph.drawing.hasse import hasse_figure

    pick = Pick(around, without, max_layer, min_support, by, count)
    _write(lambda: hasse_figure(lattice, pick, labels, title), path, inputs)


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
    from fcagraph.drawing.choices import Pick
    from fcagraph.drawing.ring import topology_figure

    pick = Pick(around, min_support=min_support, count=count)
    _write(lambda: topology_figure(topology, pick, labels, title), path, inputs)


def lattice_svg(lattice: "Lattice") -> str:
    """The diagram that `draw` makes by default."""
    from fcagraph.drawing.hasse import hasse_figure
    from fcagraph.drawing.svg import to_svg

    return to_svg(hasse_figure(lattice))


def cross_table_html(context: "Context") -> str:
    """The table, or its upper left corner."""
    from fcagraph.drawing.table import cross_table

    return cross_table(context)


def writer_for(path: StrPath) -> Callable[["Figure"], str]:
    """The function that turns a figure into the text of this file."""
    if (suffix := Path(path).suffix.lower()) not in _WRITERS:
        raise OptionError(f"Cannot tell how to draw {path}. End its name in one of {', '.join(_WRITERS)}.")
    module, name = _WRITERS[suffix]
    return getattr(import_module(f"{__name__}.{module}"), name)


def _write(lay_out: Callable[[], "Figure"], path: StrPath, inputs: Iterable[StrPath]) -> None:
    writer = writer_for(path)
    with written_whole(path, inputs) as temporary:
        temporary.write_text(writer(lay_out()), "utf-8", newline="\n")

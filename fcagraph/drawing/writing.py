"""The formats that a figure is drawn in."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from fcagraph.core.errors import OptionError
from fcagraph.core.files import StrPath
from fcagraph.core.keywords import option
from fcagraph.core.notes import note
from fcagraph.drawing.dot import to_dot
from fcagraph.drawing.figure import Figure
from fcagraph.drawing.html import to_html
from fcagraph.drawing.svg import to_svg
from fcagraph.drawing.text import FONT_SIZE
from fcagraph.drawing.tikz import to_tex, to_tikz

Writer = Callable[[Figure], str]

WRITERS: dict[str, Writer] = {
    ".svg": to_svg,
    ".html": to_html,
    ".tex": to_tex,
    ".tikz": to_tikz,
    ".dot": to_dot,
    ".gv": to_dot,
}
_PIXELS = {"cm": 96 / 2.54, "mm": 9.6 / 2.54, "in": 96, "pt": 96 / 72.27, "px": 1}
_SMALLEST_POINTS = 6


def writer_for(path: StrPath, width: str | None = None) -> Writer:
    """The function that turns a figure into the text of this file."""
    if (writer := WRITERS.get(Path(path).suffix.lower())) is None:
        raise OptionError(f"Cannot tell how to draw {path}. End its name in one of {', '.join(WRITERS)}.")
    if width is None:
        return writer
    if writer is to_html:
        raise OptionError(f"An HTML diagram fills its window. Leave out {option('width')}, or draw another format.")
    pixels = _pixels(width)

    def write_at_width(figure: Figure) -> str:
        figure = replace(figure, width=pixels)
        if (points := FONT_SIZE * figure.scale / _PIXELS["pt"]) < _SMALLEST_POINTS:
            cure = f"Draw less with {option('count')}, or bring the nodes closer with {option('positions')}."
            note(f"At a width of {width} the text is only {points:.1f} pt. {cure}")
        return writer(figure)

    return write_at_width


def _pixels(width: str) -> float:
    length = re.fullmatch(rf"([0-9]*\.?[0-9]+) ?({'|'.join(_PIXELS)})", str(width).strip())
    if not length or not _PIXELS["cm"] <= (pixels := float(length[1]) * _PIXELS[length[2]]) <= 400 * _PIXELS["cm"]:
        raise OptionError(
            f"{option('width', width)} is no width from 1cm to 400cm. The units are {', '.join(_PIXELS)}."
        )
    return pixels

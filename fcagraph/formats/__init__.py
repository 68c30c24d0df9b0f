"""Files and frames to contexts, and results to files."""

from typing import TYPE_CHECKING

from fcagraph.lazy import exports

if TYPE_CHECKING:
    from fcagraph.formats.frames import read_frame
    from fcagraph.formats.joining import join
    from fcagraph.formats.reading import read_context
    from fcagraph.formats.source import stem
    from fcagraph.formats.writing import check_output, write, write_context

__all__ = ["check_output", "join", "read_context", "read_frame", "stem", "write", "write_context"]
__getattr__ = exports(
    __name__,
    {"join": "joining", "read_context": "reading", "read_frame": "frames", "stem": "source"}
    | dict.fromkeys(["check_output", "write", "write_context"], "writing"),
)

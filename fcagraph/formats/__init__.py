"""Files and frames to contexts, and results to files. Each name loads its module when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fcagraph.formats.frames import read_frame
    from fcagraph.formats.joining import join
    from fcagraph.formats.reading import read_context
    from fcagraph.formats.source import stem
    from fcagraph.formats.writing import check_output, write, write_context

__all__ = ["check_output", "join", "read_context", "read_frame", "stem", "write", "write_context"]

_MODULES = {
    "check_output": "writing",
    "join": "joining",
    "read_context": "reading",
    "read_frame": "frames",
    "stem": "source",
    "write": "writing",
    "write_context": "writing",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

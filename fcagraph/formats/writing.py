"""Writing a context in the format that a file's extension names."""

from collections.abc import Iterable
from pathlib import Path

from fcagraph.core.errors import OptionError
from fcagraph.core.files import StrPath, written_whole
from fcagraph.formats.registry import FORMATS
from fcagraph.model.context import Context


def written_suffixes(degrees: bool = False) -> list[str]:
    """The extensions under which a context can be written, or one with `degrees`."""
    return [suffix for known in FORMATS if known.holds_degrees or not degrees for suffix in known.written_as]


def write_context(context: Context, path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Write a context as `.csv`, `.cxt`, `.cex`, `.md`, `.tex` or FIMI `.dat`. No file of `inputs` is overwritten."""
    suffix = Path(path).suffix.lower()
    chosen = next((known for known in FORMATS if suffix in known.written_as), None)
    if chosen is None or chosen.write is None:
        raise OptionError(f"A {suffix} file cannot hold the context. End its name in {', '.join(written_suffixes())}.")
    if not context.is_crisp and not chosen.holds_degrees:
        raise OptionError(f"A {suffix} file cannot hold degrees. End its name in {', '.join(written_suffixes(True))}.")
    with written_whole(path, inputs) as temporary:
        chosen.write(context, temporary)

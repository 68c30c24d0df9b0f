"""Writing a context in the format that a file's extension names."""

from collections.abc import Iterable
from pathlib import Path

from fcagraph.core.errors import OptionError
from fcagraph.core.files import StrPath, written_whole
from fcagraph.formats import burmeister, conexp, delimited, transactions
from fcagraph.model.context import Context

WRITERS = {
    ".csv": delimited.write,
    ".cxt": burmeister.write,
    ".ctx": burmeister.write,
    ".cex": conexp.write,
    ".dat": transactions.write,
    ".fimi": transactions.write,
}


def write_context(context: Context, path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Write a context as `.cxt`, `.csv`, `.cex` or FIMI `.dat`. No file of `inputs` is overwritten."""
    if (suffix := Path(path).suffix.lower()) not in WRITERS:
        raise OptionError(f"A {suffix} file cannot hold the context. End its name in {', '.join(WRITERS)}.")
    if not context.is_crisp and suffix != ".csv":
        raise OptionError(f"A {suffix} file cannot hold degrees. Write the context as .csv (--what context).")
    with written_whole(path, inputs) as temporary:
        WRITERS[suffix](context, temporary)

"""An Arrow table as a data frame. pandas and Polars are imported only when one of them is asked for."""

from importlib.util import find_spec
from typing import Any, Literal, get_args

from fcagraph.core.errors import OptionError

Library = Literal["pandas", "polars", "pyarrow"]


def as_frame(table: Any, library: Library) -> Any:
    if library not in get_args(Library):
        raise OptionError(f'The library cannot be "{library}". Choose from {", ".join(get_args(Library))}.')
    if find_spec(library) is None:
        raise OptionError(f'{library} is not installed. Run "pip install {library}", or ask for library="pyarrow".')
    if library == "polars":
        import polars

        return polars.from_arrow(table)
    return table.to_pandas() if library == "pandas" else table

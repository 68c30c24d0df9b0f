"""Any result as a data frame."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol, runtime_checkable

import pyarrow as pa

from fcagraph.core.errors import OptionError
from fcagraph.core.frames import Library, as_frame
from fcagraph.model.lattice import Concept


@runtime_checkable
class Tabular(Protocol):
    def to_arrow(self) -> Any:
        """A `pyarrow.Table`, with its columns named as in the JSON of the same result."""


def to_frame(result: Tabular | Concept | Mapping[str, Any] | Iterable[Any], library: Library = "pandas") -> Any:
    """A context, lattice, topology or any other result as a table of that library; or some concepts, rules or rows."""
    if isinstance(result, Tabular):
        return as_frame(result.to_arrow(), library)
    several = isinstance(result, Iterable) and not isinstance(result, Mapping | str)
    rows = list(map(row_of, result if several else [result]))  # type: ignore[arg-type]
    keys = dict.fromkeys(key for row in rows for key in row)
    return as_frame(pa.table({key: [row.get(key) for row in rows] for key in keys}), library)


def row_of(value: Any) -> Mapping[str, Any]:
    if isinstance(value, Mapping):
        return value
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if hasattr(value, "_asdict"):
        return value._asdict()
    raise OptionError(f"A {type(value).__name__} is no table. Give a context, a lattice or the rows of an answer.")

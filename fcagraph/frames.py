"""Results as data frames. pandas and Polars are imported only when one of them is asked for."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from typing import Any, Literal, Protocol, get_args, runtime_checkable

from fcagraph.errors import OptionError
from fcagraph.lattice import Lattice
from fcagraph.options import Kind
from fcagraph.sets import Sets

Library = Literal["pandas", "polars", "pyarrow"]


@runtime_checkable
class Columnar(Protocol):
    def columns(self) -> dict[str, Any]:
        """Arrays of equal length, under the names that the stores use."""


def to_frame(result: Lattice | Columnar | Iterable[Mapping[str, Any]], library: Library = "pandas") -> Any:
    """A lattice's concepts, implications, rules or the rows of a query, as a table of that library."""
    import pyarrow as pa

    if library not in get_args(Library):
        raise OptionError(f'The library cannot be "{library}". Choose from {", ".join(get_args(Library))}.')
    if find_spec(library) is None:
        raise OptionError(f'{library} is not installed. Run "pip install {library}", or ask for library="pyarrow".')
    if isinstance(result, Lattice):
        table = pa.table(_concept_columns(result))
    elif isinstance(result, Columnar):
        table = pa.table(result.columns())
    else:
        table = pa.Table.from_pylist(list(result))
    if library == "polars":
        import polars

        return polars.from_arrow(table)
    return table.to_pandas() if library == "pandas" else table


def name_columns(attributes: Sequence[str], kind: Kind, **sides: Sets) -> dict[str, Any]:
    """Sets of columns as Arrow lists of names. For the object three-way kind each has a `negative_` twin."""
    import pyarrow as pa

    names = pa.array([*attributes, *attributes], pa.large_string())
    columns: dict[str, Any] = {}
    for label, sets in sides.items():
        negated = sets.members >= len(attributes)
        parts = {label: sets}
        if kind == Kind.OBJECT_THREE_WAY:
            parts = {label: sets.where(~negated), f"negative_{label}": sets.where(negated)}
        columns |= {key: pa.LargeListArray.from_arrays(s.offsets, names.take(s.members)) for key, s in parts.items()}
    return columns


def _concept_columns(lattice: Lattice) -> dict[str, Any]:
    numbers = {"id": range(len(lattice)), "layer": lattice.layers, "depth": lattice.depths, "support": lattice.supports}
    return numbers | name_columns(lattice.context.attributes, lattice.kind, intent=lattice.intents)

import subprocess
import sys
from dataclasses import asdict

import pytest

from fcagraph.analysis.factors import factors
from fcagraph.analysis.generators.minimal import generators
from fcagraph.analysis.implications import implications
from fcagraph.analysis.rules import rules
from fcagraph.analysis.stability import top
from fcagraph.core.errors import OptionError
from fcagraph.frames import to_frame
from fcagraph.mining.mine import mine
from fcagraph.model.context import Context

BIRDS = Context.from_dict({"duck": ["flies", "swims"], "emu": [], "owl": ["flies", "hunts"], "鹰": ["flies", "hunts"]})


def records(frame, library):
    if library == "pandas":
        return [
            {k: v.tolist() if hasattr(v, "tolist") else v for k, v in row.items()} for row in frame.to_dict("records")
        ]
    return frame.to_dicts() if library == "polars" else frame.to_pylist()


@pytest.mark.parametrize("kind", ["classic", "object-three-way"])
@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_a_frame_holds_what_iterating_gives(library, kind):
    lattice = mine(BIRDS, kind=kind)
    for result in (implications(BIRDS, kind=kind), rules(lattice, 0), rules(BIRDS, 0, 1, kind=kind)):
        rows = [{k: list(v) if isinstance(v, tuple) else v for k, v in asdict(item).items()} for item in result]
        wanted = [{k: v for k, v in row.items() if kind != "classic" or "negative" not in k} for row in rows]
        assert records(result.to_frame(library), library) == wanted != []
    assert records(to_frame(lattice, library), library) == [concept.to_dict() for concept in lattice]
    assert records(to_frame(top(lattice), library), library) == top(lattice)


def test_a_slice_of_any_result_makes_a_frame():
    for result in (implications(BIRDS), rules(BIRDS, 0, 1), factors(BIRDS), generators(BIRDS, "hunts")):
        whole, first = result.to_frame("pyarrow").to_pylist(), to_frame(result[:1], "pyarrow").to_pylist()
        assert first == [{key: value for key, value in whole[0].items() if key != "fewest"}]


def test_an_empty_result_keeps_its_columns():
    frame = rules(mine(BIRDS), 1).to_frame()
    assert (len(frame), list(frame)) == (
        0,
        ["parent", "child", "support", "confidence", "lift", "premise", "conclusion"],
    )


def test_an_unknown_library_is_refused():
    with pytest.raises(OptionError, match="Choose from pandas, polars, pyarrow"):
        to_frame([], "excel")


def test_a_small_table_is_analysed_without_a_compiler_or_a_frame_library(examples):
    script = f"""
import sys
from fcagraph.analysis import implications
from fcagraph.analysis import rules
from fcagraph.analysis import stability
from fcagraph.model.context import Context
from fcagraph.mining.mine import mine
context = Context.from_file({str(examples / "blogger.csv")!r})
implications.implications(context), rules.rules(mine(context), 0), stability.exact(mine(context))
stability.deltas(mine(context, min_support=2))
from fcagraph import factors, generators, premises
for found in (
    rules.rules(context), factors(context), generators(context), premises(context, "a1"),
    rules.rules(mine(context), 0), implications.implications(context),
):
    found.to_arrow()
print(sorted({{"numba", "pandas", "polars"}} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
